using System.Diagnostics;

namespace ET;

public static class Meters
{
    /// <summary>The number of ticks that are timed.</summary>
    public static int Timed => Scenario.Count ?? 100;

    /// <summary>The number of ticks before those, in which the runtime optimizes the code.</summary>
    public static int WarmUp => Math.Max(Timed, 100);

    public static void Finish(Stopwatch watch, int perTick, string what)
    {
        double nanoseconds = watch.Elapsed.TotalMilliseconds * 1e6 / Timed / perTick;
        Console.WriteLine($"{nanoseconds:F1} ns/{what}");
        Scenario.ExitStatus = 0;
    }
}

public sealed class FrameMeterAwakeSystem : AwakeSystem<FrameMeter>
{
    protected override void Awake(FrameMeter self)
    {
        for (int i = 0; i < self.Units.Length; i++)
        {
            self.Units[i] = self.Domain.AddChild<Unit>();
        }
    }
}

/// <summary>The meter is first in the queue, so this runs before any unit's update.</summary>
public sealed class FrameMeterUpdateSystem : UpdateSystem<FrameMeter>
{
    protected override void Update(FrameMeter self)
    {
        if (self.Frames == Meters.WarmUp)
        {
            self.Watch.Start();
        }
        if (self.Frames == Meters.WarmUp + Meters.Timed)
        {
            Meters.Finish(self.Watch, self.Units.Length, "unit");
            return;
        }
        self.Frames++;
        for (int i = 0; i < self.Units.Length / 100; i++)
        {
            int chosen = self.Random.Next(self.Units.Length);
            self.Units[chosen].Dispose();
            self.Units[chosen] = self.Domain.AddChild<Unit>();
        }
    }
}

public sealed class ChurnMeterUpdateSystem : UpdateSystem<ChurnMeter>
{
    private const int PerTick = 1000;

    protected override void Update(ChurnMeter self)
    {
        if (self.Frames >= Meters.WarmUp)
        {
            self.Watch.Start();
        }
        for (int i = 0; i < PerTick; i++)
        {
            Bag bag = self.AddChild<Bag>();
            bag.Dispose();
        }
        self.Watch.Stop();
        self.Frames++;
        if (self.Frames == Meters.WarmUp + Meters.Timed)
        {
            Meters.Finish(self.Watch, PerTick, "create");
        }
    }
}
