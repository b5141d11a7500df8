using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;

namespace Etctl.Rewriting;

/// <summary>A method or a field that an instruction names, with the full name of its class.</summary>
internal sealed record Member(string Type, string Name, BlobHandle Signature);

/// <summary>Reads names from metadata, without loading any type.</summary>
internal static class MetadataNames
{
    /// <summary>Gives a name such as "ET.Outer+Inner`1", which has no type arguments. An array has no name.</summary>
    public static string TypeName(this MetadataReader metadata, EntityHandle handle)
    {
        if (handle.IsNil)
        {
            return "";
        }

        switch (handle.Kind)
        {
            case HandleKind.TypeDefinition:
                TypeDefinition definition = metadata.GetTypeDefinition((TypeDefinitionHandle)handle);
                return metadata.Qualify(definition.GetDeclaringType(), definition.Namespace, definition.Name);
            case HandleKind.TypeReference:
                TypeReference reference = metadata.GetTypeReference((TypeReferenceHandle)handle);
                EntityHandle outer = reference.ResolutionScope.Kind == HandleKind.TypeReference ? reference.ResolutionScope : default;
                return metadata.Qualify(outer, reference.Namespace, reference.Name);
            case HandleKind.TypeSpecification:
                BlobReader reader = metadata.GetBlobReader(metadata.GetTypeSpecification((TypeSpecificationHandle)handle).Signature);
                if (reader.ReadSignatureTypeCode() != SignatureTypeCode.GenericTypeInstance)
                {
                    return "";
                }

                reader.ReadSignatureTypeCode();
                return metadata.TypeName(reader.ReadTypeHandle());
            default:
                return "";
        }
    }

    public static IEnumerable<string> InterfacesOf(this MetadataReader metadata, TypeDefinition type) =>
        type.GetInterfaceImplementations().Select(handle => metadata.TypeName(metadata.GetInterfaceImplementation(handle).Interface));

    /// <summary>A static class is abstract too, but also sealed.</summary>
    public static bool IsAbstractClass(this MetadataReader metadata, TypeDefinitionHandle type) =>
        (metadata.GetTypeDefinition(type).Attributes & (TypeAttributes.Abstract | TypeAttributes.Sealed)) == TypeAttributes.Abstract;

    public static Member MemberOf(this MetadataReader metadata, int token)
    {
        EntityHandle handle = MetadataTokens.EntityHandle(token);
        if (handle.Kind == HandleKind.MethodSpecification)
        {
            handle = metadata.GetMethodSpecification((MethodSpecificationHandle)handle).Method;
        }

        if (handle.Kind == HandleKind.MethodDefinition)
        {
            MethodDefinition own = metadata.GetMethodDefinition((MethodDefinitionHandle)handle);
            return new Member(metadata.TypeName(own.GetDeclaringType()), metadata.GetString(own.Name), own.Signature);
        }

        if (handle.Kind == HandleKind.FieldDefinition)
        {
            FieldDefinition own = metadata.GetFieldDefinition((FieldDefinitionHandle)handle);
            return new Member(metadata.TypeName(own.GetDeclaringType()), metadata.GetString(own.Name), own.Signature);
        }

        MemberReference other = metadata.GetMemberReference((MemberReferenceHandle)handle);
        return new Member(metadata.TypeName(other.Parent), metadata.GetString(other.Name), other.Signature);
    }

    private static string Qualify(this MetadataReader metadata, EntityHandle outer, StringHandle space, StringHandle name)
    {
        if (!outer.IsNil)
        {
            return metadata.TypeName(outer) + "+" + metadata.GetString(name);
        }

        return space.IsNil ? metadata.GetString(name) : metadata.GetString(space) + "." + metadata.GetString(name);
    }
}
