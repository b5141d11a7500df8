using System;
using System.Collections;
using System.Collections.Generic;
using System.Linq;
using Etctl.Recording;

namespace Etctl.Checking;

/// <summary>
/// The writing of one document by MongoDB's serializer, as for a database or a transfer. It reports what is left out,
/// and an entity that is disposed before the writing is over.
/// </summary>
internal sealed class Save
{
    private const int MostFieldsNamed = 5;

    [ThreadStatic]
    private static Save? underWay;

    private readonly Life root;
    private readonly HashSet<Life> written = new();

    private Save(Life root) => this.root = root;

    /// <summary>Takes an entity, or a collection of them, that a site has handed to the database.</summary>
    public static void Order(object? entities, int site)
    {
        bool isMany = entities != null && Anatomy.Of(entities).IsCollection;
        foreach (object? entity in isMany ? (IEnumerable)entities! : new[] { entities })
        {
            Life life = Lives.Of(entity);
            if (life != Life.Nobody && site != 0)
            {
                life.SavedBy = site;
            }
        }
    }

    /// <summary>Takes each object that is written. It returns a save only for the outermost entity, and not for JSON, which is for logs.</summary>
    public static Save? Begin(object? context, object? document)
    {
        Life life = Lives.Of(document);
        if (life == Life.Nobody || life.IsInTeardown || Members.Read(context, "_writer")?.GetType().Name == "JsonWriter")
        {
            return null;
        }

        bool isOutermost = underWay == null;
        underWay ??= new Save(life);
        underWay.written.Add(life);
        return isOutermost ? underWay : null;
    }

    public void End()
    {
        underWay = null;
        List<Loss>? losses = FindLosses();
        Lane lane = Lanes.Current;
        int site = lane.Site == 0 && root.SavedBy != 0 ? root.SavedBy : Sites.OfCaller(lane);
        if (root.Entity == null)
        {
            Uses.ReportSave(lane, root, site);
        }
        else if (losses != null)
        {
            lock (Output.Gate)
            {
                lane.Begin(RecordKind.Saved, site)?.Who(root.Who).Send();
                losses.ForEach(loss => lane.Begin(RecordKind.LeftBehind, site)?.Who(loss.Entity).Who(root.Who).Texts(loss.Data).Send());
            }
        }
    }

    /// <summary>It reads ET's fields, since the properties of those names would make the tables.</summary>
    private static IEnumerable<object> Below(object? entity) =>
        from table in new[] { Members.Read(entity, "components"), Members.Read(entity, "children") }.OfType<IDictionary>()
        from object below in table.Values
        where below != entity
        select below;

    /// <summary>Names the fields that hold data, in an entity and in all below it.</summary>
    private static IEnumerable<string> DataIn(object entity) =>
        FreshEntities.DataOf(entity).Select(data => $"{entity.GetType().Name}.{data.Field.Name}").Concat(Below(entity).SelectMany(DataIn));

    /// <summary>Gives null if the game has changed the tree meanwhile, as it can while the driver writes on a thread of its own.</summary>
    private List<Loss>? FindLosses()
    {
        try
        {
            return written.SelectMany(LossesUnder).ToList();
        }
        catch (InvalidOperationException)
        {
            return null;
        }
    }

    /// <summary>One entity of each class stands for all.</summary>
    private IEnumerable<Loss> LossesUnder(Life owner) =>
        from below in Below(owner.Entity)
        where !written.Contains(Lives.Of(below))
        group below by below.GetType() into ofOneClass
        from loss in ofOneClass.Select(below => new Loss(Lives.Of(below).Who, DataIn(below).Distinct().Take(MostFieldsNamed).ToList()))
            .Where(loss => loss.Data.Count > 0 && loss.Entity != default).Take(1)
        select loss;

    private sealed record Loss(Who Entity, List<string> Data);
}
