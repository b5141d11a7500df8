namespace ET;

/// <summary>Finds what belongs to the process in ET 6 and 7, and to an entity's fiber in ET 8.</summary>
public static class Services
{
#if ET8
    public static TimerComponent Timers(this Entity self) => self.Root().GetComponent<TimerComponent>();

    public static void Post(this Entity self, Action action) => self.Fiber().ThreadSynchronizationContext.Post(action);

    public static ETTask WaitFrameFinish(this Entity self) => self.Fiber().WaitFrameFinish();
#else
#if ET6
    public static TimerComponent Timers(this Entity _) => Game.Scene.GetComponent<TimerComponent>();
#else
    public static TimerComponent Timers(this Entity _) => TimerComponent.Instance;
#endif

    public static void Post(this Entity _, Action action) => Game.ThreadSynchronizationContext.Post(action);

    public static ETTask WaitFrameFinish(this Entity _) => Game.WaitFrameFinish();
#endif
}
