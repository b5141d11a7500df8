using System.Collections.Concurrent;

namespace ET;

/// <summary>Continuations that any thread may post, and that the game runs during its frame.</summary>
public sealed class ThreadSynchronizationContext
{
    private readonly ConcurrentQueue<Action> posted = new();

    public void Post(Action action) => posted.Enqueue(action);

    public void Update()
    {
        while (posted.TryDequeue(out Action? action))
        {
            try
            {
                action();
            }
            catch (Exception e)
            {
                Log.Error(e);
            }
        }
    }
}
