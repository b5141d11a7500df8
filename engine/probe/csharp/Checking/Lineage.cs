using System.Collections.Generic;
using System.Linq;
using Etctl.Recording;

namespace Etctl.Checking;

/// <summary>What all the lives of one object share. Only a pooled object has one, or the target of a timer.</summary>
internal sealed class Lineage
{
    // A reference that is older than these is not recognised, and so not reported.
    private const int MostLives = 8;
    private const int MostTimers = 16;

    private readonly Queue<Life> earlier = new();
    private Queue<(long Id, OldReference Target)>? timers;

    public void AddEarlier(Life life)
    {
        if (earlier.Count == MostLives)
        {
            earlier.Dequeue();
        }

        earlier.Enqueue(life);
    }

    public Life? Find(long instanceId) => earlier.FirstOrDefault(life => life.InstanceId == instanceId);

    public void AddTimer(long id, OldReference target)
    {
        timers ??= new Queue<(long, OldReference)>();
        if (timers.Count == MostTimers)
        {
            timers.Dequeue();
        }

        timers.Enqueue((id, target));
    }

    /// <summary>Takes the newest, since each of ET 8's fibers numbers its timers from 1.</summary>
    public OldReference? TargetOfTimer(long id) => timers?.LastOrDefault(timer => timer.Id == id).Target;
}
