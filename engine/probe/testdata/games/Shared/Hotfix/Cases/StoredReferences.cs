#nullable disable
namespace ET;

/// <summary>References that are kept in fields, properties and lists, and used in a later tick.</summary>
public static class StoredReferences
{
    public static Case[] Cases => new Case[]
    {
        new("stored-field", Killing(AttackTarget), Killing(AttackTargetMended)),
        new("stored-property", Killing(GreetRival), Killing(GreetRivalMended)),
        new("stored-in-class", Killing(hunter => Follow(hunter.Plan)), Killing(hunter => FollowMended(hunter.Plan))),
        new("stored-in-list", Killing(CountSeen), Killing(CountSeenMended)),
        new("stored-and-handed-on", Killing(Aim), Killing(AttackTargetMended)),
        new("reused-field", Reusing(Fire), Reusing(FireMended)),
        new("reused-property", Reusing(Trace), Reusing(TraceMended)),
        new("reused-in-class", Reusing(hunter => Check(hunter.Plan)), Reusing(hunter => CheckMended(hunter.Plan, hunter.LoadedInstanceId))),
    };

    private static Func<Stage, ETTask> Killing(Action<Hunter> act) => async stage =>
    {
        Hunter hunter = stage.AddChild<Hunter>();
        Monster monster = stage.AddChild<Monster>();
        hunter.Target = monster;
        hunter.Rival = monster;
        hunter.Plan.Victim = monster;
        hunter.Seen.Add(monster);
        await stage.Timers().WaitAsync(1);
        monster.Dispose(); // also stored-field, stored-property, stored-in-class, stored-in-list, stored-and-handed-on
        Proof.Say("disposed");
        stage.Post(() => act(hunter));
    };

    private static Func<Stage, ETTask> Reusing(Action<Hunter> act) => async stage =>
    {
        Hunter hunter = stage.AddChild<Hunter>();
        Bullet bullet = stage.Shoot("Ann");
        hunter.Loaded = bullet;
        hunter.LoadedInstanceId = bullet.InstanceId;
        hunter.LastShot = bullet;
        hunter.Plan.Spare = bullet;
        await stage.Timers().WaitAsync(1);
        bullet.Dispose(); // also reused-field, reused-property, reused-in-class
        Proof.Say(stage.Shoot("Bob") == bullet ? "reused" : "not reused");
        stage.Post(() => act(hunter));
    };

    private static void AttackTarget(Hunter self)
    {
        Proof.Say($"hp {self.Target.Hp -= 10}"); // fault stored-field: stale-reference
    }

    private static void AttackTargetMended(Hunter self)
    {
        if (self.Target == null || self.Target.IsDisposed)
        {
            self.Target = null;
            Proof.Say("no target");
            return;
        }
        Proof.Say($"hp {self.Target.Hp -= 10}");
    }

    private static void Aim(Hunter self)
    {
        Mark(self.Target); // also stored-and-handed-on
    }

    private static void Mark(Monster monster) => Rename(monster);

    private static void Rename(Monster monster) => monster.Title = "marked"; // fault stored-and-handed-on: stale-reference

    private static void GreetRival(Hunter self)
    {
        Monster rival = self.Rival;
        Proof.Say($"hello, {rival.Title}"); // fault stored-property: stale-reference
    }

    private static void GreetRivalMended(Hunter self)
    {
        Proof.Say(self.Rival is { IsDisposed: false } rival ? $"hello, {rival.Title}" : "no rival");
    }

    private static void Follow(HuntPlan plan)
    {
        Proof.Say($"after the {plan.Victim.Title}"); // fault stored-in-class: stale-reference
    }

    private static void FollowMended(HuntPlan plan)
    {
        Proof.Say(plan.Victim?.IsDisposed != false ? "no victim" : $"after the {plan.Victim.Title}");
    }

    private static void CountSeen(Hunter self)
    {
        int total = 0;
        foreach (Monster monster in self.Seen)
        {
            total += monster.Hp; // fault stored-in-list: stale-reference
        }
        Proof.Say($"{total} hp in sight");
    }

    private static void CountSeenMended(Hunter self)
    {
        self.Seen.RemoveAll(monster => monster.IsDisposed);
        Proof.Say($"{self.Seen.Sum(monster => monster.Hp)} hp in sight");
    }

    private static void Fire(Hunter self)
    {
        if (!self.Loaded.IsDisposed)
        {
            Proof.Say($"fired {self.Loaded.Shooter}'s"); // fault reused-field: stale-reference
        }
    }

    private static void FireMended(Hunter self)
    {
        Proof.Say(self.Loaded.InstanceId == self.LoadedInstanceId ? $"fired {self.Loaded.Shooter}'s" : "not loaded");
    }

    private static void Trace(Hunter self)
    {
        Bullet shot = self.LastShot;
        Proof.Say($"traced {shot.Shooter}'s"); // fault reused-property: stale-reference
    }

    private static void TraceMended(Hunter self)
    {
        Bullet shot = self.LastShot;
        Proof.Say(shot?.InstanceId != self.LoadedInstanceId ? "no trace" : $"traced {shot.Shooter}'s");
    }

    private static void Check(HuntPlan plan)
    {
        Proof.Say($"the spare is {plan.Spare.Shooter}'s"); // fault reused-in-class: stale-reference
    }

    private static void CheckMended(HuntPlan plan, long instanceId)
    {
        Proof.Say(plan.Spare.InstanceId == instanceId ? $"the spare is {plan.Spare.Shooter}'s" : "no spare");
    }
}
