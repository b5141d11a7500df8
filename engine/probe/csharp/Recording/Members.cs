using System;
using System.Collections.Generic;
using System.Reflection;
using System.Runtime.CompilerServices;

namespace Etctl.Recording;

/// <summary>Reads the game's fields, private ones too. An automatic property is read through its field, so no game code runs.</summary>
internal static class Members
{
    private const BindingFlags Declared =
        BindingFlags.Instance | BindingFlags.Static | BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.DeclaredOnly;

    private static readonly ConditionalWeakTable<Type, Dictionary<string, FieldInfo>> FieldsByType = new();

    /// <summary>Returns null if there is no such object or field.</summary>
    public static object? Read(object? owner, string name) => owner == null ? null : Find(owner.GetType(), name)?.GetValue(owner);

    public static FieldInfo? Find(Type type, string name) => FieldsByType.GetValue(type, static unknown => ListFields(unknown)).GetValueOrDefault(name);

    private static Dictionary<string, FieldInfo> ListFields(Type type)
    {
        // A base's field replaces a subclass's of the same name: it is ET's own that is wanted.
        var fields = new Dictionary<string, FieldInfo>();
        for (Type? level = type; level != null; level = level.BaseType)
        {
            foreach (FieldInfo field in level.GetFields(Declared))
            {
                string name = field.Name.StartsWith('<') ? field.Name[1..field.Name.IndexOf('>')] : field.Name;
                fields[name] = field;
            }
        }

        return fields;
    }
}
