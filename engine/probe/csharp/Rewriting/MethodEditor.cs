using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;

namespace Etctl.Rewriting;

/// <summary>
/// Collects changes to one method, and then writes its new body, whose shape is
/// <code>Prologue; try { try { body } catch when (Filter) { throw; } } finally { Finally; }</code>
/// </summary>
internal sealed class MethodEditor
{
    /// <summary>How many values a snippet may put on the stack.</summary>
    private const int SnippetStack = 4;

    private readonly AssemblyImage image;
    private readonly MethodDefinitionHandle method;
    private readonly MethodBodyBlock body;
    private readonly byte[] il;
    private readonly Dictionary<int, Snippet> before = new();
    private readonly Dictionary<int, Snippet> after = new();
    private readonly Dictionary<int, int> redirections = new();
    private readonly List<byte[]> newLocals = new();
    private readonly int oldLocalCount;
    private readonly byte[] oldLocals = Array.Empty<byte>();
    private int? resultLocal;

    public MethodEditor(AssemblyImage image, MethodDefinitionHandle method, MethodBodyBlock body)
    {
        this.image = image;
        this.method = method;
        this.body = body;
        il = body.GetILBytes()!;
        Instructions = Instruction.Decode(il);
        if (!body.LocalSignature.IsNil)
        {
            BlobReader reader = image.Metadata.GetBlobReader(image.Metadata.GetStandaloneSignature(body.LocalSignature).Signature);
            reader.ReadSignatureHeader();
            oldLocalCount = reader.ReadCompressedInteger();
            oldLocals = reader.ReadBytes(reader.RemainingBytes);
        }
    }

    public IReadOnlyList<Instruction> Instructions { get; }

    public MethodBodyBlock Body => body;

    public Snippet? Prologue { get; set; }

    /// <summary>Takes the exception from the stack, and leaves 0 there. It is used only with <see cref="Finally"/>.</summary>
    public Snippet? Filter { get; set; }

    public Snippet? Finally { get; set; }

    /// <summary>Adds a local variable, and returns its index.</summary>
    public int AddLocal(byte[] type)
    {
        newLocals.Add(type);
        return oldLocalCount + newLocals.Count - 1;
    }

    /// <summary>Puts code before the instruction with that index, and before its prefixes. Branches to it then go to that code.</summary>
    public void InsertBefore(int index, Snippet snippet)
    {
        while (index > 0 && Instructions[index - 1].IsPrefix)
        {
            index--;
        }

        int offset = Instructions[index].Start;
        before[offset] = before.GetValueOrDefault(offset) + snippet;
    }

    public void InsertAfter(int index, Snippet snippet)
    {
        int offset = Instructions[index].Start;
        after[offset] = after.GetValueOrDefault(offset) + snippet;
    }

    /// <summary>Makes a call go to a static method that takes the same values from the stack.</summary>
    public void Redirect(Instruction call, int token) => redirections.Add(call.Start, token);

    /// <summary>Gives the method its new body, if anything was changed.</summary>
    public void Save()
    {
        if (Prologue == null && Finally == null && before.Count == 0 && after.Count == 0 && redirections.Count == 0)
        {
            return;
        }

        Signature signature = Signature.Read(image.Metadata, image.Metadata.GetMethodDefinition(method).Signature);
        if (Finally != null && signature.HasResult)
        {
            resultLocal = AddLocal(signature.Result);
        }

        // Every branch is written in its long form, so a first draft finds all the final offsets.
        var layout = new Layout(il.Length);
        WriteCode(layout);
        BlobBuilder code = WriteCode(layout);
        BlobBuilder newBody = WriteBody(code, Regions(layout));

        // The prologue counts as part of the first line, since optimized code often gives its start for a later place.
        layout.Moved[0] = 0;
        image.ReplaceBody(method, newBody, layout.Moved);
    }

    private static void Branch(InstructionEncoder code, ILOpCode branch, int target)
    {
        code.OpCode(branch);
        code.CodeBuilder.WriteInt32(target - code.Offset - sizeof(int));
    }

    private BlobBuilder WriteCode(Layout layout)
    {
        var code = new InstructionEncoder(new BlobBuilder());
        Prologue?.Invoke(code);
        foreach (Instruction instruction in Instructions)
        {
            layout.Moved[instruction.Start] = code.Offset;
            before.GetValueOrDefault(instruction.Start)?.Invoke(code);
            WriteInstruction(code, instruction, layout);
            after.GetValueOrDefault(instruction.Start)?.Invoke(code);
        }

        layout.Moved[il.Length] = code.Offset;
        if (Finally != null)
        {
            WriteHandlers(code, Finally, layout);
        }

        return code.CodeBuilder;
    }

