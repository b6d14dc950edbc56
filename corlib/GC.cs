// The collector, finalisers and weak references.
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace System
{
    public static class GC
    {
        [MethodImpl(MethodImplOptions.InternalCall)] static extern void InternalCollect(int generation);
        [MethodImpl(MethodImplOptions.InternalCall)] static extern int GetMaxGeneration();
        [MethodImpl(MethodImplOptions.InternalCall)] static extern int GetCollectionCount(int generation);
        [MethodImpl(MethodImplOptions.InternalCall)] static extern void _SuppressFinalize(object o);
        [MethodImpl(MethodImplOptions.InternalCall)] static extern void _ReRegisterForFinalize(object o);
        [MethodImpl(MethodImplOptions.InternalCall)] public static extern long GetTotalMemory(bool forceFullCollection);
        [MethodImpl(MethodImplOptions.InternalCall)] public static extern void WaitForPendingFinalizers();

        public static int MaxGeneration => GetMaxGeneration();
        public static void Collect() => InternalCollect(MaxGeneration);
        public static void Collect(int generation) => InternalCollect(Check.NotNegative(generation, "generation"));
        public static int CollectionCount(int generation) =>
            GetCollectionCount(Check.NotNegative(generation, "generation"));
        public static void SuppressFinalize(object obj) => _SuppressFinalize(Check.NotNull(obj, "obj"));
        public static void ReRegisterForFinalize(object obj) => _ReRegisterForFinalize(Check.NotNull(obj, "obj"));
        [MethodImpl(MethodImplOptions.NoInlining)] public static void KeepAlive(object obj) { }
    }

    public class WeakReference
    {
        GCHandle handle;

        public WeakReference(object target) : this(target, false) { }

        public WeakReference(object target, bool trackResurrection)
        {
            TrackResurrection = trackResurrection;
            handle = GCHandle.Alloc(target, trackResurrection ? GCHandleType.WeakTrackResurrection : GCHandleType.Weak);
        }

        ~WeakReference()
        {
            if (handle.IsAllocated) handle.Free();
        }

        public virtual bool TrackResurrection { get; }
        public virtual bool IsAlive => Target != null;
        public virtual object Target
        {
            get { return handle.IsAllocated ? handle.Target : null; }
            set { handle.Target = value; }
        }
    }

    public sealed class WeakReference<T> where T : class
    {
        readonly WeakReference untyped;

        public WeakReference(T target) : this(target, false) { }
        public WeakReference(T target, bool trackResurrection)
        {
            untyped = new WeakReference(target, trackResurrection);
        }

        public void SetTarget(T target) { untyped.Target = target; }
        public bool TryGetTarget(out T target) => (target = (T)untyped.Target) != null;
    }
}

namespace System.Runtime.InteropServices
{
    public enum GCHandleType { Weak, WeakTrackResurrection, Normal, Pinned }

    public struct GCHandle
    {
        const GCHandleType SameType = (GCHandleType)(-1);
        int handle;

        [MethodImpl(MethodImplOptions.InternalCall)] static extern object GetTarget(int handle);
        [MethodImpl(MethodImplOptions.InternalCall)] static extern void FreeHandle(int handle);
        [MethodImpl(MethodImplOptions.InternalCall)]
        static extern int GetTargetHandle(object obj, int handle, GCHandleType type);

        public static GCHandle Alloc(object value) => Alloc(value, GCHandleType.Normal);
        public static GCHandle Alloc(object value, GCHandleType type) =>
            new GCHandle { handle = GetTargetHandle(value, 0, type) };

        public bool IsAllocated => handle != 0;
        public object Target
        {
            get { return GetTarget(Allocated()); }
            set { handle = GetTargetHandle(value, Allocated(), SameType); }
        }

        public void Free()
        {
            FreeHandle(Allocated());
            handle = 0;
        }

        int Allocated()
        {
            if (handle == 0) throw new InvalidOperationException("Handle is not initialized.");
            return handle;
        }
    }
}
