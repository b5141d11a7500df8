namespace ET;

public interface IActorResponse { }

public interface IMHandler
{
    void Handle(Session session, object message);

    Type GetMessageType();
}

public interface IMActorHandler
{
    ETTask Handle(Entity entity, object actorMessage, Action<IActorResponse> reply);

    Type GetRequestType();
}

public abstract class AMHandler<TMessage> : IMHandler where TMessage : class
{
    public void Handle(Session session, object message) => Run(session, (TMessage)message);

    public Type GetMessageType() => typeof(TMessage);

    protected abstract void Run(Session session, TMessage message);
}

public abstract class AMActorHandler<TEntity, TMessage> : IMActorHandler where TEntity : Entity where TMessage : IActorMessage
{
    public async ETTask Handle(Entity entity, object actorMessage, Action<IActorResponse> reply) => await Run((TEntity)entity, (TMessage)actorMessage);

    public Type GetRequestType() => typeof(TMessage);

    protected abstract ETTask Run(TEntity entity, TMessage message);
}

/// <summary>Stands for the network: a message arrives as a posted continuation.</summary>
public static class Messages
{
    public static void FromClient(Session session, MessageObject message)
    {
        IMHandler handler = Code.All<IMHandler>().Single(h => h.GetMessageType() == message.GetType());
        session.Post(() => handler.Handle(session, message));
    }

    public static void ToActor(Entity actor, MessageObject message)
    {
        IMActorHandler handler = Code.All<IMActorHandler>().Single(h => h.GetRequestType() == message.GetType());
        actor.Post(() => handler.Handle(actor, message, _ => { }).Coroutine());
    }
}
