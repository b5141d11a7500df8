using System;
using System.Collections;
using System.Linq;
using Etctl.Checking;

namespace Etctl.Recording;

/// <summary>Works out who is called on which entity. Each Begin returns the lane on which it has opened a call, if it has.</summary>
internal static class Calls
{
    public static Lane BeginSystem(object system, object? entity)
    {
        Callee callee = Callee.Find(system) ?? Callee.Discover(system, Role.System, entity?.GetType());
        Lane lane = Lanes.Current;
        lane.BeginSystemCall(callee, Lives.Of(entity));
        return lane;
    }

    /// <summary>The entity of an event's handler is its scene.</summary>
    public static Lane BeginHandler(object handler, Role role, object? entity, object? argument)
    {
        Callee callee = Callee.Find(handler) ?? Callee.Discover(handler, role, argument?.GetType() ?? DeclaredSubject(handler));
        Lane lane = Lanes.Current;
        Life life = Lives.Of(entity);
        lane.BeginOtherCall(callee, life);
        lane.Runs.EnterHandler(beginsRun: role is Role.Message or Role.Timer);
        if (role == Role.Timer)
        {
            Faults.Guard(static (l, timer) => Timers.Fire(l, timer.entity, timer.life), lane, (entity, life));
        }

        return lane;
    }

    /// <summary>Looks the invoker up as ET is about to, since it can be in an assembly that is not woven.</summary>
    public static Lane? BeginInvoke(object? eventSystem, object? key, object? argument)
    {
        if (key == null || argument == null || (Tables.InvokersOf(eventSystem)?[argument.GetType()] as IDictionary)?[key] is not object invoker)
        {
            return null;
        }

        Role role = Tables.RoleOfInvoker(argument.GetType());
        return BeginHandler(invoker, role, role == Role.Timer ? Members.Read(argument, "Args") : null, argument);
    }

    public static void Publish(object? scene, object? published)
    {
        Lane lane = Lanes.Current;
        int name = published == null ? 0 : Names.NumberOf(published.GetType());
        Who where = Lives.Of(scene).Who;
        int site = Sites.OfCaller(lane);
        lock (Output.Gate)
        {
            lane.Begin(RecordKind.Publish, site)?.Int(name).Who(where).Send();
        }
    }

    /// <summary>Finds the T of a base such as ATimer&lt;T&gt;.</summary>
    private static Type? DeclaredSubject(object handler) => handler.GetType().BaseType?.GetGenericArguments().LastOrDefault();
}
