using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;

namespace Etctl.Rewriting;

/// <summary>Writes a few instructions, which may branch only among themselves. Snippets are joined with +.</summary>
internal delegate void Snippet(InstructionEncoder code);

/// <summary>The snippets that the others are made of.</summary>
internal static class Snippets
{
    public static readonly Snippet Duplicate = code => code.OpCode(ILOpCode.Dup);
    public static readonly Snippet Discard = code => code.OpCode(ILOpCode.Pop);
    public static readonly Snippet Null = code => code.OpCode(ILOpCode.Ldnull);

    public static Snippet Argument(int index) => code => code.LoadArgument(index);

    public static Snippet Number(int value) => code => code.LoadConstantI4(value);

    /// <summary>Loads null in place of a local that there is not.</summary>
    public static Snippet Load(int? local) => local is int index ? code => code.LoadLocal(index) : Null;

    public static Snippet Store(int local) => code => code.StoreLocal(local);

    public static Snippet WithToken(ILOpCode operation, int token) => code =>
    {
        code.OpCode(operation);
        code.Token(token);
    };

    /// <summary>Runs a snippet only if the reference on top of the stack is null, and leaves that there.</summary>
    public static Snippet IfNull(Snippet then) => Duplicate + Skip(ILOpCode.Brtrue, then);

    /// <summary>Runs a snippet only if a local is not null.</summary>
    public static Snippet IfSet(int local, Snippet then) => Load(local) + Skip(ILOpCode.Brfalse, then);

    private static Snippet Skip(ILOpCode branch, Snippet then) => code =>
    {
        var skipped = new InstructionEncoder(new BlobBuilder());
        then(skipped);
        code.OpCode(branch);
        code.CodeBuilder.WriteInt32(skipped.Offset);
        then(code);
    };
}
