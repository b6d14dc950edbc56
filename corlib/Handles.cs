// The values that `ldtoken`, `mkrefany` and `arglist` produce, and the compiler's helpers that take them.
using System.Reflection;
using System.Runtime.CompilerServices;

namespace System
{
    public struct RuntimeTypeHandle
    {
        readonly IntPtr value;

        internal RuntimeTypeHandle(IntPtr value) { this.value = value; }

        public IntPtr Value => value;
        public bool Equals(RuntimeTypeHandle handle) => value == handle.value;
        public override bool Equals(object obj) => obj is RuntimeTypeHandle && Equals((RuntimeTypeHandle)obj);
        public override int GetHashCode() => value.GetHashCode();

        [MethodImpl(MethodImplOptions.InternalCall)]
        internal static extern TypeAttributes GetAttributes(RuntimeType type);
        [MethodImpl(MethodImplOptions.InternalCall)]
        internal static extern CorElementType GetCorElementType(RuntimeType type);
        [MethodImpl(MethodImplOptions.InternalCall)] internal static extern RuntimeType GetBaseType(RuntimeType type);
        [MethodImpl(MethodImplOptions.InternalCall)]
        internal static extern RuntimeType GetElementType(RuntimeType type);
        [MethodImpl(MethodImplOptions.InternalCall)] internal static extern int GetArrayRank(RuntimeType type);
        [MethodImpl(MethodImplOptions.InternalCall)] internal static extern bool HasInstantiation(RuntimeType type);
        [MethodImpl(MethodImplOptions.InternalCall)]
        internal static extern Type GetGenericTypeDefinition_impl(RuntimeType type);
        [MethodImpl(MethodImplOptions.InternalCall)]
        internal static extern bool type_is_assignable_from(Type a, Type b);
    }

    public struct RuntimeMethodHandle
    {
        readonly IntPtr value;

        public IntPtr Value => value;
        public bool Equals(RuntimeMethodHandle handle) => value == handle.value;
        public override bool Equals(object obj) => obj is RuntimeMethodHandle && Equals((RuntimeMethodHandle)obj);
        public override int GetHashCode() => value.GetHashCode();
    }

    public struct RuntimeFieldHandle
    {
        readonly IntPtr value;

        public IntPtr Value => value;
        public bool Equals(RuntimeFieldHandle handle) => value == handle.value;
        public override bool Equals(object obj) => obj is RuntimeFieldHandle && Equals((RuntimeFieldHandle)obj);
        public override int GetHashCode() => value.GetHashCode();
    }

    public struct RuntimeArgumentHandle { internal IntPtr args; }

    public unsafe struct TypedReference
    {
        RuntimeTypeHandle type;
        internal IntPtr Value;
        IntPtr Type;

        [MethodImpl(MethodImplOptions.InternalCall)] static extern object InternalToObject(void* value);

        public static object ToObject(TypedReference value) => InternalToObject(&value);
        public static Type GetTargetType(TypedReference value) => __reftype(value);
        public static RuntimeTypeHandle TargetTypeToken(TypedReference value) => __reftype(value).TypeHandle;
    }

    public unsafe struct ArgIterator
    {
        IntPtr sig, args;
        int next_arg, num_args;

        [MethodImpl(MethodImplOptions.InternalCall)] extern void Setup(IntPtr argsp, IntPtr start);
        [MethodImpl(MethodImplOptions.InternalCall)] extern void IntGetNextArg(void* res);
        [MethodImpl(MethodImplOptions.InternalCall)] extern IntPtr IntGetNextArgType();

        public ArgIterator(RuntimeArgumentHandle arglist) : this() { Setup(arglist.args, default(IntPtr)); }

        public int GetRemainingCount() => num_args - next_arg;
        public void End() { next_arg = num_args; }

        public TypedReference GetNextArg()
        {
            RequireMore();
            var result = default(TypedReference);
            IntGetNextArg(&result);
            return result;
        }

        public RuntimeTypeHandle GetNextArgType()
        {
            RequireMore();
            return new RuntimeTypeHandle(IntGetNextArgType());
        }

        void RequireMore()
        {
            if (next_arg == num_args) throw new InvalidOperationException("Invalid iterator position.");
        }
    }
}

namespace System.Runtime.CompilerServices
{
    public static class RuntimeHelpers
    {
        public static extern int OffsetToStringData { [MethodImpl(MethodImplOptions.InternalCall)] get; }
        [MethodImpl(MethodImplOptions.InternalCall)] static extern void InitializeArray(Array array, IntPtr fldHandle);
        [MethodImpl(MethodImplOptions.InternalCall)] static extern void RunClassConstructor(IntPtr type);

        public static void InitializeArray(Array array, RuntimeFieldHandle fldHandle) =>
            InitializeArray(Check.NotNull(array, "array"), Initialized(fldHandle.Value));
        public static void RunClassConstructor(RuntimeTypeHandle type) => RunClassConstructor(Initialized(type.Value));
        public static int GetHashCode(object o) => o == null ? 0 : InternalGetHashCode(o);

        static IntPtr Initialized(IntPtr handle)
        {
            if (handle == default(IntPtr)) throw new ArgumentException("Handle is not initialized.");
            return handle;
        }
    }
}
