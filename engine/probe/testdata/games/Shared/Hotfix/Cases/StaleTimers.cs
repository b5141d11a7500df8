#nullable disable
#if !ET6
using TimerAttribute = ET.InvokeAttribute;
#endif

namespace ET;

/// <summary>Timers that outlive their targets.</summary>
public static class StaleTimers
{
    public static Case[] Cases => new Case[]
    {
        new("once-timer", Respawn, RespawnMended),
        new("frame-timer", Bleed, Poisoning(poison => poison.Timers().NewFrameTimer(CaseTimerType.Poison, poison))),
        new("reused-timer", Fly, Poisoning(poison => poison.Timers().NewRepeatedTimer(2, CaseTimerType.Poison, poison))),
    };

    private static async ETTask Respawn(Stage stage)
    {
        Monster monster = stage.AddChild<Monster>();
        stage.Timers().NewOnceTimer(Scenario.Tick + 2, CaseTimerType.Respawn, monster); // also once-timer
        await stage.Timers().WaitAsync(1);
        monster.Dispose(); // also once-timer
        Proof.Say("disposed");
    }

    private static async ETTask RespawnMended(Stage stage)
    {
        Monster monster = stage.AddChild<Monster>();
        stage.Timers().NewOnceTimer(Scenario.Tick + 2, CaseTimerType.RespawnIfAlive, monster);
        await stage.Timers().WaitAsync(1);
        monster.Dispose();
        Proof.Say("disposed");
    }

    private static async ETTask Bleed(Stage stage)
    {
        Monster monster = stage.AddChild<Monster>();
        long timer = stage.Timers().NewFrameTimer(CaseTimerType.Bleed, monster); // also frame-timer
        await stage.Timers().WaitAsync(1);
        monster.Dispose(); // also frame-timer
        Proof.Say("disposed");
        await stage.Timers().WaitAsync(1);
        stage.Timers().Remove(ref timer);
    }

    private static async ETTask Fly(Stage stage)
    {
        Bullet bullet = stage.Shoot("Ann");
        long timer = stage.Timers().NewRepeatedTimer(2, CaseTimerType.Fly, bullet); // also reused-timer
        await stage.Timers().WaitAsync(1);
        bullet.Dispose(); // also reused-timer
        stage.Shoot("Bob");
        await stage.Timers().WaitAsync(2);
        stage.Timers().Remove(ref timer);
    }

    /// <summary>Arms a timer in each of two lives of one pooled entity.</summary>
    private static Func<Stage, ETTask> Poisoning(Func<Poison, long> arm) => async stage =>
    {
        for (int life = 0; life < 2; life++)
        {
            Poison poison = stage.AddChild<Poison>(isFromPool: true);
            poison.Timer = arm(poison);
            await stage.Timers().WaitAsync(2);
            Proof.Say($"{poison.Doses} doses");
            poison.Dispose();
        }
    };
}

[Timer(CaseTimerType.Respawn)]
public sealed class RespawnTimer : ATimer<Monster>
{
    protected override void Run(Monster target)
    {
        Proof.Say($"{target.Title} respawns"); // fault once-timer: stale-reference
    }
}

[Timer(CaseTimerType.RespawnIfAlive)]
public sealed class RespawnIfAliveTimer : ATimer<Monster>
{
    protected override void Run(Monster target)
    {
        Proof.Say(target.IsDisposed ? "nobody respawns" : $"{target.Title} respawns");
    }
}

[Timer(CaseTimerType.Bleed)]
public sealed class BleedTimer : ATimer<Monster>
{
    protected override void Run(Monster target)
    {
        Proof.Say($"hp {--target.Hp}"); // fault frame-timer: stale-reference
    }
}

[Timer(CaseTimerType.Fly)]
public sealed class FlyTimer : ATimer<Bullet>
{
    protected override void Run(Bullet target)
    {
        if (!target.IsDisposed)
        {
            Proof.Say($"Ann's timer moves {target.Shooter}'s"); // fault reused-timer: stale-reference
        }
    }
}

[Timer(CaseTimerType.Poison)]
public sealed class PoisonTimer : ATimer<Poison>
{
    protected override void Run(Poison target)
    {
        target.Doses++;
    }
}

public sealed class PoisonDestroySystem : DestroySystem<Poison>
{
    protected override void Destroy(Poison self)
    {
        self.Timers()?.Remove(ref self.Timer);
        self.Doses = 0;
    }
}
