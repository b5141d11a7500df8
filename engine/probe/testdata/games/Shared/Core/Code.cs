using System.Reflection;

namespace ET;

/// <summary>One object of each system and handler class, made anew whenever the code is loaded.</summary>
public static class Code
{
    private static readonly Dictionary<Type, object> Instances = new();

    public static IReadOnlyList<Type> Classes { get; private set; } = Array.Empty<Type>();

    public static Dictionary<string, Type> TypesOf(IEnumerable<Assembly> assemblies) => assemblies
        .SelectMany(assembly => assembly.GetTypes())
        .Where(type => type.Namespace?.StartsWith("ET", StringComparison.Ordinal) == true)
        .ToDictionary(type => type.FullName!);

    public static void Reset(IEnumerable<Type> types)
    {
        Classes = types.Where(type => type.IsClass && !type.IsAbstract).ToArray();
        Instances.Clear();
    }

    /// <summary>Returns the objects that implement T, in the order of their classes.</summary>
    public static List<T> All<T>() => Classes.Where(typeof(T).IsAssignableFrom).Select(InstanceOf).Cast<T>().ToList();

    private static object InstanceOf(Type type)
    {
        if (!Instances.TryGetValue(type, out object? instance))
        {
            instance = Activator.CreateInstance(type)!;
            Instances.Add(type, instance);
        }
        return instance;
    }
}

/// <summary>A dictionary of lists. As in ET, it is a subclass of Dictionary.</summary>
public class UnOrderMultiMap<TKey, TValue> : Dictionary<TKey, List<TValue>> where TKey : notnull
{
    public void Add(TKey key, TValue value)
    {
        TryAdd(key, new List<TValue>());
        this[key].Add(value);
    }
}
