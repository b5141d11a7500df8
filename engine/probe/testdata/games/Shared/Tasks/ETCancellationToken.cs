namespace ET;

/// <summary>Ends waits early. The coroutines that wait resume inside Cancel, and nothing is thrown.</summary>
public sealed class ETCancellationToken
{
    private List<Action>? actions = new();

    public void Add(Action callback) => actions?.Add(callback);

    public void Remove(Action callback) => actions?.Remove(callback);

    public bool IsCancel() => actions == null;

    public void Cancel()
    {
        List<Action>? callbacks = actions;
        actions = null;
        callbacks?.ForEach(callback => callback());
    }
}
