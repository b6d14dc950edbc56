//! Values whose kinds are known only at run time.

use std::collections::BTreeMap;
use std::ffi::{CStr, c_char};
use std::mem::MaybeUninit;

use parking_lot::Mutex;

use super::handles::rgctx_object;
use super::pointers::{Fault, required, rgctx_text, slice};
use crate::Object;
use crate::api::convert::{Fit, Load, Store, Variable};
use crate::api::link::{Call, Step};
use crate::loader::{Primitive, Storage, Type};

/// The length of each string that C has been given and that has a NUL in it, by its address. The `length` of a value alone
/// cannot be trusted: C may make one of that kind without setting it.
static WITH_NULS: Mutex<BTreeMap<usize, usize>> = Mutex::new(BTreeMap::new());

/// What an `rgctx_value` holds.
#[derive(Clone, Copy)]
#[repr(C)]
pub enum rgctx_kind {
    /// Null, or the result of a `void` method.
    Null = 0,
    /// Any integer, enum, `bool` or `char`. It must be in the type's range; a `ulong` is given by its bits.
    Integer = 1,
    /// A `float` or a `double`.
    Real = 2,
    /// UTF-8. One that you make ends at its first NUL. One that the library has made has its `length`, and is passed on whole.
    String = 3,
    /// Any other object, or a struct in a box.
    Object = 4,
    /// Only for an argument: UTF-8 of a given length, which may have NULs in it and needs none after it.
    SizedString = 5,
}

/// The member for each `rgctx_kind`.
#[repr(C)]
pub union rgctx_payload {
    integer: i64,
    real: f64,
    string: *const c_char,
    object: *mut rgctx_object,
}

/// An argument, which the library only borrows, or a result, which you release with `rgctx_value_clear`.
#[repr(C)]
pub struct rgctx_value {
    /// An `rgctx_kind`.
    kind: u32,
    /// The bytes of a sized string, or of a result that is a string, without the NUL after that. Otherwise unused.
    length: usize,
    of: rgctx_payload,
}

/// An `rgctx_value` that owns its contents.
#[derive(Default)]
pub enum Dynamic {
    #[default]
    Null,
    Integer(i64),
    Real(f64),
    String(String),
    Object(Object),
}

impl rgctx_value {
    fn is(&self, kind: rgctx_kind) -> bool {
        self.kind == kind as u32
    }

    /// Whether it is a string of the library's with a NUL in it.
    ///
    /// # Safety
    /// It is of the kind `String`.
    unsafe fn has_nuls(&self) -> bool {
        // SAFETY: the caller's promise. Such a string ends in a NUL.
        unsafe {
            let start = self.of.string;
            !start.is_null()
                && CStr::from_ptr(start).count_bytes() < self.length
                && WITH_NULS.lock().get(&start.addr()) == Some(&self.length)
        }
    }

    pub fn read(&self) -> Result<Dynamic, Fault> {
        // SAFETY: only C and `from` make a value. Its kind says which member is set, and a pointer there is valid.
        Ok(unsafe {
            match self {
                _ if self.is(rgctx_kind::Null) => Dynamic::Null,
                _ if self.is(rgctx_kind::Integer) => Dynamic::Integer(self.of.integer),
                _ if self.is(rgctx_kind::Real) => Dynamic::Real(self.of.real),
                _ if self.is(rgctx_kind::String) && !self.has_nuls() => {
                    Dynamic::String(rgctx_text::new(self.of.string).get()?.into())
                }
                _ if self.is(rgctx_kind::String) || self.is(rgctx_kind::SizedString) => {
                    let text = str::from_utf8(slice(self.of.string.cast::<u8>(), self.length)?);
                    Dynamic::String(text.map_err(|_| Fault::Argument("A string is not UTF-8."))?.into())
                }
                _ if self.is(rgctx_kind::Object) => {
                    self.of.object.as_ref().map_or(Dynamic::Null, |object| Dynamic::Object(object.0.clone()))
                }
                _ => return Err(Fault::Argument("A value has no known kind.")),
            }
        })
    }

    /// # Safety
    /// Unless it is null, the pointer is to `count` values.
    pub unsafe fn read_all(start: *const Self, count: usize) -> Result<Vec<Dynamic>, Fault> {
        // SAFETY: the caller's promise.
        unsafe { slice(start, count) }?.iter().map(Self::read).collect()
    }
}

impl From<Dynamic> for rgctx_value {
    fn from(value: Dynamic) -> Self {
        let length = if let Dynamic::String(text) = &value { text.len() } else { 0 };
        let (kind, of) = match value {
            Dynamic::Null => (rgctx_kind::Null, rgctx_payload { integer: 0 }),
            Dynamic::Integer(integer) => (rgctx_kind::Integer, rgctx_payload { integer }),
            Dynamic::Real(real) => (rgctx_kind::Real, rgctx_payload { real }),
            Dynamic::String(text) => {
                let has_nuls = text.contains('\0');
                let string = Box::into_raw((text + "\0").into_boxed_str()).cast::<c_char>();
                if has_nuls {
                    WITH_NULS.lock().insert(string.addr(), length);
                }
                (rgctx_kind::String, rgctx_payload { string })
            }
            Dynamic::Object(object) => {
                (rgctx_kind::Object, rgctx_payload { object: Box::into_raw(Box::new(rgctx_object(object))) })
            }
        };
        Self { kind: kind as u32, length, of }
    }
}

