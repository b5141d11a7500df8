using System;
using Etctl.Rewriting;

namespace Etctl.Weaving;

/// <summary>
/// ET's classes that create, dispose, publish and log on behalf of others.
/// What they do is put down to the line that called them.
/// </summary>
internal static class Plumbing
{
    /// <summary>Takes a full name. Nested classes, such as those of async methods, count as their outer one.</summary>
    public static bool Includes(string type)
    {
        string outermost = type.Split('+')[0];
        return outermost is "ET.Entity" or "ET.LSEntity" or "ET.Scene" or "ET.EntitySceneFactory" or "ET.EventSystem"
            or "ET.Log" or "ET.Logger" or "ET.NLogger";
    }

    /// <summary>Says whether a call can lead to a record that needs the caller's line.</summary>
    public static bool IsEntrance(CalledMethod method) => method.Name switch
    {
        "Dispose" => method.Type == "System.IDisposable" || method.Type.StartsWith("ET.", StringComparison.Ordinal),
        ".ctor" => method.Type == "ET.Scene",
        "Error" => method.Type == "ET.ILog" || Includes(method.Type),
        "Invoke" or "set_Parent" or "set_IScene" or "set_Domain" => Includes(method.Type),
        _ => StartsWithVerb(method.Name) && Includes(method.Type),
    };

    private static bool StartsWithVerb(string name) =>
        name.StartsWith("Add", StringComparison.Ordinal)
        || name.StartsWith("Remove", StringComparison.Ordinal)
        || name.StartsWith("Create", StringComparison.Ordinal)
        || name.StartsWith("Publish", StringComparison.Ordinal);
}
