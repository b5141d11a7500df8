using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection.Emit;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;

namespace Etctl.Rewriting;

/// <summary>One instruction of a method's IL. Its bytes lie from Start up to End.</summary>
/// <param name="Operand">The token that it names, or the offset that it branches to. Otherwise it means nothing.</param>
internal readonly record struct Instruction(ILOpCode Code, int Start, int End, int Operand)
{
    private const byte TwoByteCode = 0xfe;

    private static readonly Dictionary<int, OpCode> Known = typeof(OpCodes).GetFields()
        .Select(field => (OpCode)field.GetValue(null)!)
        .ToDictionary(code => (int)(ushort)code.Value);

    public bool IsCall => Code is ILOpCode.Call or ILOpCode.Callvirt or ILOpCode.Newobj;

    /// <summary>Nothing may come between a prefix and the next instruction.</summary>
    public bool IsPrefix => Known[(int)Code].OpCodeType == OpCodeType.Prefix;

    /// <summary>The field that it names, if that is one of the assembly's own.</summary>
    public FieldDefinitionHandle? DefinedField =>
        Known[(int)Code].OperandType is OperandType.InlineField or OperandType.InlineTok && Operand >> 24 == (int)TableIndex.Field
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
            _ => size == 4 ? BitConverter.ToInt32(il, operandStart) : 0,
        };
        return new Instruction((ILOpCode)(ushort)code.Value, start, end, operand);
    }
}
