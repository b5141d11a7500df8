using System;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;
using Etctl.Checking;
using Etctl.Rewriting;
using static Etctl.Rewriting.Snippets;

namespace Etctl.Weaving;

/// <summary>Puts a check before each use of an entity in one method.</summary>
internal sealed class UseWeaver
{
    private readonly WovenMethod method;
    private readonly ReferenceWeaver references;

    public UseWeaver(WovenMethod method, ReferenceWeaver references)
    {
        this.method = method;
        this.references = references;
    }

    private WovenAssembly Assembly => method.Assembly;

    public void Weave()
    {
        foreach (int index in method.Indexes)
        {
            if (method.AccessAt(index) is { Owner: not "ET.Entity" } access)
            {
                WeaveAccess(index, access);
            }
            else if (method.CalledAt(index) is Member called && method.Code[index].Code != ILOpCode.Newobj && !method.IsConstrained(index))
            {
                WeaveCall(index, called);
            }
        }
    }

    private void WeaveAccess(int index, FieldAccess access)
    {
        // An override of Dispose goes on with its own fields after base.Dispose().
        bool isOwnWork = method.Shape.Name is ".ctor" or "Dispose" && method.IsThis(method.Flow.OperandsOf(index)[0]);
        if (isOwnWork || !Assembly.Classes.IsEntity(access.Owner))
        {
            return;
        }

        Spot spot = SpotOfUse(index, Intents.ActOf(method, index), access.Name);
        WeaveUse(index, spot with { Owner = access.Owner, Part = Intents.PartRead(method, index), Question = Intents.QuestionOf(method, index) });
    }

    private void WeaveCall(int index, Member called)
    {
        Signature signature = Assembly.SignatureOf(method.Code[index]);
        if (called is { Type: "ET.EntityRef`1", Name: "op_Implicit" })
        {
            WeaveEntityRef(index, signature);
        }
        else if (Plumbing.IsTimers(called.Type) && called.Name is "NewOnceTimer" or "NewRepeatedTimer" or "NewFrameTimer")
        {
            WeaveTimer(index, signature);
        }
        else if (called.Name == "Dispose" && signature.HasThis)
        {
            WeaveDispose(index, called);
        }
        else if (Plumbing.WorksOnEntity(called.Type) && called.Name != ".ctor"
            && (signature.HasThis || (signature.Parameters.Count > 0 && Assembly.IsEntity(signature.Parameters[0]))))
        {
            WeaveTreeCall(index, called.Name);
        }
    }

    private void WeaveTreeCall(int index, string name)
    {
        if (name is "get_Id" or "get_InstanceId" or "get_IsDisposed")
        {
            WeaveIdentity(index, name);
            return;
        }

        bool adds = name.StartsWith("Add", StringComparison.Ordinal);
        bool isHarmless = name.StartsWith("Remove", StringComparison.Ordinal) || (!adds && Guards.IsOnlyTested(method, index));
        WeaveUse(index, SpotOfUse(index, isHarmless ? Act.HarmlessCall : Act.Call, name));
    }

    private void WeaveIdentity(int index, string name)
    {
        bool testsArgument = name != "get_Id" && references.ArgumentOf(method.Flow.OperandsOf(index)[0]) != null && Guards.IsOnlyTested(method, index);
        if (testsArgument)
        {
            Assembly.Facts.Guarded.Add(method.Name);
        }

        if (testsArgument && Guards.SkipsAllWork(method, index, valueIfDisposed: name == "get_IsDisposed" ? 1 : 0))
        {
            WeaveUse(index, SpotOfUse(index, Act.Guard, name));
        }
        else if (Assembly.UsesEntityRefs || (name != "get_Id" && !Assembly.Classes.Defines("ET.Entity")))
        {
            WeaveUse(index, SpotOfUse(index, Act.Identify, name));
        }
    }

    /// <summary>Dispose is declared above Entity, and does harm only to an object's later life.</summary>
    private void WeaveDispose(int index, Member called)
    {
        if (references.HasShadow(method.Flow.OperandsOf(index)[0]))
        {
            WeaveUse(index, SpotOfUse(index, Act.HarmlessCall, called.Name));
        }
    }

    private Spot SpotOfUse(int index, Act act, string member)
    {
        Operand entity = method.Flow.OperandsOf(index)[0];
        return method.SpotAt(index) with
        {
            Act = act,
            Owner = "ET.Entity",
            Member = member,
            Holder = references.FieldOf(entity),
            Parameter = references.ParameterOf(entity),
        };
    }

    private void WeaveUse(int index, Spot spot)
    {
        Operand entity = method.Flow.OperandsOf(index)[0];
        if (entity.Producers.Length == 0)
        {
            return;
        }

        Snippet shadow = spot.Act is Act.Identify or Act.Guard ? Null : Load(references.ShadowOf(entity));
        Snippet use = Assembly.Call(nameof(Hooks.Use), Signature.Void, Signature.Object, Signature.Object, Signature.Int32);
        method.Editor.InsertBefore(index, method.LoadOperand(index, 0) + shadow + Number(Spots.Add(spot)) + use);
    }

    /// <summary>The conversion works on a copy. Another one still shows which entity it was, and is boxed only if that is gone.</summary>
    private void WeaveEntityRef(int index, Signature signature)
    {
        EntityHandle called = MetadataTokens.EntityHandle(method.Code[index].Operand);
        bool givesEntity = Signature.CodeOf(signature.Result) == SignatureTypeCode.GenericTypeParameter;
        if (!Assembly.UsesEntityRefs || !givesEntity || called.Kind != HandleKind.MemberReference || Guards.IsOnlyTested(method, index))
        {
            return;
        }

        var type = (TypeSpecificationHandle)Assembly.Metadata.GetMemberReference((MemberReferenceHandle)called).Parent;
        int copy = method.Editor.AddLocal(Assembly.Metadata.GetBlobBytes(Assembly.Metadata.GetTypeSpecification(type).Signature));
        Snippet box = WithToken(ILOpCode.Box, MetadataTokens.GetToken(type));
        Snippet spot = Number(Spots.Add(method.SpotAt(index) with { Holder = references.FieldOf(method.Flow.OperandsOf(index)[0]) }));
        Snippet gaveNull = Assembly.Call(nameof(Hooks.GaveNull), Signature.Void, Signature.Object, Signature.Int32);
        method.Editor.InsertBefore(index, Duplicate + Store(copy));
        method.Editor.InsertAfter(index, IfNull(Load(copy) + box + spot + gaveNull));
    }

    private void WeaveTimer(int index, Signature signature)
    {
        if (Signature.CodeOf(signature.Result) == SignatureTypeCode.Int64 && signature.Parameters.Count > 0 && Signature.IsObject(signature.Parameters[^1]))
        {
            Snippet target = Load(method.CopyOf(method.Flow.OperandsOf(index)[^1]));
            Snippet timerSet = Assembly.Call(nameof(Hooks.TimerSet), Signature.Void, Signature.Int64, Signature.Object, Signature.Int32);
            method.Editor.InsertAfter(index, Duplicate + target + Number(Spots.Add(method.SpotAt(index))) + timerSet);
        }
    }
}
