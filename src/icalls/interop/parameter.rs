//! What happens to one argument before and after a call, in either direction.
//!
//! Throughout, `managed` points to the argument as managed code has it, and `native` to the argument as C has it.

use super::convert::{
    Converter, Elements, Encoding, Handle, Position, Structure, converter, handle_class, is_any_delegate,
};
use super::directive::{Directive, native};
use super::{Planned, unsupported};
use crate::arch::CType;
use crate::icalls::pointer::{Pointer, allocate};
use crate::loader::{Storage, Type, TypeKind};
use crate::vm::{Array, Fault, Object, Result, Str, Thread};

pub enum Parameter {
    /// C gets a converted copy.
    Value(Box<dyn Converter>),
    /// A `SafeHandle`, which cannot be closed during the call. The type is that class itself.
    Lent(Handle, Type),
    Buffer(Buffer),
    Builder(Builder),
}

impl Parameter {
    pub fn new(ty: Type, directive: Directive) -> Planned<Self> {
        let position = Position::Argument;
        let value = || converter(ty, directive, position).map(Self::Value);
        let buffer = |source, elements| Ok(Self::Buffer(Buffer::new(source, elements, directive)));
        match (ty.kind, ty.storage) {
            _ if directive.native == Some(native::CUSTOM) || ty == ty.loader.basics().string => value(),
            (TypeKind::ByRef(target), _) => {
                buffer(Source::Variable, Elements::new(target, directive, position)?)
            }
            (TypeKind::Vector(element) | TypeKind::Array(element, _), _) => {
                buffer(Source::Array, Elements::new(element, directive.of_elements(), position)?)
            }
            (_, Storage::Struct) if directive.native == Some(native::STRUCT_POINTER) => {
                buffer(Source::Argument, Elements::new(ty, directive, position)?)
            }
            _ if !ty.is_reference() || is_any_delegate(ty)? => value(),
            _ if ty.is("System.Text", "StringBuilder") => Ok(Self::Builder(Builder {
                encoding: Encoding::of(ty, directive)?,
                flow: Flow::of(directive, true),
            })),
            _ => match handle_class(ty)? {
                Some(class) if class.is("System.Runtime.InteropServices", "SafeHandle") => {
                    Ok(Self::Lent(Handle(ty), class))
                }
                Some(_) => value(),
                None => buffer(
                    Source::Object,
                    Elements::converted_by(ty, Box::new(Structure::of(ty, position)?))?,
                ),
            },
        }
    }

    pub fn c_type(&self) -> CType {
        if let Self::Value(converter) = self { converter.c_type() } else { CType::POINTER }
    }

    /// Makes the argument for C. If this succeeds, [`Parameter::release`] must follow.
    pub fn prepare(&self, thread: &Thread, managed: Pointer, native: Pointer) -> Result<()> {
        match self {
            Self::Value(converter) => {
                converter.to_native(thread, managed, native).inspect_err(|_| converter.release(native))
            }
            Self::Lent(handle, class) => {
                handle.to_native(thread, managed, native)?;
                let mut succeeded = 0u8;
                let arguments = [managed.get::<usize>(), (&raw mut succeeded).expose_provenance()];
                thread.call(thread.load(class.method("DangerousAddRef", 1))?, &[&arguments[0], &arguments[1]])
            }
            Self::Buffer(buffer) => {
                buffer.prepare(thread, managed, native).inspect_err(|_| buffer.release(managed, native))
            }
            Self::Builder(builder) => builder.prepare(thread, managed, native),
        }
    }

    /// Brings back what C has changed.
    pub fn copy_back(&self, thread: &Thread, managed: Pointer, native: Pointer) -> Result<()> {
        match self {
            Self::Value(_) | Self::Lent(..) => Ok(()),
            Self::Buffer(buffer) => buffer.copy_back(thread, managed, native),
            Self::Builder(builder) => builder.copy_back(thread, managed, native),
        }
    }

