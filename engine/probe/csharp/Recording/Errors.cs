using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Linq;
using System.Reflection;
using Etctl.Rewriting;

namespace Etctl.Recording;

/// <summary>Records each error once: as it leaves a system, or else on its way to the log.</summary>
internal static class Errors
{
    private const int LongestBacktrace = 12;

    public static void Thrown(object thrown)
    {
        Lane lane = Lanes.Current;
        if (thrown is Exception exception && lane.LastThrown.Target != thrown)
        {
            lane.LastThrown.Target = thrown;
            Report(lane, exception, logged: false);
        }
    }

    /// <summary>Returns the lane if this is the outermost layer of logging, which is the one that counts.</summary>
    public static Lane? BeginLog(Lane lane, object? error)
    {
        if (lane.IsLogging)
        {
            return null;
        }

        if (error is not Exception exception)
        {
            string[] lines = (error as string ?? "").Split('\n', StringSplitOptions.TrimEntries | StringSplitOptions.RemoveEmptyEntries);
            Send(lane, Sites.OfCaller(lane), lines.FirstOrDefault(), lines.Skip(1).Take(LongestBacktrace).ToList(), logged: true);
        }
        else if (lane.LastThrown.Target == exception)
        {
            // Its journey ends here. A game may throw the same object again.
            lane.LastThrown.Target = null;
        }
        else
        {
            Report(lane, exception, logged: true);
        }

        lane.IsLogging = true;
        return lane;
    }

    public static void EndLog(Lane? lane)
    {
        if (lane != null)
        {
            lane.IsLogging = false;
        }
    }

    private static void Report(Lane lane, Exception exception, bool logged)
    {
        if (lane.IsCut || Output.Stopped)
        {
            return;
        }

        var trace = new StackTrace(exception, fNeedFileInfo: true);
        int origin = Sites.OfTrace(trace);
        List<string> backtrace = trace.GetFrames().Select(Describe).OfType<string>().Take(LongestBacktrace).ToList();
        Send(lane, origin != 0 ? origin : Sites.OfCaller(lane), Names.Of(exception), backtrace, logged);
    }

    private static string? Describe(StackFrame frame)
    {
        if (frame.GetMethod() is not MethodBase method)
        {
            return null;
        }

        SourceLine line = Sites.LineOf(frame);
        return line.File == null ? $"in {Names.Of(method)}" : $"in {Names.Of(method)} ({line.File}:{line.Number})";
    }

    private static void Send(Lane lane, int site, string? message, List<string> backtrace, bool logged)
    {
        lock (Output.Gate)
        {
            lane.Begin(RecordKind.Error, site)?.Who(lane.InnermostEntity).Text(message).Texts(backtrace).Flag(logged).Send();
        }
    }
}
