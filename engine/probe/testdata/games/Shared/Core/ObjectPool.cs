using System.Collections.Concurrent;

namespace ET;

/// <summary>Keeps disposed entities for reuse. Their fields keep their values.</summary>
public static class ObjectPool
{
    private static readonly ConcurrentDictionary<Type, ConcurrentQueue<Entity>> Spares = new();

    public static T Fetch<T>() where T : Entity, new() => SparesOf(typeof(T)).TryDequeue(out Entity? spare) ? (T)spare : new T();

    public static void Recycle(Entity entity) => SparesOf(entity.GetType()).Enqueue(entity);

    private static ConcurrentQueue<Entity> SparesOf(Type type) => Spares.GetOrAdd(type, _ => new ConcurrentQueue<Entity>());
}

/// <summary>Counts where ET reads the clock, so that every run has the same ids.</summary>
public static class IdGenerater
{
    private static long lastId = 100;
    private static long lastInstanceId = 1_000_000;

    public static long GenerateId() => Interlocked.Increment(ref lastId);

    public static long GenerateInstanceId() => Interlocked.Increment(ref lastInstanceId);
}
