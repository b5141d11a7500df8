namespace ET;

public static class TimerType
{
    /// <summary>Marks a timer that completes a task, and has no handler.</summary>
    public const int Wait = 0;
    public const int Regenerate = 1;
}

/// <summary>Says which timers are due. Time is counted in ticks.</summary>
public sealed class Schedule
{
    private readonly PriorityQueue<long, (long Time, long Id)> pending = new();

    public void Add(long id, long time) => pending.Enqueue(id, (time, id));

    public bool TryTakeDue(out long id)
    {
        if (!pending.TryPeek(out id, out (long Time, long Id) first) || first.Time > Scenario.Tick)
        {
            return false;
        }
        pending.Dequeue();
        return true;
    }
}
