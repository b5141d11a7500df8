using System.Linq;
using Etctl.Checking;
using Etctl.Rewriting;
using static Etctl.Rewriting.Snippets;

namespace Etctl.Weaving;

/// <summary>A read of an entity from a struct that an async method was given, as an event is, and that it never changes.</summary>
/// <param name="Name">Is such as "args.Unit".</param>
/// <param name="Load">Makes the same read anywhere in the method.</param>
internal sealed record StructRead(string Name, Snippet Load);

internal static class StructParameters
{
    /// <summary>Gives null unless the instruction is a <see cref="StructRead"/>.</summary>
    public static StructRead? ReadAt(WovenMethod method, int index)
    {
        if (!method.Shape.IsCoroutine || method.AccessAt(index) is not { Act: Act.Read, HoldsEntity: true } member || method.Assembly.Classes.IsClass(member.Owner))
        {
            return null;
        }

        if (method.Flow.OperandsOf(index)[0].Source is not int outer || method.AccessAt(outer) is not FieldAccess parameter
            || parameter.Owner != method.Shape.Type || method.Indexes.Any(other => MayChange(method, other, parameter)))
        {
            return null;
        }

        Snippet load = Argument(0) + Repeat(method.Code[outer]) + Repeat(method.Code[index]);
        return new StructRead($"{parameter.Name}.{member.Name}", load);
    }

    private static Snippet Repeat(Instruction instruction) => WithToken(instruction.Code, instruction.Operand);

    /// <summary>Says whether an instruction can change which entities a field of the state machine holds.</summary>
    private static bool MayChange(WovenMethod method, int index, FieldAccess field)
    {
        if (method.AccessAt(index) is not FieldAccess access || access.Owner != field.Owner || access.Name != field.Name || access.Act == Act.Read)
        {
            return false;
        }

        FieldAccess? member = access.Act == Act.Address && method.Flow.ConsumerOf(index) is int consumer ? method.AccessAt(consumer) : null;
        return member == null || (member.HoldsEntity && member.Act != Act.Read);
    }
}
