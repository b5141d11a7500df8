using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection.Emit;
using System.Reflection.Metadata;

namespace Etctl.Rewriting;

/// <summary>A value on the evaluation stack. Instructions are named by their index.</summary>
internal sealed class Operand
{
    public Operand(int[] producers, Operand? beforeCast = null)
    {
        Producers = producers;
        Source = beforeCast != null ? beforeCast.Source : producers.Length == 1 ? producers[0] : null;
    }

    /// <summary>The instructions that can have left it there: several after a condition, and none for a caught exception.</summary>
    public int[] Producers { get; }

    /// <summary>The instruction that it comes from, before any casts, if there is just one.</summary>
    public int? Source { get; }
}

/// <summary>
/// Follows the evaluation stack through a method, to find what each instruction works on.
/// One pass is enough, by ECMA-335, III.1.7.5.
/// </summary>
internal sealed class DataFlow
{
    private readonly Operand[][] operands;
    private readonly int?[] consumers;
    private readonly Dictionary<int, Operand[]> stackAtTarget = new();
    private readonly List<Operand> stack = new();

    /// <param name="signatureOf">Gives the signature of what a call calls.</param>
    public DataFlow(IReadOnlyList<Instruction> instructions, MethodBodyBlock body, Func<Instruction, Signature> signatureOf)
    {
        operands = new Operand[instructions.Count][];
        consumers = new int?[instructions.Count];
        EnterHandlers(body);
        byte[] il = body.GetILBytes()!;
        for (int index = 0; index < instructions.Count; index++)
        {
            Instruction instruction = instructions[index];
            bool fallsIn = index > 0 && FallsThrough(instructions[index - 1]);
            Arrive(instruction.Start, fallsIn);
            bool isCall = instruction.IsCall || instruction.Code == ILOpCode.Calli;
            Execute(index, instruction, isCall ? signatureOf(instruction) : null);
            Branch(instruction, il);
        }
    }

    /// <summary>Lists what an instruction takes from the stack, the deepest first.</summary>
    public Operand[] OperandsOf(int index) => operands[index];

    /// <summary>Finds the first instruction that takes what this one leaves, other than to duplicate it.</summary>
    public int? ConsumerOf(int index) => consumers[index];

    private static bool FallsThrough(Instruction instruction) =>
        instruction.Description.FlowControl is not (FlowControl.Branch or FlowControl.Return or FlowControl.Throw);

    private static Operand Merge(Operand one, Operand other) => one == other ? one : new Operand(one.Producers.Union(other.Producers).ToArray());

    private static int CountTaken(Instruction instruction, Signature? called)
    {
        if (called != null)
        {
            bool takesThis = called.HasThis && instruction.Code != ILOpCode.Newobj;
            return called.Parameters.Count + (takesThis ? 1 : 0) + (instruction.Code == ILOpCode.Calli ? 1 : 0);
        }

        return instruction.Description.StackBehaviourPop switch
        {
            StackBehaviour.Pop0 or StackBehaviour.Varpop => 0,
            StackBehaviour.Pop1 or StackBehaviour.Popi or StackBehaviour.Popref => 1,
            StackBehaviour.Popi_popi_popi or StackBehaviour.Popref_popi_pop1 or StackBehaviour.Popref_popi_popi or StackBehaviour.Popref_popi_popi8
                or StackBehaviour.Popref_popi_popr4 or StackBehaviour.Popref_popi_popr8 or StackBehaviour.Popref_popi_popref => 3,
            _ => 2,
        };
    }

    private void EnterHandlers(MethodBodyBlock body)
    {
        Operand[] exception = { new(Array.Empty<int>()) };
        foreach (ExceptionRegion region in body.ExceptionRegions)
        {
            if (region.Kind is ExceptionRegionKind.Catch or ExceptionRegionKind.Filter)
            {
                stackAtTarget[region.HandlerOffset] = exception;
            }

            if (region.Kind == ExceptionRegionKind.Filter)
            {
                stackAtTarget[region.FilterOffset] = exception;
            }
        }
    }

    private void Arrive(int offset, bool fallsIn)
    {
        if (fallsIn && !stackAtTarget.ContainsKey(offset))
        {
            return;
        }

        if (fallsIn)
        {
            Join(offset);
        }

        stack.Clear();
        stack.AddRange(stackAtTarget.GetValueOrDefault(offset, Array.Empty<Operand>()));
    }

    private void Execute(int index, Instruction instruction, Signature? called)
    {
        if (instruction.Code == ILOpCode.Dup)
        {
            operands[index] = Array.Empty<Operand>();
            stack.Add(stack[^1]);
            return;
        }

        int count = CountTaken(instruction, called);
        var taken = new Operand[count];
        stack.CopyTo(stack.Count - count, taken, 0, count);
        stack.RemoveRange(stack.Count - count, count);
        operands[index] = taken;
        foreach (Operand operand in taken)
        {
            foreach (int producer in operand.Producers)
            {
                consumers[producer] ??= index;
            }
        }

        bool leavesValue = called == null
            ? instruction.Description.StackBehaviourPush != StackBehaviour.Push0
            : called.HasResult || instruction.Code == ILOpCode.Newobj;
        if (leavesValue)
        {
            bool isCast = instruction.Code is ILOpCode.Castclass or ILOpCode.Isinst;
            stack.Add(new Operand(new[] { index }, isCast ? taken[0] : null));
        }
    }

    private void Branch(Instruction instruction, byte[] il)
    {
        if (instruction.Code is ILOpCode.Leave or ILOpCode.Leave_s)
        {
            stack.Clear();
        }

        if (instruction.Code.IsBranch())
        {
            Join(instruction.Operand);
        }
        else if (instruction.Code == ILOpCode.Switch)
        {
            Array.ForEach(instruction.SwitchTargets(il), Join);
        }
    }

    private void Join(int target) =>
        stackAtTarget[target] = stackAtTarget.TryGetValue(target, out Operand[]? known) ? known.Zip(stack, Merge).ToArray() : stack.ToArray();
}
