namespace ET;

public readonly record struct TimerAction(int Type, object Target);

/// <summary>In ET 8 each fiber's root has its own timers.</summary>
public sealed class TimerComponent : Entity, IAwake, IUpdate
{
    public Dictionary<long, TimerAction> Actions { get; } = new();

    public Schedule Schedule { get; } = new();

    public long LastId { get; set; }
}

public static class TimerComponentSystem
{
    public static long NewOnceTimer(this TimerComponent self, long tillTime, int type, object args)
    {
        self.LastId++;
        self.Actions.Add(self.LastId, new TimerAction(type, args));
        self.Schedule.Add(self.LastId, tillTime);
        return self.LastId;
    }

    public static ETTask WaitAsync(this TimerComponent self, long time)
    {
        ETTask task = ETTask.Create();
        self.NewOnceTimer(Scenario.Tick + time, TimerType.Wait, task);
        return task;
    }

    private static void Run(this TimerComponent self, long timerId)
    {
        self.Actions.Remove(timerId, out TimerAction timer);
        if (timer.Type == TimerType.Wait)
        {
            ((ETTask)timer.Target).SetResult();
            return;
        }
        EventSystem.Instance.Invoke(timer.Type, new TimerCallback { Args = timer.Target });
    }

    public sealed class TimerComponentUpdateSystem : UpdateSystem<TimerComponent>
    {
        protected override void Update(TimerComponent self)
        {
            Journal.Call(this, self);
            while (self.Schedule.TryTakeDue(out long id))
            {
                self.Run(id);
            }
        }
    }
}
