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

    public void Remove(long id)
    {
        schedule.Remove(id);
        timerActions.Remove(id);
    }

    public ETTask WaitAsync(long time)
    {
        ETTask task = ETTask.Create();
        Add(Scenario.Tick + time, 0, TimerType.Wait, task);
        return task;
    }

    public void Update()
    {
        while (schedule.TryTakeDue(out long id))
        {
            Run(timerActions[id]);
        }
    }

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
