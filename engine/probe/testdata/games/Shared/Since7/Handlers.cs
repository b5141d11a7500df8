#if ET7
using InvokeKey = System.Int32;
#else
using InvokeKey = System.Int64;
#endif

namespace ET;

/// <summary>Limits an event handler to one kind of scene.</summary>
[AttributeUsage(AttributeTargets.Class)]
public sealed class EventAttribute : Attribute
{
    public EventAttribute(SceneType sceneType) => SceneType = sceneType;

    public SceneType SceneType { get; }
}

/// <summary>Gives an invoker its key.</summary>
[AttributeUsage(AttributeTargets.Class)]
public sealed class InvokeAttribute : Attribute
{
    public InvokeAttribute(InvokeKey type) => Type = type;

    public InvokeKey Type { get; }
}

public interface IEvent
{
    Type Type { get; }
}

#if ET7
public abstract class AEvent<TEvent> : IEvent where TEvent : struct
#else
public abstract class AEvent<TScene, TEvent> : IEvent where TScene : class, IScene where TEvent : struct
#endif
{
    public Type Type => typeof(TEvent);

#if ET7
    protected abstract ETTask Run(Scene scene, TEvent a);

    public async ETTask Handle(Scene scene, TEvent a)
#else
    protected abstract ETTask Run(TScene scene, TEvent a);

    public async ETTask Handle(TScene scene, TEvent a)
#endif
    {
        try
        {
            await Run(scene, a);
        }
        catch (Exception e)
        {
            Log.Error(e);
        }
    }
}

public interface IInvoke
{
    Type Type { get; }
}

public abstract class AInvokeHandler<TArgs> : IInvoke where TArgs : struct
{
    public Type Type => typeof(TArgs);

    public abstract void Handle(TArgs args);
}

public abstract class AInvokeHandler<TArgs, TResult> : IInvoke where TArgs : struct
{
    public Type Type => typeof(TArgs);

    public abstract TResult Handle(TArgs args);
}

public struct TimerCallback
{
    public object Args;
}

public abstract class ATimer<T> : AInvokeHandler<TimerCallback> where T : class
{
    public override void Handle(TimerCallback args) => Run((T)args.Args);

    protected abstract void Run(T target);
}
