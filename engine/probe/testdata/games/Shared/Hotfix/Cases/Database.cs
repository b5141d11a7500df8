#nullable disable
#if !ET8
using MongoDB.Bson;
#endif

namespace ET;

/// <summary>Saves later and on another thread, as ET's does through MongoDB's driver.</summary>
public static class DBComponentSystem
{
    public static async ETTask Save<T>(this DBComponent self, T entity, string collection = null) where T : Entity
    {
        await self.Timers().WaitAsync(1);
        var driver = new Thread(() => self.LastDocument = entity.ToBson());
        driver.Start();
        driver.Join();
    }
}

/// <summary>Saves to the database.</summary>
public static class Database
{
    public static Case[] Cases => new Case[]
    {
        new("database-unseen", KeepLetter, KeepSavedLetter),
        new("save-not-awaited", LogOut, LogOutMended),
    };

    private static async ETTask KeepLetter(Stage stage)
    {
        Postbox postbox = stage.AddChild<Postbox>();
        postbox.AddChild<Letter>().Text = "dear Ann";
        await stage.AddComponent<DBComponent>().Save(postbox); // fault database-unseen: lost-on-save unknown
        SayWhetherKept(stage);
    }

    private static async ETTask KeepSavedLetter(Stage stage)
    {
        await stage.AddComponent<DBComponent>().Save(NewPostbox(stage));
        SayWhetherKept(stage);
    }

    private static async ETTask LogOut(Stage stage)
    {
        Postbox postbox = NewPostbox(stage);
        stage.AddComponent<DBComponent>().Save(postbox).Coroutine(); // fault save-not-awaited: stale-reference
        postbox.Dispose(); // also save-not-awaited
        await stage.Timers().WaitAsync(2);
        SayWhetherKept(stage);
    }

    private static async ETTask LogOutMended(Stage stage)
    {
        Postbox postbox = NewPostbox(stage);
        await stage.AddComponent<DBComponent>().Save(postbox);
        postbox.Dispose();
        SayWhetherKept(stage);
    }

    private static Postbox NewPostbox(Stage stage)
    {
        Postbox postbox = stage.AddChild<Postbox>();
        postbox.AddChild<SavedLetter>().Text = "dear Ann";
        return postbox;
    }

    private static void SayWhetherKept(Stage stage) => Saves.SayWhetherKept(stage.GetComponent<DBComponent>().LastDocument, "dear Ann");
}
