using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;
using System.Reflection.PortableExecutable;
using System.Text;

namespace Etctl.Rewriting;

/// <summary>
/// An assembly that is being changed in memory. It only grows: new method bodies and a new copy of
/// the metadata go at the end of the last section, so every old token and address stays valid.
/// The file's layout is in ECMA-335, II.24 and II.25.
/// </summary>
internal sealed class AssemblyImage
{
    private const string TableStream = "#~";
    private const string StringStream = "#Strings";
    private const string BlobStream = "#Blob";

    private readonly PEReader original;
    private readonly byte[] rootHeader;
    private readonly Dictionary<string, List<byte>> streams = new();
    private readonly BlobBuilder appendix = new();
    private readonly Dictionary<MethodDefinitionHandle, int[]> movedOffsets = new();

    /// <exception cref="NotSupportedException">Its message names the format, and missing.go has the words for that.</exception>
    public AssemblyImage(PEReader original)
    {
        if (original.PEHeaders.CorHeader!.ManagedNativeHeaderDirectory.Size != 0)
        {
            throw new NotSupportedException("ReadyToRun");
        }

        this.original = original;
        Metadata = original.GetMetadataReader();
        rootHeader = ReadStreams(original.GetMetadata());
        List<byte> tables = streams.GetValueOrDefault(TableStream) ?? throw new NotSupportedException("Uncompressed");
        Tables = new MetadataTables(tables.ToArray());
    }

    /// <summary>The metadata as it was, without what has been added.</summary>
    public MetadataReader Metadata { get; }

    public MetadataTables Tables { get; }

    /// <summary>For each changed method, the new offset of the instruction at each old offset.</summary>
    public IReadOnlyDictionary<MethodDefinitionHandle, int[]> MovedOffsets => movedOffsets;

    private SectionHeader LastSection => original.PEHeaders.SectionHeaders.Last();

    private int NextAddress => LastSection.VirtualAddress + LastSection.SizeOfRawData + appendix.Count;

    /// <summary>Refers to a class of an unsigned assembly, and returns the token.</summary>
    public int ImportType(Type type)
    {
        const int AssemblyRefTag = 2;
        int assemblyName = AddString(type.Assembly.GetName().Name!);
        int assembly = Tables.Add(TableIndex.AssemblyRef, 0, 0, 0, 0, 0, 0, assemblyName, 0, 0);
        int scope = (RowOf(assembly) << 2) | AssemblyRefTag;
        return Tables.Add(TableIndex.TypeRef, scope, AddString(type.Name), AddString(type.Namespace!));
    }

    /// <summary>Refers to a static method of an imported type, and returns the token.</summary>
    public int ImportMethod(int type, string name, Signature signature)
    {
        const int TypeRefTag = 1;
        int owner = (RowOf(type) << 3) | TypeRefTag;
        return Tables.Add(TableIndex.MemberRef, owner, AddString(name), AddBlob(signature.EncodeStatic()));
    }

    /// <summary>Refers to a field of a generic class with its arguments, and returns the token.</summary>
    public int ImportField(TypeSpecificationHandle type, string name, byte[] fieldType)
    {
        const int TypeSpecTag = 4;
        int owner = (MetadataTokens.GetRowNumber(type) << 3) | TypeSpecTag;
        return Tables.Add(TableIndex.MemberRef, owner, AddString(name), AddBlob(fieldType.Prepend((byte)SignatureKind.Field).ToArray()));
    }

    /// <summary>Gives a token to a type from a signature, so that an instruction can name it.</summary>
    public int AddTypeToken(byte[] type) => Tables.Add(TableIndex.TypeSpec, AddBlob(type));

    public int AddLocalsToken(byte[] locals) => Tables.Add(TableIndex.StandAloneSig, AddBlob(locals));

    public int AddString(string text)
    {
        List<byte> heap = streams[StringStream];
        int start = heap.Count;
        heap.AddRange(Encoding.UTF8.GetBytes(text + "\0"));
        return start;
    }

    public int AddBlob(byte[] content)
    {
        var blob = new BlobBuilder();
        blob.WriteCompressedInteger(content.Length);
        blob.WriteBytes(content);
        List<byte> heap = streams[BlobStream];
        int start = heap.Count;
        heap.AddRange(blob.ToArray());
        return start;
    }

