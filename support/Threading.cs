// Locks and tasks.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.ExceptionServices;
using System.Threading;
using System.Threading.Tasks;

namespace System.Threading
{
    // Mono's library has an unrelated class of this name.
    public sealed class Lock
    {
        readonly object monitor = new object();

        public bool IsHeldByCurrentThread => Monitor.IsEntered(monitor);
        public void Enter() => Monitor.Enter(monitor);
        public bool TryEnter() => Monitor.TryEnter(monitor);
        public bool TryEnter(int millisecondsTimeout) => Monitor.TryEnter(monitor, millisecondsTimeout);
        public bool TryEnter(TimeSpan timeout) => Monitor.TryEnter(monitor, timeout);
        public void Exit() => Monitor.Exit(monitor);

        public Scope EnterScope()
        {
            Enter();
            return new Scope { held = this };
        }

        public struct Scope
        {
            internal Lock held;

            public void Dispose()
            {
                held?.Exit();
                held = null;
            }
        }
    }
}

namespace System.Threading.Tasks
{
    public class TaskCompletionSource
    {
        readonly TaskCompletionSource<object> source;

        public TaskCompletionSource() : this(TaskCreationOptions.None) { }
        public TaskCompletionSource(TaskCreationOptions options) { source = new TaskCompletionSource<object>(options); }

        public Task Task => source.Task;
        public void SetResult() => source.SetResult(null);
        public void SetCanceled() => source.SetCanceled();
        public void SetException(Exception exception) => source.SetException(exception);
        public bool TrySetResult() => source.TrySetResult(null);
        public bool TrySetCanceled() => source.TrySetCanceled();
        public bool TrySetCanceled(CancellationToken token) => source.TrySetCanceled(token);
        public bool TrySetException(Exception exception) => source.TrySetException(exception);
    }
}

namespace Rgctx
{
    public static class TaskMembers
    {
        public static void WaitAll(ReadOnlySpan<Task> tasks) => Task.WaitAll(tasks.ToArray());
        public static void WaitAll(IEnumerable<Task> tasks, CancellationToken token) => Task.WaitAll(tasks.ToArray(), token);
        public static Task WhenAll(ReadOnlySpan<Task> tasks) => Task.WhenAll(tasks.ToArray());
        public static Task<T[]> WhenAll<T>(ReadOnlySpan<Task<T>> tasks) => Task.WhenAll(tasks.ToArray());
        public static Task<Task> WhenAny(ReadOnlySpan<Task> tasks) => Task.WhenAny(tasks.ToArray());
        public static Task<Task<T>> WhenAny<T>(ReadOnlySpan<Task<T>> tasks) => Task.WhenAny(tasks.ToArray());
        public static Task<Task> WhenAny(Task first, Task second) => Task.WhenAny(first, second);
        public static Task<Task<T>> WhenAny<T>(Task<T> first, Task<T> second) => Task.WhenAny(first, second);

        public static Task WaitAsync(Task self, TimeSpan timeout) => WaitAsync(self, timeout, CancellationToken.None);
        public static Task WaitAsync(Task self, CancellationToken token) => WaitAsync(self, Timeout.InfiniteTimeSpan, token);
        public static Task WaitAsync(Task self, TimeSpan timeout, CancellationToken token) => self.IsCompleted ? self : Within(self, timeout, token).Unwrap();

        // Gives the task once it has ended, unless the time runs out or the token is cancelled first.
        internal static async Task<T> Within<T>(T task, TimeSpan timeout, CancellationToken token) where T : Task
        {
            using (var timer = CancellationTokenSource.CreateLinkedTokenSource(token))
            {
                Task first = await Task.WhenAny(task, Task.Delay(timeout, timer.Token)).ConfigureAwait(false);
                timer.Cancel();
                if (first == task) return task;
                token.ThrowIfCancellationRequested();
                throw new TimeoutException();
            }
        }
    }

