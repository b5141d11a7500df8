// This stands for the output of ET 8's source generator, and so has its kind of name. Edit it like any other file.
namespace ET;

public static partial class BrazierSystem
{
    public sealed class ET_Brazier_DestroySystem : DestroySystem<Brazier>
    {
        protected override void Destroy(Brazier self)
        {
            self.Destroy();
        }
    }

    public sealed class ET_TidyBrazier_DestroySystem : DestroySystem<TidyBrazier>
    {
        protected override void Destroy(TidyBrazier self)
        {
            self.Destroy();
        }
    }
}
