using System;
using System.Reflection;
using System.Runtime.CompilerServices;

namespace Etctl.Recording;

/// <summary>Follows the game's entities, and records their creation, moves and disposal. It keeps none of them alive.</summary>
internal static class Lives
{
    private static readonly ConditionalWeakTable<object, Life> Latest = new();
    private static readonly ConditionalWeakTable<Type, EntityClass> Classes = new();
    private static EntityFields? fields;
    private static long lastNumber;

    /// <summary>ET's EntityStatus.</summary>
    [Flags]
    private enum Status : byte
    {
        FromPool = 1,
        Registered = 2,
        Component = 4,
        Created = 8,
    }

    /// <summary>Gives an object's present or last life.</summary>
    public static Life Of(object? entity) => entity != null && Latest.TryGetValue(entity, out Life? life) ? life : Life.Nobody;

    /// <summary>Gives null for an entity that is about to get its first parent, which is no move.</summary>
    public static Life? OfRegistered(object entity) => (FieldsOf(entity).StatusOf(entity) & Status.Registered) != 0 ? Of(entity) : null;

    public static void Begin(Lane lane, object entity)
    {
        Life previous = Of(entity);
        if (previous.Entity != null)
        {
            return; // ET 8 registers a scene twice.
        }

        EntityFields read = FieldsOf(entity);
        EntityClass type = Classes.GetValue(entity.GetType(), static unknown => new EntityClass(unknown));
        Status status = read.StatusOf(entity);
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
                .Flag((status & Status.Created) != 0).Flag((status & Status.Component) != 0).Flag((status & Status.FromPool) != 0)
                .Text(sceneKind).Send();
        }

        Latest.AddOrUpdate(entity, life);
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
        lock (Output.Gate)
        {
            lane.Begin(RecordKind.Dispose, site)?.Who(life.Who).Who(takenAlongBy).Send();
        }

        return life;
    }

    private static EntityFields FieldsOf(object entity) => fields ??= new EntityFields(entity.GetType());

    /// <summary>Reads the fields of the class ET.Entity.</summary>
    private sealed class EntityFields
    {
        private readonly Func<object, byte> status;

        public EntityFields(Type subclass)
        {
            Type entity = subclass;
            while (entity.FullName != "ET.Entity")
            {
                entity = entity.BaseType!;
            }

            status = Members.Reader<byte>(entity, "status");
            Id = Members.Reader<long>(entity, "Id");
            InstanceId = Members.Reader<long>(entity, "InstanceId");
            Parent = Members.Reader<object?>(entity, "parent");
        }

        public Func<object, long> Id { get; }

        public Func<object, long> InstanceId { get; }

        public Func<object, object?> Parent { get; }

        public Status StatusOf(object entity) => (Status)status(entity);
    }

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
