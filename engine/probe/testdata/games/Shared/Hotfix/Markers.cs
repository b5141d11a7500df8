// Two systems that share a short name.
namespace ET.Client
{
    public sealed class MarkerAwakeSystem : AwakeSystem<Marker>
    {
        protected override void Awake(Marker self)
        {
            Journal.Call(this, self);
        }
    }
}

namespace ET.Server
{
    public sealed class MarkerAwakeSystem : AwakeSystem<Marker>
    {
        protected override void Awake(Marker self)
        {
            Journal.Call(this, self);
        }
    }
}
