namespace ET;

/// <summary>Says which class and phase a system is for. ET repeats these methods in each phase's base class.</summary>
public abstract class SystemObject<T, TPhase> : ISystemType
{
#if ET6
    public Type Type() => typeof(T);

    public Type SystemType() => typeof(TPhase);
#else
    Type ISystemType.Type() => typeof(T);

    Type ISystemType.SystemType() => typeof(TPhase);

#if ET7
    InstanceQueueIndex ISystemType.GetInstanceQueueIndex()
#else
    int ISystemType.GetInstanceQueueIndex()
#endif
    {
        return this switch
        {
            IUpdateSystem => InstanceQueueIndex.Update,
            ILateUpdateSystem => InstanceQueueIndex.LateUpdate,
            _ => InstanceQueueIndex.None,
        };
    }
#endif
}

public abstract class AwakeSystem<T> : SystemObject<T, IAwakeSystem>, IAwakeSystem where T : Entity, IAwake
{
#if ET6
    public void Run(object o) => Awake((T)o);
#else
    void IAwakeSystem.Run(Entity o) => Awake((T)o);
#endif

    protected abstract void Awake(T self);
}

public abstract class AwakeSystem<T, TArg> : SystemObject<T, IAwakeSystem<TArg>>, IAwakeSystem<TArg> where T : Entity, IAwake<TArg>
{
#if ET6
    public void Run(object o, TArg a) => Awake((T)o, a);
#else
    void IAwakeSystem<TArg>.Run(Entity o, TArg a) => Awake((T)o, a);
#endif

    protected abstract void Awake(T self, TArg arg);
}

public abstract class UpdateSystem<T> : SystemObject<T, IUpdateSystem>, IUpdateSystem where T : Entity, IUpdate
{
#if ET6
    public void Run(object o) => Update((T)o);
#else
    void IUpdateSystem.Run(Entity o) => Update((T)o);
#endif

    protected abstract void Update(T self);
}

public abstract class LateUpdateSystem<T> : SystemObject<T, ILateUpdateSystem>, ILateUpdateSystem where T : Entity, ILateUpdate
{
#if ET6
    public void Run(object o) => LateUpdate((T)o);
#else
    void ILateUpdateSystem.Run(Entity o) => LateUpdate((T)o);
#endif

    protected abstract void LateUpdate(T self);
}

public abstract class DestroySystem<T> : SystemObject<T, IDestroySystem>, IDestroySystem where T : Entity, IDestroy
{
#if ET6
    public void Run(object o) => Destroy((T)o);
#else
    void IDestroySystem.Run(Entity o) => Destroy((T)o);
#endif

    protected abstract void Destroy(T self);
}

public abstract class DeserializeSystem<T> : SystemObject<T, IDeserializeSystem>, IDeserializeSystem where T : Entity, IDeserialize
{
#if ET6
    public void Run(object o) => Deserialize((T)o);
#else
    void IDeserializeSystem.Run(Entity o) => Deserialize((T)o);
#endif

    protected abstract void Deserialize(T self);
}

public abstract class LoadSystem<T> : SystemObject<T, ILoadSystem>, ILoadSystem where T : Entity, ILoad
{
#if ET6
    public void Run(object o) => Load((T)o);
#else
    void ILoadSystem.Run(Entity o) => Load((T)o);
#endif

    protected abstract void Load(T self);
}
