using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;
using System.Reflection.PortableExecutable;
using Etctl.Recording;
using Etctl.Rewriting;

namespace Etctl.Weaving;

/// <summary>Puts calls of the <see cref="Hooks"/> into one of the game's assemblies.</summary>
internal sealed class Weaver
{
    private readonly PEReader original;
    private readonly Symbols? symbols;
    private readonly MetadataReader metadata;
    private readonly int hooksType;
    private readonly Dictionary<string, int> importedHooks = new();
    private readonly Dictionary<int, CalledMethod> calledMethods = new();

    public Weaver(PEReader original, Symbols? symbols)
    {
        this.original = original;
        this.symbols = symbols;
        Image = new AssemblyImage(original);
        metadata = Image.Metadata;
        hooksType = Image.ImportType(typeof(Hooks));
    }

    public AssemblyImage Image { get; }

    /// <summary>The purposes of the hook points that were found.</summary>
    public SortedSet<string> Found { get; } = new();

    public void Weave()
    {
        foreach (TypeDefinitionHandle handle in metadata.TypeDefinitions)
        {
            WeaveType(handle);
        }
    }

    private static void Call(InstructionEncoder code, int token)
    {
        code.OpCode(ILOpCode.Call);
        code.Token(token);
    }

    private void WeaveType(TypeDefinitionHandle handle)
    {
        TypeDefinition type = metadata.GetTypeDefinition(handle);
        string typeName = metadata.TypeName(handle);
        bool isStruct = metadata.TypeName(type.BaseType) == "System.ValueType";
        string[] interfaces = type.GetInterfaceImplementations()
            .Select(implementation => metadata.TypeName(metadata.GetInterfaceImplementation(implementation).Interface))
            .ToArray();
        foreach (MethodDefinitionHandle methodHandle in type.GetMethods())
        {
            MethodDefinition method = metadata.GetMethodDefinition(methodHandle);
            if (method.RelativeVirtualAddress == 0)
            {
                continue;
            }

            var shape = new MethodShape(
                typeName, interfaces, metadata.GetString(method.Name), method.Attributes, Signature.Read(metadata, method.Signature));
            var editor = new MethodEditor(Image, methodHandle, original.GetMethodBody(method.RelativeVirtualAddress));
            WeaveCalls(editor, methodHandle, shape);
            if (!isStruct && HookPoint.For(shape) is HookPoint point && CanPassLast(point, shape))
            {
                Wrap(editor, shape, point);
                Found.Add(point.Purpose);
            }

            editor.Save();
        }
    }

    /// <summary>Guards against a fork's overload for which there is no hook: calling one would break the game.</summary>
    private bool CanPassLast(HookPoint point, MethodShape method)
    {
        if (!point.KeepsLastType || Signature.CodeOf(method.Signature.Parameters[^1]) != SignatureTypeCode.ByReference)
        {
            return true;
        }

        const string Builder = "System.Runtime.CompilerServices.DefaultInterpolatedStringHandler";
        foreach (TypeReferenceHandle type in metadata.TypeReferences.Where(type => metadata.TypeName(type) == Builder))
        {
            var expected = new BlobBuilder();
            new ParameterTypeEncoder(expected).Type(isByRef: true).Type(type, isValueType: true);
            return method.Signature.Parameters[^1].SequenceEqual(expected.ToArray());
        }

        return false;
    }

    private void Wrap(MethodEditor editor, MethodShape method, HookPoint point)
    {
        byte[][] parameters = point.Arguments.Select(_ => Signature.Object).ToArray();
        Snippet[] loads = point.Arguments.Select(argument => LoadAsObject(method, argument)).ToArray();
        if (point.KeepsLastType)
        {
            parameters[^1] = method.Signature.Parameters[point.Arguments[^1] - 1];
            loads[^1] = LoadAsItIs(method, point.Arguments[^1]);
        }

        int before = Import(point.Before, point.After == null ? Signature.Void : Signature.Object, parameters);
        foreach (Snippet load in loads)
        {
            editor.Prologue += load;
        }

        editor.Prologue += code => Call(code, before);
        if (point.After == null)
        {
            return;
        }

        int state = editor.AddLocal(Signature.Object);
        int after = Import(point.After, Signature.Void, Signature.Object);
        editor.Prologue += code => code.StoreLocal(state);
        editor.Finally = code =>
        {
            code.LoadLocal(state);
            Call(code, after);
        };
        if (point.IsCall)
        {
            int threw = Import(nameof(Hooks.Threw), Signature.Int32, Signature.Object);
            editor.Filter = code => Call(code, threw);
        }
    }

    private static Snippet LoadAsItIs(MethodShape method, int argument)
    {
        int index = method.Attributes.HasFlag(MethodAttributes.Static) ? argument - 1 : argument;
        return code => code.LoadArgument(index);
    }

