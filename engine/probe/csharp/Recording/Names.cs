using System;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Text.RegularExpressions;

namespace Etctl.Recording;

/// <summary>Spells types and methods as C# programmers know them.</summary>
internal static class Names
{
    private static readonly ConditionalWeakTable<Type, StrongBox<int>> TypeNumbers = new();
    private static int lastTypeNumber;

    /// <summary>Gives the number that stands for a type's name in records, which etctl is told at first use.</summary>
    public static int NumberOf(Type type) => TypeNumbers.GetValue(type, static unknown => new StrongBox<int>(Announce(Of(unknown)))).Value;

    /// <summary>Gives a name such as "ET.IAwake&lt;System.String&gt;" or "ET.Outer+Inner".</summary>
    public static string Of(Type type)
    {
        if (!type.IsGenericType)
        {
            return type.FullName ?? type.Name;
        }

        string arguments = string.Join(",", type.GetGenericArguments().Select(Of));
        return $"{WithoutArity(type.GetGenericTypeDefinition().FullName!)}<{arguments}>";
    }

    public static string Of(Exception exception) => $"{exception.GetType().Name}: {exception.Message}";

    public static string Of(MethodBase method) => OfMethod(method.DeclaringType == null ? "" : Definition(method.DeclaringType), method.Name);

    /// <summary>Gives a type's full name as its metadata has it, without type arguments.</summary>
    public static string Definition(Type type) => (type.IsGenericType ? type.GetGenericTypeDefinition() : type).FullName ?? type.Name;

    /// <summary>Takes names from metadata. Code that the compiler has moved out of a method is named after that method.</summary>
    public static string OfMethod(string type, string method)
    {
        int generated = type.IndexOf("+<", StringComparison.Ordinal);
        string owner = WithoutArity(generated < 0 ? type : type[..generated]);
        if (generated >= 0 && method == "MoveNext")
        {
            return $"async {owner}.{Written(type[(type.LastIndexOf('+') + 1)..])}";
        }

        return $"{owner}.{Written(method)}";
    }

    /// <summary>Gives the name of the automatic property that a field stands behind, or else its own.</summary>
    public static string OfField(string field) => field.EndsWith(">k__BackingField", StringComparison.Ordinal) ? Written(field) : field;

    /// <summary>Gives the property that a method reads or writes, or null.</summary>
    public static string? OfAccessor(string method) =>
        method.StartsWith("get_", StringComparison.Ordinal) || method.StartsWith("set_", StringComparison.Ordinal) ? method[4..] : null;

    /// <summary>Finds "Run" in a generated name such as "&lt;Run&gt;d__1".</summary>
    private static string Written(string name) => name.StartsWith('<') ? name.TrimStart('<').Split('>')[0] : name;

    private static string WithoutArity(string name) => name.Contains('`') ? Regex.Replace(name, @"`\d+", "") : name;

    private static int Announce(string name)
    {
        lock (Output.Gate)
        {
            Output.Begin(RecordKind.TypeName).Text(name).Send();
            lastTypeNumber++;
            return lastTypeNumber;
        }
    }
}
