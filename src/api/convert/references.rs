//! Objects, strings, arrays, and what may be null.

use super::variable::can_be_object;
use super::{Fit, Load, Store, Variable};
use crate::api::link::{Call, Step};
use crate::api::{Error, Object};
use crate::loader::{Loader, Type, TypeKind, known};
use crate::vm;

fn not_null<'t>(call: Call<'t>, from: Variable<'_>) -> Step<vm::Object<'t>> {
    let null = || Error::Mismatch(format!("The '{}' is null, which only an Option can hold.", from.ty()));
    Ok(from.object(call)?.ok_or_else(null)?)
}

fn is_not(object: vm::Object, wanted: &str) -> Error {
    Error::Mismatch(format!("A '{}' is not {wanted}.", object.ty().short_name()))
}

impl Load for Object {
    fn natural(loader: &'static Loader) -> Option<Type> {
        Some(loader.basics().object)
    }

    fn fit(ty: Type) -> Option<Fit> {
        let basics = ty.loader.basics();
        can_be_object(ty).then(|| match ty {
            _ if ty == basics.object => Fit::Exact,
            _ if ty == basics.string || ty.is_value_type() => Fit::Indirect,
            _ => Fit::Loose,
        })
    }

    fn load(call: Call<'_>, from: Variable<'_>) -> Step<Self> {
        call.root(not_null(call, from)?)
    }
}

impl Store for Object {
    fn store(&self, call: Call<'_>, to: Variable<'_>) -> Step<()> {
        to.set_object(call, Some(call.object(self)?))
    }

    fn as_object(&self) -> Option<&Object> {
        Some(self)
    }
}

impl Load for String {
    fn natural(loader: &'static Loader) -> Option<Type> {
        Some(loader.basics().string)
    }

    fn fit(ty: Type) -> Option<Fit> {
        let string = ty.loader.basics().string;
        if ty == string { Some(Fit::Exact) } else { string.is_subtype_of(ty).ok()?.then_some(Fit::Loose) }
    }

    fn load(call: Call<'_>, from: Variable<'_>) -> Step<Self> {
        let object = not_null(call, from)?;
        Ok(String::from_utf16_lossy(object.as_str().ok_or_else(|| is_not(object, "a string"))?.chars()))
    }
}

impl Store for str {
    fn store(&self, call: Call<'_>, to: Variable<'_>) -> Step<()> {
        to.set_object(call, Some(*call.thread.new_string(self)?))
    }
}

fn element_of(ty: Type) -> Option<Type> {
    if let TypeKind::Vector(element) = ty.kind { Some(element) } else { None }
}

impl<T: Load> Load for Vec<T> {
    fn natural(loader: &'static Loader) -> Option<Type> {
        T::natural(loader)?.vector().ok()
    }

    fn fit(ty: Type) -> Option<Fit> {
        T::fit(element_of(ty)?)
    }

    fn load(call: Call<'_>, from: Variable<'_>) -> Step<Self> {
        let object = not_null(call, from)?;
        let array = object.as_array().ok_or_else(|| is_not(object, "an array"))?;
        let mut items = Vec::new();
        items.try_reserve_exact(array.len()).map_err(|_| call.thread.out_of_memory())?;
        for index in 0..array.len() {
            items.push(T::load(call, Variable::element(array, index)?)?);
        }
        Ok(items)
    }
}

impl<'t> Call<'t> {
    pub(crate) fn new_array(self, element: Type, items: &[impl Store]) -> Step<vm::Object<'t>> {
        let array = self.thread.new_vector(element, items.len())?;
        for (index, item) in items.iter().enumerate() {
            item.store(self, Variable::element(array, index)?)?;
        }
        Ok(*array)
    }
}

impl<T: Store> Store for [T] {
    fn store(&self, call: Call<'_>, to: Variable<'_>) -> Step<()> {
        let element = element_of(to.ty()).ok_or_else(|| to.mismatch("a Vec"))?;
        to.set_object(call, Some(call.new_array(element, self)?))
    }
}

/// The flag and the value of a `Nullable<T>`.
fn nullable_parts(variable: Variable<'_>) -> Step<Option<[Variable<'_>; 2]>> {
    let Some(nullable) = variable.ty().as_nullable() else { return Ok(None) };
    Ok(Some([variable.field(nullable.flag_field()?)?, variable.field(nullable.value_field()?)?]))
}

impl<T: Load> Load for Option<T> {
    fn natural(loader: &'static Loader) -> Option<Type> {
        let ty = T::natural(loader)?;
        if ty.is_reference() {
            return Some(ty);
        }
        known::Nullable.instantiate(loader, &[ty]).ok()
    }

    fn fit(ty: Type) -> Option<Fit> {
        T::fit(ty.nullable_value().or(ty.is_reference().then_some(ty))?)
    }

    fn load(call: Call<'_>, from: Variable<'_>) -> Step<Self> {
        let value = match nullable_parts(from)? {
            Some([has_value, value]) => bool::load(call, has_value)?.then_some(value),
            None if from.is_nullable() => from.object(call)?.map(|_| from),
            None => Some(from),
        };
        value.map(|value| T::load(call, value)).transpose()
    }
}

impl<T: Store> Store for Option<T> {
    fn store(&self, call: Call<'_>, to: Variable<'_>) -> Step<()> {
        match (self, nullable_parts(to)?) {
            (None, _) => to.set_object(call, None),
            (Some(item), None) => item.store(call, to),
            (Some(item), Some([has_value, value])) => {
                item.store(call, value).and_then(|()| true.store(call, has_value))
            }
        }
    }

    fn as_object(&self) -> Option<&Object> {
        self.as_ref()?.as_object()
    }
}

/// Implements `Store` for types that lend out one that has it.
macro_rules! store_as {
    ($([$($generics:tt)*] $name:ty => $target:ty;)*) => {$(
        impl<$($generics)*> Store for $name {
            fn store(&self, call: Call<'_>, to: Variable<'_>) -> Step<()> {
                <$target>::store(self, call, to)
            }

            fn as_object(&self) -> Option<&Object> {
                <$target>::as_object(self)
            }
        }
    )*};
}

store_as! {
    [] &Object => Object;
    [] String => str;
    [] &String => str;
    [] &str => str;
    [T: Store] Vec<T> => [T];
    [T: Store] &Vec<T> => [T];
    [T: Store] &[T] => [T];
}

impl<T: Store, const N: usize> Store for &[T; N] {
    fn store(&self, call: Call<'_>, to: Variable<'_>) -> Step<()> {
        self[..].store(call, to)
    }
}
