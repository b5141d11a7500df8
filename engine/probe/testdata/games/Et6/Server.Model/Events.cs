namespace ET;

public readonly record struct AppStart(Scene Root);

/// <summary>An event that is a class.</summary>
public sealed record Announcement(string Text);

public interface IEvent
{
    Type GetEventType();
}

public interface IEventClass : IEvent
{
    void Handle(object a);
}

public abstract class AEvent<TEvent> : IEvent where TEvent : struct
{
    public Type GetEventType() => typeof(TEvent);

    public void Handle(TEvent a)
    {
        try
        {
            Run(a);
        }
        catch (Exception e)
        {
            Log.Error(e);
        }
    }

    protected abstract void Run(TEvent a);
}

public abstract class AEventAsync<TEvent> : IEvent where TEvent : struct
{
    public Type GetEventType() => typeof(TEvent);

    public async ETTask Handle(TEvent a)
    {
        try
        {
            await Run(a);
        }
        catch (Exception e)
        {
            Log.Error(e);
        }
    }

    protected abstract ETTask Run(TEvent a);
}

public abstract class AEventClass<TEvent> : IEventClass where TEvent : class
{
    public Type GetEventType() => typeof(TEvent);

    public void Handle(object a)
    {
        try
        {
            Run(a);
        }
        catch (Exception e)
        {
            Log.Error(e);
        }
    }

    protected abstract void Run(object a);
}

// This part holds the event handlers.
public sealed partial class EventSystem
{
    private static readonly List<object> NoHandlers = new();
    private readonly UnOrderMultiMap<Type, object> allEvents = new();

    public void Publish<TEvent>(TEvent a) where TEvent : struct
    {
        foreach (AEvent<TEvent> handler in HandlersOf(typeof(TEvent)))
        {
            handler.Handle(a);
        }
    }

    public async ETTask PublishAsync<TEvent>(TEvent a) where TEvent : struct
    {
        foreach (AEventAsync<TEvent> handler in HandlersOf(typeof(TEvent)))
        {
            await handler.Handle(a);
        }
    }

    public void PublishClass<TEvent>(TEvent a) where TEvent : class
    {
        foreach (IEventClass handler in HandlersOf(typeof(TEvent)))
        {
            handler.Handle(a);
        }
    }

    private List<object> HandlersOf(Type eventType) => allEvents.GetValueOrDefault(eventType, NoHandlers);

    private void LoadHandlers()
    {
        allEvents.Clear();
        foreach (IEvent handler in Code.All<IEvent>())
        {
            allEvents.Add(handler.GetEventType(), handler);
        }
    }
}
