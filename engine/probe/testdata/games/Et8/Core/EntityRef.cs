namespace ET;

/// <summary>A reference that reads as null once its entity is disposed.</summary>
public struct EntityRef<T> where T : Entity
{
    private readonly long instanceId;
    private T? entity;

    private EntityRef(T? target)
    {
        instanceId = target?.InstanceId ?? 0;
        entity = target;
    }

    /// <summary>As in ET, this forgets a dead entity, but only in the copy that the conversion was given.</summary>
    private T? UnWrap => entity = entity?.InstanceId == instanceId ? entity : null;

    public static implicit operator EntityRef<T>(T? target) => new(target);

    public static implicit operator T?(EntityRef<T> reference) => reference.UnWrap;
}
