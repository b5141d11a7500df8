namespace ET;

// Think is a phase of the game's own.
public interface IThink { }

public interface IThinkSystem : ISystemType
{
    void Run(Entity o);
}

public abstract class ThinkSystem<T> : SystemObject<T, IThinkSystem>, IThinkSystem where T : Entity, IThink
{
    public void Run(Entity o) => Think((T)o);

    protected abstract void Think(T self);
}

public static class ThinkPhase
{
    public static void Run(Entity entity)
    {
#if ET8
        EntitySystemSingleton.Instance.TypeSystems.Run<IThinkSystem>(entity, (system, self) => system.Run(self));
#else
        EventSystem.Instance.RunPhase<IThinkSystem>(entity, (system, self) => system.Run(self));
#endif
    }
}
