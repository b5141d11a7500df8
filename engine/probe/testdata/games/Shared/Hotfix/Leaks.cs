#if ET6
using DigOrderBase = ET.AMActorHandler<ET.Graveyard, ET.DigOrder>;
#elif ET7
using DigOrderBase = ET.Server.AMActorHandler<ET.Graveyard, ET.DigOrder>;
#else
using DigOrderBase = ET.MessageHandler<ET.Graveyard, ET.DigOrder>;
#endif

namespace ET;

public sealed class GraveyardAwakeSystem : AwakeSystem<Graveyard>
{
    protected override void Awake(Graveyard self)
    {
        for (int i = 0; i < 5; i++)
        {
            self.AddChild<Tombstone>();
        }
    }
}

/// <summary>Corpses pile up from two lines, while footprints come and go.</summary>
public sealed class GraveyardUpdateSystem : UpdateSystem<Graveyard>
{
    private const int FirstTick = 3;
    private const int Ticks = 400;

    protected override void Update(Graveyard self)
    {
        long tick = Scenario.Tick - FirstTick + 1;
        if (tick < 1)
        {
            return;
        }
        self.AddChild<Corpse>();
        if (tick % 4 == 0)
        {
            self.AddChild<Corpse>();
        }
        self.Footprints.Enqueue(self.AddChild<Footprint>());
        if (self.Footprints.Count > 20)
        {
            self.Footprints.Dequeue().Dispose();
        }
        switch (tick)
        {
            case 1 or 5 or 9:
                KeepVigil(self).Coroutine();
                break;
            case 50:
                Messages.ToActor(self, new DigOrder());
                break;
            case Ticks:
                Finish(self);
                break;
        }
    }

    private static async ETTask KeepVigil(Graveyard self)
    {
        ETTask dawn = ETTask.Create();
        self.Vigils.Add(dawn);
        await dawn;
        Console.WriteLine("dawn");
    }

    private static void Finish(Graveyard self)
    {
        IEnumerable<string> counts = self.Children.Values.GroupBy(child => child.GetType().Name).Select(kind => $"{kind.Key} {kind.Count()}");
        Console.WriteLine($"{string.Join(", ", counts.OrderBy(count => count))}, waiting {self.Vigils.Count}");
        Scenario.ExitStatus = 0;
    }
}

/// <summary>Starts a coroutine that creates a relic, two awaits deep.</summary>
public sealed class DigOrderHandler : DigOrderBase
{
    protected override async ETTask Run(Graveyard entity, DigOrder message)
    {
        Dig(entity).Coroutine();
        await ETTask.CompletedTask;
    }

    private static async ETTask Dig(Graveyard self)
    {
        await self.Timers().WaitAsync(3);
        await Unearth(self);
    }

    private static async ETTask Unearth(Graveyard self)
    {
        await self.Timers().WaitAsync(3);
        self.AddChild<Relic, int>(1);
    }
}
