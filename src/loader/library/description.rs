//! What the runtime asks of a class library, as data. Each library answers with one [`Description`].
//!
//! Where libraries differ in kind and not just in a name, the answer is an enum, so that a new variant leads the
//! compiler to each place that has to learn it.

use std::path::Path;

use super::Family;
use super::installation::Places;
use super::intrinsics::Intrinsic;
use super::shipping::Shipping;
use super::table::{KnownField, KnownMethod, KnownType};
use crate::loader::{Assembly, Body, GenericParam, Loader, Method, MethodDef, Result, Type, TypeDef};
use crate::metadata::AssemblyName;

pub struct Description {
    /// Which bindings serve its internal calls.
    pub family: Family,
    /// Its own table of well-known types and members.
    pub known: &'static [KnownType],

    // Its assemblies.
    /// Loads the core assembly from the library's folder, unless that is of a release which the runtime does not know.
    pub load_core: fn(&'static Loader, &Path) -> Result<&'static Assembly>,
    /// What is installed around the library's folder, if it has one.
    pub places: fn(Option<&Path>) -> Places,
    /// Whether an assembly from those places is part of the library.
    pub trusts: fn(&AssemblyName<'_>) -> bool,
    /// Whether a name is that of a part of some .NET framework, whose types may live in another part here.
    pub is_framework: fn(&str) -> bool,
    /// The assemblies that may have a type which a facade promises, in the order they are asked.
    pub implementations: &'static [&'static str],
    /// What to add to the message about a framework type or member that is missing.
    pub advice: &'static str,
    pub shipping: Shipping,

    // The rules that it was written for.
    /// Whether an `IntPtr[]` is also an array of the integers of that size. In ECMA-335 it is not.
    pub casts_native_integer_arrays: bool,
    /// Whether a parameter of the library takes a ref struct though it has no flag to say so.
    pub admits_by_ref_like: fn(&GenericParam) -> Result<bool>,
    /// Whether a struct of the core may be marked `InlineArray`. If not, no attribute is read to lay one out.
    pub core_has_inline_arrays: bool,
    /// Whether a float that is out of an integer's range becomes the nearest integer, and NaN zero.
    pub saturates_conversions: bool,
    /// The most elements that an array may have, if the library sets a limit of its own.
    pub longest_array: Option<u32>,
    /// The alignment of a struct of the core, where that is more than its fields need.
    pub alignment: fn(&TypeDef) -> Option<u32>,
    /// Whether a struct of the core is one vector of sixteen bytes, whose lanes are of its type argument.
    pub is_vector: fn(&TypeDef) -> bool,

    // Its methods.
    /// What the compiler does in place of a call of this method of the core.
    pub intrinsic: fn(&MethodDef) -> Option<Intrinsic>,
    /// What takes the place of the body of this method of the library. It is asked as each definition is read.
    pub replacement: fn(&MethodDef) -> Option<Replacement>,
    /// The body of a method of any assembly that has none, if an attribute of the library's says what it does.
    pub implied_body: fn(&MethodDef) -> Result<Option<Body>>,
    /// What implements this method of a generic interface for a `T[]`. Its `this` is the array.
    pub vector_method: fn(Method) -> Result<Method>,
    /// The name of the static methods that do the work of the constructors of `String`.
    pub string_factory: &'static str,
    /// Whether the methods of this class only take or release a lock for their caller. Any other method of the
    /// library is a step, which a timeout does not cut.
    pub only_locks: fn(Type) -> bool,

    // Its objects.
    pub handles: Handles,
    /// The words of a `TypedReference`, in order.
    pub typed_reference: &'static [ReferencePart],
    pub delegate: Delegate,
    pub exception: Exception,
    pub interop: Interop,
    /// `None` if it keeps nothing for a thread.
    pub ambient: Option<Ambient>,
}

/// Another body for a method of the library. Every caller gets it, the library's own too.
#[derive(Clone, Copy)]
pub enum Replacement {
    /// The function changes the method's CIL, or writes it anew. For an internal call it gets an empty body.
    Cil(fn(&MethodDef, &mut Body) -> Result<()>),
    /// The same, for arithmetic that is worth inlining however long its CIL is.
    Formula(fn(&MethodDef, &mut Body) -> Result<()>),
    /// The method becomes an internal call, which a binding implements.
    Rust,
}

/// How managed code names the loader's records.
#[derive(Clone, Copy)]
pub struct Handles {
    pub form: HandleForm,
    /// The class of the objects that `typeof` gives.
    pub type_class: KnownType,
    /// The field of such an object that has the type's handle.
    pub type_of_object: KnownField,
}

/// What a `RuntimeTypeHandle`, a `RuntimeMethodHandle` and a `RuntimeFieldHandle` consist of.
#[derive(Clone, Copy)]
pub enum HandleForm {
    /// One word, the record's address.
    Address {
        /// That field of a `RuntimeMethodHandle`.
        method: KnownField,
    },
    /// A reference. For a type it is the `System.Type`, whose handle is a record of the library's own design.
    Object {
        /// The static methods that make each kind from a word.
        of_type: KnownMethod,
        of_method: KnownMethod,
        of_field: KnownMethod,
        /// The one that gives a method's word back.
        method_address: KnownMethod,
    },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ReferencePart {
    /// The address of the variable's type.
    Type,
    /// The address of the variable.
    Pointer,
}

/// The fields of a delegate. `jit::stubs` says how one is called.
#[derive(Clone, Copy)]
pub struct Delegate {
    /// The entry that `Invoke` calls.
    pub entry: KnownField,
    /// What it passes in place of the delegate.
    pub first_argument: KnownField,
    /// Without a `target`, this is zero unless the entry is a stub's.
    pub method: KnownField,
    /// `None` if the first argument is a reference, and serves as the target.
    pub target: Option<KnownField>,
    /// The array of a multicast delegate's parts.
    pub list: KnownField,
    /// How many of its elements are in use, unless that is all.
    pub count: Option<KnownField>,
    /// What keeps the method's unit, if it has one.
    pub keeper: KnownField,
}

/// The fields of exceptions.
#[derive(Clone, Copy)]
pub struct Exception {
    pub message: KnownField,
    /// An `object`, whose contents are the runtime's.
    pub trace: KnownField,
    /// What a `RuntimeWrappedException` wraps.
    pub wrapped: KnownField,
    /// What a `FileNotFoundException` has not found.
    pub missing_file: KnownField,
    /// Its `HResult`, if an exception for a full heap is to have one.
    pub code: Option<KnownField>,
}

/// The private members that marshalling needs.
#[derive(Clone, Copy)]
pub struct Interop {
    /// The raw handle in a `HandleRef`.
    pub referenced_handle: KnownField,
    /// The array of an `ArrayWithOffset`, and its offset.
    pub array_with_offset: [KnownField; 2],
    /// The static method that gives the one custom marshaler of a class and a cookie, if there is one.
    pub custom_marshaler: Option<KnownMethod>,
    /// The names in the library's platform invokes that mean the runtime, and no file.
    pub runtime_libraries: &'static [&'static str],
}

/// What the library keeps for a thread, and a call that is cut short must leave as it found it.
#[derive(Clone, Copy)]
pub struct Ambient {
    /// The field of a `Thread` with its execution context.
    pub context: KnownField,
    /// `None` if a context never changes.
    pub copy_on_write: Option<CopyOnWrite>,
    /// The other references, at most [`Ambient::MOST_OTHERS`].
    pub others: &'static [ThreadVariable],
}

impl Ambient {
    pub const MOST_OTHERS: usize = 4;
}

/// How an execution context is kept as it is.
#[derive(Clone, Copy)]
pub struct CopyOnWrite {
    /// While this `bool` of the `Thread` is set, the library copies the context before it changes it.
    pub is_context_shared: KnownField,
    /// The flags of a context, and the one which says that its flow is suppressed.
    pub is_flow_suppressed: (KnownField, u32),
}

/// Where each thread has a reference of its own.
#[derive(Clone, Copy)]
pub enum ThreadVariable {
    /// In a field of its `Thread`.
    Field(KnownField),
    /// In the second field, of the object in the first.
    Within(KnownField, KnownField),
    /// In a thread-static field.
    Static(KnownField),
}
