namespace ET;

/// <summary>Fills the scenes for the chosen scenario.</summary>
public static class Scenes
{
    public static void OpenGate(Scene gate) => Session.Client = gate.AddChild<Session>();

    public static void OpenMap(Scene map)
    {
        switch (Scenario.Name)
        {
            case "tour":
                map.AddComponent<Guide>();
                break;
            case "console":
                map.AddComponent<Terminal>();
                break;
            case "idle":
                map.AddChild<Unit>().RemoveComponent<Buffs>();
                Console.WriteLine("ready");
                break;
            case "frame":
                map.AddComponent<FrameMeter>();
                break;
            case "churn" or "bursts":
                map.AddComponent<ChurnMeter>();
                break;
            case "faults" or "mended":
                map.AddComponent<Director>();
                break;
            case "values":
                Values.Play(map).Coroutine();
                break;
            case "leaks":
                map.AddComponent<Graveyard>();
                break;
#if ET8
            case "removed-fiber":
                RemovedFiber.Play(map);
                break;
#endif
            default:
                map.AddComponent<Fault>();
                break;
        }
    }
}
