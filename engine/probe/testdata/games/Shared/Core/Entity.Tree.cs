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
    private List<Entity>? childrenDB;
    private List<Entity>? componentsDB;

    public ChildTable Children => children ??= new ChildTable();

    public ComponentTable Components => components ??= new ComponentTable();

    public T GetParent<T>() where T : Entity => (T)parent!;

    public T GetComponent<T>() where T : Entity => (T)Components[KeyOf(typeof(T))];

    public T AddComponent<T>(bool isFromPool = false) where T : Entity, IAwake, new()
    {
        T component = Create<T>(Id, isFromPool);
        component.ComponentParent = this;
        Systems.Awake(component);
        return component;
    }

    public void RemoveComponent<T>() where T : Entity => GetComponent<T>().Dispose();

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

    /// <summary>Does a deserializer's work: it gives an entity that is in no tree its stored descendants.</summary>
    public void SetStored(IEnumerable<Entity> storedComponents, IEnumerable<Entity> storedChildren)
    {
        componentsDB = storedComponents.ToList();
        childrenDB = storedChildren.ToList();
    }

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

    /// <summary>As in ET, stored descendants get their parent without a call to either setter.</summary>
    private void AdoptStored()
    {
        if (componentsDB == null || childrenDB == null)
        {
            return;
        }
        foreach (Entity component in componentsDB)
        {
            component.SetStatus(EntityStatus.IsComponent, true);
            Components.Add(KeyOf(component.GetType()), component);
            component.parent = this;
        }
        foreach (Entity child in childrenDB)
        {
            Children.Add(child.Id, child);
            child.parent = this;
        }
    }
}
