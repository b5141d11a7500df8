using System;
using System.Collections;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Reflection;
using System.Reflection.Emit;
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
    /// <summary>A record would cut a longer one.</summary>
    private const int LongestText = 1000;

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

    public void AddTo(Record record) => record.Byte((byte)Origin).Text(Text);
}

/// <summary>Is the same for an automatic property, its field and its setter.</summary>
internal readonly record struct MemberKey(Type? Owner, string Name)
{
    public static MemberKey Of(MemberInfo member) => new(member.DeclaringType, member switch
    {
        MethodInfo accessor => Names.OfAccessor(accessor.Name) ?? accessor.Name,
        _ => member.Name.StartsWith('<') ? member.Name[1..member.Name.IndexOf('>')] : member.Name,
    });
}

/// <summary>
/// Reads the first values of members from the code of a constructor. Running it could have side effects,
/// and could give another value each time.
/// </summary>
internal sealed class Initializers
{
    private const BindingFlags Instance = BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic;

    private readonly Type type;
    private readonly byte[] il;
    private readonly List<Instruction> code;

    private Initializers(ConstructorInfo constructor)
    {
        type = constructor.DeclaringType!;
        il = constructor.GetMethodBody()?.GetILAsByteArray() ?? Array.Empty<byte>();
        code = Instruction.Decode(il).FindAll(instruction => instruction.Code != ILOpCode.Nop);
    }

    /// <summary>Covers the members that a class's constructor sets, or those of its bases do. It does not look into other methods.</summary>
    public static Dictionary<MemberKey, Initial> Of(Type type)
    {
        var found = new Dictionary<MemberKey, Initial>();
        if (type.GetConstructors(Instance).MinBy(candidate => candidate.GetParameters().Length) is ConstructorInfo constructor)
        {
            new Initializers(constructor).Read(found);
        }

        return found;
    }

    /// <summary>A constructor has the initializers of fields, then the call of another constructor, and then its own body.</summary>
    private void Read(Dictionary<MemberKey, Initial> found)
    {
        int start = 0;
        bool isInBody = false;
        bool mayBeSkipped = false;
        for (int i = 0; i < code.Count; i++)
        {
            Instruction instruction = code[i];
            MemberInfo? member = OwnMemberOf(instruction);
            if (member is ConstructorInfo called)
            {
                isInBody = true;
                if (!Categories.IsFrameworks(called.DeclaringType!))
                {
                    new Initializers(called).Read(found);
                }
            }
            else if (member != null && AssignedType(member) is Type assigned)
            {
                // A statement that assigns a member begins by loading "this".
                bool isPlain = !mayBeSkipped && code[start].Code == ILOpCode.Ldarg_0 && i > start + 1;
                found[MemberKey.Of(member)] = isPlain ? Evaluate(assigned, code.GetRange(start + 1, i - start - 1)) : new Initial(Origin.Computed);
            }
            else if (instruction.Code != ILOpCode.Initobj || i != start + 2) // that sets a struct to its default
            {
                mayBeSkipped |= isInBody && instruction.Description.FlowControl is FlowControl.Branch or FlowControl.Cond_Branch;
                continue;
            }

            start = i + 1;
        }
    }

    /// <summary>Gives the field that an instruction writes or the method that it calls, if that is the class's or a base's.</summary>
    private MemberInfo? OwnMemberOf(Instruction instruction)
    {
        if (instruction.Code is not (ILOpCode.Stfld or ILOpCode.Call or ILOpCode.Callvirt))
        {
            return null;
        }

        MemberInfo? member = Resolve(instruction);
        return member?.DeclaringType is { IsInterface: false } owner && type.IsAssignableTo(owner) ? member : null;
    }

    private MemberInfo? Resolve(Instruction instruction) => type.Module.ResolveMember(instruction.Operand, type.GetGenericArguments(), null);

    private static Type? AssignedType(MemberInfo member) => member switch
    {
        FieldInfo field => field.FieldType,
        MethodInfo { IsSpecialName: true } setter when setter.Name.StartsWith("set_", StringComparison.Ordinal) => setter.GetParameters()[^1].ParameterType,
        _ => null,
    };

    private Initial Evaluate(Type assigned, List<Instruction> expression)
    {
        bool isNullable = Nullable.GetUnderlyingType(assigned) != null;
        object? constant = ConstantOf(expression[0]);
        bool onlyConverts = expression.Skip(1).All(next => next.Code is ILOpCode.Conv_i8 or ILOpCode.Conv_u8 || (isNullable && next.Code == ILOpCode.Newobj));
        if (constant != null && onlyConverts)
        {
            bool isUnsigned = expression.Any(next => next.Code == ILOpCode.Conv_u8);
            return Initial.Of(isUnsigned && constant is int bits ? (uint)bits : constant);
        }

        if (expression is { Count: 1 } && expression[0].Code == ILOpCode.Ldnull)
        {
            return default;
        }

        // An object of a subclass has other members, but any new collection is empty.
        bool isNew = expression is { Count: 1 } && expression[0].Code == ILOpCode.Newobj
            && (Resolve(expression[0])?.DeclaringType == assigned || assigned.IsAssignableTo(typeof(IEnumerable)));
        return new Initial(isNew ? Origin.New : Origin.Computed);
    }

    private object? ConstantOf(Instruction load) => load.Code switch
    {
        >= ILOpCode.Ldc_i4_m1 and <= ILOpCode.Ldc_i4_8 => (int)load.Code - (int)ILOpCode.Ldc_i4_0,
        ILOpCode.Ldc_i4_s => (int)(sbyte)il[load.Start + 1],
        ILOpCode.Ldc_i4 => load.Operand,
        ILOpCode.Ldc_i8 => BitConverter.ToInt64(il, load.Start + 1),
        ILOpCode.Ldc_r4 => BitConverter.ToSingle(il, load.Start + 1),
        ILOpCode.Ldc_r8 => BitConverter.ToDouble(il, load.Start + 1),
        ILOpCode.Ldstr => type.Module.ResolveString(load.Operand),
        _ => null,
    };
}
