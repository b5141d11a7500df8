using System.Collections.Generic;
using System.Diagnostics;

namespace Etctl.Recording;

/// <summary>
/// Times one system's first calls, and then a sample, because reading the clock costs more than many a system.
/// The two numbers are those of trace.TimedExactly and trace.SampleStride.
/// </summary>
internal sealed class CallTimer
{
    private const int TimedExactly = 64;
    private const int SampleStride = 61;

    private static readonly HashSet<CallTimer> Unsent = new();

    private readonly int system;

    // Fibers count this down without a lock. A lost step only shifts the sample.
    private int untilNext;
    private long timed;
    private Total first;
    private Total sampled;

    public CallTimer(int system) => this.system = system;

    /// <summary>Sends the totals since the last time. The caller holds the gate.</summary>
    public static void SendAll()
    {
        foreach (CallTimer timer in Unsent)
        {
            timer.Send(timer.first, isFirst: true);
            timer.Send(timer.sampled, isFirst: false);
            timer.first = default;
            timer.sampled = default;
        }

        Unsent.Clear();
    }

    /// <summary>Counts a call, and says whether it is to be timed.</summary>
    public bool CountCall()
    {
        untilNext--;
        if (untilNext > 0)
        {
            return false;
        }

        untilNext = timed < TimedExactly ? 1 : SampleStride;
        return true;
    }

    /// <summary>Takes the timestamp at which a call began that has just ended.</summary>
    public void Finish(long began)
    {
        long elapsed = Stopwatch.GetTimestamp() - began;
        lock (Output.Gate)
        {
            if (first.Calls == 0 && sampled.Calls == 0)
            {
                Unsent.Add(this);
            }

            timed++;
            ref Total total = ref timed <= TimedExactly ? ref first : ref sampled;
            total = new Total(total.Calls + 1, total.Elapsed + elapsed);
            if (timed == TimedExactly)
            {
                untilNext = SampleStride;
            }
        }
    }

    private void Send(Total total, bool isFirst)
    {
        if (total.Calls > 0)
        {
            long nanoseconds = (long)(total.Elapsed * (1e9 / Stopwatch.Frequency));
            Output.Begin(RecordKind.Time).Int(system).Long(total.Calls).Long(nanoseconds).Flag(isFirst).Send();
        }
    }

    private readonly record struct Total(long Calls, long Elapsed);
}
