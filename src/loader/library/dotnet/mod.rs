//! .NET's own class library, Microsoft.NETCore.App. Its files are used as they are installed, for their CIL alone.

mod accessors;
pub mod hosting;
mod known;
mod numerics;
mod overlay;
mod version;

use std::path::Path;

pub use known::*;
pub(super) use version::{MAJOR_VERSION, newer_advice};

use super::Family;
use super::description::{self, Description, HandleForm, ReferencePart, ThreadVariable};
use super::installation::Places;
use super::intrinsics::Intrinsic;
use crate::loader::{Known, Method, MethodDef, Result, TypeDef};

pub(super) static DESCRIPTION: Description = Description {
    family: Family::Dotnet,
    known: known::ALL,

    load_core: version::load_core,
    places: |_| Places {
        facades: None,
        search_path: Vec::new(),
        caches: Vec::new(),
        native_folder: None,
        native_folder_variable: "$(NativeFolder)",
        settings: None,
    },
    trusts: |name| !name.key.is_empty(),
    // Its facades forward every type, so no name needs a rule of its own.
    is_framework: |_| false,
    implementations: &[],
    advice: "",
    shipping: hosting::SHIPPING,

    casts_native_integer_arrays: false,
    admits_by_ref_like: |_| Ok(false),
    core_has_inline_arrays: true,
    saturates_conversions: true,
    longest_array: Some(0x7fff_ffc7),
    alignment,
    is_vector: |class| {
        matches!((class.name, class.namespace), ("Vector128`1", INTRINSICS) | ("Vector`1", NUMERICS))
    },

    intrinsic,
    replacement: overlay::replacement,
    implied_body: accessors::body,
    vector_method,
    string_factory: "Ctor",
    only_locks: |class| super::known::Monitor.is(class) || Lock.is(class),

    handles: description::Handles {
        form: HandleForm::Object {
            of_type: RuntimeTypeHandle::FromIntPtr,
            of_method: RuntimeMethodHandle::FromIntPtr,
            of_field: RuntimeFieldHandle::FromIntPtr,
            method_address: RuntimeMethodHandle::ToIntPtr,
        },
        type_class: RuntimeType,
        type_of_object: RuntimeType::m_handle,
    },
    typed_reference: &[ReferencePart::Pointer, ReferencePart::Type],
    delegate: description::Delegate {
        entry: MulticastDelegate::_methodPtr,
        first_argument: MulticastDelegate::_target,
        method: MulticastDelegate::_methodPtrAux,
        target: None,
        list: MulticastDelegate::_invocationList,
        count: Some(MulticastDelegate::_invocationCount),
        keeper: MulticastDelegate::_methodBase,
    },
    exception: description::Exception {
        message: Exception::_message,
        trace: Exception::_stackTrace,
        wrapped: RuntimeWrappedException::_wrappedException,
        missing_file: FileNotFoundException::file_name,
        code: Some(Exception::_HResult),
    },
    interop: description::Interop {
        referenced_handle: HandleRef::_handle,
        array_with_offset: [ArrayWithOffset::m_array, ArrayWithOffset::m_offset],
        custom_marshaler: None,
        runtime_libraries: &["QCall", "libhostpolicy"],
    },
    ambient: Some(description::Ambient {
        context: Thread::_executionContext,
        copy_on_write: None,
        others: &[
            ThreadVariable::Field(Thread::_synchronizationContext),
            ThreadVariable::Static(CultureInfo::s_currentThreadCulture),
            ThreadVariable::Static(CultureInfo::s_currentThreadUICulture),
        ],
    }),
};

/// Whether this is the library in `folder`.
pub(super) fn is_in(folder: &Path) -> bool {
    folder.join(version::CORE_FILE).is_file()
}

const INTRINSICS: &str = "System.Runtime.Intrinsics";
const NUMERICS: &str = "System.Numerics";

