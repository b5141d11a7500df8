using System;
using System.Runtime.CompilerServices;
using System.Runtime.Intrinsics.X86;

namespace Etctl.Recording;

/// <summary>
/// Compares a lane's outermost system calls with those of its previous tick, so that a stretch
/// which is made again needs only one record.
/// </summary>
/// <remarks>
/// <see cref="TryFollow"/> takes no lock: it belongs to the lane's own thread, and only moves the end of the stretch forward.
/// All else needs the gate. Of that, another thread may use <see cref="TakeStretch"/>, which only moves its start.
/// </remarks>
internal sealed class Folder
{
    /// <summary>Bounds the memory of a lane that goes on calling but has stopped ticking.</summary>
    private const int MostCalls = 1 << 22;

    // In one tick, searches may go over all of the previous one this many times. After that, they look only a short way ahead.
    private const int SearchRounds = 8;
    private const int ShortSearch = 64;

    private const int PrefetchDistance = 8;

    private Entry[] previous = Array.Empty<Entry>();
    private Entry[] current = Array.Empty<Entry>();
    private int previousCount;
    private int currentCount;

    // The calls of previous from start up to end have been made again, and not yet reported.
    private int start;
    private volatile int end;
    private long searchBudget;

    // Whether the lists hold all of their ticks' calls. What comes before the first tick is not kept.
    private bool previousIsWhole;
    private bool currentIsWhole;

    /// <summary>Changes whenever a call is folded.</summary>
    public int Position => end;

    /// <summary>Whether the tick so far is all of the previous one, and nothing of it has been reported.</summary>
    public bool RepeatsPrevious => previousIsWhole && currentIsWhole && currentCount == 0 && start == 0 && end == previousCount;

    /// <summary>Lengthens the stretch if this call came next in the previous tick. The slot is from <see cref="Lives.SlotOf"/>.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public bool TryFollow(object system, object? slot, out Entry call)
    {
        int next = end;
        call = next < previousCount ? previous[next] : default;
        if (call.Callee == null || call.Callee.Target != system || call.Life != slot)
        {
            return false;
        }

        end = next + 1;
        if (next + PrefetchDistance < previousCount)
        {
            Prefetch(previous[next + PrefetchDistance].Entity);
        }

        return true;
    }

    /// <summary>Looks for a call elsewhere in the previous tick. Returns its index, or -1.</summary>
    public int Search(Entry call)
    {
        if (!call.Callee.Recurs || call.Life.Entity == null || !call.Life.NoteCall(call.Callee.Number))
        {
            return -1;
        }

        // It usually comes just after the calls of entities that have gone.
        int index = end;
        long reach = Math.Min(previousCount, Math.Max(searchBudget, ShortSearch));
        for (int tried = 0; tried < reach; tried++)
        {
            if (index == previousCount)
            {
                index = 0;
            }

            if (previous[index].Life == call.Life && previous[index].Callee == call.Callee)
            {
                return index;
            }

            index++;
            searchBudget--;
        }

        return -1;
    }

    /// <summary>Begins a stretch with the call that a search has found. The last stretch must have been taken.</summary>
    public void BeginStretch(int index)
    {
        start = index;
        end = index + 1;
    }

    /// <summary>Gives the calls that have been folded since the last time, to be reported.</summary>
    public (int From, int Calls) TakeStretch()
    {
        int from = start;
        int calls = end - from;
        start = from + calls;
        if (calls > 0 && MakeRoom(calls))
        {
            Array.Copy(previous, from, current, currentCount, calls);
            currentCount += calls;
        }

        return (from, calls);
    }

    /// <summary>Notes a call that has been reported by itself.</summary>
    public void Add(Entry call)
    {
        if (MakeRoom(1))
        {
            current[currentCount] = call;
            currentCount++;
        }
    }

    /// <summary>Says that the rest of the tick is not reported, so that the next must not refer to that.</summary>
    public void Abandon() => currentIsWhole = false;

    /// <summary>
    /// Blanks the calls so far, so that none matches again. Their places stay, since records count in them.
    /// So another thread may do this while <see cref="TryFollow"/> runs.
    /// </summary>
    public void Forget()
    {
        Array.Clear(previous);
        Array.Clear(current);
    }

    /// <summary>Begins a tick after one for which <see cref="RepeatsPrevious"/> holds.</summary>
    public void Rewind()
    {
        start = 0;
        end = 0;
        searchBudget = (long)SearchRounds * previousCount;
    }

    /// <summary>Begins a tick after one that has been reported.</summary>
    public void Advance()
    {
        // Old entries would keep a replaced Hotfix loaded.
        Array.Clear(previous, 0, previousCount);
        (previous, current) = (current, previous);
        previousCount = currentCount;
        previousIsWhole = currentIsWhole;
        currentCount = 0;
        currentIsWhole = true;
        Rewind();
    }

    /// <summary>
    /// Asks the processor for an entity that is about to be called. A plain pass is short enough for it to look that far
    /// ahead by itself, and a probed one is not. It is only a hint, so it does no harm if the object moves meanwhile.
    /// </summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private static unsafe void Prefetch(object? entity)
    {
        const int CacheLine = 64;
        if (Sse.IsSupported)
        {
            byte* address = (byte*)Unsafe.As<object?, IntPtr>(ref entity);
            Sse.Prefetch0(address);
            Sse.Prefetch0(address + CacheLine);
        }
    }

    private bool MakeRoom(int calls)
    {
        int needed = currentCount + calls;
        currentIsWhole &= needed <= MostCalls;
        if (currentIsWhole && needed > current.Length)
        {
            Array.Resize(ref current, 2 * needed);
        }

        return currentIsWhole;
    }

    public readonly record struct Entry(Callee Callee, Life Life, object? Entity);
}
