namespace ET;

/// <summary>As in ET 8, this base class is in Hotfix, and so is loaded again at each reload.</summary>
public abstract class MessageHandler<TEntity, TMessage> : IMHandler where TEntity : Entity where TMessage : MessageObject
{
    public async ETTask Handle(Entity entity, Address fromAddress, MessageObject actorMessage) => await Run((TEntity)entity, (TMessage)actorMessage);

    public Type GetRequestType() => typeof(TMessage);

    protected abstract ETTask Run(TEntity entity, TMessage message);
}