fn alignment(class: &TypeDef) -> Option<u32> {
    match (class.name, class.namespace) {
        ("Int128" | "UInt128", "System") | ("Vector128`1", INTRINSICS) => Some(16),
        ("Vector256`1", INTRINSICS) => Some(32),
        ("Vector512`1", INTRINSICS) => Some(64),
        _ => None,
    }
}

/// The namespace of a class, or of the one that it is nested in.
fn namespace_of(class: &'static TypeDef) -> &'static str {
    class.nesting().last().unwrap_or(class).namespace
}

fn intrinsic(method: &MethodDef) -> Option<Intrinsic> {
    const COMPILER_SERVICES: &str = "System.Runtime.CompilerServices";
    Some(match (method.owner.name, method.name, method.owner.namespace) {
        ("RuntimeHelpers", "GetMethodTable", COMPILER_SERVICES) => Intrinsic::HandleOfObject,
        ("RuntimeHelpers", "IsBitwiseEquatable", COMPILER_SERVICES) => Intrinsic::IsBitwiseEquatable,
        ("RuntimeHelpers", "CreateSpan", COMPILER_SERVICES) => Intrinsic::SpanOfField,
        ("RuntimeTypeHandle" | "RuntimeMethodHandle", "ToIntPtr", "System") => Intrinsic::AddressOfHandle,
        ("RuntimeHelpers", "EnumCompareTo", COMPILER_SERVICES) => Intrinsic::CompareEnums,
        ("Enum", "HasFlag", "System") => Intrinsic::HasFlag,
        ("Type", "get_IsPrimitive", "System") => Intrinsic::IsPrimitive,
        ("Type" | "RuntimeType", "get_IsEnum", "System") => Intrinsic::IsEnum,
        ("MemoryMarshal", "GetArrayDataReference", "System.Runtime.InteropServices") if method.arity == 1 => {
            Intrinsic::FirstElement
        }
        ("Volatile", "ReadBarrier" | "WriteBarrier", "System.Threading") => Intrinsic::Fence,
        ("BitOperations", "PopCount" | "LeadingZeroCount" | "TrailingZeroCount" | "Log2", NUMERICS)
        | ("BinaryPrimitives", "ReverseEndianness", "System.Buffers.Binary") => Intrinsic::Bits,
        ("SpanHelpers", "Memmove", "System") => Intrinsic::MoveBytes,
        ("GCHandle", "InternalGet", "System.Runtime.InteropServices") => Intrinsic::TargetOfHandle,
        ("Math", "BigMul", "System") => Intrinsic::WideProduct,
        (
            "Vector128" | "Vector128`1" | "Vector" | "Vector`1",
            "get_IsHardwareAccelerated",
            INTRINSICS | NUMERICS,
        ) => Intrinsic::IsAccelerated,
        (_, "get_IsHardwareAccelerated", INTRINSICS | NUMERICS) => Intrinsic::Unsupported,
        ("Vector128" | "Vector128`1", _, INTRINSICS) | ("Vector" | "Vector`1", _, NUMERICS)
            if method.is_static() =>
        {
            Intrinsic::Vector
        }
        ("Sse" | "Sse2" | "Ssse3", _, "System.Runtime.Intrinsics.X86") => Intrinsic::Platform,
        (_, "get_IsSupported", _) if namespace_of(method.owner).starts_with("System.Runtime.Intrinsics.") => {
            Intrinsic::Unsupported
        }
        _ => return Intrinsic::of_public(method),
    })
}

/// A generic method of `SZArrayHelper`, under the name that the interface has for it.
fn vector_method(declared: Method) -> Result<Method> {
    let (helper, name) = (SZArrayHelper.resolve(declared.owner.loader)?, declared.def.name);
    let method = helper.find_method(name, |_| true)?.ok_or_else(|| helper.missing_method(name))?;
    method.def.instantiate(helper, declared.owner.args())
}
