using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using Etctl.Recording;

namespace Etctl.Importing;

/// <summary>Has ET's own code build its tables. It makes no scene, and reads no configuration.</summary>
internal static class TableBuilder
{
    /// <summary>Returns the owner of the tables, for <see cref="Tables.Report"/>.</summary>
    public static object Build(GameCode game, Type[] types) =>
        game.Find("ET.CodeTypes") is Type codeTypes ? BuildSingletons(game, codeTypes, types) : BuildEventSystem(game, types);

    private static object BuildEventSystem(GameCode game, Type[] types)
    {
        Type type = Require(game, "ET.EventSystem");
        object? eventSystem = Late.Get(type, "Instance");
        if (eventSystem == null)
        {
            // ET 7's singletons have no instance until they are registered.
            eventSystem = Late.New(type);
            Require(game, "ET.ISingleton").GetMethod("Register")?.Invoke(eventSystem, null);
        }

        var byName = new Dictionary<string, Type>();
        foreach (Type scanned in types)
        {
            byName[scanned.FullName!] = scanned;
        }

        Late.Call(eventSystem, "Add", byName);
        return eventSystem;
    }

    /// <summary>ET 8's CreateCode would also make singletons that need a running game, so this makes only those that hold tables.</summary>
    private static object BuildSingletons(GameCode game, Type codeTypes, Type[] types)
    {
        object world = Late.Get(Require(game, "ET.World"), "Instance") ?? throw new MissingMemberException("ET.World.Instance");
        object owner = AddSingleton(world, codeTypes, new object[] { new Assembly[] { new Selection(types) } });
        foreach (Type type in types.Where(HoldsTables))
        {
            AddSingleton(world, type, Array.Empty<object>());
        }

        return owner;
    }

    private static bool HoldsTables(Type type) =>
        !type.IsAbstract && type.GetInterface("ET.ISingletonAwake") != null
        && (type.FullName == "ET.EventSystem" || Members.Find(type, "TypeSystems") != null || Members.Find(type, "typeSystems") != null);

    private static object AddSingleton(object world, Type type, object[] arguments)
    {
        object singleton = Late.New(type);
        Late.Call(singleton, "Awake", arguments);
        Late.Call(world, "AddSingleton", singleton);
        return singleton;
    }

    private static Type Require(GameCode game, string name) => game.Find(name) ?? throw new MissingMemberException(name);

    /// <summary>Passes some of the game's types off as an assembly, since that is all that ET 8 takes.</summary>
    private sealed class Selection : Assembly
    {
        private readonly Type[] types;

        public Selection(Type[] types) => this.types = types;

        public override Type[] GetTypes() => types;
    }
}
