using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection.Emit;
using System.Reflection.Metadata;
using Etctl.Checking;
using Etctl.Rewriting;

namespace Etctl.Weaving;

/// <summary>Recognises the tests by which code protects itself.</summary>
internal static class Guards
{
    private static readonly string[] Questions = { "get_", "Is", "Has", "Contains", "TryGet", "op_Equality", "op_Inequality" };

    /// <summary>
    /// Says whether the first use of what an instruction gives is to decide a branch, as in
    /// <c>self.Session == null</c> or <c>self.Items.Count > 0</c>. It may pass through one variable.
    /// </summary>
    public static bool IsOnlyTested(WovenMethod method, int index, bool followsVariable = true)
    {
        if (method.Flow.ConsumerOf(index) is not int consumer)
        {
            return false;
        }

        Instruction use = method.Code[consumer];
        if (use.Description.FlowControl == FlowControl.Cond_Branch || use.Code is >= ILOpCode.Ceq and <= ILOpCode.Clt_un)
        {
            return true;
        }

        if (use.Code is ILOpCode.Isinst or ILOpCode.Box or ILOpCode.Ldfld or ILOpCode.Conv_i8 || IsQuestion(method.CalledAt(consumer)))
        {
            return IsOnlyTested(method, consumer, followsVariable);
        }

        return followsVariable && NextLoad(method, consumer) is int load && IsOnlyTested(method, load, followsVariable: false);
    }

    /// <summary>
    /// Takes a read of IsDisposed or InstanceId, and says whether the method does nothing at all for a
    /// disposed entity because of it, though it has work for a live one.
    /// </summary>
    public static bool SkipsAllWork(WovenMethod method, int read, int valueIfDisposed)
    {
        return !method.Indexes.Take(read).Any(index => IsWork(method, index))
            && method.Indexes.Skip(read).Any(index => IsWork(method, index))
            && ReturnsAtOnce(method.Code, read + 1, valueIfDisposed);
    }

    private static bool IsQuestion(Member? called) => called != null && Questions.Any(start => called.Name.StartsWith(start, StringComparison.Ordinal));

    /// <summary>Takes a store, and finds where its variable is next loaded. An async method's variables are fields.</summary>
    private static int? NextLoad(WovenMethod method, int store)
    {
        int? local = method.Code[store].StoredLocal;
        FieldAccess? field = method.AccessAt(store);
        if (local == null && (field?.Act != Act.Write || !method.Shape.IsCoroutine || field.Owner != method.Shape.Type))
        {
            return null;
        }

        FieldAccess? read = field == null ? null : field with { Act = Act.Read };
        for (int index = store + 1; index < method.Code.Count; index++)
        {
            if (local != null ? method.Code[index].LoadedLocal == local : method.AccessAt(index) == read)
            {
                return index;
            }
        }

        return null;
    }

    private static bool IsWork(WovenMethod method, int index)
    {
        if (method.CalledAt(index) is Member called)
        {
            return !IsQuestion(called) && !called.Name.StartsWith("Get", StringComparison.Ordinal);
        }

        Instruction instruction = method.Code[index];
        return instruction.StoredLocal == null && instruction.Description.Name!.StartsWith("st", StringComparison.Ordinal);
    }

    /// <summary>Plays the code from an index on, with a number on the stack, for as long as it only compares numbers and branches forward.</summary>
    private static bool ReturnsAtOnce(IReadOnlyList<Instruction> code, int start, int number)
    {
        var stack = new Stack<int>(new[] { number });
        var locals = new Dictionary<int, int>();
        int nextOffset = 0;
        foreach (Instruction instruction in code.Skip(start))
        {
            if (instruction.Start < nextOffset)
            {
                continue;
            }

            if (instruction.Code == ILOpCode.Ret)
            {
                return true;
            }

            if (!instruction.Code.IsBranch())
            {
                if (!TryCompute(instruction, stack, locals))
                {
                    return false;
                }
            }
            else if (IsTaken(instruction, stack) is not bool taken || instruction.Operand < instruction.End)
            {
                return false;
            }
            else if (taken)
            {
                nextOffset = instruction.Operand;
            }
        }

        return false;
    }

    private static bool TryCompute(Instruction instruction, Stack<int> stack, Dictionary<int, int> locals)
    {
        switch (instruction.Code)
        {
            case ILOpCode.Nop or ILOpCode.Conv_i8:
                return true;
            case ILOpCode.Ldc_i4_0 or ILOpCode.Ldc_i4_1:
                stack.Push(instruction.Code - ILOpCode.Ldc_i4_0);
                return true;
            case ILOpCode.Ceq or ILOpCode.Cgt_un when stack.Count >= 2:
                int right = stack.Pop();
                int left = stack.Pop();
                bool holds = instruction.Code == ILOpCode.Ceq ? left == right : left > right;
                stack.Push(holds ? 1 : 0);
                return true;
            case var _ when instruction.StoredLocal is int stored && stack.Count > 0:
                locals[stored] = stack.Pop();
                return true;
            case var _ when instruction.LoadedLocal is int loaded && locals.ContainsKey(loaded):
                stack.Push(locals[loaded]);
                return true;
            default:
                return false;
        }
    }

    /// <summary>Gives null if that is not known.</summary>
    private static bool? IsTaken(Instruction branch, Stack<int> stack) => branch.Code.GetLongBranch() switch
    {
        ILOpCode.Br or ILOpCode.Leave => true,
        ILOpCode.Brtrue when stack.Count > 0 => stack.Pop() != 0,
        ILOpCode.Brfalse when stack.Count > 0 => stack.Pop() == 0,
        _ => null,
    };
}
