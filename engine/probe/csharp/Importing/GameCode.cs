using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Reflection;

namespace Etctl.Importing;

/// <summary>The assemblies that ET scans at its start, in its order, which decides the order of its tables.</summary>
internal sealed class GameCode
{
    /// <summary>The base of the classes that ET maps as it starts.</summary>
    public const string ObjectClass = "ET.Object";

    public GameCode(string model, string hotfix)
    {
        // ET 6 has its core in Model.
        Assembly modelAssembly = Assembly.Load(new AssemblyName { Name = model });
        string[] before = Array.Empty<string>();
        if (modelAssembly.GetReferencedAssemblies().Any(name => name.Name == "Core"))
        {
            bool hasCodeTypes = Assembly.Load("Core").GetType("ET.CodeTypes") != null;
            before = hasCodeTypes ? new[] { "Core", "Loader" } : new[] { "App", "Loader", "Core" };
        }

        Assemblies = before.Where(IsPresent).Append(model).Append(hotfix).Select(name => Assembly.Load(new AssemblyName { Name = name })).ToArray();
        Types = Assemblies.SelectMany(assembly => assembly.GetTypes()).ToArray();
    }

    public Assembly[] Assemblies { get; }

    public Type[] Types { get; }

    /// <summary>Lists a class, and then its bases.</summary>
    public static IEnumerable<Type> LineageOf(Type? type)
    {
        for (; type != null; type = type.BaseType)
        {
            yield return type;
        }
    }

    public Type? Find(string fullName) => Types.FirstOrDefault(type => type.FullName == fullName);

    private static bool IsPresent(string assembly) => File.Exists(Path.Combine(AppContext.BaseDirectory, assembly + ".dll"));
}
