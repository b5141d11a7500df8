namespace ET;

internal static class Program
{
    private static int Main(string[] args)
    {
        var fibers = new FiberManager();
        return Scenario.Play(args, () => Start(fibers), fibers.RunFrames, () => World.Instance.Dispose());
    }

    private static void Start(FiberManager fibers)
    {
        CodeLoader.Start(typeof(World).Assembly, typeof(CodeLoader).Assembly, typeof(Unit).Assembly);
        World.Instance.AddSingleton(fibers);
        fibers.Create(FiberManager.MainId, SceneType.Main);
        fibers.Create(1, SceneType.Gate);
        fibers.Create(2, SceneType.Map);
    }
}
