namespace ET;

public static class Units
{
    public static void Damage(Unit unit, int damage)
    {
#if ET6
        EventSystem.Instance.Publish(new Hurt(unit, damage));
#else
        EventSystem.Instance.Publish(unit.Domain, new Hurt(unit, damage));
#endif
    }

    public static void AddHealth(Unit unit, int amount) => unit.GetComponent<Numeric>().Health += amount;
}

public sealed class UnitAwakeSystem : AwakeSystem<Unit>
{
    protected override void Awake(Unit self)
    {
        Journal.Call(this, self);
        self.AddComponent<Numeric>();
        self.AddComponent<Move>();
        self.AddComponent<Buffs>();
        self.AddComponent<Bag>();
    }
}

public sealed class UnitDestroySystem : DestroySystem<Unit>
{
    protected override void Destroy(Unit self)
    {
        Journal.Call(this, self);
    }
}

public sealed class UnitDeserializeSystem : DeserializeSystem<Unit>
{
    protected override void Deserialize(Unit self)
    {
        Journal.Call(this, self);
    }
}

public sealed class UnitThinkSystem : ThinkSystem<Unit>
{
    protected override void Think(Unit self)
    {
        Journal.Call(this, self);
    }
}

public sealed class MoveUpdateSystem : UpdateSystem<Move>
{
    protected override void Update(Move self)
    {
        Journal.Call(this, self);
        Unit unit = self.GetParent<Unit>();
        unit.Position += unit.GetComponent<Numeric>().Speed;
    }
}

public sealed class BuffsUpdateSystem : UpdateSystem<Buffs>
{
    protected override void Update(Buffs self)
    {
        Journal.Call(this, self);
        self.Countdown--;
        if (self.Countdown == 0)
        {
            self.Countdown = Buffs.Period;
            Units.Damage(self.GetParent<Unit>(), 1);
        }
    }
}

public sealed class BuffsLateUpdateSystem : LateUpdateSystem<Buffs>
{
    protected override void LateUpdate(Buffs self)
    {
        Journal.Call(this, self);
        self.Age++;
    }
}

public sealed class BagAwakeSystem : AwakeSystem<Bag>
{
    protected override void Awake(Bag self)
    {
        Journal.Call(this, self);
        self.Capacity = 20;
    }
}

public sealed class BagDestroySystem : DestroySystem<Bag>
{
    protected override void Destroy(Bag self)
    {
        Journal.Call(this, self);
        self.Capacity = 0;
    }
}

public sealed class BagDeserializeSystem : DeserializeSystem<Bag>
{
    protected override void Deserialize(Bag self)
    {
        Journal.Call(this, self);
    }
}

public sealed class ItemAwakeSystem : AwakeSystem<Item, int>
{
    protected override void Awake(Item self, int arg)
    {
        Journal.Call(this, self);
        self.Count = arg;
    }
}
