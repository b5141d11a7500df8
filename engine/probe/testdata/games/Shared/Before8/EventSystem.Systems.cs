namespace ET;

// This part holds the types and runs the systems, as it does in ET 6 and 7.
public sealed partial class EventSystem
{
    private readonly Pass<IUpdateSystem> updates = new((system, entity) => system.Run(entity));
    private readonly Pass<ILateUpdateSystem> lateUpdates = new((system, entity) => system.Run(entity));
    private readonly Pass<ILoadSystem> loaders = new((system, entity) => system.Run(entity));
    private Dictionary<string, Type> allTypes = new();
    private TypeSystems typeSystems = new(Array.Empty<ISystemType>());

    public static EventSystem Instance { get; } = new();

    /// <summary>Builds every table anew.</summary>
    public void Add(Dictionary<string, Type> addTypes)
    {
        allTypes = addTypes;
        Code.Reset(allTypes.Values);
        typeSystems = new TypeSystems(Code.All<ISystemType>());
        LoadHandlers();
    }

    public void RegisterSystem(Entity entity)
    {
        updates.Offer(typeSystems, entity);
        lateUpdates.Offer(typeSystems, entity);
        loaders.Offer(typeSystems, entity);
    }

    /// <summary>Runs a phase that the game has defined.</summary>
    public void RunPhase<TPhase>(Entity entity, Action<TPhase, Entity> call) => typeSystems.Run(entity, call);

    public void Awake(Entity entity) => typeSystems.Run<IAwakeSystem>(entity, (system, self) => system.Run(self));

    public void Awake<TArg>(Entity entity, TArg arg) => typeSystems.Run<IAwakeSystem<TArg>>(entity, (system, self) => system.Run(self, arg));

    public void Deserialize(Entity entity) => typeSystems.Run<IDeserializeSystem>(entity, (system, self) => system.Run(self));

    public void Destroy(Entity entity) => typeSystems.Run<IDestroySystem>(entity, (system, self) => system.Run(self));

    public void Update() => updates.Run(typeSystems);

    public void LateUpdate() => lateUpdates.Run(typeSystems);

    public void Load() => loaders.Run(typeSystems);
}
