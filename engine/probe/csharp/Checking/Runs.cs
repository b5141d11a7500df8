using System;
using Etctl.Recording;

namespace Etctl.Checking;

/// <summary>Tells one run from all others of its lane.</summary>
internal readonly record struct RunIdentity(long Tick, (long, int) OutermostCall, long Serial);

/// <summary>What an EntityRef has last given null for, and in which run.</summary>
internal sealed record NullReference(OldReference Reference, Type Class, RunIdentity Run);

/// <summary>
/// The coroutines and handlers that are running on one lane. A run is a stretch of work that starts afresh, knowing nothing
/// of what is around it: an outermost call, a message, a timer, or a coroutine that has been resumed.
/// </summary>
internal sealed class Runs
{
    /// <summary>How many of the calls around a coroutine are kept as its causes.</summary>
    private const int MostCallsKept = 3;

    private readonly Lane lane;
    private Frame[] frames = new Frame[8];
    private int count;
    private long lastSerial;
    private long reportedSerial;
    private (Life Life, RunIdentity Run)? lastUse;

    /// <summary>The coroutine that has just been started and is waiting, which its starter will now await or let go.</summary>
    private (Coroutine Coroutine, int Depth)? justStarted;

    public Runs(Lane lane) => this.lane = lane;

    public Loans Loans { get; } = new();

    public DueTimer DueTimer { get; set; }

    public NullReference? LastNull { get; set; }

    /// <summary>The disposed entity that was last asked for its IsDisposed or InstanceId.</summary>
    public (Life Life, RunIdentity Run)? LastAsked { get; set; }

    public RunIdentity Identity => new(lane.Tick, lane.Progress, Present.Serial);

    /// <summary>Counts the disposals before the present run.</summary>
    public long DisposalsBefore => Math.Max(Present.DisposalsBefore, lane.DisposalsBeforeOutermost);

    /// <summary>The coroutine whose resumption is the present run, if that is what it is.</summary>
    public Coroutine? Resumed => Present.Coroutine;

    /// <summary>The frame that has begun the present run. It is the default if that is an outermost call.</summary>
    private Frame Present
    {
        get
        {
            int index = count - 1;
            while (index >= 0 && frames[index].Serial == 0)
            {
                index--;
            }

            return index < 0 ? default : frames[index];
        }
    }

    public void EnterHandler(bool beginsRun) => Push(null, beginsRun);

    public void LeaveHandler() => Pop();

    public void EnterCoroutine(Coroutine coroutine)
    {
        justStarted = null;
        if (coroutine.Wait != null)
        {
            coroutine.NoteResumption(coroutine.Wait);
        }

        Push(coroutine, beginsRun: coroutine.Wait != null);
    }

    /// <summary>Another thread may resume the coroutine before this one has left it, so the frame has to remember.</summary>
    public void Suspend(Spot await)
    {
        ref Frame frame = ref frames[count - 1];
        frame.IsSuspended = true;
        Coroutine coroutine = frame.Coroutine!;
        Coroutine? awaited = justStarted?.Depth == frame.Depth ? justStarted?.Coroutine : null;
        if (awaited?.Starter != null && !await.IsPlumbing)
        {
            awaited.Starter.Spot = await;
        }

        coroutine.Wait ??= Waits.Begin(coroutine, StarterOf(count - 1));
        coroutine.Wait.Renew(lane, await, awaited?.Wait);
    }

    public void LeaveCoroutine()
    {
        Frame frame = Pop();
        Coroutine coroutine = frame.Coroutine!;
        bool isNew = frame.Serial == 0;
        justStarted = isNew && frame.IsSuspended ? (coroutine, frame.Depth) : null;
        if (!frame.IsSuspended && coroutine.Wait != null)
        {
            Waits.End(coroutine.Wait);
            coroutine.Wait = null;
        }
    }

    public void Spawn(Spot spot)
    {
        if (justStarted?.Depth == lane.Depth && justStarted?.Coroutine.Starter is Step starter)
        {
            starter.Spot = spot;
        }

        justStarted = null;
    }

    /// <summary>Drops what an exception may have left behind, and what would keep a coroutine from being collected.</summary>
    public void Tidy()
    {
        justStarted = null;
        DueTimer = default;
        Loans.End();
    }

    /// <summary>Notes a faulty use of an entity, and says whether the present run has not just made another.</summary>
    public bool IsFirstUseOf(Life life)
    {
        bool isFirst = lastUse != (life, Identity);
        lastUse = (life, Identity);
        return isFirst;
    }

    /// <summary>
    /// Says whether it is a resumed coroutine that is at work, and no call within it. The wait that it has
    /// come from is given unless that was also the last to be given.
    /// </summary>
    public bool IsResuming(out Wait? news)
    {
        Frame run = Present;
        bool isResuming = run.Coroutine?.Wait != null && run.Depth == lane.Depth;
        news = isResuming && run.Serial != reportedSerial ? run.Coroutine!.Wait : null;
        if (isResuming)
        {
            reportedSerial = run.Serial;
        }

        return isResuming;
    }

    private void Push(Coroutine? coroutine, bool beginsRun)
    {
        if (count == frames.Length)
        {
            Array.Resize(ref frames, 2 * count);
        }

        long serial = 0;
        if (beginsRun)
        {
            lastSerial++;
            serial = lastSerial;
        }

        frames[count] = new Frame { Coroutine = coroutine, Depth = lane.Depth, Serial = serial, DisposalsBefore = Lives.Disposals };
        count++;
    }

    private Frame Pop()
    {
        count--;
        Frame frame = frames[count];
        frames[count].Coroutine = null;
        Loans.End();
        return frame;
    }

    /// <summary>Takes the index of a coroutine's frame.</summary>
    private Step? StarterOf(int index)
    {
        Coroutine coroutine = frames[index].Coroutine!;
        if (coroutine.Wait == null)
        {
            coroutine.Starter ??= StepAround(index, frames[index].Depth, MostCallsKept);
        }

        return coroutine.Starter;
    }

    /// <summary>Finds the innermost of the coroutines below an index, and of the calls below a depth.</summary>
    private Step? StepAround(int index, int depth, int calls)
    {
        int outer = index - 1;
        while (outer >= 0 && frames[outer].Coroutine == null)
        {
            outer--;
        }

        if (outer >= 0 && frames[outer].Depth >= depth)
        {
            Spot start = frames[outer].Coroutine!.Start;
            return start.IsPlumbing ? StarterOf(outer) : new Step(lane.Id, lane.Tick, StarterOf(outer), start);
        }

        if (depth == 0 || calls == 0)
        {
            return null;
        }

        (int system, Who entity) = lane.OpenCallAt(depth - 1);
        return new Step(lane.Id, lane.Tick, StepAround(index, depth - 1, calls - 1), null, system, entity);
    }

    private struct Frame
    {
        /// <summary>Is null for a handler.</summary>
        public Coroutine? Coroutine;

        /// <summary>Counts the calls that were open as it began.</summary>
        public int Depth;

        /// <summary>Is 0 unless it begins a run.</summary>
        public long Serial;
        public long DisposalsBefore;
        public bool IsSuspended;
    }
}
