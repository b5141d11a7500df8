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

    public long NewOnceTimer(long tillTime, int type, object args)
    {
        lastId++;
        timerActions.Add(lastId, new TimerAction { Id = lastId, Type = type, Target = args });
        schedule.Add(lastId, tillTime);
        return lastId;
    }

    public ETTask WaitAsync(long time)
    {
        ETTask task = ETTask.Create();
        NewOnceTimer(Scenario.Tick + time, TimerType.Wait, task);
        return task;
    }

    public void Update()
    {
        while (schedule.TryTakeDue(out long id))
        {
            timerActions.Remove(id, out TimerAction? timer);
            Run(timer!);
        }
    }

    private void Run(TimerAction timer)
    {
        if (timer.Type == TimerType.Wait)
        {
            ((ETTask)timer.Target!).SetResult();
            return;
        }
        EventSystem.Instance.Invoke(timer.Type, new TimerCallback { Args = timer.Target! });
    }
}
