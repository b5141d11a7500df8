namespace ET;

public sealed class GuideUpdateSystem : UpdateSystem<Guide>
{
    protected override void Update(Guide self)
    {
        Journal.Call(this, self);
        self.Step++;
        Tour.Take(self);
    }
}

#if !ET8
public sealed class GuideLoadSystem : LoadSystem<Guide>
{
    protected override void Load(Guide self) => Journal.Call(this, self);
}
#endif

public sealed class TrapUpdateSystem : UpdateSystem<Trap>
{
    protected override void Update(Trap self)
    {
        Journal.Call(this, self);
        if (!self.IsSprung)
        {
            self.IsSprung = true;
            throw new InvalidOperationException("the trap is sprung");
        }
    }
}

/// <summary>Shows everything that the probe records. Steps without a case leave time for timers and messages.</summary>
public static class Tour
{
    public static void Take(Guide guide)
    {
        Scene map = guide.Domain;
        List<Unit> units = guide.Units;
        switch (guide.Step)
        {
            case 1:
                units.Add(map.AddChild<Unit>());
                units.Add(map.AddChild<Unit>());
                break;
            case 2:
                HandOver(units[0], units[1]);
                break;
            case 3:
                Reuse(units[0].GetComponent<Bag>());
                break;
            case 4:
                ThinkPhase.Run(units[0]);
                break;
            case 5:
                Messages.FromClient(Session.Client!, new AttackRequest(units[0]));
                break;
            case 8:
                map.Timers().NewOnceTimer(Scenario.Tick + 2, TimerType.Regenerate, units[0]);
                break;
            case 11:
                TakeRest(units[1]).Coroutine();
                break;
            case 15:
                map.AddComponent<Trap>();
                break;
            case 17:
                map.RemoveComponent<Trap>();
                Log.Error("the bag is full");
                break;
            case 18:
                Log.Error($"unit {units[0].Id} is lost");
                break;
            case 19:
                units[0].AddComponent<Client.Marker>();
                units[0].AddComponent<Server.Marker>();
                break;
            case 20:
                units.Add(Restore(map));
                break;
            case 21:
                Extras.Show(map);
                break;
            case 22:
                map.Post(CodeLoader.Reload);
                break;
            case 24:
                Units.Damage(units[2], 5);
                break;
            case 25:
                guide.Timer = map.Timers().NewRepeatedTimer(1, TimerType.Regenerate, units[2]);
                break;
            case 28:
                map.Timers().Remove(ref guide.Timer);
                units.ForEach(unit => unit.Dispose());
                units.Clear();
                break;
            case 30:
                Scenario.ExitStatus = 0;
                break;
        }
    }

    /// <summary>Moves a child, and then a component.</summary>
    private static void HandOver(Unit giver, Unit taker)
    {
        Item item = giver.GetComponent<Bag>().AddChild<Item, int>(3);
        taker.GetComponent<Bag>().AddChild(item);
        Client.Marker marker = giver.AddComponent<Client.Marker>();
        taker.AddComponent(marker);
    }

    private static void Reuse(Bag bag)
    {
        Item first = bag.AddChild<Item, int>(1, isFromPool: true);
        first.Dispose();
        Item second = bag.AddChild<Item, int>(2, isFromPool: true);
        Journal.Note(ReferenceEquals(first, second) ? "reused" : "not reused");
    }

    private static async ETTask TakeRest(Unit unit)
    {
#if ET6
        await EventSystem.Instance.PublishAsync(new Rest(unit));
#else
        await EventSystem.Instance.PublishAsync(unit.Domain, new Rest(unit));
#endif
        Journal.Note("rested");
        await unit.WaitFrameFinish();
        Journal.Note("frame finished");
    }

    /// <summary>Attaches a unit as a database would return it: made with new, and never created.</summary>
    private static Unit Restore(Scene map)
    {
        var bag = new Bag { Id = 900, Capacity = 20 };
        bag.SetStored(Array.Empty<Entity>(), new[] { new Item { Id = 901, Count = 7 } });
        var unit = new Unit { Id = 900 };
        unit.SetStored(new Entity[] { new Numeric { Id = 900 }, bag }, Array.Empty<Entity>());
        map.AddChild(unit);
        return unit;
    }
}
