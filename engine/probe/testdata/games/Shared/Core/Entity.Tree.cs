#if ET8
using ChildTable = System.Collections.Generic.SortedDictionary<long, ET.Entity>;
using ComponentTable = System.Collections.Generic.SortedDictionary<long, ET.Entity>;
#else
using ChildTable = System.Collections.Generic.Dictionary<long, ET.Entity>;
using ComponentTable = System.Collections.Generic.Dictionary<System.Type, ET.Entity>;
#endif

namespace ET;

// This part holds an entity's children and components.
public partial class Entity
{
    private ChildTable? children;
    private ComponentTable? components;

    public ChildTable Children => children ??= new ChildTable();

    public ComponentTable Components => components ??= new ComponentTable();

    // As in ET, these three return null when there is no such entity, and their types do not say so.
    public T GetParent<T>() where T : Entity => (parent as T)!;

    public T GetComponent<T>() where T : Entity => components != null && components.TryGetValue(KeyOf(typeof(T)), out Entity? found) ? (T)found : null!;

    public T GetChild<T>(long id) where T : Entity => (children?.GetValueOrDefault(id) as T)!;

    public T AddComponent<T>(bool isFromPool = false) where T : Entity, IAwake, new()
    {
        T component = Create<T>(Id, isFromPool);
        component.ComponentParent = this;
        Systems.Awake(component);
        return component;
    }

    public void RemoveComponent<T>() where T : Entity
    {
        if (!IsDisposed)
        {
            GetComponent<T>()?.Dispose();
        }
    }

    public void RemoveChild(long id) => GetChild<Entity>(id)?.Dispose();

    public T AddChild<T>(bool isFromPool = false) where T : Entity, IAwake, new()
    {
        T child = Create<T>(IdGenerater.GenerateId(), isFromPool);
        child.Parent = this;
        Systems.Awake(child);
        return child;
    }

    public T AddChild<T, TArg>(TArg arg, bool isFromPool = false) where T : Entity, IAwake<TArg>, new()
    {
        T child = Create<T>(IdGenerater.GenerateId(), isFromPool);
        child.Parent = this;
        Systems.Awake(child, arg);
        return child;
    }

    /// <summary>Moves a live entity here, or restores a deserialized one.</summary>
    public void AddChild(Entity child) => child.Parent = this;

    /// <summary>Moves a live component here, or restores a deserialized one.</summary>
    public void AddComponent(Entity component) => component.ComponentParent = this;

#if ET8
    // ET 8 sorts components by a hash of their class's name. A token is as repeatable.
    private static long KeyOf(Type type) => ((long)type.FullName!.Length << 32) | (uint)type.MetadataToken;
#else
    private static Type KeyOf(Type type) => type;
#endif

    private static T Create<T>(long id, bool isFromPool) where T : Entity, new()
    {
        T entity = isFromPool ? ObjectPool.Fetch<T>() : new T();
        entity.SetStatus(EntityStatus.IsFromPool, isFromPool);
        entity.IsCreated = true;
        entity.IsNew = true;
        entity.Id = id;
        return entity;
    }
}
