namespace ET;

public readonly record struct Address(int Process, int Fiber);

public abstract record MessageObject;

public interface IMHandler
{
    ETTask Handle(Entity entity, Address fromAddress, MessageObject actorMessage);

    Type GetRequestType();
}
