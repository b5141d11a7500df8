using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Collections.Immutable;
using System.IO;
using System.Linq;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;
using System.Reflection.PortableExecutable;

namespace Etctl.Rewriting;

/// <summary>A line of a source file. The default is no line at all.</summary>
internal readonly record struct SourceLine(string? File, int Number);

internal sealed record MethodLines(List<(int Offset, SourceLine Line)> Starts)
{
    /// <summary>Finds the last line that begins at or before an offset, or else the method's first.</summary>
    public SourceLine At(int offset)
    {
        int last = Starts.FindLastIndex(start => start.Offset <= offset);
        return Starts.Count == 0 ? default : Starts[Math.Max(last, 0)].Line;
    }
}

/// <summary>An assembly's portable PDB, which ties its instructions to source lines.</summary>
internal sealed class Symbols
{
    // The provider owns the memory that its reader points into, so it must live as long.
    private readonly MetadataReaderProvider provider;
    private readonly ConcurrentDictionary<DocumentHandle, string> files = new();

    private Symbols(MetadataReaderProvider provider) => this.provider = provider;

    private MetadataReader Pdb => provider.GetMetadataReader();

    /// <summary>Opens the given PDB, or else an embedded one. Returns null unless it is portable, and of this very build.</summary>
    public static Symbols? Open(PEReader assembly, byte[]? pdb)
    {
        try
        {
            foreach (DebugDirectoryEntry entry in assembly.ReadDebugDirectory())
            {
                if (entry.Type == DebugDirectoryEntryType.EmbeddedPortablePdb)
                {
                    return new Symbols(assembly.ReadEmbeddedPortablePdbDebugDirectoryData(entry));
                }

                if (pdb != null && entry.IsPortableCodeView)
                {
                    var symbols = new Symbols(MetadataReaderProvider.FromPortablePdbImage(ImmutableArray.Create(pdb)));
                    if (symbols.Id.Guid == assembly.ReadCodeViewDebugDirectoryData(entry).Guid)
                    {
                        return symbols;
                    }
                }
            }

            return null;
        }
        catch (BadImageFormatException)
        {
            return null;
        }
    }

    /// <summary>Reads the PDB that lies beside an assembly, if there is one.</summary>
    public static byte[]? ReadBeside(string assemblyPath)
    {
        string path = Path.ChangeExtension(assemblyPath, ".pdb");
        return File.Exists(path) ? File.ReadAllBytes(path) : null;
    }

    private BlobContentId Id => new(Pdb.DebugMetadataHeader!.Id);

    /// <summary>Lists where a method's lines begin, in the order of its code.</summary>
    public MethodLines LinesOf(MethodDefinitionHandle method)
    {
        var starts = new List<(int, SourceLine)>();
        foreach (SequencePoint point in Pdb.GetMethodDebugInformation(method).GetSequencePoints())
        {
            if (!point.IsHidden)
            {
                starts.Add((point.Offset, new SourceLine(FileOf(point.Document), point.StartLine)));
            }
        }

        return new MethodLines(starts);
    }

    public SourceLine LineAt(MethodDefinitionHandle method, int offset) => LinesOf(method).At(offset);

    /// <summary>
    /// Writes a PDB whose lines follow the moved instructions, so that the game's own stack traces stay right.
    /// It holds files and lines only.
    /// </summary>
    public byte[] RewriteFor(AssemblyImage image)
    {
        var builder = new MetadataBuilder();
        foreach (DocumentHandle document in Pdb.Documents)
        {
            builder.AddDocument(builder.GetOrAddDocumentName(FileOf(document)), default, default, default);
        }

        foreach (MethodDebugInformationHandle handle in Pdb.MethodDebugInformation)
        {
            MethodDebugInformation method = Pdb.GetMethodDebugInformation(handle);
            byte[] points = Pdb.GetBlobBytes(method.SequencePointsBlob);
            if (points.Length > 0 && image.MovedOffsets.TryGetValue(handle.ToDefinitionHandle(), out int[]? moved))
            {
                points = MovePoints(method, points, moved);
            }

            builder.AddMethodDebugInformation(method.Document, builder.GetOrAddBlob(points));
        }

        var file = new BlobBuilder();
        new PortablePdbBuilder(builder, image.Tables.RowCounts.ToImmutableArray(), default, _ => Id).Serialize(file);
        return file.ToArray();
    }

    private string FileOf(DocumentHandle document) => files.GetOrAdd(document, unknown => Pdb.GetString(Pdb.GetDocument(unknown).Name));

    /// <summary>Copies a "sequence points blob" of the portable PDB format, with new offsets.</summary>
    private byte[] MovePoints(MethodDebugInformation method, byte[] points, int[] moved)
    {
        BlobReader reader = Pdb.GetBlobReader(method.SequencePointsBlob);
        var result = new BlobBuilder();
        int CopyNumber()
        {
            int start = reader.Offset;
            int number = reader.ReadCompressedInteger();
            result.WriteBytes(points, start, reader.Offset - start);
            return number;
        }

        CopyNumber(); // the signature of the locals
        if (method.Document.IsNil)
        {
            CopyNumber(); // the first of several files
        }

        int? previous = null;
        while (reader.RemainingBytes > 0)
        {
            int step = reader.ReadCompressedInteger();
            if (step == 0 && previous != null)
            {
                result.WriteCompressedInteger(0);
                CopyNumber(); // the next file
                continue;
            }

            int offset = (previous ?? 0) + step;
            result.WriteCompressedInteger(moved[offset] - (previous is int last ? moved[last] : 0));
            previous = offset;
            int lines = CopyNumber();
            int columns = CopyNumber();
            if (lines != 0 || columns != 0)
            {
                CopyNumber(); // the first line
                CopyNumber(); // the first column
            }
        }

        return result.ToArray();
    }
}
