#nullable disable
namespace ET;

/// <summary>An EntityRef turns a stale reference into a null one, which must still be tested.</summary>
public static class EntityRefs
{
    public static Case[] Cases => new Case[]
    {
        new("ref-null", Killing(Bite), Killing(BiteMended)),
        new("ref-property", Killing(Obey), Killing(ObeyMended)),
        Case.Innocent("ref-spellings", Killing(TestEveryWay)),
        Case.Innocent("ref-across-await", Reuse.Reusing(Fly)),
    };

    private static Func<Stage, ETTask> Killing(Action<Pet> act) => async stage =>
    {
        Pet pet = stage.AddChild<Pet>();
        Monster monster = stage.AddChild<Monster>();
        pet.Enemy = monster;
        pet.Master = monster;
        await stage.Timers().WaitAsync(1);
        monster.Dispose(); // also ref-null, ref-property
        Proof.Say("disposed");
        stage.Post(() => act(pet));
    };

    private static void Bite(Pet self)
    {
        Monster enemy = self.Enemy;
        enemy.Hp -= 10; // fault ref-null: stale-reference
    }

    private static void BiteMended(Pet self)
    {
        Monster enemy = self.Enemy;
        if (enemy == null)
        {
            Proof.Say("no enemy");
            return;
        }
        enemy.Hp -= 10;
    }

    private static void Obey(Pet self)
    {
        Proof.Say($"obeys {self.Master.Title}"); // fault ref-property: stale-reference
    }

    private static void ObeyMended(Pet self)
    {
        Proof.Say($"obeys {self.Master?.Title ?? "nobody"}");
    }

    private static void TestEveryWay(Pet self)
    {
        int total = self.Master is null ? 0 : self.Master.Hp;
        total += (Monster)self.Enemy is { } enemy ? enemy.Hp : 0;
        total += self.Master != null && self.Master.Hp > 0 ? 1 : 0;
        total += HpOf(self.Enemy);
        self.Master?.Dispose();
        self.Master ??= self.Parent.AddChild<Monster>();
        Proof.Say($"total {total}, and a new master with {self.Master.Hp}");
    }

    private static int HpOf(Monster monster) => monster?.Hp ?? 0;

    private static async ETTask Fly(Bullet self)
    {
        EntityRef<Bullet> selfRef = self;
        await self.Timers().WaitAsync(2);
        self = selfRef;
        if (self == null)
        {
            return;
        }
        self.Flown++;
    }
}
