namespace ET;

internal static class Program
{
    private static int Main(string[] args) => Scenario.Play(args, Start, Frame, Game.Close);

    private static void Start()
    {
        CodeLoader.Start(typeof(Program).Assembly, typeof(CodeLoader).Assembly, typeof(Game).Assembly, typeof(Unit).Assembly);
        Scene root = Game.Scene;

        // ET reads its configuration on other threads, so the game begins in a posted continuation.
        root.Post(() => EventSystem.Instance.PublishAsync(root, new EntryEvent1()).Coroutine());
    }

    private static void Frame()
    {
        Game.Update();
        Game.LateUpdate();
        Game.FrameFinishUpdate();
    }
}

/// <summary>As in ET 7, the entry assembly has an invoker.</summary>
[Invoke(0)]
internal sealed class PriceInvoker : AInvokeHandler<GetPrice, int>
{
    public override int Handle(GetPrice args)
    {
        Journal.Call(this);
        return args.Count * 5;
    }
}