    pub fn release(&self, thread: &Thread, managed: Pointer, native: Pointer) -> Result<()> {
        match self {
            Self::Value(converter) => converter.release(native),
            Self::Lent(_, class) => {
                return thread
                    .call(thread.load(class.method("DangerousRelease", 0))?, &[&managed.get::<usize>()]);
            }
            Self::Buffer(buffer) => buffer.release(managed, native),
            Self::Builder(_) => native.free_target(),
        }
        Ok(())
    }

    /// The bytes that a callback needs for the managed argument, and for a variable that it points to.
    pub fn callback_size(&self, ty: Type) -> Planned<usize> {
        match self {
            Self::Value(_) => Ok(ty.size()? as usize),
            Self::Buffer(buffer) if buffer.source == Source::Variable && !buffer.is_shared() => {
                Ok(Buffer::VARIABLE + buffer.elements.managed_size)
            }
            Self::Buffer(buffer)
                if buffer.source != Source::Array || matches!(ty.kind, TypeKind::Vector(_)) =>
            {
                Ok(ty.size()? as usize)
            }
            _ => unsupported(ty, "a callback cannot take one"),
        }
    }

    /// In a callback, makes the managed argument. `integer` gives the value of another parameter.
    pub fn receive(
        &self,
        thread: &Thread,
        native: Pointer,
        managed: Pointer,
        integer: impl Fn(usize) -> usize,
    ) -> Result<()> {
        match self {
            Self::Value(converter) => converter.to_managed(thread, native, managed),
            Self::Buffer(buffer) => buffer.receive(thread, native, managed, integer),
            Self::Lent(..) | Self::Builder(_) => Ok(()),
        }
    }

    /// In a callback, hands over what managed code has changed.
    pub fn reply(&self, thread: &Thread, managed: Pointer, native: Pointer) -> Result<()> {
        if let Self::Buffer(buffer) = self { buffer.reply(thread, managed, native) } else { Ok(()) }
    }
}

/// The directions in which a copy is made.
#[derive(Clone, Copy)]
struct Flow {
    inward: bool,
    outward: bool,
}

impl Flow {
    fn of(directive: Directive, is_out_by_default: bool) -> Self {
        let outward = directive.is_out || !directive.is_in && is_out_by_default;
        Self { inward: directive.is_in || !directive.is_out, outward }
    }
}

/// Where the managed side of a [`Buffer`] is.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Source {
    /// In the variable that a `ref` or an `out` points to.
    Variable,
    /// In the argument, which is marked `LPStruct`.
    Argument,
    Object,
    Array,
}

/// C gets a pointer: to the managed values themselves if they are blittable, else to a converted copy.
pub struct Buffer {
    source: Source,
    elements: Elements,
    flow: Flow,
    directive: Directive,
}

impl Buffer {
    /// In a callback, the distance from a `ref` argument to the variable that stands in for C's.
    const VARIABLE: usize = size_of::<u64>();

    fn new(source: Source, elements: Elements, directive: Directive) -> Self {
        // A callback gets a copy of a blittable object, which acts as if it were shared.
        let is_out =
            source == Source::Variable || source == Source::Object && elements.converter.is_blittable();
        Self { source, elements, flow: Flow::of(directive, is_out), directive }
    }

    fn is_shared(&self) -> bool {
        self.elements.converter.is_blittable()
    }

    /// The first managed value and the number of them, unless the argument is null.
    fn values(&self, managed: Pointer) -> Option<(Pointer, usize)> {
        match self.source {
            Source::Variable => managed.target().map(|variable| (variable, 1)),
            Source::Argument => Some((managed, 1)),
            Source::Object => managed.get::<Option<Object>>().map(|object| (Pointer::to(object.value()), 1)),
            Source::Array => {
                managed.get::<Option<Array>>().map(|array| (Pointer::to_elements(array), array.len()))
            }
        }
    }

    fn prepare(&self, thread: &Thread, managed: Pointer, native: Pointer) -> Result<()> {
        let Some((values, count)) = self.values(managed) else { return Ok(()) };
        if self.is_shared() {
            native.set(thread, values.address());
            return Ok(());
        }
        let copy = allocate(thread, count.saturating_mul(self.elements.native_size))?;
        native.set(thread, copy.address());
        if self.flow.inward { self.elements.to_native(thread, values, copy, count) } else { Ok(()) }
    }

