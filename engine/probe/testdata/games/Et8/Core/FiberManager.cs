using System.Collections.Concurrent;

namespace ET;

/// <summary>Runs the main fiber on the main thread, and each of the others on another pool thread in every tick.</summary>
public sealed class FiberManager
{
    public const int MainId = -1;

    private readonly List<Fiber> fibers = new();
    private readonly BlockingCollection<Task>[] pool = { StartThread(), StartThread() };

    public void Create(int id, SceneType sceneType)
    {
        Journal.Heading("fiber", id);
        var fiber = new Fiber(id, sceneType);
        var init = new FiberInit(fiber);
        fiber.ThreadSynchronizationContext.Post(() => EventSystem.Instance.Invoke<FiberInit, ETTask>((long)sceneType, init).Coroutine());
        fibers.Add(fiber);
    }

    /// <summary>Runs one frame of each fiber. In the tour they take turns, so that its output has one order.</summary>
    public void RunFrames()
    {
        var frames = new List<Task>();
        foreach (Fiber fiber in fibers)
        {
            if (fiber.Id == MainId)
            {
                RunFrame(fiber);
                continue;
            }
            var frame = new Task(() => RunFrame(fiber));
            frames.Add(frame);
            pool[(Scenario.Tick + fiber.Id) % pool.Length].Add(frame);
            if (Journal.Enabled)
            {
                frame.Wait();
            }
        }
        frames.ForEach(frame => frame.Wait());
    }

    private static void RunFrame(Fiber fiber)
    {
        Journal.Heading("fiber", fiber.Id);
        Fiber.Instance = fiber;
        fiber.Update();
        fiber.LateUpdate();
        Fiber.Instance = null;
    }

    /// <summary>Starts a thread, and returns the queue of its work.</summary>
    private static BlockingCollection<Task> StartThread()
    {
        var work = new BlockingCollection<Task>();
        var thread = new Thread(() =>
        {
            foreach (Task task in work.GetConsumingEnumerable())
            {
                task.RunSynchronously();
            }
        });
        thread.IsBackground = true;
        thread.Start();
        return work;
    }
}
