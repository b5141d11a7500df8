using System.Collections.Concurrent;
using System.Diagnostics;

namespace ET;

public sealed class Unit : Entity, IAwake, IDestroy, IDeserialize, IThink
{
    public long Position { get; set; }
}

public sealed class Numeric : Entity, IAwake
{
    public int Speed { get; set; } = 2;

    public int Health { get; set; } = 100;
}

public sealed class Move : Entity, IAwake, IUpdate { }

public sealed class Buffs : Entity, IAwake, IUpdate, ILateUpdate
{
    public const int Period = 16;

    public int Countdown { get; set; } = Period;

    public int Age { get; set; }
}

public sealed class Bag : Entity, IAwake, IDestroy, IDeserialize
{
    public int Capacity { get; set; }
}

/// <summary>It is not marked IDestroy, so no system sees its disposal.</summary>
public sealed class Item : Entity, IAwake<int>
{
    public int Count { get; set; }
}

/// <summary>The gate's end of a client's connection.</summary>
public sealed class Session : Entity, IAwake
{
    public static Session? Client { get; set; }
}

/// <summary>Takes the tour, one step in each tick.</summary>
public sealed class Guide : Entity, IAwake, IUpdate, ILoad
{
    public long Timer;

    public int Step { get; set; }

    public List<Unit> Units { get; } = new();
}

/// <summary>Its update throws, once.</summary>
public sealed class Trap : Entity, IAwake, IUpdate
{
    public bool IsSprung { get; set; }
}

public sealed class Terminal : Entity, IAwake, IUpdate
{
    public ConcurrentQueue<string> Lines { get; } = new();
}

/// <summary>Its update does what keeps a frame from ending.</summary>
public sealed class Fault : Entity, IAwake, IUpdate { }

/// <summary>Its update creates its successor and disposes it.</summary>
public sealed class Spark : Entity, IAwake, IUpdate { }

/// <summary>Replaces units and times whole frames.</summary>
public sealed class FrameMeter : Entity, IAwake, IUpdate
{
    public Unit[] Units { get; } = new Unit[10_000];

    public Random Random { get; } = new(1);

    public Stopwatch Watch { get; } = new();

    public int Frames { get; set; }
}

/// <summary>Creates and disposes entities, and times that alone.</summary>
public sealed class ChurnMeter : Entity, IAwake, IUpdate
{
    public Stopwatch Watch { get; } = new();

    public int Frames { get; set; }
}
