using System;
using System.Collections;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.CompilerServices;
using Etctl.Recording;

namespace Etctl.Checking;

/// <summary>What a field holds, closely enough to tell whether that is something else later.</summary>
internal readonly record struct Content(object? Value, bool IsCollection, bool HasItems, object? FirstItem)
{
    public static Content Of(object owner, NamedField field)
    {
        object? value = field.ValueIn(owner);
        if (value is not IEnumerable items || value is string || !Anatomy.Of(value).IsCollection)
        {
            return new Content(value, false, false, null);
        }

        IEnumerator enumerator = items.GetEnumerator();
        bool hasItems = enumerator.MoveNext();
        return new Content(value, true, hasItems, hasItems ? enumerator.Current : null);
    }

    /// <summary>Gives what <see cref="Exceeds"/> needs of a fresh one. It keeps none of the game's objects alive.</summary>
    public Content WithoutObjects() => new(Value is null or ValueType or string ? Value : new object(), IsCollection, HasItems, null);

    public bool IsStill(Content earlier) =>
        Anatomy.AreSame(Value, earlier.Value) && HasItems == earlier.HasItems && Anatomy.AreSame(FirstItem, earlier.FirstItem);

    /// <summary>
    /// Says whether it holds more than the same field of a fresh entity. An empty collection holds nothing,
    /// and what lies inside an object or an array that every entity starts with is not looked at.
    /// </summary>
    public bool Exceeds(Content fresh) => Value switch
    {
        null => false,
        ValueType or string => !Anatomy.AreSame(Value, fresh.Value),
        _ when IsCollection => HasItems && !fresh.HasItems,
        _ => fresh.Value == null,
    };
}

/// <summary>A field that holds more than it does in a fresh entity.</summary>
internal sealed record Datum(NamedField Field, Content Content, Content Fresh)
{
    /// <summary>Says whether one member of it holds more. That is taken to be so unless it is a struct.</summary>
    public bool IsIn(string member) =>
        Content.Value is not ValueType || Fresh.Value == null || !Anatomy.AreSame(Members.Read(Content.Value, member), Members.Read(Fresh.Value, member));
}

/// <summary>Knows what the fields of each class hold before Awake, from the first entity of it that is created.</summary>
internal static class FreshEntities
{
    private static readonly ConditionalWeakTable<Type, Content[]> Contents = new();

    public static void Learn(object entity) =>
        Contents.AddOrUpdate(entity.GetType(), Anatomy.Of(entity).Fields.Select(field => Content.Of(entity, field).WithoutObjects()).ToArray());

    /// <summary>Lists the fields in which an entity holds more than a fresh one.</summary>
    public static List<Datum> DataOf(object entity)
    {
        var data = new List<Datum>();
        IReadOnlyList<NamedField> fields = Anatomy.Of(entity).Fields;
        Contents.TryGetValue(entity.GetType(), out Content[]? learnt);
        for (int i = 0; i < fields.Count; i++)
        {
            Content content = Content.Of(entity, fields[i]);
            Content fresh = learnt?[i] ?? DefaultOf(fields[i].Info.FieldType);
            if (content.Exceeds(fresh))
            {
                data.Add(new Datum(fields[i], content, fresh));
            }
        }

        return data;
    }

    /// <summary>Stands in for a class whose entities have only ever been restored. An array gives a zero and runs no static initializer.</summary>
    private static Content DefaultOf(Type type)
    {
        bool hasZero = type.IsValueType && Nullable.GetUnderlyingType(type) == null;
        return new Content(hasZero ? Array.CreateInstance(type, 1).GetValue(0) : null, false, false, null);
    }
}
