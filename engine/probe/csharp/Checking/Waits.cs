using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.InteropServices;
using Etctl.Recording;

namespace Etctl.Checking;

/// <summary>What a coroutine is waiting at, or last has. It outlives one that is collected.</summary>
internal sealed class Wait
{
    private readonly Step? starter;
    private GCHandle coroutine;
    private Lane? lane;
    private long tick;
    private Wait? awaited;

    public Wait(Coroutine waiter, Step? starter)
    {
        this.starter = starter;
        coroutine = GCHandle.Alloc(waiter, GCHandleType.Weak);
        Await = waiter.Start;
    }

    public Spot Await { get; private set; }

    public long DisposalsBefore { get; private set; }

    public long SinceMs { get; private set; }

    /// <summary>Whether its coroutine has been collected before its end.</summary>
    public bool IsLost { get; private set; }

    /// <summary>Whether it only waits for another of the game's coroutines that is lost too.</summary>
    public bool FollowsLostOne => awaited?.IsLost == true && (!awaited.Await.IsPlumbing || awaited.FollowsLostOne);

    /// <summary>Whether its fiber has been shut down, which drops all that waits there.</summary>
    public bool IsShutDown => lane?.IsClosed != false;

    /// <param name="child">The wait of the coroutine that it awaits, if that is known.</param>
    public void Renew(Lane on, Spot at, Wait? child)
    {
        lane = on;
        tick = on.Tick;
        awaited = child;
        Await = at;
        DisposalsBefore = Lives.Disposals;
        SinceMs = Environment.TickCount64;
    }

    /// <summary>Gives its await, and then what has started its coroutine.</summary>
    public List<ChainLink> Chain() => new Step(lane?.Id ?? default, tick, starter, Await).Chain();

    /// <summary>Finds out <see cref="IsLost"/>. It must not have been released.</summary>
    public bool CheckLost()
    {
        IsLost = coroutine.Target == null;
        return IsLost;
    }

    public void Release() => coroutine.Free();
}

/// <summary>Knows the coroutines that have been suspended and have not ended, and reports on them.</summary>
internal static class Waits
{
    private const int MostAwaitsListed = 30;

    private static readonly HashSet<Wait> Unfinished = new();
    private static readonly object SendingLost = new();
    private static int collectionsSeen;
    private static bool isShutDown;

    public static Wait Begin(Coroutine coroutine, Step? starter)
    {
        var wait = new Wait(coroutine, starter);
        lock (Unfinished)
        {
            Unfinished.Add(wait);
        }

        return wait;
    }

    public static void End(Wait wait)
    {
        lock (Unfinished)
        {
            if (Unfinished.Remove(wait))
            {
                wait.Release();
            }
        }
    }

    /// <summary>Reports the coroutines that the game's own garbage collections have shown to be lost.</summary>
    public static void SendLost()
    {
        // The game's end must not slip in between the taking and the sending.
        lock (SendingLost)
        {
            foreach (Wait wait in TakeLost().Where(wait => !wait.Await.IsPlumbing && !wait.FollowsLostOne && !wait.IsShutDown && !isShutDown))
            {
                List<ChainLink> chain = wait.Chain();
                lock (Output.Gate)
                {
                    Output.Begin(RecordKind.NeverResumes).Chain(chain).Send();
                }
            }
        }
    }

    /// <summary>Forces a garbage collection, so it is only for the game's end.</summary>
    public static void SendLast()
    {
        if (!isShutDown)
        {
            GC.Collect();
            SendLost();
            SendLongest();
        }
    }

    /// <summary>Says that ET is being closed, after which it is no fault that a coroutine is dropped.</summary>
    public static void ShutDown()
    {
        SendLast();
        isShutDown = true;
    }

    /// <summary>Lists the awaits at which coroutines have waited longest.</summary>
    public static void SendLongest()
    {
        Wait[] all;
        lock (Unfinished)
        {
            all = Unfinished.ToArray();
        }

        var longest = all.Where(wait => !wait.Await.IsPlumbing && !wait.IsShutDown)
            .GroupBy(wait => wait.Await)
            .Select(group => (Oldest: group.MinBy(wait => wait.SinceMs)!, Count: group.Count()))
            .OrderBy(group => group.Oldest.SinceMs)
            .Take(MostAwaitsListed)
            .Select(group => (Link: group.Oldest.Chain()[0], group.Count, WaitedMs: Environment.TickCount64 - group.Oldest.SinceMs))
            .ToList();
        lock (Output.Gate)
        {
            Record record = Output.Begin(RecordKind.Waiting).Int(longest.Count);
            longest.ForEach(group => record.Link(group.Link).Int(group.Count).Long(group.WaitedMs));
            record.Send();
        }
    }

    private static List<Wait> TakeLost()
    {
        lock (Unfinished)
        {
            int collections = GC.CollectionCount(0);
            List<Wait> lost = collections == collectionsSeen ? new List<Wait>() : Unfinished.Where(wait => wait.CheckLost()).ToList();
            collectionsSeen = collections;
            lost.ForEach(End);
            return lost;
        }
    }
}
