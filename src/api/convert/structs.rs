//! Structs, which convert field by field. So the two sides need not have one layout.

use smallvec::SmallVec;

use super::{Fit, Load, Store, Value, Variable};
use crate::api::link::{Call, Step};
use crate::api::members::is_visible;
use crate::loader::{Field, Storage, Type};

/// A Rust type that stands for a managed struct, and so is a [`Value`].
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

impl<T: Struct> Load for T {
    fn fit(ty: Type) -> Option<Fit> {
        T::Fields::fit(ty)
    }

    fn load(call: Call<'_>, from: Variable<'_>) -> Step<Self> {
        T::Fields::load(call, from).map(T::from_fields)
    }
}

impl<T: Struct> Store for T {
    fn store(&self, call: Call<'_>, to: Variable<'_>) -> Step<()> {
        self.to_fields().store(call, to)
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
pub fn fit_of_struct(ty: Type, fits: &[fn(Type) -> Option<Fit>]) -> Option<Fit> {
    fields_of(ty, fits.len())?.iter().zip(fits).map(|(field, fit)| fit(field.ty().ok()?)).min()?
}
