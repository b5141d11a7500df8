using System;
using System.IO;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.Loader;
using Etctl.Recording;
using Etctl.Weaving;

namespace Etctl;

/// <summary>
/// All that woven code calls; <see cref="HookPoint"/> says from where. What a Begin returns is handed to its End.
/// No hook lets an exception of its own reach the game, and none writes to a field of the game's own.
/// </summary>
public static partial class Hooks
{
    /// <summary>Says which line is calling into ET's plumbing. Returns the site to put back afterwards.</summary>
    public static int SwapSite(int site)
    {
        Lane lane = Lanes.Current;
        int outer = lane.Site;
        lane.Site = site;
        return outer;
    }

    public static object? BeginSystem(object system, object? entity)
    {
        Lane lane = Lanes.Current;
        return lane.TryBeginExpectedCall(system, Lives.SlotOf(entity)) ? lane : Faults.Guard(static (s, e) => Calls.BeginSystem(s, e), system, entity);
    }

    public static object? BeginEvent(object handler, object? scene) =>
        Faults.Guard(static (h, s) => Calls.BeginHandler(h, Role.Event, s, null), handler, scene);

    public static object? BeginTimer(object timer, object? target) =>
        Faults.Guard(static (t, e) => Calls.BeginHandler(t, Role.Timer, e, null), timer, target);

    public static object? BeginMessage(object handler, object? receiver, object? message) =>
        Faults.Guard(static (h, call) => Calls.BeginHandler(h, Role.Message, call.receiver, call.message), handler, (receiver, message));

    public static object? BeginInvoke(object? eventSystem, object? key, object? argument) =>
        Faults.Guard(static (e, call) => Calls.BeginInvoke(e, call.key, call.argument), eventSystem, (key, argument));

    public static void EndCall(object? lane) => ((Lane?)lane)?.EndCall();

    public static void EndHandler(object? lane) => ((Lane?)lane)?.EndHandlerCall();

    /// <summary>An exception filter that always declines, so that the exception goes on as it would have.</summary>
    public static int Threw(object thrown)
    {
        Faults.Guard(() => Errors.Thrown(thrown));
        return 0;
    }

    public static object? BeginLog(object? error) => Faults.Guard(static (lane, e) => Errors.BeginLog(lane, e), Lanes.Current, error);

    public static object? BeginLog(ref DefaultInterpolatedStringHandler message) => BeginLog(message.ToString());

    public static void EndLog(object? lane) => Errors.EndLog((Lane?)lane);

    public static void Publish(object? scene, object? published) => Faults.Guard(static (s, p) => Calls.Publish(s, p), scene, published);

    public static void Register(object entity, bool registered)
    {
        if (registered)
        {
            Faults.Guard(static (lane, e) => Lives.Begin(lane, e), Lanes.Current, entity);
        }
    }

    public static object? BeginSetParent(object entity) => Faults.Guard(static (e, _) => Lives.OfRegistered(e), entity, 0);

    public static void EndSetParent(object? life)
    {
        if (life != null)
        {
            Faults.Guard(static (lane, moved) => Lives.NoticeMove(lane, moved), Lanes.Current, (Life)life);
        }
    }

    public static object? BeginDispose(object entity) => Faults.Guard(static (lane, e) => Lives.End(lane, e), Lanes.Current, entity);

    public static void EndDispose(object? life) => ((Life?)life)?.FinishDisposal();

    public static object? BeginUpdate(object? fiber) => BeginPass(fiber, Pass.Update);

    public static object? BeginLateUpdate(object? fiber) => BeginPass(fiber, Pass.LateUpdate);

    public static object? BeginFrameFinish() => BeginPass(null, Pass.FrameFinish);

    public static void EndPass(object? scope) => ((Lanes.PassScope?)scope)?.End();

    public static object? BeginTables(object? owner) => owner;

    public static void EndTables(object? owner) => Faults.Guard(() => Tables.Report(owner!));

    public static Assembly LoadFromStream(object context, Stream assembly) => LoadFromStream(context, assembly, null);

    public static Assembly LoadFromStream(object context, Stream assembly, Stream? symbols)
    {
        ArgumentNullException.ThrowIfNull(assembly);
        return Loader.LoadInto((AssemblyLoadContext)context, ReadAll(assembly), symbols == null ? null : ReadAll(symbols));
    }

    public static Assembly Load(byte[] assembly) => Load(assembly, null);

    public static Assembly Load(byte[] assembly, byte[]? symbols) => Loader.Load(assembly, symbols, Assembly.Load);

    public static string Location(object assembly) => Loader.LocationOf((Assembly)assembly);

    private static Lanes.PassScope? BeginPass(object? fiber, Pass pass) => Faults.Guard(static (f, p) => Lanes.BeginPass(f, p), fiber, pass);

    private static byte[] ReadAll(Stream stream)
    {
        using var copy = new MemoryStream();
        stream.CopyTo(copy);
        return copy.ToArray();
    }
}
