namespace ET;

// What the scenario "leaks" uses.
public sealed class Graveyard : Entity, IAwake, IUpdate
{
    public Queue<Footprint> Footprints { get; } = new();

    /// <summary>Each is set at dawn, which never comes.</summary>
    public List<ETTask> Vigils { get; } = new();
}

/// <summary>Nothing disposes it.</summary>
public sealed class Corpse : Entity, IAwake { }

/// <summary>The oldest is disposed for each new one.</summary>
public sealed class Footprint : Entity, IAwake { }

public sealed class Tombstone : Entity, IAwake { }

public sealed class Relic : Entity, IAwake<int> { }

public sealed record DigOrder : MessageObject;
