using System;
using System.Collections;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using Etctl.Weaving;

namespace Etctl.Recording;

/// <summary>Reads ET's own tables, in their own order, each time that it has built them.</summary>
internal static class Tables
{
    /// <summary>The owner is ET 8's CodeTypes, or an earlier version's EventSystem.</summary>
    public static void Report(object owner)
    {
        List<object> holders = HoldersBeside(owner);
        byte version = owner.GetType().Name == "CodeTypes" ? (byte)8 : InvokersOf(owner) != null ? (byte)7 : (byte)6;
        List<EntityType> types = EntityTypes(owner);
        var rows = new List<Callee>();
        rows.AddRange(Require(holders, SystemsOf, "typeSystems").SelectMany(Systems));
        rows.AddRange(Require(holders, holder => Members.Read(holder, "allEvents"), "allEvents").SelectMany(Handlers));
        if (version > 6)
        {
            rows.AddRange(Require(holders, InvokersOf, "allInvokers").SelectMany(Invokers));
        }

        lock (Output.Gate)
        {
            Output.Begin(RecordKind.Tables).Byte(version).Send();
            types.ForEach(type => Output.Begin(RecordKind.EntityType).Text(type.Name).Text(type.Base).Flag(type.IsAbstract).Texts(type.Marks).Send());
            rows.ForEach(row => Output.Begin(RecordKind.Installed).Int(row.Number).Send());
        }

        foreach (Assembly assembly in rows.Select(row => row.Target.GetType().Assembly).Distinct().Where(assembly => !Loader.HasSeen(assembly)))
        {
            Output.Problem(Problem.NotSeen, assembly.GetName().Name ?? "");
        }
    }

    /// <summary>Gives the table from an argument's type, and then a key, to an invoker. ET 6 has none.</summary>
    public static IDictionary? InvokersOf(object? eventSystem) =>
        (Members.Read(eventSystem, "allInvokers") ?? Members.Read(eventSystem, "allInvokes")) as IDictionary;

    public static Role RoleOfInvoker(Type argument) => argument.Name == "TimerCallback" ? Role.Timer : Role.Invoke;

    /// <summary>ET 8 spreads its tables over singletons, and a game can add its own.</summary>
    private static List<object> HoldersBeside(object owner)
    {
        Type? worldType = owner.GetType().Assembly.GetType("ET.World");
        object? world = worldType == null ? null : Members.Find(worldType, "instance")?.GetValue(null);
        return Entries(Members.Read(world, "singletons")).Select(entry => entry.Value).Prepend(owner).Distinct().ToList();
    }

    /// <summary>Lists the tables of one kind, and reports it if there is none.</summary>
    private static List<object> Require(IEnumerable<object> holders, Func<object, object?> read, string name)
    {
        List<object> tables = holders.Select(read).Where(table => table is IDictionary).OfType<object>().ToList();
        if (tables.Count == 0)
        {
            Output.Problem(Problem.NoTable, name);
        }

        return tables;
    }

    private static object? SystemsOf(object holder) =>
        Members.Read(Members.Read(holder, "typeSystems") ?? Members.Read(holder, "TypeSystems"), "typeSystemsMap");

    private static List<EntityType> EntityTypes(object owner)
    {
        var found = new List<EntityType>();
        Type? entity = owner.GetType().Assembly.GetType("ET.Entity");
        foreach (object table in Require(new[] { owner }, holder => Members.Read(holder, "allTypes"), "allTypes"))
        {
            foreach (Type type in Entries(table).Select(entry => entry.Value).OfType<Type>().Where(type => type.IsAssignableTo(entity)))
            {
                found.Add(new EntityType(Names.Of(type), Names.Of(type.BaseType!), type.IsAbstract, type.GetInterfaces().Select(Names.Of).ToList()));
            }
        }

        return found;
    }

    private static IEnumerable<Callee> Systems(object table) =>
        from byType in Entries(table)
        from byPhase in Entries(Members.Read(byType.Value, "Map") ?? byType.Value)
        from object system in (IEnumerable)byPhase.Value
        select Callee.At(system, new Placement(Role.System, (Type)byType.Key, (Type)byPhase.Key));

    /// <summary>ET 6 lists the handlers themselves; later versions list each with its kind of scene.</summary>
    private static IEnumerable<Callee> Handlers(object table) =>
        from byEvent in Entries(table)
        from object row in (IEnumerable)byEvent.Value
        let handler = Members.Read(row, "IEvent")
        let sceneKind = handler == null ? null : Members.Read(row, "SceneType")?.ToString()
        select Callee.At(handler ?? row, new Placement(Role.Event, (Type)byEvent.Key, SceneKind: sceneKind));

    private static IEnumerable<Callee> Invokers(object table) =>
        from byArgument in Entries(table)
        from byKey in Entries(byArgument.Value)
        let argument = (Type)byArgument.Key
        select Callee.At(byKey.Value, new Placement(RoleOfInvoker(argument), argument, Key: byKey.Key.ToString()));

    private static IEnumerable<(object Key, object Value)> Entries(object? table)
    {
        if (table is not IDictionary dictionary)
        {
            yield break;
        }

        foreach (DictionaryEntry entry in dictionary)
        {
            if (entry.Value != null)
            {
                yield return (entry.Key, entry.Value);
            }
        }
    }

    private sealed record EntityType(string Name, string Base, bool IsAbstract, List<string> Marks);
}
