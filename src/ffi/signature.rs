//! The C types of a method's parameters, as the host spells them, and their check against the managed ones.

use std::ffi::c_void;

use super::pointers::Fault;
use crate::Error;
use crate::abi::WORD;
use crate::api::convert::{Layout, SpanType, can_be_object, target_of};
use crate::api::invoke::MAX_ARGUMENTS;
use crate::api::link::Step;
use crate::api::members::describe;
use crate::arch::{CSignature, CType};
use crate::loader::{Convention, Method, Primitive, Storage, Type, TypeKind};

/// How deeply structs and arrays may nest in a signature.
const MAX_DEPTH: usize = 32;

/// The types of a C function, as text: `int32(int32, int32)`, or `void({float[3], int32}[], {float[4][4]}*)`.
///
/// | Text | In C | Managed |
/// | --- | --- | --- |
/// | void, bool, float, double | The same | The same |
/// | int8 to uint64, intptr, uintptr | `int8_t` and its kin | That primitive, or an enum of it. uint16 is also `char` |
/// | `{A, B, C[4]}` | A struct with such members | A struct with the same size, and the same numbers at the same offsets |
/// | T* | `T *` | `ref T`, `out T`, `in T`, or the `this` of a struct |
/// | T[] | `rgctx_span` | `Span<T>` or `ReadOnlySpan<T>` |
/// | object | `rgctx_object *` | Any class, or a value in a box. Whoever gets one as a result frees it |
/// | object* | `rgctx_object **` | `ref` or `out` of that. The caller frees the handle that it put there, and any other that it finds there afterwards. A variable for `out` need not be initialised |
/// | value | `rgctx_value` | A string, or whatever else that holds. The library only borrows one that you return |
/// | data | `void *` | In a function of yours: an object, of which it gets the data |
///
/// An instance method has `this` first. Nothing is copied for a pointer or a span, so keep neither after the call.
pub type rgctx_signature = super::pointers::rgctx_text;

/// Elements that lie one after another.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct rgctx_span {
    pub start: *mut c_void,
    /// The number of elements.
    pub length: usize,
}

/// How C has an argument or a result.
pub enum Passing {
    Void,
    Plain(Layout),
    Pointer(Layout),
    Span(Layout),
    Object,
    ObjectPointer,
    Value,
    Data,
}

pub struct Signature {
    pub parameters: Vec<Passing>,
    pub result: Passing,
}

impl Passing {
    fn c_type(&self) -> CType {
        let sequence =
            |parts: &[Primitive]| Layout::in_sequence(parts.iter().map(|&it| Layout::number(it)).collect());
        match self {
            Passing::Void => CType::Void,
            Passing::Plain(layout) => layout.c_type(),
            Passing::Span(_) => sequence(&[Primitive::U; 2]).c_type(),
            Passing::Value => sequence(&[Primitive::U4, Primitive::U, Primitive::I8]).c_type(),
            Passing::Pointer(_) | Passing::Object | Passing::ObjectPointer | Passing::Data => {
                CType::Unsigned(WORD)
            }
        }
    }

    pub fn size(&self) -> usize {
        self.c_type().size()
    }

    fn check(&self, ty: Type) -> Result<(), String> {
        let is_not = |what: &str| format!("'{}' is not {what}", ty.short_name());
        let require = |holds: bool, what: &str| if holds { Ok(()) } else { Err(is_not(what)) };
        match (self, ty.kind) {
            (Passing::Void, _) => require(ty.storage == Storage::Void, "void"),
            (Passing::Plain(layout), _) => layout.check(ty),
            (Passing::Pointer(layout), TypeKind::ByRef(target) | TypeKind::Pointer(target)) => {
                layout.check(target)
            }
            (Passing::Pointer(_), _) => Err(is_not("a reference to a variable")),
            (Passing::Span(layout), _) => {
                layout.check(SpanType::of(ty).ok_or_else(|| is_not("a span"))?.element)
            }
            (Passing::Object | Passing::Value, _) => require(can_be_object(ty), "an object or a value"),
            (Passing::ObjectPointer, _) => {
                require(target_of(ty).is_some_and(can_be_object), "a reference to a variable")
            }
            (Passing::Data, _) => require(ty.is_reference(), "a class"),
        }
    }
}

impl Signature {
    pub fn parse(text: &str) -> Result<Self, Fault> {
        let mut reader = Reader(text);
        let signature = reader.signature().filter(|_| reader.0.trim().is_empty());
        signature.ok_or_else(|| {
            Fault::Text(format!("The signature \"{text}\" is not valid before \"{}\".", reader.0))
        })
    }

