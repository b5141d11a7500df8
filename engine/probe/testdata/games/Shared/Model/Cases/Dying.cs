#nullable disable
namespace ET;

// What the cases of teardown-mutation use.
public sealed class Pinata : Entity, IAwake, IDestroy { }

public sealed class Curse : Entity, IAwake, IDestroy { }

public sealed class Slime : Entity, IAwake, IDestroy { }

public sealed class Egg : Entity, IAwake, IDestroy { }

public sealed class Thief : Entity, IAwake, IDestroy
{
    public Loot Stolen;
}

public sealed class TidyPinata : Entity, IAwake, IDestroy { }

public sealed class TidyCurse : Entity, IAwake, IDestroy { }

public sealed class TidySlime : Entity, IAwake, IDestroy { }

public sealed class TidyEgg : Entity, IAwake, IDestroy { }

public sealed class TidyThief : Entity, IAwake, IDestroy
{
    public Loot Stolen;
}

// What the cases of destroy-guard use.
public sealed class Torch : Entity, IAwake, IDestroy { }

public sealed class Lantern : Entity, IAwake, IDestroy { }

public sealed class Candle : Entity, IAwake, IDestroy { }

public sealed class Beacon : Entity, IAwake, IDestroy { }

public sealed class TidyTorch : Entity, IAwake, IDestroy { }

public sealed class TidyLantern : Entity, IAwake, IDestroy { }

public sealed class TidyCandle : Entity, IAwake, IDestroy { }

public sealed class TidyBeacon : Entity, IAwake, IDestroy { }
#if ET8

public sealed class Brazier : Entity, IAwake, IDestroy { }

public sealed class TidyBrazier : Entity, IAwake, IDestroy { }
#endif

// What the innocent teardowns use.
public sealed class Caravan : Entity, IAwake, IDestroy
{
    public string Name = "silk road";
    public Camel Leader;
}

public sealed class Camel : Entity, IAwake, IDestroy
{
    public int Load = 7;
    public Camel Next;
}

public sealed class Tent : Entity, IAwake
{
    public List<string> Guests = new() { "Ann" };
    public string Owner = "Bob";

    public override void Dispose()
    {
        if (IsDisposed)
        {
            return;
        }
        base.Dispose();
        Proof.Say($"{Owner}'s tent is struck");
        Guests.Clear();
        Owner = null;
    }
}

/// <summary>It is held by a using statement, and comes from the pool.</summary>
public sealed class Ticket : Entity, IAwake, IDestroy
{
    public long Key;
}
