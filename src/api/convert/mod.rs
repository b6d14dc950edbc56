//! Conversions between Rust values and managed variables.
//!
//! A [`Variable`] knows its type, and each conversion looks at that, so none is unsafe. [`Load::fit`] tells in
//! advance whether one can succeed, which is how a signature is checked and an overload is chosen.

mod arguments;
mod blittable;
mod layout;
mod lists;
mod parameters;
mod references;
mod scalars;
mod spans;
mod structs;
mod variable;

use std::any::TypeId;

pub use arguments::Pass;
pub use blittable::{Blittable, Whole};
pub use layout::Layout;
pub use lists::{Arguments, Check, Parameters};
pub use parameters::{Loan, Parameter, Ref, store_fitting, target_of};
pub use references::not_null;
pub use spans::{Span, SpanType};
pub use structs::Struct;
pub use variable::{Room, Scratch, Variable, can_be_object};

use super::link::{Call, Step};
use crate::loader::{Loader, Type};

/// A Rust type that converts to and from a managed one.
///
/// | Rust | Managed |
/// | --- | --- |
/// | `()` | `void` |
/// | `bool`, `i8` to `u64`, `isize`, `usize`, `f32`, `f64` | The same primitive, or an enum of it. `u16` is also `char`. |
/// | `String` | `string`, or a type that it has, such as `object` |
/// | `Vec<T>` | `T[]`, copied, or a `ReadOnlySpan<T>` of blittable elements |
/// | `Option<T>` | A reference that may be null, or `Nullable<T>` |
/// | A tuple, or a [`Struct`] | A struct with such fields, in that order |
/// | A [`Blittable`] struct or array | A struct with the same bytes |
/// | [`Object`](super::Object) | Any class, or any value type in a box |
/// | `Arc<T>` | An object that [owns](super::Object::set_data) it. Going in, it gets a new object of the variable's class. |
pub trait Value: Load + Store + Send + 'static {}

impl<T: Load + Store + Send + 'static> Value for T {}

/// What can be passed as a `T`: itself or a reference to it, `&str` as a `String`, and a slice as a `Vec`.
///
/// The trait is sealed, because a call relies on the argument to be what the parameter takes.
///
/// ```compile_fail,E0277
/// struct Handle(i32);
///
/// impl rgctx::Struct for Handle {
///     type Fields = (i32,);
///
///     fn from_fields((number,): (i32,)) -> Self {
///         Handle(number)
///     }
///
///     fn to_fields(&self) -> (i32,) {
///         (self.0,)
///     }
/// }
///
/// impl rgctx::Argument<Handle> for usize {}
/// ```
pub trait Argument<T>: StoreAs<T> {}

impl<A: StoreAs<T>, T> Argument<T> for A {}

/// What [`Argument`] promises. Other crates cannot name it.
pub trait StoreAs<T>: Store {}

impl<T: Value> StoreAs<T> for T {}
impl StoreAs<super::Object> for &super::Object {}
impl StoreAs<String> for &String {}
impl StoreAs<String> for &str {}
impl<T: Value> StoreAs<Vec<T>> for &Vec<T> {}
impl<T: Value> StoreAs<Vec<T>> for &[T] {}
impl<T: Value, const N: usize> StoreAs<Vec<T>> for &[T; N] {}

/// How well a Rust type suits a managed one. The best overload has the highest sum.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    /// An `Object` for a type that has a Rust type of its own, or another stand-in.
    Indirect,
    Loose,
    Exact,
}

/// The reading half of [`Value`]. Other crates cannot name it.
pub trait Load: Sized {
    /// The Rust type whose bytes a variable has if this fits it, where there is one.
    #[inline(always)]
    fn bytes_of() -> Option<TypeId> {
        None
    }

    /// # Safety
    /// The type [is blittable](Store::is_blittable), and fits the variable at `address`.
    #[inline(always)]
    unsafe fn read_at(address: usize) -> Self {
        // SAFETY: the caller's promise.
        unsafe { std::ptr::with_exposed_provenance::<Self>(address).read_unaligned() }
    }

    /// The managed type that it stands for, if there is just one.
    fn natural(_: &'static Loader) -> Option<Type> {
        None
    }

    fn fit(ty: Type) -> Option<Fit>;

    /// Why it does not fit, if the names of the two types do not tell.
    fn objection(_: Type) -> Option<String> {
        None
    }

    fn load(call: Call<'_>, from: Variable<'_>) -> Step<Self>;
}

/// The writing half of [`Value`]. Other crates cannot name it.
pub trait Store {
    fn store(&self, call: Call<'_>, to: Variable<'_>) -> Step<()>;

    /// Whether it is `Copy`, and has the very bytes of a variable of any type that it fits.
    #[inline(always)]
    fn is_blittable() -> bool
    where
        Self: Sized,
    {
        false
    }

    /// The elements, if this is a sequence of blittable ones.
    #[inline(always)]
    fn as_span(&self) -> Option<Span> {
        None
    }

    /// The object, if this is one. A struct's method runs on a box itself, and on a copy of anything else.
    fn as_object(&self) -> Option<&super::Object> {
        None
    }
}
