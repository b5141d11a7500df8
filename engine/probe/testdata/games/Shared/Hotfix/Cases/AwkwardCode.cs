#nullable disable
namespace ET;

/// <summary>Correct code whose IL is hard to rewrite. Each case prints a result that a slip would change.</summary>
public static class AwkwardCode
{
    public static Case[] Cases => new[]
    {
        Case.Innocent("exception-regions", OnMonster(Regions)),
        Case.Innocent("awaits-in-expressions", OnMonster(Spill)),
        Case.Innocent("branches", OnMonster(Branch)),
        Case.Innocent("initializers", OnMonster(Initialize)),
        Case.Innocent("references-and-spans", Case.AtOnce(Address)),
        Case.Innocent("closures-and-iterators", OnMonster(Close)),
        Case.Innocent("generics-and-patterns", OnMonster(Match)),
        Case.Innocent("late-static-initializer", Case.AtOnce(OpenShop)),
    };

    private static Func<Stage, ETTask> OnMonster(Func<Monster, ETTask> act) => stage => act(stage.AddChild<Monster>());

    private static async ETTask<int> Roll(Entity self, int result)
    {
        await self.Timers().WaitAsync(1);
        return result >= 0 ? result : throw new ArgumentOutOfRangeException(nameof(result));
    }

    private static async ETTask Regions(Monster self)
    {
        try
        {
            try
            {
                self.Hp += await Roll(self, -1);
            }
            catch (ArgumentException) when (self.Hp < 0)
            {
                self.Hp = 0;
            }
            catch (ArgumentException e) when (self.Title.Length == 3 && e.ParamName != null)
            {
                self.Hp += await Roll(self, 1);
                throw;
            }
            finally
            {
                self.Hp += await Roll(self, 10);
            }
        }
        catch (ArgumentException)
        {
            lock (self.Children)
            {
                self.Hp *= 2;
            }
        }
        Proof.Say($"hp {self.Hp}");
    }

    private static async ETTask Spill(Monster self)
    {
        self.AddComponent<Armor>().Defense += await Roll(self, 2);
        int[] rolls = { self.Hp, await Roll(self, 3), self.GetComponent<Armor>().Defense };
        self.Title = $"{self.Title,5}|{await Roll(self, self.Hp):D4}|{rolls.Sum()}";
        Proof.Say(self.Title);
    }

    private static async ETTask Branch(Monster self)
    {
        Monster other = self.Parent.AddChild<Boss>();
        Monster nobody = null;
        for (int i = 0; i < 4; i++)
        {
            (i % 2 == 0 ? self : other).Hp += (nobody ?? other).Hp / 100;
            switch (i)
            {
                case 0:
                    await Roll(self, i);
                    goto case 2;
                case 1:
                    continue;
                case 2:
                    (i switch { 0 => self, _ => other }).Title += i > 0 ? self.Title : "!";
                    break;
                default:
                    (nobody ??= self).Hp++;
                    break;
            }
        }
        (self.Hp, other.Hp) = (other.Hp, self.Hp);
        Proof.Say($"{self.Title} {self.Hp}, {other.Title} {other.Hp}");
    }

    private static async ETTask Initialize(Monster self)
    {
        var order = new Order { Target = self, Damage = await Roll(self, 4) };
        Order doubled = order with { Damage = order.Damage * 2 };
        var blow = new Blow { Target = doubled.Target, Damage = doubled.Damage };
        var plan = new HuntPlan { Victim = blow.Target, Spare = self.Shoot("Ann") };
        var unborn = new Monster { Hp = self.Hp, Title = plan.Spare.Shooter };
        await Roll(self, 0);
        blow.Land();
        Proof.Say($"hp {plan.Victim.Hp}, and {unborn.Title} has {unborn.Hp}");
    }

    private static void Address(Stage stage)
    {
        Monster[] pack = { stage.AddChild<Monster>(), stage.AddChild<Monster>() };
        ref int hp = ref pack[0].Hp;
        hp -= 30;
        ref Monster weakest = ref Weakest(pack);
        Interlocked.Increment(ref weakest.Hp);
        Span<int> points = stackalloc int[] { weakest.Hp, pack[^1].Hp };
        foreach (ref Monster monster in pack.AsSpan(1))
        {
            monster.Hp += points[0];
        }
        Blow? blow = new Blow { Target = weakest, Damage = points[1].CompareTo(weakest.Hp) };
        LandAny(blow.Value);
        Proof.Say($"hp {pack[0].Hp} and {pack[1].Hp}, equal: {pack[0].Hp.Equals(pack[1].Hp)}");
    }

    private static ref Monster Weakest(Span<Monster> pack) => ref pack[0].Hp < pack[1].Hp ? ref pack[0] : ref pack[1];

    private static void LandAny<T>(in T blow) where T : struct, IBlow => blow.Land();

    private static async ETTask Close(Monster self)
    {
        int Hurt(int damage) => self.Hp -= damage;
        async ETTask<int> HurtLater(int damage) => Hurt(await Roll(self, damage));
        Func<Monster, Task<int>> measure = async monster => await HurtLater(1) + monster.Hp;
        int sum = await measure(self);
        foreach (Monster young in Brood(self, 2))
        {
            sum += await Roll(young, young.Hp);
        }
        Proof.Say($"sum {sum}, hp {self.Hp}");
    }

    private static IEnumerable<Monster> Brood(Monster mother, int count)
    {
        try
        {
            while (mother.Children.Count < count)
            {
                yield return mother.AddChild<Monster>();
            }
        }
        finally
        {
            mother.Hp -= count;
        }
    }

    private static async ETTask Match(Monster self)
    {
        Armor armor = await Equip<Armor>(self);
        object[] things = { self, armor, self.Shoot("Bob"), 7, null };
        Proof.Say(string.Join(", ", things.Select(Describe)) + $", {Keeper<Monster>.Depth(self)} deep");
    }

    private static async ETTask<T> Equip<T>(Entity self) where T : Entity, IAwake, new()
    {
        T component = self.GetComponent<T>() ?? self.AddComponent<T>();
        await Roll(component, 0);
        return component.Parent == self ? component : default;
    }

    private static string Describe(object thing) => thing switch
    {
        Monster { Hp: > 50, Title.Length: 3 } monster => monster.Title,
        Armor { Defense: var defense, Parent: Monster } when defense > 0 => $"armor {defense}",
        Entity entity and not Monster => (entity as Bullet)?.Shooter,
        null => "nothing",
        _ => $"{thing}",
    };

    private static void OpenShop(Stage stage)
    {
        stage.AddChild<Shop>();
        ShopConfig.Prices = new int[3];
        SayShelves();
    }

    /// <summary>The runtime may initialize a class as soon as it compiles a method that uses it.</summary>
    [System.Runtime.CompilerServices.MethodImpl(System.Runtime.CompilerServices.MethodImplOptions.NoInlining)]
    private static void SayShelves() => Proof.Say($"{Shop.Shelves} shelves");

    private interface IBlow
    {
        void Land();
    }

    private sealed record Order
    {
        public Monster Target { get; init; }

        public int Damage { get; init; }
    }

    private readonly struct Blow : IBlow
    {
        public Monster Target { get; init; }

        public int Damage { get; init; }

        public void Land() => Target.Hp -= Damage;
    }

    private static class Keeper<T> where T : Entity
    {
        public static int Depth(T self) => self.Parent is Director ? 1 : 1 + Keeper<Entity>.Depth(self.Parent);
    }
}
