// Types as objects, and the few other members of reflection. There is one object for each type.
using System.Reflection;
using System.Runtime.CompilerServices;

namespace System
{
    public abstract class Type : MemberInfo
    {
        internal RuntimeTypeHandle _impl;
        public static readonly Type[] EmptyTypes = new Type[0];

        [MethodImpl(MethodImplOptions.InternalCall)] static extern Type internal_from_handle(IntPtr handle);

        public static Type GetTypeFromHandle(RuntimeTypeHandle handle) =>
            handle.Value == default(IntPtr) ? null : internal_from_handle(handle.Value);
        public static RuntimeTypeHandle GetTypeHandle(object o) => Check.NotNull(o, "o").GetType()._impl;
        public static bool operator ==(Type left, Type right) => (object)left == (object)right;
        public static bool operator !=(Type left, Type right) => (object)left != (object)right;
        public virtual bool Equals(Type o) => this == o;
        public override bool Equals(object o) => (object)this == o;
        public override int GetHashCode() => base.GetHashCode();
        public new Type GetType() => base.GetType();

        public abstract string Namespace { get; }
        public abstract string FullName { get; }
        public abstract Type[] GetGenericArguments();
        public abstract Type[] GetInterfaces();
        public abstract Type MakeGenericType(params Type[] typeArguments);
        public abstract Type MakeArrayType();

        RuntimeType Runtime => (RuntimeType)this;
        CorElementType Kind => RuntimeTypeHandle.GetCorElementType(Runtime);

        public virtual RuntimeTypeHandle TypeHandle => _impl;
        public virtual Type BaseType => IsInterface ? null : RuntimeTypeHandle.GetBaseType(Runtime);
        public TypeAttributes Attributes => RuntimeTypeHandle.GetAttributes(Runtime);
        public bool IsInterface => (Attributes & TypeAttributes.Interface) != 0;
        public bool IsAbstract => (Attributes & TypeAttributes.Abstract) != 0;
        public bool IsSealed => (Attributes & TypeAttributes.Sealed) != 0;
        public bool IsClass => !IsInterface && !IsValueType;
        public bool IsValueType => IsEnum || (BaseType == typeof(ValueType) && this != typeof(Enum));
        public virtual bool IsEnum => BaseType == typeof(Enum);
        public bool IsNested => DeclaringType != null;
        public bool IsArray => Kind == CorElementType.SzArray || Kind == CorElementType.Array;
        public bool IsPointer => Kind == CorElementType.Ptr;
        public bool IsByRef => Kind == CorElementType.ByRef;
        public bool HasElementType => IsArray || IsPointer || IsByRef;
        public bool IsPrimitive =>
            (Kind >= CorElementType.Boolean && Kind <= CorElementType.R8) || Kind == CorElementType.I
            || Kind == CorElementType.U;
        public virtual bool IsGenericParameter => Kind == CorElementType.Var || Kind == CorElementType.MVar;
        public virtual bool IsGenericType => RuntimeTypeHandle.HasInstantiation(Runtime);
        public virtual bool IsGenericTypeDefinition => IsGenericType && GetGenericTypeDefinition() == this;
        public virtual bool IsConstructedGenericType => IsGenericType && GetGenericTypeDefinition() != this;
        public virtual Type[] GenericTypeArguments => IsConstructedGenericType ? GetGenericArguments() : EmptyTypes;

        public virtual bool ContainsGenericParameters =>
            HasElementType ? GetElementType().ContainsGenericParameters
            : IsGenericParameter || Array.Exists(GetGenericArguments(), argument => argument.ContainsGenericParameters);

        public virtual Type GetElementType() => RuntimeTypeHandle.GetElementType(Runtime);
        public virtual bool IsAssignableFrom(Type c) => c != null && RuntimeTypeHandle.type_is_assignable_from(this, c);
        public virtual bool IsInstanceOfType(object o) => o != null && IsAssignableFrom(o.GetType());

        public virtual int GetArrayRank()
        {
            if (IsArray) return RuntimeTypeHandle.GetArrayRank(Runtime);
            throw new ArgumentException("Must be an array type.");
        }

        public virtual Type GetGenericTypeDefinition()
        {
            if (IsGenericType) return RuntimeTypeHandle.GetGenericTypeDefinition_impl(Runtime);
            throw new InvalidOperationException("This operation is only valid on generic types.");
        }

        public virtual bool IsSubclassOf(Type c)
        {
            for (Type ancestor = BaseType; ancestor != null; ancestor = ancestor.BaseType)
                if (ancestor == c) return true;
            return false;
        }
    }

