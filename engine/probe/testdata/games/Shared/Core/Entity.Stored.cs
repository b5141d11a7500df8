using MongoDB.Bson.Serialization.Attributes;

namespace ET;

// This part says which descendants are saved with an entity, and takes in those that were read.
public partial class Entity
{
    private List<Entity>? childrenDB;
    private List<Entity>? componentsDB;

    [BsonElement("Children")]
    [BsonIgnoreIfNull]
    private List<Entity>? StoredChildren
    {
        get => Marked(children?.Values);
        set => childrenDB = value;
    }

    [BsonElement("C")]
    [BsonIgnoreIfNull]
    private List<Entity>? StoredComponents
    {
        get => Marked(components?.Values);
        set => componentsDB = value;
    }

    /// <summary>Does a deserializer's work: it gives an entity that is in no tree its stored descendants.</summary>
    public void SetStored(IEnumerable<Entity> storedComponents, IEnumerable<Entity> storedChildren)
    {
        StoredComponents = storedComponents.ToList();
        StoredChildren = storedChildren.ToList();
    }

    private static List<Entity>? Marked(IEnumerable<Entity>? entities)
    {
        List<Entity>? marked = entities?.Where(entity => entity is ISerializeToEntity).ToList();
        return marked?.Count > 0 ? marked : null;
    }

    /// <summary>As in ET, stored descendants get their parent without a call to either setter.</summary>
    private void AdoptStored()
    {
        componentsDB?.ForEach(component =>
        {
            component.SetStatus(EntityStatus.IsComponent, true);
            Components.Add(KeyOf(component.GetType()), component);
            component.parent = this;
        });
        childrenDB?.ForEach(child =>
        {
            Children.Add(child.Id, child);
            child.parent = this;
        });
    }
}
