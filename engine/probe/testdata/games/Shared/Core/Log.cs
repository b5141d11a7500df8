using System.Text.RegularExpressions;

namespace ET;

public interface ILog
{
    void Error(string message);
}

public static class Log
{
    public static ILog Sink { get; } = new ConsoleLog();

    public static void Error(string message) => Sink.Error(message);

    public static void Error(Exception exception) => Sink.Error(exception.ToString());
}

/// <summary>
/// Prints an error's first line and, for an exception, where it was thrown.
/// That place shows whether a rewritten assembly has kept its line numbers.
/// </summary>
public sealed class ConsoleLog : ILog
{
    public void Error(string message)
    {
        string firstLine = message.Split('\r', '\n')[0];
        Match place = Regex.Match(message, @"(\w+\.cs):line (\d+)");
        string suffix = place.Success ? $" at {place.Groups[1]}:{place.Groups[2]}" : "";
        Console.WriteLine($"error {firstLine}{suffix}");
    }
}
