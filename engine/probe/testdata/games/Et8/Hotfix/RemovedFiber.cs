using System.Runtime.CompilerServices;

namespace ET;

/// <summary>Removes the map's fiber while its entities are being updated, and says whether anything still holds it.</summary>
public static class RemovedFiber
{
    /// <summary>Stands for the fields by which a game's entity still leads to its fiber after its disposal.</summary>
    private static readonly ConditionalWeakTable<Entity, Fiber> Fibers = new();

    public static void Play(Scene map)
    {
        Fibers.Add(map.AddChild<Unit>().GetComponent<Buffs>()!, map.Fiber);
        int id = map.Fiber.Id;
        var fiber = new WeakReference(map.Fiber);
        Session onGate = Session.Client!;
        onGate.Post(() => Remove(onGate, id, fiber).Coroutine());
    }

    private static async ETTask Remove(Session onGate, int id, WeakReference fiber)
    {
        await onGate.Timers().WaitAsync(5);
        FiberManager.Instance.Remove(id);
        await onGate.Timers().WaitAsync(5);
        GC.Collect();
        Console.WriteLine(fiber.IsAlive ? "kept" : "collected");
        Scenario.ExitStatus = 0;
    }
}
