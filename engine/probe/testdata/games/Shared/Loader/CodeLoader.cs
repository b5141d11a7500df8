using System.Reflection;
using System.Runtime.Loader;

namespace ET;

/// <summary>Marks a class that stands for code which only a later build of Hotfix has. ET has nothing like it.</summary>
[AttributeUsage(AttributeTargets.Class)]
public sealed class PatchAttribute : Attribute { }

/// <summary>Loads Hotfix from the working directory and builds the tables, at the start and at each reload.</summary>
public static class CodeLoader
{
#if ET6
    private const string HotfixName = "Server.Hotfix";
#else
    private const string HotfixName = "Hotfix";
#endif

    private static AssemblyLoadContext? context;
    private static Assembly[] fixedAssemblies = Array.Empty<Assembly>();
    private static bool isPatched;

    /// <summary>Takes the assemblies that are never reloaded.</summary>
    public static void Start(params Assembly[] assemblies)
    {
        fixedAssemblies = assemblies;
#if ET6
        EventSystem.Instance.Add(Code.TypesOf(fixedAssemblies));
#endif
        LoadHotfix();
    }

    public static void Reload()
    {
        Journal.Note("reload");
        LoadHotfix();
#if !ET8
        EventSystem.Instance.Load();
#endif
    }

    /// <summary>Reloads, and from now on puts the classes marked Patch in the tables.</summary>
    public static void Patch()
    {
        isPatched = true;
        Reload();
    }

    private static void LoadHotfix()
    {
        context?.Unload();
        GC.Collect();
        context = new AssemblyLoadContext("Hotfix", isCollectible: true);
        using var dll = new MemoryStream(File.ReadAllBytes($"./{HotfixName}.dll"));
        using var pdb = new MemoryStream(File.ReadAllBytes($"./{HotfixName}.pdb"));
        Assembly hotfix = context.LoadFromStream(dll, pdb);
        Dictionary<string, Type> types = Code.TypesOf(fixedAssemblies.Append(hotfix))
            .Where(named => isPatched || !named.Value.IsDefined(typeof(PatchAttribute)))
            .ToDictionary(named => named.Key, named => named.Value);
#if ET8
        World.Instance.AddSingleton(new CodeTypes(types));
        CodeTypes.Instance.CreateCode();
#else
        EventSystem.Instance.Add(types);
#endif
    }
}
