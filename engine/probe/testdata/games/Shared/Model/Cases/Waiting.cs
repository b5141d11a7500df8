#nullable disable
namespace ET;

// What the cases of never-resumes use.
public sealed class Door : Entity, IAwake, IDestroy
{
    public ETTask Opened;
}

public sealed class TidyDoor : Entity, IAwake, IDestroy
{
    public ETTask Opened;
}

public sealed class Walker : Entity, IAwake
{
    public ETTask<bool> Arrived;
}

public sealed class Link : Entity, IAwake
{
    public Dictionary<int, ETTask<string>> Requests { get; } = new();
}

public sealed class TidyLink : Entity, IAwake, IDestroy
{
    public Dictionary<int, ETTask<string>> Requests { get; } = new();
}

// What the cases of ran-after-dispose and not-queued use.
public sealed class Fuse : Entity, IAwake, IUpdate { }

public sealed class GuardedFuse : Entity, IAwake, IUpdate { }

public sealed class OrderedFuse : Entity, IAwake, IUpdate { }

public sealed class Crop : Entity, IAwake, IUpdate
{
    public bool HasGrown;
}

public sealed class Sapling : Entity, IAwake, IUpdate
{
    public bool HasGrown;
}

/// <summary>Has the name of a class of ET's that only waits for others.</summary>
public sealed class ObjectWait : Entity, IAwake
{
    public ETTask Notice;

    public async ETTask Wait()
    {
        Notice = ETTask.Create();
        await Notice;
    }
}
