using System.Reflection;

namespace ET;

public interface ITimer
{
    void Handle(object args);
}

[AttributeUsage(AttributeTargets.Class)]
public sealed class TimerAttribute : Attribute
{
    public TimerAttribute(int type) => Type = type;

    public int Type { get; }
}

public abstract class ATimer<T> : ITimer where T : class
{
    public void Handle(object args) => Run((T)args);

    protected abstract void Run(T target);
}

/// <summary>In ET 6 a pending timer is an entity.</summary>
public sealed class TimerAction : Entity, IAwake
{
    public int Type { get; set; }

    public object? Target { get; set; }
}

public sealed class TimerComponent : Entity, IAwake, IUpdate
{
    public Schedule Schedule { get; } = new();
}

public static class TimerComponentSystem
{
    public static long NewOnceTimer(this TimerComponent self, long tillTime, int type, object args) => self.Add(tillTime, 0, type, args);

    public static long NewRepeatedTimer(this TimerComponent self, long time, int type, object args) => self.Add(Scenario.Tick + time, time, type, args);

    public static long NewFrameTimer(this TimerComponent self, int type, object args) => self.Add(Scenario.Tick + 1, 1, type, args);

    /// <summary>Removes a timer, if it is pending, and zeroes its id.</summary>
    public static bool Remove(this TimerComponent self, ref long id)
    {
        bool wasPending = self.Remove(id);
        id = 0;
        return wasPending;
    }

    public static async ETTask<bool> WaitAsync(this TimerComponent self, long time, ETCancellationToken? cancellationToken = null)
    {
        ETTask task = ETTask.Create();
        long id = self.Add(Scenario.Tick + time, 0, TimerType.Wait, task);
        void WakeEarly()
        {
            if (self.Remove(id))
            {
                task.SetResult();
            }
        }
        cancellationToken?.Add(WakeEarly);
        await task;
        cancellationToken?.Remove(WakeEarly);
        return cancellationToken?.IsCancel() != true;
    }

    private static bool Remove(this TimerComponent self, long id)
    {
        if (self.GetChild<TimerAction>(id) is not TimerAction timer)
        {
            return false;
        }
        timer.Dispose();
        return self.Schedule.Remove(id);
    }

    private static long Add(this TimerComponent self, long tillTime, long period, int type, object args)
    {
        TimerAction timer = self.AddChild<TimerAction>(isFromPool: true);
        timer.Type = type;
        timer.Target = args;
        self.Schedule.Add(timer.Id, tillTime, period);
        return timer.Id;
    }

    private static void Run(this TimerComponent self, TimerAction timer)
    {
        int type = timer.Type;
        object target = timer.Target!;
        if (!self.Schedule.Repeats(timer.Id))
        {
            self.Remove(timer.Id);
        }
        if (type == TimerType.Wait)
        {
            ((ETTask)target).SetResult();
            return;
        }
        ITimer handler = Code.All<ITimer>().Single(h => h.GetType().GetCustomAttribute<TimerAttribute>()!.Type == type);
        handler.Handle(target);
    }

    public sealed class TimerComponentUpdateSystem : UpdateSystem<TimerComponent>
    {
        protected override void Update(TimerComponent self)
        {
            Journal.Call(this, self);
            while (self.Schedule.TryTakeDue(out long id))
            {
                self.Run((TimerAction)self.Children[id]);
            }
        }
    }
}
