using System;
using System.Collections.Generic;

namespace Etctl.Checking;

/// <summary>
/// Carries old references from a call to the method that it enters, which takes each as it begins. A loan is made to
/// one parameter, since another argument of the same call may be the same object, rightly, in its present life.
/// </summary>
internal sealed class Loans
{
    private readonly Dictionary<int, OldReference> byParameter = new();

    /// <summary>Where ET's timers deliver their target.</summary>
    public static int TargetOfTimer { get; } = Parameter("Run", parameters: 1, argument: 1);

    /// <summary>
    /// Numbers a parameter by what a caller knows of it. That excludes the class, since a call may go to an override.
    /// The argument is counted as in IL, where this is the first.
    /// </summary>
    public static int Parameter(string method, int parameters, int argument) => HashCode.Combine(method.Split('.')[^1], parameters, argument);

    /// <summary>Numbers a parameter of an async method, which is a field of its state machine.</summary>
    public static int Parameter(string stateMachine, string field) => HashCode.Combine(stateMachine, field);

    public void Lend(int parameter, OldReference reference) => byParameter[parameter] = reference;

    public OldReference? Take(int parameter) => byParameter.Remove(parameter, out OldReference? reference) ? reference : null;

    /// <summary>Drops those that were not taken, as by a method that never uses its argument.</summary>
    public void End() => byParameter.Clear();
}