    private void WriteInstruction(InstructionEncoder code, Instruction instruction, Layout layout)
    {
        if (redirections.TryGetValue(instruction.Start, out int token))
        {
            code.OpCode(ILOpCode.Call);
            code.Token(token);
        }
        else if (instruction.Code == ILOpCode.Ret && Finally != null)
        {
            if (resultLocal is int result)
            {
                code.StoreLocal(result);
            }

            Branch(code, ILOpCode.Leave, layout.Exit);
        }
        else if (instruction.Code.IsBranch())
        {
            Branch(code, instruction.Code.GetLongBranch(), layout.Moved[instruction.Operand]);
        }
        else if (instruction.Code == ILOpCode.Switch)
        {
            int next = code.Offset + instruction.End - instruction.Start;
            int[] targets = instruction.SwitchTargets(il);
            code.OpCode(ILOpCode.Switch);
            code.CodeBuilder.WriteInt32(targets.Length);
            foreach (int target in targets)
            {
                code.CodeBuilder.WriteInt32(layout.Moved[target] - next);
            }
        }
        else
        {
            code.CodeBuilder.WriteBytes(il, instruction.Start, instruction.End - instruction.Start);
        }
    }

    private void WriteHandlers(InstructionEncoder code, Snippet final, Layout layout)
    {
        if (Filter != null)
        {
            Filter(code);
            code.OpCode(ILOpCode.Endfilter);
            layout.Catch = code.Offset;
            code.OpCode(ILOpCode.Pop);
            code.OpCode(ILOpCode.Rethrow);
        }

        layout.Finally = code.Offset;
        final(code);
        code.OpCode(ILOpCode.Endfinally);
        layout.Exit = code.Offset;
        if (resultLocal is int result)
        {
            code.LoadLocal(result);
        }

        code.OpCode(ILOpCode.Ret);
    }

    /// <summary>Lists the exception regions, inner ones first, as the runtime requires.</summary>
    private List<Region> Regions(Layout layout)
    {
        int[] moved = layout.Moved;
        List<Region> regions = body.ExceptionRegions.Select(old => new Region(
            old.Kind,
            moved[old.TryOffset]..moved[old.TryOffset + old.TryLength],
            moved[old.HandlerOffset]..moved[old.HandlerOffset + old.HandlerLength],
            old.Kind switch
            {
                ExceptionRegionKind.Catch => MetadataTokens.GetToken(old.CatchType),
                ExceptionRegionKind.Filter => moved[old.FilterOffset],
                _ => 0,
            })).ToList();
        if (Finally == null)
        {
            return regions;
        }

        if (Filter != null)
        {
            int filter = moved[il.Length];
            regions.Add(new Region(ExceptionRegionKind.Filter, moved[0]..filter, layout.Catch..layout.Finally, filter));
        }

        regions.Add(new Region(ExceptionRegionKind.Finally, moved[0]..layout.Finally, layout.Finally..layout.Exit, 0));
        return regions;
    }

    /// <summary>Writes a body in the "fat" format of ECMA-335, II.25.4.</summary>
    private BlobBuilder WriteBody(BlobBuilder code, List<Region> regions)
    {
        const int FatHeader = 0x3003, HasRegions = 0x08, ClearsLocals = 0x10, FatRegions = 0x41, RegionSize = 24;
        int flags = FatHeader | (regions.Count > 0 ? HasRegions : 0) | (body.LocalVariablesInitialized ? ClearsLocals : 0);
        var result = new BlobBuilder();
        result.WriteUInt16((ushort)flags);
        result.WriteUInt16((ushort)(body.MaxStack + SnippetStack));
        result.WriteInt32(code.Count);
        result.WriteInt32(LocalsToken());
        code.WriteContentTo(result);
        if (regions.Count == 0)
        {
            return result;
        }

        result.Align(4);
        int size = sizeof(int) + (RegionSize * regions.Count);
        result.WriteInt32(FatRegions | (size << 8));
        foreach (Region region in regions)
        {
            result.WriteInt32((int)region.Kind);
            result.WriteInt32(region.Try.Start.Value);
            result.WriteInt32(region.Try.End.Value - region.Try.Start.Value);
            result.WriteInt32(region.Handler.Start.Value);
            result.WriteInt32(region.Handler.End.Value - region.Handler.Start.Value);
            result.WriteInt32(region.TypeOrFilter);
        }

        return result;
    }

    private int LocalsToken()
    {
        if (newLocals.Count == 0)
        {
            return body.LocalSignature.IsNil ? 0 : MetadataTokens.GetToken(body.LocalSignature);
        }

        var locals = new BlobBuilder();
        locals.WriteByte((byte)SignatureKind.LocalVariables);
        locals.WriteCompressedInteger(oldLocalCount + newLocals.Count);
        locals.WriteBytes(oldLocals);
        foreach (byte[] type in newLocals)
        {
            locals.WriteBytes(type);
        }

        return image.AddLocalsToken(locals.ToArray());
    }

    private readonly record struct Region(ExceptionRegionKind Kind, Range Try, Range Handler, int TypeOrFilter);

    /// <summary>The offsets of things in the new code.</summary>
    private sealed class Layout
    {
        public Layout(int oldLength) => Moved = new int[oldLength + 1];

        /// <summary>Indexed by the old offset of an instruction, or of the end.</summary>
        public int[] Moved { get; }

        public int Catch { get; set; }

        public int Finally { get; set; }

        public int Exit { get; set; }
    }
}
