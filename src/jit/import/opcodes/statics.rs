//! Static fields, and the static constructors that come before them.

use std::sync::atomic::Ordering::Acquire;

use crate::abi::{WORD, thread};
use crate::ir::{Address, Alias, Cond, Conversion, Mem, Op, SymbolKind, Ty, Value};
use crate::jit::convention::mem_of;
use crate::jit::emitter::{Emitter, Place};
use crate::jit::import::errors::invalid;
use crate::jit::import::importer::Importer;
use crate::jit::import::state::item::{Item, KnownClass};
use crate::jit::{FinalValue, Service};
use crate::loader::queries::has_static_constructor;
use crate::loader::{Field, LoadError, LoadErrorKind, Result, StaticPlace, Type, TypeDef};
use crate::metadata::cil::Prefixes;
use crate::metadata::flags::FieldFlags;
use crate::sharing::SlotKey;

/// Whether the static constructor of `ty` is known to have finished.
fn is_initialized(ty: Type) -> bool {
    ty.vtable.get().is_some_and(|vtable| vtable.initialized.load(Acquire))
}

fn is_read_only(field: Field) -> bool {
    field.def.is_static() && field.def.flags.contains(FieldFlags::INIT_ONLY)
}

impl Importer<'_> {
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
    pub fn static_place(&mut self, field: Field) -> Result<Place> {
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
                (self.ir.thread_statics(index), offset)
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

    /// Runs the static constructor of `ty`, unless it is known to have started.
    pub fn initialize_class(&mut self, ty: Type) -> Result<()> {
        if !is_initialized(ty) && !self.root.has_initialized(ty) && has_static_constructor(ty)? {
            let vtable = self.vtable(ty)?;
            self.ir.effect(Op::InitClass(vtable));
        }
        Ok(())
    }

    /// Runs the initialiser of the module that defines `def`, unless the code at hand is of that module.
    pub fn initialize_module_of(&mut self, def: &TypeDef) -> Result<()> {
        if def.assembly != self.cursor.method.def.owner.assembly
            && let Some(globals) = def.assembly.initializer()?
        {
            self.initialize_class(globals)?;
        }
        Ok(())
    }

    /// The value of a static field of type `ty`, if it is a constant. Quick code spares itself the search for stores.
    fn final_item(&mut self, field: Field, ty: Type) -> Option<Item> {
        let mem = mem_of(ty.storage)?;
        if !is_read_only(field)
            || field.owner.has_holes()
            || self.is_quick && !field.def.owner.assembly.is_library
            || !is_initialized(field.owner)
            || !self.compiler.finals.build_in(field.def)
        {
            return None;
        }
        Some(match self.ir.host.final_value(field)? {
            FinalValue::Object(address, class) => {
                Item::Ref(self.ir.address(SymbolKind::Object, address), KnownClass::Exactly(class))
            }
            FinalValue::Bits(bits) if mem.ty().is_float() => {
                Item::Float(self.ir.value(Op::Const(bits as i64), mem.ty()))
            }
            FinalValue::Bits(bits) => {
                let mut value = self.ir.int(mem.ty(), bits as i64);
                if mem.size() < 4 {
                    value = self.ir.convert(Conversion::Narrow(mem), value, Ty::I32);
                }
                Item::scalar(ty.storage, value)
            }
        })
    }

    /// Notes that the current instruction may change a field, and says whether all code will see that.
    pub fn note_change(&self, field: Field) -> bool {
        let def = self.cursor.method.def;
        let is_initializer = def.name == ".cctor" && def.owner == field.def.owner;
        !is_read_only(field)
            || is_initializer
            || def.is_of_library()
            || self.compiler.finals.keep_variable(field.def)
    }

    /// The same for a store, which throws if some code would not.
    pub fn note_store(&self, field: Field) -> Result<()> {
        if self.note_change(field) {
            return Ok(());
        }
        Err(LoadError::new(LoadErrorKind::FieldAccess, format!("'{field}' is read-only.")))
    }
}

impl Emitter<'_> {
    /// The current thread's block with this index.
    fn thread_statics(&mut self, index: Value) -> Value {
        let null = self.word(0);
        let block = self.variable(null);
        let length = self.thread_word(thread::STATICS_LENGTH);
        self.when(Cond::LtU, index, length, |ir| {
            let list = Address::at(ir.thread_word(thread::STATICS), 0);
            let listed = ir.load(Mem::WORD, Address { index: Some((index, WORD as u8)), ..list }, Alias::Any);
            ir.assign(block, listed);
        });
        let listed = self.read(Mem::WORD, block);
        self.rarely_when(Cond::Eq, listed, null, |ir| {
            let made = ir.service_value(Service::ThreadStatics, &[index], Ty::WORD);
            ir.assign(block, made);
        });
        self.read(Mem::WORD, block)
    }
}
