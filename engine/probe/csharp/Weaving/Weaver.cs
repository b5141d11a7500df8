using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;
using System.Reflection.PortableExecutable;
using Etctl.Recording;
using Etctl.Rewriting;
using static Etctl.Rewriting.Snippets;

namespace Etctl.Weaving;

/// <summary>Puts calls of the <see cref="Hooks"/> into one of the game's assemblies, which has had its <see cref="NewFields"/>.</summary>
internal sealed class Weaver
{
    private readonly PEReader original;
    private readonly WovenAssembly assembly;
    private readonly MetadataReader metadata;
    private readonly bool checksUses;

    public Weaver(PEReader original, Symbols? symbols, GameClasses classes)
    {
        this.original = original;
        assembly = new WovenAssembly(new AssemblyImage(original), symbols, classes);
        metadata = assembly.Metadata;
        checksUses = classes.Contains("ET.Entity");
    }

    public AssemblyImage Image => assembly.Image;

    /// <summary>The purposes of the hook points that were found.</summary>
    public SortedSet<string> Found { get; } = new();

    /// <summary>Lists the fields that the probe keeps its data in.</summary>
    public static IEnumerable<NewField> NewFields(MetadataReader metadata, GameClasses classes)
    {
        foreach (TypeDefinitionHandle type in metadata.TypeDefinitions)
        {
            string name = metadata.TypeName(type);
            if (name == "ET.Entity")
            {
                yield return new NewField(type, EntityFields.SlotName, SignatureTypeCode.Object);
                yield return new NewField(type, EntityFields.MarksName, SignatureTypeCode.Byte);
            }
            else if (classes.IsStateMachine(name) && classes.Contains("ET.Entity"))
            {
                yield return new NewField(type, CoroutineWeaver.SlotName, SignatureTypeCode.Object);
            }
        }
    }

    /// <summary>Weaves the types whose full names are wanted.</summary>
    public void Weave(Func<string, bool> isWanted)
    {
        foreach (TypeDefinitionHandle handle in metadata.TypeDefinitions)
        {
            string name = metadata.TypeName(handle);
            if (isWanted(name))
            {
                WeaveType(handle, name);
            }
        }

        assembly.Facts.Publish(metadata.GetString(metadata.GetAssemblyDefinition().Name));
    }

    private void WeaveType(TypeDefinitionHandle handle, string typeName)
    {
        TypeDefinition type = metadata.GetTypeDefinition(handle);
        bool isStruct = metadata.TypeName(type.BaseType) == "System.ValueType";
        string[] interfaces = metadata.InterfacesOf(type).ToArray();
        foreach (MethodDefinitionHandle methodHandle in type.GetMethods())
        {
            MethodDefinition definition = metadata.GetMethodDefinition(methodHandle);
            if (definition.RelativeVirtualAddress == 0)
            {
                continue;
            }

            var shape = new MethodShape(
                typeName, interfaces, metadata.GetString(definition.Name), definition.Attributes, Signature.Read(metadata, definition.Signature));
            var editor = new MethodEditor(Image, methodHandle, original.GetMethodBody(definition.RelativeVirtualAddress));
            var method = new WovenMethod(assembly, methodHandle, shape, editor);
            if (IsChecked(shape))
            {
                WeaveChecks(method, handle);
            }

            WeaveCalls(method);
            if (!isStruct && HookPoint.For(shape) is HookPoint point && CanPassLast(point, shape))
            {
                Wrap(editor, shape, point);
                Found.Add(point.Purpose);
            }

            editor.Save();
        }
    }

    /// <summary>An automatic property is checked where it is called. Only a virtual setter can be reached unseen.</summary>
    private bool IsChecked(MethodShape method)
    {
        if (!checksUses || !Plumbing.IsChecked(method.Type))
        {
            return false;
        }

        bool isAutomatic = Names.OfAccessor(method.Name) is string property && assembly.Classes.HasAutomaticProperty(method.Type, property);
        return !isAutomatic || (method.Attributes.HasFlag(MethodAttributes.Virtual) && !method.Signature.HasResult);
    }

    private static void WeaveChecks(WovenMethod method, TypeDefinitionHandle type)
    {
        int? coroutine = method.Shape.IsCoroutine ? CoroutineWeaver.Wrap(method, type) : null;
        CoroutineWeaver.WeaveSpawns(method);
        var references = new ReferenceWeaver(method, coroutine);
        new UseWeaver(method, references).Weave();
        references.Weave();
    }

