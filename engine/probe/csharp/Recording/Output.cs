using System;
using System.IO;

namespace Etctl.Recording;

/// <summary>What a record is about. decode.go has the same list, and reads each one's fields in the order that they are written.</summary>
internal enum RecordKind : byte
{
    Started, Woven, Problem, TypeName, Site, System, Tables, EntityType, Installed, Time,

    // These begin with what Lane.Begin writes.
    Call, Create, Move, Dispose, Publish, Error, Same, Repeat, Stall, Cut,
    Resume, UsedStale, ReadLeftover, Guarded, Saved, LeftBehind, Fields,

    // These do not.
    NeverResumes, Waiting, FinalFields,
}

/// <summary>Why something cannot be recorded. missing.go has the same list, and the words for each.</summary>
internal enum Problem : byte
{
    Fault, NotRewritten, CoreNotRewritten, CoreIsEntry, NotSeen, NoTable, NoSerializer,
}

/// <summary>The one way out to etctl.</summary>
internal static class Output
{
    /// <summary>
    /// Held from <see cref="Begin"/> to <see cref="Record.Send"/>, which puts all records in one order.
    /// Reflection can load an assembly, and so wait for another thread: finish it before taking this.
    /// </summary>
    public static readonly object Gate = new();

    private static readonly Record Shared = new();
    private static Ring? ring;

    /// <summary>If set, records are dropped, so that there is no point in working for one.</summary>
    public static bool Stopped => ring == null;

    public static void Open(string path)
    {
        ring = new Ring(path);
        lock (Gate)
        {
            Begin(RecordKind.Started).Send();
        }

        // Both ends have it open, and now no kill can leave it behind. On Windows only etctl can remove it.
        if (!OperatingSystem.IsWindows())
        {
            File.Delete(path);
        }
    }

    public static Record Begin(RecordKind kind) => Shared.Reset(kind);

    public static void Problem(Problem problem, string subject, string detail = "")
    {
        lock (Gate)
        {
            Begin(RecordKind.Problem).Byte((byte)problem).Text(subject).Text(detail).Send();
        }
    }

    public static void Write(ReadOnlySpan<byte> record)
    {
        if (ring?.Write(record) == false)
        {
            ring = null;
        }
    }
}
