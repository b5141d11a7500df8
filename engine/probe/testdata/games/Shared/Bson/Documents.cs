using System.Text;
using System.Text.Json;
using MongoDB.Bson.IO;
using MongoDB.Bson.Serialization;

namespace MongoDB.Bson
{
    public enum BsonType
    {
        Double = 1,
        String = 2,
        Int32 = 16,
        Int64 = 18,
        Decimal128 = 19,
    }

    public sealed class BsonSerializationException : Exception
    {
        public BsonSerializationException(string message) : base(message) { }
    }

    public static class BsonExtensionMethods
    {
        public static byte[] ToBson<T>(this T obj) => Write(obj, json => new BsonBinaryWriter(json));

        public static string ToJson<T>(this T obj) => Encoding.UTF8.GetString(Write(obj, json => new JsonWriter(json)));

        private static byte[] Write<T>(T obj, Func<Utf8JsonWriter, BsonWriter> open)
        {
            using var stream = new MemoryStream();
            using (var json = new Utf8JsonWriter(stream))
            {
                BsonSerializer.Serialize(new BsonSerializationContext(open(json)), typeof(T), obj);
            }
            return stream.ToArray();
        }
    }
}

namespace MongoDB.Bson.IO
{
    /// <summary>Both writers write JSON. Only their classes tell a save from a text for the log.</summary>
    public abstract record BsonWriter(Utf8JsonWriter Json);

    public sealed record BsonBinaryWriter(Utf8JsonWriter Json) : BsonWriter(Json);

    public sealed record JsonWriter(Utf8JsonWriter Json) : BsonWriter(Json);
}

namespace MongoDB.Bson.Serialization.Options
{
    public enum DictionaryRepresentation
    {
        Document,
        ArrayOfArrays,
        ArrayOfDocuments,
    }
}
