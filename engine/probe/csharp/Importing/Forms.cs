using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;
using Etctl.Recording;

namespace Etctl.Importing;

/// <summary>What kind of C# type a form has. import_facts.go has the same list.</summary>
internal enum Category : byte
{
    Primitive, Enum, Nullable, List, Dictionary, Tuple, Struct, Class, Entity, Other,
}

/// <summary>Reports the members of entity classes, and their forms. A form is a C# type together with its serializer, if it is stored.</summary>
internal sealed class Forms
{
    private const BindingFlags Declared = BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.DeclaredOnly;

    /// <summary>A generic class can have members of ever larger types.</summary>
    private const int Deepest = 32;

    private readonly Type entity;
    private readonly Driver? driver;
    private readonly Dictionary<(Type, object?), int> numbers = new();
    private readonly Dictionary<Type, Dictionary<int, Initial>> initializers = new();
    private int lastNumber;

    public Forms(Type entity, Driver? driver)
    {
        this.entity = entity;
        this.driver = driver;
    }

    public void ReportEntity(Type type)
    {
        lastNumber++;
        int number = lastNumber;
        ClassMap? map = null;
        string? failure = type.IsAbstract || type.IsGenericType ? null : Driver.Try(() => map = driver?.MapOf(type));
        List<string> declared = LevelsOf(type).SelectMany(level => level.GetMembers(Declared))
            .Where(member => member is FieldInfo { IsPublic: true } or PropertyInfo { GetMethod.IsPublic: true, CanWrite: true })
            .Select(member => member.Name).ToList();
        Facts.Send(Fact.Entity, record => record.Int(number).Text(Names.Of(type)).Flag(type.IsGenericType)
            .Text(map?.Discriminator).Text(failure).Texts(declared));
        if (type.IsAbstract || type.IsGenericType)
        {
            return;
        }

        List<MemberMap> stored = map?.Members.Where(member => member.Member.DeclaringType?.IsSubclassOf(entity) == true).ToList() ?? new();
        stored.ForEach(member => ReportStored(number, member, depth: 0));
        IEnumerable<FieldInfo> fields = LevelsOf(type).SelectMany(level => level.GetFields(Declared).OrderBy(field => field.MetadataToken));
        foreach (FieldInfo field in fields.Where(field => !stored.Any(member => Holds(field, member.Member))))
        {
            ReportMember(number, field, NumberOf(field.FieldType, serializer: null, depth: 0), map: null);
        }
    }

    /// <summary>Lists a class and its bases below Entity, from the top down.</summary>
    private IEnumerable<Type> LevelsOf(Type type) => type == entity ? Enumerable.Empty<Type>() : LevelsOf(type.BaseType!).Append(type);

    private static bool Holds(FieldInfo field, MemberInfo member) => field.DeclaringType == member.DeclaringType && NameOf(field) == NameOf(member);

    /// <summary>The field of an automatic property is named after it.</summary>
    private static string NameOf(MemberInfo member) => member.Name.StartsWith('<') ? member.Name[1..member.Name.IndexOf('>')] : member.Name;

    private void ReportStored(int owner, MemberMap map, int depth)
    {
        Type type = (map.Member as FieldInfo)?.FieldType ?? ((PropertyInfo)map.Member).PropertyType;
        ReportMember(owner, map.Member, NumberOf(type, map.Serializer, depth + 1), map);
    }

    private void ReportMember(int owner, MemberInfo member, int form, MemberMap? map)
    {
        Initial initial = InitialOf(member);
        Initial fallback = Initial.Of(map?.Default);
        bool isExposed = member is not FieldInfo { IsPublic: false } || member.CustomAttributes.Any(mark => mark.AttributeType.Name == "BsonElementAttribute");
        Facts.Send(Fact.Member, record =>
        {
            record.Int(owner).Int(form).Text(NameOf(member)).Flag(isExposed).Flag(map != null).Text(map?.Key);
            record.Flag(map?.IsReadOnly == true).Flag(map?.IgnoreIfNull == true).Flag(map?.IgnoreIfDefault == true).Flag(map?.HasDefault == true);
            return fallback.AddTo(initial.AddTo(record));
        });
    }

    private Initial InitialOf(MemberInfo member)
    {
        Type owner = member.DeclaringType!;
        if (!initializers.TryGetValue(owner, out Dictionary<int, Initial>? known))
        {
            known = Initializers.Of(owner);
            initializers[owner] = known;
        }

        FieldInfo? field = owner.GetFields(Declared).FirstOrDefault(field => Holds(field, member));
        return field == null ? default : known.GetValueOrDefault(field.MetadataToken);
    }

