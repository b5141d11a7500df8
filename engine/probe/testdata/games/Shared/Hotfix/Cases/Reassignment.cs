#nullable disable
namespace ET;

/// <summary>A reference that is given the same pooled object again, in its new life, is as good as new.</summary>
public static class Reassignment
{
    public static Case[] Cases => new[]
    {
        Case.Innocent("field-again", Reloading((hunter, bullet) => hunter.Loaded = bullet, hunter => hunter.Loaded.Shooter)),
        Case.Innocent("property-again", Reloading((hunter, bullet) => hunter.Plan.Spare = bullet, hunter => hunter.Plan.Spare.Shooter)),
        Case.Innocent("interface-again", Reloading(Remember, hunter => hunter.LastShot.Shooter)),
        Case.Innocent("out-again", Reloading((hunter, bullet) => Find(bullet.Parent, out hunter.Loaded), hunter => hunter.Loaded.Shooter)),
        Case.Innocent("ref-again", Reloading((hunter, bullet) => Replace(ref hunter.Loaded, bullet), hunter => hunter.Loaded.Shooter)),
        Case.Innocent("exchange-again", Reloading((hunter, bullet) => Interlocked.Exchange(ref hunter.Loaded, bullet), hunter => hunter.Loaded.Shooter)),
        Case.Innocent("local-again", ShootTwice),
        Case.Innocent("out-local-again", Reuse.Reusing(LookUpAgain)),
        Case.Innocent("awaited-again", Reuse.Reusing(AwaitAgain)),
    };

    /// <summary>Stores the first life in every place, and then the second life in one.</summary>
    private static Func<Stage, ETTask> Reloading(Action<Hunter, Bullet> store, Func<Hunter, string> readShooter) => async stage =>
    {
        Hunter hunter = stage.AddChild<Hunter>();
        Bullet first = stage.Shoot("Ann");
        hunter.Loaded = hunter.LastShot = hunter.Plan.Spare = first;
        await stage.Timers().WaitAsync(1);
        first.Dispose();
        store(hunter, stage.Shoot("Bob"));
        await stage.Timers().WaitAsync(1);
        Proof.Say($"{readShooter(hunter)}'s, reused: {!first.IsDisposed}");
    };

    private static void Remember(IShooter shooter, Bullet bullet) => shooter.LastShot = bullet;

    private static void Find(Entity owner, out Bullet found) => found = owner.Children.Values.OfType<Bullet>().Single();

    private static void Replace<T>(ref T place, T value) where T : Entity => place = value;

    private static async ETTask ShootTwice(Stage stage)
    {
        Bullet bullet = null;
        foreach (string shooter in new[] { "Ann", "Bob" })
        {
            bullet?.Dispose();
            bullet = stage.Shoot(shooter);
            await stage.Timers().WaitAsync(1);
            Proof.Say($"{bullet.Shooter}'s");
        }
    }

    private static async ETTask LookUpAgain(Bullet self)
    {
        Entity owner = self.Parent;
        await self.Timers().WaitAsync(2);
        Find(owner, out self);
        Proof.Say($"{self.Shooter}'s");
    }

    private static async ETTask AwaitAgain(Bullet self)
    {
        self = await FindLater(self.Parent);
        Proof.Say($"{self.Shooter}'s");
    }

    private static async ETTask<Bullet> FindLater(Entity owner)
    {
        await owner.Timers().WaitAsync(2);
        Find(owner, out Bullet found);
        return found;
    }
}
