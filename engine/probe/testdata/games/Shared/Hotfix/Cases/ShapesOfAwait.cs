#nullable disable
namespace ET;

/// <summary>The shapes of coroutine in which an entity can outlive its disposal.</summary>
public static class ShapesOfAwait
{
    public static Case[] Cases => new Case[]
    {
        new("hoisted-local", Killing(Inspect), Killing(InspectMended)),
        new("lambda-capture", Killing(ReportLater), Killing(ReportLaterMended)),
        new("async-lambda", Killing(Howl), Killing(HowlMended)),
        new("in-loop", Killing(Regenerate), Killing(RegenerateMended)),
        new("second-await", Killing(Cast), Killing(CastMended)),
        new("nested-await", Killing(Chase), Killing(ChaseMended)),
        new("awaits-task", Killing(LoadTitle), Killing(LoadTitleMended)),
        new("in-task-method", Killing(async boss => await Save(boss)), Killing(async boss => await SaveMended(boss))),
        new("instance-method", Killing(boss => boss.Enrage()), Killing(boss => boss.EnrageIfAlive())),
        new("generic-method", Killing(Fade), Killing(FadeMended)),
        new("with-parent", Killing(boss => Rust(boss.GetComponent<Armor>())), Killing(boss => RustMended(boss.GetComponent<Armor>()))),
        new("removed-component", Stripping(Polish), Stripping(RustMended)),
    };

    /// <summary>Starts a coroutine of a boss, and has its parent remove the boss one tick later.</summary>
    private static Func<Stage, ETTask> Killing(Func<Boss, ETTask> act) => async stage =>
    {
        Boss boss = stage.AddChild<Boss>();
        boss.AddComponent<Armor>();
        ETTask acting = act(boss);
        await stage.Timers().WaitAsync(1);
        stage.RemoveChild(boss.Id); // also hoisted-local, lambda-capture, async-lambda, in-loop, second-await, nested-await, awaits-task, in-task-method, instance-method, generic-method, with-parent
        Proof.Say("disposed");
        await acting;
        Proof.Say("ended");
    };

    private static Func<Stage, ETTask> Stripping(Func<Armor, ETTask> act) => async stage =>
    {
        Monster monster = stage.AddChild<Monster>();
        ETTask acting = act(monster.AddComponent<Armor>());
        await stage.Timers().WaitAsync(1);
        monster.RemoveComponent<Armor>(); // also removed-component
        Proof.Say("disposed");
        await acting;
        Proof.Say("ended");
    };

    private static ETTask Inspect(Boss boss) => Inspect(boss.GetParent<Stage>(), boss.Id);

    private static async ETTask Inspect(Stage stage, long id)
    {
        Monster found = stage.GetChild<Monster>(id);
        await stage.Timers().WaitAsync(2); // also hoisted-local
        Proof.Say($"hp {found.Hp}"); // fault hoisted-local: stale-reference
    }

    private static ETTask InspectMended(Boss boss) => InspectMended(boss.GetParent<Stage>(), boss.Id);

    private static async ETTask InspectMended(Stage stage, long id)
    {
        Monster found = stage.GetChild<Monster>(id);
        await stage.Timers().WaitAsync(found.Hp / 50);
        found = stage.GetChild<Monster>(id);
        if (found != null)
        {
            Proof.Say($"hp {found.Hp}");
        }
    }

    private static async ETTask ReportLater(Boss self)
    {
        Action report = () => Proof.Say($"hp {self.Hp}"); // fault lambda-capture: stale-reference
        await self.Timers().WaitAsync(2); // also lambda-capture
        report();
    }

    private static async ETTask ReportLaterMended(Boss self)
    {
        Action report = () => Proof.Say(self.IsDisposed ? "nobody" : $"hp {self.Hp}");
        await self.Timers().WaitAsync(2);
        report();
    }

    private static ETTask Howl(Boss self)
    {
        Func<int, ETTask> howl = async delay =>
        {
            await self.Timers().WaitAsync(delay); // also async-lambda
            Proof.Say($"{self.Title} howls"); // fault async-lambda: stale-reference
        };
        return howl(2);
    }

