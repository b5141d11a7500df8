namespace ET;

[Invoke((long)SceneType.Main)]
public sealed class MainFiberInit : AInvokeHandler<FiberInit>
{
    public override void Handle(FiberInit args) => Journal.Call(this);
}

[Invoke((long)SceneType.Gate)]
public sealed class GateFiberInit : AInvokeHandler<FiberInit>
{
    public override void Handle(FiberInit args)
    {
        Journal.Call(this);
        args.Fiber.Root.AddComponent<TimerComponent>();
        Scenes.OpenGate(args.Fiber.Root);
    }
}

[Invoke((long)SceneType.Map)]
public sealed class MapFiberInit : AInvokeHandler<FiberInit>
{
    public override void Handle(FiberInit args)
    {
        Journal.Call(this);
        args.Fiber.Root.AddComponent<TimerComponent>();
        Scenes.OpenMap(args.Fiber.Root);
    }
}

[Invoke(0)]
public sealed class PriceInvoker : AInvokeHandler<GetPrice, int>
{
    public override int Handle(GetPrice args)
    {
        Journal.Call(this);
        return args.Count * 5;
    }
}
