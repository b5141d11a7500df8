namespace ET;

public sealed class AppStartHandler : AEvent<AppStart>
{
    protected override void Run(AppStart a)
    {
        Journal.Call(this);
        a.Root.AddComponent<TimerComponent>();
        Scenes.OpenGate(new Scene(SceneType.Gate, a.Root));
        Scenes.OpenMap(new Scene(SceneType.Map, a.Root));
    }
}

public sealed class HurtHandler : AEvent<Hurt>
{
    protected override void Run(Hurt a)
    {
        Journal.Call(this);
        Units.AddHealth(a.Unit, -a.Damage);
    }
}

public sealed class RestHandler : AEventAsync<Rest>
{
    protected override async ETTask Run(Rest a)
    {
        Journal.Call(this);
        await a.Unit.Timers().WaitAsync(2);
        Units.AddHealth(a.Unit, 10);
    }
}

public sealed class PingHandler : AEvent<Ping>
{
    protected override void Run(Ping a) => Rally.Return(a.Scene);
}

public sealed class PongHandler : AEvent<Pong>
{
    protected override void Run(Pong a) => Rally.Serve(a.Scene);
}

public sealed class AnnouncementHandler : AEventClass<Announcement>
{
    protected override void Run(object a) => Journal.Call(this);
}

public sealed class AttackRequestHandler : AMHandler<AttackRequest>
{
    protected override void Run(Session session, AttackRequest message)
    {
        Journal.Call(this, session);
        Messages.ToActor(message.Target, new AttackOrder(7));
    }
}

public sealed class AttackOrderHandler : AMActorHandler<Unit, AttackOrder>
{
    protected override async ETTask Run(Unit entity, AttackOrder message)
    {
        Journal.Call(this, entity);
        Units.Damage(entity, message.Damage);
        await ETTask.CompletedTask;
    }
}

[Timer(TimerType.Regenerate)]
public sealed class RegenerateTimer : ATimer<Unit>
{
    protected override void Run(Unit target)
    {
        Journal.Call(this, target);
        Units.AddHealth(target, 1);
    }
}

/// <summary>The tour's step for what only ET 6 has.</summary>
public static class Extras
{
    public static void Show(Scene map) => EventSystem.Instance.PublishClass(new Announcement(map.Name));
}
