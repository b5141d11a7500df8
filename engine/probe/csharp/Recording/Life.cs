using System.Collections.Generic;
using Etctl.Checking;

namespace Etctl.Recording;

/// <summary>Names an entity in a record: its own number, and that of its type's name. The default is nobody.</summary>
internal readonly record struct Who(long Number, int Type);

/// <summary>One entity, from its registration to its disposal. A pooled object has one life after another.</summary>
internal sealed class Life
{
    /// <summary>Stands for anything that is no registered entity.</summary>
    public static readonly Life Nobody = new(null, null);

    private const int NotDisposing = -1;

    private int disposalDepth = NotDisposing;

    /// <summary>One bit for each system that has been noted, though several systems share a bit.</summary>
    private uint calledBy;

    /// <summary>The outermost of the entities whose disposal has taken it along, or else itself.</summary>
    private Life? teardown;
    private HashSet<Spot>? reportedAt;

    public Life(object? entity, Life? parent)
    {
        Entity = entity;
        Parent = parent;
    }

    /// <summary>The game's object, until its disposal begins.</summary>
    public object? Entity { get; private set; }

    public Life? Parent { get; set; }

    public Who Who { get; set; }

    public long InstanceId { get; init; }

    public Lineage? Lineage { get; set; }

    public Leftovers? Leftovers { get; set; }

    /// <summary>The site that has last handed it to the database, or 0.</summary>
    public int SavedBy { get; set; }

    /// <summary>Its place among all disposals, from 1.</summary>
    public long DisposalNumber { get; set; }

    /// <summary>Whether its disposal has begun, and that of which it is a part is not over.</summary>
    public bool IsInTeardown => teardown?.IsGone == false;

    /// <summary>Whether its disposal is over.</summary>
    public bool IsGone => Entity == null && disposalDepth == NotDisposing && this != Nobody;

    /// <summary>Says whether it is being disposed, with no call opened since, given how many are open.</summary>
    public bool IsDisposingAt(int depth) => disposalDepth == depth;

    /// <summary>Notes a call, and says whether the system may have been noted before. It spares <see cref="Folder"/> vain searches.</summary>
    public bool NoteCall(int system)
    {
        uint bit = 1u << (system % 32);
        bool known = (calledBy & bit) != 0;
        calledBy |= bit;
        return known;
    }

    /// <summary>Notes that a faulty use is being reported, and says whether it is the first at its spot.</summary>
    public bool NoteReportAt(Spot spot)
    {
        lock (Output.Gate)
        {
            reportedAt ??= new HashSet<Spot>();
            return reportedAt.Add(spot);
        }
    }

    public void BeginDisposal(int depth)
    {
        teardown = Parent?.IsInTeardown == true ? Parent.teardown : this;
        Leftovers = null;
        Entity = null;
        Parent = null;
        disposalDepth = depth;
    }

    public void FinishDisposal() => disposalDepth = NotDisposing;
}
