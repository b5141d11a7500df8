namespace ET;

[Invoke((long)SceneType.Main)]
public sealed class MainFiberInit : AInvokeHandler<FiberInit, ETTask>
{
    public override async ETTask Handle(FiberInit args)
    {
        Journal.Call(this);
        await ETTask.CompletedTask;
    }
}

[Invoke((long)SceneType.Gate)]
public sealed class GateFiberInit : AInvokeHandler<FiberInit, ETTask>
{
    public override async ETTask Handle(FiberInit args)
    {
        Journal.Call(this);
        args.Fiber.Root.AddComponent<TimerComponent>();
        Scenes.OpenGate(args.Fiber.Root);
        await ETTask.CompletedTask;
    }
}

[Invoke((long)SceneType.Map)]
public sealed class MapFiberInit : AInvokeHandler<FiberInit, ETTask>
{
    public override async ETTask Handle(FiberInit args)
    {
        Journal.Call(this);
        args.Fiber.Root.AddComponent<TimerComponent>();
        Scenes.OpenMap(args.Fiber.Root);
        await ETTask.CompletedTask;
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
