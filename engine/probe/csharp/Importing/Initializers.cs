using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Reflection;
using System.Reflection.Metadata;
using Etctl.Recording;
using Etctl.Rewriting;

namespace Etctl.Importing;

/// <summary>Where a first value comes from. import_facts.go has the same list.</summary>
internal enum Origin : byte
{
    Zero, Constant, New, Computed,
}

/// <summary>A first value. The default is zero, or null.</summary>
/// <param name="Text">A constant: a string itself, or else a number, also for a bool, a char or an enum.</param>
internal readonly record struct Initial(Origin Origin, string? Text = null)
{
    public static Initial Of(object? value) => value switch
    {
        null => default,
        bool flag => new(Origin.Constant, flag ? "1" : "0"),
        char letter => Of((int)letter),
        Enum member => new(Origin.Constant, member.ToString("D")),
        string { Length: > LongestText } => new(Origin.Computed),
        _ when value is string || value.GetType().IsPrimitive => new(Origin.Constant, Convert.ToString(value, CultureInfo.InvariantCulture)),
        _ => new(Origin.Computed),
    };

    /// <summary>A record would cut a longer one.</summary>
    private const int LongestText = 1000;

    public Record AddTo(Record record) => record.Byte((byte)Origin).Text(Text);
}

/// <summary>
/// Reads the initializers of fields from the code of a constructor. Running it could have side effects,
/// and could give another value each time.
/// </summary>
internal static class Initializers
{
    private const BindingFlags Instance = BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic;

    /// <summary>Covers the fields that the class itself declares, by their tokens.</summary>
    public static Dictionary<int, Initial> Of(Type type)
    {
        // Every constructor that calls the base's has all the initializers before that call. A struct starts without one.
        var found = new Dictionary<int, Initial>();
        foreach (ConstructorInfo constructor in type.GetConstructors(Instance).TakeWhile(_ => found.Count == 0 && !type.IsValueType))
        {
            Read(type, Instruction.Decode(IlOf(constructor)), IlOf(constructor), found);
        }

        return found;
    }

    private static byte[] IlOf(ConstructorInfo constructor) => constructor.GetMethodBody()?.GetILAsByteArray() ?? Array.Empty<byte>();

    private static void Read(Type type, List<Instruction> code, byte[] il, Dictionary<int, Initial> found)
    {
        Type[] arguments = type.GetGenericArguments();
        int start = 0;
        for (int i = 0; i < code.Count; i++)
        {
            Instruction instruction = code[i];
            if (instruction.Code == ILOpCode.Call && type.Module.ResolveMethod(instruction.Operand, arguments, null) is ConstructorInfo called
                && called.DeclaringType?.IsValueType == false)
            {
                return;
            }

            if (instruction.Code == ILOpCode.Stfld && type.Module.ResolveField(instruction.Operand, arguments, null) is FieldInfo field
                && field.DeclaringType == type)
            {
                // The first instruction loads "this".
                found[field.MetadataToken] = Evaluate(field, code.GetRange(start + 1, i - start - 1), il);
                start = i + 1;
            }
            else if (instruction.Code == ILOpCode.Initobj && i == start + 2)
            {
                start = i + 1; // a struct has been set to its default
            }
        }
    }

    private static Initial Evaluate(FieldInfo field, List<Instruction> expression, byte[] il)
    {
        bool isNullable = Nullable.GetUnderlyingType(field.FieldType) != null;
        object? constant = ConstantOf(expression[0], il, field.Module);
        bool onlyConverts = expression.Skip(1).All(step => step.Code is ILOpCode.Conv_i8 or ILOpCode.Conv_u8 || (isNullable && step.Code == ILOpCode.Newobj));
        if (constant != null && onlyConverts)
        {
            bool isUnsigned = expression.Any(step => step.Code == ILOpCode.Conv_u8);
            return Initial.Of(isUnsigned && constant is int bits ? (uint)bits : constant);
        }

        if (expression is { Count: 1 } && expression[0].Code == ILOpCode.Ldnull)
        {
            return default;
        }

        return new Initial(expression is { Count: 1 } && expression[0].Code == ILOpCode.Newobj ? Origin.New : Origin.Computed);
    }

    private static object? ConstantOf(Instruction load, byte[] il, Module module) => load.Code switch
    {
        >= ILOpCode.Ldc_i4_m1 and <= ILOpCode.Ldc_i4_8 => (int)load.Code - (int)ILOpCode.Ldc_i4_0,
        ILOpCode.Ldc_i4_s => (int)(sbyte)il[load.Start + 1],
        ILOpCode.Ldc_i4 => load.Operand,
        ILOpCode.Ldc_i8 => BitConverter.ToInt64(il, load.Start + 1),
        ILOpCode.Ldc_r4 => BitConverter.ToSingle(il, load.Start + 1),
        ILOpCode.Ldc_r8 => BitConverter.ToDouble(il, load.Start + 1),
        ILOpCode.Ldstr => module.ResolveString(load.Operand),
        _ => null,
    };
}
