using System.Runtime.CompilerServices;

namespace ET;

/// <summary>An <see cref="ETTask"/> with a result.</summary>
[AsyncMethodBuilder(typeof(ETAsyncTaskMethodBuilder<>))]
public sealed class ETTask<T> : ICriticalNotifyCompletion
{
    private readonly ETTask completion = ETTask.Create();
    private T? value;

    public bool IsCompleted => completion.IsCompleted;

    public static ETTask<T> Create() => new();

    public ETTask<T> GetAwaiter() => this;

    public T GetResult()
    {
        completion.GetResult();
        return value!;
    }

    public void OnCompleted(Action continuation) => completion.OnCompleted(continuation);

    public void UnsafeOnCompleted(Action continuation) => completion.UnsafeOnCompleted(continuation);

    public void SetResult(T result)
    {
        value = result;
        completion.SetResult();
    }

    public void SetException(Exception exception) => completion.SetException(exception);

    public void Coroutine() => completion.Coroutine();
}

/// <summary>What the compiler calls to run an async method that returns an <see cref="ETTask{T}"/>.</summary>
public struct ETAsyncTaskMethodBuilder<T>
{
    public ETTask<T> Task { get; private init; }

    public static ETAsyncTaskMethodBuilder<T> Create() => new() { Task = ETTask<T>.Create() };

    public void Start<TMachine>(ref TMachine machine) where TMachine : IAsyncStateMachine => machine.MoveNext();

    public void SetResult(T result) => Task.SetResult(result);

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
