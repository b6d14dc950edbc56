//! The types that a parameter can have, and how a closure receives an argument of each.
//!
//! Beside the values there are references and spans, which are only lent. A closure must take them for any lifetime,
//! so it cannot keep one.

use std::fmt;
use std::ops::{Deref, DerefMut, Range};

use super::spans::{Span, SpanType};
use super::{Blittable, Fit, Value, Variable};
use crate::api::link::{Call, Step};
use crate::loader::{Type, TypeKind};

/// A `ref` or `out` parameter. A call passes a `&mut T` for it. A closure gets this, which dereferences to a copy of
/// the variable; if the closure writes to it and succeeds, the copy is written back.
///
/// An `out` parameter of a class starts as null, so a closure takes it as a `Ref<Option<T>>`.
///
/// ```
/// # fn example(physics: &rgctx::Type) -> rgctx::Result<()> {
/// use rgctx::Ref;
///
/// let mut speed = 2.0;
/// physics.function::<(Ref<f32>,), ()>("Accelerate")?.call((&mut speed,))?;
/// physics.method("Brake")?.bind(|mut speed: Ref<f32>| *speed /= 2.0)?;
/// # Ok(())
/// # }
/// ```
pub struct Ref<'a, T>(&'a mut Copied<T>);

/// What a [`Ref`] refers to.
pub struct Copied<T> {
    value: T,
    is_written: bool,
}

impl<T> Deref for Ref<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0.value
    }
}

impl<T> DerefMut for Ref<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        self.0.is_written = true;
        &mut self.0.value
    }
}

impl<T: fmt::Debug> fmt::Debug for Ref<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.value.fmt(f)
    }
}

/// The memory that a slice is lent.
pub struct Loan {
    extent: Range<usize>,
    is_exclusive: bool,
}

impl Loan {
    #[inline]
    pub fn conflicts_with(&self, other: &Loan) -> bool {
        (self.is_exclusive || other.is_exclusive)
            && self.extent.start.max(other.extent.start) < self.extent.end.min(other.extent.end)
    }
}

/// What a member of [`Parameters`](super::Parameters) does. Other crates cannot name it.
///
/// Each `unsafe` function takes a variable of a type that fits, or for a value a reference to one.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be the type of a parameter",
    note = "a parameter is a `Value`, a `Ref<T>` for `ref` and `out`, or a slice of `Blittable` elements for a span"
)]
pub trait Parameter: 'static {
    /// What a closure gets.
    type Lent<'a>;
    /// What that may borrow from.
    type Place: Default;
    const IS_VALUE: bool = false;

    fn fit(ty: Type) -> Option<Fit>;

    /// Why it does not fit, if the names of the two types do not tell.
    fn objection(ty: Type) -> Option<String>;

    /// # Safety
    /// See the trait.
    #[inline(always)]
    unsafe fn loan(_: Variable<'_>) -> Option<Loan> {
        None
    }

    /// # Safety
    /// See the trait. The variable outlasts `'a`, and no [`Loan`] conflicts with this one.
    unsafe fn receive<'a>(
        call: Call<'_>,
        from: Variable<'_>,
        place: &'a mut Self::Place,
    ) -> Step<Self::Lent<'a>>;

    /// # Safety
    /// See the trait.
    #[inline(always)]
    unsafe fn give_back(_: Call<'_>, _: Variable<'_>, _: &Self::Place) -> Step<()> {
        Ok(())
    }
}

/// Reads a variable, with no further check if that would only repeat [`Load::fit`](super::Load::fit).
///
/// # Safety
/// `T` fits the variable's type.
#[inline(always)]
pub unsafe fn load_fitting<T: Value>(call: Call<'_>, from: Variable<'_>) -> Step<T> {
    // SAFETY: the caller's promise.
    if T::is_blittable() { Ok(unsafe { T::read_at(from.address()) }) } else { T::load(call, from) }
}

