// Delegates. The runtime supplies each delegate type's constructor and Invoke, and fills the fields.
using System.Runtime.CompilerServices;

namespace System
{
    public abstract class Delegate : ICloneable
    {
        IntPtr invoke_impl, extra_arg, method;
        object m_target;

        // A delegate of the same type whose Invoke walks `delegates`.
        [MethodImpl(MethodImplOptions.InternalCall)]
        static extern MulticastDelegate AllocDelegateLike_internal(Delegate d);

        Delegate[] Parts => ((MulticastDelegate)this).delegates ?? new[] { this };

        public object Target => Parts[Parts.Length - 1].m_target;
        public virtual object Clone() => MemberwiseClone();
        public virtual Delegate[] GetInvocationList() => (Delegate[])Parts.Clone();
        public override int GetHashCode() => GetType().GetHashCode() ^ Parts[0].method.GetHashCode();
        public static bool operator ==(Delegate a, Delegate b) => Equals(a, b);
        public static bool operator !=(Delegate a, Delegate b) => !Equals(a, b);

        public override bool Equals(object obj)
        {
            if (obj == null || obj.GetType() != GetType()) return false;
            Delegate[] ours = Parts, theirs = ((Delegate)obj).Parts;
            return ours.Length == theirs.Length && Occurs(theirs, ours, 0);
        }

        public static Delegate Combine(Delegate a, Delegate b)
        {
            if ((object)a == null || (object)b == null) return a ?? b;
            Delegate[] first = a.Parts, second = a.Alike(b).Parts, all = new Delegate[first.Length + second.Length];
            first.CopyTo(all, 0);
            second.CopyTo(all, first.Length);
            return a.With(all);
        }

        public static Delegate Combine(params Delegate[] delegates)
        {
            Delegate all = null;
            foreach (Delegate part in delegates ?? new Delegate[0]) all = Combine(all, part);
            return all;
        }

        // Takes out the last run of calls that equals `value`.
        public static Delegate Remove(Delegate source, Delegate value)
        {
            if ((object)source == null || (object)value == null) return source;
            Delegate[] all = source.Parts, run = source.Alike(value).Parts;
            for (int at = all.Length - run.Length; at >= 0; at--) {
                if (!Occurs(run, all, at)) continue;
                var rest = new Delegate[all.Length - run.Length];
                Array.Copy(all, rest, at);
                Array.Copy(all, at + run.Length, rest, at, rest.Length - at);
                return source.With(rest);
            }
            return source;
        }

        static bool Occurs(Delegate[] run, Delegate[] all, int at)
        {
            for (int i = 0; i < run.Length; i++)
                if (run[i].m_target != all[at + i].m_target || run[i].method != all[at + i].method) return false;
            return true;
        }

        Delegate Alike(Delegate other)
        {
            if (other.GetType() == GetType()) return other;
            throw new ArgumentException("Delegates must be of the same type.");
        }

        Delegate With(Delegate[] parts)
        {
            if (parts.Length < 2) return parts.Length == 0 ? null : parts[0];
            MulticastDelegate result = AllocDelegateLike_internal(this);
            result.delegates = parts;
            return result;
        }
    }

    public abstract class MulticastDelegate : Delegate
    {
        // Null, or at least two delegates of one call each.
        internal Delegate[] delegates;
    }

    public class EventArgs { public static readonly EventArgs Empty = new EventArgs(); }

    public delegate void Action();
    public delegate void Action<in T>(T obj);
    public delegate void Action<in T1, in T2>(T1 arg1, T2 arg2);
    public delegate void Action<in T1, in T2, in T3>(T1 arg1, T2 arg2, T3 arg3);
    public delegate void Action<in T1, in T2, in T3, in T4>(T1 arg1, T2 arg2, T3 arg3, T4 arg4);
    public delegate TResult Func<out TResult>();
    public delegate TResult Func<in T, out TResult>(T arg);
    public delegate TResult Func<in T1, in T2, out TResult>(T1 arg1, T2 arg2);
    public delegate TResult Func<in T1, in T2, in T3, out TResult>(T1 arg1, T2 arg2, T3 arg3);
    public delegate TResult Func<in T1, in T2, in T3, in T4, out TResult>(T1 arg1, T2 arg2, T3 arg3, T4 arg4);
    public delegate TResult Func<in T1, in T2, in T3, in T4, in T5, out TResult>(T1 a1, T2 a2, T3 a3, T4 a4, T5 a5);
    public delegate TResult Func<in T1, in T2, in T3, in T4, in T5, in T6, out TResult>(
        T1 a1, T2 a2, T3 a3, T4 a4, T5 a5, T6 a6);
    public delegate bool Predicate<in T>(T obj);
    public delegate int Comparison<in T>(T x, T y);
    public delegate TOutput Converter<in TInput, out TOutput>(TInput input);
    public delegate void EventHandler(object sender, EventArgs e);
    public delegate void EventHandler<TEventArgs>(object sender, TEventArgs e);
    public delegate void AsyncCallback(IAsyncResult ar);
}