    /// Fails unless it suits the method. With `has_receiver`, `this` is not among the parameters.
    pub fn check(&self, method: Method, has_receiver: bool) -> Step<()> {
        let misfit =
            |why: String| Error::Mismatch(format!("The signature does not fit {}: {why}.", describe(method)));
        let own = method.signature()?;
        let this = match self.parameters.first() {
            _ if !own.has_this || has_receiver => None,
            Some(Passing::Object | Passing::Value) => Some(method.owner),
            Some(Passing::ObjectPointer) => return Err(misfit("`this` is no `object*`".into()).into()),
            _ => Some(method.this_type()?),
        };
        let types: Vec<_> = this.into_iter().chain(own.params.iter().copied()).collect();
        if types.len() != self.parameters.len() || own.convention != Convention::Managed {
            return Err(misfit(format!("it has {} parameters, with any `this`", types.len())).into());
        }
        let mut pairs = self.parameters.iter().zip(types).chain([(&self.result, own.ret)]);
        Ok(pairs.try_for_each(|(passing, ty)| passing.check(ty)).map_err(misfit)?)
    }

    /// The type of the C function, which ends with a pointer to its status, and may start with one to its data.
    pub fn of_function(&self, has_data: bool) -> Result<CSignature, Fault> {
        let own = self.parameters.iter().map(Passing::c_type);
        let all: Vec<_> =
            has_data.then_some(CType::POINTER).into_iter().chain(own).chain([CType::POINTER]).collect();
        CSignature::new(&all, self.result.c_type())
            .ok_or(Fault::Argument("The values are too large: pass pointers."))
    }
}

/// The text that has not been read.
struct Reader<'a>(&'a str);

impl<'a> Reader<'a> {
    fn takes(&mut self, token: &str) -> bool {
        let rest = self.0.trim_start().strip_prefix(token);
        self.0 = rest.unwrap_or(self.0);
        rest.is_some()
    }

    /// Reads a word, if `meaning` knows it.
    fn word<T>(&mut self, meaning: impl FnOnce(&'a str) -> Option<T>) -> Option<T> {
        let text = self.0.trim_start();
        let (word, rest) =
            text.split_at(text.find(|c: char| !c.is_ascii_alphanumeric()).unwrap_or(text.len()));
        let meant = meaning(word)?;
        self.0 = rest;
        Some(meant)
    }

    /// One item or more, with commas between and `end` after them.
    fn list<T>(&mut self, end: &str, mut item: impl FnMut(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.takes(",") {
            items.push(item(self)?);
        }
        self.takes(end).then_some(items)
    }

    fn signature(&mut self) -> Option<Signature> {
        use Passing::*;
        let result = self.passing().filter(|it| matches!(it, Void | Plain(_) | Object | Value))?;
        if !self.takes("(") {
            return None;
        }
        let parameter = |reader: &mut Self| reader.passing().filter(|it| !matches!(it, Void));
        let parameters =
            if self.takes(")") || self.takes("void)") { Vec::new() } else { self.list(")", parameter)? };
        (parameters.len() <= MAX_ARGUMENTS).then_some(Signature { parameters, result })
    }

    fn passing(&mut self) -> Option<Passing> {
        let named = self.word(|word| match word {
            "void" => Some(Passing::Void),
            "object" => Some(Passing::Object),
            "value" => Some(Passing::Value),
            "data" => Some(Passing::Data),
            _ => None,
        });
        Some(match named {
            Some(Passing::Object) if self.takes("*") => Passing::ObjectPointer,
            Some(named) => named,
            None => match self.layout(MAX_DEPTH)? {
                layout if self.takes("*") => Passing::Pointer(layout),
                layout if self.takes("[]") => Passing::Span(layout),
                layout => Passing::Plain(layout),
            },
        })
    }

    fn layout(&mut self, depth: usize) -> Option<Layout> {
        if !self.takes("{") {
            return self.word(number).map(Layout::number);
        }
        let depth = depth.checked_sub(1)?;
        let member = |reader: &mut Self| {
            let (mut layout, mut depth) = (reader.layout(depth)?, depth);
            while reader.takes("[") {
                depth = depth.checked_sub(1)?;
                layout = layout.array(reader.word(|word| word.parse().ok().filter(|&count| count != 0))?);
                if !reader.takes("]") {
                    return None;
                }
            }
            Some(layout)
        };
        self.list("}", member).map(Layout::in_sequence).filter(|layout| layout.size() <= i32::MAX as usize)
    }
}

fn number(word: &str) -> Option<Primitive> {
    use Primitive::*;
    match word {
        "float" => Some(R4),
        "double" => Some(R8),
        "intptr" => Some(I),
        "uintptr" => Some(U),
        _ => [Bool, I1, U1, I2, U2, I4, U4, I8, U8].into_iter().find(|kind| kind.keyword() == word),
    }
}
