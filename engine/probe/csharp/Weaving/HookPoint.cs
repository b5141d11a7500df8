using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Reflection.Metadata;
using Etctl.Checking;
using Etctl.Rewriting;

namespace Etctl.Weaving;

/// <summary>What a method is recognised by.</summary>
internal sealed record MethodShape(string Type, IReadOnlyList<string> Interfaces, string Name, MethodAttributes Attributes, Signature Signature)
{
    /// <summary>Whether it holds the code of an async method.</summary>
    public bool IsCoroutine => Name == "MoveNext" && IsStateMachine(Type, Interfaces);

    public static bool IsStateMachine(string type, IEnumerable<string> interfaces) =>
        type.Contains("+<", StringComparison.Ordinal) && interfaces.Contains("System.Runtime.CompilerServices.IAsyncStateMachine");
}

/// <summary>Says which of the <see cref="Hooks"/> one of ET's methods is to call.</summary>
/// <param name="Purpose">The name by which etctl knows that such a method was found.</param>
/// <param name="Before">Called first. If there is an After, it returns an object, which is handed to that.</param>
/// <param name="After">Called last, also when the method throws.</param>
/// <param name="Arguments">What Before is given: <see cref="This"/>, <see cref="Nothing"/>, or a parameter, counted from 1.</param>
internal sealed record HookPoint(string Purpose, string Before, string? After, params int[] Arguments)
{
    public const int This = 0;
    public const int Nothing = -1;

    /// <summary>The one class of MongoDB's driver that is hooked, and its assembly.</summary>
    public const string Serializer = "MongoDB.Bson.Serialization.BsonClassMapSerializer`1";
    public const string SerializerAssembly = "MongoDB.Bson";

    /// <summary>If set, the last argument is passed in its own type, and not as an object.</summary>
    public bool KeepsLastType { get; private init; }

    /// <summary>Whether the method runs a system, whose exceptions are to be reported.</summary>
    public bool IsCall => After is nameof(Hooks.EndCall) or nameof(Hooks.EndHandler);

    /// <summary>Chooses by name and shape, so that one list serves ET 6, 7, 8 and most forks.</summary>
    public static HookPoint? For(MethodShape method) =>
        InEntity(method) ?? InLoop(method) ?? InEventSystem(method) ?? InTimers(method) ?? InSerializer(method)
        ?? InDatabase(method) ?? InLog(method) ?? InSystem(method);

    private static HookPoint? InEntity(MethodShape method) => (method.Type, method.Name, method.Signature.Parameters.Count) switch
    {
        ("ET.Entity", "set_IsRegister", 1) when FirstParameter(method) == SignatureTypeCode.Boolean =>
            new("register", nameof(Hooks.Register), null, This, 1) { KeepsLastType = true },
        ("ET.Entity" or "ET.Scene", "set_Parent" or "set_ComponentParent", 1) =>
            new("parent", nameof(Hooks.BeginSetParent), nameof(Hooks.EndSetParent), This),
        ("ET.Entity", "Dispose", 0) => new("dispose", nameof(Hooks.BeginDispose), nameof(Hooks.EndDispose), This),
        _ => null,
    };

    private static HookPoint? InLoop(MethodShape method)
    {
        int fiber = method.Type == "ET.Fiber" ? This : Nothing;
        return (method.Type, method.Name, method.Signature.Parameters.Count) switch
        {
            ("ET.Game" or "ET.Fiber", "Update", 0) => new("update", nameof(Hooks.BeginUpdate), nameof(Hooks.EndPass), fiber),
            ("ET.Game" or "ET.Fiber", "LateUpdate", 0) => new("late_update", nameof(Hooks.BeginLateUpdate), nameof(Hooks.EndPass), fiber),
            ("ET.Game", "FrameFinish" or "FrameFinishUpdate", 0) => new("frame_finish", nameof(Hooks.BeginFrameFinish), nameof(Hooks.EndPass)),
            ("ET.Fiber" or "ET.World", "Dispose", 0) or ("ET.Game", "Close", 0) => new("close", nameof(Hooks.Close), null, fiber),
            _ => null,
        };
    }

    private static HookPoint? InEventSystem(MethodShape method) => (method.Type, method.Name, method.Signature.Parameters.Count) switch
    {
        ("ET.EventSystem", "Publish" or "PublishAsync" or "PublishClass", 1) => new("publish", nameof(Hooks.Publish), null, Nothing, 1),
        ("ET.EventSystem", "Publish" or "PublishAsync", 2) => new("publish", nameof(Hooks.Publish), null, 1, 2),
        ("ET.EventSystem", "Invoke", 2) => new("invoke", nameof(Hooks.BeginInvoke), nameof(Hooks.EndHandler), This, 1, 2),
        ("ET.EventSystem", "Add", 1) when FirstParameter(method) == SignatureTypeCode.GenericTypeInstance => Tables(),
        ("ET.CodeTypes", "CreateCode", 0) => Tables(),
        ("ET.EventSystem" or "ET.EntitySystemSingleton", "Awake", > 0) when Snapshots.AreWanted =>
            new("awake", nameof(Hooks.BeginAwake), nameof(Hooks.EndAwake), 1),
        _ => null,
    };

