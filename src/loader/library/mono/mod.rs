//! Mono's class library, and the built-in core, which has its shape.

mod corrections;
mod installation;
mod known;
mod version;

pub(super) use installation::{folder_under, installed_folder};
pub use known::*;

use super::Family;
use super::description::{self, Description, HandleForm, ReferencePart, ThreadVariable};
use super::intrinsics::Intrinsic;
use crate::loader::{GenericParam, Method, MethodDef, Result};

pub(super) const BUILTIN_CORE: &[u8] = include_bytes!("../../../../corlib/mscorlib.dll");

pub(super) static BUILTIN: Description = Description {
    advice: " The built-in core library does not have it: install Mono's class library (the Debian package \
             libmono-system-core4.0-cil).",
    ambient: None,
    ..INSTALLED
};

pub(super) static INSTALLED: Description = Description {
    family: Family::Mono,
    known: known::ALL,

    load_core: version::load_core,
    places: installation::places,
    trusts: |name| !name.key.is_empty(),
    is_framework: |name| matches!(name, "mscorlib" | "netstandard" | "System") || name.starts_with("System."),
    implementations: &[
        "mscorlib",
        "System",
        "System.Core",
        "System.Numerics",
        "System.Xml",
        "System.Xml.Linq",
        "System.Data",
        "System.Runtime.Serialization",
        "System.IO.Compression",
        "System.IO.Compression.FileSystem",
    ],
    advice: "",
    shipping: installation::SHIPPING,

    casts_native_integer_arrays: true,
    admits_by_ref_like,
    core_has_inline_arrays: false,
    saturates_conversions: false,
    longest_array: None,
    alignment: |_| None,
    is_vector: |_| false,

    intrinsic,
    replacement: |method| if method.owner.assembly.is_core { corrections::replacement(method) } else { None },
    implied_body: |_| Ok(None),
    vector_method,
    string_factory: "Ctor",
    only_locks: |class| super::known::Monitor.is(class),

    handles: description::Handles {
        form: HandleForm::Address { method: RuntimeMethodHandle::value },
        type_class: RuntimeType,
        type_of_object: Type::_impl,
    },
    typed_reference: &[ReferencePart::Type, ReferencePart::Pointer, ReferencePart::Type],
    delegate: description::Delegate {
        entry: MulticastDelegate::invoke_impl,
        first_argument: MulticastDelegate::extra_arg,
        method: MulticastDelegate::method,
        target: Some(MulticastDelegate::m_target),
        list: MulticastDelegate::delegates,
        count: None,
        // The keeper of a dynamic method is its `MethodInfo`.
        keeper: MulticastDelegate::method_info,
    },
    exception: description::Exception {
        message: Exception::_message,
        trace: Exception::_stackTrace,
        wrapped: RuntimeWrappedException::_wrappedException,
        missing_file: FileNotFoundException::file_name,
        code: None,
    },
    interop: description::Interop {
        referenced_handle: HandleRef::_handle,
        array_with_offset: [ArrayWithOffset::m_array, ArrayWithOffset::m_offset],
        custom_marshaler: Some(Marshal::GetCustomMarshalerInstance),
        runtime_libraries: &["System.Native"],
    },
    ambient: Some(description::Ambient {
        context: Thread::m_ExecutionContext,
        copy_on_write: Some(description::CopyOnWrite {
            is_context_shared: Thread::m_ExecutionContextBelongsToOuterScope,
            is_flow_suppressed: (ExecutionContext::_flags, 2),
        }),
        others: &[
            ThreadVariable::Field(Thread::principal),
            ThreadVariable::Within(Thread::internal_thread, InternalThread::_serialized_principal),
            ThreadVariable::Static(Thread::m_CurrentCulture),
            ThreadVariable::Static(Thread::m_CurrentUICulture),
        ],
    }),
};

/// The library is older than the flag, and stands in for one that has it. But a class of its core could keep the
/// value in a field.
fn admits_by_ref_like(param: &GenericParam) -> Result<bool> {
    let class = param.class.as_type()?;
    let has_no_fields = param.method.is_some() || class.is_interface() || class.is_delegate();
    Ok(has_no_fields || !param.class.assembly.is_core)
}

fn intrinsic(method: &MethodDef) -> Option<Intrinsic> {
    Some(match (method.owner.name, method.name, method.owner.namespace) {
        ("Array", "GetRawSzArrayData", "System") => Intrinsic::FirstElement,
        ("Array", "GetGenericValueImpl" | "GetGenericValue_icall", "System") => Intrinsic::GetElement,
        ("Array", "SetGenericValueImpl" | "SetGenericValue_icall", "System") => Intrinsic::SetElement,
        ("Array", "UnsafeMov", "System") => Intrinsic::Reinterpret,
        ("ByReference`1", ".ctor", "System") => Intrinsic::SetByReference,
        ("ByReference`1", "get_Value", "System") => Intrinsic::GetByReference,
        _ => return Intrinsic::of_public(method),
    })
}

/// A method of `System.Array`: `InternalArray__ICollection_Add`, or for `IList<T>` just `InternalArray__Insert`.
fn vector_method(declared: Method) -> Result<Method> {
    let name = match declared.def.owner.name.trim_end_matches("`1") {
        "IList" => format!("InternalArray__{}", declared.def.name),
        interface => format!("InternalArray__{interface}_{}", declared.def.name),
    };
    let array = declared.owner.loader.basics().array;
    let method = array.find_method(&name, |_| true)?.ok_or_else(|| array.missing_method(&name))?;
    let args = if method.def.arity == 0 { &[] } else { declared.owner.args() };
    method.def.instantiate(method.owner, args)
}