    /// <summary>Reports a form at its first use. A form can contain itself, so a number may be used before its record comes.</summary>
    private int NumberOf(Type type, object? serializer, int depth)
    {
        if (numbers.TryGetValue((type, serializer), out int known))
        {
            return known;
        }

        lastNumber++;
        int number = lastNumber;
        numbers[(type, serializer)] = number;
        Category category = depth > Deepest ? Category.Other : CategoryOf(type);

        // The serializer of a collection's interface passes its work on.
        object? working = serializer is Refusal ? null : Late.Get(serializer, "ImplementationSerializer") ?? serializer;
        var parts = new List<int>();
        string? failure = (serializer as Refusal)?.Message ?? Driver.Try(() =>
        {
            parts.AddRange(PartsOf(type, category, working).Select(part => NumberOf(part.Type, part.Serializer, depth + 1)));
            ReportMembers(number, type, category, working, depth);
        });
        string? serializerName = working == null ? null : Names.Definition(working.GetType());
        bool isBuiltIn = working != null && driver?.Owns(working) == true;
        string? representation = (Late.Get(working, "DictionaryRepresentation") ?? Late.Get(working, "Representation"))?.ToString();
        bool isConstructible = !type.IsClass || type.IsArray || type.GetConstructor(Declared, Type.EmptyTypes) != null;
        Facts.Send(Fact.Form, record =>
        {
            record.Int(number).Text(Names.Of(type)).Byte((byte)category).Flag(type.IsValueType).Flag(isConstructible);
            record.Text(serializerName).Flag(isBuiltIn).Text(representation).Text(failure).Int(parts.Count);
            parts.ForEach(part => record.Int(part));
            return record;
        });
        return number;
    }

    private void ReportMembers(int number, Type type, Category category, object? serializer, int depth)
    {
        if (serializer == null || driver == null || IsFrameworks(type))
        {
            return;
        }

        if (category == Category.Class && driver.Owns(serializer))
        {
            driver.MapOf(type).Members.ForEach(member => ReportStored(number, member, depth));
        }
        else if (category == Category.Struct && !driver.Owns(serializer))
        {
            // ET's serializer of structs goes by their fields.
            foreach (FieldInfo field in type.GetFields(Declared))
            {
                ReportStored(number, new MemberMap(field, field.Name, driver.SerializerOf(field.FieldType), false, false, false, false, null), depth);
            }
        }
    }

    private static bool IsFrameworks(Type type) => type.Namespace?.Split('.')[0] is "System" or "Microsoft" or "MongoDB";

    private Category CategoryOf(Type type) => type switch
    {
        { IsEnum: true } => Category.Enum,
        _ when type.IsPrimitive || type == typeof(string) => Category.Primitive,
        _ when Nullable.GetUnderlyingType(type) != null => Category.Nullable,
        _ when type.IsAssignableTo(entity) => Category.Entity,
        { IsValueType: true } => Category.Struct,
        { IsArray: true, IsSZArray: false } or { IsPointer: true } or { Namespace: "MongoDB.Bson" } => Category.Other,
        _ when KeyAndValueOf(type) != null => Category.Dictionary,
        _ when ArgumentsOf(type, typeof(IEnumerable<>)) != null => Category.List,
        _ when type.IsAssignableTo(typeof(ITuple)) => Category.Tuple,
        _ when type.IsAbstract || IsFrameworks(type) || type.IsAssignableTo(typeof(Delegate)) => Category.Other,
        _ => Category.Class,
    };

    private static Type[]? KeyAndValueOf(Type type) => ArgumentsOf(type, typeof(IDictionary<,>)) ?? ArgumentsOf(type, typeof(IReadOnlyDictionary<,>));

    private static Type[]? ArgumentsOf(Type type, Type genericInterface) => type.GetInterfaces().Prepend(type)
        .FirstOrDefault(found => found.IsGenericType && found.GetGenericTypeDefinition() == genericInterface)?.GetGenericArguments();

    private IEnumerable<(Type Type, object? Serializer)> PartsOf(Type type, Category category, object? serializer)
    {
        (Type[] Types, string[] Properties) parts = category switch
        {
            Category.Enum => (new[] { Enum.GetUnderlyingType(type) }, new[] { "" }),
            Category.Nullable => (type.GetGenericArguments(), new[] { "Value" }),
            Category.List => (ArgumentsOf(type, typeof(IEnumerable<>))!, new[] { "Item" }),
            Category.Dictionary => (KeyAndValueOf(type)!, new[] { "Key", "Value" }),
            Category.Tuple => (type.GetGenericArguments(), Enumerable.Range(1, 8).Select(position => $"Item{position}").ToArray()),
            _ => (Type.EmptyTypes, Array.Empty<string>()),
        };
        bool storesParts = serializer != null && category != Category.Enum;
        return parts.Types.Zip(parts.Properties, (part, name) => (part, storesParts ? PartSerializer(serializer, name) ?? driver?.SerializerOf(part) : null));
    }

    /// <summary>The serializer of a nullable value has no property for its only part.</summary>
    private static object? PartSerializer(object? serializer, string name) =>
        Late.Get(serializer, name + "Serializer") ?? Late.Get(serializer, "MongoDB.Bson.Serialization.IChildSerializerConfigurable.ChildSerializer");
}
