using System.Collections.Concurrent;
using System.Collections.ObjectModel;
using System.Reflection;
using MongoDB.Bson.Serialization.Attributes;

namespace MongoDB.Bson.Serialization;

/// <summary>Says which members of a class are stored, and in what order.</summary>
public sealed class BsonClassMap
{
    private const BindingFlags Declared = BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.DeclaredOnly;
    private static readonly ConcurrentDictionary<Type, BsonClassMap> Maps = new();

    private BsonClassMap(Type classType)
    {
        ClassType = classType;
        Discriminator = classType.GetCustomAttribute<BsonDiscriminatorAttribute>(inherit: false)?.Discriminator ?? classType.Name;
        var members = new List<BsonMemberMap>();
        if (classType.BaseType != null)
        {
            members.AddRange(LookupClassMap(classType.BaseType).AllMemberMaps);
        }
        foreach (BsonMemberMap member in StoredMembers(classType).Select(info => new BsonMemberMap(info)))
        {
            if (members.Any(other => other.ElementName == member.ElementName))
            {
                throw new BsonSerializationException($"{classType.FullName}.{member.MemberName} cannot use element name '{member.ElementName}', which is taken");
            }
            members.Add(member);
        }
        AllMemberMaps = members.AsReadOnly();
    }

    public Type ClassType { get; }

    public string Discriminator { get; }

    public ReadOnlyCollection<BsonMemberMap> AllMemberMaps { get; }

    public BsonMemberMap? ExtraElementsMemberMap => AllMemberMaps.FirstOrDefault(member => member.MemberInfo.IsDefined(typeof(BsonExtraElementsAttribute)));

    public static BsonClassMap LookupClassMap(Type classType) => Maps.GetOrAdd(classType, type => new BsonClassMap(type));

    public static IEnumerable<BsonClassMap> GetRegisteredClassMaps() => Maps.Values;

    /// <summary>Finds a class among those that have been looked up.</summary>
    internal static BsonClassMap Named(string? discriminator) => Maps.Values.Single(map => map.Discriminator == discriminator);

    private static IEnumerable<MemberInfo> StoredMembers(Type type)
    {
        MemberInfo[] all = type.GetFields(Declared).Concat<MemberInfo>(type.GetProperties(Declared)).ToArray();
        return all.Where(IsStoredUnasked)
            .Union(all.Where(member => member.IsDefined(typeof(BsonElementAttribute))))
            .Where(member => !member.IsDefined(typeof(BsonIgnoreAttribute)));
    }

    private static bool IsStoredUnasked(MemberInfo member) => member switch
    {
        FieldInfo field => field.IsPublic && !field.IsInitOnly,
        PropertyInfo property => property.CanRead && property.CanWrite && property.GetAccessors().Length > 0,
        _ => false,
    };
}

/// <summary>One stored field or property.</summary>
public sealed class BsonMemberMap
{
    internal BsonMemberMap(MemberInfo memberInfo) => MemberInfo = memberInfo;

    public MemberInfo MemberInfo { get; }

    public string MemberName => MemberInfo.Name;

    public Type MemberType => MemberInfo is FieldInfo info ? info.FieldType : ((PropertyInfo)MemberInfo).PropertyType;

    public string ElementName => MemberName is "Id" or "id" || Find<BsonIdAttribute>() != null ? "_id" : Find<BsonElementAttribute>()?.ElementName ?? MemberName;

    public bool IgnoreIfNull => Find<BsonIgnoreIfNullAttribute>() != null;

    public bool IgnoreIfDefault => Find<BsonIgnoreIfDefaultAttribute>() != null;

    public bool IsDefaultValueSpecified => Find<BsonDefaultValueAttribute>() != null;

    public object? DefaultValue => Find<BsonDefaultValueAttribute>()?.DefaultValue ?? (MemberType.IsValueType ? Activator.CreateInstance(MemberType) : null);

    public bool IsReadOnly => MemberInfo is FieldInfo { IsInitOnly: true } or PropertyInfo { CanWrite: false };

    public Func<object?, object?> Getter => MemberInfo is FieldInfo info ? info.GetValue : ((PropertyInfo)MemberInfo).GetValue;

    public Action<object?, object?> Setter => MemberInfo is FieldInfo info ? info.SetValue : ((PropertyInfo)MemberInfo).SetValue;

    public IBsonSerializer GetSerializer() => BsonSerializer.LookupSerializer(MemberType) switch
    {
        DictionarySerializer when Find<BsonDictionaryOptionsAttribute>() is { } options => new DictionarySerializer(MemberType, options.Representation),
        ValueSerializer when Find<BsonRepresentationAttribute>() is { } options => new ValueSerializer(MemberType, options.Representation),
        IBsonSerializer usual => usual,
    };

    private T? Find<T>() where T : Attribute => MemberInfo.GetCustomAttribute<T>();
}
