using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;
using Etctl.Checking;

namespace Etctl.Recording;

/// <summary>A thread that reports ticks which do not end, and sends what would otherwise wait for ever: folded calls, times and coroutines.</summary>
internal sealed class Watcher
{
    private const int LongestIntervalMs = 100;
    private const int SendEveryMs = 1000;
    private const int ListWaitsEveryMs = 10_000;

    /// <summary>A handler is removed once it is collected.</summary>
    private static readonly List<PosixSignalRegistration> SignalHandlers = new();

    private readonly ConditionalWeakTable<Lane, Sighting> sightings = new();
    private readonly long stallAfterMs;
    private readonly int intervalMs;
    private long sinceSentMs;
    private long sinceListedMs;

    private Watcher(long stallAfterMs)
    {
        this.stallAfterMs = stallAfterMs;
        intervalMs = (int)Math.Clamp(stallAfterMs / 4, 1, LongestIntervalMs);
    }

    public static void Start(long stallAfterMs)
    {
        new Thread(new Watcher(stallAfterMs).Run) { IsBackground = true, Name = "etctl probe" }.Start();
        AppDomain.CurrentDomain.ProcessExit += (_, _) => Faults.Guard(SendAll);
        AppDomain.CurrentDomain.UnhandledException += (_, crash) => Faults.Guard(() => Errors.Thrown(crash.ExceptionObject));
        AppDomain.CurrentDomain.UnhandledException += (_, _) => Faults.Guard(SendAll);

        // A signal can end the process with no ProcessExit. These handlers do not cancel it.
        foreach (PosixSignal signal in new[] { PosixSignal.SIGINT, PosixSignal.SIGTERM, PosixSignal.SIGHUP })
        {
            SignalHandlers.Add(PosixSignalRegistration.Create(signal, _ => Faults.Guard(SendAll)));
        }
    }

    private static void SendAll()
    {
        lock (Output.Gate)
        {
            Lanes.All().ForEach(lane => lane.SendFolded());
            CallTimer.SendAll();
        }

        Waits.SendLast();
        if (Snapshots.AreWanted)
        {
            Snapshots.SendAll();
        }
    }

    private void Run()
    {
        // Time is counted in sleeps, so that a game is not blamed for having been suspended, or for waiting for etctl.
        while (!Output.Stopped)
        {
            Thread.Sleep(intervalMs);
            Faults.Guard(LookAtAll);
        }
    }

    private void LookAtAll()
    {
        sinceSentMs += intervalMs;
        bool sends = sinceSentMs >= SendEveryMs;
        lock (Output.Gate)
        {
            foreach (Lane lane in Lanes.All())
            {
                LookAt(lane, sends);
            }

            if (sends)
            {
                CallTimer.SendAll();
                sinceSentMs = 0;
            }
        }

        if (sends)
        {
            Waits.SendLost();
        }

        sinceListedMs += intervalMs;
        if (sinceListedMs >= ListWaitsEveryMs)
        {
            sinceListedMs = 0;
            Waits.SendLongest();
        }
    }

    private void LookAt(Lane lane, bool sends)
    {
        Sighting seen = sightings.GetOrCreateValue(lane);
        bool sameTick = lane.Tick == seen.Tick;
        bool running = lane.IsRunning;
        seen.RunningMs = sameTick && running && seen.WasRunning ? seen.RunningMs + intervalMs : 0;
        seen.UnchangedMs = lane.Progress == seen.Progress ? seen.UnchangedMs + intervalMs : 0;
        if (seen.RunningMs >= stallAfterMs && !lane.IsStalled)
        {
            // One look without progress could be a pause of the garbage collector.
            lane.SendStall(seen.RunningMs, busy: seen.UnchangedMs < stallAfterMs / 2);
        }
        else if (sends && sameTick)
        {
            lane.SendFolded();
        }
        else if (sends)
        {
            lane.SendRepeats();
        }

        seen.Tick = lane.Tick;
        seen.WasRunning = running;
        seen.Progress = lane.Progress;
    }

    /// <summary>How a lane was at the last look.</summary>
    private sealed class Sighting
    {
        public long Tick { get; set; }

        public bool WasRunning { get; set; }

        public long RunningMs { get; set; }

        public (long, int) Progress { get; set; }

        /// <summary>For how long <see cref="Progress"/> has not changed.</summary>
        public long UnchangedMs { get; set; }
    }
}
