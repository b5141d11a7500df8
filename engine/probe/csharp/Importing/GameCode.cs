using System;
using System.IO;
using System.Linq;
using System.Reflection;

namespace Etctl.Importing;

/// <summary>The assemblies that ET scans at its start, in its order, which decides the order of its tables.</summary>
internal sealed class GameCode
{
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

        Types = before.Where(IsPresent).Append(model).Append(hotfix)
            .SelectMany(name => Assembly.Load(new AssemblyName { Name = name }).GetTypes())
            .ToArray();
    }

    public Type[] Types { get; }

    public static bool IsPresent(string assembly) => File.Exists(Path.Combine(AppContext.BaseDirectory, assembly + ".dll"));

    public Type? Find(string fullName) => Types.FirstOrDefault(type => type.FullName == fullName);
}
