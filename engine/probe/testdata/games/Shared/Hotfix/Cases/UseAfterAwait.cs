#nullable disable
namespace ET;

/// <summary>The ways to use an entity that was disposed during an await.</summary>
public static class UseAfterAwait
{
    public static Case[] Cases => new Case[]
    {
        new("field-read", Killing(ReadField), Killing(ReadFieldMended)),
        new("field-write", Killing(WriteField), Killing(WriteFieldMended)),
        new("property-read", Killing(ReadProperty), Killing(ReadPropertyMended)),
        new("property-write", Killing(WriteProperty), Killing(WritePropertyMended)),
        new("get-component", Killing(ReadArmor), Killing(ReadArmorMended)),
        new("add-child", Killing(DropLoot), Killing(DropLootMended)),
        new("parent", Killing(DropBeside), Killing(DropBesideMended)),
        new("helper-body", Killing(Recover), Killing(RecoverMended)),
#if ET8
        new("root-helper", Killing(NameScene), Killing(NameSceneMended)),
#else
        new("scene-helper", Killing(NameScene), Killing(NameSceneMended)),
#endif
        new("parent-after-dispose", Case.AtOnce(Shatter), Case.AtOnce(ShatterMended)),
    };

    /// <summary>Starts a monster's coroutine, and disposes the monster one tick later.</summary>
    public static Func<Stage, ETTask> Killing(Func<Monster, ETTask> act) => async stage =>
    {
        Monster monster = stage.AddChild<Monster>();
        monster.AddComponent<Armor>();
        ETTask acting = act(monster);
        await stage.Timers().WaitAsync(1);
        monster.Dispose(); // also field-read, field-write, property-read, property-write, get-component, add-child, parent, helper-body, root-helper, scene-helper
        Proof.Say("disposed");
        await acting;
        Proof.Say("ended");
    };

    private static async ETTask ReadField(Monster self)
    {
        await self.Timers().WaitAsync(2); // also field-read
        Proof.Say($"hp {self.Hp}"); // fault field-read: stale-reference
    }

    private static async ETTask ReadFieldMended(Monster self)
    {
        await self.Timers().WaitAsync(2);
        if (self.IsDisposed)
        {
            return;
        }
        Proof.Say($"hp {self.Hp}");
    }

    private static async ETTask WriteField(Monster self)
    {
        await self.Timers().WaitAsync(2); // also field-write
        self.Hp = 50; // fault field-write: stale-reference
        Proof.Say("revived");
    }

    private static async ETTask WriteFieldMended(Monster self)
    {
        long instanceId = self.InstanceId;
        await self.Timers().WaitAsync(2);
        if (self.InstanceId != instanceId)
        {
            return;
        }
        self.Hp = 50;
        Proof.Say("revived");
    }

    private static async ETTask ReadProperty(Monster self)
    {
        await self.Timers().WaitAsync(2); // also property-read
        Proof.Say("title " + self.Title); // fault property-read: stale-reference
    }

    private static async ETTask ReadPropertyMended(Monster self)
    {
        string title = self.Title;
        await self.Timers().WaitAsync(2);
        Proof.Say("remembered " + title);
    }

    private static async ETTask WriteProperty(Monster self)
    {
        await self.Timers().WaitAsync(2); // also property-write
        self.Title = "chief"; // fault property-write: stale-reference
        Proof.Say("promoted");
    }

    private static async ETTask WritePropertyMended(Monster self)
    {
        await self.Timers().WaitAsync(2);
        if (!self.IsDisposed)
        {
            self.Title = "chief";
            Proof.Say("promoted");
        }
    }

    private static async ETTask ReadArmor(Monster self)
    {
        await self.Timers().WaitAsync(2); // also get-component
        Proof.Say($"defense {self.GetComponent<Armor>().Defense}"); // fault get-component: stale-reference
    }

    private static async ETTask ReadArmorMended(Monster self)
    {
        await self.Timers().WaitAsync(2);
        Armor armor = self.GetComponent<Armor>();
        if (armor == null)
        {
            return;
        }
        Proof.Say($"defense {armor.Defense}");
    }

    private static async ETTask DropLoot(Monster self)
    {
        await self.Timers().WaitAsync(2); // also add-child
        self.AddChild<Loot>(); // fault add-child: stale-reference
    }

    private static async ETTask DropLootMended(Monster self)
    {
        await self.Timers().WaitAsync(2);
        if (self.InstanceId == 0)
        {
            return;
        }
        self.AddChild<Loot>();
    }

    private static async ETTask DropBeside(Monster self)
    {
        await self.Timers().WaitAsync(2); // also parent
        self.Parent.AddChild<Loot>(); // fault parent: stale-reference
    }

    private static async ETTask DropBesideMended(Monster self)
    {
        Entity ground = self.Parent;
        await self.Timers().WaitAsync(2);
        ground.AddChild<Loot>();
    }

    private static async ETTask Recover(Monster self)
    {
        await self.Timers().WaitAsync(2); // also helper-body
        self.Heal(10);
    }

    private static void Heal(this Monster self, int amount)
    {
        self.Hp += amount; // fault helper-body: stale-reference
        Proof.Say("healed");
    }

    private static async ETTask RecoverMended(Monster self)
    {
        await self.Timers().WaitAsync(2);
        self.HealIfAlive(10);
    }

    private static void HealIfAlive(this Monster self, int amount)
    {
        if (self.IsDisposed)
        {
            return;
        }
        self.Hp += amount;
        Proof.Say("healed");
    }

    private static async ETTask NameScene(Monster self)
    {
        await self.Timers().WaitAsync(2); // also root-helper, scene-helper
#if ET8
        Proof.Say(self.Root().Name); // fault root-helper: stale-reference
#else
        Proof.Say(self.DomainScene().Name); // fault scene-helper: stale-reference
#endif
    }

    private static async ETTask NameSceneMended(Monster self)
    {
#if ET8
        Scene scene = self.Root();
#else
        Scene scene = self.DomainScene();
#endif
        await self.Timers().WaitAsync(2);
        Proof.Say(scene.Name);
    }

    private static void Shatter(Stage stage)
    {
        Armor self = stage.AddChild<Monster>().AddComponent<Armor>();
        self.Dispose(); // also parent-after-dispose
        self.GetParent<Monster>().Hp -= 10; // fault parent-after-dispose: stale-reference
    }

    private static void ShatterMended(Stage stage)
    {
        Armor self = stage.AddChild<Monster>().AddComponent<Armor>();
        Monster wearer = self.GetParent<Monster>();
        self.Dispose();
        wearer.Hp -= 10;
        Proof.Say($"hp {wearer.Hp}");
    }
}
