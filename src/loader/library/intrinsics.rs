//! The methods of a core library that the compiler expands itself, because their CIL is absent, wrong or slow.
//!
//! This says only which method is which. The importer expands it, where its arguments allow that.

use crate::loader::MethodDef;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Intrinsic {
    /// A constructor that does nothing. That of a struct may call it too, with its pointer.
    EmptyConstructor,
    TypeOfObject,
    TypeOfHandle,
    TypeEquality,
    IsValueType,
    /// Whether the method's type argument is a reference, or has one.
    HasReferences,
    IsPrimitive,
    IsEnum,
    /// Whether values of the method's type argument are equal just if their bits are.
    IsBitwiseEquatable,
    /// The handle of an object's type.
    HandleOfObject,
    /// The word in a `RuntimeTypeHandle`, or the like.
    AddressOfHandle,
    /// A span over the initial data of a field.
    SpanOfField,
    /// Fills an array with the initial data of a field.
    FillArray,
    /// A feature of the processor that compiled code does not use.
    Unsupported,
    /// Whether operations on vectors of sixteen bytes are single instructions.
    IsAccelerated,
    /// A static method of such vectors. Its name says what it does, as for the next three.
    Vector,
    /// An instruction of the processor. The core alone is told that these are supported, since its calls are known.
    Platform,
    /// A count of an integer's bits, or its bytes in reverse.
    Bits,
    /// A float as a whole number.
    Rounding,
    /// Both halves of a product.
    WideProduct,
    /// A function of floats that C's library has under its name.
    Mathematics,
    /// Copies bytes that have no references, from a range that may overlap.
    MoveBytes,
    /// The target of a `GCHandle`, from [its word](crate::abi::handles).
    TargetOfHandle,

    /// Of a string or an array.
    Length,
    /// A string of so many NULs.
    NewString,
    Character,
    OffsetToCharacters,
    /// The address of a vector's first element.
    FirstElement,
    /// Copies an element of a vector to a variable.
    GetElement,
    /// Copies a variable to an element of a vector.
    SetElement,
    /// An enum as an integer that may be wider, or one reference as another.
    Reinterpret,
    /// Stores a managed pointer in a struct that consists of one.
    SetByReference,
    GetByReference,
    HasFlag,
    /// -1, 0 or 1, for two values of an enum.
    CompareEnums,
    KeepAlive,
    SquareRoot,
    Absolute,

    Fence,
    /// A method of `Interlocked` or `Volatile`, or an older one of their kind. Its name says what it does.
    Atomic,
}

impl Intrinsic {
    /// What a public method of any core library is.
    pub(super) fn of_public(method: &MethodDef) -> Option<Self> {
        const SYSTEM: &str = "System";
        const THREADING: &str = "System.Threading";
        const COMPILER_SERVICES: &str = "System.Runtime.CompilerServices";
        Some(match (method.owner.name, method.name, method.owner.namespace) {
            ("Object" | "ValueType", ".ctor", SYSTEM) => Self::EmptyConstructor,
            ("Object", "GetType", SYSTEM) => Self::TypeOfObject,
            ("Type", "GetTypeFromHandle", SYSTEM) => Self::TypeOfHandle,
            ("Type", "op_Equality" | "op_Inequality", SYSTEM) => Self::TypeEquality,
            ("Type", "get_IsValueType", SYSTEM) => Self::IsValueType,
            ("RuntimeHelpers", "IsReferenceOrContainsReferences", COMPILER_SERVICES) => Self::HasReferences,
            ("String" | "Array", "get_Length", SYSTEM) => Self::Length,
            ("String", "FastAllocateString", SYSTEM) => Self::NewString,
            ("String", "get_Chars", SYSTEM) => Self::Character,
            ("RuntimeHelpers", "get_OffsetToStringData", COMPILER_SERVICES) => Self::OffsetToCharacters,
            ("RuntimeHelpers", "InitializeArray", COMPILER_SERVICES) => Self::FillArray,
            ("GC", "KeepAlive", SYSTEM) => Self::KeepAlive,
            ("Math" | "MathF", "Sqrt", SYSTEM) => Self::SquareRoot,
            ("Math" | "MathF", "Floor" | "Ceiling" | "Round" | "Truncate", SYSTEM) => Self::Rounding,
            ("Math" | "MathF", "Abs", SYSTEM) => Self::Absolute,
            ("Math" | "MathF", "Sin" | "Cos" | "Tan" | "Atan2" | "Exp" | "Log" | "Pow", SYSTEM) => {
                Self::Mathematics
            }
            ("Interlocked" | "Thread", "MemoryBarrier", THREADING) => Self::Fence,
            ("Interlocked" | "Volatile", _, THREADING) => Self::Atomic,
            ("Thread", "VolatileRead" | "VolatileWrite", THREADING) => Self::Atomic,
            _ => return None,
        })
    }
}

impl MethodDef {
    pub fn intrinsic(&self) -> Option<Intrinsic> {
        if self.owner.assembly.is_core { (self.owner.loader().library.intrinsic)(self) } else { None }
    }
}