    private static HookPoint Tables() => new("tables", nameof(Hooks.BeginTables), nameof(Hooks.EndTables), This);

    /// <summary>ET 8 gives the id of the timer that is due, and earlier versions an object that has it.</summary>
    private static HookPoint? InTimers(MethodShape method)
    {
        List<byte[]> parameters = method.Signature.Parameters.ToList();
        if (method.Type is not ("ET.TimerComponent" or "ET.TimerComponentSystem") || method.Name != "Run" || parameters.Count == 0)
        {
            return null;
        }

        int id = parameters.FindIndex(type => Signature.CodeOf(type) == SignatureTypeCode.Int64) + 1;
        return new("due", nameof(Hooks.TimerDue), null, id > 0 ? id : parameters.Count) { KeepsLastType = id > 0 };
    }

    private static HookPoint? InSerializer(MethodShape method) =>
        (method.Type, method.Name, method.Signature.Parameters.Count) is (Serializer, "SerializeClass", 3)
            ? new("save", nameof(Hooks.BeginSave), nameof(Hooks.EndSave), 1, 3)
            : null;

    /// <summary>What is saved is the last parameter but for the numbers and names, and may be a list.</summary>
    private static HookPoint? InDatabase(MethodShape method)
    {
        if (!Plumbing.OrdersSave(method.Type, method.Name))
        {
            return null;
        }

        int saved = method.Signature.Parameters.ToList().FindLastIndex(type => Signature.CodeOf(type) is not (SignatureTypeCode.Int64 or SignatureTypeCode.String));
        return saved < 0 ? null : new("database", nameof(Hooks.OrderSave), null, saved + 1);
    }

    private static HookPoint? InLog(MethodShape method)
    {
        bool isLog = method.Type == "ET.Log" || method.Interfaces.Contains("ET.ILog");
        if (!isLog || method.Name != "Error" || method.Signature.Parameters.Count != 1)
        {
            return null;
        }

        // ET 8 takes an interpolated string as a reference to its builder.
        return new("log", nameof(Hooks.BeginLog), nameof(Hooks.EndLog), 1)
        {
            KeepsLastType = FirstParameter(method) == SignatureTypeCode.ByReference,
        };
    }

    private static HookPoint? InSystem(MethodShape method)
    {
        IReadOnlyList<byte[]> parameters = method.Signature.Parameters;
        if (parameters.Count == 0 || method.Attributes.HasFlag(MethodAttributes.Static))
        {
            return null;
        }

        // A method that implements an interface is virtual and final, and may have the interface in its name.
        string name = method.Name[(method.Name.LastIndexOf('.') + 1)..];
        bool implements = method.Attributes.HasFlag(MethodAttributes.Virtual | MethodAttributes.Final);
        if (name == "Run" && implements && method.Interfaces.Contains("ET.ISystemType"))
        {
            return new("system", nameof(Hooks.BeginSystem), nameof(Hooks.EndCall), This, 1);
        }

        if (name != "Handle")
        {
            return null;
        }

        if (method.Interfaces.Contains("ET.IEvent"))
        {
            return new("event", nameof(Hooks.BeginEvent), nameof(Hooks.EndHandler), This, parameters.Count > 1 ? 1 : Nothing);
        }

        if (method.Interfaces.Contains("ET.ITimer"))
        {
            return new("timer", nameof(Hooks.BeginTimer), nameof(Hooks.EndHandler), This, 1);
        }

        if (method.Interfaces.Any(IsMessageHandler))
        {
            // The message comes last, except before ET 6's Action for the reply.
            bool endsInReply = Signature.CodeOf(parameters[^1]) == SignatureTypeCode.GenericTypeInstance;
            return new("message", nameof(Hooks.BeginMessage), nameof(Hooks.EndHandler), This, 1, parameters.Count - (endsInReply ? 1 : 0));
        }

        return null;
    }

    private static bool IsMessageHandler(string name) =>
        name.StartsWith("ET.", StringComparison.Ordinal)
        && name[(name.LastIndexOf('.') + 1)..] is "IMHandler" or "IMActorHandler" or "IMessageSessionHandler";

    private static SignatureTypeCode FirstParameter(MethodShape method) => Signature.CodeOf(method.Signature.Parameters[0]);
}
