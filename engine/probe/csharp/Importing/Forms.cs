using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using Etctl.Recording;

namespace Etctl.Importing;

/// <summary>Reports the members of entity classes, and their forms. A form is a C# type together with its serializer, if it is stored.</summary>
internal sealed class Forms
{
    private const BindingFlags Declared = BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.DeclaredOnly;

    /// <summary>A generic class can have members of ever larger types.</summary>
    private const int Deepest = 32;

    private readonly GameCode game;
    private readonly Type entity;
    private readonly Driver? driver;
    private readonly Dictionary<(Type, object?), int> numbers = new();
    private int lastNumber;

    public Forms(GameCode game, Type entity, Driver? driver)
    {
        this.game = game;
        this.entity = entity;
        this.driver = driver;
    }

    public void ReportEntity(Type type)
    {
        int number = NextNumber();
        bool hasEntities = !type.IsAbstract && !type.IsGenericType;
        ClassMap? map = null;
        string? failure = hasEntities ? Driver.Try(() => map = driver?.MapOf(type)) : null;
        List<MemberInfo> candidates = LevelsOf(type).SelectMany(level => level.GetMembers(Declared)).Where(AsksToBeStored).ToList();
        Facts.Send(Fact.Entity, record =>
        {
            record.Int(number).Text(Names.Of(type)).Flag(type.IsGenericType).Text(map?.Discriminator).Flag(map?.KeepsUnknown == true).Text(failure);
            record.Int(candidates.Count);
            candidates.ForEach(member => record.Text(member.Name).Text(AskedKey(member)));
            return record;
        });
        if (!hasEntities)
        {
            return;
        }

        var owner = new Owner(number, Initializers.Of(type));
        List<MemberMap> stored = map?.Members.Where(member => member.Member.DeclaringType?.IsSubclassOf(entity) == true).ToList() ?? new();
        stored.ForEach(member => ReportStored(owner, member, depth: 0));
        HashSet<MemberKey> storedKeys = stored.Select(member => MemberKey.Of(member.Member)).ToHashSet();
        IEnumerable<FieldInfo> fields = LevelsOf(type).SelectMany(level => level.GetFields(Declared).OrderBy(field => field.MetadataToken));
        foreach (FieldInfo field in fields.Where(field => !storedKeys.Contains(MemberKey.Of(field))))
        {
            ReportMember(owner, field, NumberOf(field.FieldType, serializer: null, depth: 0), map: null);
        }
    }

    private int NextNumber()
    {
        lastNumber++;
        return lastNumber;
    }

    /// <summary>Lists a class and its bases below Entity, from the top down.</summary>
    private IEnumerable<Type> LevelsOf(Type type) => type == entity ? Enumerable.Empty<Type>() : LevelsOf(type.BaseType!).Append(type);

    private static CustomAttributeData? MarkOf(MemberInfo member, string name) => member.CustomAttributes.FirstOrDefault(mark => mark.AttributeType.Name == name);

    private static CustomAttributeData? ElementMarkOf(MemberInfo member) => MarkOf(member, "BsonElementAttribute");

    /// <summary>Goes by the declaration alone, since the driver says nothing about a class that it refuses.</summary>
    private static bool AsksToBeStored(MemberInfo member) =>
        MarkOf(member, "BsonIgnoreAttribute") == null
        && (member is FieldInfo { IsPublic: true } or PropertyInfo { GetMethod.IsPublic: true, CanWrite: true } || ElementMarkOf(member) != null);

    private static string AskedKey(MemberInfo member) => MarkOf(member, "BsonIdAttribute") != null
        ? "_id"
        : ElementMarkOf(member)?.ConstructorArguments.FirstOrDefault().Value as string ?? member.Name;

    private void ReportStored(Owner owner, MemberMap map, int depth)
    {
        Type type = (map.Member as FieldInfo)?.FieldType ?? ((PropertyInfo)map.Member).PropertyType;
        ReportMember(owner, map.Member, NumberOf(type, map.Serializer, depth + 1), map);
    }

    private static void ReportMember(Owner owner, MemberInfo member, int form, MemberMap? map)
    {
        var key = MemberKey.Of(member);
        bool isExposed = member is not FieldInfo { IsPublic: false } || ElementMarkOf(member) != null;
        Facts.Send(Fact.Member, record =>
        {
            record.Int(owner.Number).Int(form).Text(key.Name).Flag(isExposed).Flag(map != null).Text(map?.Key);
            record.Flag(map?.IsReadOnly == true).Flag(map?.IgnoreIfNull == true).Flag(map?.IgnoreIfDefault == true).Flag(map?.HasDefault == true);
            owner.Initials.GetValueOrDefault(key).AddTo(record);
            Initial.Of(map?.Default).AddTo(record);
            return record;
        });
    }

