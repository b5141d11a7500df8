using System;
using System.IO;
using System.Linq;
using System.Reflection;
using Etctl.Recording;

namespace Etctl.Importing;

/// <summary>The kinds of records that only an import has. They lie above those of <see cref="RecordKind"/>. import_decode.go has the same list.</summary>
internal enum Fact : byte
{
    Done = 200, Failed, Callee, Constructing, SceneKind, Driver, Form, Entity, Member, EnumMember, Root,
}

/// <summary>What was being done when something was thrown. import_decode.go has the same list.</summary>
internal enum Activity : byte
{
    Importing, Constructing, Registering,
}

internal static class Facts
{
    public static void Send(Fact kind, Func<Record, Record> fill)
    {
        lock (Output.Gate)
        {
            fill(Output.Begin((RecordKind)kind)).Send();
        }
    }

    public static void Failed(Activity activity, string subject, Exception failure)
    {
        Exception cause = CauseOf(failure);
        Send(Fact.Failed, record => record.Byte((byte)activity).Text(subject).Text(cause.GetType().Name).Text(cause.Message).Text(MissingAssembly(failure)));
    }

    /// <summary>Gives the name of the assembly whose absence is the cause, if that is so.</summary>
    public static string? MissingAssembly(Exception failure) =>
        CauseOf(failure) is FileNotFoundException { FileName: string name } && name.Contains(", Culture=", StringComparison.Ordinal)
            ? new AssemblyName(name).Name
            : null;

    /// <summary>Takes off the exceptions in which reflection wraps others.</summary>
    public static Exception CauseOf(Exception failure) => failure switch
    {
        ReflectionTypeLoadException loading when loading.LoaderExceptions.FirstOrDefault() is Exception first => first,
        TargetInvocationException or TypeInitializationException when failure.InnerException != null => CauseOf(failure.InnerException),
        _ => failure,
    };
}
