using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Threading;
using Etctl.Checking;

namespace Etctl.Recording;

/// <summary>Knows all lanes, and which one each thread is running. ET 8's fibers move between threads.</summary>
internal static class Lanes
{
    [ThreadStatic]
    private static Lane? current;

    public static Lane Current
    {
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        get => current ?? BeginThread();
    }

    /// <summary>Makes the fiber's lane the current one until the pass ends. Without a fiber, the lane stays.</summary>
    public static PassScope BeginPass(object? fiber, Pass pass)
    {
        Lane lane = fiber == null ? Current : Registry.ByFiber.GetValue(fiber, static unknown => BeginFiber(unknown));
        var scope = new PassScope(current, lane, lane.Pass);
        if (pass == Pass.Update)
        {
            Registry.MayTick.Wait();
            lock (Output.Gate)
            {
                lane.BeginTick();
            }
        }

        lane.Pass = pass;
        lane.Site = 0;
        lane.DisposalsBeforeOutermost = Lives.Disposals;
        lane.Runs.Tidy();
        current = lane;
        return scope;
    }

    /// <summary>Lists the lanes, after dropping those whose fiber or thread is gone. The caller holds the gate.</summary>
    public static List<Lane> All()
    {
        foreach (LaneId id in Registry.Active.Where(pair => !pair.Value.Owner.IsAlive).Select(pair => pair.Key).ToList())
        {
            Retire(id);
        }

        return Registry.Active.Values.Select(active => active.Lane).ToList();
    }

    /// <summary>Takes a fiber that is being shut down, or null if all of ET is.</summary>
    public static void Close(object? fiber)
    {
        if (fiber == null)
        {
            Waits.ShutDown();
        }
        else if (Registry.ByFiber.TryGetValue(fiber, out Lane? lane))
        {
            lock (Output.Gate)
            {
                lane.Close();
            }
        }
    }

    /// <summary>Does work while no lane begins a tick, after waiting a while for those that are in one.</summary>
    public static void WhileAtRest(Action work)
    {
        const int PatienceMs = 1000;
        Registry.MayTick.Reset();
        try
        {
            SpinWait.SpinUntil(OthersAreAtRest, PatienceMs);
            work();
        }
        finally
        {
            Registry.MayTick.Set();
        }
    }

    private static bool OthersAreAtRest()
    {
        lock (Output.Gate)
        {
            return All().All(lane => lane == current || !lane.IsRunning);
        }
    }

    private static Lane BeginThread()
    {
        current = Add(Thread.CurrentThread, new LaneId(Environment.CurrentManagedThreadId, IsFiber: false));
        return current;
    }

    private static Lane BeginFiber(object fiber)
    {
        object id = Members.Read(fiber, "Id") ?? throw new MissingFieldException("ET.Fiber", "Id");
        return Add(fiber, new LaneId(Convert.ToInt32(id, CultureInfo.InvariantCulture), IsFiber: true));
    }

    private static Lane Add(object owner, LaneId id)
    {
        lock (Output.Gate)
        {
            // Both fibers and threads can be given the id of one that has ended.
            Retire(id);
            var lane = new Lane(id, Registry.LastTicks.GetValueOrDefault(id));
            Registry.Active.Add(id, (lane, new WeakReference(owner)));
            return lane;
        }
    }

    private static void Retire(LaneId id)
    {
        if (Registry.Active.Remove(id, out var active))
        {
            active.Lane.SendFolded();
            Registry.LastTicks[id] = active.Lane.Tick;
        }
    }

    /// <summary>What to put back when a pass ends.</summary>
    public sealed record PassScope(Lane? OuterLane, Lane Lane, Pass OuterPass)
    {
        public void End()
        {
            Lane.Pass = OuterPass;
            current = OuterLane;
        }
    }

    /// <summary>Apart, because a class with nothing to initialize has quicker thread-static fields.</summary>
    private static class Registry
    {
        public static readonly ConditionalWeakTable<object, Lane> ByFiber = new();
        public static readonly Dictionary<LaneId, (Lane Lane, WeakReference Owner)> Active = new();
        public static readonly Dictionary<LaneId, long> LastTicks = new();
        public static readonly ManualResetEventSlim MayTick = new(initialState: true);
    }
}
