using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;
using System.Reflection.PortableExecutable;

namespace Etctl.Rewriting;

internal readonly record struct NewField(TypeDefinitionHandle Owner, string Name, SignatureTypeCode Type);

/// <summary>
/// Gives classes more fields. A class's fields are a stretch of one table, so those of all later classes
/// move down. Only the assembly itself refers to them by row, and no instruction changes its size.
/// </summary>
internal static class FieldInserter
{
    private const int FieldListColumn = 4;

    /// <summary>The other columns that can refer to a field (ECMA-335, II.22). Their tables are sorted by them.</summary>
    private static readonly (TableIndex Table, int Column, int TagBits, int FieldTag)[] References =
    {
        (TableIndex.Constant, 1, 2, 0),
        (TableIndex.CustomAttribute, 0, 5, 1),
        (TableIndex.FieldMarshal, 0, 1, 0),
        (TableIndex.FieldLayout, 1, 0, 0),
        (TableIndex.FieldRva, 1, 0, 0),
    };

    /// <summary>Returns a copy of the assembly in which each field is private, and comes after its class's own.</summary>
    public static byte[] Insert(PEReader assembly, IEnumerable<NewField> additions)
    {
        var image = new AssemblyImage(assembly);
        int[] newRows = InsertRows(image, additions.ToLookup(field => MetadataTokens.GetRowNumber(field.Owner)));
        RenumberInTables(image.Tables, newRows);

        byte[] file = image.Save();
        foreach (MethodDefinitionHandle method in image.Metadata.MethodDefinitions)
        {
            int address = image.Metadata.GetMethodDefinition(method).RelativeVirtualAddress;
            if (address != 0)
            {
                RenumberInCode(assembly, address, file, newRows);
            }
        }

        return file;
    }

    /// <summary>Returns the new row of the field in each old one.</summary>
    private static int[] InsertRows(AssemblyImage image, ILookup<int, NewField> byOwner)
    {
        List<int[]> fields = image.Tables.Rows(TableIndex.Field);
        List<int[]> types = image.Tables.Rows(TableIndex.TypeDef);
        int[][] old = fields.ToArray();
        int[] newRows = new int[old.Length + 1];
        fields.Clear();
        for (int type = 0; type < types.Count; type++)
        {
            int first = types[type][FieldListColumn];
            int end = type + 1 < types.Count ? types[type + 1][FieldListColumn] : old.Length + 1;
            types[type][FieldListColumn] = fields.Count + 1;
            for (int row = first; row < end; row++)
            {
                fields.Add(old[row - 1]);
                newRows[row] = fields.Count;
            }

            foreach (NewField field in byOwner[type + 1])
            {
                byte[] signature = { (byte)SignatureKind.Field, (byte)field.Type };
                fields.Add(new[] { (int)FieldAttributes.Private, image.AddString(field.Name), image.AddBlob(signature) });
            }
        }

        return newRows;
    }

    private static void RenumberInTables(MetadataTables tables, int[] newRows)
    {
        foreach ((TableIndex table, int column, int tagBits, int fieldTag) in References)
        {
            List<int[]> rows = tables.Rows(table);
            int oneRow = 1 << tagBits;
            foreach (int[] row in rows.Where(row => row[column] % oneRow == fieldTag))
            {
                row[column] = (newRows[row[column] / oneRow] * oneRow) + fieldTag;
            }

            // This sort is stable, so a member's attributes keep their order.
            List<int[]> sorted = rows.OrderBy(row => row[column]).ToList();
            rows.Clear();
            rows.AddRange(sorted);
        }
    }

    /// <summary>Reads the original and writes the copy, so it does no harm if two methods share a body.</summary>
    private static void RenumberInCode(PEReader assembly, int address, byte[] file, int[] newRows)
    {
        const int FormatMask = 3, TinyFormat = 2, TinyHeaderSize = 1, FatHeaderSize = 12;
        assembly.PEHeaders.TryGetDirectoryOffset(new DirectoryEntry(address, 1), out int body);
        int code = body + ((file[body] & FormatMask) == TinyFormat ? TinyHeaderSize : FatHeaderSize);
        foreach (Instruction instruction in Instruction.Decode(assembly.GetMethodBody(address).GetILBytes()!))
        {
            if (instruction.DefinedField is FieldDefinitionHandle field)
            {
                int token = MetadataTokens.GetToken(MetadataTokens.FieldDefinitionHandle(newRows[MetadataTokens.GetRowNumber(field)]));
                BitConverter.GetBytes(token).CopyTo(file, code + instruction.End - sizeof(int));
            }
        }
    }
}
