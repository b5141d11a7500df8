using System;
using System.Collections;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;
using Etctl.Recording;

namespace Etctl.Checking;

internal sealed record NamedField(string Name, FieldInfo Info)
{
    public object? ValueIn(object owner) => Members.Read(owner, Info);
}

/// <summary>How the objects of one type can be looked into without running any of the game's code.</summary>
internal sealed class Anatomy
{
    private const BindingFlags Declared = BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.DeclaredOnly;

    private static readonly ConditionalWeakTable<Type, Anatomy> Known = new();

    private Anatomy(Type type)
    {
        IsOfRuntime = type.Namespace?.Split('.')[0] == "System";
        IsCollection = type.IsArray || HasRuntimeEnumerator(type);
        var fields = new List<NamedField>();
        for (Type? level = type; level != null && level.FullName != "ET.Entity"; level = level.BaseType)
        {
            fields.InsertRange(0, level.GetFields(Declared).OrderBy(field => field.MetadataToken).Select(field => new NamedField(Names.OfField(field.Name), field)));
        }

        Fields = fields;
    }

    /// <summary>Those of its base come first. An entity has only those that its class adds to ET's.</summary>
    public IReadOnlyList<NamedField> Fields { get; }

    /// <summary>Whether it is one of .NET's own types.</summary>
    public bool IsOfRuntime { get; }

    /// <summary>Whether .NET's own code enumerates it. A lazy sequence, or a collection of the game's making, would run the game's.</summary>
    public bool IsCollection { get; }

    public static Anatomy Of(object value) => Known.GetValue(value.GetType(), static unknown => new Anatomy(unknown));

    /// <summary>Says whether two values are equal, or two references the same. It calls no Equals of the game's.</summary>
    public static bool AreSame(object? one, object? other)
    {
        if (one == null || other == null || one.GetType() != other.GetType() || !(one is ValueType or string))
        {
            return one == other;
        }

        if (one is string or Enum || one.GetType().IsPrimitive)
        {
            return one.Equals(other);
        }

        return Of(one).Fields.All(field => AreSame(field.ValueIn(one), field.ValueIn(other)));
    }

    private static bool HasRuntimeEnumerator(Type type)
    {
        if (!type.IsAssignableTo(typeof(IEnumerable)))
        {
            return false;
        }

        Type enumerating = type.GetInterfaceMap(typeof(IEnumerable)).TargetMethods[0].DeclaringType!;
        return enumerating is { IsNested: false, Namespace: "System.Collections.Generic" or "System.Collections.Concurrent" };
    }
}
