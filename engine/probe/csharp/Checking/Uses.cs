using System;
using System.Collections.Generic;
using Etctl.Recording;

namespace Etctl.Checking;

/// <summary>Looks into each use of an entity that is null or has a <see cref="Mark.Watched"/>, and reports those that nothing excuses.</summary>
internal static class Uses
{
    public static void Check(object? entity, OldReference? shadow, Spot spot)
    {
        Lane lane = Lanes.Current;
        if (entity == null)
        {
            CheckNull(lane, spot);
            return;
        }

        Life life = Lives.Of(entity);
        if (life == Life.Nobody)
        {
            return;
        }

        if (spot.Act is Act.Identify or Act.Guard)
        {
            NoteQuestion(lane, life, spot);
            return;
        }

        OldReference? old = References.OldOne(life, shadow);
        if (life.Entity != null && old == null)
        {
            life.Leftovers?.Touch(lane, spot);
        }
        else if (life.Entity != null)
        {
            Report(lane, spot, old!.Life, old, successor: life);
        }
        else if (!IsExcused(lane, life, spot.Act))
        {
            Report(lane, spot, old?.Life ?? life, old, successor: Life.Nobody);
        }
    }

    /// <summary>Takes an entity that has been disposed before its document was written.</summary>
    public static void ReportSave(Lane lane, Life life, int site) => Send(lane, site, life, Life.Nobody, new Use(Act.Save, "", null, null, new List<int>()));

    /// <summary>Takes an entity whose disposal has begun, and whose object has no new life.</summary>
    private static bool IsExcused(Lane lane, Life life, Act act)
    {
        if (act is Act.Test or Act.HarmlessCall || life.IsInTeardown)
        {
            return true;
        }

        // A run that knows of the disposal still finds the entity's fields as they were, but no longer its place in the tree.
        bool hasDisposedIt = life.DisposalNumber > lane.Runs.DisposalsBefore;
        return act != Act.Call && (hasDisposedIt || lane.Runs.LastAsked == (life, lane.Runs.Identity));
    }

    private static void CheckNull(Lane lane, Spot spot)
    {
        if (lane.Runs.LastNull is NullReference last && last.Run == lane.Runs.Identity && Derives(last.Class, spot.Owner))
        {
            Report(lane, spot, last.Reference.Life, last.Reference, successor: Life.Nobody);
        }
    }

    private static bool Derives(Type? type, string from) => type != null && (Names.Definition(type) == from || Derives(type.BaseType, from));

    private static void NoteQuestion(Lane lane, Life life, Spot spot)
    {
        if (life.Entity != null || spot.Member == "get_Id")
        {
            return;
        }

        lane.Runs.LastAsked = (life, lane.Runs.Identity);
        bool isOwnCall = spot.Act == Act.Guard && lane.InnermostEntity == life.Who;
        if (isOwnCall && Callee.Numbered(lane.InnermostSystem) is { Phase: "IDestroySystem" } destroy && destroy.Methods.Contains(spot.Method))
        {
            int site = spot.Site;
            lock (Output.Gate)
            {
                lane.Begin(RecordKind.Guarded, site)?.Who(life.Who).Send();
            }
        }
    }

    /// <summary>Of a run's uses of one entity, only the first counts. Each spot is reported once for each entity.</summary>
    private static void Report(Lane lane, Spot spot, Life life, OldReference? old, Life successor)
    {
        if (!lane.Runs.IsFirstUseOf(life) || !life.NoteReportAt(spot))
        {
            return;
        }

        List<int> givers = spot.Parameter is int parameter ? Sites.OfGivers(spot.Method, parameter) : new List<int>();
        Send(lane, spot.Site, life, successor, new Use(spot.Act, spot.Member, old, old?.KeptAt.Holder ?? spot.Holder, givers));
    }

    private static void Send(Lane lane, int site, Life life, Life successor, Use use)
    {
        Keeper keeper = use.Old?.Keeper ?? Keeper.Variable;
        int keptAt = use.Old == null || (keeper == Keeper.Variable && use.Old.KeptAt.Holder == null) ? 0 : use.Old.KeptAt.Site;
        int awaitAt = lane.Runs.Resumed?.AwaitDuring(life.DisposalNumber)?.Site ?? 0;
        lock (Output.Gate)
        {
            lane.Begin(RecordKind.UsedStale, site)?.Who(life.Who).Who(successor.Who).Byte((byte)use.Act).Text(use.Member)
                .Byte((byte)keeper).Text(use.Holder).Int(keptAt).Int(awaitAt).Ints(use.Givers).Send();
        }
    }

    private sealed record Use(Act Act, string Member, OldReference? Old, string? Holder, List<int> Givers);
}
