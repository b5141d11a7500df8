// This takes the place of a stand-in game's Hotfix. It holds the cases that an import must cope with.
using System;
using System.Collections.Generic;
using System.IO;
using System.Threading;
using MongoDB.Bson;
using MongoDB.Bson.Serialization.Attributes;
using MongoDB.Bson.Serialization.Options;

namespace ET
{
    public enum Rarity : long { Common, Rare }

    public struct Cell { public int Row; }

    public class Stone
    {
        public long Power = 2;
        public Stone Inside;
    }

    public abstract class Holder : Entity
    {
        public int Size = 10;
    }

    public class 背包 : Holder, ISerializeToEntity, ITransfer, IAwake, IAwake<int>, IThink
    {
        public long Gold = 1L << 40;
        public float Speed = 0.1f;
        public bool Open = true;
        public string Title = "\"新\"";
        public string Note;
        public Rarity Rarity = Rarity.Rare;
        public long? Limit = 5;
        public DateTime Since;
        public Vector3 Place = default;
        public List<long> Ids = new();
        public List<Stone> Stones = new();
        public long Luck = Random.Shared.NextInt64();
        public int type;
        [BsonDictionaryOptions(DictionaryRepresentation.ArrayOfArrays)] public Dictionary<int, long> Counts = new();
        [BsonRepresentation(BsonType.Int64)] public int Wide = 3;
        [BsonIgnoreIfDefault] public int Rank;
        [BsonIgnore] public Dictionary<long, Entity> ById = new();
        [BsonElement("lv")] private int level = 1;

        public int Weight { get; set; } = -7;

        public List<int> Recent { get; } = new();
    }

    public class Broken : Entity, ISerializeToEntity
    {
        public Dictionary<int, int> Scores = new();
        public Unit Owner;
        public Cell Cell;
#if ET8
        public EntityRef<Unit> Target;
#endif
    }

    public class Unmarked : Entity
    {
        public Dictionary<long, int> Index = new();
    }

    public abstract class Goal : Object { public int Step; }

    public class KillGoal : Goal { public long Monster = 3; }

    public class CountGoal : Goal { public Dictionary<int, int> Progress = new(); }

    [BsonKnownTypes(typeof(ItemReward))]
    public class Reward { public int Amount; }

    public class ItemReward : Reward { public int Item; }

    public class GoldReward : Reward { public float Rate; }

    // Only the call of DBComponent shows that it is stored.
    public class Account : Entity
    {
        public Goal Goal;
        public Reward Reward;
        public int Level;
        public int Sometimes;
        [BsonDefaultValue(7)] public int Luck;
        [BsonIgnoreIfDefault] public int Lives = 5;
        [BsonExtraElements] public Dictionary<string, object> Rest;

        public Account()
        {
            Level = 1;
            Title = "new";
            if (Environment.ProcessorCount > 1)
            {
                Sometimes = 2;
            }
        }

        public string Title { get; set; }
    }

    public static class DBComponentSystem
    {
        public static void Save<T>(T entity) where T : Entity { }

        public static void SaveLater<T>(T entity) where T : Entity => Save(entity);

        public static void Register() => Save(new Account());
    }

    public class BaseAttribute : Attribute { }

    public class NumericWatcherAttribute : BaseAttribute { }

    [NumericWatcher]
    public class HpWatcher { }

    public class Keyed : Entity
    {
        [BsonElement("C")] public int Count;
    }

    public class Numbered : Entity
    {
        public new int Id;
    }

    public class Pool<T> : Entity { }

    [BsonDiscriminator("Buddy")]
    public class Companion : Entity, IAwake { }

    // A word of Starlark's, and one of etctl's.
    public class lambda : AwakeSystem<背包>
    {
        protected override void Awake(背包 self) { } // the line of lambda
    }

    public class entity : AwakeSystem<背包, int>
    {
        protected override void Awake(背包 self, int size) { }
    }

    public class 思考 : ThinkSystem<背包>
    {
        protected override void Think(背包 self) { }
    }

    public class Moody : AwakeSystem<Companion>
    {
        public Moody()
        {
            Console.WriteLine("Moody says hello");
            Console.Error.WriteLine("Moody says hello");
            File.WriteAllText("left.txt", "");
            File.WriteAllText("../left.txt", "");
            File.WriteAllText(Path.Combine(AppContext.BaseDirectory, "base.txt"), "");
            File.WriteAllText(typeof(Moody).Assembly.Location + ".txt", "");
            new Thread(() => Thread.Sleep(Timeout.Infinite)).Start();
            switch (Environment.GetEnvironmentVariable("MOOD"))
            {
                case "throw":
                    throw new InvalidOperationException("not today");
                case "exit":
                    Environment.Exit(3);
                    break;
                case "hang":
                    File.WriteAllText(Path.Combine(Path.GetTempPath(), "hanging"), "");
                    Thread.Sleep(Timeout.Infinite);
                    break;
            }
        }

        protected override void Awake(Companion self) { }
    }

    public struct Looted { }

#if ET6
    public class OnLooted : AEventAsync<Looted>
    {
        protected override ETTask Run(Looted a) => null;
    }
#elif ET7
    [Event(SceneType.Map)]
    public class OnLooted : AEvent<Looted>
    {
        protected override ETTask Run(Scene scene, Looted a) => null;
    }
#else
    [Event(SceneType.Gate | SceneType.Map)]
    public class OnLooted : AEvent<Scene, Looted>
    {
        protected override ETTask Run(Scene scene, Looted a) => null;
    }
#endif
}

namespace ET.Client
{
    public class Quest : Entity { }
}

namespace ET.Server
{
    public class Quest : Entity, ISerializeToEntity { }
}
