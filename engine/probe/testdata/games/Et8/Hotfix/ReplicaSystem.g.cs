// This stands for the output of ET 8's source generator, and so has its kind of name. Edit it like any other file.
namespace ET;

public static partial class ReplicaSystem
{
    public sealed class ET_Replica_LSUpdateSystem : LSUpdateSystem<Replica>
    {
        protected override void LSUpdate(Replica self)
        {
            self.LSUpdate();
        }
    }
}
