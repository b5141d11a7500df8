using System;
using System.Linq;
using System.Reflection;

namespace Etctl.Importing;

/// <summary>Calls code that the probe is not compiled against: ET's, and the MongoDB driver's.</summary>
internal static class Late
{
    private const BindingFlags Any =
        BindingFlags.Instance | BindingFlags.Static | BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.FlattenHierarchy;

    /// <summary>Reads a property, a static one if the owner is a Type. Returns null if there is no such owner or property.</summary>
    public static object? Get(object? owner, string name) =>
        owner == null ? null : TypeOf(owner).GetProperties(Any).FirstOrDefault(property => property.Name == name)?.GetValue(InstanceOf(owner));

    /// <summary>Calls the overload that takes those arguments, a static one if the owner is a Type.</summary>
    public static object? Call(object owner, string name, params object[] arguments)
    {
        MethodInfo method = TypeOf(owner).GetMethods(Any).FirstOrDefault(method => method.Name == name && Takes(method, arguments))
            ?? throw new MissingMemberException($"{TypeOf(owner).FullName}.{name}");
        return method.Invoke(InstanceOf(owner), arguments);
    }

    public static object New(Type type) => Activator.CreateInstance(type, nonPublic: true)!;

    private static bool Takes(MethodInfo method, object[] arguments) =>
        !method.IsGenericMethod
        && method.GetParameters().Length == arguments.Length
        && method.GetParameters().Zip(arguments).All(pair => pair.First.ParameterType.IsInstanceOfType(pair.Second));

    private static Type TypeOf(object owner) => owner as Type ?? owner.GetType();

    private static object? InstanceOf(object owner) => owner is Type ? null : owner;
}
