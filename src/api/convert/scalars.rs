//! Numbers, `bool` and `()`.

use std::any::TypeId;

use super::{Blittable, Fit, Layout, Load, Store, Variable};
use crate::api::link::{Call, Step};
use crate::loader::{Loader, Primitive, Storage, Type};
use crate::vm::{ByRef, Storable};

/// The variable, if it holds one of these primitives.
#[inline(always)]
fn typed<'t, T: Storable<'t> + Default>(
    variable: Variable<'t>,
    kinds: &[Primitive],
    name: &str,
) -> Step<ByRef<'t, T>> {
    let fits = matches!(variable.ty().storage, Storage::Primitive(kind) if kinds.contains(&kind));
    fits.then(|| variable.bits()).flatten().ok_or_else(|| variable.mismatch(name))
}

macro_rules! scalars {
    ($($name:ty as $bits:ty: $primitive:ident $(| $other:ident)?, $read:expr;)*) => {$(
        impl Load for $name {
            #[inline(always)]
            fn bytes_of() -> Option<TypeId> {
                Some(TypeId::of::<Self>())
            }

            #[inline(always)]
            unsafe fn read_at(address: usize) -> Self {
                // SAFETY: the caller's promise.
                $read(unsafe { std::ptr::with_exposed_provenance::<$bits>(address).read_unaligned() })
            }

            fn natural(loader: &'static Loader) -> Option<Type> {
                Some(loader.basics().primitive(Primitive::$primitive))
            }

            fn fit(ty: Type) -> Option<Fit> {
                let fits = matches!(ty.storage, Storage::Primitive(Primitive::$primitive $(| Primitive::$other)?));
                fits.then(|| if Self::natural(ty.loader) == Some(ty) { Fit::Exact } else { Fit::Loose })
            }

            #[inline(always)]
            fn load(_: Call<'_>, from: Variable<'_>) -> Step<Self> {
                let kinds = &[Primitive::$primitive $(, Primitive::$other)?];
                typed::<$bits>(from, kinds, stringify!($name)).map(ByRef::get).map($read)
            }
        }

        impl Store for $name {
            #[inline(always)]
            fn store(&self, call: Call<'_>, to: Variable<'_>) -> Step<()> {
                let kinds = &[Primitive::$primitive $(, Primitive::$other)?];
                typed(to, kinds, stringify!($name)).map(|place| place.set(call.thread, <$bits>::from(*self)))
            }

            #[inline(always)]
            fn is_blittable() -> bool {
                true
            }
        }

        // SAFETY: it is that primitive. Only code that breaks the rules of its own types makes a `bool` of other bits.
        unsafe impl Blittable for $name {
            fn layout() -> Layout {
                Layout::number(Primitive::$primitive)
            }
        }
    )*};
    ($($name:ty: $primitive:ident $(| $other:ident)?),*) => {
        scalars! { $($name as $name: $primitive $(| $other)?, std::convert::identity;)* }
    };
}

scalars!(i8: I1, u8: U1, i16: I2, u16: U2 | Char, i32: I4, u32: U4, i64: I8, u64: U8);
scalars!(isize: I, usize: U, f32: R4, f64: R8);
scalars! { bool as u8: Bool, is_true; }

fn is_true(bits: u8) -> bool {
    bits != 0
}

impl Load for () {
    fn natural(loader: &'static Loader) -> Option<Type> {
        Some(loader.basics().void)
    }

    fn fit(ty: Type) -> Option<Fit> {
        (ty.storage == Storage::Void).then_some(Fit::Exact)
    }

    #[inline]
    fn load(_: Call<'_>, from: Variable<'_>) -> Step<Self> {
        Self::fit(from.ty()).map(drop).ok_or_else(|| from.mismatch("()"))
    }
}

impl Store for () {
    #[inline(always)]
    fn is_blittable() -> bool {
        true
    }

    fn store(&self, call: Call<'_>, to: Variable<'_>) -> Step<()> {
        Self::load(call, to)
    }
}
