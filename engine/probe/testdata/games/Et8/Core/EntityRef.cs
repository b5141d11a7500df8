namespace ET;

/// <summary>A reference that reads as null once its entity is disposed.</summary>
public readonly struct EntityRef<T> where T : Entity
{
    private readonly long instanceId;
    private readonly T? entity;

    private EntityRef(T? target)
    {
        instanceId = target?.InstanceId ?? 0;
        entity = target;
    }

    public static implicit operator EntityRef<T>(T? target) => new(target);

    public static implicit operator T?(EntityRef<T> reference) => reference.entity?.InstanceId == reference.instanceId ? reference.entity : null;
}
