// Monitors, and the events and barriers that are built on them.
using System.Runtime.CompilerServices;

namespace System.Threading
{
    public static class Monitor
    {
        [MethodImpl(MethodImplOptions.InternalCall)] public static extern void Enter(object obj);
        [MethodImpl(MethodImplOptions.InternalCall)] public static extern void Exit(object obj);
        [MethodImpl(MethodImplOptions.InternalCall)] static extern bool Monitor_test_owner(object obj);
        [MethodImpl(MethodImplOptions.InternalCall)] static extern bool Monitor_wait(object obj, int ms);
        [MethodImpl(MethodImplOptions.InternalCall)] static extern void Monitor_pulse(object obj);
        [MethodImpl(MethodImplOptions.InternalCall)] static extern void Monitor_pulse_all(object obj);
        [MethodImpl(MethodImplOptions.InternalCall)]
        static extern void try_enter_with_atomic_var(object obj, int millisecondsTimeout, ref bool lockTaken);

        public static void Enter(object obj, ref bool lockTaken) => TryEnter(obj, Timeout.Infinite, ref lockTaken);
        public static bool TryEnter(object obj) => TryEnter(obj, 0);
        public static void TryEnter(object obj, ref bool lockTaken) => TryEnter(obj, 0, ref lockTaken);
        public static bool IsEntered(object obj) => Monitor_test_owner(Check.NotNull(obj, "obj"));
        public static bool Wait(object obj) => Wait(obj, Timeout.Infinite);
        public static bool Wait(object obj, int milliseconds) => Monitor_wait(Owned(obj), Check.Timeout(milliseconds));
        public static void Pulse(object obj) => Monitor_pulse(Owned(obj));
        public static void PulseAll(object obj) => Monitor_pulse_all(Owned(obj));

        public static bool TryEnter(object obj, int milliseconds)
        {
            bool taken = false;
            TryEnter(obj, milliseconds, ref taken);
            return taken;
        }

        public static void TryEnter(object obj, int milliseconds, ref bool lockTaken)
        {
            if (lockTaken) throw new ArgumentException("Argument must be initialized to false", "lockTaken");
            try_enter_with_atomic_var(Check.NotNull(obj, "obj"), Check.Timeout(milliseconds), ref lockTaken);
        }

        static object Owned(object obj)
        {
            if (IsEntered(obj)) return obj;
            throw new SynchronizationLockException("Object is not synchronized");
        }
    }

    public abstract class WaitHandle : MarshalByRefObject, IDisposable
    {
        public abstract bool WaitOne(int millisecondsTimeout);
        public virtual bool WaitOne() => WaitOne(Timeout.Infinite);
        public virtual bool WaitOne(TimeSpan timeout) => WaitOne(timeout.AsTimeout);
        public virtual void Close() { }
        public void Dispose() => Close();
    }

    public enum EventResetMode { AutoReset, ManualReset }

    public class EventWaitHandle : WaitHandle
    {
        readonly object gate = new object();
        readonly EventResetMode mode;
        bool signalled;

        public EventWaitHandle(bool initialState, EventResetMode mode)
        {
            signalled = initialState;
            this.mode = mode;
        }

        public bool Set() => Become(true);
        public bool Reset() => Become(false);

        public override bool WaitOne(int millisecondsTimeout)
        {
            int start = Environment.TickCount, left = Check.Timeout(millisecondsTimeout);
            lock (gate) {
                while (!signalled) {
                    if (left == 0) return false;
                    Monitor.Wait(gate, left);
                    if (left > 0) left = Math.Max(millisecondsTimeout - (Environment.TickCount - start), 0);
                }
                signalled = mode == EventResetMode.ManualReset;
                return true;
            }
        }

        bool Become(bool state)
        {
            lock (gate) {
                signalled = state;
                Monitor.PulseAll(gate);
                return true;
            }
        }
    }

    public sealed class ManualResetEvent : EventWaitHandle
    {
        public ManualResetEvent(bool initialState) : base(initialState, EventResetMode.ManualReset) { }
    }

    public sealed class AutoResetEvent : EventWaitHandle
    {
        public AutoResetEvent(bool initialState) : base(initialState, EventResetMode.AutoReset) { }
    }

    public class Barrier : IDisposable
    {
        readonly object gate = new object();
        int arrived;

        public Barrier(int participantCount)
        {
            ParticipantCount = Check.NotNegative(participantCount, "participantCount");
        }

        public int ParticipantCount { get; }
        public long CurrentPhaseNumber { get; private set; }
        public void Dispose() { }

        public void SignalAndWait()
        {
            lock (gate) {
                long phase = CurrentPhaseNumber;
                if (++arrived == ParticipantCount) {
                    arrived = 0;
                    CurrentPhaseNumber++;
                    Monitor.PulseAll(gate);
                }
                while (CurrentPhaseNumber == phase) Monitor.Wait(gate);
            }
        }
    }
}
