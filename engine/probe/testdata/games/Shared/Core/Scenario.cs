using System.Globalization;

namespace ET;

/// <summary>What the command line asked for, and how far the game has come. ET has nothing like it.</summary>
public static class Scenario
{
    private static readonly string[] Names =
    {
        "tour", "console", "idle", "hang", "runaway", "overflow", "overflow-inside", "crash", "frame", "churn", "bursts",
        "faults", "mended", "values", "leaks", "removed-fiber",
    };

    public static string Name { get; private set; } = "";

    /// <summary>Whether the scenario prints lines whose order matters.</summary>
    public static bool IsScripted => Name is "tour" or "faults" or "mended" or "values" or "leaks" or "removed-fiber";

    /// <summary>The second argument, if there is one.</summary>
    public static int? Count { get; private set; }

    /// <summary>The number of the frame, from 1. It is also the timers' clock, so that runs are repeatable.</summary>
    public static long Tick { get; private set; }

    /// <summary>Once this is set, the game exits at the end of the frame.</summary>
    public static int? ExitStatus { get; set; }

    /// <summary>Starts the game, runs its frames until the scenario ends, and returns the exit status.</summary>
    public static int Play(string[] args, Action start, Action frame, Action close)
    {
        if (!Parse(args))
        {
            Console.Error.WriteLine($"usage: {string.Join('|', Names)} [COUNT]");
            return 2;
        }
        ETTask.ExceptionHandler = Log.Error;
        Journal.Enabled = Name == "tour";
        bool sleeps = Name is not ("frame" or "churn");
        start();
        while (ExitStatus == null)
        {
            if (sleeps)
            {
                Thread.Sleep(Name == "bursts" ? 10 : 1);
            }
            Tick++;
            Journal.Heading("tick", Tick);
            frame();
        }
        if (Name == "mended")
        {
            close();
            GC.Collect();
            Console.WriteLine("closed");
        }
        return ExitStatus.Value;
    }

    private static bool Parse(string[] args)
    {
        if (args.Length is not (1 or 2) || !Names.Contains(args[0]))
        {
            return false;
        }
        Name = args[0];
        if (args.Length == 1)
        {
            return true;
        }
        bool isNumber = int.TryParse(args[1], NumberStyles.None, CultureInfo.InvariantCulture, out int count);
        Count = count;
        return isNumber && count > 0;
    }
}
