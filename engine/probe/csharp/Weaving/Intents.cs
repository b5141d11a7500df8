using System.Linq;
using System.Reflection.Metadata;
using Etctl.Checking;
using Etctl.Rewriting;

namespace Etctl.Weaving;

/// <summary>Tells what an access to an entity's field is for, by what is done with its result. Each method takes that access.</summary>
internal static class Intents
{
    public static Act ActOf(WovenMethod method, int index) => method.AccessAt(index)!.Act switch
    {
        Act.Read when Empties(method, index) => Act.Write,
        Act.Read when Guards.IsOnlyTested(method, index) => Act.Test,
        Act.Address when PartRead(method, index) != null => Act.Read,
        Act act => act,
    };

    public static Question QuestionOf(WovenMethod method, int index)
    {
        if (method.Flow.ConsumerOf(index) is not int consumer || !ComparesForEquality(method, consumer))
        {
            return Question.Other;
        }

        Operand[] operands = method.Flow.OperandsOf(consumer);
        if (operands.Length == 1 || operands.Any(operand => operand.Source is int source && method.Code[source].Code == ILOpCode.Ldnull))
        {
            return Question.IsNull;
        }

        Operand other = operands[0].Source == index ? operands[1] : operands[0];
        return IsThenAssigned(method, index, other) ? Question.NeedsWriting : Question.Other;
    }

    /// <summary>Names the one member that is read of the field, as in <c>self.Position.x += 1</c>.</summary>
    public static string? PartRead(WovenMethod method, int index)
    {
        if (method.Flow.ConsumerOf(index) is not int consumer || method.AccessAt(consumer) is not FieldAccess part)
        {
            return null;
        }

        bool isReadByAddress = part.Act == Act.Address && method.Flow.ConsumerOf(consumer) is int next
            && method.Code[next].Code is >= ILOpCode.Ldind_i1 and <= ILOpCode.Ldind_ref;
        return part.Act == Act.Read || isReadByAddress ? part.Name : null;
    }

    private static bool Empties(WovenMethod method, int index) =>
        method.Flow.ConsumerOf(index) is int consumer && method.CalledAt(consumer)?.Name is "Clear" or "Reset" or "Restart" or "SetLength" or "set_Length";

    private static bool ComparesForEquality(WovenMethod method, int index)
    {
        ILOpCode code = method.Code[index].Code;
        ILOpCode longForm = code.IsBranch() ? code.GetLongBranch() : code;
        return longForm is ILOpCode.Brtrue or ILOpCode.Brfalse or ILOpCode.Beq or ILOpCode.Bne_un or ILOpCode.Ceq or ILOpCode.Cgt_un
            || method.CalledAt(index)?.Name is "op_Equality" or "op_Inequality";
    }

    /// <summary>Says whether a later instruction assigns that same variable to the field. A constant is rather a state that is tested for.</summary>
    private static bool IsThenAssigned(WovenMethod method, int read, Operand compared)
    {
        FieldAccess write = method.AccessAt(read)! with { Act = Act.Write };
        Variable variable = VariableOf(method, compared);
        return variable != default
            && method.Indexes.Skip(read).Any(index => method.AccessAt(index) == write && VariableOf(method, method.Flow.OperandsOf(index)[1]) == variable);
    }

    private static Variable VariableOf(WovenMethod method, Operand operand) =>
        operand.Source is int source ? new(method.Code[source].LoadedLocal, method.Code[source].LoadedArgument, method.AccessAt(source)) : default;

    /// <summary>Is equal for all the loads of one local, argument or field, and the default for anything else.</summary>
    private readonly record struct Variable(int? Local, int? Argument, FieldAccess? Field);
}
