using MongoDB.Bson.Serialization.Options;

namespace MongoDB.Bson.Serialization.Attributes;

[AttributeUsage(AttributeTargets.Field | AttributeTargets.Property)]
public sealed class BsonIgnoreAttribute : Attribute { }

[AttributeUsage(AttributeTargets.Field | AttributeTargets.Property)]
public sealed class BsonIgnoreIfNullAttribute : Attribute { }

[AttributeUsage(AttributeTargets.Field | AttributeTargets.Property)]
public sealed class BsonIgnoreIfDefaultAttribute : Attribute { }

[AttributeUsage(AttributeTargets.Field | AttributeTargets.Property)]
public sealed class BsonIdAttribute : Attribute { }

[AttributeUsage(AttributeTargets.Field | AttributeTargets.Property)]
public sealed class BsonElementAttribute : Attribute
{
    public BsonElementAttribute(string? elementName = null) => ElementName = elementName;

    public string? ElementName { get; }
}

[AttributeUsage(AttributeTargets.Field | AttributeTargets.Property)]
public sealed class BsonDefaultValueAttribute : Attribute
{
    public BsonDefaultValueAttribute(object defaultValue) => DefaultValue = defaultValue;

    public object DefaultValue { get; }
}

[AttributeUsage(AttributeTargets.Field | AttributeTargets.Property)]
public sealed class BsonRepresentationAttribute : Attribute
{
    public BsonRepresentationAttribute(BsonType representation) => Representation = representation;

    public BsonType Representation { get; }
}

[AttributeUsage(AttributeTargets.Field | AttributeTargets.Property)]
public sealed class BsonDictionaryOptionsAttribute : Attribute
{
    public BsonDictionaryOptionsAttribute(DictionaryRepresentation representation) => Representation = representation;

    public DictionaryRepresentation Representation { get; }
}

[AttributeUsage(AttributeTargets.Class)]
public sealed class BsonDiscriminatorAttribute : Attribute
{
    public BsonDiscriminatorAttribute(string discriminator) => Discriminator = discriminator;

    public string Discriminator { get; }
}

[AttributeUsage(AttributeTargets.Field | AttributeTargets.Property)]
public sealed class BsonExtraElementsAttribute : Attribute { }

[AttributeUsage(AttributeTargets.Class)]
public sealed class BsonKnownTypesAttribute : Attribute
{
    public BsonKnownTypesAttribute(params Type[] knownTypes) => KnownTypes = knownTypes;

    public Type[] KnownTypes { get; }
}
