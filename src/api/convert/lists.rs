//! Tuples: as the parameters and the arguments of a method, and as the fields of a struct.

use super::structs::{fit_of_struct, instance_fields};
use super::{Argument, Fit, Load, Scratch, Store, Value, Variable, Word};
use crate::api::link::{Call, Step};
use crate::loader::Type;

/// The parameter types of a method: a tuple of up to twelve [`Value`]s.
pub trait Parameters: LoadList + 'static {}

impl<T: LoadList + 'static> Parameters for T {}

/// A tuple with an [`Argument`] for each of the parameters `P`.
///
/// The trait is sealed, as [`Argument`] is.
///
/// ```compile_fail,E0277
/// struct Other;
///
/// impl rgctx::Arguments<Other> for (usize,) {}
/// ```
pub trait Arguments<P>: StoreListAs<P> {}

impl<A: StoreListAs<P>, P> Arguments<P> for A {}

/// What [`Arguments`] promises. Other crates cannot name it.
pub trait StoreListAs<P>: StoreList {}

/// What [`Parameters`] does. Other crates cannot name it.
pub trait LoadList: Sized {
    /// The [`Load::fit`] of each member.
    const FITS: &'static [fn(Type) -> Option<Fit>];

    fn load_each<'v>(call: Call<'_>, variable: impl Fn(usize) -> Step<Variable<'v>>) -> Step<Self>;
}

/// What [`Arguments`] does. Other crates cannot name it.
pub trait StoreList {
    /// Lends out the members, and room for a variable for each.
    fn lend<R>(&self, borrow: impl FnOnce(&[&dyn Store], &mut [Scratch]) -> R) -> R;

    fn are_scalars(&self) -> bool;

    /// Lends out the address of each member, and then that of `result`.
    fn list_with<R>(&self, result: &mut Word, borrow: impl FnOnce(&[usize]) -> R) -> R;
}

macro_rules! lists {
    ($($index:tt $name:ident $argument:ident)*) => {
        impl<$($name: Value),*> LoadList for ($($name,)*) {
            const FITS: &'static [fn(Type) -> Option<Fit>] = &[$($name::fit),*];

            #[allow(unused_variables, reason = "a list may be empty")]
            fn load_each<'v>(call: Call<'_>, variable: impl Fn(usize) -> Step<Variable<'v>>) -> Step<Self> {
                Ok(($($name::load(call, variable($index)?)?,)*))
            }
        }

        impl<$($name: Store),*> StoreList for ($($name,)*) {
            #[inline(always)]
            fn lend<R>(&self, borrow: impl FnOnce(&[&dyn Store], &mut [Scratch]) -> R) -> R {
                borrow(&[$(&self.$index),*], &mut [Scratch::EMPTY; <[usize]>::len(&[$($index),*])])
            }

            #[inline(always)]
            fn are_scalars(&self) -> bool {
                true $(&& self.$index.is_scalar())*
            }

            #[inline(always)]
            fn list_with<R>(&self, result: &mut Word, borrow: impl FnOnce(&[usize]) -> R) -> R {
                borrow(&[$((&raw const self.$index).expose_provenance(),)* (&raw mut *result).expose_provenance()])
            }
        }

        impl<$($name, $argument: Argument<$name>),*> StoreListAs<($($name,)*)> for ($($argument,)*) {}
    };
}

macro_rules! structs {
    () => {};
    ($($index:tt $name:ident $argument:ident)+) => {
        impl<$($name: Value),*> Load for ($($name,)*) {
            fn fit(ty: Type) -> Option<Fit> {
                fit_of_struct(ty, Self::FITS)
            }

            fn load(call: Call<'_>, from: Variable<'_>) -> Step<Self> {
                let fields = instance_fields(from, Self::FITS.len())?;
                Self::load_each(call, |index| from.field(fields[index]))
            }
        }

        impl<$($name: Value),*> Store for ($($name,)*) {
            fn store(&self, call: Call<'_>, to: Variable<'_>) -> Step<()> {
                let fields = instance_fields(to, Self::FITS.len())?;
                $(self.$index.store(call, to.field(fields[$index])?)?;)*
                Ok(())
            }
        }
    };
}

crate::api::for_each_arity!(lists);
crate::api::for_each_arity!(structs);
