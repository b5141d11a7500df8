using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Linq;

namespace Etctl.Checking;

/// <summary>What the weaving of one assembly has found out about its methods, which go by their names.</summary>
internal sealed class MethodFacts
{
    private static readonly ConcurrentDictionary<string, MethodFacts> ByAssembly = new();

    /// <summary>The methods that test whether an entity which they are given is disposed.</summary>
    public HashSet<string> Guarded { get; } = new();

    /// <summary>Gives the parameter of its own that a method hands on to a parameter of another. <see cref="Loans"/> numbers them.</summary>
    public Dictionary<(string Method, int To), int> Handovers { get; } = new();

    public static bool HasGuardIn(string method) => ByAssembly.Any(assembly => assembly.Value.Guarded.Contains(method));

    /// <summary>Looks through all <see cref="Handovers"/>.</summary>
    public static int? HandedOnBy(string method, int to)
    {
        foreach (MethodFacts facts in ByAssembly.Values)
        {
            if (facts.Handovers.TryGetValue((method, to), out int own))
            {
                return own;
            }
        }

        return null;
    }

    /// <summary>Makes them count, in place of those from before a hot reload. They must not change afterwards.</summary>
    public void Publish(string assembly) => ByAssembly[assembly] = this;
}
