using System.Collections;
using System.Collections.Concurrent;
using System.Text.Json;
using MongoDB.Bson.IO;
using MongoDB.Bson.Serialization.Options;

namespace MongoDB.Bson.Serialization;

public sealed class BsonSerializationContext
{
    private readonly BsonWriter _writer;

    public BsonSerializationContext(BsonWriter writer) => _writer = writer;

    public BsonWriter Writer => _writer;
}

public readonly record struct BsonSerializationArgs(Type NominalType);

public interface IBsonSerializer
{
    Type ValueType { get; }

    void Serialize(BsonSerializationContext context, BsonSerializationArgs args, object value);

    object? Deserialize(JsonElement stored);
}

/// <summary>Chooses the serializer of each type.</summary>
public static class BsonSerializer
{
    private static readonly ConcurrentDictionary<Type, IBsonSerializer> Serializers = new();

    public static void RegisterSerializer(Type type, IBsonSerializer serializer) => Serializers[type] = serializer;

    public static IBsonSerializer LookupSerializer(Type type) => Serializers.GetOrAdd(type, Choose);

    public static T Deserialize<T>(byte[] bytes)
    {
        using JsonDocument document = JsonDocument.Parse(bytes);
        return (T)Deserialize(document.RootElement, typeof(T))!;
    }

    internal static object? Deserialize(JsonElement stored, Type nominalType) =>
        stored.ValueKind == JsonValueKind.Null ? null : LookupSerializer(nominalType).Deserialize(stored);

    internal static void Serialize(BsonSerializationContext context, Type nominalType, object? value)
    {
        if (value == null)
        {
            context.Writer.Json.WriteNullValue();
            return;
        }
        LookupSerializer(value.GetType()).Serialize(context, new BsonSerializationArgs(nominalType), value);
    }

    private static IBsonSerializer Choose(Type type)
    {
        if (typeof(IDictionary).IsAssignableFrom(type))
        {
            return new DictionarySerializer(type, DictionaryRepresentation.Document);
        }
        if (type.IsGenericType && type.GetGenericTypeDefinition() == typeof(List<>))
        {
            return new ListSerializer(type);
        }
        if (type.IsEnum || type.IsArray || type.Namespace?.StartsWith("System", StringComparison.Ordinal) == true)
        {
            return new ValueSerializer(type);
        }
        return (IBsonSerializer)Activator.CreateInstance(typeof(BsonClassMapSerializer<>).MakeGenericType(type))!;
    }
}
