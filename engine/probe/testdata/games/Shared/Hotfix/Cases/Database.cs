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
        Account account = stage.AddChild<Account>();
        account.AddChild<Letter>().Text = "dear Ann";
        await stage.AddComponent<DBComponent>().Save(account); // fault database-unseen: lost-on-save unknown
        SayWhetherKept(stage);
    }

    private static async ETTask KeepSavedLetter(Stage stage)
    {
        await stage.AddComponent<DBComponent>().Save(NewAccount(stage));
        SayWhetherKept(stage);
    }

    private static async ETTask LogOut(Stage stage)
    {
        Account account = NewAccount(stage);
        stage.AddComponent<DBComponent>().Save(account).Coroutine(); // fault save-not-awaited: stale-reference
        account.Dispose(); // also save-not-awaited
        await stage.Timers().WaitAsync(2);
        SayWhetherKept(stage);
    }

    private static async ETTask LogOutMended(Stage stage)
    {
        Account account = NewAccount(stage);
        await stage.AddComponent<DBComponent>().Save(account);
        account.Dispose();
        SayWhetherKept(stage);
    }

    private static Account NewAccount(Stage stage)
    {
        Account account = stage.AddChild<Account>();
        account.AddChild<SavedLetter>().Text = "dear Ann";
        return account;
    }

    private static void SayWhetherKept(Stage stage) => Saves.SayWhetherKept(stage.GetComponent<DBComponent>().LastDocument, "dear Ann");
}
