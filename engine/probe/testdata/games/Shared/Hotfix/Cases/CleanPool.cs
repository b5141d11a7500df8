#nullable disable
namespace ET;

/// <summary>The ways in which the twins of <see cref="DirtyPool"/> come clean.</summary>
public static class CleanPool
{
    public static void Show(this CleanBubble self, string text)
    {
        self.Earlier.Add(self.Text);
        self.Text = text;
    }

    public static void Reset(this CleanBubble self)
    {
        self.Text = "...";
        self.Earlier.Clear();
    }

    public static void Plan(this Route self, string length)
    {
        if (int.TryParse(length, out self.Length))
        {
            self.Goal = new Vector3(self.Length, 0, 0);
            self.Steps.Add(Math.Min(self.Length, self.Limit));
            self.Costs[self.Steps.Count] = self.Length;
        }
    }
}

public sealed class CleanComboAwakeSystem : AwakeSystem<CleanCombo>
{
    protected override void Awake(CleanCombo self)
    {
        self.Hits++;
        Proof.Say($"hit {self.Hits}");
    }
}

public sealed class CleanComboDestroySystem : DestroySystem<CleanCombo>
{
    protected override void Destroy(CleanCombo self)
    {
        self.Hits = 0;
    }
}

public sealed class CleanMineAwakeSystem : AwakeSystem<CleanMine>
{
    protected override void Awake(CleanMine self)
    {
        self.HasExploded = false;
    }
}

public sealed class CleanMineUpdateSystem : UpdateSystem<CleanMine>
{
    protected override void Update(CleanMine self)
    {
        Proof.Say(self.HasExploded ? "a dud" : "armed");
        self.Dispose();
    }
}

public sealed class CleanBubbleAwakeSystem : AwakeSystem<CleanBubble>
{
    protected override void Awake(CleanBubble self)
    {
        self.Reset();
    }
}

public sealed class CleanBubbleUpdateSystem : UpdateSystem<CleanBubble>
{
    protected override void Update(CleanBubble self)
    {
        Proof.Say($"the bubble says {self.Text}, after {self.Earlier.Count} others");
        self.Dispose();
    }
}

public sealed class CleanBannerAwakeSystem : AwakeSystem<CleanBanner>
{
    protected override void Awake(CleanBanner self)
    {
        self.Text = "";
        self.Text += "!";
        Proof.Say($"the banner says {self.Text}");
    }
}

public sealed class CleanVolleyAwakeSystem : AwakeSystem<CleanVolley>
{
    protected override void Awake(CleanVolley self)
    {
        self.Struck.Clear();
    }
}

public sealed class CleanVolleyUpdateSystem : UpdateSystem<CleanVolley>
{
    protected override void Update(CleanVolley self)
    {
        Proof.Say($"{self.Struck.Count} struck already");
        self.Dispose();
    }
}

public sealed class CleanMissileUpdateSystem : UpdateSystem<CleanMissile>
{
    protected override void Update(CleanMissile self)
    {
        self.Target = self.Parent.Children.Values.OfType<Monster>().First();
        Proof.Say($"aimed anew at {self.Target.Title}");
        self.Dispose();
    }
}

public sealed class RouteAwakeSystem : AwakeSystem<Route>
{
    protected override void Awake(Route self)
    {
        self.Steps ??= new List<int>();
        self.Steps.Clear();
    }
}

public sealed class RouteUpdateSystem : UpdateSystem<Route>
{
    protected override void Update(Route self)
    {
        self.Plan("5");
        Proof.Say($"{self.Steps.Count} step of {self.Length} to {self.Goal.X}, {self.Costs.Count} cost");
        self.Dispose();
    }
}

public sealed class RouteDestroySystem : DestroySystem<Route>
{
    protected override void Destroy(Route self)
    {
        self.Costs.Clear();
    }
}
