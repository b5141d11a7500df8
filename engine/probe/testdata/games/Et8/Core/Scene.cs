namespace ET;

public interface IScene
{
    Fiber Fiber { get; }

    SceneType SceneType { get; }
}

public class Scene : Entity, IScene
{
    public Scene(Fiber fiber, long id, long instanceId, SceneType sceneType)
    {
        Id = id;
        InstanceId = instanceId;
        SceneType = sceneType;
        Name = sceneType.ToString();
        IsCreated = true;
        IsNew = true;
        Fiber = fiber;
        domain = this;

        // ET 8 calls the setter twice: when the scene becomes its own scene, and again in the constructor.
        IsRegister = true;
        IsRegister = true;
    }

    public Fiber Fiber { get; }

    public SceneType SceneType { get; }

    public string Name { get; }

    public override void Dispose()
    {
        base.Dispose();
        Journal.Note($"closed {Name}");
    }
}