impl Dynamic {
    /// Hands it to C.
    pub fn give(self, to: Option<&mut MaybeUninit<rgctx_value>>) -> Result<(), Fault> {
        required(to)?.write(self.into());
        Ok(())
    }
}

/// Releases what a result holds, and makes it null. The value must have come from the library.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rgctx_value_clear(value: Option<&mut rgctx_value>) {
    let Some(value) = value.map(|value| std::mem::replace(value, Dynamic::Null.into())) else { return };
    // SAFETY: the pointers came from boxes, above.
    unsafe {
        if value.is(rgctx_kind::String) {
            if value.has_nuls() {
                WITH_NULS.lock().remove(&value.of.string.addr());
            }
            drop(Box::from_raw(std::ptr::slice_from_raw_parts_mut(
                value.of.string.cast_mut(),
                value.length + 1,
            )));
        } else if value.is(rgctx_kind::Object) {
            drop(Box::from_raw(value.of.object));
        }
    }
}

/// Evaluates `$body` with `$T` as the Rust type of an integer primitive, and otherwise `$other`.
macro_rules! with_integer {
    ($storage:expr, $T:ident => $body:expr, $other:expr) => {
        with_integer!($storage, $T, $body, $other, I1 i8, U1 u8, I2 i16, U2 u16, Char u16, I4 i32, U4 u32, I8 i64,
            I isize, U usize)
    };
    ($storage:expr, $T:ident, $body:expr, $other:expr, $($primitive:ident $name:ty),*) => {
        match $storage {
            $(Storage::Primitive(Primitive::$primitive) => {
                type $T = $name;
                $body
            })*
            _ => $other,
        }
    };
}

impl Load for Dynamic {
    fn fit(_: Type) -> Option<Fit> {
        Some(Fit::Loose)
    }

    fn load(call: Call<'_>, from: Variable<'_>) -> Step<Self> {
        Ok(match from.ty().storage {
            Storage::Void => Dynamic::Null,
            Storage::Primitive(Primitive::Bool) => Dynamic::Integer(bool::load(call, from)?.into()),
            Storage::Primitive(Primitive::U8) => Dynamic::Integer(u64::load(call, from)?.cast_signed()),
            Storage::Primitive(Primitive::R4) => Dynamic::Real(f32::load(call, from)?.into()),
            Storage::Primitive(Primitive::R8) => Dynamic::Real(f64::load(call, from)?),
            storage => {
                with_integer!(storage, T => Dynamic::Integer(T::load(call, from)? as _), load_object(call, from)?)
            }
        })
    }
}

fn load_object(call: Call<'_>, from: Variable<'_>) -> Step<Dynamic> {
    if from.ty().nullable_value().is_some() {
        return Ok(Option::load(call, from)?.unwrap_or_default());
    }
    let Some(object) = from.object(call)? else { return Ok(Dynamic::Null) };
    object
        .as_str()
        .map_or_else(|| call.root(object).map(Dynamic::Object), |text| Ok(Dynamic::String(text.to_string())))
}

impl Store for Dynamic {
    fn store(&self, call: Call<'_>, to: Variable<'_>) -> Step<()> {
        match (self, to.ty().storage) {
            (Dynamic::Null, Storage::Void) => Ok(()),
            (Dynamic::Null, _) => to.set_object(call, None),
            (Dynamic::String(text), _) => text.store(call, to),
            (Dynamic::Object(object), _) => object.store(call, to),
            _ if to.ty().nullable_value().is_some() => Some(self).store(call, to),
            (&Dynamic::Real(real), Storage::Primitive(Primitive::R4)) => (real as f32).store(call, to),
            (Dynamic::Real(real), _) => real.store(call, to),
            (Dynamic::Integer(integer), Storage::Primitive(Primitive::Bool)) => {
                (*integer != 0).store(call, to)
            }
            (Dynamic::Integer(integer), Storage::Primitive(Primitive::U8)) => {
                integer.cast_unsigned().store(call, to)
            }
            (&Dynamic::Integer(integer), storage) => {
                let misfit = || to.mismatch(&format!("the integer {integer}"));
                with_integer!(storage, T => narrow::<T>(integer).ok_or_else(misfit)?.store(call, to), Err(misfit()))
            }
        }
    }

    fn as_object(&self) -> Option<&Object> {
        if let Dynamic::Object(object) = self { Some(object) } else { None }
    }
}

impl Store for &Dynamic {
    fn store(&self, call: Call<'_>, to: Variable<'_>) -> Step<()> {
        Dynamic::store(self, call, to)
    }
}

fn narrow<T: TryFrom<i64>>(integer: i64) -> Option<T> {
    T::try_from(integer).ok()
}
