namespace ET;

public sealed class TerminalAwakeSystem : AwakeSystem<Terminal>
{
    protected override void Awake(Terminal self)
    {
        Console.CancelKeyPress += (_, press) =>
        {
            press.Cancel = true;
            Console.WriteLine("interrupted");
        };
        var reader = new Thread(() => Read(self)) { IsBackground = true };
        reader.Start();
        Console.WriteLine("ready");
    }

    private static void Read(Terminal terminal)
    {
        while (Console.In.ReadLine() is string line)
        {
            terminal.Lines.Enqueue(line);
        }
        terminal.Lines.Enqueue("quit 0");
    }
}

public sealed class TerminalUpdateSystem : UpdateSystem<Terminal>
{
    protected override void Update(Terminal self)
    {
        while (self.Lines.TryDequeue(out string? line))
        {
            string[] words = line.Split(' ');
            if (words.Length == 2 && words[0] == "quit" && int.TryParse(words[1], out int status))
            {
                Scenario.ExitStatus = status;
                return;
            }
            Console.WriteLine($"echo {line}");
        }
    }
}
