//! Structs, which convert field by field. So the two sides need not have one layout.

use std::any::TypeId;
use std::cell::RefCell;

use smallvec::SmallVec;

use super::blittable::place_of;
use super::{Check, Fit, Load, Store, Value, Variable};
use crate::api::access::is_visible;
use crate::api::link::{Call, Step};
use crate::loader::{Field, Storage, Type};

/// A Rust type that stands for a managed struct, and so is a [`Value`]. As a [`Callback`](crate::Callback) does,
/// its two functions may wait, call into any runtime, or panic. For a struct of numbers alone, derive
/// [`Blittable`](super::Blittable) instead, which is far quicker.
///
/// ```
/// struct Point {
///     x: i32,
///     y: i32,
/// }
///
/// impl rgctx::Struct for Point {
///     type Fields = (i32, i32);
///
///     fn from_fields((x, y): Self::Fields) -> Self {
///         Point { x, y }
///     }
///
///     fn to_fields(&self) -> Self::Fields {
///         (self.x, self.y)
///     }
/// }
/// ```
pub trait Struct: Send + 'static {
    /// A tuple of the managed struct's instance fields, in the order of their declaration.
    type Fields: Value;

    /// The value with these fields.
    fn from_fields(fields: Self::Fields) -> Self;

    /// A copy of the fields.
    fn to_fields(&self) -> Self::Fields;
}

thread_local! {
    /// The pairs whose fit is being worked out. Through an array, a struct may contain itself.
    static FITTING: RefCell<Vec<(TypeId, usize)>> = const { RefCell::new(Vec::new()) };
}

impl<T: Struct> Load for T {
    #[inline(always)]
    fn bytes_of() -> Option<TypeId> {
        T::Fields::bytes_of()
    }

    fn objection(ty: Type) -> Option<String> {
        T::is_blittable().then(|| T::Fields::objection(ty))?
    }

    fn fit(ty: Type) -> Option<Fit> {
        let pair = (TypeId::of::<T>(), ty.address());
        // A thread that is exiting has no list any more, and nothing fits.
        if FITTING.try_with(|fitting| fitting.borrow().contains(&pair)).ok()? {
            return Some(Fit::Exact);
        }
        FITTING.with_borrow_mut(|fitting| fitting.push(pair));
        let fit = T::Fields::fit(ty);
        FITTING.with_borrow_mut(Vec::pop);
        fit
    }

    fn load(call: Call<'_>, from: Variable<'_>) -> Step<Self> {
        if T::is_blittable() {
            // SAFETY: the variable has the bytes of one.
            return Ok(unsafe { place_of::<T>(call, from)?.read_unaligned() });
        }
        // Such a struct may be nested without end.
        call.thread.check_entry()?;
        let fields = T::Fields::load(call, from)?;
        Ok(call.in_host(|| T::from_fields(fields)))
    }
}

impl<T: Struct> Store for T {
    #[inline(always)]
    fn is_blittable() -> bool {
        T::bytes_of() == Some(TypeId::of::<T>())
    }

    fn store(&self, call: Call<'_>, to: Variable<'_>) -> Step<()> {
        if T::is_blittable() {
            // SAFETY: it is `Copy`, and the variable has the bytes of one.
            unsafe { place_of::<T>(call, to)?.write_unaligned(std::ptr::read(self)) };
            return Ok(());
        }
        call.thread.check_entry()?;
        let fields = call.in_host(|| self.to_fields());
        let stored = fields.store(call, to);
        call.discard(fields);
        stored
    }
}

type Fields = SmallVec<[Field; 12]>;

/// The instance fields of a struct that has `count`, all of which the host may use.
fn fields_of(ty: Type, count: usize) -> Option<Fields> {
    let all = ty.def().filter(|_| ty.storage == Storage::Struct)?.fields().ok()?;
    let fields: Fields =
        all.iter().filter(|def| !def.is_static()).map(|def| Field { owner: ty, def }).collect();
    let is_plain = ty.is("System.Collections.Generic", "KeyValuePair`2")
        || fields.iter().all(|field| is_visible(field.def.owner, field.def.flags.bits()));
    (is_plain && fields.len() == count).then_some(fields)
}

pub fn instance_fields(variable: Variable<'_>, count: usize) -> Step<Fields> {
    fields_of(variable.ty(), count).ok_or_else(|| variable.mismatch(&format!("a struct of {count} fields")))
}

/// The fit of the field that fits worst.
pub fn fit_of_struct(ty: Type, checks: &[Check]) -> Option<Fit> {
    fields_of(ty, checks.len())?
        .iter()
        .zip(checks)
        .map(|(field, check)| (check.fit)(field.ty().ok()?))
        .min()?
}
