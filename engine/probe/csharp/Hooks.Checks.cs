using System.Runtime.CompilerServices;
using Etctl.Checking;
using Etctl.Recording;

namespace Etctl;

// The hooks of the checks. Those that run at every use of an entity only look at its marks, and are inlined.
// A spot is the number of a Spot, and a shadow is an OldReference or null.
public static partial class Hooks
{
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static void Use(object? entity, object? shadow, int spot)
    {
        if (entity == null || Marks.HasAny(entity, Mark.Watched))
        {
            CheckUse(entity, shadow, spot);
        }
    }

    /// <summary>Takes what has been loaded from a field of the holder, and returns its shadow.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static object? Loaded(object? entity, object? holder, int spot) =>
        entity != null && Marks.HasAny(entity, Mark.Reused) ? CheckLoad(entity, holder, spot) : null;

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static void Stored(object? entity, object? holder, object? shadow, int spot)
    {
        if (entity != null && Marks.HasAny(entity, Mark.Pooled))
        {
            NoteStore(entity, holder, shadow, spot);
        }
    }

    /// <summary>Takes a parameter of a coroutine, at each of its runs.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static void Given(object? entity, object coroutine, int parameter, int spot)
    {
        if (entity != null && Marks.HasAny(entity, Mark.Pooled) && ((Coroutine)coroutine).Wait == null)
        {
            NoteStore(entity, coroutine, Borrow(entity, parameter), spot);
        }
    }

    /// <summary>Says that a field may be written through its address.</summary>
    public static void Forget(object? holder, int spot) => Faults.Guard(static (h, s) => References.Forget(h, Spots.Get(s)), holder, spot);

    /// <summary>Says that an old reference is about to be passed to a method. <see cref="Loans"/> numbers the parameter.</summary>
    public static void Lend(object shadow, int parameter) => Lanes.Current.Runs.Loans.Lend(parameter, (OldReference)shadow);

    /// <summary>Takes an argument of a method that is beginning, and returns its shadow.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static object? Borrow(object? entity, int parameter) => entity != null && Marks.HasAny(entity, Mark.Suspect) ? TakeLoan(parameter) : null;

    public static void EndLoans() => Lanes.Current.Runs.Loans.End();

    public static void GaveNull(object entityRef, int spot) => Faults.Guard(static (r, s) => References.NoteNull(r, Spots.Get(s)), entityRef, spot);

    public static void TimerSet(long id, object? target, int spot) =>
        Faults.Guard(static (t, timer) => Timers.Set(t, timer.id, Spots.Get(timer.spot)), target, (id, spot));

    public static void TimerDue(long id) => Lanes.Current.Runs.DueTimer = new DueTimer(id, null);

    public static void TimerDue(object? action) => Lanes.Current.Runs.DueTimer = new DueTimer(0, action);

    /// <summary>Takes the state machine's slot, and returns what is then in it.</summary>
    public static object EnterCoroutine(ref object? slot, int spot)
    {
        slot ??= new Coroutine(Spots.Get(spot));
        Lanes.Current.Runs.EnterCoroutine((Coroutine)slot);
        return slot;
    }

    public static void Suspend(int spot) => Faults.Guard(static (lane, s) => lane.Runs.Suspend(Spots.Get(s)), Lanes.Current, spot);

    public static void LeaveCoroutine() => Lanes.Current.Runs.LeaveCoroutine();

    public static void Spawn(int spot) => Lanes.Current.Runs.Spawn(Spots.Get(spot));

    /// <summary>Says that ET is being shut down, or only one fiber.</summary>
    public static void Close(object? fiber) => Faults.Guard(() => Lanes.Close(fiber));

    public static object? BeginAwake(object? entity) => entity;

    public static void EndAwake(object? entity) => Faults.Guard(static (lane, e) => Snapshots.Send(lane, Lives.Of(e)), Lanes.Current, entity);

    public static void OrderSave(object? entities) => Faults.Guard(static (lane, e) => Save.Order(e, lane.Site), Lanes.Current, entities);

    public static object? BeginSave(object? context, object? document) => Faults.Guard(static (c, d) => Save.Begin(c, d), context, document);

    public static void EndSave(object? save)
    {
        if (save != null)
        {
            Faults.Guard(((Save)save).End);
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void CheckUse(object? entity, object? shadow, int spot) =>
        Faults.Guard(static (e, use) => Uses.Check(e, (OldReference?)use.shadow, Spots.Get(use.spot)), entity, (shadow, spot));

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static OldReference? CheckLoad(object entity, object? holder, int spot) =>
        Faults.Guard(static (e, load) => References.Load(e, load.holder, Spots.Get(load.spot)), entity, (holder, spot));

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void NoteStore(object entity, object? holder, object? shadow, int spot) =>
        Faults.Guard(static (e, store) => References.Store(e, store.holder, (OldReference?)store.shadow, Spots.Get(store.spot)), entity, (holder, shadow, spot));

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static OldReference? TakeLoan(int parameter) => Lanes.Current.Runs.Loans.Take(parameter);
}
