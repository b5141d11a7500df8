using System;
using System.Collections.Generic;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;

namespace Etctl.Recording;

/// <summary>Reads the game's fields, private ones too. An automatic property is read through its field, so no game code runs.</summary>
internal static class Members
{
    private const BindingFlags Declared =
        BindingFlags.Instance | BindingFlags.Static | BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.DeclaredOnly;

    private static readonly ConditionalWeakTable<Type, Dictionary<string, FieldInfo>> FieldsByType = new();
    private static readonly ConditionalWeakTable<FieldInfo, Func<object, object?>> Readers = new();

    /// <summary>Returns null if there is no such object or field.</summary>
    public static object? Read(object? owner, string name) => owner != null && Find(owner.GetType(), name) is FieldInfo field ? Read(owner, field) : null;

    /// <summary>
    /// Takes a field that the owner has. <see cref="FieldInfo.GetValue"/> would run the static initializers of its class,
    /// perhaps before the game is ready for them, and one that throws leaves the class unusable.
    /// </summary>
    public static object? Read(object owner, FieldInfo field) =>
        field.IsStatic ? field.GetValue(null) : Readers.GetValue(field, static unknown => NewReader(unknown))(owner);

    public static FieldInfo? Find(Type type, string name) => FieldsByType.GetValue(type, static unknown => ListFields(unknown)).GetValueOrDefault(name);

    private static Func<object, object?> NewReader(FieldInfo field)
    {
        bool isFunctionPointer = field.FieldType.Name.Length == 0;
        if (field.FieldType.IsPointer || isFunctionPointer)
        {
            return static _ => null;
        }

        var method = new DynamicMethod(field.Name, typeof(object), new[] { typeof(object) }, typeof(Members).Module, skipVisibility: true);
        ILGenerator code = method.GetILGenerator();
        code.Emit(OpCodes.Ldarg_0);
        code.Emit(field.DeclaringType!.IsValueType ? OpCodes.Unbox : OpCodes.Castclass, field.DeclaringType);
        code.Emit(OpCodes.Ldfld, field);
        code.Emit(OpCodes.Box, field.FieldType);
        code.Emit(OpCodes.Ret);
        return method.CreateDelegate<Func<object, object?>>();
    }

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
