//! `newobj`, and typed references.

use crate::abi::Trap;
use crate::abi::object::{ALIGNMENT, INLINE_ALLOCATION_LIMIT};
use crate::ir::{Cond, Op, Ty, Value};
use crate::jit::Service;
use crate::jit::convention::Repr;
use crate::jit::import::body::operands::argument_types;
use crate::jit::import::errors::invalid;
use crate::jit::import::importer::Importer;
use crate::jit::import::state::item::{Item, KnownClass};
use crate::loader::description::ReferencePart;
use crate::loader::queries::{has_finalizer, instance_size};
use crate::loader::{ArrayMethod, LoadError, LoadErrorKind, Member, Method, Result, Storage, Type};
use crate::metadata::Token;
use crate::sharing::SlotKey;

impl Importer<'_> {
    /// A zeroed object or box.
    pub fn allocate(&mut self, ty: Type) -> Result<Value> {
        if ty.lacks_layout() {
            let vtable = self.vtable(ty)?;
            return Ok(self.ir.service_value(Service::NewObject, &[vtable], Ty::WORD));
        }
        let size = instance_size(ty)?.next_multiple_of(ALIGNMENT as u32);
        let vtable = self.vtable(ty)?;
        Ok(if size as usize > INLINE_ALLOCATION_LIMIT || has_finalizer(ty)? {
            self.ir.service_value(Service::NewObject, &[vtable], Ty::WORD)
        } else {
            self.ir.value(Op::New { vtable, size }, Ty::WORD)
        })
    }

    pub fn new_object(&mut self, token: Token) -> Result<()> {
        match self.cursor.member(token)? {
            Member::ArrayMethod(ty, ArrayMethod::New(count)) => self.new_array(ty, count),
            Member::Method(constructor) => self.construct(constructor),
            Member::VarArgCall(constructor, site) => {
                self.pack_further_arguments(site)?;
                self.construct(constructor)
            }
            _ => Err(invalid("the token names no constructor")),
        }
    }

    /// Replaces a constructor's arguments with a new instance.
    pub fn construct(&mut self, constructor: Method) -> Result<()> {
        let (ty, signature) = (constructor.owner, constructor.signature()?);
        if constructor.def.name != ".ctor" || !signature.has_this || signature.ret.storage != Storage::Void {
            return Err(invalid(format!("'{constructor}' is no constructor")));
        } else if ty == self.basics.string {
            return self.call_direct(constructor.string_factory()?);
        } else if ty.is_abstract() {
            return Err(LoadError::new(LoadErrorKind::InvalidOperation, format!("'{ty}' is abstract.")));
        }
        let count = argument_types(constructor)?.len() - 1;
        let at = if count == 0 { self.stack.len() } else { self.stack.index_under(count - 1)? };
        if ty.is_reference() {
            let (value, is_finalized) = (self.allocate(ty)?, has_finalizer(ty)?);
            let object = Item::Ref(value, KnownClass::Exactly(ty));
            self.stack.insert(at, object.clone());
            if is_finalized {
                self.ir.service(Service::BeginConstruction, &[value]);
            }
            self.call_direct(constructor)?;
            if is_finalized {
                self.ir.service(Service::EndConstruction, &[value]);
            }
            return self.push(object);
        }
        let place = self.ir.temporary(ty.size()?);
        self.ir.clear(&Repr::of(ty)?, place);
        self.stack.insert(at, Item::Address(place));
        self.call_direct(constructor)?;
        let value = Item::borrow(&mut self.ir, place, ty)?;
        self.push(value)
    }

    /// `mkrefany`
    pub fn make_typed_reference(&mut self, ty: Type) -> Result<()> {
        let pointer = self.pop_scalar(Storage::ByRef)?;
        let handle = self.handle(SlotKey::TypeHandle(ty))?;
        let parts = self.compiler.loader.library.typed_reference.iter().map(|part| match part {
            ReferencePart::Type => handle,
            ReferencePart::Pointer => pointer,
        });
        self.push(Item::Struct(self.basics.typed_reference, parts.collect()))
    }

    /// `refanyval`
    pub fn typed_reference_value(&mut self, ty: Type) -> Result<()> {
        let (actual, pointer) = self.pop_typed_reference()?;
        let expected = self.handle(SlotKey::TypeHandle(ty))?;
        self.ir.check(Cond::Ne, actual, expected, Trap::InvalidCast);
        self.push(Item::Pointer(pointer))
    }

    /// `refanytype`
    pub fn typed_reference_type(&mut self) -> Result<()> {
        let (handle, _) = self.pop_typed_reference()?;
        let handle = self.type_handle(handle)?;
        self.push(handle)
    }

    fn pop_typed_reference(&mut self) -> Result<(Value, Value)> {
        let (item, layout) = (self.pop()?, self.compiler.loader.library.typed_reference);
        let position = |wanted| layout.iter().position(|&part| part == wanted);
        match (&item, position(ReferencePart::Type), position(ReferencePart::Pointer)) {
            (Item::Struct(ty, parts), Some(handle), Some(pointer))
                if *ty == self.basics.typed_reference && parts.len() == layout.len() =>
            {
                Ok((parts[handle], parts[pointer]))
            }
            _ => Err(item.mismatch("a typed reference")),
        }
    }
}
