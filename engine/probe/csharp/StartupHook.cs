using System;
using System.Globalization;
using System.IO;
using Etctl.Checking;
using Etctl.Recording;
using Etctl.Weaving;

/// <summary>The runtime calls this before the game's Main. It requires this name, in no namespace.</summary>
internal static class StartupHook
{
    public static void Initialize()
    {
        string? ring = Take("ETCTL_PROBE_RING");
        if (ring == null)
        {
            return;
        }

        // This comes first, because the game cannot start without it, whatever else fails.
        Loader.Provide(Take("ETCTL_PROBE_ASSEMBLIES")?.Split('/') ?? Array.Empty<string>());

        Environment.SetEnvironmentVariable("DOTNET_STARTUP_HOOKS", Take("ETCTL_PROBE_OTHER_HOOKS"));
        string? depsCopy = Take("ETCTL_PROBE_DEPS_COPY");
        string? deps = Take("ETCTL_PROBE_DEPS");
        string? entry = Take("ETCTL_PROBE_ENTRY");
        string? stallAfter = Take("ETCTL_PROBE_STALL_MS");
        Snapshots.AreWanted = Take("ETCTL_PROBE_VALUES") == "true";
        Faults.Guard(() => Output.Open(ring));
        Faults.Guard(() => ForgetCopy(depsCopy!, deps!));
        Faults.Guard(() => Loader.CheckEntry(entry!));
        Faults.Guard(() => Watcher.Start(long.Parse(stallAfter!, CultureInfo.InvariantCulture)));
    }

    /// <summary>Reads a variable and removes it, so that the game and its child processes do not see it.</summary>
    private static string? Take(string variable)
    {
        string? value = Environment.GetEnvironmentVariable(variable);
        Environment.SetEnvironmentVariable(variable, null);
        return string.IsNullOrEmpty(value) ? null : value;
    }

    /// <summary>Removes etctl's copy of deps.json, which the host has read by now, even if etctl is killed.</summary>
    private static void ForgetCopy(string copy, string original)
    {
        const string DepsFiles = "APP_CONTEXT_DEPS_FILES";
        File.Delete(copy);
        if (AppContext.GetData(DepsFiles) is string files)
        {
            AppDomain.CurrentDomain.SetData(DepsFiles, files.Replace(copy, original, StringComparison.Ordinal));
        }
    }
}
