#nullable disable
using MongoDB.Bson.Serialization.Attributes;
using MongoDB.Bson.Serialization.Options;

namespace ET;

// What the scenario "values" uses.
public enum Rank
{
    Recruit,
    Captain,
}

public sealed class Home
{
    public string Town;
    public int Number;
}

public sealed class Knot
{
    public string Name;
    public Knot Next;
}

/// <summary>Its fields are of the types that a game stores.</summary>
public sealed class Profile : Entity, IAwake, ISerializeToEntity
{
    public int Level;
    public long Experience;
    public float Speed;
    public double Luck;
    public bool IsOnline;
    public string Name;
    public Rank Rank;
    public DateTime Joined;
    public byte[] Avatar;
    public List<int> Skills = new();
    public HashSet<string> Badges = new();
    public Vector3 Position;
    public Home Home;

    [BsonDictionaryOptions(DictionaryRepresentation.ArrayOfArrays)]
    public Dictionary<int, long> Scores = new();

    [BsonIgnore]
    public int Logins;

    [BsonElement("pin")]
    private int secret = 1234;

    public string Motto { get; set; }

    public void ChangeSecret(int value) => secret = value;

    public bool HasSecret(int value) => secret == value;
}

/// <summary>Its fields are hard to print, and some print a line if anything runs them.</summary>
public sealed class Tangle : Entity, IAwake
{
    public Knot Cycle;
    public Profile Friend;
#if ET8
    public EntityRef<Profile> Owner;
    public EntityRef<Potion> Drunk;
#endif
    public Action Callback;
    public List<int> Samples;
    public IEnumerable<int> Lazy;
    public ulong LargestLong = long.MaxValue;
    public ulong BeyondLong = ulong.MaxValue;

    public int Computed
    {
        get
        {
            Console.WriteLine("ran the computed property");
            return Samples.Count;
        }
    }

    public override string ToString()
    {
        Console.WriteLine("ran ToString");
        return nameof(Tangle);
    }
}

public sealed class Potion : Entity, IAwake<int>
{
    public int Sips;
}
