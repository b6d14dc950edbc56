//! The types and members that the runtime itself uses, and that have the same names in every class library.
//!
//! What the type system cannot do without is in [`Basics`](crate::loader::Basics) instead.

#![allow(non_snake_case, non_upper_case_globals, reason = "the names are the library's")]

super::table::table! {
    Common:
    "System" {
        Attribute;
        DateTime { FromOADate(_), ToOADate() };
        Decimal { FromOACurrency(_), ToOACurrency(_) };
        Exception { get_Message() };
        Nullable = "Nullable`1" [hasValue, value] { new(_), get_HasValue() };
        Object { Equals(_), Finalize(), GetHashCode(), ToString() };
        RuntimeArgumentHandle;
        RuntimeFieldHandle;
        RuntimeMethodHandle;
        RuntimeTypeHandle;
        String [Empty];
        Type { GetTypeFromHandle(_) };
        TypeInitializationException { new(String, Exception) };

        ArgumentException;
        ArgumentNullException;
        ArgumentOutOfRangeException;
        ArithmeticException;
        ArrayTypeMismatchException;
        BadImageFormatException;
        DivideByZeroException;
        DllNotFoundException;
        DuplicateWaitObjectException;
        EntryPointNotFoundException;
        ExecutionEngineException;
        FieldAccessException;
        IndexOutOfRangeException;
        InvalidCastException;
        InvalidOperationException;
        InvalidProgramException;
        MemberAccessException;
        MissingFieldException;
        MissingMethodException;
        NotSupportedException;
        NullReferenceException;
        OutOfMemoryException;
        OverflowException;
        PlatformNotSupportedException;
        StackOverflowException;
        TypeLoadException;
    }
    "System.Collections.Generic" {
        ICollection = "ICollection`1";
        IEnumerable = "IEnumerable`1";
        IList = "IList`1";
        IReadOnlyCollection = "IReadOnlyCollection`1";
        IReadOnlyList = "IReadOnlyList`1";
    }
    "System.IO" {
        FileNotFoundException;
        IOException { new(String) };
    }
    "System.Reflection" {
        CustomAttributeFormatException;
        Pointer [_ptr] { Box(_, _) };
        TargetException;
        TargetParameterCountException;
    }
    "System.Runtime" {
        AmbiguousImplementationException;
    }
    "System.Runtime.CompilerServices" {
        RuntimeWrappedException { new(Object) };
    }
    "System.Runtime.InteropServices" {
        ArrayWithOffset;
        CriticalHandle [handle];
        HandleRef;
        ICustomMarshaler {
            CleanUpManagedData(_), CleanUpNativeData(_), MarshalManagedToNative(_), MarshalNativeToManaged(_),
        };
        Marshal { GetExceptionForHR(_, _) };
        MarshalDirectiveException;
        SafeHandle [handle] { DangerousAddRef(_), DangerousRelease() };
    }
    "System.Text" {
        StringBuilder { new(String), Append(String), get_Capacity(), set_Length(_), ToString() };
    }
    "System.Threading" {
        Monitor;
        SynchronizationLockException;
        ThreadInterruptedException;
        ThreadStateException;
    }
}
