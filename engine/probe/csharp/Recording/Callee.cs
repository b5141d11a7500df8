using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.CompilerServices;
using Etctl.Rewriting;

namespace Etctl.Recording;

/// <summary>In what capacity ET calls an object. decode.go has the same list.</summary>
internal enum Role : byte
{
    System, Event, Message, Timer, Invoke,
}

/// <summary>Where an object stands in ET's tables.</summary>
/// <param name="Subject">The entity type, event, message or argument that it is for.</param>
/// <param name="Phase">A system's interface, such as IUpdateSystem.</param>
internal sealed record Placement(Role Role, Type? Subject, Type? Phase = null, string? SceneKind = null, string? Key = null);

/// <summary>A system, handler, timer or invoker: one of the game's objects, with the number by which etctl knows it.</summary>
internal sealed class Callee
{
    private static readonly ConditionalWeakTable<object, Callee> ByTarget = new();
    private static readonly ConcurrentDictionary<int, WeakReference<Callee>> ByNumber = new();
    private static int lastNumber;

    private readonly Placement placement;
    private List<string>? methods;

    private Callee(object target, Placement placement)
    {
        this.placement = placement;
        Target = target;
        Phase = placement.Phase?.Name.Split('`')[0];
        Recurs = Phase is not (null or "IAwakeSystem" or "IDestroySystem" or "IDeserializeSystem");

        Type type = target.GetType();
        string name = Names.Of(type);
        string? subject = placement.Subject == null ? null : Names.Of(placement.Subject);
        string? assembly = type.Assembly.GetName().Name;
        SourceLine line = UserCode.Find(type);
        lock (Output.Gate)
        {
            lastNumber++;
            Number = lastNumber;
            Timer = new CallTimer(Number);
            Output.Begin(RecordKind.System).Byte((byte)placement.Role).Text(Phase).Text(name).Text(subject).Text(assembly)
                .Text(placement.SceneKind).Text(placement.Key).Text(line.File).Int(line.Number).Send();
        }

        ByNumber[Number] = new WeakReference<Callee>(this);
    }

    public object Target { get; }

    public int Number { get; }

    public CallTimer Timer { get; }

    /// <summary>Whether it is a type's system that can be called more than once in an entity's life.</summary>
    public bool Recurs { get; }

    /// <summary>The name of a system's interface, such as IAwakeSystem.</summary>
    public string? Phase { get; }

    /// <summary>Its method, the one that this does nothing but call, and so on. The first use needs reflection.</summary>
    public List<string> Methods => methods ??= UserCode.WithSoleCallees(Target.GetType()).Select(Names.Of).ToList();

    /// <summary>Gives null for 0, and for one that a hot reload has replaced.</summary>
    public static Callee? Numbered(int number) => ByNumber.TryGetValue(number, out var weak) && weak.TryGetTarget(out Callee? callee) ? callee : null;

    public static Callee? Find(object target) => ByTarget.TryGetValue(target, out Callee? known) ? known : null;

    /// <summary>Describes an object that was called before it was seen in a table. Some never are.</summary>
    public static Callee Discover(object target, Role role, Type? subject)
    {
        Type? phase = role == Role.System ? target.GetType().GetInterfaces().FirstOrDefault(IsPhase) : null;
        return ByTarget.GetValue(target, _ => new Callee(target, new Placement(role, subject, phase)));
    }

    /// <summary>Describes a row of a table. An object with several rows has a number for each; its calls go by the first.</summary>
    public static Callee At(object target, Placement placement)
    {
        Callee first = ByTarget.GetValue(target, _ => new Callee(target, placement));
        return first.placement == placement ? first : new Callee(target, placement);
    }

    private static bool IsPhase(Type candidate) => candidate.GetInterface("ET.ISystemType") != null;
}
