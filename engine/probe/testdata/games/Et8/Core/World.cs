namespace ET;

public abstract class ASingleton
{
    internal abstract void Register();

    internal virtual void Destroy() { }
}

public abstract class Singleton<T> : ASingleton where T : Singleton<T>
{
    private static T? instance;

    public static T Instance => instance ?? throw new InvalidOperationException($"the world has no {typeof(T).Name}");

    internal override void Register() => instance = (T)this;
}

/// <summary>Marks a singleton that holds a table. It is made anew whenever the code is loaded.</summary>
public interface ISingletonAwake
{
    void Awake();
}

public sealed class World : IDisposable
{
    private static World? instance;
    private readonly Dictionary<Type, ASingleton> singletons = new();

    public static World Instance => instance ??= new World();

    public void AddSingleton(ASingleton singleton)
    {
        singletons[singleton.GetType()] = singleton;
        singleton.Register();
    }

    public void Dispose()
    {
        instance = null;
        foreach (ASingleton singleton in singletons.Values)
        {
            singleton.Destroy();
        }
    }
}

public sealed class CodeTypes : Singleton<CodeTypes>
{
    private Dictionary<string, Type> allTypes = new();

    public CodeTypes() { }

    public CodeTypes(Dictionary<string, Type> types) => allTypes = types;

    /// <summary>Takes the types as ET does, after which each singleton can build its table.</summary>
    public void Awake(System.Reflection.Assembly[] assemblies)
    {
        allTypes = Code.TypesOf(assemblies);
        Code.Reset(allTypes.Values);
    }

    /// <summary>Builds every table anew.</summary>
    public void CreateCode()
    {
        Code.Reset(allTypes.Values);
        foreach (ISingletonAwake singleton in Code.All<ISingletonAwake>())
        {
            singleton.Awake();
            World.Instance.AddSingleton((ASingleton)singleton);
        }
    }
}
