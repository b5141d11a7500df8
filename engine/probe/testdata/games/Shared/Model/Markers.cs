// Two classes that share a short name.
namespace ET.Client
{
    public sealed class Marker : Entity, IAwake { }
}

namespace ET.Server
{
    public sealed class Marker : Entity, IAwake { }
}
