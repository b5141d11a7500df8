using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Reflection.Metadata;
using Etctl.Checking;
using Etctl.Recording;
using Etctl.Rewriting;
using static Etctl.Rewriting.Snippets;

namespace Etctl.Weaving;

/// <summary>An instruction that reaches a field, or calls an automatic property, which counts as one.</summary>
/// <param name="Act">Read, Write or Address.</param>
internal sealed record FieldAccess(string Owner, string Name, Act Act, bool HoldsEntity);

/// <summary>One method that is being woven, with what its instructions do. They are named by their index.</summary>
internal sealed class WovenMethod
{
    private readonly MethodDefinitionHandle handle;
    private readonly Dictionary<Operand, int> copies = new();
    private string? name;
    private MethodLines? lines;
    private DataFlow? flow;
    private FieldAccess?[]? accesses;
    private HashSet<int>? changedArguments;

    public WovenMethod(WovenAssembly assembly, MethodDefinitionHandle handle, MethodShape shape, MethodEditor editor)
    {
        this.handle = handle;
        Assembly = assembly;
        Shape = shape;
        Editor = editor;
    }

    public WovenAssembly Assembly { get; }

    public MethodShape Shape { get; }

    public MethodEditor Editor { get; }

    public IReadOnlyList<Instruction> Code => Editor.Instructions;

    public IEnumerable<int> Indexes => Enumerable.Range(0, Code.Count);

    public string Name => name ??= Names.OfMethod(Shape.Type, Shape.Name);

    public DataFlow Flow => flow ??= new DataFlow(Code, Editor.Body, Assembly.SignatureOf);

    private bool IsStatic => Shape.Attributes.HasFlag(MethodAttributes.Static);

    public SourceLine LineOf(int index)
    {
        lines ??= Assembly.Symbols?.LinesOf(handle);
        return lines?.At(Code[index].Start) ?? default;
    }

    /// <summary>Describes an instruction for the checks. It has a number once it is given to <see cref="Spots.Add"/>.</summary>
    public Spot SpotAt(int index) => new(Name, LineOf(index));

    /// <summary>Gives what an instruction calls, or null.</summary>
    public Member? CalledAt(int index) => Code[index].IsCall ? Assembly.MemberOf(Code[index]) : null;

    /// <summary>Says whether a call takes the address of its object, which may be a struct.</summary>
    public bool IsConstrained(int index) => index > 0 && Code[index - 1].Code == ILOpCode.Constrained;

    public FieldAccess? AccessAt(int index)
    {
        accesses ??= Indexes.Select(FindAccess).ToArray();
        return accesses[index];
    }

    /// <summary>Says whether an argument is declared as an entity.</summary>
    public bool TakesEntity(int argument)
    {
        int parameter = IsStatic ? argument : argument - 1;
        return parameter < 0 ? Assembly.Classes.IsEntity(Shape.Type) : Assembly.IsEntity(Shape.Signature.Parameters[parameter]);
    }

    /// <summary>Says whether an argument stays what the caller has given.</summary>
    public bool Keeps(int argument)
    {
        changedArguments ??= Code.Select(instruction => instruction.ChangedArgument).OfType<int>().ToHashSet();
        return !changedArguments.Contains(argument);
    }

    public bool IsThis(Operand operand) => operand.Source is int source && Code[source].LoadedArgument == 0 && !IsStatic;

    /// <summary>Gives code that loads one of an instruction's operands again, just before that. It must be an object.</summary>
    public Snippet LoadOperand(int index, int position)
    {
        Operand[] operands = Flow.OperandsOf(index);
        return position == operands.Length - 1 ? Duplicate : Load(CopyOf(operands[position]));
    }

    /// <summary>Gives a local that an object is copied to as it is produced, or null if it has no producer.</summary>
    public int? CopyOf(Operand operand)
    {
        if (operand.Producers.Length == 0)
        {
            return null;
        }

        if (!copies.TryGetValue(operand, out int local))
        {
            local = Editor.AddLocal(Signature.Object);
            copies.Add(operand, local);
            Array.ForEach(operand.Producers, producer => Editor.InsertAfter(producer, Duplicate + Store(local)));
        }

        return local;
    }

    private FieldAccess? FindAccess(int index) => Code[index].Code switch
    {
        ILOpCode.Ldfld => OfField(Code[index], Act.Read),
        ILOpCode.Ldflda => OfField(Code[index], Act.Address),
        ILOpCode.Stfld => OfField(Code[index], Act.Write),
        ILOpCode.Call or ILOpCode.Callvirt when !IsConstrained(index) => OfProperty(Code[index]),
        _ => null,
    };

    private FieldAccess OfField(Instruction instruction, Act act)
    {
        Member field = Assembly.MemberOf(instruction);
        byte[] type = Assembly.Metadata.GetBlobBytes(field.Signature)[1..];
        return new FieldAccess(field.Type, Names.OfField(field.Name), act, Assembly.IsEntity(type));
    }

    private FieldAccess? OfProperty(Instruction call)
    {
        Member method = Assembly.MemberOf(call);
        if (Names.OfAccessor(method.Name) is not string property || !Assembly.Classes.HasAutomaticProperty(method.Type, property))
        {
            return null;
        }

        Signature signature = Assembly.SignatureOf(call);
        if (!signature.HasThis)
        {
            return null;
        }

        return signature.HasResult
            ? new FieldAccess(method.Type, property, Act.Read, Assembly.IsEntity(signature.Result))
            : new FieldAccess(method.Type, property, Act.Write, Assembly.IsEntity(signature.Parameters[0]));
    }
}
