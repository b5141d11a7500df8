#nullable disable
namespace ET;

/// <summary>Begins one case after another.</summary>
public sealed class Director : Entity, IAwake, IUpdate
{
    public Queue<(string Name, Func<Stage, ETTask> Play, int Ticks)> Script { get; } = new();

    public long NextCaseAt { get; set; } = 6;
}

/// <summary>The parent of what one case creates.</summary>
public sealed class Stage : Entity, IAwake
{
    /// <summary>The ids of entities whose Destroy is meant to strike them off.</summary>
    public HashSet<long> Listed { get; } = new();
}

public static class Proof
{
    /// <summary>Prints what a case has seen happen.</summary>
    public static void Say(string text) => Console.WriteLine($"saw {text}");
}