    private static ETTask HowlMended(Boss self)
    {
        long instanceId = self.InstanceId;
        Func<int, ETTask> howl = async delay =>
        {
            await self.Timers().WaitAsync(delay);
            if (instanceId == self.InstanceId)
            {
                Proof.Say($"{self.Title} howls");
            }
        };
        return howl(2);
    }

    private static async ETTask Regenerate(Boss self)
    {
        TimerComponent timers = self.Timers();
        for (int i = 0; i < 3; i++)
        {
            await timers.WaitAsync(1); // also in-loop
            Proof.Say($"hp {++self.Hp}"); // fault in-loop: stale-reference
        }
    }

    private static async ETTask RegenerateMended(Boss self)
    {
        while (!self.IsDisposed)
        {
            Proof.Say($"hp {++self.Hp}");
            await self.Timers().WaitAsync(1);
        }
    }

    private static async ETTask Cast(Boss self)
    {
        TimerComponent timers = self.Timers();
        await timers.WaitAsync(1);
        await timers.WaitAsync(1); // also second-await
        await timers.WaitAsync(1);
        Proof.Say($"{self.Title} casts"); // fault second-await: stale-reference
    }

    private static async ETTask CastMended(Boss self)
    {
        TimerComponent timers = self.Timers();
        await timers.WaitAsync(1);
        await timers.WaitAsync(1);
        await timers.WaitAsync(1);
        if (!self.IsDisposed)
        {
            Proof.Say($"{self.Title} casts");
        }
    }

    private static async ETTask Chase(Boss self)
    {
        int steps = await FindPath(self.Timers()); // also nested-await
        Proof.Say($"{self.Title} runs {steps} steps"); // fault nested-await: stale-reference
    }

    private static async ETTask ChaseMended(Boss self)
    {
        int steps = await FindPath(self.Timers());
        if (!self.IsDisposed)
        {
            Proof.Say($"{self.Title} runs {steps} steps");
        }
    }

    private static async ETTask<int> FindPath(TimerComponent timers)
    {
        await timers.WaitAsync(2);
        return 4;
    }

    private static async ETTask LoadTitle(Boss self)
    {
        string title = await Query(self.Timers()); // also awaits-task
        self.Title = title; // fault awaits-task: stale-reference
        Proof.Say($"loaded {title}");
    }

    private static async ETTask LoadTitleMended(Boss self)
    {
        string title = await Query(self.Timers());
        if (!self.IsDisposed)
        {
            self.Title = title;
            Proof.Say($"loaded {title}");
        }
    }

    private static async Task Save(Boss self)
    {
        await Query(self.Timers()); // also in-task-method
        Proof.Say($"saved {self.Hp}"); // fault in-task-method: stale-reference
    }

    private static async Task SaveMended(Boss self)
    {
        await Query(self.Timers());
        if (!self.IsDisposed)
        {
            Proof.Say($"saved {self.Hp}");
        }
    }

    /// <summary>Stands for a database's driver. It answers on the game's thread, two ticks later.</summary>
    private static async Task<string> Query(TimerComponent timers)
    {
        await timers.WaitAsync(2);
        return "warlord";
    }

    private static async ETTask Fade<T>(T self) where T : Monster
    {
        await self.Timers().WaitAsync(2); // also generic-method
        Proof.Say($"{self.Title} fades"); // fault generic-method: stale-reference
    }

    private static async ETTask FadeMended<T>(T self) where T : Monster
    {
        await self.Timers().WaitAsync(2);
        if (!self.IsDisposed)
        {
            Proof.Say($"{self.Title} fades");
        }
    }

    private static async ETTask Rust(Armor self)
    {
        await self.Timers().WaitAsync(2); // also with-parent
        Proof.Say($"defense {--self.Defense}"); // fault with-parent: stale-reference
    }

    private static async ETTask Polish(Armor self)
    {
        await self.Timers().WaitAsync(2); // also removed-component
        Proof.Say($"defense {++self.Defense}"); // fault removed-component: stale-reference
    }

    private static async ETTask RustMended(Armor self)
    {
        await self.Timers().WaitAsync(2);
        if (!self.IsDisposed)
        {
            Proof.Say($"defense {--self.Defense}");
        }
    }
}
