namespace ET;

[Event(SceneType.Process)]
public sealed class EntryHandler : AEvent<EntryEvent1>
{
    protected override async ETTask Run(Scene scene, EntryEvent1 a)
    {
        Journal.Call(this, scene);
        Scenes.OpenGate(new Scene(SceneType.Gate, scene));
        Scenes.OpenMap(new Scene(SceneType.Map, scene));
        await ETTask.CompletedTask;
    }
}

/// <summary>The tour's step for what ET 7 adds.</summary>
public static class Extras
{
    public static void Show(Scene map)
    {
        int price = EventSystem.Instance.Invoke<GetPrice, int>(0, new GetPrice(map.Children.Count));
        Journal.Note($"price {price}");
    }
}
