using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection.Emit;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;

namespace Etctl.Rewriting;

/// <summary>One instruction of a method's IL. Its bytes lie from Start up to End.</summary>
/// <param name="Operand">The token or the variable that it names, or the offset that it branches to. Otherwise it means nothing.</param>
internal readonly record struct Instruction(ILOpCode Code, int Start, int End, int Operand)
{
    private const byte TwoByteCode = 0xfe;

    private static readonly Dictionary<int, OpCode> Known = typeof(OpCodes).GetFields()
        .Select(field => (OpCode)field.GetValue(null)!)
        .ToDictionary(code => (int)(ushort)code.Value);

    public bool IsCall => Code is ILOpCode.Call or ILOpCode.Callvirt or ILOpCode.Newobj;

    public OpCode Description => Known[(int)Code];

    /// <summary>Nothing may come between a prefix and the next instruction.</summary>
    public bool IsPrefix => Description.OpCodeType == OpCodeType.Prefix;

    public int? LoadedArgument => Variable(ILOpCode.Ldarg_0, ILOpCode.Ldarg_s, ILOpCode.Ldarg);

    public int? LoadedLocal => Variable(ILOpCode.Ldloc_0, ILOpCode.Ldloc_s, ILOpCode.Ldloc);

    public int? StoredLocal => Variable(ILOpCode.Stloc_0, ILOpCode.Stloc_s, ILOpCode.Stloc);

    /// <summary>The argument that it assigns, or takes the address of.</summary>
    public int? ChangedArgument => Code is ILOpCode.Starg_s or ILOpCode.Starg or ILOpCode.Ldarga_s or ILOpCode.Ldarga ? Operand : null;

    public int? AddressedLocal => Code is ILOpCode.Ldloca_s or ILOpCode.Ldloca ? Operand : null;

    /// <summary>The field that it names, if that is one of the assembly's own.</summary>
    public FieldDefinitionHandle? DefinedField =>
        Description.OperandType is OperandType.InlineField or OperandType.InlineTok && Operand >> 24 == (int)TableIndex.Field
            ? (FieldDefinitionHandle)MetadataTokens.EntityHandle(Operand)
            : null;

    public static List<Instruction> Decode(byte[] il)
    {
        var instructions = new List<Instruction>();
        for (int start = 0; start < il.Length; start = instructions[^1].End)
        {
            instructions.Add(DecodeOne(il, start));
        }

        return instructions;
    }

    /// <summary>Lists the offsets that a switch branches to.</summary>
    public int[] SwitchTargets(byte[] il)
    {
        int[] targets = new int[BitConverter.ToInt32(il, Start + 1)];
        for (int i = 0; i < targets.Length; i++)
        {
            targets[i] = End + BitConverter.ToInt32(il, Start + 1 + (sizeof(int) * (i + 1)));
        }

        return targets;
    }

    private static Instruction DecodeOne(byte[] il, int start)
    {
        OpCode code = Known[il[start] == TwoByteCode ? (TwoByteCode << 8) | il[start + 1] : il[start]];
        int operandStart = start + code.Size;
        int size = code.OperandType switch
        {
            OperandType.InlineNone => 0,
            OperandType.ShortInlineBrTarget or OperandType.ShortInlineI or OperandType.ShortInlineVar => 1,
            OperandType.InlineVar => 2,
            OperandType.InlineI8 or OperandType.InlineR => 8,
            OperandType.InlineSwitch => sizeof(int) * (1 + BitConverter.ToInt32(il, operandStart)),
            _ => 4,
        };
        int end = operandStart + size;
        int operand = code.OperandType switch
        {
            OperandType.ShortInlineBrTarget => end + (sbyte)il[operandStart],
            OperandType.InlineBrTarget => end + BitConverter.ToInt32(il, operandStart),
            OperandType.ShortInlineVar => il[operandStart],
            OperandType.InlineVar => BitConverter.ToUInt16(il, operandStart),
            _ => size == 4 ? BitConverter.ToInt32(il, operandStart) : 0,
        };
        return new Instruction((ILOpCode)(ushort)code.Value, start, end, operand);
    }

    /// <summary>The first four variables have codes of their own.</summary>
    private int? Variable(ILOpCode first, ILOpCode shortForm, ILOpCode longForm)
    {
        if (Code >= first && Code < first + 4)
        {
            return Code - first;
        }

        return Code == shortForm || Code == longForm ? Operand : null;
    }
}
