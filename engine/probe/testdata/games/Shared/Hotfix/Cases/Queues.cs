#nullable disable
namespace ET;

/// <summary>Update systems that run on an entity when they should not, or do not when they should.</summary>
public static class Queues
{
    public static Case[] Cases => new Case[]
    {
        new("second-update", Case.AtOnce(stage => stage.AddChild<Fuse>()), Case.AtOnce(stage => stage.AddChild<OrderedFuse>())),
        Case.Innocent("second-update-guarded", Case.AtOnce(stage => stage.AddChild<GuardedFuse>())),
        new("first-update", Patching<Crop>(crop => crop.HasGrown), Patching<Sapling>(sapling => sapling.HasGrown)),
    };

    /// <summary>Plants one entity before the patch is loaded, and one after.</summary>
    private static Func<Stage, ETTask> Patching<T>(Func<T, bool> hasGrown) where T : Entity, IAwake, new() => async stage =>
    {
        T old = stage.AddChild<T>();
        stage.Post(CodeLoader.Patch);
        await stage.Timers().WaitAsync(2);
        T young = stage.AddChild<T>();
        await stage.Timers().WaitAsync(2);
        Proof.Say($"the old one grows: {hasGrown(old)}, the young one: {hasGrown(young)}");
    };
}

public sealed class FuseBurnUpdateSystem : UpdateSystem<Fuse>
{
    protected override void Update(Fuse self)
    {
        self.Dispose(); // also second-update
        Proof.Say("burnt out");
    }
}

public sealed class FuseDrawUpdateSystem : UpdateSystem<Fuse>
{
    protected override void Update(Fuse self)
    { // fault second-update: ran-after-dispose
        Proof.Say("drawn");
    }
}

public sealed class OrderedFuseDrawUpdateSystem : UpdateSystem<OrderedFuse>
{
    protected override void Update(OrderedFuse self)
    {
        Proof.Say("drawn");
    }
}

public sealed class OrderedFuseBurnUpdateSystem : UpdateSystem<OrderedFuse>
{
    protected override void Update(OrderedFuse self)
    {
        self.Dispose();
        Proof.Say("burnt out");
    }
}

public sealed class GuardedFuseBurnUpdateSystem : UpdateSystem<GuardedFuse>
{
    protected override void Update(GuardedFuse self)
    {
        self.Dispose();
        Proof.Say("burnt out");
    }
}

public sealed class GuardedFuseDrawUpdateSystem : UpdateSystem<GuardedFuse>
{
    protected override void Update(GuardedFuse self)
    {
        if (self.IsDisposed)
        {
            return;
        }
        Proof.Say("drawn");
    }
}

public sealed class CropAwakeSystem : AwakeSystem<Crop>
{
    protected override void Awake(Crop self)
    {
        self.HasGrown = false;
    }
}

[Patch]
public sealed class CropUpdateSystem : UpdateSystem<Crop>
{
    protected override void Update(Crop self)
    { // fault first-update: not-queued
        self.HasGrown = true;
    }
}

public sealed class SaplingUpdateSystem : UpdateSystem<Sapling>
{
    protected override void Update(Sapling self)
    {
        // An empty system is enough to have every sapling queued.
    }
}

[Patch]
public sealed class SaplingGrowUpdateSystem : UpdateSystem<Sapling>
{
    protected override void Update(Sapling self)
    {
        self.HasGrown = true;
    }
}
