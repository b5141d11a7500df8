#nullable disable
namespace ET;

// What the cases of stale-reference use.
public class Monster : Entity, IAwake
{
    public int Hp = 100;

    public string Title { get; set; } = "orc";
}

public sealed class Armor : Entity, IAwake
{
    public int Defense = 5;
}

public sealed class Loot : Entity, IAwake { }

/// <summary>It has its logic in its own methods, as older ET games do.</summary>
public sealed class Boss : Monster
{
    private int rage;

    public async ETTask Enrage()
    {
        await this.Timers().WaitAsync(2); // also instance-method
        Proof.Say($"rage {++rage}"); // fault instance-method: stale-reference
    }

    public async ETTask EnrageIfAlive()
    {
        await this.Timers().WaitAsync(2);
        if (!IsDisposed)
        {
            Proof.Say($"rage {++rage}");
        }
    }
}

/// <summary>It comes from the pool, and its Awake sets every field.</summary>
public sealed class Bullet : Entity, IAwake<string>
{
    public string Shooter;
    public int Flown;
}

public interface IShooter
{
    Bullet LastShot { get; set; }
}

/// <summary>Keeps other entities in every way there is.</summary>
public sealed class Hunter : Entity, IAwake, IShooter
{
    public Monster Target;
    public Bullet Loaded;
    public long LoadedInstanceId;

    public Monster Rival { get; set; }

    public Bullet LastShot { get; set; }

    public List<Monster> Seen { get; } = new();

    public HuntPlan Plan { get; } = new();
}

/// <summary>It is no entity.</summary>
public sealed class HuntPlan
{
    public Monster Victim;

    public Bullet Spare { get; set; }
}

/// <summary>Its Destroy removes its timer.</summary>
public sealed class Poison : Entity, IAwake, IDestroy
{
    public long Timer;
    public int Doses;
}

/// <summary>Its Destroy cancels its coroutines.</summary>
public sealed class Patrol : Entity, IAwake, IDestroy
{
    public ETCancellationToken Token = new();
    public int Laps;
}

public static class ShopConfig
{
    public static int[] Prices { get; set; }
}

/// <summary>Its static initializer throws if it is run before the config is loaded.</summary>
public sealed class Shop : Entity, IAwake
{
    public static readonly int Shelves = ShopConfig.Prices.Length;

    public int Gold;
}

public readonly record struct Shot(Bullet Bullet);

public readonly record struct Stunned(Monster Monster);

public readonly record struct Slowed(Monster Monster);

public sealed record TauntOrder : MessageObject;

public sealed record FleeOrder : MessageObject;

public static class CaseTimerType
{
    public const int Respawn = 101;
    public const int Bleed = 102;
    public const int Fly = 103;
    public const int RespawnIfAlive = 104;
    public const int Poison = 105;
}
#if ET8

public sealed class Pet : Entity, IAwake
{
    public EntityRef<Monster> Enemy;
    private EntityRef<Monster> master;

    public Monster Master
    {
        get => master;
        set => master = value;
    }
}
#endif
