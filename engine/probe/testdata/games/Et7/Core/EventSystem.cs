namespace ET;

/// <summary>Holds every table. This part publishes events.</summary>
public sealed partial class EventSystem
{
    public void Publish<TEvent>(Scene scene, TEvent a) where TEvent : struct
    {
        foreach (AEvent<TEvent> handler in HandlersOf(typeof(TEvent), scene.SceneType))
        {
            handler.Handle(scene, a).Coroutine();
        }
    }

    public async ETTask PublishAsync<TEvent>(Scene scene, TEvent a) where TEvent : struct
    {
        foreach (AEvent<TEvent> handler in HandlersOf(typeof(TEvent), scene.SceneType))
        {
            await handler.Handle(scene, a);
        }
    }
}
