namespace ET;

/// <summary>The tour's step for what ET 8 adds.</summary>
public static class Extras
{
    public static void Show(Scene map)
    {
        int price = EventSystem.Instance.Invoke<GetPrice, int>(0, new GetPrice(map.Children.Count));
        Journal.Note($"price {price}");

        Replica replica = map.AddChild<Replica>();
        replica.Map = map;
        LSEntitySystemSingleton.Instance.LSUpdate(replica);
        LSEntitySystemSingleton.Instance.LSRollback(replica);
        replica.Dispose();

        map.Fiber.Log.Error("the fiber's own log");
    }
}

public sealed class ReplicaLSRollbackSystem : LSRollbackSystem<Replica>
{
    protected override void LSRollback(Replica self) => Journal.Call(this, self);
}

/// <summary>A system as ET 8's users write it: a static method, which a generated class calls.</summary>
public static partial class ReplicaSystem
{
    private static void LSUpdate(this Replica self)
    {
        Journal.Call(typeof(ET_Replica_LSUpdateSystem), self);
        Scene? map = self.Map;
        Journal.Note($"replica of {map?.Name}");
    }
}
