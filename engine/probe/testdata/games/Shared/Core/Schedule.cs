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
    private readonly Dictionary<long, long> periods = new();

    /// <summary>Adds a timer that is first due at a time, and then after each period, unless that is 0.</summary>
    public void Add(long id, long time, long period)
    {
        periods[id] = period;
        pending.Enqueue(id, (time, id));
    }

    /// <summary>Says whether the timer was still pending.</summary>
    public bool Remove(long id) => periods.Remove(id);

    public bool Repeats(long id) => periods[id] > 0;

    public bool TryTakeDue(out long id)
    {
        while (pending.TryPeek(out id, out (long Time, long Id) first) && first.Time <= Scenario.Tick)
        {
            pending.Dequeue();
            if (!periods.TryGetValue(id, out long period))
            {
                continue;
            }
            if (period > 0)
            {
                Add(id, Scenario.Tick + period, period);
            }
            return true;
        }
        return false;
    }
}
