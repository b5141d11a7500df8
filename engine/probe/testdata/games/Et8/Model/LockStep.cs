namespace ET;

// Lockstep has phases and a table of its own, outside Core.
public interface ILSUpdate { }

public interface ILSUpdateSystem : ISystemType
{
    void Run(LSEntity o);
}

public abstract class LSEntity : Entity { }

public sealed class Replica : LSEntity, IAwake, ILSUpdate
{
    public EntityRef<Scene> Map { get; set; }
}

[LSEntitySystem]
public abstract class LSUpdateSystem<T> : SystemObject<T, ILSUpdateSystem>, ILSUpdateSystem where T : LSEntity, ILSUpdate
{
    void ILSUpdateSystem.Run(LSEntity o) => LSUpdate((T)o);

    protected abstract void LSUpdate(T self);
}

public sealed class LSEntitySystemSingleton : Singleton<LSEntitySystemSingleton>, ISingletonAwake
{
    private TypeSystems TypeSystems { get; set; } = new(Array.Empty<ISystemType>());

    public void Awake() => TypeSystems = new TypeSystems(Code.All<ILSUpdateSystem>());

    public void LSUpdate(LSEntity entity) => TypeSystems.Run<ILSUpdateSystem>(entity, (system, self) => system.Run((LSEntity)self));
}
