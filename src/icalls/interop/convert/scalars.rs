//! The values that are one number or one opaque pointer in C.

use super::{Converter, Encoding};
use crate::arch::CType;
use crate::icalls::interop::directive::{Directive, native};
use crate::icalls::interop::{Planned, imports, unsupported};
use crate::icalls::pointer::Pointer;
use crate::loader::{Primitive, Type};
use crate::vm::{Fault, Object, Result, Thread};

/// A value that needs no conversion.
pub struct Same(pub CType);

impl Same {
    pub fn number(primitive: Primitive) -> Self {
        use Primitive::{I, I1, I2, I4, I8, R4, R8};
        let size = primitive.size() as usize;
        Self(match primitive {
            R4 | R8 => CType::Float(size),
            I1 | I2 | I4 | I8 | I => CType::Signed(size),
            _ => CType::Unsigned(size),
        })
    }
}

impl Converter for Same {
    fn c_type(&self) -> CType {
        self.0.clone()
    }

    fn is_blittable(&self) -> bool {
        true
    }

    fn to_native(&self, _: &Thread, managed: Pointer, native: Pointer) -> Result<()> {
        native.write(managed.bytes(self.0.size()));
        Ok(())
    }

    fn to_managed(&self, _: &Thread, native: Pointer, managed: Pointer) -> Result<()> {
        managed.write(native.bytes(self.0.size()));
        Ok(())
    }
}

/// A `bool`, with the bytes that C has for true.
struct Boolean(&'static [u8]);

pub fn boolean(ty: Type, directive: Directive) -> Planned<Box<dyn Converter>> {
    Ok(Box::new(Boolean(match directive.native {
        None | Some(native::BOOL | native::I4 | native::U4) => &[1, 0, 0, 0],
        Some(native::I1 | native::U1) => &[1],
        Some(native::VARIANT_BOOL) => &[0xff, 0xff],
        Some(_) => return unsupported(ty, "its MarshalAs does not suit it"),
    })))
}

impl Converter for Boolean {
    fn c_type(&self) -> CType {
        CType::Signed(self.0.len())
    }

    fn to_native(&self, _: &Thread, managed: Pointer, native: Pointer) -> Result<()> {
        native.write(if managed.get::<u8>() == 0 { &[0; 4][..self.0.len()] } else { self.0 });
        Ok(())
    }

    fn to_managed(&self, thread: &Thread, native: Pointer, managed: Pointer) -> Result<()> {
        managed.set(thread, u8::from(native.bytes(self.0.len()).iter().any(|&byte| byte != 0)));
        Ok(())
    }
}

/// A `char` in one byte, which holds the first 256 code points.
struct NarrowChar;

pub fn character(directive: Directive) -> Box<dyn Converter> {
    match (directive.native, directive.encoding) {
        (Some(native::I1 | native::U1), _) | (None, Encoding::Utf8) => Box::new(NarrowChar),
        _ => Box::new(Same::number(Primitive::Char)),
    }
}

impl Converter for NarrowChar {
    fn c_type(&self) -> CType {
        CType::Unsigned(1)
    }

    fn to_native(&self, thread: &Thread, managed: Pointer, native: Pointer) -> Result<()> {
        native.set(thread, u8::try_from(managed.get::<u16>()).unwrap_or(b'?'));
        Ok(())
    }

    fn to_managed(&self, thread: &Thread, native: Pointer, managed: Pointer) -> Result<()> {
        managed.set(thread, u16::from(native.get::<u8>()));
        Ok(())
    }
}

/// A delegate of this type.
pub struct FunctionPointer(pub Type);

impl Converter for FunctionPointer {
    fn to_native(&self, thread: &Thread, managed: Pointer, native: Pointer) -> Result<()> {
        let delegate: Option<Object> = managed.get();
        native.set(thread, delegate.map_or(Ok(0), |delegate| imports::pointer_for(thread, delegate))?);
        Ok(())
    }

    fn to_managed(&self, thread: &Thread, native: Pointer, managed: Pointer) -> Result<()> {
        let function = native.target().map(|function| imports::delegate_for(thread, function, self.0));
        managed.set(thread, function.transpose()?);
        Ok(())
    }
}

/// A `HandleRef`, with the offset of its handle. The argument keeps the wrapper alive.
pub struct HandleRef(pub usize);

impl Converter for HandleRef {
    fn to_native(&self, thread: &Thread, managed: Pointer, native: Pointer) -> Result<()> {
        native.set(thread, managed.plus(self.0).get::<usize>());
        Ok(())
    }

    fn to_managed(&self, thread: &Thread, _: Pointer, _: Pointer) -> Result<()> {
        Err(thread.throw(Fault::MarshalDirective, "A HandleRef cannot come from unmanaged code."))
    }
}

/// `SafeHandle` or `CriticalHandle`, if the type is or extends one.
pub fn handle_class(ty: Type) -> Planned<Option<Type>> {
    let is = |class: &Type, name| class.is("System.Runtime.InteropServices", name);
    Ok(ty.lineage()?.find(|class| is(class, "SafeHandle") || is(class, "CriticalHandle")))
}

/// A `SafeHandle` or a `CriticalHandle` of this type.
pub struct Handle(pub Type);

impl Handle {
    /// The variable that holds the raw handle, whatever fields the subclasses have.
    fn raw(thread: &Thread, handle: Object) -> Result<Pointer> {
        let class =
            handle_class(handle.ty()).map_err(|refusal| refusal.thrown(thread, Fault::MarshalDirective))?;
        let field = thread.load(handle.start().field::<usize>(class.unwrap_or(handle.ty()), "handle"))?;
        Ok(Pointer::to(field))
    }
}

impl Converter for Handle {
    fn to_native(&self, thread: &Thread, managed: Pointer, native: Pointer) -> Result<()> {
        let handle = managed.get::<Option<Object>>().ok_or_else(|| thread.fault(Fault::ArgumentNull))?;
        native.set(thread, Self::raw(thread, handle)?.get::<usize>());
        Ok(())
    }

    /// A handle that C has not changed keeps its owner. Any other gets a new one.
    fn to_managed(&self, thread: &Thread, native: Pointer, managed: Pointer) -> Result<()> {
        let raw = native.get::<usize>();
        if let Some(owner) = managed.get::<Option<Object>>()
            && Self::raw(thread, owner)?.get::<usize>() == raw
        {
            return Ok(());
        }
        let owner = thread.construct(thread.load(self.0.constructor(&[]))?, &[])?;
        Self::raw(thread, owner)?.set(thread, raw);
        managed.set(thread, Some(owner));
        Ok(())
    }
}
