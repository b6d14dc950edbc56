//! Tuples: as the parameters and the arguments of a method, and as the fields of a struct.

use super::arguments::Pass;
use super::parameters::Parameter;
use super::structs::{fit_of_struct, instance_fields};
use super::{Fit, Load, Room, Store, Value, Variable};
use crate::api::Object;
use crate::api::invoke::Outgoing;
use crate::api::link::{Call, Step};
use crate::loader::{Method, Type};

/// The parameter types of a method: a tuple of up to twelve of these.
///
/// | Managed | Parameter | A call passes | A closure takes |
/// | --- | --- | --- | --- |
/// | `T` or `in T` | A [`Value`] `T` | An [`Argument`](super::Argument) | `T` |
/// | `ref T` or `out T`, or the `this` of a struct | [`Ref<T>`](super::Ref) | `&mut T` | `Ref<T>` |
/// | `Span<T>` | `&mut [T]` | `&mut [T]` | `&mut [T]` or `&[T]` |
/// | `ReadOnlySpan<T>` | `Vec<T>` | `&[T]` | `&[T]` |
///
/// The elements of a span are [`Blittable`](super::Blittable), and are not copied. A closure cannot keep them:
///
/// ```compile_fail
/// # fn example(method: &rgctx::Method) -> rgctx::Result<()> {
/// let kept = std::sync::Mutex::new(None);
/// method.bind(move |span: &'static [f32]| *kept.lock().unwrap() = Some(span))
/// # }
/// ```
pub trait Parameters: ParameterList + 'static {}

impl<T: ParameterList + 'static> Parameters for T {}

/// A tuple with an argument for each of the [parameters](Parameters) `P`.
///
/// The trait is sealed, as [`Argument`](super::Argument) is.
///
/// ```compile_fail,E0277
/// struct Other;
///
/// impl rgctx::Arguments<Other> for (usize,) {}
/// ```
pub trait Arguments<P>: PassList<P> {}

impl<A: PassList<P>, P> Arguments<P> for A {}

/// What a signature is checked with: those items of a [`Parameter`].
pub struct Check {
    pub fit: fn(Type) -> Option<Fit>,
    pub objection: fn(Type) -> Option<String>,
    pub is_value: bool,
}

impl Check {
    pub const fn of<T: Parameter>() -> Self {
        Self { fit: T::fit, objection: T::objection, is_value: T::IS_VALUE }
    }
}

/// What [`Parameters`] does. Other crates cannot name it.
pub trait ParameterList {
    const CHECKS: &'static [Check];
}

/// What [`Arguments`] does. Other crates cannot name it.
pub trait PassList<P> {
    /// Calls a method with these arguments, on `receiver` if there is one.
    ///
    /// # Safety
    /// `P` and `R` [suit](crate::api::members::check) the method.
    unsafe fn pass<R: Value>(&mut self, call: Call<'_>, method: Method, receiver: Option<&Object>)
    -> Step<R>;

    /// Lends out the address of each argument and then `last`, unless one of them needs converting.
    fn in_place<R>(&mut self, last: usize, borrow: impl FnOnce(&[usize]) -> R) -> Option<R>;
}

macro_rules! lists {
    ($($index:tt $name:ident $argument:ident)*) => {
        impl<$($name: Parameter),*> ParameterList for ($($name,)*) {
            const CHECKS: &'static [Check] = &[$(Check::of::<$name>()),*];
        }

        impl<$($name, $argument: Pass<$name>),*> PassList<($($name,)*)> for ($($argument,)*) {
            #[inline(always)]
            unsafe fn pass<R: Value>(&mut self, call: Call<'_>, method: Method, receiver: Option<&Object>) -> Step<R> {
                const COUNT: usize = <[usize]>::len(&[$($index),*]);
                let (mut rooms, mut list) = ([Room::EMPTY; COUNT + 1], [0; COUNT + 2]);
                let mut outgoing = Outgoing::new(call, method, receiver.is_some())?;
                if let Some(this) = receiver {
                    list[0] = outgoing.choose_target(this, &mut rooms[COUNT])?;
                }
                // SAFETY: the caller's promise. The list has each variable, and a last place for the result.
                unsafe {
                    $(list[1 + $index] = outgoing.lend::<$name>($index, &mut self.$index, &mut rooms[$index])?;)*
                    let result = outgoing.finish(&mut list[usize::from(receiver.is_none())..])?;
                    $(self.$index.take_back(call, outgoing.parameter($index), &rooms[$index])?;)*
                    Ok(result)
                }
            }

            #[inline(always)]
            #[allow(unused_variables, unused_mut, reason = "a list may be empty")]
            fn in_place<R>(&mut self, last: usize, borrow: impl FnOnce(&[usize]) -> R) -> Option<R> {
                let mut rooms = [Room::EMPTY; <[usize]>::len(&[$($index),*])];
                Some(borrow(&[$(self.$index.lend_in_place(&mut rooms[$index])?,)* last]))
            }
        }
    };
}

macro_rules! structs {
    () => {};
    ($($index:tt $name:ident $argument:ident)+) => {
        impl<$($name: Value),*> Load for ($($name,)*) {
            fn fit(ty: Type) -> Option<Fit> {
                fit_of_struct(ty, Self::CHECKS)
            }

            fn load(call: Call<'_>, from: Variable<'_>) -> Step<Self> {
                let fields = instance_fields(from, Self::CHECKS.len())?;
                Ok(($($name::load(call, from.field(fields[$index])?)?,)*))
            }
        }

        impl<$($name: Value),*> Store for ($($name,)*) {
            fn store(&self, call: Call<'_>, to: Variable<'_>) -> Step<()> {
                let fields = instance_fields(to, Self::CHECKS.len())?;
                $(self.$index.store(call, to.field(fields[$index])?)?;)*
                Ok(())
            }
        }
    };
}

crate::api::for_each_arity!(lists);
crate::api::for_each_arity!(structs);
