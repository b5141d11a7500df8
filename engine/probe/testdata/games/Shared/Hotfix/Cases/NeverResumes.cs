#nullable disable
namespace ET;

/// <summary>Coroutines that await a task which nothing can set any more.</summary>
public static class NeverResumes
{
    public static Case[] Cases => new Case[]
    {
        new("dropped-in-destroy", BreakDoor, BreakDoorMended),
        new("dropped-with-entity", CutLink, CutLinkMended),
        new("dropped-behind-et", DropNotice, GiveNotice),

        // No collection follows this one in the scenario "faults", so whoever looks for it must cause one.
        new("overwritten", Redirecting(WalkTo), Redirecting(WalkToMended)),
        Case.Innocent("long-waits", Case.AtOnce(WaitLong)),
    };

    private static async ETTask BreakDoor(Stage stage)
    {
        Door door = stage.AddChild<Door>();
        Enter(door).Coroutine();
        var awaited = new WeakReference(door.Opened);
        await stage.Timers().WaitAsync(1);
        door.Dispose();
        await SayWhetherCollected(stage, awaited);
    }

    private static async ETTask Enter(Door door)
    {
        door.Opened = ETTask.Create();
        await door.Opened; // fault dropped-in-destroy: never-resumes
        Proof.Say("resumed");
    }

    private static async ETTask BreakDoorMended(Stage stage)
    {
        TidyDoor door = stage.AddChild<TidyDoor>();
        Enter(door).Coroutine();
        await stage.Timers().WaitAsync(1);
        door.Dispose();
    }

    private static async ETTask Enter(TidyDoor door)
    {
        door.Opened = ETTask.Create();
        await door.Opened;
        Proof.Say("resumed");
    }

    private static async ETTask CutLink(Stage stage)
    {
        Link link = stage.AddComponent<Link>();
        LogIn(() => Call(link)).Coroutine();
        var awaited = new WeakReference(link.Requests[1]);
        await stage.Timers().WaitAsync(1);
        link.Dispose();
        link = null;
        await SayWhetherCollected(stage, awaited);
    }

    private static async ETTask CutLinkMended(Stage stage)
    {
        TidyLink link = stage.AddComponent<TidyLink>();
        LogIn(() => Call(link)).Coroutine();
        await stage.Timers().WaitAsync(1);
        link.Dispose();
    }

    private static async ETTask DropNotice(Stage stage)
    {
        ObjectWait notices = stage.AddComponent<ObjectWait>();
        Listen(notices).Coroutine();
        var awaited = new WeakReference(notices.Notice);
        notices.Notice = null;
        await SayWhetherCollected(stage, awaited);
    }

    private static async ETTask GiveNotice(Stage stage)
    {
        ObjectWait notices = stage.AddComponent<ObjectWait>();
        Listen(notices).Coroutine();
        await stage.Timers().WaitAsync(1);
        notices.Notice.SetResult();
    }

    private static async ETTask Listen(ObjectWait notices)
    {
        await notices.Wait(); // fault dropped-behind-et: never-resumes
        Proof.Say("resumed");
    }

    // These two wait behind Call, and are stuck only because it is.
    private static async ETTask LogIn(Func<ETTask<string>> call)
    {
        try
        {
            Proof.Say($"key {await FetchKey(call)}");
        }
        catch (IOException e)
        {
            Proof.Say(e.Message);
        }
    }

    private static async ETTask<int> FetchKey(Func<ETTask<string>> call) => (await call()).Length;

    private static async ETTask<string> Call(Link link)
    {
        link.Requests[1] = ETTask<string>.Create();
        return await link.Requests[1]; // fault dropped-with-entity: never-resumes
    }

    private static async ETTask<string> Call(TidyLink link)
    {
        link.Requests[1] = ETTask<string>.Create();
        return await link.Requests[1];
    }

    private static Func<Stage, ETTask> Redirecting(Func<Walker, string, ETTask> walkTo) => async stage =>
    {
        Walker walker = stage.AddChild<Walker>();
        walkTo(walker, "the inn").Coroutine();
        await stage.Timers().WaitAsync(1);
        walkTo(walker, "the well").Coroutine();
        await stage.Timers().WaitAsync(1);
        walker.Arrived.SetResult(true);
    };

    private static async ETTask WalkTo(Walker self, string place)
    {
        Proof.Say($"off to {place}");
        self.Arrived = ETTask<bool>.Create();
        bool hasArrived = await self.Arrived; // fault overwritten: never-resumes
        Proof.Say($"{(hasArrived ? "reached" : "gave up")} {place}");
    }

    private static async ETTask WalkToMended(Walker self, string place)
    {
        self.Arrived?.SetResult(false);
        Proof.Say($"off to {place}");
        self.Arrived = ETTask<bool>.Create();
        bool hasArrived = await self.Arrived;
        Proof.Say($"{(hasArrived ? "reached" : "gave up")} {place}");
    }

    /// <summary>Leaves coroutines waiting for things that can still happen.</summary>
    private static void WaitLong(Stage stage)
    {
        Link link = stage.AddComponent<Link>();
        LogIn(() => Call(link)).Coroutine();
        Closing.Sleep(stage).Coroutine();
        GC.Collect();
        Proof.Say($"{link.Requests.Count} request is open");
    }

    private static async ETTask SayWhetherCollected(Stage stage, WeakReference awaited)
    {
        await stage.Timers().WaitAsync(1);
        GC.Collect();
        Proof.Say(awaited.IsAlive ? "the task is still held" : "the task is collected");
    }
}

public sealed class DoorDestroySystem : DestroySystem<Door>
{
    protected override void Destroy(Door self)
    {
        self.Opened = null;
    }
}

public sealed class TidyDoorDestroySystem : DestroySystem<TidyDoor>
{
    protected override void Destroy(TidyDoor self)
    {
        ETTask opened = self.Opened;
        self.Opened = null;
        opened?.SetResult();
    }
}

public sealed class TidyLinkDestroySystem : DestroySystem<TidyLink>
{
    protected override void Destroy(TidyLink self)
    {
        foreach (ETTask<string> request in self.Requests.Values)
        {
            request.SetException(new IOException("the link is cut"));
        }
        self.Requests.Clear();
    }
}
