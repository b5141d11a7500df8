namespace ET;

public sealed class TimerAction
{
    public long Id;
    public int Type;
    public object? Target;
}

/// <summary>In ET 7 the timers are a singleton, which runs after the Update systems.</summary>
public sealed class TimerComponent
{
    private readonly Dictionary<long, TimerAction> timerActions = new();
    private readonly Schedule schedule = new();
    private long lastId;

    public static TimerComponent Instance { get; } = new();

    public long NewOnceTimer(long tillTime, int type, object args) => Add(tillTime, 0, type, args);

    public long NewRepeatedTimer(long time, int type, object args) => Add(Scenario.Tick + time, time, type, args);

    public long NewFrameTimer(int type, object args) => Add(Scenario.Tick + 1, 1, type, args);

    /// <summary>Removes a timer, if it is pending, and zeroes its id.</summary>
    public bool Remove(ref long id)
    {
        bool wasPending = Remove(id);
        id = 0;
        return wasPending;
    }

    public async ETTask WaitAsync(long time, ETCancellationToken? cancellationToken = null)
    {
        ETTask task = ETTask.Create();
        long id = Add(Scenario.Tick + time, 0, TimerType.Wait, task);
        void WakeEarly()
        {
            if (Remove(id))
            {
                task.SetResult();
            }
        }
        cancellationToken?.Add(WakeEarly);
        await task;
        cancellationToken?.Remove(WakeEarly);
    }

    public void Update()
    {
        while (schedule.TryTakeDue(out long id))
        {
            Run(timerActions[id]);
        }
    }

    internal void Destroy() => timerActions.Clear();

    private bool Remove(long id) => timerActions.Remove(id) && schedule.Remove(id);

    private long Add(long tillTime, long period, int type, object args)
    {
        lastId++;
        timerActions.Add(lastId, new TimerAction { Id = lastId, Type = type, Target = args });
        schedule.Add(lastId, tillTime, period);
        return lastId;
    }

    private void Run(TimerAction timer)
    {
        if (!schedule.Repeats(timer.Id))
        {
            Remove(timer.Id);
        }
        if (timer.Type == TimerType.Wait)
        {
            ((ETTask)timer.Target!).SetResult();
            return;
        }
        EventSystem.Instance.Invoke(timer.Type, new TimerCallback { Args = timer.Target! });
    }
}
