namespace ET
{
    public readonly record struct EntryEvent1;

    public readonly record struct GetPrice(int Count);

    public interface IMHandler
    {
        void Handle(Session session, object message);

        Type GetMessageType();
    }

    public abstract class AMHandler<TMessage> : IMHandler where TMessage : class
    {
        public void Handle(Session session, object message) => Run(session, (TMessage)message).Coroutine();

        public Type GetMessageType() => typeof(TMessage);

        protected abstract ETTask Run(Session session, TMessage message);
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
            Server.IMActorHandler handler = Code.All<Server.IMActorHandler>().Single(h => h.GetRequestType() == message.GetType());
            actor.Post(() => handler.Handle(actor, 1, message).Coroutine());
        }
    }
}

namespace ET.Server
{
    public interface IMActorHandler
    {
        ETTask Handle(Entity entity, int fromProcess, object actorMessage);

        Type GetRequestType();
    }
}
