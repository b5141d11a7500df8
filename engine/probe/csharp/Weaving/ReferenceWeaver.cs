using System.Collections.Generic;
using System.Linq;
using System.Reflection.Metadata;
using Etctl.Checking;
using Etctl.Rewriting;
using static Etctl.Rewriting.Snippets;

namespace Etctl.Weaving;

/// <summary>
/// Follows references to entities through one method, for <see cref="References"/>. One that is an argument, or is loaded from
/// a field, gets a shadow: a local that is null unless the reference is older than its entity's present life. The shadow follows it
/// through casts and variables, into other fields, and into the methods that it is passed to.
/// </summary>
internal sealed class ReferenceWeaver
{
    private readonly WovenMethod method;
    private readonly int? coroutine;
    private readonly Dictionary<int, int> shadowsOfLoads = new();
    private readonly Dictionary<int, int> shadowsOfLocals = new();
    private readonly Dictionary<int, int> shadowsOfArguments = new();
    private readonly ILookup<int, Operand> storedInLocals;

    /// <param name="coroutine">The local that holds the <see cref="Coroutine"/> of an async method.</param>
    public ReferenceWeaver(WovenMethod method, int? coroutine)
    {
        this.method = method;
        this.coroutine = coroutine;

        // Nothing is known of a local whose address is taken.
        HashSet<int?> addressed = method.Code.Select(instruction => instruction.AddressedLocal).ToHashSet();
        storedInLocals = method.Indexes
            .Where(index => method.Code[index].StoredLocal is int local && !addressed.Contains(local))
            .ToLookup(index => method.Code[index].StoredLocal!.Value, index => method.Flow.OperandsOf(index)[0]);
        while (storedInLocals.FirstOrDefault(local => !shadowsOfLocals.ContainsKey(local.Key) && local.Any(HasShadow)) is { } next)
        {
            shadowsOfLocals.Add(next.Key, method.Editor.AddLocal(Signature.Object));
        }
    }

    private WovenAssembly Assembly => method.Assembly;

    public void Weave()
    {
        var passed = new List<(int To, int? Own)>();
        foreach (int index in method.Indexes)
        {
            if (method.Code[index].StoredLocal is int local && shadowsOfLocals.TryGetValue(local, out int shadow))
            {
                method.Editor.InsertBefore(index, Load(ShadowOf(method.Flow.OperandsOf(index)[0])) + Store(shadow));
            }
            else if (method.AccessAt(index) is FieldAccess access)
            {
                WeaveStore(index, access);
            }
            else if (method.CalledAt(index) is Member called && Assembly.Classes.Contains(called.Type) && Plumbing.IsChecked(called.Type))
            {
                foreach ((Operand argument, int parameter) in ArgumentsOf(index, called))
                {
                    WeaveLoan(index, argument, parameter);
                    passed.Add((parameter, ParameterOf(argument)));
                }
            }
        }

        NoteHandovers(passed);
    }

    /// <summary>Gives the local that holds an operand's shadow, if it has one.</summary>
    public int? ShadowOf(Operand operand)
    {
        if (operand.Source is not int source || !HasShadow(operand))
        {
            return null;
        }

        if (method.Code[source].LoadedLocal is int local)
        {
            return shadowsOfLocals[local];
        }

        if (method.Code[source].LoadedArgument is int argument)
        {
            return ShadowOfArgument(argument);
        }

        if (!shadowsOfLoads.TryGetValue(source, out int shadow))
        {
            shadow = method.Editor.AddLocal(Signature.Object);
            shadowsOfLoads.Add(source, shadow);
            Snippet loaded = Assembly.Call(nameof(Hooks.Loaded), Signature.Object, Signature.Object, Signature.Object, Signature.Int32);
            method.Editor.InsertAfter(source, Duplicate + LoadHolder(source) + SpotOfField(source) + loaded + Store(shadow));
        }

        return shadow;
    }

    public bool HasShadow(Operand operand)
    {
        if (operand.Source is not int source)
        {
            return false;
        }

        return method.Code[source] switch
        {
            { LoadedLocal: int local } => shadowsOfLocals.ContainsKey(local),
            { LoadedArgument: int argument } => method.TakesEntity(argument) && method.Keeps(argument),
            _ => method.AccessAt(source) is { Act: Act.Read } access && (IsFollowed(access) || StructParameters.ReadAt(method, source) != null),
        };
    }

    /// <summary>Gives the argument that an operand is, directly or through one variable, if the method never changes that.</summary>
    public int? ArgumentOf(Operand operand)
    {
        int? argument = SourceBehindVariable(operand) is int source ? method.Code[source].LoadedArgument : null;
        return argument != null && method.Keeps(argument.Value) ? argument : null;
    }

    /// <summary>Is <see cref="ArgumentOf"/>, as <see cref="Loans"/> numbers that.</summary>
    public int? ParameterOf(Operand operand) => ArgumentOf(operand) is int argument ? ParameterAt(argument) : null;

    /// <summary>Names the field that an operand has just been loaded from, unless that is a variable of the programmer's.</summary>
    public string? FieldOf(Operand operand) =>
        SourceBehindVariable(operand) is int source && method.AccessAt(source) is FieldAccess access ? NameOf(access) : null;

