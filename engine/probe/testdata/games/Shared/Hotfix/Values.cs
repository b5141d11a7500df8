namespace ET;

/// <summary>Gives entities fields of every kind, and changes them after Awake.</summary>
public static class Values
{
    public static async ETTask Play(Scene map)
    {
        Profile profile = map.AddChild<Profile>();
        Potion potion = map.AddChild<Potion, int>(3);
        Tangle tangle = map.AddChild<Tangle>();
        await map.Timers().WaitAsync(2);

        profile.Level = 8;
        profile.Name = "张三丰";
        profile.Rank = Rank.Captain;
        profile.Skills.Add(30);
        profile.Scores[3] = 300;
        profile.Home.Number = 13;
        profile.ChangeSecret(4321);
        tangle.Friend = profile;
#if ET8
        tangle.Owner = profile;
        tangle.Drunk = potion;
#endif
        potion.Sips = 1;
        await map.Timers().WaitAsync(2);

        potion.Dispose();
        await map.Timers().WaitAsync(2);
        Console.WriteLine($"level {profile.Level}, {tangle.Samples.Count} samples");
        Scenario.ExitStatus = 0;
    }
}

public sealed class ProfileAwakeSystem : AwakeSystem<Profile>
{
    protected override void Awake(Profile self)
    {
        self.Level = 7;
        self.Experience = 9_007_199_254_740_993;
        self.Speed = 0.1f;
        self.Luck = 0.25;
        self.IsOnline = true;
        self.Name = "张三";
        self.Motto = "say \"hello\"\nand go";
        self.Joined = new DateTime(2020, 1, 2, 3, 4, 5, 678, DateTimeKind.Utc);
        self.Avatar = new byte[] { 1, 2, 255 };
        self.Skills.AddRange(new[] { 10, 20 });
        self.Badges.Add("first blood");
        self.Scores[1] = 100;
        self.Scores[2] = 200;
        self.Position = new Vector3(1, 2.5f, -3);
        self.Home = new Home { Town = "Luoyang", Number = 12 };
        self.Logins = 1;
    }
}

public sealed class TangleAwakeSystem : AwakeSystem<Tangle>
{
    protected override void Awake(Tangle self)
    {
        self.Cycle = new Knot { Name = "first" };
        self.Cycle.Next = new Knot { Name = "second", Next = self.Cycle };
        self.Callback = () => Console.WriteLine("ran the delegate");
        self.Samples = Enumerable.Range(0, 100_000).ToList();
        self.Lazy = Count();
    }

    private static IEnumerable<int> Count()
    {
        Console.WriteLine("ran the lazy sequence");
        yield return 1;
    }
}

public sealed class PotionAwakeSystem : AwakeSystem<Potion, int>
{
    protected override void Awake(Potion self, int arg)
    {
        self.Sips = arg;
    }
}
