namespace ET;

/// <summary>A guarded Destroy and its twin, as ET 8's users write them.</summary>
public static partial class BrazierSystem
{
    private static void Destroy(this Brazier self)
    {
        if (self.IsDisposed) // fault guard-generated: destroy-guard
        {
            return;
        }
        self.Unlist();
    }

    private static void Destroy(this TidyBrazier self)
    {
        self.Unlist();
    }
}
