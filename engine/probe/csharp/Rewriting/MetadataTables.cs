using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Numerics;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;
using static System.Reflection.Metadata.Ecma335.TableIndex;

namespace Etctl.Rewriting;

/// <summary>
/// The tables of an assembly's metadata, as rows of numbers (ECMA-335, II.22 and II.24.2.6).
/// A column's width depends on the size of what it points into, so adding one row can change them all.
/// </summary>
internal sealed class MetadataTables
{
    private const int HeaderSize = 24;
    private const int HeapFlagsOffset = 6;
    private const int PresentTablesOffset = 8;
    private const int WideStrings = 1;
    private const int WideGuids = 2;
    private const int WideBlobs = 4;

    private static readonly Column Short = _ => false;
    private static readonly Column Int = _ => true;
    private static readonly Column Text = Heap(WideStrings);
    private static readonly Column Guid = Heap(WideGuids);
    private static readonly Column Blob = Heap(WideBlobs);
    private static readonly Column AnyType = RowOf(TypeDef, TypeRef, TypeSpec);
    private static readonly Column AnyMethod = RowOf(MethodDef, MemberRef);
    private static readonly Column Implementation = RowOf(TableIndex.File, AssemblyRef, TableIndex.ExportedType);

    // Three of its five tags are unused, but take their bits.
    private static readonly Column AttributeConstructor = RowOf(MethodDef, MethodDef, MethodDef, MemberRef, MemberRef);

    private static readonly Column AttributeOwner = RowOf(
        MethodDef, Field, TypeRef, TypeDef, Param, InterfaceImpl, MemberRef, TableIndex.Module, DeclSecurity, Property,
        Event, StandAloneSig, ModuleRef, TypeSpec, Assembly, AssemblyRef, TableIndex.File, TableIndex.ExportedType,
        TableIndex.ManifestResource, GenericParam, GenericParamConstraint, MethodSpec);

    // The tables that are left out are never written by a C# compiler.
    private static readonly Dictionary<TableIndex, Column[]> Schema = new()
    {
        [TableIndex.Module] = new[] { Short, Text, Guid, Guid, Guid },
        [TypeRef] = new[] { RowOf(TableIndex.Module, ModuleRef, AssemblyRef, TypeRef), Text, Text },
        [TypeDef] = new[] { Int, Text, Text, AnyType, RowOf(Field), RowOf(MethodDef) },
        [Field] = new[] { Short, Text, Blob },
        [MethodDef] = new[] { Int, Short, Short, Text, Blob, RowOf(Param) },
        [Param] = new[] { Short, Short, Text },
        [InterfaceImpl] = new[] { RowOf(TypeDef), AnyType },
        [MemberRef] = new[] { RowOf(TypeDef, TypeRef, ModuleRef, MethodDef, TypeSpec), Text, Blob },
        [TableIndex.Constant] = new[] { Short, RowOf(Field, Param, Property), Blob },
        [TableIndex.CustomAttribute] = new[] { AttributeOwner, AttributeConstructor, Blob },
        [FieldMarshal] = new[] { RowOf(Field, Param), Blob },
        [DeclSecurity] = new[] { Short, RowOf(TypeDef, MethodDef, Assembly), Blob },
        [ClassLayout] = new[] { Short, Int, RowOf(TypeDef) },
        [FieldLayout] = new[] { Int, RowOf(Field) },
        [StandAloneSig] = new[] { Blob },
        [EventMap] = new[] { RowOf(TypeDef), RowOf(Event) },
        [Event] = new[] { Short, Text, AnyType },
        [PropertyMap] = new[] { RowOf(TypeDef), RowOf(Property) },
        [Property] = new[] { Short, Text, Blob },
        [MethodSemantics] = new[] { Short, RowOf(MethodDef), RowOf(Event, Property) },
        [MethodImpl] = new[] { RowOf(TypeDef), AnyMethod, AnyMethod },
        [ModuleRef] = new[] { Text },
        [TypeSpec] = new[] { Blob },
        [ImplMap] = new[] { Short, RowOf(Field, MethodDef), Text, RowOf(ModuleRef) },
        [FieldRva] = new[] { Int, RowOf(Field) },
        [Assembly] = new[] { Int, Short, Short, Short, Short, Int, Blob, Text, Text },
        [AssemblyRef] = new[] { Short, Short, Short, Short, Int, Blob, Text, Text, Blob },
        [TableIndex.File] = new[] { Int, Text, Blob },
        [TableIndex.ExportedType] = new[] { Int, Int, Text, Text, Implementation },
        [TableIndex.ManifestResource] = new[] { Int, Int, Text, Implementation },
        [NestedClass] = new[] { RowOf(TypeDef), RowOf(TypeDef) },
        [GenericParam] = new[] { Short, Short, RowOf(TypeDef, MethodDef), Text },
        [MethodSpec] = new[] { AnyMethod, Blob },
        [GenericParamConstraint] = new[] { RowOf(GenericParam), AnyType },
    };

