#if !ET6
using System.Runtime.CompilerServices;
#endif
using System.Text.RegularExpressions;

namespace ET;

public interface ILog
{
    void Error(string message);
#if ET8

    void Error(ref DefaultInterpolatedStringHandler message);
#endif
}

public static class Log
{
    public static ILog Sink { get; } = new ConsoleLog();

    public static void Error(string message) => Sink.Error(message);

    public static void Error(Exception exception) => Sink.Error(exception.ToString());
#if ET7

    /// <summary>The compiler chooses this overload for an interpolated string.</summary>
    public static void Error(ref DefaultInterpolatedStringHandler message) => Sink.Error(message.ToStringAndClear());
#elif ET8

    /// <summary>The compiler chooses this overload for an interpolated string. As in ET 8, no Error(string) sees that text.</summary>
    public static void Error(ref DefaultInterpolatedStringHandler message) => Sink.Error(ref message);
#endif
}

/// <summary>
/// Prints an error's first line and, for an exception, where it was thrown.
/// That place shows whether a rewritten assembly has kept its line numbers.
/// </summary>
public sealed class ConsoleLog : ILog
{
    public void Error(string message) => Print(message);
#if ET8

    public void Error(ref DefaultInterpolatedStringHandler message) => Print(message.ToStringAndClear());
#endif

    private static void Print(string message)
    {
        string firstLine = message.Split('\r', '\n')[0];
        Match place = Regex.Match(message, @"(\w+\.cs):line (\d+)");
        string suffix = place.Success ? $" at {place.Groups[1]}:{place.Groups[2]}" : "";
        Console.WriteLine($"error {firstLine}{suffix}");
    }
}
