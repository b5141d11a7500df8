namespace ET;

/// <summary>Prints what the tour does, for tests to compare with a recording. ET has nothing like it.</summary>
public static class Journal
{
    public static bool Enabled { get; set; }

    /// <summary>Says which tick or fiber the following lines belong to.</summary>
    public static void Heading(string what, long number)
    {
        if (Enabled)
        {
            Console.WriteLine($"{what} {number}");
        }
    }

    /// <summary>Every system, handler and invoker calls this first, with itself or its class.</summary>
    public static void Call(object callee, Entity? subject = null)
    {
        if (Enabled)
        {
            Type type = callee as Type ?? callee.GetType();
            Console.WriteLine($"call {type.FullName} {Describe(subject)}");
        }
    }

    /// <summary>Reports a change to the tree.</summary>
    public static void Change(string verb, Entity subject)
    {
        if (Enabled)
        {
            Console.WriteLine($"{verb} {Describe(subject)}");
        }
    }

    public static void Note(string text)
    {
        if (Enabled)
        {
            Console.WriteLine($"note {text}");
        }
    }

    private static string Describe(Entity? entity) => entity == null ? "-" : $"{entity.GetType().FullName}#{entity.Id}";
}
