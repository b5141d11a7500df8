using System.Reflection;
using System.Runtime.Loader;

namespace ET;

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

    private static void LoadHotfix()
    {
        context?.Unload();
        GC.Collect();
        context = new AssemblyLoadContext("Hotfix", isCollectible: true);
        using var dll = new MemoryStream(File.ReadAllBytes($"./{HotfixName}.dll"));
        using var pdb = new MemoryStream(File.ReadAllBytes($"./{HotfixName}.pdb"));
        Assembly hotfix = context.LoadFromStream(dll, pdb);
        Dictionary<string, Type> types = Code.TypesOf(fixedAssemblies.Append(hotfix));
#if ET8
        World.Instance.AddSingleton(new CodeTypes(types));
        CodeTypes.Instance.CreateCode();
#else
        EventSystem.Instance.Add(types);
#endif
    }
}
