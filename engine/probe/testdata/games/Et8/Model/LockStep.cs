namespace ET;

// Lockstep has phases and a table of its own, outside Core.
public interface ILSUpdate { }

public interface ILSUpdateSystem : ISystemType
{
    void Run(LSEntity o);
}

public interface ILSRollback { }

public interface ILSRollbackSystem : ISystemType
{
    void Run(Entity o);
}

public abstract class LSEntity : Entity { }

public sealed class Replica : LSEntity, IAwake, ILSUpdate, ILSRollback
{
    public EntityRef<Scene> Map { get; set; }
}

[LSEntitySystem]
public abstract class LSUpdateSystem<T> : SystemObject<T, ILSUpdateSystem>, ILSUpdateSystem where T : LSEntity, ILSUpdate
{
    void ILSUpdateSystem.Run(LSEntity o) => LSUpdate((T)o);

    protected abstract void LSUpdate(T self);
}

[LSEntitySystem]
public abstract class LSRollbackSystem<T> : SystemObject<T, ILSRollbackSystem>, ILSRollbackSystem where T : Entity, ILSRollback
{
    void ILSRollbackSystem.Run(Entity o) => LSRollback((T)o);

    protected abstract void LSRollback(T self);
}

public sealed class LSEntitySystemSingleton : Singleton<LSEntitySystemSingleton>, ISingletonAwake
{
    private TypeSystems TypeSystems { get; set; } = new(Array.Empty<ISystemType>());

    public void Awake() => TypeSystems = new TypeSystems(Code.All<ISystemType>().Where(LSEntitySystemAttribute.Marks));

    public void LSRollback(Entity entity) => TypeSystems.Run<ILSRollbackSystem>(entity, (system, self) => system.Run(self));

    public void LSUpdate(LSEntity entity) => TypeSystems.Run<ILSUpdateSystem>(entity, (system, self) => system.Run((LSEntity)self));
}
