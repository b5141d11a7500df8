namespace ET;

internal static class Program
{
    private static int Main(string[] args) => Scenario.Play(args, Start, Frame, Game.Close);

    private static void Start()
    {
        CodeLoader.Start(typeof(Game).Assembly);
        EventSystem.Instance.Publish(new AppStart(Game.Scene));
    }

    private static void Frame()
    {
        Game.Update();
        Game.LateUpdate();
        Game.FrameFinish();
    }
}
