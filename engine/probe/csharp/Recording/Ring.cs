using System;
using System.IO;
using System.IO.MemoryMappedFiles;
using System.Threading;

namespace Etctl.Recording;

/// <summary>
/// The writing end of a ring of bytes in a mapped file; ring.go is the other end. What was written
/// is there for etctl however the game dies, and writing makes no system call. It is not thread-safe.
/// </summary>
internal sealed unsafe class Ring
{
    // The header. The two counts only grow, and lie in cache lines of their own.
    private const int WrittenOffset = 0;
    private const int GaveUpOffset = 8;
    private const int ReadOffset = 64;
    private const int ReadComplementOffset = 72;
    private const int HeaderSize = 4096;

    /// <summary>How long to wait for room.</summary>
    private const int PatienceMs = 4000;

    /// <summary>The shortest sleep takes 16 ms on Windows. What one takes beyond this is time that the game was suspended.</summary>
    private const int LongestSleepMs = 20;

    private readonly byte* file;
    private readonly int capacity;
    private long written;
    private long knownRead;

    /// <summary>Maps the file for the rest of the process's life. After the header, its size is a power of two.</summary>
    public Ring(string path)
    {
        using var stream = new FileStream(path, FileMode.Open, FileAccess.ReadWrite, FileShare.ReadWrite | FileShare.Delete);
        capacity = (int)stream.Length - HeaderSize;
        using var map = MemoryMappedFile.CreateFromFile(stream, null, 0, MemoryMappedFileAccess.ReadWrite, HandleInheritability.None, leaveOpen: true);

        // The pointer is never released, which keeps the view mapped.
        byte* start = null;
        map.CreateViewAccessor().SafeMemoryMappedViewHandle.AcquirePointer(ref start);
        file = start;
    }

    /// <summary>Appends a record, after waiting for room. Returns false if etctl has stopped reading.</summary>
    public bool Write(ReadOnlySpan<byte> record)
    {
        if (!HasRoom(record.Length) && !WaitForRoom(record.Length))
        {
            Volatile.Write(ref Header(GaveUpOffset), 1);
            return false;
        }

        var data = new Span<byte>(file + HeaderSize, capacity);
        int start = (int)(written & (capacity - 1));
        int beforeEnd = capacity - start;
        if (record.Length <= beforeEnd)
        {
            record.CopyTo(data[start..]);
        }
        else
        {
            record[..beforeEnd].CopyTo(data[start..]);
            record[beforeEnd..].CopyTo(data);
        }

        written += record.Length;
        Volatile.Write(ref Header(WrittenOffset), written);
        return true;
    }

    private ref long Header(int offset) => ref *(long*)(file + offset);

    private bool HasRoom(int size) => written + size - knownRead <= capacity;

    private bool WaitForRoom(int size)
    {
        long waitedMs = 0;
        while (waitedMs < PatienceMs)
        {
            // etctl's write need not be atomic. The complement shows that it is whole.
            long read = Volatile.Read(ref Header(ReadOffset));
            if (read == ~Volatile.Read(ref Header(ReadComplementOffset)))
            {
                knownRead = read;
            }

            if (HasRoom(size))
            {
                return true;
            }

            long before = Environment.TickCount64;
            Thread.Sleep(1);
            waitedMs += Math.Min(Environment.TickCount64 - before, LongestSleepMs);
        }

        return false;
    }
}
