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

    public Life(object? entity, Life? parent)
    {
        Entity = entity;
        Parent = parent;
    }

    /// <summary>The game's object, until its disposal begins.</summary>
    public object? Entity { get; private set; }

    public Life? Parent { get; set; }

    public Who Who { get; set; }

    /// <summary>The tick in which a pass first called it, or 0. It is only a hint for <see cref="Folder"/>.</summary>
    public long FirstCalled { get; set; }

    /// <summary>Whether its disposal is over.</summary>
    public bool IsGone => Entity == null && disposalDepth == NotDisposing && this != Nobody;

    /// <summary>Says whether it is being disposed, with no call opened since, given how many are open.</summary>
    public bool IsDisposingAt(int depth) => disposalDepth == depth;

    public void BeginDisposal(int depth)
    {
        Entity = null;
        Parent = null;
        disposalDepth = depth;
    }

    public void FinishDisposal() => disposalDepth = NotDisposing;
}
