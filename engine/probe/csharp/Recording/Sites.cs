using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Diagnostics;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;
using Etctl.Checking;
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
                return OfFrame(method, frame);
            }
        }

        return 0;
    }

    /// <summary>
    /// Finds the lines through which a running method has been given one of its arguments, innermost first.
    /// They end at the first caller that was not itself given it.
    /// </summary>
    public static List<int> OfGivers(string method, int parameter)
    {
        const int MostGivers = 3;
        var sites = new List<int>();
        IEnumerable<StackFrame> frames = new StackTrace(fNeedFileInfo: true).GetFrames();
        foreach (StackFrame frame in frames.SkipWhile(frame => frame.GetMethod() is not MethodBase running || !IsGameCode(running)))
        {
            // ET calls a system or a handler through an abstract base.
            if (frame.GetMethod() is not MethodBase caller || !IsGameCode(caller) || caller.DeclaringType is { IsAbstract: true, IsSealed: false })
            {
                break;
            }

            if (Names.Of(caller) == method)
            {
                continue;
            }

            if (frame.GetFileName() != null)
            {
                sites.Add(OfFrame(caller, frame));
            }

            if (sites.Count == MostGivers || MethodFacts.HandedOnBy(Names.Of(caller), parameter) is not int own)
            {
                break;
            }

            parameter = own;
        }

        return sites;
    }

    public static SourceLine LineOf(StackFrame frame) => new(frame.GetFileName(), frame.GetFileLineNumber());

    private static int OfFrame(MethodBase method, StackFrame frame) =>
        Walked.GetOrCreateValue(method).GetOrAdd(frame.GetILOffset(), _ => Define(Names.Of(method), LineOf(frame)));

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
            && !name.StartsWith("MongoDB.", StringComparison.Ordinal)
            && !Plumbing.Includes(name);
    }
}
