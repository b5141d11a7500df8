using System.Collections.Generic;
using Etctl.Recording;

namespace Etctl.Checking;

/// <summary>A link in the chain of what has led to a coroutine: another coroutine, or the call of a system.</summary>
internal sealed class Step
{
    /// <summary>A coroutine that starts its successor must not grow a chain for ever.</summary>
    private const int LongestChain = 10;

    private readonly LaneId lane;
    private readonly long tick;
    private readonly int system;
    private readonly Who entity;
    private readonly Step? outer;
    private readonly int length;

    public Step(LaneId lane, long tick, Step? outer, Spot? spot, int system = 0, Who entity = default)
    {
        this.lane = lane;
        this.tick = tick;
        this.system = system;
        this.entity = entity;
        this.outer = outer?.length == LongestChain ? outer.outer : outer;
        length = (this.outer?.length ?? 0) + 1;
        Spot = spot;
    }

    /// <summary>The line that it had reached, as far as that is known.</summary>
    public Spot? Spot { get; set; }

    /// <summary>Gives it and those that have led to it, ready for <see cref="Record.Chain"/>.</summary>
    public List<ChainLink> Chain()
    {
        var links = new List<ChainLink>(length);
        for (Step? step = this; step != null; step = step.outer)
        {
            links.Add(new ChainLink(step.lane, step.tick, step.Spot?.Site ?? 0, step.system, step.entity));
        }

        return links;
    }
}

internal readonly record struct ChainLink(LaneId Lane, long Tick, int Site, int System, Who Entity);
