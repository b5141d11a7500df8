namespace ET;

/// <summary>Lets a few frames end, announces the scenario's fault, and commits it.</summary>
public sealed class FaultUpdateSystem : UpdateSystem<Fault>
{
    private const int FaultTick = 3;
    private const int LastTick = 20;

    protected override void Update(Fault self)
    {
        if (Scenario.Tick == LastTick)
        {
            Console.WriteLine("survived");
            Scenario.ExitStatus = 0;
        }
        if (Scenario.Tick != FaultTick)
        {
            return;
        }
        Console.WriteLine($"begin {Scenario.Name}");
        switch (Scenario.Name)
        {
            case "hang":
                Thread.Sleep(Timeout.Infinite);
                break;
            case "runaway":
                self.AddChild<Spark>();
                break;
            case "overflow":
                Rally.Serve(self.Domain);
                break;
            case "overflow-inside":
                Console.WriteLine(Descend(0));
                break;
            case "crash":
                var worker = new Thread(() => throw new InvalidOperationException($"in {Path.GetFileName(typeof(Entity).Assembly.Location)}"));
                worker.Start();
                worker.Join();
                break;
        }
    }

    // The addition keeps the compiler from turning the recursion into a loop.
    private static long Descend(long depth) => depth < 0 ? 0 : Descend(depth + 1) + Scenario.Tick;
}

public sealed class SparkUpdateSystem : UpdateSystem<Spark>
{
    protected override void Update(Spark self)
    {
        self.GetParent<Fault>().AddChild<Spark>();
        self.Dispose();
    }
}

/// <summary>The handler of Ping calls Return, and the handler of Pong calls Serve.</summary>
public static class Rally
{
#if ET6
    public static void Serve(Scene scene) => EventSystem.Instance.Publish(new Ping(scene));

    public static void Return(Scene scene) => EventSystem.Instance.Publish(new Pong(scene));
#else
    public static void Serve(Scene scene) => EventSystem.Instance.Publish(scene, new Ping(scene));

    public static void Return(Scene scene) => EventSystem.Instance.Publish(scene, new Pong(scene));
#endif
}
