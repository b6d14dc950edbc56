//! Values that have the same bytes on both sides, and so are used in place or copied whole.

use std::any::TypeId;

use hashbrown::HashSet;
use parking_lot::RwLock;

use super::layout::Layout;
use super::{Fit, Load, Store, Value, Variable};
use crate::api::Error;
use crate::api::link::{Call, Step};
use crate::loader::{Storage, Type};

/// A number, a `bool`, or an array or a struct of such. It is a [`Value`] that is never converted: a call uses it
/// where it is, and a slice of them is a `Span<T>`.
///
/// Derive it for a `#[repr(C)]` struct. When a function is looked up or bound, the managed struct must have the same
/// size, and the same kind of number at each offset. Fields that have the same name, but for case and underscores, must
/// be at the same offset too. How the fields are nested does not matter, so `[[f32; 4]; 4]` is a `Matrix4x4`.
///
/// ```
/// #[derive(Clone, Copy, rgctx::Blittable)]
/// #[repr(C)]
/// struct Body {
///     transform: [[f32; 4]; 4],
///     mass: f64,
/// }
/// ```
///
/// A field that is not blittable is refused, and so is a struct whose fields Rust may reorder.
///
/// ```compile_fail,E0277
/// #[derive(Clone, Copy, rgctx::Blittable)]
/// #[repr(C)]
/// struct Named(&'static str);
/// ```
///
/// ```compile_fail
/// #[derive(Clone, Copy, rgctx::Blittable)]
/// struct Loose(u8, u32);
/// ```
///
/// # Safety
/// Only the derive macro implements it. The layout is the type's own, and any numbers make a value of the type.
pub unsafe trait Blittable: Value + Copy + Sync {
    #[doc(hidden)]
    fn layout() -> Layout;
}

// SAFETY: an array is its elements, one after another.
unsafe impl<T: Blittable, const N: usize> Blittable for [T; N] {
    fn layout() -> Layout {
        T::layout().array(N)
    }
}

/// The [fields](super::Struct::Fields) of a blittable struct: all of it, as one value.
#[repr(transparent)]
pub struct Whole<T>(pub T);

/// The pairs of a Rust type and a managed one that have been found to fit.
#[derive(Default)]
struct Fitting(RwLock<HashSet<(TypeId, Type)>>);

/// Where the variable is, if it has the bytes of a `T`. That is worked out once.
pub fn place_of<T: Value>(call: Call<'_>, variable: Variable<'_>) -> Step<*mut T> {
    let (known, pair) = (&call.thread.vm.state::<Fitting>().0, (TypeId::of::<T>(), variable.ty()));
    if !known.read().contains(&pair) {
        if T::fit(variable.ty()).is_none() {
            let (name, why) = (std::any::type_name::<T>(), T::objection(variable.ty()).unwrap_or_default());
            return Err(Error::Mismatch(format!("{name} does not fit: {why}.")).into());
        }
        known.write().insert(pair);
    }
    Ok(std::ptr::with_exposed_provenance_mut(variable.address()))
}

/// Implements the conversions of a type that has the bytes of `$bytes`.
macro_rules! copied_whole {
    ($([$($generics:tt)*] $name:ty: $bytes:ty;)*) => {$(
        impl<$($generics)*> Load for $name {
            #[inline(always)]
            fn bytes_of() -> Option<TypeId> {
                Some(TypeId::of::<$bytes>())
            }

            fn fit(ty: Type) -> Option<Fit> {
                <$bytes>::layout().check(ty).ok()?;
                Some(if ty.storage == Storage::Struct { Fit::Exact } else { Fit::Loose })
            }

            fn objection(ty: Type) -> Option<String> {
                <$bytes>::layout().check(ty).err()
            }

            fn load(call: Call<'_>, from: Variable<'_>) -> Step<Self> {
                // SAFETY: the variable has the bytes of one.
                Ok(unsafe { place_of::<Self>(call, from)?.read_unaligned() })
            }
        }

        impl<$($generics)*> Store for $name {
            #[inline(always)]
            fn is_blittable() -> bool {
                true
            }

            fn store(&self, call: Call<'_>, to: Variable<'_>) -> Step<()> {
                // SAFETY: the variable has the bytes of one, and so no reference.
                unsafe { place_of::<Self>(call, to)?.write_unaligned(std::ptr::read(self)) };
                Ok(())
            }
        }
    )*};
}

copied_whole! {
    [T: Blittable] Whole<T>: T;
    [T: Blittable, const N: usize] [T; N]: [T; N];
}
