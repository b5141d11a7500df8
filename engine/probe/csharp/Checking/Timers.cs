using Etctl.Recording;

namespace Etctl.Checking;

/// <summary>The timer that ET is about to run: its id, or else an object that has that.</summary>
internal readonly record struct DueTimer(long Id, object? Action);

/// <summary>A timer holds its target as a bare object, so it fires for a disposed entity, and for the pool's next user of it.</summary>
internal static class Timers
{
    public static void Set(object? target, long id, Spot spot)
    {
        Life life = Lives.Of(target);
        if (life != Life.Nobody)
        {
            life.Lineage ??= new Lineage();
            life.Lineage.AddTimer(id, new OldReference(life, spot, Keeper.Timer));
        }
    }

    /// <summary>Lends the target to the timer's call, which has just begun, if the life that it was set for is over.</summary>
    public static void Fire(Lane lane, object? target, Life life)
    {
        if (target == null || life.Lineage == null || !Marks.HasAny(target, Mark.Disposed | Mark.Reused))
        {
            return;
        }

        DueTimer due = lane.Runs.DueTimer;
        long id = Members.Read(due.Action, "Id") as long? ?? due.Id;
        if (life.Lineage.TargetOfTimer(id) is { Life.Entity: null } old)
        {
            Marks.Of(target) |= Mark.Suspect;
            lane.Runs.Loans.Lend(Loans.TargetOfTimer, old);
        }
    }
}
