#nullable disable
namespace ET;

/// <summary>What is right to do with an entity that may have been disposed or reused during an await.</summary>
public static class Guards
{
    public static Case[] Cases => new[]
    {
        Case.Innocent("disposed-spellings", UseAfterAwait.Killing(TestIsDisposed)),
        Case.Innocent("instance-id-spellings", Reuse.Reusing(TestInstanceId)),
        Case.Innocent("null-tests", UseAfterAwait.Killing(TestForNull)),
        Case.Innocent("cleared-field", TestClearedField),
        Case.Innocent("id-after-disposal", UseAfterAwait.Killing(Forget)),
        Case.Innocent("disposing-twice", UseAfterAwait.Killing(CleanUp)),
        Case.Innocent("identity", Reuse.Reusing(Compare)),
        Case.Innocent("fields-after-asking", UseAfterAwait.Killing(SayFarewell)),
        Case.Innocent("both-lives-as-arguments", WithBothLives((hunter, fresh) => Reload(hunter.Loaded, hunter.LoadedInstanceId, fresh))),
        Case.Innocent("fresh-after-guard", WithBothLives((hunter, _) => PushOrPushAll(hunter.Parent, hunter.Loaded, hunter.LoadedInstanceId))),
        Case.Innocent("fresh-after-throw", WithBothLives(PushAfterRefusal)),
    };

    private static async ETTask TestIsDisposed(Monster self)
    {
        await self.Timers().WaitAsync(2);
        int total = self.IsDisposed ? 0 : self.Hp;
        total += !self.IsDisposed && self.Hp > 0 ? 1 : 0;
        total += self.IsDisposed == false ? self.Hp : 0;
        total += self is { IsDisposed: false, Hp: > 0 } ? 1 : 0;
        total += self?.IsDisposed ?? true ? 0 : self.Hp;
        total += self.IsAlive() ? self.Hp : 0;
        total += self.InstanceId switch { 0 => 0, _ => self.Hp };
        bool isGone = self.IsDisposed;
        if (!isGone)
        {
            total += self.Hp;
        }
        Proof.Say($"total {total}");
    }

    private static bool IsAlive(this Entity self) => self != null && !self.IsDisposed;

    private static async ETTask TestInstanceId(Bullet self)
    {
        long instanceId = self.InstanceId;
        bool IsSame() => self.InstanceId == instanceId;
        await self.Timers().WaitAsync(2);
        int total = self.InstanceId != instanceId ? 0 : ++self.Flown;
        total += instanceId == self.InstanceId && ++self.Flown > 0 ? 1 : 0;
        total += IsSame() ? ++self.Flown : 0;
        total += self.Is(instanceId) ? ++self.Flown : 0;
        long now = self.InstanceId;
        if (now == instanceId)
        {
            total += ++self.Flown;
        }
        Proof.Say($"total {total}");
    }

    private static bool Is<T>(this T self, long instanceId) where T : Entity => self.InstanceId == instanceId;

    private static async ETTask TestForNull(Monster self)
    {
        long armorId = self.GetComponent<Armor>().Id;
        await self.Timers().WaitAsync(2);
        int total = self.GetComponent<Armor>()?.Defense ?? 0;
        total += self.GetComponent<Armor>() is Armor armor ? armor.Defense : 0;
        total += self.GetChild<Loot>(armorId) is null ? 0 : 1;
        total += self.GetParent<Stage>()?.Listed.Count ?? 0;
        self.Parent?.AddChild<Loot>();
        if (self.Parent != null)
        {
            total += self.Hp;
        }
        Proof.Say($"total {total}");
    }

    /// <summary>Destroy clears the token, so a test of that field is a guard.</summary>
    private static async ETTask TestClearedField(Stage stage)
    {
        Patrol patrol = stage.AddChild<Patrol>();
        stage.Post(patrol.Dispose);
        await stage.Timers().WaitAsync(2);
        patrol.Token?.Cancel();
        Proof.Say(patrol.Token == null ? "no token" : $"{patrol.Laps} laps");
    }

    private static async ETTask Forget(Monster self)
    {
        Stage stage = self.GetParent<Stage>();
        stage.Listed.Add(self.Id);
        await self.Timers().WaitAsync(2);
        stage.Listed.Remove(self.Id);
        Proof.Say($"{stage.Listed.Count} still listed, after a {self.GetType().Name}");
    }

    private static async ETTask CleanUp(Monster self)
    {
        try
        {
            await self.Timers().WaitAsync(2);
        }
        finally
        {
            self.RemoveComponent<Armor>();
            self.RemoveChild(1);
            self.Dispose();
        }
    }

    private static async ETTask Compare(Bullet self)
    {
        var inFlight = new HashSet<Bullet> { self };
        await self.Timers().WaitAsync(2);
        Proof.Say($"struck off: {inFlight.Remove(self)}, and null: {self is null}");
    }

    private static async ETTask SayFarewell(Monster self)
    {
        try
        {
            await self.Timers().WaitAsync(2);
            if (self.IsDisposed)
            {
                Proof.Say($"the {self.Title} has left");
            }
        }
        finally
        {
            self.Hp = 0;
        }
    }

    /// <summary>Gives a hunter that has kept Ann's bullet, and the same object as Bob's.</summary>
    private static Func<Stage, ETTask> WithBothLives(Action<Hunter, Bullet> act) => Case.AtOnce(stage =>
    {
        Hunter hunter = stage.AddChild<Hunter>();
        hunter.Loaded = stage.Shoot("Ann");
        hunter.LoadedInstanceId = hunter.Loaded.InstanceId;
        hunter.Loaded.Dispose();
        Bullet fresh = stage.Shoot("Bob");
        act(hunter, fresh);
        Proof.Say($"the same: {hunter.Loaded == fresh}, flown {fresh.Flown}");
    });

    private static void Reload(Bullet old, long instanceId, Bullet next)
    {
        if (old.InstanceId == instanceId)
        {
            old.Flown = 0;
        }
        next.Flown = 5;
    }

    private static void PushOrPushAll(Entity stage, Bullet bullet, long instanceId)
    {
        if (bullet.InstanceId == instanceId)
        {
            Push(bullet);
            return;
        }
        foreach (Bullet other in stage.Children.Values.OfType<Bullet>())
        {
            Push(other);
        }
    }

    private static void PushAfterRefusal(Hunter hunter, Bullet fresh)
    {
        try
        {
            Refuse(hunter.Loaded);
        }
        catch (InvalidOperationException)
        {
            Push(fresh);
        }
    }

    private static void Refuse(Bullet bullet) => throw new InvalidOperationException($"not {bullet.Id}");

    private static void Push(Bullet bullet) => bullet.Flown++;
}