    public static class TaskMembers<T>
    {
        public static Task<T> WaitAsync(Task<T> self, TimeSpan timeout) => WaitAsync(self, timeout, CancellationToken.None);
        public static Task<T> WaitAsync(Task<T> self, CancellationToken token) => WaitAsync(self, Timeout.InfiniteTimeSpan, token);
        public static Task<T> WaitAsync(Task<T> self, TimeSpan timeout, CancellationToken token) =>
            self.IsCompleted ? self : TaskMembers.Within(self, timeout, token).Unwrap();
    }

    public static class ValueTaskMembers
    {
        public static ValueTask get_CompletedTask() => default(ValueTask);
        public static ValueTask<T> FromResult<T>(T result) => new ValueTask<T>(result);
        public static ValueTask FromException(Exception exception) => new ValueTask(Task.FromException(exception));
        public static ValueTask<T> FromException<T>(Exception exception) => new ValueTask<T>(Task.FromException<T>(exception));
    }

    public static class CancellationTokenSourceMembers
    {
        public static CancellationTokenSource CreateLinkedTokenSource(CancellationToken token) => CancellationTokenSource.CreateLinkedTokenSource(token);
        public static CancellationTokenSource CreateLinkedTokenSource(ReadOnlySpan<CancellationToken> tokens) =>
            CancellationTokenSource.CreateLinkedTokenSource(tokens.ToArray());

        // The callbacks run before this returns. Only their failure is left to the task.
        public static Task CancelAsync(CancellationTokenSource self)
        {
            try { self.Cancel(); }
            catch (Exception failure) { return Task.FromException(failure); }
            return Task.CompletedTask;
        }
    }

    public static class TaskCompletionSourceMembers<T>
    {
        public static void SetCanceled(TaskCompletionSource<T> self, CancellationToken token)
        {
            if (!self.TrySetCanceled(token)) throw new InvalidOperationException("The task has already ended.");
        }
    }

    public static class ParallelMembers
    {
        public static Task ForEachAsync<T>(IEnumerable<T> source, Func<T, CancellationToken, ValueTask> body) => ForEachAsync(source, new ParallelOptions(), body);
        public static Task ForEachAsync<T>(IEnumerable<T> source, CancellationToken token, Func<T, CancellationToken, ValueTask> body) =>
            ForEachAsync(source, new ParallelOptions { CancellationToken = token }, body);

        // Workers take items in turn. The first failure cancels the others.
        public static async Task ForEachAsync<T>(IEnumerable<T> source, ParallelOptions options, Func<T, CancellationToken, ValueTask> body)
        {
            int most = options.MaxDegreeOfParallelism > 0 ? options.MaxDegreeOfParallelism : Environment.ProcessorCount;
            Exception failure = null;
            using (var stop = CancellationTokenSource.CreateLinkedTokenSource(options.CancellationToken))
            using (var items = source.GetEnumerator())
            {
                Func<int, Task> work = null;
                work = async number =>
                {
                    Task next = null;
                    try
                    {
                        while (!stop.IsCancellationRequested && TryTake(items, out T item))
                        {
                            if (next == null && number < most) next = Task.Run(() => work(number + 1));
                            await body(item, stop.Token).ConfigureAwait(false);
                        }
                    }
                    catch (Exception thrown)
                    {
                        Interlocked.CompareExchange(ref failure, thrown, null);
                        stop.Cancel();
                    }
                    if (next != null) await next.ConfigureAwait(false);
                };
                await Task.Run(() => work(1)).ConfigureAwait(false);
            }
            options.CancellationToken.ThrowIfCancellationRequested();
            if (failure != null) ExceptionDispatchInfo.Throw(failure);
        }

        static bool TryTake<T>(IEnumerator<T> items, out T item)
        {
            lock (items)
            {
                bool found = items.MoveNext();
                item = found ? items.Current : default(T);
                return found;
            }
        }
    }
}
