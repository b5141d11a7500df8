using System;
using System.Linq;
using System.Reflection;
using System.Reflection.Metadata.Ecma335;
using System.Runtime.CompilerServices;
using Etctl.Rewriting;
using Etctl.Weaving;

namespace Etctl.Recording;

/// <summary>Finds the method that the game's programmer wrote for a system or a handler.</summary>
internal static class UserCode
{
    private const BindingFlags Declared = BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.DeclaredOnly;

    /// <summary>Gives its first line, if there are symbols.</summary>
    public static SourceLine Find(Type system)
    {
        if (EntryOf(system) is not MethodBase method)
        {
            return default;
        }

        // ET 8 generates a class for each system, which only calls the user's static method.
        SourceLine line = FirstLine(method);
        if (line.File?.EndsWith(".g.cs", StringComparison.Ordinal) == true && FirstCall(method) is MethodBase called)
        {
            return FirstLine(called);
        }

        return line;
    }

    private static MethodInfo? EntryOf(Type system)
    {
        for (Type? type = system; type != null; type = type.BaseType)
        {
            MethodInfo[] methods = type.GetMethods(Declared).Where(method => !method.IsAbstract && !method.IsSpecialName).ToArray();
            MethodInfo? entry = methods.FirstOrDefault(method => method.GetBaseDefinition().IsAbstract)
                ?? methods.FirstOrDefault(method => method.Name.Split('.')[^1] is "Run" or "Handle");
            if (entry != null)
            {
                return entry;
            }
        }

        return null;
    }

    private static SourceLine FirstLine(MethodBase method)
    {
        // An async method's lines are in its state machine.
        Type? machine = method.GetCustomAttribute<AsyncStateMachineAttribute>()?.StateMachineType;
        MethodBase body = machine?.GetMethod("MoveNext", Declared) ?? method;
        return Loader.SymbolsOf(body.Module.Assembly)?.LineAt(MetadataTokens.MethodDefinitionHandle(body.MetadataToken), 0) ?? default;
    }

    private static MethodBase? FirstCall(MethodBase method)
    {
        Type[]? typeArguments = method.DeclaringType?.GetGenericArguments();
        return Instruction.Decode(method.GetMethodBody()?.GetILAsByteArray() ?? Array.Empty<byte>())
            .Where(instruction => instruction.IsCall)
            .Select(call => method.Module.ResolveMethod(call.Operand, typeArguments, null))
            .FirstOrDefault(called => called?.DeclaringType != typeof(Hooks));
    }
}
