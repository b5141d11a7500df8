#nullable disable
namespace ET;

/// <summary>Leaves coroutines asleep for the end of the scenario "mended", which closes ET.</summary>
public static class Closing
{
    public static Case[] Cases => new Case[]
    {
#if ET8
        Case.Innocent("closing-a-fiber", CloseGate),
#endif
        Case.Innocent("closing", Case.AtOnce(FallAsleep)),
    };

    public static async ETTask Sleep(Entity sleeper)
    {
        await sleeper.Timers().WaitAsync(1_000_000);
        Proof.Say("awake");
    }

    private static void FallAsleep(Stage stage)
    {
        Sleep(stage).Coroutine();
        stage.AddChild<Patrol>().Walk(1_000_000).Coroutine();
        Poison poison = stage.AddChild<Poison>();
        poison.Timer = stage.Timers().NewRepeatedTimer(1, CaseTimerType.Poison, poison);
    }
#if ET8

    private static async ETTask CloseGate(Stage stage)
    {
        Session session = Session.Client;
        session.Post(() => FallAsleep(session.AddChild<Stage>()));
        await stage.Timers().WaitAsync(1);
        Session.Client = null;
        FiberManager.Instance.Remove(1);
        await stage.Timers().WaitAsync(3);
        GC.Collect();
        Proof.Say($"the session is disposed: {session.IsDisposed}");
    }
#endif
}
