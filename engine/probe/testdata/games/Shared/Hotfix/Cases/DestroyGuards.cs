#nullable disable
namespace ET;

/// <summary>Destroy systems that test their own IsDisposed, which is always true there, and so never do their work.</summary>
public static class DestroyGuards
{
    public static Case[] Cases => new Case[]
    {
        new("guard-returns", Listing<Torch>(), Listing<TidyTorch>()),
        new("guard-wraps", Listing<Lantern>(), Listing<TidyLantern>()),
        new("guard-with-null", Listing<Candle>(), Listing<TidyCandle>()),
        new("guard-in-helper", Listing<Beacon>(), Listing<TidyBeacon>()),
#if ET8
        new("guard-generated", Listing<Brazier>(), Listing<TidyBrazier>()),
#endif
    };

    public static void Unlist(this Entity self) => self.GetParent<Stage>().Listed.Remove(self.Id);

    public static void PutOut(this Beacon self)
    {
        if (self.IsDisposed) // fault guard-in-helper: destroy-guard
        {
            return;
        }
        self.Unlist();
    }

    public static void PutOut(this TidyBeacon self)
    {
        if (self.Parent.IsDisposed)
        {
            return;
        }
        self.Unlist();
    }

    private static Func<Stage, ETTask> Listing<T>() where T : Entity, IAwake, new() => Case.AtOnce(stage =>
    {
        T light = stage.AddChild<T>();
        stage.Listed.Add(light.Id);
        light.Dispose();
        Proof.Say($"{stage.Listed.Count} still listed");
    });
}

public sealed class TorchDestroySystem : DestroySystem<Torch>
{
    protected override void Destroy(Torch self)
    {
        if (self.IsDisposed) // fault guard-returns: destroy-guard
        {
            return;
        }
        self.Unlist();
    }
}

public sealed class TidyTorchDestroySystem : DestroySystem<TidyTorch>
{
    protected override void Destroy(TidyTorch self)
    {
        self.Unlist();
    }
}

public sealed class LanternDestroySystem : DestroySystem<Lantern>
{
    protected override void Destroy(Lantern self)
    {
        if (!self.IsDisposed) // fault guard-wraps: destroy-guard
        {
            self.Unlist();
        }
    }
}

/// <summary>It tests its own IsDisposed only after its work is done.</summary>
public sealed class TidyLanternDestroySystem : DestroySystem<TidyLantern>
{
    protected override void Destroy(TidyLantern self)
    {
        self.Unlist();
        if (self.IsDisposed)
        {
            return;
        }
        Log.Error("a lantern is destroyed alive");
    }
}

public sealed class CandleDestroySystem : DestroySystem<Candle>
{
    protected override void Destroy(Candle self)
    {
        if (self == null || self.IsDisposed) // fault guard-with-null: destroy-guard
        {
            return;
        }
        self.Unlist();
    }
}

/// <summary>It tests the IsDisposed of another entity.</summary>
public sealed class TidyCandleDestroySystem : DestroySystem<TidyCandle>
{
    protected override void Destroy(TidyCandle self)
    {
        Stage stage = self.GetParent<Stage>();
        if (stage == null || stage.IsDisposed)
        {
            return;
        }
        stage.Listed.Remove(self.Id);
    }
}

public sealed class BeaconDestroySystem : DestroySystem<Beacon>
{
    protected override void Destroy(Beacon self)
    {
        self.PutOut();
    }
}

public sealed class TidyBeaconDestroySystem : DestroySystem<TidyBeacon>
{
    protected override void Destroy(TidyBeacon self)
    {
        self.PutOut();
    }
}
