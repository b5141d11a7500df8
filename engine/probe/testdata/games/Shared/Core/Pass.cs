namespace ET;

/// <summary>The entities that wait for one phase, such as Update.</summary>
public sealed class Pass<TPhase>
{
    private readonly Action<TPhase, Entity> call;
    private Queue<(Entity Entity, long InstanceId)> waiting = new();
#if ET6
    private Queue<(Entity Entity, long InstanceId)> served = new();
#endif

    public Pass(Action<TPhase, Entity> call) => this.call = call;

    /// <summary>Queues the entity if its class has a system of this phase.</summary>
    public void Offer(TypeSystems systems, Entity entity)
    {
        if (systems.GetSystems(entity.GetType(), typeof(TPhase)) != null)
        {
            waiting.Enqueue((entity, entity.InstanceId));
        }
    }

    public void Run(TypeSystems systems)
    {
#if ET6
        // The pass drains its queue, so newcomers run in the same frame.
        while (waiting.Count > 0)
        {
            RunNext(systems, served);
        }
        (waiting, served) = (served, waiting);
#else
        // The pass counts its queue first, so newcomers wait.
        for (int left = waiting.Count; left > 0; left--)
        {
            RunNext(systems, waiting);
        }
#endif
    }

    private void RunNext(TypeSystems systems, Queue<(Entity, long)> nextFrame)
    {
        (Entity entity, long instanceId) = waiting.Dequeue();
        if (entity.InstanceId == instanceId)
        {
            nextFrame.Enqueue((entity, instanceId));
            systems.Run(entity, call);
        }
    }
}
