//! Objects, strings, arrays, and what may be null.

use super::variable::can_be_object;
use super::{Fit, Load, Span, SpanType, Store, Value, Variable};
use crate::api::link::{Call, Step};
use crate::api::{Error, Object};
use crate::loader::{Loader, Type, TypeKind, known};
use crate::vm;

pub fn not_null<'t>(call: Call<'t>, from: Variable<'_>) -> Step<vm::Object<'t>> {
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

    #[inline]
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

impl<T: Value> Load for Vec<T> {
    fn natural(loader: &'static Loader) -> Option<Type> {
        T::natural(loader)?.vector().ok()
    }

    fn fit(ty: Type) -> Option<Fit> {
        if let Some(element) = element_of(ty) {
            return T::fit(element);
        }
        let span = SpanType::of(ty).filter(|span| !span.is_writable && T::is_blittable())?;
        T::fit(span.element).and(Some(Fit::Indirect))
    }

    fn objection(ty: Type) -> Option<String> {
        T::objection(element_of(ty).or_else(|| Some(SpanType::of(ty)?.element))?)
    }

    fn load(call: Call<'_>, from: Variable<'_>) -> Step<Self> {
        if let Some(SpanType { element, .. }) = SpanType::of(from.ty()).filter(|_| T::is_blittable()) {
            // SAFETY: the variable is such a span, which keeps its elements where they are.
            return unsafe { copy_out(call, element, Span::read(from)) };
        }
        let object = not_null(call, from)?;
        let array = object.as_array().ok_or_else(|| is_not(object, "an array"))?;
        if let Some(first) = array.variable(0).filter(|_| T::is_blittable()) {
            // SAFETY: these are the array's elements, and `first` keeps them where they are.
            return unsafe {
                copy_out(call, first.ty(), Span { start: first.address(), length: array.len() })
            };
        }
        let mut items = with_room(call, array.len())?;
        for index in 0..array.len() {
            items.push(T::load(call, Variable::element(array, index)?)?);
        }
        Ok(items)
    }
}

fn with_room<T>(call: Call<'_>, count: usize) -> Step<Vec<T>> {
    let mut items = Vec::new();
    items.try_reserve_exact(count).map_err(|_| call.thread.out_of_memory())?;
    Ok(items)
}

/// # Safety
/// `T` is blittable, and the span is of variables of type `element`.
unsafe fn copy_out<T: Value>(call: Call<'_>, element: Type, span: Span) -> Step<Vec<T>> {
    let mut items = with_room(call, span.length)?;
    if span.length != 0 {
        // SAFETY: the caller's promise. To load the first checks the type of all.
        unsafe {
            items.push(T::load(call, Variable::at(element, span.start))?);
            items.extend((1..span.length).map(|index| T::read_at(span.start + index * size_of::<T>())));
        }
    }
    Ok(items)
}

impl<'t> Call<'t> {
    pub(crate) fn new_array<T: Store>(self, element: Type, items: &[T]) -> Step<vm::Object<'t>> {
        let array = self.thread.new_vector(element, items.len())?;
        for (index, item) in items.iter().enumerate() {
            let variable = Variable::element(array, index)?;
            item.store(self, variable)?;
            if T::is_blittable() {
                let start = std::ptr::with_exposed_provenance_mut::<u8>(variable.address());
                // SAFETY: the first has shown that the array's elements have the bytes of these.
                unsafe { start.copy_from_nonoverlapping(items.as_ptr().cast(), size_of_val(items)) };
                break;
            }
        }
        Ok(*array)
    }
}

impl<T: Store> Store for [T] {
    fn store(&self, call: Call<'_>, to: Variable<'_>) -> Step<()> {
        let element = element_of(to.ty()).ok_or_else(|| to.mismatch("a Vec"))?;
        to.set_object(call, Some(call.new_array(element, self)?))
    }

    #[inline(always)]
    fn as_span(&self) -> Option<Span> {
        T::is_blittable().then(|| Span::of(self))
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

            #[inline]
            fn as_span(&self) -> Option<Span> {
                <$target>::as_span(self)
            }

            #[inline]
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

    #[inline]
    fn as_span(&self) -> Option<Span> {
        self[..].as_span()
    }
}
