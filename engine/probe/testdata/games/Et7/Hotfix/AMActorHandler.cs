namespace ET.Server;

/// <summary>As in ET 7, this base class is in Hotfix, and so is loaded again at each reload.</summary>
public abstract class AMActorHandler<TEntity, TMessage> : IMActorHandler where TEntity : Entity where TMessage : IActorMessage
{
    public async ETTask Handle(Entity entity, int fromProcess, object actorMessage) => await Run((TEntity)entity, (TMessage)actorMessage);

    public Type GetRequestType() => typeof(TMessage);

    protected abstract ETTask Run(TEntity entity, TMessage message);
}
