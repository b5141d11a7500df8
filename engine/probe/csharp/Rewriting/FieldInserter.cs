using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;
using System.Reflection.PortableExecutable;

namespace Etctl.Rewriting;

/// <summary>
/// Gives a class one more field. A class's fields are a stretch of one table, so those of all later classes
/// move down a row. Only the assembly itself refers to them by row, and no instruction changes its size.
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

    /// <summary>Returns a copy of the assembly in which the class ends in a private field of type object.</summary>
    public static byte[] Insert(PEReader assembly, TypeDefinitionHandle owner, string name)
    {
        var image = new AssemblyImage(assembly);
        List<int[]> fields = image.Tables.Rows(TableIndex.Field);
        List<int[]> laterTypes = image.Tables.Rows(TableIndex.TypeDef).Skip(MetadataTokens.GetRowNumber(owner)).ToList();
        int newRow = laterTypes.Count > 0 ? laterTypes[0][FieldListColumn] : fields.Count + 1;

        byte[] signature = { (byte)SignatureKind.Field, (byte)SignatureTypeCode.Object };
        fields.Insert(newRow - 1, new[] { (int)FieldAttributes.Private, image.AddString(name), image.AddBlob(signature) });
        laterTypes.ForEach(type => type[FieldListColumn]++);
        RenumberInTables(image.Tables, newRow);

        byte[] file = image.Save();
        foreach (MethodDefinitionHandle method in image.Metadata.MethodDefinitions)
        {
            int address = image.Metadata.GetMethodDefinition(method).RelativeVirtualAddress;
            if (address != 0)
            {
                RenumberInCode(assembly, address, file, newRow);
            }
        }

        return file;
    }

    private static void RenumberInTables(MetadataTables tables, int newRow)
    {
        foreach ((TableIndex table, int column, int tagBits, int fieldTag) in References)
        {
            List<int[]> rows = tables.Rows(table);
            int oneRow = 1 << tagBits;
            foreach (int[] row in rows.Where(row => row[column] % oneRow == fieldTag && row[column] / oneRow >= newRow))
            {
                row[column] += oneRow;
            }

            // This sort is stable, so a member's attributes keep their order.
            List<int[]> sorted = rows.OrderBy(row => row[column]).ToList();
            rows.Clear();
            rows.AddRange(sorted);
        }
    }

    /// <summary>Reads the original and writes the copy, so it does no harm if two methods share a body.</summary>
    private static void RenumberInCode(PEReader assembly, int address, byte[] file, int newRow)
    {
        const int FormatMask = 3, TinyFormat = 2, TinyHeaderSize = 1, FatHeaderSize = 12;
        assembly.PEHeaders.TryGetDirectoryOffset(new DirectoryEntry(address, 1), out int body);
        int code = body + ((file[body] & FormatMask) == TinyFormat ? TinyHeaderSize : FatHeaderSize);
        foreach (Instruction instruction in Instruction.Decode(assembly.GetMethodBody(address).GetILBytes()!))
        {
            if (instruction.DefinedField is FieldDefinitionHandle field && MetadataTokens.GetRowNumber(field) >= newRow)
            {
                BitConverter.GetBytes(instruction.Operand + 1).CopyTo(file, code + instruction.End - sizeof(int));
            }
        }
    }
}
