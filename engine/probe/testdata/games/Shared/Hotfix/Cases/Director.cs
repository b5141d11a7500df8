#nullable disable
namespace ET;

/// <summary>A fault and its mended twin. An innocent idiom has no fault.</summary>
public sealed record Case(string Name, Func<Stage, ETTask> Fault, Func<Stage, ETTask> Mended)
{
    /// <summary>It is over in fewer ticks than this.</summary>
    public int Ticks { get; init; } = 6;

    public static Case Innocent(string name, Func<Stage, ETTask> play) => new(name, null, play);

    /// <summary>Adapts a case that awaits nothing.</summary>
    public static Func<Stage, ETTask> AtOnce(Action<Stage> play) => async stage =>
    {
        play(stage);
        await ETTask.CompletedTask;
    };
}

public sealed class DirectorAwakeSystem : AwakeSystem<Director>
{
    protected override void Awake(Director self)
    {
#if ET7
        MongoHelper.Init();
#else
        MongoRegister.Init();
#endif
        Case[][] families =
        {
            UseAfterAwait.Cases, ShapesOfAwait.Cases, StaleInHandlers.Cases, Reuse.Cases, StoredReferences.Cases, StaleTimers.Cases,
#if ET8
            EntityRefs.Cases,
#endif
            DirtyPool.Cases, Saves.Cases, Database.Cases, Teardown.Cases, DestroyGuards.Cases,
            Guards.Cases, InnocentTeardown.Cases, Reassignment.Cases, AwkwardCode.Cases,
            Queues.Cases, NeverResumes.Cases, Closing.Cases,
        };
        foreach (Case next in families.SelectMany(family => family))
        {
            if ((Scenario.Name == "faults" ? next.Fault : next.Mended) is { } play)
            {
                self.Script.Enqueue((next.Name, play, next.Ticks));
            }
        }
    }
}

public sealed class DirectorUpdateSystem : UpdateSystem<Director>
{
    protected override void Update(Director self)
    {
        if (Scenario.Tick < self.NextCaseAt)
        {
            return;
        }
        if (!self.Script.TryDequeue(out (string Name, Func<Stage, ETTask> Play, int Ticks) next))
        {
            Scenario.ExitStatus = 0;
            return;
        }
        self.NextCaseAt = Scenario.Tick + next.Ticks;
        Console.WriteLine($"case {next.Name}");
        next.Play(self.AddChild<Stage>()).Coroutine();
    }
}
