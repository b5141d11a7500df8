using System;
using System.Runtime.CompilerServices;
using Etctl.Recording;
using Etctl.Rewriting;

namespace Etctl.Checking;

/// <summary>What an instruction does with an entity. checks.go has the same list.</summary>
internal enum Act : byte
{
    Read,
    Write,
    Address,
    Call,

    /// <summary>Reads a field only to decide a branch.</summary>
    Test,

    /// <summary>Disposes, removes, or asks the tree only to decide a branch. That harms only an object's later life.</summary>
    HarmlessCall,

    /// <summary>Has it written as a document.</summary>
    Save,

    /// <summary>Reads Id, InstanceId or IsDisposed.</summary>
    Identify,

    /// <summary>Reads IsDisposed or InstanceId, and returns without any work if the entity is disposed.</summary>
    Guard,
}

/// <summary>What a read of a field is to find out.</summary>
internal enum Question : byte
{
    Other,
    IsNull,

    /// <summary>Whether it differs from what it is about to be set to.</summary>
    NeedsWriting,
}

/// <summary>An instruction that woven code reports from. etctl is told of it only if a record comes to need it.</summary>
internal sealed record Spot(string Method, SourceLine Line)
{
    private int site;

    public Act Act { get; init; }

    /// <summary>The class that declares the member.</summary>
    public string Owner { get; init; } = "";

    /// <summary>The field or the method that is used, loaded or stored.</summary>
    public string Member { get; init; } = "";

    /// <summary>The one member of that field which is read, if that is all.</summary>
    public string? Part { get; init; }

    public Question Question { get; init; }

    /// <summary>The field that the reference is kept in, with its class, if that is known.</summary>
    public string? Holder { get; init; }

    /// <summary>The parameter that the reference has come in by, if it has, as <see cref="Loans"/> numbers it.</summary>
    public int? Parameter { get; init; }

    /// <summary>Whether it lies in one of ET's coroutines that only stand between the game's.</summary>
    public bool IsPlumbing { get; init; }

    /// <summary>Its number among the <see cref="Sites"/>. The first use sends a record, so do not use it within another.</summary>
    public int Site => site != 0 ? site : site = Sites.Define(Method, Line);

    // Two spots on one line are different spots.
    public bool Equals(Spot? other) => ReferenceEquals(this, other);

    public override int GetHashCode() => RuntimeHelpers.GetHashCode(this);
}

/// <summary>Numbers the spots, so that woven code can name them.</summary>
internal static class Spots
{
    private static readonly object Adding = new();
    private static Spot[] all = new Spot[4096];
    private static int count;

    public static Spot Get(int number) => all[number];

    public static int Add(Spot spot)
    {
        lock (Adding)
        {
            if (count == all.Length)
            {
                Array.Resize(ref all, 2 * count);
            }

            all[count] = spot;
            count++;
            return count - 1;
        }
    }
}
