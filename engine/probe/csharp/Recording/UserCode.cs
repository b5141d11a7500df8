using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Reflection.Metadata;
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
        if (line.File?.EndsWith(".g.cs", StringComparison.Ordinal) == true && CallsOf(method).FirstOrDefault() is MethodBase called)
        {
            return FirstLine(called);
        }

        return line;
    }

    /// <summary>Lists the method, then the one that it calls if it does nothing else, and so on.</summary>
    public static IEnumerable<MethodBase> WithSoleCallees(Type system)
    {
        const int MostFollowed = 4;
        MethodBase? method = EntryOf(system);
        for (int followed = 0; method != null && followed < MostFollowed; followed++)
        {
            yield return method;
            List<MethodBase> calls = CallsOf(method).ToList();
            bool writes = CodeOf(method).Any(instruction => instruction.Code is ILOpCode.Stfld or ILOpCode.Stsfld);
            method = calls.Count == 1 && !writes ? calls[0] : null;
        }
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

    private static List<Instruction> CodeOf(MethodBase method) => Instruction.Decode(method.GetMethodBody()?.GetILAsByteArray() ?? Array.Empty<byte>());

    private static IEnumerable<MethodBase> CallsOf(MethodBase method)
    {
        Type[]? typeArguments = method.DeclaringType?.GetGenericArguments();
        Type[]? methodArguments = method.IsGenericMethod ? method.GetGenericArguments() : null;
        return CodeOf(method)
            .Where(instruction => instruction.IsCall)
            .Select(call => method.Module.ResolveMethod(call.Operand, typeArguments, methodArguments))
            .OfType<MethodBase>()
            .Where(called => called.DeclaringType != typeof(Hooks));
    }
}
