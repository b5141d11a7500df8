#nullable disable
namespace ET;

/// <summary>Destroy systems that put something under an entity whose disposal has begun.</summary>
public static class Teardown
{
    public static Case[] Cases => new Case[]
    {
        new("child-of-itself", Killing(monster => monster.AddChild<Pinata>()), Killing(monster => monster.AddChild<TidyPinata>())),
        new("child-of-parent", Killing(monster => monster.AddComponent<Curse>()), Killing(monster => monster.AddComponent<TidyCurse>())),
        new("component-of-parent", Killing(monster => monster.AddChild<Egg>()), Killing(monster => monster.AddChild<TidyEgg>())),
        new("sibling", Killing(monster => monster.AddChild<Slime>()), Killing(monster => monster.AddChild<TidySlime>())),
        new(
            "moved-under-dying",
            Killing(monster => monster.AddComponent<Thief>().Stolen = Drop(monster)),
            Killing(monster => monster.AddComponent<TidyThief>().Stolen = Drop(monster))),
    };

    public static string State(this Entity self) => $"{(self.IsDisposed ? "dying" : "living")} {self.GetType().Name}";

    private static Func<Stage, ETTask> Killing(Action<Monster> equip) => Case.AtOnce(stage =>
    {
        Monster monster = stage.AddChild<Monster>();
        equip(monster);
        try
        {
            monster.Dispose();
        }
        catch (InvalidOperationException)
        {
            Proof.Say("the teardown throws half way");
        }
    });

    private static Loot Drop(Monster monster) => monster.Parent.AddChild<Loot>();
}

public sealed class PinataDestroySystem : DestroySystem<Pinata>
{
    protected override void Destroy(Pinata self)
    {
        Loot loot = self.AddChild<Loot>(); // fault child-of-itself: teardown-mutation
        Proof.Say($"loot under a {loot.Parent.State()}");
    }
}

public sealed class TidyPinataDestroySystem : DestroySystem<TidyPinata>
{
    protected override void Destroy(TidyPinata self)
    {
        Loot loot = self.Domain.AddChild<Loot>();
        Proof.Say($"loot under a {loot.Parent.State()}");
    }
}

public sealed class CurseDestroySystem : DestroySystem<Curse>
{
    protected override void Destroy(Curse self)
    {
        Loot loot = self.Parent.AddChild<Loot>(); // fault child-of-parent: teardown-mutation
        Proof.Say($"loot under a {loot.Parent.State()}");
    }
}

public sealed class TidyCurseDestroySystem : DestroySystem<TidyCurse>
{
    protected override void Destroy(TidyCurse self)
    {
        Entity ground = self.Parent.IsDisposed ? self.Parent.Parent : self.Parent;
        Proof.Say($"loot under a {ground.AddChild<Loot>().Parent.State()}");
    }
}

public sealed class EggDestroySystem : DestroySystem<Egg>
{
    protected override void Destroy(Egg self)
    {
        Armor shell = self.Parent.AddComponent<Armor>(); // fault component-of-parent: teardown-mutation
        Proof.Say($"armor on a {shell.Parent.State()}");
    }
}

public sealed class TidyEggDestroySystem : DestroySystem<TidyEgg>
{
    protected override void Destroy(TidyEgg self)
    {
        if (self.Parent.IsDisposed)
        {
            Proof.Say("no armor");
            return;
        }
        self.Parent.AddComponent<Armor>();
    }
}

public sealed class SlimeDestroySystem : DestroySystem<Slime>
{
    protected override void Destroy(Slime self)
    {
        Loot loot = self.Parent.AddChild<Loot>(); // fault sibling: teardown-mutation
        Proof.Say($"loot under a {loot.Parent.State()}");
    }
}

public sealed class TidySlimeDestroySystem : DestroySystem<TidySlime>
{
    protected override void Destroy(TidySlime self)
    {
        Stage stage = self.Parent.GetParent<Stage>();
        stage.Post(() => Proof.Say($"loot under a {stage.AddChild<Loot>().Parent.State()}"));
    }
}

public sealed class ThiefDestroySystem : DestroySystem<Thief>
{
    protected override void Destroy(Thief self)
    {
        self.AddChild(self.Stolen); // fault moved-under-dying: teardown-mutation
        Proof.Say($"loot under a {self.Stolen.Parent.State()}");
    }
}

public sealed class TidyThiefDestroySystem : DestroySystem<TidyThief>
{
    protected override void Destroy(TidyThief self)
    {
        self.Domain.AddChild(self.Stolen);
        Proof.Say($"loot under a {self.Stolen.Parent.State()}");
    }
}
