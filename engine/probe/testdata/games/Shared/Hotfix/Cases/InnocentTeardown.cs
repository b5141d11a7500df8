#nullable disable
namespace ET;

/// <summary>What is right to do during a disposal, and just after it.</summary>
public static class InnocentTeardown
{
    public static Case[] Cases => new[]
    {
        Case.Innocent("cancelled-by-destroy", StopPatrol),
        Case.Innocent("relatives-in-destroy", Case.AtOnce(Disband)),
        Case.Innocent("overridden-dispose", Case.AtOnce(stage => stage.AddChild<Tent>().Dispose())),
        Case.Innocent("read-after-disposing", Case.AtOnce(Slay)),
        Case.Innocent("using-across-await", TakeTurns),
    };

    public static async ETTask Walk(this Patrol self, long lapTime)
    {
        ETCancellationToken token = self.Token;
        try
        {
            while (true)
            {
                await self.Timers().WaitAsync(lapTime, token);
                if (token.IsCancel())
                {
                    return;
                }
                self.Laps++;
            }
        }
        finally
        {
            Proof.Say($"the patrol ends after {self.Laps} laps");
            self.Laps = 0;
        }
    }

    private static async ETTask Watch(this Patrol self)
    {
        await self.Timers().WaitAsync(100, self.Token);
        if (self.IsDisposed)
        {
            return;
        }
        Proof.Say("all quiet");
    }

    private static async ETTask StopPatrol(Stage stage)
    {
        Patrol patrol = stage.AddChild<Patrol>();
        patrol.Watch().Coroutine();
        patrol.Walk(2).Coroutine();
        await stage.Timers().WaitAsync(3);
        patrol.Dispose();
    }

    private static void Disband(Stage stage)
    {
        Caravan caravan = stage.AddChild<Caravan>();
        Camel first = caravan.AddChild<Camel>();
        Camel second = caravan.AddChild<Camel>();
        (caravan.Leader, first.Next, second.Next) = (first, second, first);
        caravan.Dispose();
    }

    private static void Slay(Stage stage)
    {
        Monster monster = stage.AddChild<Monster>();
        monster.Dispose();
        Proof.Say($"slew an {monster.Title} of {monster.Hp} hp");
    }

    private static async ETTask TakeTurns(Stage stage)
    {
        for (int turn = 1; turn <= 3; turn++)
        {
            using Ticket ticket = stage.AddChild<Ticket>(isFromPool: true);
            ticket.Key = turn;
            await stage.Timers().WaitAsync(1);
            Proof.Say($"turn {ticket.Key}");
        }
    }
}

public sealed class PatrolDestroySystem : DestroySystem<Patrol>
{
    protected override void Destroy(Patrol self)
    {
        self.Token?.Cancel();
        self.Token = null;
    }
}

/// <summary>Its parent is dying, and the second camel finds the first one gone.</summary>
public sealed class CamelDestroySystem : DestroySystem<Camel>
{
    protected override void Destroy(Camel self)
    {
        Caravan caravan = self.GetParent<Caravan>();
        Proof.Say($"a camel of {caravan.Children.Count} leaves the {caravan.Name}, beside a load of {self.Next.Load}");
    }
}

public sealed class CaravanDestroySystem : DestroySystem<Caravan>
{
    protected override void Destroy(Caravan self)
    {
        Proof.Say($"the leader carried {self.Leader.Load}");
        self.Leader.Dispose();
        self.Leader = null;
    }
}

public sealed class TicketDestroySystem : DestroySystem<Ticket>
{
    protected override void Destroy(Ticket self)
    {
        self.Key = 0;
    }
}
