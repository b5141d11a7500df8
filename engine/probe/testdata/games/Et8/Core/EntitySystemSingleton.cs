namespace ET;

/// <summary>Marks the systems that belong to the lockstep table, which is in Model.</summary>
[AttributeUsage(AttributeTargets.Class)]
public sealed class LSEntitySystemAttribute : Attribute
{
    public static bool Marks(ISystemType system) => system.GetType().IsDefined(typeof(LSEntitySystemAttribute), inherit: true);
}

public sealed class EntitySystemSingleton : Singleton<EntitySystemSingleton>, ISingletonAwake
{
    public TypeSystems TypeSystems { get; private set; } = new(Array.Empty<ISystemType>());

    public void Awake()
    {
        List<ISystemType> systems = Code.All<ISystemType>();
        systems.RemoveAll(LSEntitySystemAttribute.Marks);
        TypeSystems = new TypeSystems(systems);
    }

    public void Awake(Entity entity) => TypeSystems.Run<IAwakeSystem>(entity, (system, self) => system.Run(self));

    public void Awake<TArg>(Entity entity, TArg arg) => TypeSystems.Run<IAwakeSystem<TArg>>(entity, (system, self) => system.Run(self, arg));

    public void Deserialize(Entity entity) => TypeSystems.Run<IDeserializeSystem>(entity, (system, self) => system.Run(self));

    public void Destroy(Entity entity) => TypeSystems.Run<IDestroySystem>(entity, (system, self) => system.Run(self));
}

/// <summary>One fiber's queues.</summary>
public sealed class EntitySystem
{
    private readonly Pass<IUpdateSystem> updates = new((system, entity) => system.Run(entity));
    private readonly Pass<ILateUpdateSystem> lateUpdates = new((system, entity) => system.Run(entity));

    private static TypeSystems Systems => EntitySystemSingleton.Instance.TypeSystems;

    public void RegisterSystem(Entity entity)
    {
        updates.Offer(Systems, entity);
        lateUpdates.Offer(Systems, entity);
    }

    public void Update() => updates.Run(Systems);

    public void LateUpdate() => lateUpdates.Run(Systems);
}