    public void ReplaceBody(MethodDefinitionHandle method, BlobBuilder body, int[] newOffsets)
    {
        appendix.Align(4);
        Tables.SetBodyAddress(method, NextAddress);
        body.WriteContentTo(appendix);
        movedOffsets[method] = newOffsets;
    }

    /// <summary>Returns the new file. Nothing can be added afterwards.</summary>
    public byte[] Save()
    {
        appendix.Align(4);
        int metadataAddress = NextAddress;
        AppendMetadata();
        var metadata = new DirectoryEntry(metadataAddress, NextAddress - metadataAddress);
        appendix.Align(original.PEHeaders.PEHeader!.FileAlignment);

        int kept = LastSection.PointerToRawData + LastSection.SizeOfRawData;
        byte[] file = new byte[kept + appendix.Count];
        original.GetEntireImage().GetContent(0, kept).CopyTo(file);
        appendix.ToArray().CopyTo(file, kept);
        UpdateHeaders(file, metadata);
        return file;
    }

    private static int RowOf(int token) => token & 0xffffff;

    private static int Align(int size, int unit) => (size + unit - 1) / unit * unit;

    /// <summary>Copies the streams, and returns all that comes before the list of them.</summary>
    private byte[] ReadStreams(PEMemoryBlock block)
    {
        const int VersionLengthOffset = 12;
        BlobReader reader = block.GetReader();
        reader.Offset = VersionLengthOffset;
        int versionLength = reader.ReadInt32();
        reader.Offset += versionLength + sizeof(ushort);
        int count = reader.ReadUInt16();
        byte[] header = block.GetContent(0, reader.Offset).ToArray();
        for (int i = 0; i < count; i++)
        {
            int start = reader.ReadInt32();
            int size = reader.ReadInt32();
            string name = reader.ReadUTF8(reader.IndexOf(0));
            reader.ReadByte();
            reader.Align(4);
            streams[name] = block.GetContent(start, size).ToList();
        }

        return header;
    }

    private void AppendMetadata()
    {
        int stringBytes = Align(streams[StringStream].Count, 4);
        int blobBytes = Align(streams[BlobStream].Count, 4);
        streams[TableStream] = Tables.Save(stringBytes, blobBytes).ToList();

        appendix.WriteBytes(rootHeader);
        int start = rootHeader.Length + streams.Keys.Sum(name => (2 * sizeof(int)) + Align(name.Length + 1, 4));
        foreach ((string name, List<byte> content) in streams)
        {
            int size = Align(content.Count, 4);
            appendix.WriteInt32(start);
            appendix.WriteInt32(size);
            appendix.WriteUTF8(name + "\0");
            appendix.Align(4);
            start += size;
        }

        foreach (List<byte> content in streams.Values)
        {
            appendix.WriteBytes(content.ToArray());
            appendix.Align(4);
        }
    }

    private void UpdateHeaders(byte[] file, DirectoryEntry metadata)
    {
        const int SectionHeaderSize = 40, VirtualSize = 8, RawSize = 16, Characteristics = 36;
        const int ImageSize = 56, MetadataAddress = 8, MetadataSize = 12;
        void Put(int offset, int value) => BitConverter.GetBytes(value).CopyTo(file, offset);

        PEHeaders headers = original.PEHeaders;
        int sections = headers.PEHeaderStartOffset + headers.CoffHeader.SizeOfOptionalHeader;
        int section = sections + (SectionHeaderSize * (headers.SectionHeaders.Length - 1));
        int size = LastSection.SizeOfRawData + appendix.Count;
        Put(section + VirtualSize, size);
        Put(section + RawSize, size);
        Put(section + Characteristics, (int)(LastSection.SectionCharacteristics & ~SectionCharacteristics.MemDiscardable));
        Put(headers.PEHeaderStartOffset + ImageSize, Align(NextAddress, headers.PEHeader!.SectionAlignment));
        Put(headers.CorHeaderStartOffset + MetadataAddress, metadata.RelativeVirtualAddress);
        Put(headers.CorHeaderStartOffset + MetadataSize, metadata.Size);
    }
}
