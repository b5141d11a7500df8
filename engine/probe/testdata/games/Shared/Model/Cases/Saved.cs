#nullable disable
namespace ET;

// What the cases of lost-on-save use.
public sealed class Hero : Entity, IAwake
{
    public int Level;
}

public sealed class Purse : Entity, IAwake, ITransfer
{
    public long Gold;
}

public sealed class Satchel : Entity, IAwake, ITransfer { }

public sealed class Quests : Entity, IAwake
{
    public List<int> Finished = new();
}

public sealed class SavedQuests : Entity, IAwake, ITransfer
{
    public List<int> Finished = new();
}

public sealed class Gem : Entity, IAwake
{
    public int Carats;
}

public sealed class SavedGem : Entity, IAwake, ISerializeToEntity
{
    public int Carats;
}

/// <summary>Nothing ever changes its field.</summary>
public sealed class Aura : Entity, IAwake
{
    public int Radius = 3;
}

/// <summary>A hero gets a new one on arrival.</summary>
public sealed class Pathing : Entity, IAwake
{
    public string Mesh;
}

/// <summary>A hero gets a new one on arrival, after an await.</summary>
public sealed class Vision : Entity, IAwake
{
    public int Range;
}

public sealed class Guild : Entity, IAwake
{
    public string Motto;
}

public sealed class Treasury : Entity, IAwake
{
    public long Gold;
}

public sealed class SavedTreasury : Entity, IAwake, ISerializeToEntity
{
    public long Gold;
}

public sealed class Inbox : Entity, IAwake { }

public sealed class Letter : Entity, IAwake
{
    public string Text;
}

public sealed class SavedLetter : Entity, IAwake, ISerializeToEntity
{
    public string Text;
}

public sealed record TransferRequest(byte[] Unit, List<byte[]> Components) : MessageObject;

public sealed class DBComponent : Entity, IAwake
{
    public byte[] LastDocument;
}

public sealed class Postbox : Entity, IAwake { }
