using System.Runtime.CompilerServices;
using System.Runtime.ExceptionServices;

namespace ET;

/// <summary>A task that is its own awaiter, and resumes its waiter inside the call that completes it.</summary>
[AsyncMethodBuilder(typeof(ETAsyncTaskMethodBuilder))]
public sealed class ETTask : ICriticalNotifyCompletion
{
    private Action? waiter;
    private ExceptionDispatchInfo? failure;

    /// <summary>Receives the exceptions of tasks that nothing awaits.</summary>
    public static Action<Exception>? ExceptionHandler { get; set; }

    public static ETTask CompletedTask { get; } = new() { IsCompleted = true };

    public bool IsCompleted { get; private set; }

    public static ETTask Create() => new();

    public ETTask GetAwaiter() => this;

    public void GetResult() => failure?.Throw();

    public void OnCompleted(Action continuation) => waiter = continuation;

    public void UnsafeOnCompleted(Action continuation) => waiter = continuation;

    public void SetResult()
    {
        IsCompleted = true;
        Action? continuation = waiter;
        waiter = null;
        continuation?.Invoke();
    }

    public void SetException(Exception exception)
    {
        failure = ExceptionDispatchInfo.Capture(exception);
        SetResult();
    }

    /// <summary>Lets the task run on with nothing awaiting it.</summary>
    public void Coroutine()
    {
        if (IsCompleted)
        {
            ReportFailure();
            return;
        }
        waiter = ReportFailure;
    }

    private void ReportFailure()
    {
        if (failure != null)
        {
            ExceptionHandler?.Invoke(failure.SourceException);
        }
    }
}

/// <summary>What the compiler calls to run an async method that returns an <see cref="ETTask"/>.</summary>
public struct ETAsyncTaskMethodBuilder
{
    public ETTask Task { get; private init; }

    public static ETAsyncTaskMethodBuilder Create() => new() { Task = ETTask.Create() };

    public void Start<TMachine>(ref TMachine machine) where TMachine : IAsyncStateMachine => machine.MoveNext();

    public void SetResult() => Task.SetResult();

    public void SetException(Exception exception) => Task.SetException(exception);

    public void AwaitOnCompleted<TAwaiter, TMachine>(ref TAwaiter awaiter, ref TMachine machine)
        where TAwaiter : INotifyCompletion
        where TMachine : IAsyncStateMachine => awaiter.OnCompleted(machine.MoveNext);

    public void AwaitUnsafeOnCompleted<TAwaiter, TMachine>(ref TAwaiter awaiter, ref TMachine machine)
        where TAwaiter : ICriticalNotifyCompletion
        where TMachine : IAsyncStateMachine => awaiter.UnsafeOnCompleted(machine.MoveNext);

    public void SetStateMachine(IAsyncStateMachine machine)
    {
        // The continuation above holds the machine.
    }
}
