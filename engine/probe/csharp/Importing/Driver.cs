using System;
using System.Collections;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;

namespace Etctl.Importing;

/// <summary>How the driver stores one member of a class.</summary>
/// <param name="Default">What a missing key is read as, or what IgnoreIfDefault leaves out.</param>
internal sealed record MemberMap(
    MemberInfo Member, string Key, object? Serializer,
    bool IgnoreIfNull = false, bool IgnoreIfDefault = false, bool IsReadOnly = false, bool HasDefault = false, object? Default = null);

/// <summary>Stands for the serializer of a type that the driver has none for.</summary>
internal sealed record Refusal(string Message);

/// <param name="KeepsUnknown">Whether a member collects the keys that the others do not have.</param>
internal sealed record ClassMap(string Discriminator, List<MemberMap> Members, bool KeepsUnknown);

/// <summary>The game's own MongoDB driver, set up as the game does it. It alone knows what is stored, and under which key.</summary>
internal sealed class Driver
{
    private const string AssemblyName = "MongoDB.Bson";
    private readonly Assembly assembly;
    private readonly HashSet<Type> mappedAtStart = new();

    private Driver(Assembly assembly) => this.assembly = assembly;

    /// <summary>Returns null if the game does not use the driver.</summary>
    public static Driver? Start(GameCode game)
    {
        IEnumerable<AssemblyName> references = game.Assemblies.SelectMany(own => own.GetReferencedAssemblies());
        if (!references.Any(name => name.Name == AssemblyName))
        {
            return null;
        }

        var driver = new Driver(Assembly.Load(AssemblyName));
        Facts.Send(Fact.Driver, record => record);
        if ((game.Find("ET.MongoRegister") ?? game.Find("ET.MongoHelper")) is Type register)
        {
            try
            {
                Late.Call(register, "Init");
            }
            catch (Exception failure)
            {
                // It maps every class after it has registered all else, and each that fails is reported later.
                Facts.Failed(Activity.Registering, register.FullName!, failure);
            }
        }

        var maps = (IEnumerable)Late.Call(driver.Class("BsonClassMap"), "GetRegisteredClassMaps")!;
        driver.mappedAtStart.UnionWith(maps.Cast<object>().Select(map => (Type)Late.Get(map, "ClassType")!));
        return driver;
    }

    /// <summary>Whether a process that has not yet written the class can find it by its _t.</summary>
    public bool KnowsByName(Type type) =>
        mappedAtStart.Contains(type)
        || GameCode.LineageOf(type).Any(level => level.FullName == GameCode.ObjectClass || KnownTypesOf(level).Contains(type));

    public bool Owns(object serializer) => serializer.GetType().Assembly == assembly;

    /// <summary>Throws what the driver does for a class that it cannot store.</summary>
    public ClassMap MapOf(Type type)
    {
        object map = Late.Call(Class("BsonClassMap"), "LookupClassMap", type)!;

        // The member that collects unknown keys has no key of its own.
        object? extras = Late.Get(map, "ExtraElementsMemberMap");
        IEnumerable<object> members = ((IEnumerable)Late.Get(map, "AllMemberMaps")!).Cast<object>().Where(member => member != extras);
        return new ClassMap(Late.Get(map, "Discriminator") as string ?? type.Name, members.Select(ReadMember).ToList(), KeepsUnknown: extras != null);
    }

    public object? SerializerOf(Type type) => OrRefusal(() => Late.Call(Class("BsonSerializer"), "LookupSerializer", type));

    /// <summary>Returns the message of what the driver throws, or else null. A missing assembly is no fault of a class's, and is passed on.</summary>
    public static string? Try(Action work)
    {
        try
        {
            work();
            return null;
        }
        catch (Exception failure) when (Facts.MissingAssembly(failure) == null)
        {
            return Facts.CauseOf(failure).Message;
        }
    }

    private static IEnumerable<Type> KnownTypesOf(Type type) => type.CustomAttributes
        .Where(mark => mark.AttributeType.Name == "BsonKnownTypesAttribute")
        .SelectMany(mark => mark.ConstructorArguments)
        .SelectMany(argument => argument.Value as IEnumerable<CustomAttributeTypedArgument> ?? new[] { argument })
        .Select(argument => argument.Value)
        .OfType<Type>();

    private static object? OrRefusal(Func<object?> lookUp)
    {
        object? serializer = null;
        return Try(() => serializer = lookUp()) is string message ? new Refusal(message) : serializer;
    }

    private static MemberMap ReadMember(object map) => new(
        (MemberInfo)Late.Get(map, "MemberInfo")!,
        (string)Late.Get(map, "ElementName")!,
        OrRefusal(() => Late.Call(map, "GetSerializer")),
        IgnoreIfNull: Late.Get(map, "IgnoreIfNull") is true,
        IgnoreIfDefault: Late.Get(map, "IgnoreIfDefault") is true,
        IsReadOnly: Late.Get(map, "IsReadOnly") is true,
        HasDefault: Late.Get(map, "IsDefaultValueSpecified") is true,
        Late.Get(map, "DefaultValue"));

    private Type Class(string name) => assembly.GetType($"{AssemblyName}.Serialization.{name}", throwOnError: true)!;
}
