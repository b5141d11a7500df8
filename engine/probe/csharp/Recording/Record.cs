using System;
using System.Buffers.Binary;
using System.Collections.Generic;
using System.Linq;
using System.Text;
using Etctl.Checking;

namespace Etctl.Recording;

/// <summary>A record that is being composed: its length, its kind, and then little-endian fields.</summary>
internal sealed class Record
{
    // These keep the largest record well inside the buffer.
    private const int LongestText = 1000;
    private const int LongestList = 64;

    private readonly byte[] buffer = new byte[256 * 1024];
    private int length;

    public Record Reset(RecordKind kind)
    {
        length = sizeof(int);
        return Byte((byte)kind);
    }

    public Record Byte(byte value)
    {
        buffer[length] = value;
        length++;
        return this;
    }

    public Record Flag(bool value) => Byte(value ? (byte)1 : (byte)0);

    public Record Int(int value)
    {
        BinaryPrimitives.WriteInt32LittleEndian(buffer.AsSpan(length), value);
        length += sizeof(int);
        return this;
    }

    public Record Long(long value)
    {
        BinaryPrimitives.WriteInt64LittleEndian(buffer.AsSpan(length), value);
        length += sizeof(long);
        return this;
    }

    public Record Who(Who who) => Long(who.Number).Int(who.Type);

    public Record Text(string? text)
    {
        if (string.IsNullOrEmpty(text))
        {
            return Int(0);
        }

        ReadOnlySpan<char> kept = text.AsSpan(0, Math.Min(text.Length, LongestText));
        int size = Encoding.UTF8.GetBytes(kept, buffer.AsSpan(length + sizeof(int)));
        Int(size);
        length += size;
        return this;
    }

    public Record Texts(IReadOnlyCollection<string> texts)
    {
        Int(Math.Min(texts.Count, LongestList));
        foreach (string text in texts.Take(LongestList))
        {
            Text(text);
        }

        return this;
    }

    public Record Ints(List<int> numbers)
    {
        Int(numbers.Count);
        numbers.ForEach(number => Int(number));
        return this;
    }

    public Record Bytes(byte[] bytes)
    {
        Int(bytes.Length);
        bytes.CopyTo(buffer, length);
        length += bytes.Length;
        return this;
    }

    public Record Link(ChainLink link) => Int(link.Lane.Number).Flag(link.Lane.IsFiber).Long(link.Tick).Int(link.Site).Int(link.System).Who(link.Entity);

    public Record Chain(List<ChainLink> links)
    {
        Int(links.Count);
        links.ForEach(link => Link(link));
        return this;
    }

    public void Send()
    {
        BinaryPrimitives.WriteInt32LittleEndian(buffer, length);
        Output.Write(buffer.AsSpan(0, length));
    }
}
