namespace ET;

public readonly record struct GetPrice(int Count);

public interface IMessageSessionHandler
{
    void Handle(Session session, object message);

    Type GetMessageType();
}

public abstract class MessageSessionHandler<TMessage> : IMessageSessionHandler where TMessage : MessageObject
{
    public void Handle(Session session, object message) => HandleAsync(session, message).Coroutine();

    public Type GetMessageType() => typeof(TMessage);

    protected abstract ETTask Run(Session session, TMessage message);

    private async ETTask HandleAsync(Session session, object message) => await Run(session, (TMessage)message);
}

/// <summary>Stands for the network: a message arrives as a continuation posted to its receiver's fiber.</summary>
public static class Messages
{
    public static void FromClient(Session session, MessageObject message)
    {
        IMessageSessionHandler handler = Code.All<IMessageSessionHandler>().Single(h => h.GetMessageType() == message.GetType());
        session.Post(() => handler.Handle(session, message));
    }

    public static void ToActor(Entity actor, MessageObject message)
    {
        IMHandler handler = Code.All<IMHandler>().Single(h => h.GetRequestType() == message.GetType());
        actor.Post(() => handler.Handle(actor, new Address(1, 1), message).Coroutine());
    }
}