    /// <summary>Reports a form at its first use. A form can contain itself, so a number may be used before its record comes.</summary>
    private int NumberOf(Type type, object? serializer, int depth)
    {
        if (numbers.TryGetValue((type, serializer), out int known))
        {
            return known;
        }

        int number = NextNumber();
        numbers[(type, serializer)] = number;

        // The serializer of a collection's interface passes its work on.
        object? working = serializer is Refusal ? null : Late.Get(serializer, "ImplementationSerializer") ?? serializer;
        var form = new Form(number, type, depth > Deepest ? Category.Other : Categories.Of(type, entity), working);
        string? failure = (serializer as Refusal)?.Message ?? Driver.Try(() => Explore(form, depth));
        Report(form, failure);
        return number;
    }

    /// <summary>Reports what a form holds, and notes that in it.</summary>
    private void Explore(Form form, int depth)
    {
        foreach (Part part in Categories.PartsOf(form.Type, form.Category))
        {
            form.Parts.Add(NumberOf(part.Type, SerializerOfPart(form, part), depth + 1));
        }

        if (form.Serializer == null || driver == null || Categories.IsFrameworks(form.Type))
        {
            return;
        }

        if (form.Category == Category.Class && driver.Owns(form.Serializer))
        {
            ExploreClass(form, driver, depth);
        }
        else if (form.Category == Category.Struct && !driver.Owns(form.Serializer))
        {
            // ET's serializer of structs goes by their fields.
            var owner = new Owner(form.Number, Initials: new());
            foreach (FieldInfo field in form.Type.GetFields(Declared))
            {
                ReportStored(owner, new MemberMap(field, field.Name, driver.SerializerOf(field.FieldType)), depth);
            }
        }
    }

    private void ExploreClass(Form form, Driver driver, int depth)
    {
        if (!form.Type.IsInterface)
        {
            ClassMap map = driver.MapOf(form.Type);
            form.Discriminator = map.Discriminator;
            var owner = new Owner(form.Number, Initializers.Of(form.Type));
            map.Members.ForEach(member => ReportStored(owner, member, depth));
        }

        IEnumerable<Type> subclasses = game.Types.Where(type => type != form.Type && type.IsAssignableTo(form.Type));
        foreach (Type subclass in subclasses.Where(type => !type.IsAbstract && !type.IsGenericType && Categories.Of(type, entity) == Category.Class))
        {
            form.Subclasses.Add(NumberOf(subclass, driver.SerializerOf(subclass), depth + 1));
        }
    }

    /// <summary>The serializer of a nullable value has no property for its only part.</summary>
    private object? SerializerOfPart(Form form, Part part) => form.Serializer == null || form.Category == Category.Enum
        ? null
        : Late.Get(form.Serializer, part.Role + "Serializer")
            ?? Late.Get(form.Serializer, "MongoDB.Bson.Serialization.IChildSerializerConfigurable.ChildSerializer")
            ?? driver?.SerializerOf(part.Type);

    private void Report(Form form, string? failure)
    {
        (int number, Type type, Category category, object? serializer) = form;
        string? serializerName = serializer == null ? null : Names.Definition(serializer.GetType());
        bool isBuiltIn = serializer != null && driver?.Owns(serializer) == true;
        string? representation = (Late.Get(serializer, "DictionaryRepresentation") ?? Late.Get(serializer, "Representation"))?.ToString();
        bool isConstructible = !type.IsClass || type.IsArray || type.GetConstructor(Declared, Type.EmptyTypes) != null;
        bool isKnown = form.Discriminator != null && driver?.KnowsByName(type) == true;
        Facts.Send(Fact.Form, record =>
        {
            record.Int(number).Text(Names.Of(type)).Byte((byte)category).Flag(type.IsValueType).Flag(type.IsAbstract).Flag(isConstructible);
            record.Text(serializerName).Flag(isBuiltIn).Text(representation).Text(failure).Text(form.Discriminator).Flag(isKnown);
            return record.Ints(form.Parts).Ints(form.Subclasses);
        });
        if (type.IsEnum && serializer != null)
        {
            // A record for each, since an enum may have thousands.
            foreach (string name in Enum.GetNames(type))
            {
                Facts.Send(Fact.EnumMember, record => record.Int(number).Text(name).Text(Initial.Of(Enum.Parse(type, name)).Text));
            }
        }
    }

    /// <summary>An entity class or a form, whose members are being reported.</summary>
    private sealed record Owner(int Number, Dictionary<MemberKey, Initial> Initials);

    private sealed record Form(int Number, Type Type, Category Category, object? Serializer)
    {
        public List<int> Parts { get; } = new();

        public List<int> Subclasses { get; } = new();

        public string? Discriminator { get; set; }
    }
}
