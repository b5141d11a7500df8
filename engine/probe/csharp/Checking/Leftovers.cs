using System;
using System.Collections.Generic;
using Etctl.Recording;

namespace Etctl.Checking;

/// <summary>The fields that a pooled entity has from its object's last life, and has neither read nor written yet.</summary>
internal sealed class Leftovers
{
    private readonly Life life;
    private readonly Who previous;
    private readonly List<(NamedField Field, Content Content)> fields;

    private Leftovers(Life life, Who previous, List<(NamedField, Content)> fields)
    {
        this.life = life;
        this.previous = previous;
        this.fields = fields;
    }

    /// <summary>Takes a life that is just beginning. Returns null if it has none.</summary>
    public static Leftovers? Find(Life life, Who previous)
    {
        List<(NamedField, Content)> fields = FreshEntities.DataOf(life.Entity!);
        return fields.Count == 0 ? null : new Leftovers(life, previous, fields);
    }

    /// <summary>Takes a use of the entity, and reports it if it reads a leftover.</summary>
    public void Touch(Lane lane, Spot spot)
    {
        int index = IndexOf(spot.Member);
        if (index < 0 || spot.Act is Act.Call or Act.HarmlessCall)
        {
            return;
        }

        (NamedField field, Content left) = fields[index];
        bool reads = spot.Act is Act.Read or Act.Test;
        if (reads && left.Value is not (ValueType or string) && lane.IsAwakening(life))
        {
            return; // Awake may be about to empty it.
        }

        object entity = life.Entity!;
        fields.RemoveAt(index);
        if (fields.Count == 0)
        {
            Marks.Of(entity) &= ~Mark.Dirty;
        }

        // It can have been written by code that is not checked.
        if (reads && Content.Of(entity, field).IsStill(left))
        {
            Report(lane, spot, left.Value);
        }
    }

    private int IndexOf(string name)
    {
        int index = fields.Count - 1;
        while (index >= 0 && fields[index].Field.Name != name)
        {
            index--;
        }

        return index;
    }

    private void Report(Lane lane, Spot spot, object? value)
    {
        int site = spot.Site;
        byte[] shown = Snapshots.AreWanted ? ValueWriter.WriteOne(spot.Member, value) : Array.Empty<byte>();
        lock (Output.Gate)
        {
            lane.Begin(RecordKind.ReadLeftover, site)?.Who(life.Who).Who(previous).Text(spot.Member).Bytes(shown).Send();
        }
    }
}
