#nullable disable
namespace ET;

/// <summary>Coroutines of Ann's bullet that resume when the pool has made it Bob's.</summary>
public static class Reuse
{
    public static Case[] Cases => new Case[]
    {
        new("reused-read", Reusing(Read), Reusing(ReadMended)),
        new("reused-write", Reusing(Write), Reusing(WriteMended)),
        new("fooled-guard", Reusing(Guard), Reusing(GuardMended)),
        new("reused-passed-on", Reusing(PassOn), Reusing(PassOnMended)),
        new("reused-passed-to-async", Reusing(HandOver), Reusing(HandOverMended)),
        new("reused-in-struct", Reusing(bullet => Land(new Shot(bullet))), Reusing(bullet => LandMended(new Shot(bullet)))),
        new("reused-add-child", Reusing(LeaveTrail), Reusing(LeaveTrailMended)),
        new("reused-local", Reusing(FindFirst), Reusing(FindFirstMended)),
        new("reused-capture", Reusing(Capture), Reusing(CaptureMended)),
        new("reused-dispose", Reusing(Expire), Reusing(ExpireMended)),
    };

    public static Bullet Shoot(this Entity self, string shooter) => self.AddChild<Bullet, string>(shooter, isFromPool: true);

    public static Func<Stage, ETTask> Reusing(Func<Bullet, ETTask> act) => async stage =>
    {
        Bullet first = stage.Shoot("Ann");
        ETTask acting = act(first);
        await stage.Timers().WaitAsync(1);
        first.Dispose(); // also reused-read, reused-write, fooled-guard, reused-passed-on, reused-passed-to-async, reused-in-struct, reused-add-child, reused-local, reused-capture, reused-dispose
        Bullet second = stage.Shoot("Bob");
        Proof.Say(first == second ? "reused" : "not reused");
        await acting;
        Proof.Say(second.IsDisposed ? "Bob's is gone" : $"Bob's has flown {second.Flown}, with {second.Children.Count} children");
    };

    private static async ETTask Read(Bullet self)
    {
        await self.Timers().WaitAsync(2); // also reused-read
        Proof.Say($"{self.Shooter} scores"); // fault reused-read: stale-reference
    }

    private static async ETTask ReadMended(Bullet self)
    {
        string shooter = self.Shooter;
        await self.Timers().WaitAsync(2);
        Proof.Say($"{shooter} scores");
    }

    private static async ETTask Write(Bullet self)
    {
        await self.Timers().WaitAsync(2); // also reused-write
        self.Flown = 20; // fault reused-write: stale-reference
    }

    private static async ETTask WriteMended(Bullet self)
    {
        long instanceId = self.InstanceId;
        await self.Timers().WaitAsync(2);
        if (self.InstanceId == instanceId)
        {
            self.Flown = 20;
        }
    }

    private static async ETTask Guard(Bullet self)
    {
        await self.Timers().WaitAsync(2); // also fooled-guard
        if (self.IsDisposed)
        {
            return;
        }
        self.Flown += 30; // fault fooled-guard: stale-reference
    }

    private static async ETTask GuardMended(Bullet self)
    {
        long instanceId = self.InstanceId;
        await self.Timers().WaitAsync(2);
        if (self.IsDisposed || instanceId != self.InstanceId)
        {
            return;
        }
        self.Flown += 30;
    }

    private static async ETTask PassOn(Bullet self)
    {
        await self.Timers().WaitAsync(2); // also reused-passed-on
        Advance(self, 40);
    }

    private static void Advance(Bullet bullet, int distance)
    {
        bullet.Flown += distance; // fault reused-passed-on: stale-reference
    }

    private static async ETTask PassOnMended(Bullet self)
    {
        long instanceId = self.InstanceId;
        await self.Timers().WaitAsync(2);
        AdvanceIfSame(self, instanceId, 40);
    }

    private static void AdvanceIfSame(Bullet bullet, long instanceId, int distance)
    {
        if (bullet.InstanceId == instanceId)
        {
            bullet.Flown += distance;
        }
    }

    private static async ETTask HandOver(Bullet self)
    {
        await self.Timers().WaitAsync(2); // also reused-passed-to-async
        await Glide(self);
    }

    private static async ETTask HandOverMended(Bullet self)
    {
        long instanceId = self.InstanceId;
        await self.Timers().WaitAsync(2);
        await (self.InstanceId == instanceId ? Glide(self) : ETTask.CompletedTask);
    }

    private static async ETTask Glide(Bullet bullet)
    {
        bullet.Flown += 7; // fault reused-passed-to-async: stale-reference
        await ETTask.CompletedTask;
    }

    private static async ETTask Land(Shot shot)
    {
        await shot.Bullet.Timers().WaitAsync(2); // also reused-in-struct
        shot.Bullet.Flown = 9; // fault reused-in-struct: stale-reference
    }

    private static async ETTask LandMended(Shot shot)
    {
        Entity stage = shot.Bullet.Parent;
        await stage.Timers().WaitAsync(2);
        shot = new Shot(stage.Children.Values.OfType<Bullet>().Single());
        shot.Bullet.Flown = 1;
    }

    private static async ETTask LeaveTrail(Bullet self)
    {
        await self.Timers().WaitAsync(2); // also reused-add-child
        self.AddChild<Loot>(); // fault reused-add-child: stale-reference
    }

    private static async ETTask LeaveTrailMended(Bullet self)
    {
        long id = self.Id;
        await self.Timers().WaitAsync(2);
        if (self.Id == id)
        {
            self.AddChild<Loot>();
        }
    }

    private static ETTask FindFirst(Bullet bullet) => FindFirst(bullet.GetParent<Stage>());

    private static async ETTask FindFirst(Stage stage)
    {
        Bullet found = stage.Children.Values.OfType<Bullet>().Single();
        await stage.Timers().WaitAsync(2); // also reused-local
        Proof.Say($"found {found.Shooter}'s"); // fault reused-local: stale-reference
    }

    private static ETTask FindFirstMended(Bullet bullet) => FindFirstMended(bullet.GetParent<Stage>());

    private static async ETTask FindFirstMended(Stage stage)
    {
        Bullet found = stage.Children.Values.OfType<Bullet>().Single();
        Proof.Say($"found {found.Shooter}'s");
        await stage.Timers().WaitAsync(2);
        found = stage.Children.Values.OfType<Bullet>().Single();
        Proof.Say($"found {found.Shooter}'s");
    }

    private static async ETTask Capture(Bullet self)
    {
        Action land = () => self.Flown = 50; // fault reused-capture: stale-reference
        await self.Timers().WaitAsync(2); // also reused-capture
        land();
    }

    private static async ETTask CaptureMended(Bullet self)
    {
        long instanceId = self.InstanceId;
        Action land = () =>
        {
            if (self.InstanceId.Equals(instanceId))
            {
                self.Flown = 50;
            }
        };
        await self.Timers().WaitAsync(2);
        land();
    }

    private static async ETTask Expire(Bullet self)
    {
        await self.Timers().WaitAsync(2); // also reused-dispose
        self.Dispose(); // fault reused-dispose: stale-reference
    }

    private static async ETTask ExpireMended(Bullet self)
    {
        (Entity owner, long id) = (self.Parent, self.Id);
        await self.Timers().WaitAsync(2);
        owner.RemoveChild(id);
    }
}

public sealed class BulletAwakeSystem : AwakeSystem<Bullet, string>
{
    protected override void Awake(Bullet self, string arg)
    {
        self.Shooter = arg;
        self.Flown = 0;
    }
}
