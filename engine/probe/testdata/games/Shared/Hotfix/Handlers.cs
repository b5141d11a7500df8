// ET 6's handlers have other signatures, so its game has a file of its own for them.
#if !ET6
#if ET7
using AttackOrderBase = ET.Server.AMActorHandler<ET.Unit, ET.AttackOrder>;
using AttackRequestBase = ET.AMHandler<ET.AttackRequest>;
using HurtBase = ET.AEvent<ET.Hurt>;
using PingBase = ET.AEvent<ET.Ping>;
using PongBase = ET.AEvent<ET.Pong>;
using RestBase = ET.AEvent<ET.Rest>;
#else
using AttackOrderBase = ET.MessageHandler<ET.Unit, ET.AttackOrder>;
using AttackRequestBase = ET.MessageSessionHandler<ET.AttackRequest>;
using HurtBase = ET.AEvent<ET.Scene, ET.Hurt>;
using PingBase = ET.AEvent<ET.Scene, ET.Ping>;
using PongBase = ET.AEvent<ET.Scene, ET.Pong>;
using RestBase = ET.AEvent<ET.Scene, ET.Rest>;
#endif

namespace ET;

[Event(SceneType.Map)]
public sealed class HurtHandler : HurtBase
{
    protected override async ETTask Run(Scene scene, Hurt a)
    {
        Journal.Call(this, scene);
        Units.AddHealth(a.Unit, -a.Damage);
        await ETTask.CompletedTask;
    }
}

[Event(SceneType.Map)]
public sealed class RestHandler : RestBase
{
    protected override async ETTask Run(Scene scene, Rest a)
    {
        Journal.Call(this, scene);
        await scene.Timers().WaitAsync(2);
        Units.AddHealth(a.Unit, 10);
    }
}

/// <summary>It is in the table, but never runs: no unit rests at the gate.</summary>
[Event(SceneType.Gate)]
public sealed class GateRestHandler : RestBase
{
    protected override async ETTask Run(Scene scene, Rest a)
    {
        Journal.Call(this, scene);
        await ETTask.CompletedTask;
    }
}

[Event(SceneType.Map)]
public sealed class PingHandler : PingBase
{
    protected override async ETTask Run(Scene scene, Ping a)
    {
        Rally.Return(scene);
        await ETTask.CompletedTask;
    }
}

[Event(SceneType.Map)]
public sealed class PongHandler : PongBase
{
    protected override async ETTask Run(Scene scene, Pong a)
    {
        Rally.Serve(scene);
        await ETTask.CompletedTask;
    }
}

public sealed class AttackRequestHandler : AttackRequestBase
{
    protected override async ETTask Run(Session session, AttackRequest message)
    {
        Journal.Call(this, session);
        Messages.ToActor(message.Target, new AttackOrder(7));
        await ETTask.CompletedTask;
    }
}

public sealed class AttackOrderHandler : AttackOrderBase
{
    protected override async ETTask Run(Unit entity, AttackOrder message)
    {
        Journal.Call(this, entity);
        Units.Damage(entity, message.Damage);
        await ETTask.CompletedTask;
    }
}

[Invoke(TimerType.Regenerate)]
public sealed class RegenerateTimer : ATimer<Unit>
{
    protected override void Run(Unit target)
    {
        Journal.Call(this, target);
        Units.AddHealth(target, 1);
    }
}
#endif
