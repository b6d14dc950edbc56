// Threads.
using System.Runtime.CompilerServices;

namespace System.Threading
{
    public delegate void ThreadStart();
    public delegate void ParameterizedThreadStart(object obj);

    [Flags] public enum ThreadState { Running = 0, Background = 4, Unstarted = 8, Stopped = 16, WaitSleepJoin = 32 }

    public static class Timeout { public const int Infinite = -1; }

    // The runtime's side of a thread.
    sealed class InternalThread
    {
        internal IntPtr handle;
        internal ThreadState state;
        internal long thread_id;
        internal int stack_size, managed_id;
    }

    public sealed class Thread
    {
        [ThreadStatic] static Thread current_thread;
        InternalThread internal_thread;
        Delegate body;
        object argument;

        [MethodImpl(MethodImplOptions.InternalCall)] extern void ConstructInternalThread();
        [MethodImpl(MethodImplOptions.InternalCall)] extern bool Thread_internal(MulticastDelegate start);
        [MethodImpl(MethodImplOptions.InternalCall)] extern bool JoinInternal(int millisecondsTimeout);
        [MethodImpl(MethodImplOptions.InternalCall)] static extern Thread GetCurrentThread();
        [MethodImpl(MethodImplOptions.InternalCall)] static extern void SleepInternal(int millisecondsTimeout);
        [MethodImpl(MethodImplOptions.InternalCall)] static extern bool YieldInternal();
        [MethodImpl(MethodImplOptions.InternalCall)] static extern ThreadState GetState(InternalThread thread);
        [MethodImpl(MethodImplOptions.InternalCall)]
        static extern void SetState(InternalThread thread, ThreadState set);
        [MethodImpl(MethodImplOptions.InternalCall)]
        static extern void ClrState(InternalThread thread, ThreadState clr);
        [MethodImpl(MethodImplOptions.InternalCall)] public static extern void MemoryBarrier();

        public Thread(ThreadStart start) : this((Delegate)start, 0) { }
        public Thread(ThreadStart start, int maxStackSize) : this((Delegate)start, maxStackSize) { }
        public Thread(ParameterizedThreadStart start) : this((Delegate)start, 0) { }
        public Thread(ParameterizedThreadStart start, int maxStackSize) : this((Delegate)start, maxStackSize) { }

        Thread(Delegate start, int maxStackSize)
        {
            body = Check.NotNull(start, "start");
            ConstructInternalThread();
            internal_thread.stack_size = Check.NotNegative(maxStackSize, "maxStackSize");
        }

        public static Thread CurrentThread => current_thread ?? (current_thread = GetCurrentThread());
        public string Name { get; set; }
        public int ManagedThreadId => internal_thread.managed_id;
        public ThreadState ThreadState => GetState(internal_thread);
        public bool IsAlive => (ThreadState & (ThreadState.Unstarted | ThreadState.Stopped)) == 0;

        public bool IsBackground
        {
            get { return (ThreadState & ThreadState.Background) != 0; }
            set {
                if (value) SetState(internal_thread, ThreadState.Background);
                else ClrState(internal_thread, ThreadState.Background);
            }
        }

        public void Start()
        {
            if ((ThreadState & ThreadState.Unstarted) == 0)
                throw new ThreadStateException("Thread has already been started.");
            if (!Thread_internal(body as ThreadStart ?? RunWithArgument))
                throw new SystemException("Thread creation failed.");
        }

        public void Start(object parameter)
        {
            if (body is ThreadStart) throw new InvalidOperationException("The thread's delegate takes no parameter.");
            argument = parameter;
            Start();
        }

        public void Join() => Join(Timeout.Infinite);
        public bool Join(TimeSpan timeout) => Join(timeout.AsTimeout);

        public bool Join(int millisecondsTimeout)
        {
            if ((ThreadState & ThreadState.Unstarted) != 0)
                throw new ThreadStateException("Thread has not been started.");
            return JoinInternal(Check.Timeout(millisecondsTimeout));
        }

        public static void Sleep(int millisecondsTimeout) => SleepInternal(Check.Timeout(millisecondsTimeout));
        public static void Sleep(TimeSpan timeout) => Sleep(timeout.AsTimeout);
        public static bool Yield() => YieldInternal();
        public static int VolatileRead(ref int address) => Volatile.Read(ref address);
        public static void VolatileWrite(ref int address, int value) => Volatile.Write(ref address, value);

        public static void SpinWait(int iterations)
        {
            while (Volatile.Read(ref iterations) > 0) iterations--;
        }

        void RunWithArgument() => ((ParameterizedThreadStart)body)(argument);
    }
}