    private static string? NameOf(FieldAccess access) => access.Owner.Contains('<') ? null : $"{access.Owner}.{access.Name}";

    private int ParameterAt(int argument) => Loans.Parameter(method.Shape.Name, method.Shape.Signature.Parameters.Count, argument);

    private int ShadowOfArgument(int argument)
    {
        if (!shadowsOfArguments.TryGetValue(argument, out int shadow))
        {
            shadow = method.Editor.AddLocal(Signature.Object);
            shadowsOfArguments.Add(argument, shadow);
            Snippet borrow = Assembly.Call(nameof(Hooks.Borrow), Signature.Object, Signature.Object, Signature.Int32);
            method.Editor.Prologue += Argument(argument) + Number(ParameterAt(argument)) + borrow + Store(shadow);
        }

        return shadow;
    }

    /// <summary>Looks through a variable that is assigned only once.</summary>
    private int? SourceBehindVariable(Operand operand) =>
        operand.Source is int load && method.Code[load].LoadedLocal is int local && storedInLocals[local].Count() == 1
            ? storedInLocals[local].First().Source
            : operand.Source;

    private bool IsHoisted(FieldAccess access) => coroutine != null && access.Owner == method.Shape.Type;

    /// <summary>A state machine is filled in before its coroutine exists, so <see cref="Hooks.Given"/> sees to its parameters.</summary>
    private bool IsFollowed(FieldAccess access) =>
        access.HoldsEntity && access.Owner != "ET.Entity"
        && (IsHoisted(access) || (Assembly.Classes.IsClass(access.Owner) && !Assembly.Classes.IsStateMachine(access.Owner)));

    private Snippet LoadHolder(int index)
    {
        bool isOfCoroutine = IsHoisted(method.AccessAt(index)!) || StructParameters.ReadAt(method, index) != null;
        return Load(isOfCoroutine ? coroutine : method.CopyOf(method.Flow.OperandsOf(index)[0]));
    }

    private Snippet SpotOfField(int index)
    {
        FieldAccess access = method.AccessAt(index)!;
        string member = StructParameters.ReadAt(method, index)?.Name ?? access.Name;
        return Number(Spots.Add(method.SpotAt(index) with { Member = member, Holder = NameOf(access) }));
    }

    private void WeaveStore(int index, FieldAccess access)
    {
        bool fillsStateMachine = access is { Act: Act.Write, HoldsEntity: true } && !IsHoisted(access) && Assembly.Classes.IsStateMachine(access.Owner);
        if (fillsStateMachine && ShadowOf(method.Flow.OperandsOf(index)[1]) is int shadow)
        {
            method.Editor.InsertBefore(index, Lend(shadow, Loans.Parameter(access.Owner, access.Name)));
        }

        if (!IsFollowed(access) || access.Act == Act.Read)
        {
            return;
        }

        if (access.Act == Act.Address)
        {
            Snippet forget = Assembly.Call(nameof(Hooks.Forget), Signature.Void, Signature.Object, Signature.Int32);
            method.Editor.InsertBefore(index, LoadHolder(index) + SpotOfField(index) + forget);
            return;
        }

        // This comes afterwards, so that it counts for more than the store inside a property.
        Operand value = method.Flow.OperandsOf(index)[1];
        Snippet stored = Assembly.Call(nameof(Hooks.Stored), Signature.Void, Signature.Object, Signature.Object, Signature.Object, Signature.Int32);
        method.Editor.InsertAfter(index, Load(method.CopyOf(value)) + LoadHolder(index) + Load(ShadowOf(value)) + SpotOfField(index) + stored);
    }

    /// <summary>Pairs the operands of a call with the parameters that they go to.</summary>
    private IEnumerable<(Operand Argument, int Parameter)> ArgumentsOf(int call, Member called)
    {
        int parameters = Assembly.SignatureOf(method.Code[call]).Parameters.Count;
        int first = method.Code[call].Code == ILOpCode.Newobj ? 1 : 0;
        return method.Flow.OperandsOf(call).Select((argument, position) => (argument, Loans.Parameter(called.Name, parameters, first + position)));
    }

    private void WeaveLoan(int call, Operand argument, int parameter)
    {
        if (ShadowOf(argument) is int shadow)
        {
            method.Editor.InsertBefore(call, Lend(shadow, parameter));
            method.Editor.InsertAfter(call, IfSet(shadow, Assembly.Call(nameof(Hooks.EndLoans), Signature.Void)));
        }
    }

    private Snippet Lend(int shadow, int parameter) =>
        IfSet(shadow, Load(shadow) + Number(parameter) + Assembly.Call(nameof(Hooks.Lend), Signature.Void, Signature.Object, Signature.Int32));

    /// <summary>A stack does not tell two calls of one method apart, so a parameter counts only if all its calls give it the same.</summary>
    private void NoteHandovers(List<(int To, int? Own)> passed)
    {
        foreach (IGrouping<int, int?> given in passed.Distinct().GroupBy(pass => pass.To, pass => pass.Own))
        {
            if (given.Count() == 1 && given.First() is int own)
            {
                Assembly.Facts.Handovers[(method.Name, given.Key)] = own;
            }
        }
    }
}
