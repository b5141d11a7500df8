#nullable disable
namespace ET;

// What the cases of dirty-pool use. Nothing resets the fields of the first six.
public sealed class Combo : Entity, IAwake
{
    public int Hits;
}

public sealed class Mine : Entity, IAwake, IUpdate
{
    public bool HasExploded { get; set; }
}

public sealed class Bubble : Entity, IAwake, IUpdate
{
    public string Text = "...";
}

public sealed class Banner : Entity, IAwake
{
    public string Text = "";
}

public sealed class Volley : Entity, IAwake, IUpdate
{
    public List<long> Struck { get; } = new();
}

public sealed class Missile : Entity, IAwake, IUpdate
{
    public Monster Target;
}

public sealed class CleanCombo : Entity, IAwake, IDestroy
{
    public int Hits;
}

public sealed class CleanMine : Entity, IAwake, IUpdate
{
    public bool HasExploded { get; set; }
}

public sealed class CleanBubble : Entity, IAwake, IUpdate
{
    public string Text = "...";
    public List<string> Earlier = new();
}

public sealed class CleanBanner : Entity, IAwake
{
    public string Text = "";
}

public sealed class CleanVolley : Entity, IAwake, IUpdate
{
    public List<long> Struck { get; } = new();
}

public sealed class CleanMissile : Entity, IAwake, IUpdate
{
    public Monster Target;
}

/// <summary>It keeps its collections from life to life, to spare the garbage collector.</summary>
public sealed class Route : Entity, IAwake, IDestroy, IUpdate
{
    public readonly Dictionary<int, int> Costs = new();
    public List<int> Steps;
    public int Length;
    public int Limit = 8;
    public Vector3 Goal;
}

public sealed class Drift : Entity, IAwake
{
    public Vector3 Position;
}

/// <summary>It makes its buffers on first need, and keeps them.</summary>
public sealed class Scribe : Entity, IAwake
{
    public int Page;
    public List<int> Words;
    public System.Text.StringBuilder Line;
}
