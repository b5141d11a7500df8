using System;
using System.Collections.Generic;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;
using Etctl.Checking;
using Etctl.Rewriting;

namespace Etctl.Weaving;

/// <summary>What all the weaving of one assembly shares: its names and lines, and its references to the hooks.</summary>
internal sealed class WovenAssembly
{
    private readonly int hooksType;
    private readonly Dictionary<string, int> hooks = new();
    private readonly Dictionary<int, Member> members = new();
    private readonly Dictionary<BlobHandle, Signature> signatures = new();

    public WovenAssembly(AssemblyImage image, Symbols? symbols, GameClasses classes)
    {
        Image = image;
        Symbols = symbols;
        Classes = classes;
        hooksType = image.ImportType(typeof(Hooks));
        UsesEntityRefs = classes.Contains("ET.EntityRef`1") && !classes.Defines("ET.Entity");
    }

    public AssemblyImage Image { get; }

    public MetadataReader Metadata => Image.Metadata;

    public Symbols? Symbols { get; }

    public GameClasses Classes { get; }

    public MethodFacts Facts { get; } = new();

    /// <summary>Whether an EntityRef can give its code null. ET's core expects that, in loops that are too busy to check.</summary>
    public bool UsesEntityRefs { get; }

    /// <summary>Gives the method or the field that an instruction names.</summary>
    public Member MemberOf(Instruction instruction)
    {
        if (!members.TryGetValue(instruction.Operand, out Member? member))
        {
            member = Metadata.MemberOf(instruction.Operand);
            members.Add(instruction.Operand, member);
        }

        return member;
    }

    public Signature SignatureOf(Instruction call)
    {
        BlobHandle blob = call.Code == ILOpCode.Calli
            ? Metadata.GetStandaloneSignature((StandaloneSignatureHandle)MetadataTokens.EntityHandle(call.Operand)).Signature
            : MemberOf(call).Signature;
        if (!signatures.TryGetValue(blob, out Signature? signature))
        {
            signature = Signature.Read(Metadata, blob);
            signatures.Add(blob, signature);
        }

        return signature;
    }

    /// <summary>Takes a type from a signature.</summary>
    public bool IsEntity(byte[] type) => Classes.IsEntity(Metadata.TypeName(Signature.ClassOf(type)));

    /// <summary>Gives the token of one of the <see cref="Hooks"/>.</summary>
    public int Import(string hook, byte[] result, params byte[][] parameters)
    {
        var signature = new Signature(result, parameters);
        string key = hook + Convert.ToHexString(signature.EncodeStatic());
        if (!hooks.TryGetValue(key, out int token))
        {
            token = Image.ImportMethod(hooksType, hook, signature);
            hooks.Add(key, token);
        }

        return token;
    }

    /// <summary>Gives a call of one of the <see cref="Hooks"/>.</summary>
    public Snippet Call(string hook, byte[] result, params byte[][] parameters) => Snippets.WithToken(ILOpCode.Call, Import(hook, result, parameters));
}
