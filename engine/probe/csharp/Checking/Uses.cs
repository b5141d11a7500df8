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
        if (life == Life.Nobody || spot.Act == Act.Identify)
        {
            return;
        }

        if (spot.Act == Act.Guard)
        {
            CheckGuard(lane, life, spot);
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

    /// <summary>Takes an entity whose disposal has begun, and whose object has no new life.</summary>
    private static bool IsExcused(Lane lane, Life life, Act act)
    {
        if (act is Act.Test or Act.HarmlessCall || life.IsInTeardown)
        {
            return true;
        }

        // The run that has disposed an entity still finds its fields as they were, but no longer its place in the tree.
        return act != Act.Call && life.DisposalNumber > lane.Runs.DisposalsBefore;
    }

    private static void CheckNull(Lane lane, Spot spot)
    {
        if (lane.Runs.LastNull is NullReference last && last.Run == lane.Runs.Identity && Derives(last.Class, spot.Owner))
        {
            Report(lane, spot, last.Reference.Life, last.Reference, successor: Life.Nobody);
        }
    }

    private static bool Derives(Type? type, string from) => type != null && (Names.Definition(type) == from || Derives(type.BaseType, from));

    private static void CheckGuard(Lane lane, Life life, Spot spot)
    {
        bool isOwnCall = life.Entity == null && lane.InnermostEntity == life.Who;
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

        int site = spot.Site;
        int keptAt = old == null || (old.Keeper == Keeper.Variable && old.KeptAt.Holder == null) ? 0 : old.KeptAt.Site;
        int awaitAt = lane.Runs.Resumed?.AwaitDuring(life.DisposalNumber)?.Site ?? 0;
        List<int> callers = spot.Parameter is int parameter ? Sites.OfGivers(spot.Method, parameter) : new List<int>();
        lock (Output.Gate)
        {
            lane.Begin(RecordKind.UsedStale, site)?.Who(life.Who).Who(successor.Who).Byte((byte)spot.Act).Text(spot.Member)
                .Byte((byte)(old?.Keeper ?? Keeper.Variable)).Text(old?.KeptAt.Holder ?? spot.Holder).Int(keptAt).Int(awaitAt).Ints(callers).Send();
        }
    }
}
