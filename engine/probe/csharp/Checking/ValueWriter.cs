using System;
using System.Collections;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Text;
using Etctl.Recording;

namespace Etctl.Checking;

/// <summary>Writes fields with their values, as values.go reads them. It runs none of the game's code.</summary>
internal sealed class ValueWriter : IDisposable
{
    // These keep one entity well inside a record.
    private const int MostItems = 1000;
    private const int LongestText = 1000;
    private const int DeepestNesting = 6;
    private const int MostBytes = 100_000;

    private readonly BinaryWriter output = new(new MemoryStream());

    /// <summary>The objects that the present value lies in.</summary>
    private readonly List<object> around = new();

    private enum Tag : byte
    {
        Null, False, True, Int, Long, Float, Text, Bytes, Time, List, Set, Dictionary, Entity, Description, End,
    }

    public static byte[] WriteFields(object entity) => WriteAll(Anatomy.Of(entity).Fields.Select(field => (field.Name, field.ValueIn(entity))));

    public static byte[] WriteOne(string field, object? value) => WriteAll(new[] { (field, value) });

    public void Dispose() => output.Dispose();

    private static byte[] WriteAll(IEnumerable<(string Name, object? Value)> fields)
    {
        using var writer = new ValueWriter();
        foreach ((string name, object? value) in fields.Take(MostItems))
        {
            writer.WriteBytes(Encoding.UTF8.GetBytes(name));
            writer.Write(value);
        }

        return ((MemoryStream)writer.output.BaseStream).ToArray();
    }

    private bool IsFull => output.BaseStream.Length > MostBytes;

    private void Write(object? value)
    {
        switch (value)
        {
            case null:
                Put(Tag.Null);
                break;
            case bool flag:
                Put(flag ? Tag.True : Tag.False);
                break;
            case sbyte or byte or short or ushort or int:
                Put(Tag.Int).Write(Convert.ToInt32(value, CultureInfo.InvariantCulture));
                break;
            case uint or long or ulong and <= (ulong)long.MaxValue:
                Put(Tag.Long).Write(Convert.ToInt64(value, CultureInfo.InvariantCulture));
                break;
            case float or double:
                Put(Tag.Float).Write(Convert.ToDouble(value, CultureInfo.InvariantCulture));
                break;
            case DateTime time:
                DateTime universal = time.Kind == DateTimeKind.Local ? time.ToUniversalTime() : time;
                Put(Tag.Time).Write((universal.Ticks - DateTime.UnixEpoch.Ticks) / TimeSpan.TicksPerMillisecond);
                break;
            case var _ when IsFull:
                WriteText(Tag.Description, "…");
                break;
            case string or char or Enum or ulong or decimal or TimeSpan or DateTimeOffset or Guid:
                string text = Convert.ToString(value, CultureInfo.InvariantCulture)!;
                WriteText(Tag.Text, text.Length > LongestText ? text[..LongestText] + "…" : text);
                break;
            case byte[] { Length: <= MostItems } bytes when value.GetType() == typeof(byte[]):
                Put(Tag.Bytes);
                WriteBytes(bytes);
                break;
            default:
                WriteObject(value);
                break;
        }
    }

    private void WriteObject(object value)
    {
        Type type = value.GetType();
        Anatomy anatomy = Anatomy.Of(value);
        bool isPlainData = anatomy.IsCollection || !anatomy.IsOfRuntime || type.Name.StartsWith("ValueTuple`", StringComparison.Ordinal);
        if (Lives.Of(value) is var life && life != Life.Nobody)
        {
            Put(Tag.Entity).Write(life.Who.Number);
            output.Write(life.Who.Type);
        }
        else if (type.Name == "EntityRef`1")
        {
            object? target = Members.Read(value, "entity");
            Life targetLife = Lives.Of(target);
            Write(targetLife.Entity != null && targetLife.InstanceId.Equals(Members.Read(value, "instanceId")) ? target : null);
        }
        else if (type.Name.StartsWith('<'))
        {
            WriteText(Tag.Description, value is IEnumerable ? "lazy sequence" : "made by the compiler");
        }
        else if (!isPlainData || value is Delegate or byte[] || around.Count == DeepestNesting || around.Any(outer => outer == value))
        {
            WriteText(Tag.Description, value is byte[] bytes ? $"{bytes.Length} bytes" : type.Name.Split('`')[0]);
        }
        else
        {
            around.Add(value);
            WriteContainer(value, anatomy);
            around.RemoveAt(around.Count - 1);
        }
    }

    private void WriteContainer(object value, Anatomy anatomy)
    {
        if (!anatomy.IsCollection)
        {
            Put(Tag.Dictionary);
            WriteRows(anatomy.Fields.Select(field => new[] { field.Name, field.ValueIn(value) }), width: 2);
        }
        else if (value is IDictionary)
        {
            Put(Tag.Dictionary);
            WriteRows(((IEnumerable)value).Cast<object>().Select(pair => new[] { Members.Read(pair, "key"), Members.Read(pair, "value") }), width: 2);
        }
        else
        {
            Put(value.GetType().GetInterface("ISet`1") == null ? Tag.List : Tag.Set);
            WriteRows(((IEnumerable)value).Cast<object?>().Select(item => new[] { item }), width: 1);
        }

        Put(Tag.End);
    }

    /// <summary>A last row says so if there are more.</summary>
    private void WriteRows(IEnumerable<object?[]> rows, int width)
    {
        List<object?[]> first;
        try
        {
            first = rows.Take(MostItems + 1).ToList();
        }
        catch (InvalidOperationException)
        {
            WriteNote("another thread was changing it", width);
            return;
        }

        for (int i = 0; i < first.Count; i++)
        {
            if (i == MostItems || IsFull)
            {
                WriteNote("more that was not recorded", width);
                return;
            }

            Array.ForEach(first[i], Write);
        }
    }

    private void WriteNote(string note, int width)
    {
        if (width == 2)
        {
            WriteText(Tag.Text, "…");
        }

        WriteText(Tag.Description, note);
    }

    private BinaryWriter Put(Tag tag)
    {
        output.Write((byte)tag);
        return output;
    }

    private void WriteText(Tag tag, string text)
    {
        Put(tag);
        WriteBytes(Encoding.UTF8.GetBytes(text));
    }

    private void WriteBytes(byte[] bytes)
    {
        output.Write(bytes.Length);
        output.Write(bytes);
    }
}
