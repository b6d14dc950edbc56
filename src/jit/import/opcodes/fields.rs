//! Instance and static fields.

use crate::abi::{WORD, thread};
use crate::ir::{Address, Alias, BinaryOp, Cond, Mem, Ty, Value};
use crate::jit::Service;
use crate::jit::convention::Repr;
use crate::jit::import::{Importer, Item, Place, invalid};
use crate::loader::{Field, LoadError, LoadErrorKind, Result, StaticPlace, Storage, Type};
use crate::metadata::Token;
use crate::metadata::cil::Prefixes;
use crate::sharing::SlotKey;

impl Importer<'_> {
    pub fn field(&self, token: Token) -> Result<Field> {
        let field = self.cursor.scope.field(token)?.substitute(self.cursor.method.generics())?;
        field.owner.validate().map(|_| field)
    }

    pub fn load_field(&mut self, field: Field, prefixes: &Prefixes) -> Result<()> {
        let (holder, ty) = (self.pop()?, field.ty()?);
        let place = match holder {
            _ if field.def.is_static() => self.static_place(field)?,
            Item::I64(_) if field.owner.storage == Storage::Struct => self.field_place(&holder, field)?,
            Item::Struct(..) | Item::I32(_) | Item::I64(_) | Item::Float(_)
                if !field.owner.is_reference() =>
            {
                let Item::Struct(owner, values) = self.conform(holder.clone(), field.owner)? else {
                    // The one field of a primitive or an enum is its value.
                    return self.push(holder);
                };
                let item = select_parts(owner, &values, field.offset()? as i32, ty)?;
                return self.push(item);
            }
            Item::Block(..) => self.spill(field.owner, holder)?.plus(field.offset()? as i32),
            _ => self.field_place(&holder, field)?,
        };
        self.push_from(place.with(prefixes), ty)
    }

    pub fn store_field(&mut self, field: Field, prefixes: &Prefixes) -> Result<()> {
        self.note_store(field)?;
        let (value, holder) = (self.pop()?, self.pop()?);
        let place = self.field_place(&holder, field)?;
        self.store(place.with(prefixes), field.ty()?, value)
    }

    pub fn field_address(&mut self, field: Field) -> Result<()> {
        self.note_change(field);
        let item = match self.pop()? {
            // An unmanaged pointer may be null here: that is how programs find a field's offset.
            Item::Native(pointer) if !field.def.is_static() => {
                let offset = self.ir.word(field.offset()? as usize);
                Item::Native(self.ir.binary(BinaryOp::Add, pointer, offset))
            }
            holder => Item::Address(self.field_place(&holder, field)?),
        };
        self.push(item)
    }

    fn field_place(&mut self, holder: &Item, field: Field) -> Result<Place> {
        if field.def.is_static() {
            return self.static_place(field);
        }
        let offset = field.offset()? as i32;
        match *holder {
            Item::Ref(object, class) if field.owner.is_reference() => {
                self.guard(object, class, field.owner)?;
                self.ir.check_not_null(object);
                Ok(Place::new(object, offset, Alias::Field))
            }
            // The address of an object will do, and so will a zero.
            Item::I32(_) | Item::Native(_) if field.owner.is_reference() => {
                Ok(self.dereference(holder)?.plus(offset))
            }
            _ if field.owner.is_reference() => Err(holder.mismatch("an object")),
            _ => Ok(self.dereference(holder)?.plus(offset)),
        }
    }

    pub fn load_static(&mut self, field: Field, prefixes: &Prefixes) -> Result<()> {
        let ty = field.ty()?;
        if !prefixes.volatile
            && let Some(item) = self.final_item(field, ty)
        {
            return self.push(item);
        }
        let place = self.static_place(field)?;
        self.push_from(place.with(prefixes), ty)
    }

    pub fn store_static(&mut self, field: Field, prefixes: &Prefixes) -> Result<()> {
        self.note_store(field)?;
        let value = self.pop()?;
        let place = self.static_place(field)?;
        self.store(place.with(prefixes), field.ty()?, value)
    }

    pub fn static_address(&mut self, field: Field) -> Result<()> {
        self.note_change(field);
        let place = self.static_place(field)?;
        self.push(Item::Address(place))
    }

    /// Where a static field is, once its class has been initialised.
    fn static_place(&mut self, field: Field) -> Result<Place> {
        let owner = field.owner;
        self.initialize_module_of(field.def.owner)?;
        // A slot is filled only for an initialised class, so there the lookup is the test.
        if !owner.has_holes() {
            self.initialize_class(owner)?;
        }
        let (base, offset) = match field.static_place()? {
            StaticPlace::Shared(offset) => (self.handle(SlotKey::StaticBase(owner))?, offset),
            StaticPlace::PerThread(offset) => {
                let index = self.handle(SlotKey::ThreadStatics(owner))?;
                (self.thread_statics(index), offset)
            }
            StaticPlace::Image => (self.handle(SlotKey::FieldData(field))?, 0),
            StaticPlace::None if field.def.is_static() => {
                let message = format!("The constant '{field}' has no storage.");
                return Err(LoadError::new(LoadErrorKind::MissingField, message));
            }
            StaticPlace::None => return Err(invalid(format!("'{field}' is not static"))),
        };
        Ok(Place::new(base, offset as i32, Alias::Static))
    }

    /// The current thread's block with this index.
    fn thread_statics(&mut self, index: Value) -> Value {
        let null = self.ir.word(0);
        let block = self.ir.variable(null);
        let length = self.ir.thread_word(thread::STATICS_LENGTH);
        self.ir.when(Cond::LtU, index, length, |ir| {
            let list = Address::at(ir.thread_word(thread::STATICS), 0);
            let listed = ir.load(Mem::WORD, Address { index: Some((index, WORD as u8)), ..list }, Alias::Any);
            ir.assign(block, listed);
        });
        let listed = self.ir.read(Mem::WORD, block);
        self.ir.rarely_when(Cond::Eq, listed, null, |ir| {
            let made = ir.service_value(Service::ThreadStatics, &[index], Ty::WORD);
            ir.assign(block, made);
        });
        self.ir.read(Mem::WORD, block)
    }
}

/// The field of type `ty` at `offset` in a struct that is held as scalars.
fn select_parts(owner: Type, values: &[Value], offset: i32, ty: Type) -> Result<Item> {
    let range = offset..offset + ty.size()? as i32;
    let repr = Repr::of(owner)?;
    let inside = repr.parts().iter().zip(values).filter(|(part, _)| range.contains(&part.offset));
    match Item::of(ty, inside.map(|(_, &value)| value).collect()) {
        Item::Struct(..) if ty.storage != Storage::Struct => Err(invalid("the field is not in the value")),
        item => Ok(item),
    }
}
