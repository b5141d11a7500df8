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
    public static long NewOnceTimer(this TimerComponent self, long tillTime, int type, object args) => self.Add(tillTime, 0, type, args);

    public static long NewRepeatedTimer(this TimerComponent self, long time, int type, object args) => self.Add(Scenario.Tick + time, time, type, args);

    public static long NewFrameTimer(this TimerComponent self, int type, object args) => self.Add(Scenario.Tick + 1, 1, type, args);

    /// <summary>Removes a timer, if it is pending, and zeroes its id.</summary>
    public static bool Remove(this TimerComponent self, ref long id)
    {
        bool wasPending = self.Remove(id);
        id = 0;
        return wasPending;
    }

    public static async ETTask WaitAsync(this TimerComponent self, long time, ETCancellationToken? cancellationToken = null)
    {
        ETTask task = ETTask.Create();
        long id = self.Add(Scenario.Tick + time, 0, TimerType.Wait, task);
        void WakeEarly()
        {
            if (self.Remove(id))
            {
                task.SetResult();
            }
        }
        cancellationToken?.Add(WakeEarly);
        await task;
        cancellationToken?.Remove(WakeEarly);
    }

    private static bool Remove(this TimerComponent self, long id) => self.Actions.Remove(id) && self.Schedule.Remove(id);

    private static long Add(this TimerComponent self, long tillTime, long period, int type, object args)
    {
        self.LastId++;
        self.Actions.Add(self.LastId, new TimerAction(type, args));
        self.Schedule.Add(self.LastId, tillTime, period);
        return self.LastId;
    }

    private static void Run(this TimerComponent self, long timerId, ref TimerAction timer)
    {
        if (!self.Schedule.Repeats(timerId))
        {
            self.Remove(timerId);
        }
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
                TimerAction timer = self.Actions[id];
                self.Run(id, ref timer);
            }
        }
    }
}