    /// <summary>Loads null in place of what cannot safely be boxed, such as a struct that may hold a span.</summary>
    private Snippet LoadAsObject(MethodShape method, int argument)
    {
        Snippet loadNull = code => code.OpCode(ILOpCode.Ldnull);
        if (argument == HookPoint.Nothing || (argument == HookPoint.This && method.Attributes.HasFlag(MethodAttributes.Static)))
        {
            return loadNull;
        }

        Snippet load = LoadAsItIs(method, argument);
        byte[] type = argument == HookPoint.This ? Signature.Object : method.Signature.Parameters[argument - 1];
        if (Signature.IsObject(type))
        {
            return load;
        }

        if (Signature.CodeOf(type) is not (SignatureTypeCode.GenericTypeParameter or SignatureTypeCode.GenericMethodParameter
            or SignatureTypeCode.Int32 or SignatureTypeCode.Int64))
        {
            return loadNull;
        }

        int token = Image.AddTypeToken(type);
        return code =>
        {
            load(code);
            code.OpCode(ILOpCode.Box);
            code.Token(token);
        };
    }

    /// <summary>Sends loads of assemblies through the probe, and makes calls into ET's plumbing say where they come from.</summary>
    private void WeaveCalls(MethodEditor editor, MethodDefinitionHandle handle, MethodShape method)
    {
        int? outerSite = null;
        for (int i = 0; i < editor.Instructions.Count; i++)
        {
            Instruction instruction = editor.Instructions[i];
            if (!instruction.IsCall || (i > 0 && editor.Instructions[i - 1].IsPrefix))
            {
                continue;
            }

            CalledMethod called = Called(instruction.Operand);
            if (ReplacementFor(called) is int replacement)
            {
                editor.Redirect(instruction, replacement);
                continue;
            }

            // An override's base.Dispose() is not the cause of the disposal.
            bool callsBase = instruction.Code == ILOpCode.Call && called.Name == method.Name && called.Name is "Dispose" or ".ctor";
            if (Plumbing.IsEntrance(called) && !callsBase && !Plumbing.Includes(method.Type))
            {
                outerSite ??= editor.AddLocal(Signature.Int32);
                SourceLine line = symbols?.LineAt(handle, instruction.Start) ?? default;
                MarkSite(editor, instruction, Sites.Define(Names.OfMethod(method.Type, method.Name), line), outerSite.Value);
            }
        }
    }

    private void MarkSite(MethodEditor editor, Instruction call, int site, int outerSite)
    {
        int swap = Import(nameof(Hooks.SwapSite), Signature.Int32, Signature.Int32);
        editor.Surround(
            call,
            before: code =>
            {
                code.LoadConstantI4(site);
                Call(code, swap);
                code.StoreLocal(outerSite);
            },
            after: code =>
            {
                code.LoadLocal(outerSite);
                Call(code, swap);
                code.OpCode(ILOpCode.Pop);
            });
    }

    /// <summary>Finds the hook that stands in for a method which loads an assembly from memory, as ET does with Hotfix, or asks where one lies.</summary>
    private int? ReplacementFor(CalledMethod called)
    {
        if (called is { Type: "System.Reflection.Assembly", Name: "get_Location" })
        {
            return Import(nameof(Hooks.Location), Signature.Read(metadata, called.Signature).Result, Signature.Object);
        }

        if (called is { Type: "System.Runtime.Loader.AssemblyLoadContext", Name: "LoadFromStream" })
        {
            Signature signature = Signature.Read(metadata, called.Signature);
            return Import(nameof(Hooks.LoadFromStream), signature.Result, signature.Parameters.Prepend(Signature.Object).ToArray());
        }

        if (called is { Type: "System.Reflection.Assembly", Name: "Load" })
        {
            Signature signature = Signature.Read(metadata, called.Signature);
            bool takesBytes = Signature.CodeOf(signature.Parameters[0]) == SignatureTypeCode.SZArray;
            return takesBytes ? Import(nameof(Hooks.Load), signature.Result, signature.Parameters.ToArray()) : null;
        }

        return null;
    }

    private CalledMethod Called(int token)
    {
        if (!calledMethods.TryGetValue(token, out CalledMethod called))
        {
            called = metadata.Called(token);
            calledMethods.Add(token, called);
        }

        return called;
    }

    private int Import(string hook, byte[] result, params byte[][] parameters)
    {
        var signature = new Signature(result, parameters);
        string key = hook + Convert.ToHexString(signature.EncodeStatic());
        if (!importedHooks.TryGetValue(key, out int token))
        {
            token = Image.ImportMethod(hooksType, hook, signature);
            importedHooks.Add(key, token);
        }

        return token;
    }
}
