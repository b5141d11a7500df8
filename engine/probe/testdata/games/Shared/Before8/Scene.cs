using MongoDB.Bson.Serialization.Attributes;

namespace ET;

public sealed class Scene : Entity
{
    public Scene(SceneType sceneType, Entity? parent)
    {
        Id = IdGenerater.GenerateId();
        InstanceId = IdGenerater.GenerateInstanceId();
        SceneType = sceneType;
        Name = sceneType.ToString();
        IsCreated = true;
        IsNew = true;
#if ET6
        IsRegister = true;
        Parent = parent;
        domain = this;
#else
        Parent = parent;
        domain = this;
        IsRegister = true;
#endif
    }

    public SceneType SceneType { get; }

    public string Name { get; }

    [BsonIgnore]
    public new Entity? Parent
    {
        get => parent;
        set
        {
            value?.Children.Add(Id, this);
#if ET6
            parent = value ?? this;
#else
            parent = value;
#endif
        }
    }

    public override void Dispose()
    {
        base.Dispose();
        Journal.Note($"closed {Name}");
    }
}
