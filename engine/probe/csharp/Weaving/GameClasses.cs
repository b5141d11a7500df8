using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Reflection.Metadata;
using System.Reflection.PortableExecutable;
using Etctl.Rewriting;

namespace Etctl.Weaving;

/// <summary>What is known, by name, of the game's own classes that one assembly can see. It loads none of them.</summary>
internal sealed class GameClasses
{
    private const string BackingField = ">k__BackingField";

    private static readonly ConcurrentDictionary<string, Catalog?> Catalogs = new(StringComparer.OrdinalIgnoreCase);

    private readonly List<Catalog> visible = new();

    public GameClasses(MetadataReader metadata)
    {
        // An assembly that comes from memory has no file, so those that refer to it learn of it only here.
        var own = new Catalog(metadata);
        Catalogs[metadata.GetString(metadata.GetAssemblyDefinition().Name)] = own;
        Include(own);
    }

    public bool Contains(string type) => Find(type) != null;

    /// <summary>Says whether the assembly itself has the type.</summary>
    public bool Defines(string type) => visible[0].Types.ContainsKey(type);

    public bool IsEntity(string type) => type == "ET.Entity" || (Find(type) is Entry known && IsEntity(known.Base));

    /// <summary>Says whether it is a class, and not a struct or an interface.</summary>
    public bool IsClass(string type) => Find(type) is { Base: not ("" or "System.ValueType") };

    /// <summary>Says whether the compiler has made it for an async method.</summary>
    public bool IsStateMachine(string type) => Find(type)?.IsStateMachine == true;

    public bool HasAutomaticProperty(string type, string property) => Find(type)?.AutomaticProperties.Contains(property) == true;

    private static Catalog? ReadFile(string assembly)
    {
        if (Loader.PathOfOwn(assembly) is not string path)
        {
            return null;
        }

        using var reader = new PEReader(File.OpenRead(path));
        return new Catalog(reader.GetMetadataReader());
    }

    private void Include(Catalog? catalog)
    {
        if (catalog != null && !visible.Contains(catalog))
        {
            visible.Add(catalog);
            catalog.References.ForEach(assembly => Include(Catalogs.GetOrAdd(assembly, ReadFile)));
        }
    }

    private Entry? Find(string type)
    {
        foreach (Catalog catalog in visible)
        {
            if (catalog.Types.TryGetValue(type, out Entry? entry))
            {
                return entry;
            }
        }

        return null;
    }

    private sealed record Entry(string Base, bool IsStateMachine, List<string> AutomaticProperties);

    /// <summary>The types of one assembly.</summary>
    private sealed class Catalog
    {
        public Catalog(MetadataReader metadata)
        {
            References = metadata.AssemblyReferences.Select(handle => metadata.GetString(metadata.GetAssemblyReference(handle).Name)).ToList();
            foreach (TypeDefinitionHandle handle in metadata.TypeDefinitions)
            {
                TypeDefinition type = metadata.GetTypeDefinition(handle);
                bool isStateMachine = MethodShape.IsStateMachine(metadata.TypeName(handle), metadata.InterfacesOf(type));
                var entry = new Entry(metadata.TypeName(type.BaseType), isStateMachine, new List<string>());
                Types[metadata.TypeName(handle)] = entry;
                foreach (FieldDefinitionHandle field in type.GetFields())
                {
                    string name = metadata.GetString(metadata.GetFieldDefinition(field).Name);
                    if (name.EndsWith(BackingField, StringComparison.Ordinal))
                    {
                        entry.AutomaticProperties.Add(name[1..^BackingField.Length]);
                    }
                }
            }
        }

        public List<string> References { get; }

        public Dictionary<string, Entry> Types { get; } = new();
    }
}
