using System;
using System.Collections.Generic;
using System.Linq;
using Etctl.Recording;

namespace Etctl.Importing;

/// <summary>
/// Reports a game's tables and classes without starting it. import.go runs this in a folder with a copy of
/// the game's assemblies, where the runtime finds them by itself.
/// </summary>
internal static class Program
{
    /// <summary>Takes the ring, and the names of the Model and Hotfix assemblies.</summary>
    public static void Main(string[] arguments)
    {
        Output.Open(arguments[0]);
        try
        {
            Report(new GameCode(arguments[1], arguments[2]));
            Facts.Send(Fact.Done, record => record);
        }
        catch (Exception failure)
        {
            Facts.Failed(Activity.Importing, "", failure);
        }

        // A constructor may have started a thread, which would keep the process alive.
        Environment.Exit(0);
    }

    private static void Report(GameCode game)
    {
        if (game.Find("ET.Entity") is not Type entity)
        {
            throw new MissingMemberException("ET.Entity");
        }

        HashSet<Type> unbuildable = Callees.Report(game.Types);
        Tables.Report(TableBuilder.Build(game, game.Types.Where(type => !unbuildable.Contains(type)).ToArray()));
        ReportSceneKinds(game.Find("ET.SceneType"));
        Roots.Report(game);

        var forms = new Forms(game, entity, Driver.Start(game));
        foreach (Type type in game.Types.Where(type => type.IsAssignableTo(entity)))
        {
            forms.ReportEntity(type);
        }
    }

    private static void ReportSceneKinds(Type? kinds)
    {
        if (kinds?.IsEnum != true)
        {
            return;
        }

        foreach (string name in Enum.GetNames(kinds))
        {
            Facts.Send(Fact.SceneKind, record => record.Text(name).Text(Enum.Format(kinds, Enum.Parse(kinds, name), "D")));
        }
    }
}