    /// <summary>Guards against a fork's overload for which there is no hook: calling one would break the game.</summary>
    private bool CanPassLast(HookPoint point, MethodShape method)
    {
        if (!point.KeepsLastType || Signature.CodeOf(method.Signature.Parameters[point.Arguments[^1] - 1]) != SignatureTypeCode.ByReference)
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

        foreach (Snippet load in loads)
        {
            editor.Prologue += load;
        }

        editor.Prologue += assembly.Call(point.Before, point.After == null ? Signature.Void : Signature.Object, parameters);
        if (point.After == null)
        {
            return;
        }

        int state = editor.AddLocal(Signature.Object);
        editor.Prologue += Store(state);
        editor.Finally = Load(state) + assembly.Call(point.After, Signature.Void, Signature.Object);
        if (point.IsCall)
        {
            editor.Filter = assembly.Call(nameof(Hooks.Threw), Signature.Int32, Signature.Object);
        }
    }

    private static Snippet LoadAsItIs(MethodShape method, int argument) =>
        Argument(method.Attributes.HasFlag(MethodAttributes.Static) ? argument - 1 : argument);

    /// <summary>Loads null in place of what cannot safely be boxed, such as a struct that may hold a span.</summary>
    private Snippet LoadAsObject(MethodShape method, int argument)
    {
        if (argument == HookPoint.Nothing || (argument == HookPoint.This && method.Attributes.HasFlag(MethodAttributes.Static)))
        {
            return Null;
        }

        Snippet load = LoadAsItIs(method, argument);
        byte[] type = argument == HookPoint.This ? Signature.Object : method.Signature.Parameters[argument - 1];
        if (Signature.IsObject(type))
        {
            return load;
        }

        bool canBeBoxed = Signature.CodeOf(type) is SignatureTypeCode.GenericTypeParameter or SignatureTypeCode.GenericMethodParameter
            or SignatureTypeCode.Int32 or SignatureTypeCode.Int64;
        return canBeBoxed ? load + WithToken(ILOpCode.Box, Image.AddTypeToken(type)) : Null;
    }

    /// <summary>Sends loads of assemblies through the probe, and makes calls into ET's plumbing say where they come from.</summary>
    private void WeaveCalls(WovenMethod method)
    {
        int? outerSite = null;
        foreach (int index in method.Indexes)
        {
            if (method.CalledAt(index) is not Member called || (index > 0 && method.Code[index - 1].IsPrefix))
            {
                continue;
            }

            if (ReplacementFor(called) is int replacement)
            {
                method.Editor.Redirect(method.Code[index], replacement);
                continue;
            }

            // An override's base.Dispose() is not the cause of the disposal.
            bool callsBase = method.Code[index].Code == ILOpCode.Call && called.Name == method.Shape.Name && called.Name is "Dispose" or ".ctor";
            if (Plumbing.IsEntrance(called, method.Shape.Type) && !callsBase)
            {
                outerSite ??= method.Editor.AddLocal(Signature.Int32);
                Snippet swap = assembly.Call(nameof(Hooks.SwapSite), Signature.Int32, Signature.Int32);
                method.Editor.InsertBefore(index, Number(Sites.Define(method.Name, method.LineOf(index))) + swap + Store(outerSite.Value));
                method.Editor.InsertAfter(index, Load(outerSite) + swap + Discard);
            }
        }
    }

    /// <summary>Finds the hook that stands in for a method which loads an assembly from memory, as ET does with Hotfix, or asks where one lies.</summary>
    private int? ReplacementFor(Member called)
    {
        if (called is { Type: "System.Reflection.Assembly", Name: "get_Location" })
        {
            return assembly.Import(nameof(Hooks.Location), Signature.Read(metadata, called.Signature).Result, Signature.Object);
        }

        if (called is { Type: "System.Runtime.Loader.AssemblyLoadContext", Name: "LoadFromStream" })
        {
            Signature signature = Signature.Read(metadata, called.Signature);
            return assembly.Import(nameof(Hooks.LoadFromStream), signature.Result, signature.Parameters.Prepend(Signature.Object).ToArray());
        }

        if (called is { Type: "System.Reflection.Assembly", Name: "Load" })
        {
            Signature signature = Signature.Read(metadata, called.Signature);
            bool takesBytes = Signature.CodeOf(signature.Parameters[0]) == SignatureTypeCode.SZArray;
            return takesBytes ? assembly.Import(nameof(Hooks.Load), signature.Result, signature.Parameters.ToArray()) : null;
        }

        return null;
    }
}