    private readonly byte[] header;
    private readonly List<int[]>[] tables = new List<int[]>[MetadataTokens.TableCount];

    /// <summary>Reads the stream called "#~".</summary>
    public MetadataTables(byte[] stream)
    {
        using var reader = new BinaryReader(new MemoryStream(stream));
        header = reader.ReadBytes(HeaderSize);
        long present = BitConverter.ToInt64(header, PresentTablesOffset);
        for (int table = 0; table < tables.Length; table++)
        {
            int count = ((present >> table) & 1) == 1 ? reader.ReadInt32() : 0;
            tables[table] = new List<int[]>(new int[count][]);
        }

        foreach (TableIndex table in Present())
        {
            bool[] widths = WideColumns(table);
            List<int[]> rows = tables[(int)table];
            for (int row = 0; row < rows.Count; row++)
            {
                rows[row] = Array.ConvertAll(widths, wide => wide ? reader.ReadInt32() : reader.ReadUInt16());
            }
        }
    }

    /// <summary>Says whether a column takes four bytes, and not two.</summary>
    private delegate bool Column(MetadataTables tables);

    public IEnumerable<int> RowCounts => tables.Select(rows => rows.Count);

    /// <summary>Gives a table to change. A token's row is its index plus one.</summary>
    public List<int[]> Rows(TableIndex table) => tables[(int)table];

    /// <summary>Appends a row, and returns its token. No other token changes.</summary>
    public int Add(TableIndex table, params int[] columns)
    {
        List<int[]> rows = tables[(int)table];
        rows.Add(columns);
        return ((int)table << 24) | rows.Count;
    }

    public void SetBodyAddress(MethodDefinitionHandle method, int address)
    {
        tables[(int)MethodDef][MetadataTokens.GetRowNumber(method) - 1][0] = address;
    }

    /// <summary>Writes the stream anew, for heaps of the given sizes.</summary>
    public byte[] Save(int stringBytes, int blobBytes)
    {
        if (stringBytes > ushort.MaxValue)
        {
            header[HeapFlagsOffset] |= WideStrings;
        }

        if (blobBytes > ushort.MaxValue)
        {
            header[HeapFlagsOffset] |= WideBlobs;
        }

        long present = Present().Sum(table => 1L << (int)table);
        BitConverter.GetBytes(present).CopyTo(header, PresentTablesOffset);

        var stream = new BlobBuilder();
        stream.WriteBytes(header);
        foreach (TableIndex table in Present())
        {
            stream.WriteInt32(tables[(int)table].Count);
        }

        foreach (TableIndex table in Present())
        {
            WriteRows(stream, table);
        }

        // Compilers end the stream with padding, and the runtime may read into it.
        stream.WriteInt32(0);
        return stream.ToArray();
    }

    private static Column Heap(int flag) => tables => (tables.header[HeapFlagsOffset] & flag) != 0;

    /// <summary>A row of one of the tables. The lowest bits say which.</summary>
    private static Column RowOf(params TableIndex[] choices)
    {
        int tagBits = BitOperations.Log2(BitOperations.RoundUpToPowerOf2((uint)choices.Length));
        return tables => choices.Any(table => tables.tables[(int)table].Count >= 1 << (16 - tagBits));
    }

    private IEnumerable<TableIndex> Present() =>
        Enumerable.Range(0, tables.Length).Where(table => tables[table].Count > 0).Select(table => (TableIndex)table);

    private bool[] WideColumns(TableIndex table)
    {
        if (!Schema.TryGetValue(table, out Column[]? columns))
        {
            throw new NotSupportedException($"metadata table {table}");
        }

        return Array.ConvertAll(columns, isWide => isWide(this));
    }

    private void WriteRows(BlobBuilder stream, TableIndex table)
    {
        bool[] wide = WideColumns(table);
        foreach (int[] row in tables[(int)table])
        {
            for (int column = 0; column < row.Length; column++)
            {
                stream.WriteReference(row[column], isSmall: !wide[column]);
            }
        }
    }
}
