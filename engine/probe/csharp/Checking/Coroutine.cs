using System.Collections.Generic;
using Etctl.Recording;

namespace Etctl.Checking;

/// <summary>
/// One call of an async method. While it waits, only its state machine holds it. So once it has been collected,
/// nothing can resume it.
/// </summary>
internal sealed class Coroutine
{
    private const int MostPauses = 16;

    /// <summary>The last of the awaits during which anything was disposed.</summary>
    private List<Pause>? pauses;

    public Coroutine(Spot start) => Start = start;

    public Spot Start { get; }

    /// <summary>Is set from its first suspension to its end.</summary>
    public Wait? Wait { get; set; }

    /// <summary>What has started it. It is worked out on first need, which is within its first run.</summary>
    public Step? Starter { get; set; }

    public Stamps? Stamps { get; set; }

    public void NoteResumption(Wait wait)
    {
        if (wait.DisposalsBefore == Lives.Disposals)
        {
            return;
        }

        pauses ??= new List<Pause>(1);
        if (pauses.Count == MostPauses)
        {
            pauses.RemoveAt(0);
        }

        pauses.Add(new Pause(wait.Await, wait.DisposalsBefore, Lives.Disposals));
    }

    /// <summary>Takes a <see cref="Life.DisposalNumber"/>.</summary>
    public Spot? AwaitDuring(long disposal) => pauses?.Find(pause => pause.DisposalsBefore < disposal && disposal <= pause.DisposalsAfter).Await;

    private readonly record struct Pause(Spot Await, long DisposalsBefore, long DisposalsAfter);
}