/// The same for writing.
///
/// # Safety
/// `T` fits the variable's type.
#[inline(always)]
pub unsafe fn store_fitting<T: Value>(call: Call<'_>, value: &T, to: Variable<'_>) -> Step<()> {
    if !T::is_blittable() {
        return value.store(call, to);
    }
    // SAFETY: the caller's promise. What is blittable is `Copy`, and has no reference.
    unsafe {
        std::ptr::with_exposed_provenance_mut::<T>(to.address()).write_unaligned(std::ptr::read(value))
    };
    Ok(())
}

/// What a `ref` parameter refers to.
#[inline]
pub fn target_of(ty: Type) -> Option<Type> {
    if let TypeKind::ByRef(target) = ty.kind { Some(target) } else { None }
}

impl<T: Value> Parameter for T {
    type Lent<'a> = T;
    type Place = ();
    const IS_VALUE: bool = true;

    fn fit(ty: Type) -> Option<Fit> {
        T::fit(ty)
    }

    fn objection(ty: Type) -> Option<String> {
        T::objection(target_of(ty).unwrap_or(ty))
    }

    #[inline(always)]
    unsafe fn receive(call: Call<'_>, from: Variable<'_>, _: &mut ()) -> Step<T> {
        // SAFETY: the caller's promise.
        unsafe { load_fitting(call, from.target()?) }
    }
}

impl<T: Value> Parameter for Ref<'static, T> {
    type Lent<'a> = Ref<'a, T>;
    type Place = Option<Copied<T>>;

    fn fit(ty: Type) -> Option<Fit> {
        T::fit(target_of(ty)?)
    }

    fn objection(ty: Type) -> Option<String> {
        T::objection(target_of(ty)?)
    }

    #[inline(always)]
    unsafe fn receive<'a>(
        call: Call<'_>,
        from: Variable<'_>,
        place: &'a mut Self::Place,
    ) -> Step<Ref<'a, T>> {
        // SAFETY: the caller's promise.
        let value = unsafe { load_fitting(call, from.target()?) }?;
        Ok(Ref(place.insert(Copied { value, is_written: false })))
    }

    #[inline(always)]
    unsafe fn give_back(call: Call<'_>, to: Variable<'_>, place: &Self::Place) -> Step<()> {
        match place {
            // SAFETY: the caller's promise.
            Some(Copied { value, is_written: true }) => unsafe { store_fitting(call, value, to.target()?) },
            _ => Ok(()),
        }
    }
}

macro_rules! slices {
    ($([$($mutability:tt)?] $is_exclusive:literal;)*) => {$(
        impl<T: Blittable> Parameter for &'static $($mutability)? [T] {
            type Lent<'a> = &'a $($mutability)? [T];
            type Place = ();

            fn fit(ty: Type) -> Option<Fit> {
                let span = SpanType::of(ty)?;
                let fit = <T as super::Load>::fit(span.element)?;
                match (span.is_writable, $is_exclusive) {
                    (false, true) => None,
                    (true, false) => Some(Fit::Indirect),
                    _ => Some(fit),
                }
            }

            fn objection(ty: Type) -> Option<String> {
                <T as super::Load>::objection(SpanType::of(ty)?.element)
            }

            #[inline(always)]
            unsafe fn loan(from: Variable<'_>) -> Option<Loan> {
                // SAFETY: only a span fits.
                Some(Loan { extent: unsafe { Span::read(from) }.extent::<T>(), is_exclusive: $is_exclusive })
            }

            #[inline(always)]
            unsafe fn receive<'a>(_: Call<'_>, from: Variable<'_>, _: &'a mut ()) -> Step<Self::Lent<'a>> {
                // SAFETY: only a span of such elements fits, and the variable keeps them where they are.
                Ok(unsafe { &$($mutability)? *Span::read(from).slice::<T>()? })
            }
        }
    )*};
}

slices! {
    [] false;
    [mut] true;
}
