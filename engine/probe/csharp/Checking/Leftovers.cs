using System;
using System.Collections.Generic;
using Etctl.Recording;

namespace Etctl.Checking;

/// <summary>The fields that a pooled entity has from its object's last life, and has neither read nor written yet.</summary>
internal sealed class Leftovers
{
    private readonly Life life;
    private readonly Who previous;
    private readonly List<Datum> fields;

    private Leftovers(Life life, Who previous, List<Datum> fields)
    {
        this.life = life;
        this.previous = previous;
        this.fields = fields;
    }

    /// <summary>Takes a life that is just beginning. Returns null if it has none.</summary>
    public static Leftovers? Find(Life life, Who previous)
    {
        List<Datum> fields = FreshEntities.DataOf(life.Entity!);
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

        Datum left = fields[index];
        bool reads = spot.Act is Act.Read or Act.Test;
        if (reads && MayLookAt(left, lane, spot))
        {
            return;
        }

        object entity = life.Entity!;
        fields.RemoveAt(index);
        if (fields.Count == 0)
        {
            Marks.Of(entity) &= ~Mark.Dirty;
        }

        // It can have been written by code that is not checked.
        if (reads && !IsRenewal(left.Content, spot.Question) && Content.Of(entity, left.Field).IsStill(left.Content))
        {
            Report(lane, spot, left.Content.Value);
        }
    }

    /// <summary>
    /// Says whether a read is the first step of setting the field, or of keeping a buffer from life to life.
    /// A buffer is an object of .NET's whose contents cannot be compared, such as a stream.
    /// </summary>
    private static bool IsRenewal(Content left, Question question) =>
        question == Question.NeedsWriting
        || (question == Question.IsNull && left.Value is not (null or ValueType or string or Delegate) && (left.Value is Array || Anatomy.Of(left.Value).IsOfRuntime));

    /// <summary>Says whether a read leaves it open if a leftover is going to be used or emptied.</summary>
    private bool MayLookAt(Datum left, Lane lane, Spot spot) => left.Content.Value switch
    {
        ValueType => spot.Part != null && !left.IsIn(spot.Part),
        string => false,
        _ => lane.IsAwakening(life) || (spot.Question == Question.IsNull && left.Content is { IsCollection: true, Value: not Array }),
    };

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
