using System;
using System.Collections.Generic;
using System.Collections.Immutable;
using System.Diagnostics;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Reflection.Metadata;
using System.Reflection.PortableExecutable;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Runtime.Loader;
using Etctl.Recording;
using Etctl.Rewriting;

namespace Etctl.Weaving;

/// <summary>Loads the game's assemblies, woven if possible and otherwise as they are. It writes no file.</summary>
internal static class Loader
{
    private static readonly ConditionalWeakTable<Assembly, Origin> Origins = new();
    private static readonly ConditionalWeakTable<Assembly, string> Paths = new();
    private static readonly Dictionary<string, Lazy<Assembly?>> Provided = new(StringComparer.OrdinalIgnoreCase);

    /// <summary>
    /// Takes over the assemblies that etctl has left out of the game's deps.json.
    /// The runtime asks only for those that it cannot find by itself.
    /// </summary>
    public static void Provide(IEnumerable<string> names)
    {
        foreach (string name in names)
        {
            Provided[name] = new Lazy<Assembly?>(() => PathOfOwn(name) is string path ? LoadFile(path) : null);
        }

        AssemblyLoadContext.Default.Resolving += (_, name) => Provided.GetValueOrDefault(name.Name ?? "")?.Value;
        AssemblyLoadContext.Default.ResolvingUnmanagedDll += FindNativeLibrary;
    }

    /// <summary>Gives the file of an assembly that the probe has taken over, or null.</summary>
    public static string? PathOfOwn(string name)
    {
        string path = Path.Combine(AppContext.BaseDirectory, name + ".dll");
        return Provided.ContainsKey(name) && File.Exists(path) ? path : null;
    }

    public static Assembly LoadInto(AssemblyLoadContext context, byte[] code, byte[]? pdb) =>
        Load(code, pdb, (newCode, newPdb) => LoadStreams(context, newCode, newPdb));

    /// <summary>Weaves an assembly, and hands it and its PDB to load: the very same arrays if nothing was changed.</summary>
    public static Assembly Load(byte[] code, byte[]? pdb, Func<byte[], byte[]?, Assembly> load)
    {
        Outcome outcome = TryWeave(code, pdb);
        Assembly assembly;
        try
        {
            assembly = load(outcome.Code, outcome.Pdb);
        }
        catch (BadImageFormatException rejection) when (outcome.Code != code)
        {
            outcome = outcome with { Found = null, Failure = rejection };
            assembly = load(code, pdb);
        }

        Origins.AddOrUpdate(assembly, new Origin(outcome.Symbols, Seen: true));
        Faults.Guard(() => Report(assembly, outcome));
        return assembly;
    }

    /// <summary>Says whether the assembly came through here, or else is the entry, which is loaded before the probe.</summary>
    public static bool HasSeen(Assembly assembly) => assembly == Assembly.GetEntryAssembly() || OriginOf(assembly).Seen;

    /// <summary>Gives the symbols of the original build, which know nothing of woven instructions.</summary>
    public static Symbols? SymbolsOf(Assembly assembly) => OriginOf(assembly).Symbols;

    /// <summary>Gives the location that an assembly would have without the probe, which loads it from memory.</summary>
    public static string LocationOf(Assembly assembly) => Paths.TryGetValue(assembly, out string? path) ? path : assembly.Location;

    /// <summary>Reports it if ET itself is in the entry assembly, where no hook can be put.</summary>
    public static void CheckEntry(string path)
    {
        using var reader = new PEReader(File.OpenRead(path));
        if (!FindEntity(reader.GetMetadataReader()).IsNil)
        {
            Output.Problem(Problem.CoreIsEntry, Path.GetFileNameWithoutExtension(path));
        }
    }

    private static Origin OriginOf(Assembly assembly) => Origins.GetValue(assembly, unseen =>
    {
        if (unseen.IsDynamic || !File.Exists(unseen.Location))
        {
            return new Origin(null, Seen: false);
        }

        using var reader = new PEReader(File.OpenRead(unseen.Location));
        return new Origin(Symbols.Open(reader, Symbols.ReadBeside(unseen.Location)), Seen: false);
    });

