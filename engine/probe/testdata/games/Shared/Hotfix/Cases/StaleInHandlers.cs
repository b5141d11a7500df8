#nullable disable
#if ET6
using FleeOrderBase = ET.AMActorHandler<ET.Monster, ET.FleeOrder>;
using TauntOrderBase = ET.AMActorHandler<ET.Monster, ET.TauntOrder>;
#elif ET7
using FleeOrderBase = ET.Server.AMActorHandler<ET.Monster, ET.FleeOrder>;
using TauntOrderBase = ET.Server.AMActorHandler<ET.Monster, ET.TauntOrder>;
#else
using FleeOrderBase = ET.MessageHandler<ET.Monster, ET.FleeOrder>;
using TauntOrderBase = ET.MessageHandler<ET.Monster, ET.TauntOrder>;
#endif

namespace ET;

/// <summary>Handlers that await, and then use the entity that they were given.</summary>
public static class StaleInHandlers
{
    public static Case[] Cases => new Case[]
    {
        new("event-handler", Killing(monster => Publish(monster, new Stunned(monster))), Killing(monster => Publish(monster, new Slowed(monster)))),
        new("message-handler", Killing(monster => Messages.ToActor(monster, new TauntOrder())), Killing(monster => Messages.ToActor(monster, new FleeOrder()))),
    };

    private static Func<Stage, ETTask> Killing(Action<Monster> start) => async stage =>
    {
        Monster monster = stage.AddChild<Monster>();
        start(monster);
        await stage.Timers().WaitAsync(2);
        monster.Dispose(); // also event-handler, message-handler
        Proof.Say("disposed");
    };

    private static void Publish<TEvent>(Monster monster, TEvent a) where TEvent : struct
    {
#if ET6
        EventSystem.Instance.PublishAsync(a).Coroutine();
#else
        EventSystem.Instance.Publish(monster.Domain, a);
#endif
    }
}

#if ET6
public sealed class StunnedHandler : AEventAsync<Stunned>
#elif ET7
[Event(SceneType.Map)]
public sealed class StunnedHandler : AEvent<Stunned>
#else
[Event(SceneType.Map)]
public sealed class StunnedHandler : AEvent<Scene, Stunned>
#endif
{
#if ET6
    protected override async ETTask Run(Stunned a)
#else
    protected override async ETTask Run(Scene scene, Stunned a)
#endif
    {
        await a.Monster.Timers().WaitAsync(3); // also event-handler
        Proof.Say($"{a.Monster.Title} wakes"); // fault event-handler: stale-reference
    }
}

#if ET6
public sealed class SlowedHandler : AEventAsync<Slowed>
#elif ET7
[Event(SceneType.Map)]
public sealed class SlowedHandler : AEvent<Slowed>
#else
[Event(SceneType.Map)]
public sealed class SlowedHandler : AEvent<Scene, Slowed>
#endif
{
#if ET6
    protected override async ETTask Run(Slowed a)
#else
    protected override async ETTask Run(Scene scene, Slowed a)
#endif
    {
        await a.Monster.Timers().WaitAsync(3);
        Proof.Say(a.Monster.IsDisposed ? "nobody wakes" : $"{a.Monster.Title} wakes");
    }
}

public sealed class TauntOrderHandler : TauntOrderBase
{
    protected override async ETTask Run(Monster entity, TauntOrder message)
    {
        await entity.Timers().WaitAsync(3); // also message-handler
        Proof.Say($"{entity.Title} answers"); // fault message-handler: stale-reference
    }
}

public sealed class FleeOrderHandler : FleeOrderBase
{
    protected override async ETTask Run(Monster entity, FleeOrder message)
    {
        long instanceId = entity.InstanceId;
        await entity.Timers().WaitAsync(3);
        Proof.Say(entity.InstanceId == instanceId ? $"{entity.Title} answers" : "nobody answers");
    }
}
