using System;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using Etctl.Checking;

namespace Etctl.Recording;

/// <summary>Some of the flags of ET's enum of this name.</summary>
[Flags]
internal enum EntityStatus : byte
{
    FromPool = 1,
    Component = 4,
    Created = 8,
}

/// <summary>Compiled access to the fields of the class ET.Entity, which are needed too often for reflection.</summary>
internal sealed class EntityFields
{
    /// <summary>
    /// The field that the probe adds to the class, to keep its own data in.
    /// A weak table would do, but its handles slow down each of the game's garbage collections.
    /// </summary>
    public const string SlotName = "etctlProbeSlot";

    /// <summary>The field that it adds for the <see cref="Marks"/>.</summary>
    public const string MarksName = "etctlProbeMarks";

    private readonly Type entity;

    public EntityFields(Type subclass)
    {
        entity = subclass;
        while (entity.FullName != "ET.Entity")
        {
            entity = entity.BaseType!;
        }

        Status = Reader<EntityStatus>("status");
        Id = Reader<long>("Id");
        InstanceId = Reader<long>("InstanceId");
        Parent = Reader<object?>("parent");
        Slot = Reader<object?>(SlotName);
        SetSlot = Writer(SlotName);
    }

    // Each reader gives the default for anything that is not an entity.

    public Func<object?, EntityStatus> Status { get; }

    public Func<object?, long> Id { get; }

    public Func<object?, long> InstanceId { get; }

    public Func<object?, object?> Parent { get; }

    public Func<object?, object?> Slot { get; }

    public Action<object, object> SetSlot { get; }

    /// <summary>Finds how far the marks lie from the first field, which is the same in every entity.</summary>
    public nint OffsetOfMarks(object example)
    {
        DynamicMethod method = NewMethod(MarksName, typeof(nint), parameters: 1);
        ILGenerator code = method.GetILGenerator();
        code.Emit(OpCodes.Ldarg_1);
        code.Emit(OpCodes.Ldflda, Find(MarksName, typeof(byte)));
        code.Emit(OpCodes.Ldarg_1);
        code.Emit(OpCodes.Ldflda, typeof(StrongBox<byte>).GetField(nameof(StrongBox<byte>.Value))!);
        code.Emit(OpCodes.Sub);
        code.Emit(OpCodes.Ret);
        return method.CreateDelegate<Func<object, nint>>(this)(example);
    }

    private static Type Underlying(Type type) => type.IsEnum ? type.GetEnumUnderlyingType() : type;

    private Func<object?, T> Reader<T>(string name)
    {
        FieldInfo field = Find(name, typeof(T));
        DynamicMethod method = NewMethod(name, typeof(T), parameters: 1);
        ILGenerator code = method.GetILGenerator();
        Label isEntity = code.DefineLabel();
        code.Emit(OpCodes.Ldarg_1);
        code.Emit(OpCodes.Isinst, entity);
        code.Emit(OpCodes.Dup);
        code.Emit(OpCodes.Brtrue, isEntity);
        code.Emit(OpCodes.Pop);
        code.Emit(OpCodes.Ldloc, code.DeclareLocal(typeof(T)));
        code.Emit(OpCodes.Ret);
        code.MarkLabel(isEntity);
        code.Emit(OpCodes.Ldfld, field);
        code.Emit(OpCodes.Ret);
        return method.CreateDelegate<Func<object?, T>>(this);
    }

    private Action<object, object> Writer(string name)
    {
        DynamicMethod method = NewMethod(name, typeof(void), parameters: 2);
        ILGenerator code = method.GetILGenerator();
        code.Emit(OpCodes.Ldarg_1);
        code.Emit(OpCodes.Castclass, entity);
        code.Emit(OpCodes.Ldarg_2);
        code.Emit(OpCodes.Stfld, Find(name, typeof(object)));
        code.Emit(OpCodes.Ret);
        return method.CreateDelegate<Action<object, object>>(this);
    }

    /// <summary>Its parameters are objects. An unused one comes first, since a bound delegate is quicker to call.</summary>
    private DynamicMethod NewMethod(string name, Type result, int parameters)
    {
        var types = new Type[parameters + 1];
        Array.Fill(types, typeof(object));
        return new DynamicMethod(name, result, types, entity, skipVisibility: true);
    }

    /// <summary>Checks the field's type, which the runtime does not do for emitted code.</summary>
    private FieldInfo Find(string name, Type wanted)
    {
        FieldInfo? field = Members.Find(entity, name);
        if (field == null || field.IsStatic || (field.FieldType.IsValueType ? Underlying(field.FieldType) : typeof(object)) != Underlying(wanted))
        {
            throw new MissingFieldException(entity.FullName, name);
        }

        return field;
    }
}
