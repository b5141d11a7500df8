using System.Reflection;
#if ET7
using InvokeKey = System.Int32;
#else
using InvokeKey = System.Int64;
#endif

namespace ET;

// This part holds the event handlers and the invokers, as it does in ET 7 and 8.
public sealed partial class EventSystem
{
    private readonly UnOrderMultiMap<Type, EventInfo> allEvents = new();
#if ET7
    private readonly Dictionary<Type, Dictionary<InvokeKey, object>> allInvokes = new();

    private Dictionary<Type, Dictionary<InvokeKey, object>> Invokers => allInvokes;
#else
    private readonly Dictionary<Type, Dictionary<InvokeKey, object>> allInvokers = new();

    private Dictionary<Type, Dictionary<InvokeKey, object>> Invokers => allInvokers;
#endif

    public void Invoke<TArgs>(InvokeKey type, TArgs args) where TArgs : struct
    {
        var invoker = (AInvokeHandler<TArgs>)Invokers[typeof(TArgs)][type];
        invoker.Handle(args);
    }

    public TResult Invoke<TArgs, TResult>(InvokeKey type, TArgs args) where TArgs : struct
    {
        var invoker = (AInvokeHandler<TArgs, TResult>)Invokers[typeof(TArgs)][type];
        return invoker.Handle(args);
    }

    /// <summary>Returns the handlers of an event that run in a kind of scene.</summary>
    private IEnumerable<IEvent> HandlersOf(Type eventType, SceneType sceneType)
    {
        if (!allEvents.TryGetValue(eventType, out List<EventInfo>? infos))
        {
            yield break;
        }
        foreach (EventInfo info in infos)
        {
            if (info.SceneType == sceneType)
            {
                yield return info.IEvent;
            }
        }
    }

    private void LoadHandlers()
    {
        allEvents.Clear();
        foreach (IEvent handler in Code.All<IEvent>())
        {
            SceneType sceneType = handler.GetType().GetCustomAttribute<EventAttribute>()!.SceneType;
            allEvents.Add(handler.Type, new EventInfo(handler, sceneType));
        }
        Invokers.Clear();
        foreach (IInvoke invoker in Code.All<IInvoke>())
        {
            InvokeKey key = invoker.GetType().GetCustomAttribute<InvokeAttribute>()!.Type;
            Invokers.TryAdd(invoker.Type, new Dictionary<InvokeKey, object>());
            Invokers[invoker.Type].Add(key, invoker);
        }
    }

    private sealed record EventInfo(IEvent IEvent, SceneType SceneType);
}
