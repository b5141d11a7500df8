using MongoDB.Bson.Serialization.Attributes;

namespace ET;

[Flags]
public enum EntityStatus : byte
{
    None = 0,
    IsFromPool = 1,
    IsRegister = 2,
    IsComponent = 4,
    IsCreated = 8,
    IsNew = 16,
}

/// <summary>A node of the tree. This part attaches, registers and disposes it.</summary>
public partial class Entity : Object, IDisposable
{
#if ET8
    private Entity? parent;
#else
    protected Entity? parent;
#endif
    protected Scene? domain;
    private EntityStatus status;

    [BsonId]
    [BsonIgnoreIfDefault]
    public long Id { get; set; }

    [BsonIgnore]
    public long InstanceId { get; protected set; }

    public bool IsDisposed => InstanceId == 0;

    [BsonIgnore]
    public Entity? Parent
    {
        get => parent;
        private set
        {
            Leave(value!);
            parent = value!;
            SetStatus(EntityStatus.IsComponent, false);
            parent.Children.Add(Id, this);
            Enter(parent.Domain);
        }
    }

    /// <summary>The scene that the entity is in. As in ET, it is null once the disposal has ended.</summary>
    public Scene Domain => domain!;

    protected bool IsCreated
    {
        get => HasStatus(EntityStatus.IsCreated);
        set => SetStatus(EntityStatus.IsCreated, value);
    }

    protected bool IsNew
    {
        get => HasStatus(EntityStatus.IsNew);
        set => SetStatus(EntityStatus.IsNew, value);
    }

    protected bool IsRegister
    {
        get => HasStatus(EntityStatus.IsRegister);
        set
        {
            if (IsRegister == value)
            {
                return;
            }
            SetStatus(EntityStatus.IsRegister, value);
            if (!value)
            {
                Journal.Change("dispose", this);
                return;
            }
            Journal.Change(IsCreated ? "create" : "restore", this);
#if ET8
            Domain.Fiber.EntitySystem.RegisterSystem(this);
#else
            EventSystem.Instance.RegisterSystem(this);
#endif
        }
    }

    private Entity ComponentParent
    {
        set
        {
            Leave(value);
            parent = value;
            SetStatus(EntityStatus.IsComponent, true);
            parent.Components.Add(KeyOf(GetType()), this);
            Enter(parent.Domain);
        }
    }

#if ET8
    private static EntitySystemSingleton Systems => EntitySystemSingleton.Instance;
#else
    private static EventSystem Systems => EventSystem.Instance;
#endif

    public virtual void Dispose()
    {
        if (IsDisposed)
        {
            return;
        }
        IsRegister = false;
        InstanceId = 0;
#if ET6
        DisposeAll(components);
        DisposeAll(children);
#else
        DisposeAll(children);
        DisposeAll(components);
#endif
        if (this is IDestroy)
        {
            Systems.Destroy(this);
        }
        if (parent is { IsDisposed: false })
        {
            Detach(parent);
        }
        domain = null;
        parent = null;
        bool isFromPool = HasStatus(EntityStatus.IsFromPool);
#if ET8
        status &= EntityStatus.IsFromPool;
#else
        status = EntityStatus.None;
#endif
        if (isFromPool)
        {
            ObjectPool.Recycle(this);
        }
    }

    private static void DisposeAll<TKey>(IDictionary<TKey, Entity>? entities)
    {
        if (entities == null)
        {
            return;
        }
        foreach (Entity entity in entities.Values)
        {
            entity.Dispose();
        }
        entities.Clear();
    }

    private bool HasStatus(EntityStatus bit) => (status & bit) != 0;

    private void SetStatus(EntityStatus bit, bool value) => status = value ? status | bit : status & ~bit;

    /// <summary>Refuses a new parent whose disposal has ended, and begins a move if the entity has a parent already.</summary>
    private void Leave(Entity next)
    {
        if (next.domain == null)
        {
            throw new InvalidOperationException($"{next.GetType().Name} is in no scene, and cannot take {GetType().Name}");
        }
        if (parent != null)
        {
            Journal.Change("move", this);
            Detach(parent);
        }
    }

    private void Detach(Entity owner)
    {
        if (HasStatus(EntityStatus.IsComponent))
        {
            owner.Components.Remove(KeyOf(GetType()));
        }
        else
        {
            owner.Children.Remove(Id);
        }
    }

    /// <summary>Brings the entity and its descendants into a scene, and registers those that were in none.</summary>
    private void Enter(Scene scene)
    {
        if (domain == scene)
        {
            return;
        }
        bool isFirst = domain == null;
        domain = scene;
        if (isFirst)
        {
            InstanceId = IdGenerater.GenerateInstanceId();
            IsRegister = true;
            AdoptStored();
        }
        EnterAll(children, scene);
        EnterAll(components, scene);
        if (!IsCreated)
        {
            IsCreated = true;
            Systems.Deserialize(this);
        }
    }

    private static void EnterAll<TKey>(IDictionary<TKey, Entity>? entities, Scene scene)
    {
        if (entities == null)
        {
            return;
        }
        foreach (Entity entity in entities.Values)
        {
            entity.Enter(scene);
        }
    }
}