    private static Assembly LoadFile(string path)
    {
        AssemblyLoadContext context = AssemblyLoadContext.Default;
        byte[] original = File.ReadAllBytes(path);
        Assembly assembly = Load(original, Symbols.ReadBeside(path), (code, pdb) =>
            code == original ? context.LoadFromAssemblyPath(path) : LoadStreams(context, code, pdb));
        Paths.AddOrUpdate(assembly, path);
        return assembly;
    }

    private static Assembly LoadStreams(AssemblyLoadContext context, byte[] code, byte[]? pdb) =>
        context.LoadFromStream(new MemoryStream(code), pdb == null ? null : new MemoryStream(pdb));

    /// <summary>An assembly that is loaded from memory has no folder, so look in the one that it came from.</summary>
    private static IntPtr FindNativeLibrary(Assembly caller, string name)
    {
        bool found = NativeLibrary.TryLoad(name, Assembly.GetEntryAssembly() ?? caller, DllImportSearchPath.AssemblyDirectory, out IntPtr library);
        return found ? library : IntPtr.Zero;
    }

    private static Outcome TryWeave(byte[] code, byte[]? pdb)
    {
        var outcome = new Outcome(code, pdb);
        try
        {
            using var reader = new PEReader(ImmutableArray.Create(code));
            MetadataReader metadata = reader.GetMetadataReader();
            bool isSerializer = metadata.StringComparer.Equals(metadata.GetAssemblyDefinition().Name, HookPoint.SerializerAssembly);
            if (Output.Stopped || !(isSerializer || ConcernsEt(metadata)))
            {
                return outcome;
            }

            outcome = outcome with { Symbols = Symbols.Open(reader, pdb), DefinesEntity = !FindEntity(metadata).IsNil };
            var classes = new GameClasses(metadata);
            List<NewField> fields = Weaver.NewFields(metadata, classes).ToList();
            byte[] prepared = fields.Count == 0 ? code : FieldInserter.Insert(reader, fields);
            using var preparedReader = new PEReader(ImmutableArray.Create(prepared));
            var weaver = new Weaver(preparedReader, outcome.Symbols, classes);
            weaver.Weave(type => !isSerializer || type == HookPoint.Serializer);
            if (weaver.Image.MovedOffsets.Count == 0)
            {
                return outcome;
            }

            return outcome with { Code = weaver.Image.Save(), Pdb = outcome.Symbols?.RewriteFor(weaver.Image), Found = weaver.Found };
        }
        catch (Exception failure)
        {
            return outcome with { Failure = failure };
        }
    }

    private static bool ConcernsEt(MetadataReader metadata)
    {
        bool IsEt(StringHandle space) => metadata.StringComparer.Equals(space, "ET") || metadata.StringComparer.StartsWith(space, "ET.");
        return metadata.TypeReferences.Any(type => IsEt(metadata.GetTypeReference(type).Namespace))
            || metadata.TypeDefinitions.Any(type => IsEt(metadata.GetTypeDefinition(type).Namespace));
    }

    private static TypeDefinitionHandle FindEntity(MetadataReader metadata) =>
        metadata.TypeDefinitions.FirstOrDefault(type => metadata.TypeName(type) == "ET.Entity");

    private static void Report(Assembly assembly, Outcome outcome)
    {
        string name = assembly.GetName().Name ?? "";
        if (name == HookPoint.SerializerAssembly && outcome.Found?.Contains("save") != true)
        {
            Output.Problem(Problem.NoSerializer, name);
        }
        else if (outcome.Failure != null)
        {
            Output.Problem(outcome.DefinesEntity ? Problem.CoreNotRewritten : Problem.NotRewritten, name, outcome.Failure.Message);
        }

        if (outcome.Found == null)
        {
            return;
        }

        bool optimized = assembly.GetCustomAttribute<DebuggableAttribute>()?.IsJITOptimizerDisabled != true;
        lock (Output.Gate)
        {
            Output.Begin(RecordKind.Woven).Text(name).Flag(outcome.DefinesEntity).Flag(optimized).Flag(outcome.Symbols != null)
                .Texts(outcome.Found).Send();
        }
    }

    private sealed record Origin(Symbols? Symbols, bool Seen);

    /// <summary>What is to be loaded. Found is null unless it was woven.</summary>
    private sealed record Outcome(
        byte[] Code, byte[]? Pdb, Symbols? Symbols = null, bool DefinesEntity = false, SortedSet<string>? Found = null, Exception? Failure = null);
}
