using System.Collections.Generic;
using System.Runtime.CompilerServices;
using Etctl.Recording;

namespace Etctl.Checking;

/// <summary>How a reference has outlasted its entity. checks.go has the same list.</summary>
internal enum Keeper : byte
{
    Variable, Timer, EntityRef,
}

/// <summary>A reference that was taken for a life which has ended, and where it was put away.</summary>
internal sealed record OldReference(Life Life, Spot KeptAt, Keeper Keeper = Keeper.Variable);

/// <summary>
/// Tells a reference to a pooled object's earlier life from one to its present life, though both are the same pointer.
/// Each store of a pooled entity into a field leaves a stamp beside its holder, and a load compares that.
/// </summary>
internal static class References
{
    private static readonly ConditionalWeakTable<object, Stamps> StampsOfHolders = new();

    public static void Store(object entity, object? holder, OldReference? shadow, Spot spot)
    {
        Life life = Lives.Of(entity);
        if (holder != null && life.Lineage != null)
        {
            Life meant = OldOne(life, shadow)?.Life ?? life;
            Stamps stamps = holder is Coroutine coroutine ? coroutine.Stamps ??= new Stamps() : StampsOfHolders.GetOrCreateValue(holder);
            stamps.Set(new Stamp(meant, spot));
        }
    }

    /// <summary>Returns null unless the field was last written in an earlier life of the entity's object.</summary>
    public static OldReference? Load(object entity, object? holder, Spot spot)
    {
        Life life = Lives.Of(entity);
        if (StampsOf(holder)?.Find(spot.Member) is not Stamp stamp || stamp.Life == life || stamp.Life.Lineage != life.Lineage)
        {
            return null;
        }

        Marks.Of(entity) |= Mark.Suspect;
        return new OldReference(stamp.Life, stamp.Spot);
    }

    public static void Forget(object? holder, Spot spot) => StampsOf(holder)?.Remove(spot.Member);

    /// <summary>Gives a shadow, unless it is that of another object than the life's.</summary>
    public static OldReference? OldOne(Life life, OldReference? shadow) => life.Lineage != null && shadow?.Life.Lineage == life.Lineage ? shadow : null;

    /// <summary>Takes an EntityRef that has given null, which is a fault only if the same run goes on to use that.</summary>
    public static void NoteNull(object entityRef, Spot spot)
    {
        if (Members.Read(entityRef, "entity") is not object entity || Members.Read(entityRef, "instanceId") is not long instanceId)
        {
            return;
        }

        Life last = Lives.Of(entity);
        Life? meant = last.InstanceId == instanceId ? last : last.Lineage?.Find(instanceId);
        if (meant != null)
        {
            Runs runs = Lanes.Current.Runs;
            runs.LastNull = new NullReference(new OldReference(meant, spot, Keeper.EntityRef), entity.GetType(), runs.Identity);
        }
    }

    private static Stamps? StampsOf(object? holder) => holder switch
    {
        null => null,
        Coroutine coroutine => coroutine.Stamps,
        _ => StampsOfHolders.TryGetValue(holder, out Stamps? stamps) ? stamps : null,
    };
}

/// <summary>The life that a field was written for, at a spot whose member is that field.</summary>
internal readonly record struct Stamp(Life Life, Spot Spot);

/// <summary>The stamps of one holder's fields. Fibers may share a holder.</summary>
internal sealed class Stamps
{
    private readonly List<Stamp> stamps = new(1);

    public Stamp? Find(string field)
    {
        lock (stamps)
        {
            int index = IndexOf(field);
            return index < 0 ? null : stamps[index];
        }
    }

    public void Set(Stamp stamp)
    {
        lock (stamps)
        {
            Remove(stamp.Spot.Member);
            stamps.Add(stamp);
        }
    }

    public void Remove(string field)
    {
        lock (stamps)
        {
            int index = IndexOf(field);
            if (index >= 0)
            {
                stamps.RemoveAt(index);
            }
        }
    }

    private int IndexOf(string field)
    {
        int index = stamps.Count - 1;
        while (index >= 0 && stamps[index].Spot.Member != field)
        {
            index--;
        }

        return index;
    }
}
