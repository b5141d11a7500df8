using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;
using System.Reflection.PortableExecutable;
using Etctl.Recording;

namespace Etctl.Importing;

/// <summary>Reports the type arguments of the game's calls to DBComponent, such as the T of Save&lt;T&gt;.</summary>
internal static class Roots
{
    public static void Report(GameCode game)
    {
        IEnumerable<Type> roots = game.Assemblies.SelectMany(DatabaseCalls).SelectMany(call => call.GetGenericArguments());
        foreach (Type root in roots.Distinct())
        {
            Facts.Send(Fact.Root, record => record.Text(Names.Of(root)));
        }
    }

    /// <summary>Metadata has a row for each generic method with its arguments, so no method's code need be read.</summary>
    private static List<MethodBase> DatabaseCalls(Assembly assembly)
    {
        using var image = new PEReader(File.OpenRead(assembly.Location));
        MetadataReader metadata = image.GetMetadataReader();
        return Enumerable.Range(1, metadata.GetTableRowCount(TableIndex.MethodSpec))
            .Select(MetadataTokens.MethodSpecificationHandle)
            .Where(call => OwnerOf(metadata, metadata.GetMethodSpecification(call).Method).Contains("DBComponent", StringComparison.Ordinal))
            .Select(call => Resolve(assembly.ManifestModule, call))
            .OfType<MethodBase>()
            .ToList();
    }

    private static string OwnerOf(MetadataReader metadata, EntityHandle method)
    {
        EntityHandle owner = method.Kind == HandleKind.MethodDefinition
            ? metadata.GetMethodDefinition((MethodDefinitionHandle)method).GetDeclaringType()
            : metadata.GetMemberReference((MemberReferenceHandle)method).Parent;
        return owner.Kind switch
        {
            HandleKind.TypeDefinition => metadata.GetString(metadata.GetTypeDefinition((TypeDefinitionHandle)owner).Name),
            HandleKind.TypeReference => metadata.GetString(metadata.GetTypeReference((TypeReferenceHandle)owner).Name),
            _ => "",
        };
    }

    /// <summary>Returns null for a call that passes on a type parameter of its caller, or whose signature needs an absent assembly.</summary>
    private static MethodBase? Resolve(Module module, MethodSpecificationHandle call)
    {
        try
        {
            return module.ResolveMethod(MetadataTokens.GetToken(call));
        }
        catch (Exception failure) when (failure is ArgumentException or BadImageFormatException or FileNotFoundException)
        {
            return null;
        }
    }
}
