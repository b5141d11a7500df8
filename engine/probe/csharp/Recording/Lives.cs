using System;
using System.Reflection;
using System.Runtime.CompilerServices;

namespace Etctl.Recording;

/// <summary>Follows the game's entities, and records their creation, moves and disposal.</summary>
internal static class Lives
{
    private static readonly ConditionalWeakTable<Type, EntityClass> Classes = new();
    private static EntityFields? fields;
    private static long lastNumber;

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
        string? sceneKind = type.SceneKind?.GetValue(entity)?.ToString();
        Life parent = Of(read.Parent(entity));
        var life = new Life(entity, parent);
        int site = Sites.OfCaller(lane);
        lock (Output.Gate)
        {
            lastNumber++;
            life.Who = new Who(lastNumber, type.Number);
            lane.Begin(RecordKind.Create, site)?.Who(life.Who).Who(parent.Who).Who(previous.Who)
                .Long(read.Id(entity)).Long(read.InstanceId(entity))
                .Flag((status & EntityStatus.Created) != 0).Flag((status & EntityStatus.Component) != 0).Flag((status & EntityStatus.FromPool) != 0)
                .Text(sceneKind).Send();
        }

        read.SetSlot(entity, life);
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
        life.BeginDisposal(lane.Depth);
        FieldsOf(entity).SetSlot(entity, new Ended(life));
        lock (Output.Gate)
        {
            lane.Begin(RecordKind.Dispose, site)?.Who(life.Who).Who(takenAlongBy).Send();
        }

        return life;
    }

    private static EntityFields FieldsOf(object entity) => fields ??= new EntityFields(entity.GetType());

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
    }
}
