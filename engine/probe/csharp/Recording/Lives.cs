using System;
using System.Reflection;
using System.Runtime.CompilerServices;
using Etctl.Checking;

namespace Etctl.Recording;

/// <summary>Follows the game's entities, and records their creation, moves and disposal.</summary>
internal static class Lives
{
    private static readonly ConditionalWeakTable<Type, EntityClass> Classes = new();
    private static EntityFields? fields;
    private static long lastNumber;

    /// <summary>Counts the disposals so far. It is the clock by which the checks know what came first.</summary>
    public static long Disposals => Clock.Disposals;

    /// <summary>Gives an entity's life if it is alive, and otherwise something else.</summary>
    public static object? SlotOf(object? entity) => fields?.Slot(entity);

    /// <summary>Gives an object's present or last life.</summary>
    public static Life Of(object? entity) => SlotOf(entity) switch
    {
        // MemberwiseClone copies the slot too.
        Life life when life.Entity == entity => life,
        Ended ended => ended.Life,
        _ => Life.Nobody,
    };

    /// <summary>Gives null for an entity that is about to get its first parent, which is no move.</summary>
    public static Life? OfRegistered(object entity) => SlotOf(entity) as Life;

    public static void Begin(Lane lane, object entity)
    {
        Life previous = Of(entity);
        if (previous.Entity != null)
        {
            return; // ET 8 registers a scene twice.
        }

        EntityFields read = FieldsOf(entity);
        EntityClass type = Classes.GetValue(entity.GetType(), static unknown => new EntityClass(unknown));
        EntityStatus status = read.Status(entity);
        string? sceneKind = type.SceneKind == null ? null : Members.Read(entity, type.SceneKind)?.ToString();
        Life parent = Of(read.Parent(entity));
        var life = new Life(entity, parent) { InstanceId = read.InstanceId(entity) };
        int site = Sites.OfCaller(lane);
        lock (Output.Gate)
        {
            lastNumber++;
            life.Who = new Who(lastNumber, type.Number);
            lane.Begin(RecordKind.Create, site)?.Who(life.Who).Who(parent.Who).Who(previous.Who)
                .Long(read.Id(entity)).Long(life.InstanceId)
                .Flag((status & EntityStatus.Created) != 0).Flag((status & EntityStatus.Component) != 0).Flag((status & EntityStatus.FromPool) != 0)
                .Text(sceneKind).Send();
        }

        read.SetSlot(entity, life);
        BeginChecks(life, previous, type, status);
        if (Snapshots.AreWanted)
        {
            Snapshots.NoteBirth(life);
        }

        // A created entity's fields are recorded after its Awake, which a restored one does not have.
        if (Snapshots.AreWanted && (status & EntityStatus.Created) == 0)
        {
            Snapshots.Send(lane, life);
        }
    }

    /// <summary>Records a move if the entity's parent has changed.</summary>
    public static void NoticeMove(Lane lane, Life life)
    {
        if (life.Entity is not object entity)
        {
            return;
        }

        // ET 6 makes the root its own parent.
        Life parent = Of(FieldsOf(entity).Parent(entity));
        if (parent == life.Parent || parent == life)
        {
            return;
        }

        life.Parent = parent;
        int site = Sites.OfCaller(lane);
        lock (Output.Gate)
        {
            lane.Begin(RecordKind.Move, site)?.Who(life.Who).Who(parent.Who).Send();
        }
    }

    /// <summary>Records that a disposal begins. Returns null if the entity is not alive, so that ET will do nothing.</summary>
    public static Life? End(Lane lane, object entity)
    {
        Life life = Of(entity);
        if (life.Entity == null)
        {
            return null;
        }

        Who takenAlongBy = life.Parent is Life parent && parent.IsDisposingAt(lane.Depth) ? parent.Who : default;
        int site = Sites.OfCaller(lane);
        if (Snapshots.AreWanted)
        {
            Snapshots.SendLast(lane, life);
        }

        life.BeginDisposal(lane.Depth);
        FieldsOf(entity).SetSlot(entity, new Ended(life));
        Marks.Of(entity) |= Mark.Disposed;
        lock (Output.Gate)
        {
            Clock.Disposals++;
            life.DisposalNumber = Clock.Disposals;
            lane.Begin(RecordKind.Dispose, site)?.Who(life.Who).Who(takenAlongBy).Send();
        }

        return life;
    }

    private static void BeginChecks(Life life, Life previous, EntityClass type, EntityStatus status)
    {
        object entity = life.Entity!;
        bool isCreated = (status & EntityStatus.Created) != 0;
        bool isReused = previous != Life.Nobody;
        Marks.Of(entity) = Mark.None;
        if (isReused || (status & EntityStatus.FromPool) != 0)
        {
            life.Lineage = previous.Lineage ?? new Lineage();
            Marks.Of(entity) = isReused ? Mark.Pooled | Mark.Reused : Mark.Pooled;
        }

        if (isReused)
        {
            life.Lineage!.AddEarlier(previous);
            life.Leftovers = isCreated ? Leftovers.Find(life, previous.Who) : null;
            Marks.Of(entity) |= life.Leftovers == null ? Mark.None : Mark.Dirty;
        }
        else if (isCreated && !type.HasBeenCreated)
        {
            type.HasBeenCreated = true;
            FreshEntities.Learn(entity);
        }
    }

    private static EntityFields FieldsOf(object entity)
    {
        if (fields == null)
        {
            var found = new EntityFields(entity.GetType());
            Marks.Offset = found.OffsetOfMarks(entity);
            fields = found;
        }

        return fields;
    }

    /// <summary>Apart, because a class with nothing to initialize has quicker static fields.</summary>
    private static class Clock
    {
        public static long Disposals { get; set; }
    }

    /// <summary>
    /// Replaces a life in its entity's slot once the disposal begins. So <see cref="Folder"/> can tell from
    /// the slot alone that an entity is the same and alive, without a cache miss on its life.
    /// </summary>
    private sealed record Ended(Life Life);

    private sealed class EntityClass
    {
        public EntityClass(Type type)
        {
            Number = Names.NumberOf(type);
            bool isScene = type.FullName == "ET.Scene" || type.GetInterface("ET.IScene") != null;
            SceneKind = isScene ? Members.Find(type, "SceneType") : null;
        }

        public int Number { get; }

        public FieldInfo? SceneKind { get; }

        public bool HasBeenCreated { get; set; }
    }
}
