using System.Collections;
using System.Text.Json;
using MongoDB.Bson.Serialization.Options;

namespace MongoDB.Bson.Serialization;

/// <summary>Writes an object of the game's, member by member.</summary>
public sealed class BsonClassMapSerializer<T> : IBsonSerializer
{
    public Type ValueType => typeof(T);

    public void Serialize(BsonSerializationContext context, BsonSerializationArgs args, object value) => SerializeClass(context, args, (T)value);

    public object Deserialize(JsonElement stored)
    {
        BsonClassMap map = stored.TryGetProperty("_t", out JsonElement name) ? BsonClassMap.Named(name.GetString()) : BsonClassMap.LookupClassMap(typeof(T));
        object document = Activator.CreateInstance(map.ClassType)!;
        foreach (BsonMemberMap member in map.AllMemberMaps)
        {
            if (!member.IsReadOnly && stored.TryGetProperty(member.ElementName, out JsonElement value))
            {
                member.Setter(document, BsonSerializer.Deserialize(value, member.MemberType));
            }
        }
        return document;
    }

    private void SerializeClass(BsonSerializationContext context, BsonSerializationArgs args, T document)
    {
        BsonClassMap map = BsonClassMap.LookupClassMap(typeof(T));
        Utf8JsonWriter json = context.Writer.Json;
        json.WriteStartObject();
        if (args.NominalType != typeof(T))
        {
            json.WriteString("_t", map.Discriminator);
        }
        foreach (BsonMemberMap member in map.AllMemberMaps)
        {
            object? value = member.Getter(document);
            if ((member.IgnoreIfNull && value == null) || (member.IgnoreIfDefault && Equals(value, member.DefaultValue)))
            {
                continue;
            }
            json.WritePropertyName(member.ElementName);
            BsonSerializer.Serialize(context, member.MemberType, value);
        }
        json.WriteEndObject();
    }
}

/// <summary>Writes a List, whose items may be objects of the game's.</summary>
public sealed record ListSerializer(Type ValueType) : IBsonSerializer
{
    private Type ItemType => ValueType.GenericTypeArguments[0];

    public void Serialize(BsonSerializationContext context, BsonSerializationArgs args, object value)
    {
        context.Writer.Json.WriteStartArray();
        foreach (object? item in (IList)value)
        {
            BsonSerializer.Serialize(context, ItemType, item);
        }
        context.Writer.Json.WriteEndArray();
    }

    public object Deserialize(JsonElement stored)
    {
        var list = (IList)Activator.CreateInstance(ValueType)!;
        foreach (JsonElement item in stored.EnumerateArray())
        {
            list.Add(BsonSerializer.Deserialize(item, ItemType));
        }
        return list;
    }
}

/// <summary>Writes any other value as .NET would. Representation only says what a member has asked for.</summary>
public record ValueSerializer(Type ValueType, BsonType? Representation = null) : IBsonSerializer
{
    private static readonly JsonSerializerOptions WithFields = new() { IncludeFields = true };

    public void Serialize(BsonSerializationContext context, BsonSerializationArgs args, object value) =>
        JsonSerializer.Serialize(context.Writer.Json, value, ValueType, WithFields);

    public object? Deserialize(JsonElement stored) => stored.Deserialize(ValueType, WithFields);
}

public sealed record DictionarySerializer(Type ValueType, DictionaryRepresentation DictionaryRepresentation) : ValueSerializer(ValueType);
