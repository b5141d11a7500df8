namespace ET;

public readonly record struct FiberInit(Fiber Fiber);

/// <summary>A tree with its own queues, which one thread at a time runs.</summary>
public sealed class Fiber : IDisposable
{
    [ThreadStatic]
    internal static Fiber? Instance;

    public int Id;

    public bool IsDisposed;

    private readonly ThreadSynchronizationContext frameFinishTasks = new();

    internal Fiber(int id, SceneType sceneType)
    {
        Id = id;
        Root = new Scene(this, id, 1, sceneType);
    }

    public Scene Root { get; }

    public EntitySystem EntitySystem { get; } = new();

    public ThreadSynchronizationContext ThreadSynchronizationContext { get; } = new();

    public ILog Log { get; } = new ConsoleLog();

    public ETTask WaitFrameFinish()
    {
        ETTask task = ETTask.Create();
        frameFinishTasks.Post(task.SetResult);
        return task;
    }

    public void Dispose()
    {
        IsDisposed = true;
        Root.Dispose();
    }

    internal void Update() => EntitySystem.Update();

    internal void LateUpdate()
    {
        EntitySystem.LateUpdate();
        frameFinishTasks.Update();
        ThreadSynchronizationContext.Update();
    }
}
