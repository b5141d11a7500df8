using System;
using System.Runtime.CompilerServices;

namespace Etctl.Checking;

[Flags]
internal enum Mark : byte
{
    None = 0,
    Pooled = 1,

    /// <summary>The object has had an earlier life.</summary>
    Reused = 2,

    Disposed = 4,

    /// <summary>It has <see cref="Leftovers"/>.</summary>
    Dirty = 8,

    /// <summary>A reference from an earlier life has been seen.</summary>
    Suspect = 16,

    /// <summary>Each use of it is looked into.</summary>
    Watched = Disposed | Dirty | Suspect,
}

/// <summary>
/// One byte that the probe adds to each entity, so that a check of a sound one costs one load. It is reached by its
/// offset, since code in other assemblies cannot name a private field, and a public one would be saved.
/// </summary>
internal static class Marks
{
    /// <summary>
    /// Is set before the first entity has a life. Until then it is 0, which lies within any object: a test may
    /// then hold by chance, and finds no life. Marks are written only to an entity that has one.
    /// </summary>
    public static nint Offset { get; set; }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static bool HasAny(object entity, Mark marks) => (Of(entity) & marks) != 0;

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static ref Mark Of(object entity) => ref Unsafe.Add(ref Unsafe.As<StrongBox<Mark>>(entity).Value, Offset);
}
