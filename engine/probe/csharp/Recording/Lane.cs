using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Runtime.CompilerServices;
using Etctl.Checking;

namespace Etctl.Recording;

/// <summary>The parts of a tick. decode.go has the same list.</summary>
internal enum Pass : byte
{
    None, Update, LateUpdate, FrameFinish,
}

internal readonly record struct LaneId(int Number, bool IsFiber);

/// <summary>
/// One order of calls: a fiber, or else a thread. Only one thread runs it at a time.
/// The <see cref="Watcher"/> also looks at it, while holding the gate.
/// </summary>
internal sealed class Lane
{
    // A tick is cut after this many records, so that one which never ends cannot fill the disk.
    private const int MostRecords = 1_000_000;
    private const int MostRecordsAfterStall = 100_000;

    private const int MostOpenCallsReported = 20;

    private readonly Folder folder = new();
    private OpenCall[] open = new OpenCall[16];
    private long repeatedTicks;
    private long recordsInTick;
    private long outermostCalls;

    /// <summary>The ticks go on from those of an earlier lane with the same id.</summary>
    public Lane(LaneId id, long tick)
    {
        Id = id;
        Tick = tick;
        Runs = new Runs(this);
    }

    public LaneId Id { get; }

    public long Tick { get; private set; }

    public Pass Pass { get; set; }

    public Runs Runs { get; }

    /// <summary>Counts the disposals before the last outermost call began, or else the pass.</summary>
    public long DisposalsBeforeOutermost { get; set; }

    /// <summary>Whether its fiber has been shut down.</summary>
    public bool IsClosed { get; private set; }

    /// <summary>The line that is calling into ET's plumbing within the innermost call, or 0.</summary>
    public int Site { get; set; }

    /// <summary>How many calls are open.</summary>
    public int Depth { get; private set; }

    public bool IsCut { get; private set; }

    public bool IsStalled { get; private set; }

    /// <summary>Whether an error is on its way through ET's layers of logging.</summary>
    public bool IsLogging { get; set; }

    /// <summary>The last exception that was reported as it was thrown.</summary>
    public WeakReference LastThrown { get; } = new(null);

    /// <summary>Whether a tick is at work. A game's own phase can run outside ET's passes.</summary>
    public bool IsRunning => Pass != Pass.None || (Tick > 0 && Depth > 0);

    /// <summary>Changes whenever an outermost call begins.</summary>
    public (long Reported, int Folded) Progress => (outermostCalls, folder.Position);

    public Who InnermostEntity => Depth > 0 ? open[Depth - 1].Entity : default;

    public int InnermostSystem => Depth > 0 ? open[Depth - 1].System : 0;

    public (int System, Who Entity) OpenCallAt(int depth) => (open[depth].System, open[depth].Entity);

    /// <summary>Says whether an awake system of the entity is running.</summary>
    public bool IsAwakening(Life life)
    {
        foreach (OpenCall call in open.AsSpan(0, Depth))
        {
            if (call.Life == life && Callee.Numbered(call.System)?.Phase == "IAwakeSystem")
            {
                return true;
            }
        }

        return false;
    }

    /// <summary>The quick way for nearly all of a game's calls: no look-up, lock or record.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public bool TryBeginExpectedCall(object system, object? slot)
    {
        if (Depth != 0 || !folder.TryFollow(system, slot, out Folder.Entry call))
        {
            return false;
        }

        Push(call.Callee, call.Life);
        return true;
    }

    public void BeginSystemCall(Callee callee, Life life)
    {
        if (Depth > 0)
        {
            BeginOtherCall(callee, life);
            return;
        }

        var call = new Folder.Entry(callee, life, IsClosed ? null : life.Entity);
        bool isGuarded = IsGuarded(callee, life);
        lock (Output.Gate)
        {
            int index = folder.Search(call);
            if (index >= 0)
            {
                SendFolded();
                folder.BeginStretch(index);
            }
            else
            {
                SendCall(callee, life, isGuarded);
                folder.Add(call);
            }
        }

        Push(callee, life);
    }

