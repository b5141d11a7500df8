namespace ET;

/// <summary>Holds the event handlers and the invokers. This part publishes events.</summary>
public sealed partial class EventSystem : Singleton<EventSystem>, ISingletonAwake
{
    public void Awake() => LoadHandlers();

    public void Publish<TScene, TEvent>(TScene scene, TEvent a) where TScene : class, IScene where TEvent : struct
    {
        foreach (AEvent<TScene, TEvent> handler in HandlersOf(typeof(TEvent), scene.SceneType))
        {
            handler.Handle(scene, a).Coroutine();
        }
    }

    public async ETTask PublishAsync<TScene, TEvent>(TScene scene, TEvent a) where TScene : class, IScene where TEvent : struct
    {
        foreach (AEvent<TScene, TEvent> handler in HandlersOf(typeof(TEvent), scene.SceneType))
        {
            await handler.Handle(scene, a);
        }
    }
}
