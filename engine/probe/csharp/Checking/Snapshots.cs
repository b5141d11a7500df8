using System.Collections.Generic;
using System.Linq;
using Etctl.Recording;

namespace Etctl.Checking;

/// <summary>Records the fields of entities, if that has been asked for.</summary>
internal static class Snapshots
{
    private static readonly HashSet<Life> Alive = new();

    public static bool AreWanted { get; set; }

    public static void NoteBirth(Life life)
    {
        lock (Alive)
        {
            Alive.Add(life);
        }
    }

    /// <summary>Takes a life whose disposal is about to begin.</summary>
    public static void SendLast(Lane lane, Life life)
    {
        Send(lane, life);
        lock (Alive)
        {
            Alive.Remove(life);
        }
    }

    public static void Send(Lane lane, Life life)
    {
        if (FieldsOf(life) is byte[] fields)
        {
            lock (Output.Gate)
            {
                lane.Begin(RecordKind.Fields, 0)?.Who(life.Who).Bytes(fields).Send();
            }
        }
    }

    /// <summary>Is for the game's end. The lanes are kept from beginning another tick meanwhile.</summary>
    public static void SendAll() => Lanes.WhileAtRest(() =>
    {
        List<Life> lives;
        lock (Alive)
        {
            lives = Alive.OrderBy(life => life.Who.Number).ToList();
        }

        foreach (Life life in lives)
        {
            if (FieldsOf(life) is byte[] fields)
            {
                lock (Output.Gate)
                {
                    Output.Begin(RecordKind.FinalFields).Who(life.Who).Bytes(fields).Send();
                }
            }
        }
    });

    private static byte[]? FieldsOf(Life life) =>
        !Output.Stopped && life.Entity is object entity && Anatomy.Of(entity).Fields.Count > 0 ? ValueWriter.WriteFields(entity) : null;
}
