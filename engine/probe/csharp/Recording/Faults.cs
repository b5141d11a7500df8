using System;
using System.Threading;

namespace Etctl.Recording;

/// <summary>Keeps the probe's own exceptions from the game, and reports the first few.</summary>
internal static class Faults
{
    private const int MostReported = 3;
    private static long count;

    public static void Guard(Action work)
    {
        try
        {
            work();
        }
        catch (Exception fault)
        {
            Report(fault);
        }
    }

    /// <summary>For frequent work: the arguments spare it a closure.</summary>
    public static void Guard<TFirst, TSecond>(Action<TFirst, TSecond> work, TFirst first, TSecond second)
    {
        try
        {
            work(first, second);
        }
        catch (Exception fault)
        {
            Report(fault);
        }
    }

    /// <summary>Returns null after a fault.</summary>
    public static TResult? Guard<TFirst, TSecond, TResult>(Func<TFirst, TSecond, TResult?> work, TFirst first, TSecond second)
        where TResult : class
    {
        try
        {
            return work(first, second);
        }
        catch (Exception fault)
        {
            Report(fault);
            return null;
        }
    }

    private static void Report(Exception fault)
    {
        if (Interlocked.Increment(ref count) <= MostReported)
        {
            Output.Problem(Problem.Fault, fault.TargetSite?.Name ?? "", Names.Of(fault));
        }
    }
}
