#nullable disable
namespace ET;

/// <summary>Pooled entities that begin their second life with what the first one left.</summary>
public static class DirtyPool
{
    public static Case[] Cases => new Case[]
    {
        new("dirty-counter", LivingTwice<Combo>(combo => combo.Hits = 3), LivingTwice<CleanCombo>(combo => combo.Hits = 3)),
        new("dirty-flag", LivingTwice<Mine>(mine => mine.HasExploded = true), LivingTwice<CleanMine>(mine => mine.HasExploded = true)),
        new("dirty-string", LivingTwice<Bubble>(bubble => bubble.Text = "help"), LivingTwice<CleanBubble>(bubble => bubble.Show("help"))),
        new("dirty-string-in-awake", LivingTwice<Banner>(banner => banner.Text = "sale"), LivingTwice<CleanBanner>(banner => banner.Text = "sale")),
        new("dirty-list", LivingTwice<Volley>(volley => volley.Struck.Add(7)), LivingTwice<CleanVolley>(volley => volley.Struck.Add(7))),
        new("dirty-entity", LivingTwice<Missile>(missile => missile.Target = Spawn(missile)), LivingTwice<CleanMissile>(missile => missile.Target = Spawn(missile))),
        new("dirty-member", Playing<Drift>(DriftOn), Playing<Drift>(DriftAnew)),
        Case.Innocent("kept-buffers", Playing<Scribe>(Write)),
        Case.Innocent("kept-collections", LivingTwice<Route>(route => route.Plan("12"))),
    };

    /// <summary>The first life ends before any Update. A class with an Update system ends its second life there.</summary>
    private static Func<Stage, ETTask> LivingTwice<T>(Action<T> live) where T : Entity, IAwake, new() => Case.AtOnce(stage =>
    {
        T first = stage.AddChild<T>(isFromPool: true);
        live(first);
        first.Dispose(); // also dirty-counter, dirty-flag, dirty-string, dirty-string-in-awake, dirty-list, dirty-entity
        stage.AddChild<T>(isFromPool: true);
    });

    /// <summary>Does the same in two lives, outside Awake.</summary>
    private static Func<Stage, ETTask> Playing<T>(Action<T, int> live) where T : Entity, IAwake, new() => Case.AtOnce(stage =>
    {
        for (int life = 1; life <= 2; life++)
        {
            T entity = stage.AddChild<T>(isFromPool: true);
            live(entity, life);
            entity.Dispose(); // also dirty-member
        }
    });

    private static void DriftOn(Drift self, int speed)
    {
        Proof.Say($"height {self.Position.Y}");
        self.Position.X += speed; // fault dirty-member: dirty-pool
        Proof.Say($"at {self.Position.X}");
    }

    private static void DriftAnew(Drift self, int speed)
    {
        Proof.Say($"height {self.Position.Y}");
        self.Position.X = speed;
        Proof.Say($"at {self.Position.X}");
    }

    private static void Write(Scribe self, int page)
    {
        if (self.Page != page)
        {
            self.Page = page;
        }
        self.Words ??= new List<int>();
        self.Words.Clear();
        self.Words.Add(page);
        self.Line ??= new System.Text.StringBuilder();
        self.Line.Length = 0;
        self.Line.Append(self.Page);
        Proof.Say($"page {self.Line} has {self.Words.Count} word");
    }

    private static Monster Spawn(Entity neighbour) => neighbour.Parent.AddChild<Monster>();
}

public sealed class ComboAwakeSystem : AwakeSystem<Combo>
{
    protected override void Awake(Combo self)
    {
        self.Hits++; // fault dirty-counter: dirty-pool
        Proof.Say($"hit {self.Hits}");
    }
}

public sealed class MineUpdateSystem : UpdateSystem<Mine>
{
    protected override void Update(Mine self)
    {
        if (self.HasExploded) // fault dirty-flag: dirty-pool
        {
            Proof.Say("a dud");
        }
        self.Dispose();
    }
}

public sealed class BubbleUpdateSystem : UpdateSystem<Bubble>
{
    protected override void Update(Bubble self)
    {
        Proof.Say($"the bubble says {self.Text}"); // fault dirty-string: dirty-pool
        self.Dispose();
    }
}

public sealed class BannerAwakeSystem : AwakeSystem<Banner>
{
    protected override void Awake(Banner self)
    {
        self.Text += "!"; // fault dirty-string-in-awake: dirty-pool
        Proof.Say($"the banner says {self.Text}");
    }
}

public sealed class VolleyUpdateSystem : UpdateSystem<Volley>
{
    protected override void Update(Volley self)
    {
        Proof.Say($"{self.Struck.Count} struck already"); // fault dirty-list: dirty-pool
        self.Dispose();
    }
}

public sealed class MissileUpdateSystem : UpdateSystem<Missile>
{
    protected override void Update(Missile self)
    {
        Monster target = self.Target; // fault dirty-entity: dirty-pool
        Proof.Say($"aimed at {target?.Title ?? "nothing"}");
        self.Dispose();
    }
}
