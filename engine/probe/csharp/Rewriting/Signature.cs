using System.Collections.Generic;
using System.Reflection.Metadata;

namespace Etctl.Rewriting;

/// <summary>A method's signature. Each type stays in its encoded form (ECMA-335, II.23.2).</summary>
internal sealed record Signature(byte[] Result, IReadOnlyList<byte[]> Parameters)
{
    public static readonly byte[] Void = { (byte)SignatureTypeCode.Void };
    public static readonly byte[] Int32 = { (byte)SignatureTypeCode.Int32 };
    public static readonly byte[] Int64 = { (byte)SignatureTypeCode.Int64 };
    public static readonly byte[] Object = { (byte)SignatureTypeCode.Object };
    public static readonly byte[] ObjectByReference = { (byte)SignatureTypeCode.ByReference, (byte)SignatureTypeCode.Object };

    private const SignatureTypeCode Class = (SignatureTypeCode)SignatureTypeKind.Class;
    private const SignatureTypeCode Struct = (SignatureTypeCode)SignatureTypeKind.ValueType;

    /// <summary>False for void, also for the modified void of an init setter.</summary>
    public bool HasResult { get; private init; }

    /// <summary>Whether it takes an object before its parameters.</summary>
    public bool HasThis { get; private init; }

    public static Signature Read(MetadataReader metadata, BlobHandle blob)
    {
        byte[] bytes = metadata.GetBlobBytes(blob);
        BlobReader reader = metadata.GetBlobReader(blob);
        SignatureHeader header = reader.ReadSignatureHeader();
        if (header.IsGeneric)
        {
            reader.ReadCompressedInteger();
        }

        byte[][] types = new byte[reader.ReadCompressedInteger() + 1][];
        bool hasResult = !IsVoid(reader);
        for (int i = 0; i < types.Length; i++)
        {
            int start = reader.Offset;
            SkipType(ref reader);
            types[i] = bytes[start..reader.Offset];
        }

        return new Signature(types[0], types[1..]) { HasResult = hasResult, HasThis = header.IsInstance };
    }

    public static SignatureTypeCode CodeOf(byte[] type) => (SignatureTypeCode)type[0];

    /// <summary>Says whether values of the type are known to be objects.</summary>
    public static bool IsObject(byte[] type) => CodeOf(type) switch
    {
        Class or SignatureTypeCode.Object or SignatureTypeCode.String or SignatureTypeCode.SZArray => true,
        SignatureTypeCode.GenericTypeInstance => type[1] == (byte)Class,
        _ => false,
    };

    /// <summary>Gives the class that a type names, without any type arguments. It is nil for anything else.</summary>
    public static unsafe EntityHandle ClassOf(byte[] type)
    {
        int start = CodeOf(type) == SignatureTypeCode.GenericTypeInstance ? 1 : 0;
        if (type[start] != (byte)Class)
        {
            return default;
        }

        fixed (byte* bytes = type)
        {
            return new BlobReader(bytes + start + 1, type.Length - start - 1).ReadTypeHandle();
        }
    }

    public byte[] EncodeStatic()
    {
        var blob = new BlobBuilder();
        blob.WriteByte((byte)SignatureCallingConvention.Default);
        blob.WriteCompressedInteger(Parameters.Count);
        blob.WriteBytes(Result);
        foreach (byte[] parameter in Parameters)
        {
            blob.WriteBytes(parameter);
        }

        return blob.ToArray();
    }

    private static bool IsVoid(BlobReader reader)
    {
        var code = (SignatureTypeCode)reader.ReadByte();
        while (code is SignatureTypeCode.RequiredModifier or SignatureTypeCode.OptionalModifier)
        {
            reader.ReadCompressedInteger();
            code = (SignatureTypeCode)reader.ReadByte();
        }

        return code == SignatureTypeCode.Void;
    }

    private static void SkipType(ref BlobReader reader)
    {
        switch ((SignatureTypeCode)reader.ReadByte())
        {
            case Class or Struct or SignatureTypeCode.GenericTypeParameter or SignatureTypeCode.GenericMethodParameter:
                reader.ReadCompressedInteger();
                break;
            case SignatureTypeCode.Pointer or SignatureTypeCode.ByReference or SignatureTypeCode.SZArray:
                SkipType(ref reader);
                break;
            case SignatureTypeCode.RequiredModifier or SignatureTypeCode.OptionalModifier:
                reader.ReadCompressedInteger();
                SkipType(ref reader);
                break;
            case SignatureTypeCode.GenericTypeInstance:
                SkipType(ref reader);
                SkipTypes(ref reader, reader.ReadCompressedInteger());
                break;
            case SignatureTypeCode.FunctionPointer:
                reader.ReadSignatureHeader();
                SkipTypes(ref reader, reader.ReadCompressedInteger() + 1);
                break;
            case SignatureTypeCode.Array:
                SkipType(ref reader);
                reader.ReadCompressedInteger(); // rank
                SkipNumbers(ref reader); // sizes
                SkipNumbers(ref reader); // lower bounds
                break;
        }
    }

    private static void SkipTypes(ref BlobReader reader, int count)
    {
        for (int i = 0; i < count; i++)
        {
            SkipType(ref reader);
        }
    }

    private static void SkipNumbers(ref BlobReader reader)
    {
        for (int left = reader.ReadCompressedInteger(); left > 0; left--)
        {
            reader.ReadCompressedInteger();
        }
    }
}