    fn copy_back(&self, thread: &Thread, managed: Pointer, native: Pointer) -> Result<()> {
        let both =
            self.values(managed).zip(native.target()).filter(|_| self.flow.outward && !self.is_shared());
        let Some(((values, count), copy)) = both else { return Ok(()) };
        if !self.flow.inward && self.source == Source::Variable {
            // What an `out` variable held has no say in what it gets.
            thread.unbox_into(self.elements.ty, None, values.as_variable())?;
        }
        self.elements.to_managed(thread, copy, values, count)
    }

    fn release(&self, managed: Pointer, native: Pointer) {
        if let Some(((_, count), copy)) =
            self.values(managed).zip(native.target()).filter(|_| !self.is_shared())
        {
            self.elements.release(copy, count);
            native.free_target();
        }
    }

    fn receive(
        &self,
        thread: &Thread,
        native: Pointer,
        managed: Pointer,
        integer: impl Fn(usize) -> usize,
    ) -> Result<()> {
        let Some(original) = native.target() else { return Ok(()) };
        match self.source {
            Source::Variable if self.is_shared() => {
                managed.set(thread, original.address());
                return Ok(());
            }
            Source::Variable => managed.set(thread, managed.plus(Self::VARIABLE).address()),
            Source::Argument => {}
            Source::Object => managed.set(thread, Some(thread.new_object(self.elements.ty)?)),
            Source::Array => {
                let Directive { count, count_param, .. } = self.directive;
                let count = count_param.map_or(count.max(1), |param| integer(param).saturating_add(count));
                managed.set(thread, Some(thread.new_vector(self.elements.ty, count)?));
            }
        }
        let values = self.values(managed).filter(|_| self.flow.inward);
        values.map_or(Ok(()), |(values, count)| self.elements.to_managed(thread, original, values, count))
    }

    fn reply(&self, thread: &Thread, managed: Pointer, native: Pointer) -> Result<()> {
        let is_copy = self.source != Source::Variable || !self.is_shared();
        let both = self.values(managed).zip(native.target()).filter(|_| self.flow.outward && is_copy);
        both.map_or(Ok(()), |((values, count), original)| {
            self.elements.to_native(thread, values, original, count)
        })
    }
}

/// A `StringBuilder`. C gets room for its capacity and a NUL.
pub struct Builder {
    encoding: Encoding,
    flow: Flow,
}

impl Builder {
    fn prepare(&self, thread: &Thread, managed: Pointer, native: Pointer) -> Result<()> {
        /// The most bytes that either encoding needs for one `char`.
        const WIDEST: usize = 3;
        let Some(builder) = managed.get::<Option<Object>>() else { return Ok(()) };
        let method = |name| thread.load(builder.ty().method(name, 0));
        let text: Str = thread.call_on(method("ToString")?, builder, &[])?;
        let capacity: u32 = thread.call_on(method("get_Capacity")?, builder, &[])?;
        let room = allocate(thread, (text.chars().len().max(capacity as usize) + 2).saturating_mul(WIDEST))?;
        if self.flow.inward {
            room.write(&self.encoding.encode(text.chars()));
        }
        native.set(thread, room.address());
        Ok(())
    }

    fn copy_back(&self, thread: &Thread, managed: Pointer, native: Pointer) -> Result<()> {
        let Some(builder) = managed.get::<Option<Object>>().filter(|_| self.flow.outward) else {
            return Ok(());
        };
        let string = thread.vm.loader.basics().string;
        let append =
            builder.ty().find_method("Append", |def| def.signature().is_ok_and(|s| s.params[..] == [string]));
        let append = thread.load(append)?.ok_or_else(|| thread.fault(Fault::MissingMethod))?;
        let text = self.encoding.read(thread, native.target())?;
        thread.call_on::<()>(thread.load(builder.ty().method("set_Length", 1))?, builder, &[&0])?;
        thread.call_on::<Object>(append, builder, &[&text]).map(drop)
    }
}