    /// <summary>Begins a call that is never folded.</summary>
    public void BeginOtherCall(Callee callee, Life life)
    {
        bool isGuarded = IsGuarded(callee, life);
        lock (Output.Gate)
        {
            SendCall(callee, life, isGuarded);
        }

        Push(callee, life);
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public void EndCall()
    {
        Depth--;
        ref OpenCall call = ref open[Depth];
        Site = call.OuterSite;
        if (call.Timer != null)
        {
            call.Timer.Finish(call.Began);
            call.Timer = null;
        }
    }

    public void EndHandlerCall()
    {
        Runs.LeaveHandler();
        EndCall();
    }

    // The caller of each method from here on holds the gate.

    /// <summary>Lets go of the entities. They lead to the fiber, and the lane is kept until that has been collected.</summary>
    public void Close()
    {
        IsClosed = true;
        folder.Forget();
    }

    public void BeginTick()
    {
        if (recordsInTick == 0 && folder.RepeatsPrevious)
        {
            repeatedTicks++;
            folder.Rewind();
        }
        else
        {
            SendFolded();
            folder.Advance();
        }

        Tick++;
        recordsInTick = 0;
        IsCut = false;
        IsStalled = false;
    }

    /// <summary>Begins a record, after the folded calls that came before it. Returns null if the tick is cut.</summary>
    public Record? Begin(RecordKind kind, int site)
    {
        if (IsCut)
        {
            return null;
        }

        SendFolded();
        if (recordsInTick >= (IsStalled ? MostRecordsAfterStall : MostRecords) && IsRunning)
        {
            Header(RecordKind.Cut, Tick, Depth, 0).Send();
            IsCut = true;
            folder.Abandon();
            return null;
        }

        recordsInTick++;
        bool isResumed = kind is not (RecordKind.Call or RecordKind.Fields) && SendResumption();
        return Header(kind, Tick, Depth, site, isResumed);
    }

    /// <summary>Reports the ticks that only repeated their previous one.</summary>
    public void SendRepeats()
    {
        if (repeatedTicks > 0)
        {
            Header(RecordKind.Repeat, Tick - repeatedTicks, 0, 0).Long(repeatedTicks).Send();
            repeatedTicks = 0;
        }
    }

    /// <summary>Reports all folded calls, also those of this tick.</summary>
    public void SendFolded()
    {
        SendRepeats();
        (int from, int calls) = folder.TakeStretch();
        if (calls > 0 && !IsCut)
        {
            Header(RecordKind.Same, Tick, 0, 0).Int(from).Int(calls).Send();
        }
    }

    public void SendStall(long milliseconds, bool busy)
    {
        SendFolded();
        IsStalled = true;
        recordsInTick = 1;

        // The lane's own thread may be opening and closing calls meanwhile.
        OpenCall[] calls = open;
        int depth = Math.Min(Depth, calls.Length);
        int reported = Math.Min(depth, MostOpenCallsReported);
        Record record = Header(RecordKind.Stall, Tick, depth, 0).Long(milliseconds).Flag(busy).Int(reported);
        foreach (OpenCall call in calls.AsSpan(depth - reported, reported))
        {
            record.Int(call.System).Who(call.Entity);
        }

        record.Send();
    }

    /// <summary>Says whether the entity is gone, and the system has a test for that.</summary>
    private static bool IsGuarded(Callee callee, Life life) => life.IsGone && callee.Methods.Exists(MethodFacts.HasGuardIn);

    private void SendCall(Callee callee, Life life, bool isGuarded)
    {
        if (Depth == 0)
        {
            outermostCalls++;
        }

        Begin(RecordKind.Call, Site)?.Int(callee.Number).Who(life.Who).Flag(life.IsGone).Flag(isGuarded).Send();
    }

    /// <summary>
    /// Says whether a resumed coroutine is at work, and describes it before its first record.
    /// So a resumption that leads to no record costs nothing.
    /// </summary>
    private bool SendResumption()
    {
        bool isResuming = Runs.IsResuming(out Wait? news);
        if (news != null)
        {
            List<ChainLink> chain = news.Chain();
            Header(RecordKind.Resume, Tick, Depth, 0).Chain(chain).Send();
        }

        return isResuming;
    }

    private Record Header(RecordKind kind, long tick, int depth, int site, bool isResumed = false)
    {
        int innermost = depth > 0 ? open[depth - 1].System : 0;
        return Output.Begin(kind).Int(Id.Number).Flag(Id.IsFiber).Long(tick).Byte((byte)Pass).Int(depth).Int(innermost).Int(site).Flag(isResumed);
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private void Push(Callee callee, Life life)
    {
        if (Depth == open.Length)
        {
            Array.Resize(ref open, 2 * open.Length);
        }

        if (Depth == 0)
        {
            DisposalsBeforeOutermost = Lives.Disposals;
        }

        ref OpenCall call = ref open[Depth];
        call.System = callee.Number;
        call.Life = life;
        call.OuterSite = Site;
        Site = 0;
        Depth++;
        if (callee.Timer.CountCall())
        {
            call.Timer = callee.Timer;
            call.Began = Stopwatch.GetTimestamp();
        }
    }

    /// <summary>It is not cleared when the call ends, so it holds the system's number, which keeps no Hotfix loaded.</summary>
    private struct OpenCall
    {
        public int System;
        public int OuterSite;
        public Life? Life;

        /// <summary>Set only if the call is timed.</summary>
        public CallTimer? Timer;
        public long Began;

        public readonly Who Entity => Life?.Who ?? default;
    }
}
