#nullable disable
#if !ET8
using MongoDB.Bson;
#endif

namespace ET;

/// <summary>Saves and transfers, and what they leave behind.</summary>
public static class Saves
{
    /// <summary>An arrival is judged only after a thousand ticks.</summary>
    private const int TicksToSettle = 1010;

    public static Case[] Cases => new Case[]
    {
        new(
            "transfer-component",
            Moving(hero => hero.AddComponent<Quests>().Finished.Add(1)),
            Moving(hero => hero.AddComponent<SavedQuests>().Finished.Add(1))),
        new(
            "transfer-children",
            Moving(hero => hero.AddComponent<Satchel>().AddChild<Gem>().Carats = 2),
            Moving(hero => hero.AddComponent<Satchel>().AddChild<SavedGem>().Carats = 2)),
        new("save-and-restore", SaveGuild, SaveGuildMended) { Ticks = TicksToSettle },
#if ET6
        new("to-bson-unseen", Case.AtOnce(SaveInbox), Case.AtOnce(SaveInboxMended)),
#else
        new("serialize-unseen", Case.AtOnce(SaveInbox), Case.AtOnce(SaveInboxMended)),
#endif
        Case.Innocent("left-without-data", Moving(hero => hero.AddComponent<Aura>())),
        Case.Innocent("added-on-arrival", Moving(hero => hero.AddComponent<Pathing>().Mesh = "forest")),
        Case.Innocent("added-after-await", Moving(hero => hero.AddComponent<Vision>().Range = 4)) with { Ticks = TicksToSettle },
        Case.Innocent("saved-one-by-one", Case.AtOnce(SaveEach)),
        Case.Innocent("saved-between-awaits", SaveEachSlowly),
        Case.Innocent("to-json", Case.AtOnce(LogTree)),
    };

    private static Func<Stage, ETTask> Moving(Action<Hero> equip) => async stage =>
    {
        Stage harbor = stage.AddChild<Stage>();
        Hero hero = NewHero(stage);
        long id = hero.Id;
        equip(hero);
        Proof.Say($"leaves {Outline(hero)}");
        TransferHelper.Transfer(hero, harbor).Coroutine();
        await stage.Timers().WaitAsync(4);
        hero = harbor.GetChild<Hero>(id);
        Proof.Say($"arrives {Outline(hero)} with {hero.GetComponent<Purse>().Gold} gold");
    };

    private static Hero NewHero(Stage stage)
    {
        Hero hero = stage.AddChild<Hero>();
        hero.Level = 3;
        hero.AddComponent<Purse>().Gold = 50;
        return hero;
    }

    private static string Outline(Entity entity)
    {
        string below = string.Join(' ', entity.Components.Values.Concat(entity.Children.Values).Select(Outline).OrderBy(name => name));
        return entity.GetType().Name + (below == "" ? "" : $"({below})");
    }

    private static async ETTask SaveGuild(Stage stage)
    {
        Guild guild = stage.AddChild<Guild>();
        guild.Motto = "onward";
        guild.AddComponent<Treasury>().Gold = 900;
        byte[] document = guild.ToBson(); // fault save-and-restore: lost-on-save
        guild.Dispose();
        await RestoreGuild(stage, document);
    }

    private static async ETTask SaveGuildMended(Stage stage)
    {
        Guild guild = stage.AddChild<Guild>();
        guild.Motto = "onward";
        guild.AddComponent<SavedTreasury>().Gold = 900;
        byte[] document = guild.ToBson();
        guild.Dispose();
        await RestoreGuild(stage, document);
    }

    private static async ETTask RestoreGuild(Stage stage, byte[] document)
    {
        await stage.Timers().WaitAsync(3);
        Guild guild = TransferHelper.Read<Guild>(document);
        stage.AddChild(guild);
        Proof.Say($"restored {Outline(guild)}, {guild.Motto}");
    }

    private static void SaveInbox(Stage stage)
    {
        Inbox inbox = stage.AddChild<Inbox>();
        inbox.AddChild<Letter>().Text = "dear Ann";
#if ET6
        byte[] document = MongoHelper.ToBson(inbox); // fault to-bson-unseen: lost-on-save unknown
#else
        byte[] document = MongoHelper.Serialize(inbox); // fault serialize-unseen: lost-on-save unknown
#endif
        SayWhetherKept(document, "dear Ann");
    }

    private static void SaveInboxMended(Stage stage)
    {
        Inbox inbox = stage.AddChild<Inbox>();
        inbox.AddChild<SavedLetter>().Text = "dear Ann";
        SayWhetherKept(inbox.ToBson(), "dear Ann");
    }

    public static void SayWhetherKept(byte[] document, string text)
    {
        bool isKept = document.AsSpan().IndexOf(System.Text.Encoding.UTF8.GetBytes(text)) >= 0;
        Proof.Say($"the document {(isKept ? "has" : "lacks")} {text}");
    }

    /// <summary>Gives each component a document, as games do that keep one collection for each class.</summary>
    private static void SaveEach(Stage stage)
    {
        Hero hero = NewHero(stage);
        hero.AddComponent<Quests>().Finished.Add(1);
        var documents = new List<byte[]> { hero.ToBson() };
        documents.AddRange(hero.Components.Values.Select(component => component.ToBson()));
        Proof.Say($"{documents.Count} documents");
    }

    private static async ETTask SaveEachSlowly(Stage stage)
    {
        Hero hero = NewHero(stage);
        hero.AddComponent<Quests>().Finished.Add(1);
        byte[] first = hero.ToBson();
        var rest = new List<byte[]>();
        foreach (Entity component in hero.Components.Values)
        {
            await stage.Timers().WaitAsync(1);
            rest.Add(component.ToBson());
        }
        hero.Dispose();
        await stage.Timers().WaitAsync(1);
        hero = TransferHelper.Read<Hero>(first);
        stage.AddChild(hero);
        rest.ForEach(document => hero.AddComponent(TransferHelper.Read<Entity>(document)));
        Proof.Say($"restored {Outline(hero)}");
    }

    private static void LogTree(Stage stage)
    {
        Hero hero = NewHero(stage);
        hero.AddComponent<Quests>().Finished.Add(1);
        string json = MongoHelper.ToJson(hero);
        Proof.Say($"the text ends in {json[json.LastIndexOf(',')..]}");
    }
}
