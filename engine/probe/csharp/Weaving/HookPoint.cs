using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Reflection.Metadata;
using Etctl.Rewriting;

namespace Etctl.Weaving;

/// <summary>What a method is recognised by.</summary>
internal sealed record MethodShape(string Type, IReadOnlyList<string> Interfaces, string Name, MethodAttributes Attributes, Signature Signature);

/// <summary>Says which of the <see cref="Hooks"/> one of ET's methods is to call.</summary>
/// <param name="Purpose">The name by which etctl knows that such a method was found.</param>
/// <param name="Before">Called first. If there is an After, it returns an object, which is handed to that.</param>
/// <param name="After">Called last, also when the method throws.</param>
/// <param name="Arguments">What Before is given: <see cref="This"/>, <see cref="Nothing"/>, or a parameter, counted from 1.</param>
internal sealed record HookPoint(string Purpose, string Before, string? After, params int[] Arguments)
{
    public const int This = 0;
    public const int Nothing = -1;

    /// <summary>If set, the last argument is passed in its own type, and not as an object.</summary>
    public bool KeepsLastType { get; private init; }

    /// <summary>Whether the method runs a system, whose exceptions are to be reported.</summary>
    public bool IsCall => After == nameof(Hooks.EndCall);

    /// <summary>Chooses by name and shape, so that one list serves ET 6, 7, 8 and most forks.</summary>
    public static HookPoint? For(MethodShape method) => InEntity(method) ?? InLoop(method) ?? InEventSystem(method) ?? InLog(method) ?? InSystem(method);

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
            _ => null,
        };
    }

    private static HookPoint? InEventSystem(MethodShape method) => (method.Type, method.Name, method.Signature.Parameters.Count) switch
    {
        ("ET.EventSystem", "Publish" or "PublishAsync" or "PublishClass", 1) => new("publish", nameof(Hooks.Publish), null, Nothing, 1),
        ("ET.EventSystem", "Publish" or "PublishAsync", 2) => new("publish", nameof(Hooks.Publish), null, 1, 2),
        ("ET.EventSystem", "Invoke", 2) => new("invoke", nameof(Hooks.BeginInvoke), nameof(Hooks.EndCall), This, 1, 2),
        ("ET.EventSystem", "Add", 1) when FirstParameter(method) == SignatureTypeCode.GenericTypeInstance => Tables(),
        ("ET.CodeTypes", "CreateCode", 0) => Tables(),
        _ => null,
    };

    private static HookPoint Tables() => new("tables", nameof(Hooks.BeginTables), nameof(Hooks.EndTables), This);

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
            return new("event", nameof(Hooks.BeginEvent), nameof(Hooks.EndCall), This, parameters.Count > 1 ? 1 : Nothing);
        }

        if (method.Interfaces.Contains("ET.ITimer"))
        {
            return new("timer", nameof(Hooks.BeginTimer), nameof(Hooks.EndCall), This, 1);
        }

        if (method.Interfaces.Any(IsMessageHandler))
        {
            // The message comes last, except before ET 6's Action for the reply.
            bool endsInReply = Signature.CodeOf(parameters[^1]) == SignatureTypeCode.GenericTypeInstance;
            return new("message", nameof(Hooks.BeginMessage), nameof(Hooks.EndCall), This, 1, parameters.Count - (endsInReply ? 1 : 0));
        }

        return null;
    }

    private static bool IsMessageHandler(string name) =>
        name.StartsWith("ET.", StringComparison.Ordinal)
        && name[(name.LastIndexOf('.') + 1)..] is "IMHandler" or "IMActorHandler" or "IMessageSessionHandler";

    private static SignatureTypeCode FirstParameter(MethodShape method) => Signature.CodeOf(method.Signature.Parameters[0]);
}
