#if ET6
using Subject = System.Object;
#else
using Subject = ET.Entity;
#endif

namespace ET;

// An entity's class is marked with the phases that it takes part in.
public interface IAwake { }

public interface IAwake<TArg> { }

public interface IUpdate { }

public interface ILateUpdate { }

public interface IDestroy { }

public interface IDeserialize { }

public interface ILoad { }

public interface ISystemType
{
    Type Type();

    Type SystemType();
#if ET7

    InstanceQueueIndex GetInstanceQueueIndex();
#elif ET8

    int GetInstanceQueueIndex();
#endif
}

public interface IAwakeSystem : ISystemType
{
    void Run(Subject o);
}

public interface IAwakeSystem<TArg> : ISystemType
{
    void Run(Subject o, TArg a);
}

public interface IUpdateSystem : ISystemType
{
    void Run(Subject o);
}

public interface ILateUpdateSystem : ISystemType
{
    void Run(Subject o);
}

public interface IDestroySystem : ISystemType
{
    void Run(Subject o);
}

public interface IDeserializeSystem : ISystemType
{
    void Run(Subject o);
}

public interface ILoadSystem : ISystemType
{
    void Run(Subject o);
}

#if ET7
public enum InstanceQueueIndex
{
    None = -1,
    Update,
    LateUpdate,
}
#elif ET8
public static class InstanceQueueIndex
{
    public const int None = -1;
    public const int Update = 0;
    public const int LateUpdate = 1;
}
#endif
