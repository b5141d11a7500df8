using System.Linq;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;
using Etctl.Checking;
using Etctl.Rewriting;
using static Etctl.Rewriting.Snippets;

namespace Etctl.Weaving;

/// <summary>Makes async methods say when they run and when they wait.</summary>
internal static class CoroutineWeaver
{
    /// <summary>The field that each state machine is given, for its <see cref="Coroutine"/>.</summary>
    public const string SlotName = "etctlProbeCoroutine";

    /// <summary>Takes a state machine's MoveNext. Returns the local that holds its coroutine.</summary>
    public static int Wrap(WovenMethod method, TypeDefinitionHandle machine)
    {
        WovenAssembly assembly = method.Assembly;
        bool isPlumbing = IsPlumbing(method, machine);
        int coroutine = method.Editor.AddLocal(Signature.Object);
        Snippet slot = Argument(0) + WithToken(ILOpCode.Ldflda, SlotOf(method, machine));
        Snippet enter = assembly.Call(nameof(Hooks.EnterCoroutine), Signature.Object, Signature.ObjectByReference, Signature.Int32);
        method.Editor.Prologue = slot + Number(Spots.Add(method.SpotAt(0) with { IsPlumbing = isPlumbing })) + enter + Store(coroutine);
        method.Editor.Finally = assembly.Call(nameof(Hooks.LeaveCoroutine), Signature.Void);
        WeaveParameters(method, coroutine);
        foreach (int index in method.Indexes.Where(index => method.CalledAt(index)?.Name is "AwaitUnsafeOnCompleted" or "AwaitOnCompleted"))
        {
            Snippet spot = Number(Spots.Add(method.SpotAt(index) with { IsPlumbing = isPlumbing }));
            method.Editor.InsertBefore(index, spot + assembly.Call(nameof(Hooks.Suspend), Signature.Void, Signature.Int32));
        }

        return coroutine;
    }

    /// <summary>Marks each <c>.Coroutine()</c>, by which any method lets a task run on without awaiting it.</summary>
    public static void WeaveSpawns(WovenMethod method)
    {
        foreach (int index in method.Indexes.Where(index => method.CalledAt(index) is { Name: "Coroutine" } called && Plumbing.IsTask(called.Type)))
        {
            Snippet spawn = method.Assembly.Call(nameof(Hooks.Spawn), Signature.Void, Signature.Int32);
            method.Editor.InsertBefore(index, Number(Spots.Add(method.SpotAt(index))) + spawn);
        }
    }

    /// <summary>ET's own waits for timers, locks and notices, and those of the abstract bases of handlers, tell a programmer nothing.</summary>
    private static bool IsPlumbing(WovenMethod method, TypeDefinitionHandle machine)
    {
        MetadataReader metadata = method.Assembly.Metadata;
        TypeDefinitionHandle owner = metadata.GetTypeDefinition(machine).GetDeclaringType();
        return Plumbing.OnlyWaits(method.Shape.Type)
            || (!owner.IsNil && metadata.IsAbstractClass(owner) && method.Name.Split('.')[^1] is "Handle" or "HandleAsync");
    }

    /// <summary>The code of a generic state machine names its fields through its type with arguments.</summary>
    private static int SlotOf(WovenMethod method, TypeDefinitionHandle machine)
    {
        MetadataReader metadata = method.Assembly.Metadata;
        int ownField = method.Indexes.First(index => method.AccessAt(index)?.Owner == method.Shape.Type);
        EntityHandle example = MetadataTokens.EntityHandle(method.Code[ownField].Operand);
        if (example.Kind != HandleKind.MemberReference)
        {
            return MetadataTokens.GetToken(metadata.GetTypeDefinition(machine).GetFields().Last());
        }

        var type = (TypeSpecificationHandle)metadata.GetMemberReference((MemberReferenceHandle)example).Parent;
        return method.Assembly.Image.ImportField(type, SlotName, Signature.Object);
    }

    /// <summary>Whichever of its fields hold entities as it starts are its parameters.</summary>
    private static void WeaveParameters(WovenMethod method, int coroutine)
    {
        var reads = method.Indexes.Where(index => method.AccessAt(index) is { Act: Act.Read, HoldsEntity: true } access && access.Owner == method.Shape.Type);
        foreach (int index in reads.DistinctBy(index => method.Code[index].Operand))
        {
            WeaveParameter(method, coroutine, method.AccessAt(index)!.Name, Argument(0) + WithToken(ILOpCode.Ldfld, method.Code[index].Operand));
        }

        foreach (StructRead read in method.Indexes.Select(index => StructParameters.ReadAt(method, index)).OfType<StructRead>().DistinctBy(read => read.Name))
        {
            WeaveParameter(method, coroutine, read.Name, read.Load);
        }
    }

    private static void WeaveParameter(WovenMethod method, int coroutine, string name, Snippet value)
    {
        Snippet spot = Number(Spots.Add(method.SpotAt(0) with { Member = name }));
        Snippet given = method.Assembly.Call(nameof(Hooks.Given), Signature.Void, Signature.Object, Signature.Object, Signature.Int32, Signature.Int32);
        method.Editor.Prologue += value + Load(coroutine) + Number(Loans.Parameter(method.Shape.Type, name)) + spot + given;
    }
}
