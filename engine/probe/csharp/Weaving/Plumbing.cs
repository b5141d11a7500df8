using System;
using Etctl.Rewriting;

namespace Etctl.Weaving;

/// <summary>
/// ET's classes that create, dispose, publish, save and log on behalf of others.
/// What they do is put down to the line that called them.
/// </summary>
internal static class Plumbing
{
    /// <summary>Takes a full name. Nested classes, such as those of async methods, count as their outer one.</summary>
    public static bool Includes(string type)
    {
        string outermost = type.Split('+')[0];
        return outermost is "ET.Entity" or "ET.LSEntity" or "ET.Scene" or "ET.EntitySceneFactory" or "ET.EventSystem"
            or "ET.Log" or "ET.Logger" or "ET.NLogger" or "ET.Object" or "ET.MongoHelper" or "ET.MessageSerializeHelper";
    }

    /// <summary>Says whether a class's methods use the entity that they are given, so that calling one is a use.</summary>
    public static bool WorksOnEntity(string type) => type is "ET.Entity" or "ET.LSEntity" or "ET.EntityHelper" or "ET.LSEntityHelper" or "ET.SceneHelper";

    public static bool IsTask(string type) => type.StartsWith("ET.ETTask", StringComparison.Ordinal) || type == "ET.ETVoid";

    public static bool IsTimers(string type) => type.StartsWith("ET.TimerComponent", StringComparison.Ordinal);

    /// <summary>Says whether a class's coroutines do nothing but wait on behalf of others.</summary>
    public static bool OnlyWaits(string type) =>
        IsTimers(type) || type.Split('+')[0] is "ET.ObjectWait" or "ET.ObjectWaitSystem" or "ET.WaitCoroutineLock"
        || type.StartsWith("ET.CoroutineLock", StringComparison.Ordinal);

    public static bool IsDatabase(string type) => type.Split('+')[0].Split('.')[^1] is "DBComponent" or "DBComponentSystem";

    /// <summary>Says whether a method hands entities to MongoDB's driver, which writes them later, on a thread of its own.</summary>
    public static bool OrdersSave(string type, string method) => method is "Save" or "SaveNotWait" or "InsertBatch" && IsDatabase(type);

    /// <summary>Says whether the uses of entities in a class are checked. ET's own machinery works on disposed ones by design.</summary>
    public static bool IsChecked(string type)
    {
        string outermost = type.Split('+')[0];
        return !Includes(outermost) && !WorksOnEntity(outermost) && !IsTask(outermost)
            && outermost is not ("ET.EntityRef`1" or "ET.EntityWeakRef`1" or "ET.EntitySystem" or "ET.EntitySystemSingleton" or "ET.ObjectPool");
    }

    /// <summary>Says whether a call that a class makes can lead to a record that needs its line.</summary>
    public static bool IsEntrance(Member called, string caller) =>
        (LeadsToRecord(called) || OrdersSave(called.Type, called.Name)) && !Includes(caller) && !IsDatabase(caller) && caller != HookPoint.Serializer;

    private static bool LeadsToRecord(Member method) => method.Name switch
    {
        "Dispose" => method.Type == "System.IDisposable" || method.Type.StartsWith("ET.", StringComparison.Ordinal),
        ".ctor" => method.Type == "ET.Scene",
        "Error" => method.Type == "ET.ILog" || Includes(method.Type),
        "ToBson" or "ToBsonDocument" or "Serialize" => Includes(method.Type) || method.Type.StartsWith("MongoDB.", StringComparison.Ordinal),
        "Clone" or "Invoke" or "set_Parent" or "set_IScene" or "set_Domain" => Includes(method.Type),
        _ => StartsWithVerb(method.Name) && Includes(method.Type),
    };

    private static bool StartsWithVerb(string name) =>
        name.StartsWith("Add", StringComparison.Ordinal)
        || name.StartsWith("Remove", StringComparison.Ordinal)
        || name.StartsWith("Create", StringComparison.Ordinal)
        || name.StartsWith("Publish", StringComparison.Ordinal);
}
