namespace ET;

public readonly record struct Hurt(Unit Unit, int Damage);

/// <summary>Its handler waits for a timer, and its publisher waits for the handler.</summary>
public readonly record struct Rest(Unit Unit);

public readonly record struct Ping(Scene Scene);

public readonly record struct Pong(Scene Scene);

#if !ET8
public abstract record MessageObject : IActorMessage;

public interface IActorMessage { }
#endif

/// <summary>A session message, from the client to the gate.</summary>
public sealed record AttackRequest(Unit Target) : MessageObject;

/// <summary>An actor message, from the gate to a unit.</summary>
public sealed record AttackOrder(int Damage) : MessageObject;
