using System.Collections.Concurrent;

namespace ET;

/// <summary>Runs the main fiber on the main thread, and each of the others on another pool thread in every tick.</summary>
public sealed class FiberManager : Singleton<FiberManager>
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

    /// <summary>Disposes a fiber, on its own thread, at the end of its next frame.</summary>
    public void Remove(int id)
    {
        Fiber fiber = fibers.Single(candidate => candidate.Id == id);
        fiber.ThreadSynchronizationContext.Post(fiber.Dispose);
    }

    /// <summary>Runs one frame of each fiber. In a scripted scenario they take turns, so that its output has one order.</summary>
    public void RunFrames()
    {
        fibers.RemoveAll(fiber => fiber.IsDisposed);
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
            if (Scenario.IsScripted)
            {
                frame.Wait();
            }
        }
        frames.ForEach(frame => frame.Wait());
    }

    internal override void Destroy()
    {
        fibers.ForEach(fiber => fiber.Dispose());
        fibers.Clear();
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
