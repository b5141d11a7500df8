using System;
using System.Collections.Concurrent;
using System.Diagnostics;
using System.Reflection;
using System.Runtime.CompilerServices;
using Etctl.Rewriting;
using Etctl.Weaving;

namespace Etctl.Recording;

/// <summary>Numbers the places in the game's code that records refer to. A site is a method and a line; 0 is none.</summary>
internal static class Sites
{
    /// <summary>Walking the stack at each level of a runaway recursion would take quadratic time.</summary>
    private const int DeepestWalk = 100;

    private static readonly ConditionalWeakTable<MethodBase, ConcurrentDictionary<int, int>> Walked = new();
    private static int last;

    public static int Define(string method, SourceLine line)
    {
        lock (Output.Gate)
        {
            Output.Begin(RecordKind.Site).Text(method).Text(line.File).Int(line.Number).Send();
            last++;
            return last;
        }
    }

    /// <summary>Finds the line that has called ET's plumbing. Woven code has said so; for other code the stack is walked.</summary>
    public static int OfCaller(Lane lane)
    {
        if (lane.Site != 0 || lane.Depth > DeepestWalk || lane.IsCut || Output.Stopped)
        {
            return lane.Site;
        }

        return Walk();
    }

    /// <summary>Finds the innermost line of the game's own in a trace that has files and lines.</summary>
    public static int OfTrace(StackTrace trace)
    {
        foreach (StackFrame frame in trace.GetFrames())
        {
            if (frame.GetMethod() is MethodBase method && IsGameCode(method))
            {
                return Walked.GetOrCreateValue(method).GetOrAdd(frame.GetILOffset(), _ => Define(Names.Of(method), LineOf(frame)));
            }
        }

        return 0;
    }

    public static SourceLine LineOf(StackFrame frame) => new(frame.GetFileName(), frame.GetFileLineNumber());

    private static int Walk()
    {
        // Reading files and lines is the slow part, so it is done once for each place.
        foreach (StackFrame frame in new StackTrace(fNeedFileInfo: false).GetFrames())
        {
            if (frame.GetMethod() is MethodBase method && IsGameCode(method))
            {
                bool known = Walked.GetOrCreateValue(method).TryGetValue(frame.GetILOffset(), out int site);
                return known ? site : OfTrace(new StackTrace(fNeedFileInfo: true));
            }
        }

        return 0;
    }

    private static bool IsGameCode(MethodBase method)
    {
        if (method.DeclaringType is not Type type || type.Assembly == typeof(Sites).Assembly)
        {
            return false;
        }

        string name = Names.Definition(type);
        return !name.StartsWith("System.", StringComparison.Ordinal)
            && !name.StartsWith("ET.ETAsync", StringComparison.Ordinal)
            && !Plumbing.Includes(name);
    }
}
