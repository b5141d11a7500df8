using MongoDB.Bson;
using MongoDB.Bson.Serialization;

namespace ET;

/// <summary>Marks a child or component that is written inside its parent's document.</summary>
public interface ISerializeToEntity { }

/// <summary>Marks a component that a transfer writes as a document of its own.</summary>
public interface ITransfer { }

/// <summary>The base of the classes that the driver knows by name. Before 8, ToBson and ToJson are the driver's extensions.</summary>
public abstract class Object
{
#if ET8
    public byte[] ToBson() => MongoHelper.Serialize(this);

    public string ToJson() => MongoHelper.ToJson(this);
#endif
}

public static class MongoHelper
{
    public static string ToJson(object obj) => obj.ToJson();

#if ET6
    public static byte[] ToBson(object obj) => obj.ToBson();

    public static T FromBson<T>(byte[] bytes) => BsonSerializer.Deserialize<T>(bytes);
#else
    public static byte[] Serialize(object obj) => obj.ToBson();

    public static T Deserialize<T>(byte[] bytes) => BsonSerializer.Deserialize<T>(bytes);
#endif
#if ET7

    public static void Init() => StoredTypes.Register();
#endif
}

/// <summary>A struct that the driver can read, because it is registered.</summary>
public record struct Vector3(float X, float Y, float Z);

public sealed record StructBsonSerialize<T>() : ValueSerializer(typeof(T)) where T : struct;

/// <summary>Does the work of Init, which is on MongoHelper in ET 7, and on MongoRegister in 6 and 8.</summary>
public static class StoredTypes
{
    public static void Register()
    {
        BsonSerializer.RegisterSerializer(typeof(Vector3), new StructBsonSerialize<Vector3>());
        foreach (Type type in Code.Classes.Where(type => type.IsSubclassOf(typeof(Object)) && !type.IsGenericType))
        {
            BsonClassMap.LookupClassMap(type);
        }
    }
}
