namespace ET;

/// <summary>The root scene and the three parts of a frame.</summary>
public static class Game
{
    private static readonly ThreadSynchronizationContext FrameFinishCallbacks = new();
    private static Scene? root;

    public static ThreadSynchronizationContext ThreadSynchronizationContext { get; } = new();

    public static Scene Scene => root ??= new Scene(SceneType.Process, null);

    public static ETTask WaitFrameFinish()
    {
        ETTask task = ETTask.Create();
        FrameFinishCallbacks.Post(task.SetResult);
        return task;
    }

    public static void Update()
    {
        ThreadSynchronizationContext.Update();
        EventSystem.Instance.Update();
#if ET7
        TimerComponent.Instance.Update();
#endif
    }

    public static void LateUpdate() => EventSystem.Instance.LateUpdate();

    /// <summary>Disposes every entity and drops the timers. Coroutines that sleep are left asleep.</summary>
    public static void Close()
    {
        root?.Dispose();
        root = null;
#if ET7
        TimerComponent.Instance.Destroy();
#endif
    }

#if ET6
    public static void FrameFinish() => FrameFinishCallbacks.Update();
#else
    public static void FrameFinishUpdate() => FrameFinishCallbacks.Update();
#endif
}