    sealed class RuntimeType : Type
    {
        internal Enum.Members EnumMembers;

        public override extern string Name { [MethodImpl(MethodImplOptions.InternalCall)] get; }
        public override extern string Namespace { [MethodImpl(MethodImplOptions.InternalCall)] get; }
        public override extern Type DeclaringType { [MethodImpl(MethodImplOptions.InternalCall)] get; }
        [MethodImpl(MethodImplOptions.InternalCall)] public override extern Type[] GetInterfaces();
        [MethodImpl(MethodImplOptions.InternalCall)] extern string getFullName(bool full_name, bool assembly_qualified);
        [MethodImpl(MethodImplOptions.InternalCall)] extern Type[] GetGenericArgumentsInternal(bool runtimeArray);
        [MethodImpl(MethodImplOptions.InternalCall)] extern Type make_array_type(int rank);
        [MethodImpl(MethodImplOptions.InternalCall)] internal static extern Type MakeGenericType(Type gt, Type[] types);
        [MethodImpl(MethodImplOptions.InternalCall)] internal static extern object CreateInstanceInternal(Type type);

        public override string ToString() => getFullName(false, false);
        public override string FullName =>
            ContainsGenericParameters && !IsGenericTypeDefinition ? null : getFullName(true, false);
        public override Type[] GetGenericArguments() => GetGenericArgumentsInternal(false) ?? EmptyTypes;
        public override Type MakeArrayType() => make_array_type(0);

        public override Type MakeGenericType(params Type[] typeArguments)
        {
            if (!IsGenericTypeDefinition)
                throw new InvalidOperationException(this + " is not a generic type definition.");
            if (Check.NotNull(typeArguments, "typeArguments").Length != GetGenericArguments().Length)
                throw new ArgumentException("The number of type arguments is not that of " + this + ".");
            foreach (Type argument in typeArguments) Check.NotNull(argument, "typeArguments");
            return MakeGenericType(this, typeArguments);
        }
    }

    public static class Activator
    {
        public static T CreateInstance<T>() => (T)CreateInstance(typeof(T));

        public static object CreateInstance(Type type)
        {
            if (Check.NotNull(type, "type").ContainsGenericParameters)
                throw new ArgumentException("Cannot create an instance of " + type + ", which has generic parameters.");
            try {
                return RuntimeType.CreateInstanceInternal(type);
            } catch (Exception thrown) when (!(thrown is MissingMethodException)) {
                throw new TargetInvocationException(thrown);
            }
        }
    }

    static class MonoCustomAttrs
    {
        [MethodImpl(MethodImplOptions.InternalCall)]
        internal static extern bool IsDefinedInternal(ICustomAttributeProvider obj, Type AttributeType);
    }
}

namespace System.Reflection
{
    [Flags] public enum TypeAttributes { Interface = 0x20, Abstract = 0x80, Sealed = 0x100 }

    // ECMA-335 II.23.1.16
    enum CorElementType : byte
    {
        Boolean = 0x02, R8 = 0x0d, Ptr = 0x0f, ByRef = 0x10, Var = 0x13, Array = 0x14, I = 0x18, U = 0x19,
        SzArray = 0x1d, MVar = 0x1e
    }

    public interface ICustomAttributeProvider { bool IsDefined(Type attributeType, bool inherit); }

    public abstract class MemberInfo : ICustomAttributeProvider
    {
        public abstract string Name { get; }
        public abstract Type DeclaringType { get; }

        public virtual bool IsDefined(Type attributeType, bool inherit) =>
            MonoCustomAttrs.IsDefinedInternal(this, Check.NotNull(attributeType, "attributeType"))
            || (inherit && ((this as Type)?.BaseType?.IsDefined(attributeType, true) ?? false));
    }

    public abstract class MethodBase : MemberInfo
    {
        public virtual Type[] GetGenericArguments() { throw new NotSupportedException(); }
    }

    public abstract class MethodInfo : MethodBase { }
    public abstract class ConstructorInfo : MethodBase { }

    sealed class RuntimeMethodInfo : MethodInfo
    {
        IntPtr mhandle;
        string name;
        Type reftype;

        public override string Name => name;
        public override Type DeclaringType => reftype;
        [MethodImpl(MethodImplOptions.InternalCall)] public override extern Type[] GetGenericArguments();
    }

    sealed class RuntimeConstructorInfo : ConstructorInfo
    {
        IntPtr mhandle;
        string name;
        Type reftype;

        public override string Name => name;
        public override Type DeclaringType => reftype;
    }
}
