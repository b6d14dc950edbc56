//! What code needs to know about types and members at run time: a constant if it can be, else a lookup.

use std::sync::atomic::Ordering::Acquire;

use smallvec::smallvec;

use crate::ir::{Lookup, LookupForm, LookupKey, Op, Purity, SymbolKind, Ty, Value};
use crate::jit::Service;
use crate::jit::import::{Deferred, Importer, Item, KnownClass, invalid};
use crate::loader::description::HandleForm;
use crate::loader::queries::{has_static_constructor, may_be_equal};
use crate::loader::{Known, KnownType, Member, Result, Type, TypeDef, known};
use crate::metadata::Token;
use crate::sharing::{Need, SlotKey};

/// Whether the static constructor of `ty` is known to have finished.
pub fn is_initialized(ty: Type) -> bool {
    ty.vtable.get().is_some_and(|vtable| vtable.initialized.load(Acquire))
}

/// What the value of a key is the address of. `None` for a number.
fn symbol_kind(key: SlotKey) -> Option<SymbolKind> {
    Some(match key {
        SlotKey::VTable(_) => SymbolKind::VTable,
        SlotKey::TypeHandle(_) => SymbolKind::Type,
        SlotKey::Reflection(_) => SymbolKind::Object,
        SlotKey::StaticBase(_) | SlotKey::FieldData(_) => SymbolKind::Statics,
        SlotKey::Entry(_) | SlotKey::Constrained(..) => SymbolKind::Entry,
        SlotKey::FunctionPointer(_) => SymbolKind::Code,
        SlotKey::FieldHandle(_) => SymbolKind::Field,
        SlotKey::ThreadStatics(_) => return None,
    })
}

impl Importer<'_> {
    /// The word that `key` stands for in the instantiation that is running.
    pub fn handle(&mut self, key: SlotKey) -> Result<Value> {
        if !key.has_holes() {
            let constant = self.ir.host.constant(key)?;
            return Ok(match symbol_kind(key) {
                Some(kind) => self.ir.address(kind, constant),
                None => self.ir.word(constant),
            });
        }
        let purity = self.purity(key)?;
        let index = self.keys.iter().position(|&known| known == key).unwrap_or(self.keys.len());
        if let Some(&(value, block)) = self.looked_up.get(index)
            && self.ir.has_been_through(block)
            && (block == self.ir.block || !self.root.has_handlers)
        {
            return Ok(value);
        }
        let context = self.context()?;
        let lookup =
            Lookup { context, key: LookupKey::new(index), purity, slot: 0, form: LookupForm::Checked };
        let made = (self.ir.value(Op::Lookup(lookup), Ty::WORD), self.ir.block);
        if let Some(latest) = self.looked_up.get_mut(index) {
            *latest = made;
        } else {
            self.keys.push(key);
            self.looked_up.push(made);
        }
        Ok(made.0)
    }

    /// The types that make up the running instantiation are loaded. Any other may prove too large, or break a
    /// constraint, once its holes are filled.
    fn purity(&self, key: SlotKey) -> Result<Purity> {
        let root = self.root.method;
        let is_loaded = |ty: Type| ty == root.owner || ty.kind.parts().is_empty();
        let cannot_fail = match key {
            SlotKey::StaticBase(ty) | SlotKey::ThreadStatics(ty) if has_static_constructor(ty)? => {
                return Ok(Purity::Impure);
            }
            SlotKey::Constrained(..) => return Ok(Purity::Impure),
            SlotKey::VTable(ty)
            | SlotKey::TypeHandle(ty)
            | SlotKey::Reflection(ty)
            | SlotKey::StaticBase(ty)
            | SlotKey::ThreadStatics(ty) => is_loaded(ty),
            SlotKey::Entry(method) => method == root || method.owner == root.owner && method.args.is_empty(),
            _ => false,
        };
        Ok(if cannot_fail { Purity::Pure } else { Purity::Fallible })
    }

    pub fn vtable(&mut self, ty: Type) -> Result<Value> {
        self.handle(SlotKey::VTable(ty))
    }

    /// Runs the static constructor of `ty`, unless it is known to have started.
    pub fn initialize_class(&mut self, ty: Type) -> Result<()> {
        if !is_initialized(ty) && self.root.initialized != Some(ty) && has_static_constructor(ty)? {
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

    pub fn load_string(&mut self, token: Token) -> Result<()> {
        let string = self.ir.host.string(&self.cursor.scope.string(token)?, self.root.method.def)?;
        let string = self.ir.address(SymbolKind::Object, string);
        self.push(Item::Ref(string, KnownClass::Exactly(self.basics.string)))
    }

    pub fn load_token(&mut self, token: Token) -> Result<()> {
        let (class, key) = match self.cursor.member(token)? {
            Member::Type(ty) => return self.push_deferred(Deferred::Token(ty)),
            Member::Method(method) | Member::VarArgCall(method, _) => {
                (known::RuntimeMethodHandle, SlotKey::Entry(method))
            }
            Member::Field(field) => (known::RuntimeFieldHandle, SlotKey::FieldHandle(field)),
            Member::ArrayMethod(..) => return Err(invalid("a method of an array type has no handle")),
        };
        let handle = self.handle(key)?;
        let item = self.record_handle(class, handle)?;
        self.push(item)
    }

    /// The `RuntimeTypeHandle`, or the like, for the record at `address`.
    pub fn record_handle(&mut self, class: KnownType, address: Value) -> Result<Item> {
        match self.compiler.loader.library.handles.form {
            HandleForm::Address => self.wrap_word(class, address),
        }
    }

    /// A struct of the core library whose one field is `word`.
    pub fn wrap_word(&mut self, class: KnownType, word: Value) -> Result<Item> {
        Ok(Item::Struct(class.resolve(self.compiler.loader)?, smallvec![word]))
    }

    /// Makes a deferred value that is no box.
    pub fn make_handle(&mut self, deferred: Deferred) -> Result<Item> {
        let type_object = match deferred {
            Deferred::Box(ty, value) => return self.allocate_box(ty, *value),
            Deferred::Token(ty) => {
                let handle = self.handle(SlotKey::TypeHandle(ty))?;
                return self.record_handle(known::RuntimeTypeHandle, handle);
            }
            Deferred::Function(method) => {
                return self.handle(SlotKey::FunctionPointer(method)).map(Item::Native);
            }
            Deferred::FunctionOfEntry(entry) => {
                return Ok(Item::Native(self.ir.service_value(Service::PointerOfEntry, &[entry], Ty::WORD)));
            }
            Deferred::TypeOf(ty) => self.handle(SlotKey::Reflection(ty))?,
            Deferred::TypeOfVTable(vtable) => self.ir.service_value(Service::Reflect, &[vtable], Ty::WORD),
        };
        let loader = self.compiler.loader;
        Ok(Item::Ref(type_object, KnownClass::Exactly(loader.library.handles.type_class.resolve(loader)?)))
    }

    /// Two words that are equal just if two deferred `System.Type`s are the same.
    pub fn type_comparison(&mut self, left: &Item, right: &Item) -> Result<Option<(Value, Value)>> {
        use Deferred::{TypeOf, TypeOfVTable};
        let (Item::Deferred(left), Item::Deferred(right)) = (left, right) else { return Ok(None) };
        Ok(Some(match (left, right) {
            (&TypeOf(a), &TypeOf(b)) if a == b || !may_be_equal(a, b) => {
                (self.ir.i32((a == b).into()), self.ir.i32(1))
            }
            (&TypeOf(a), &TypeOf(b)) => {
                self.require_exact(a, Need::Comparison)?;
                self.require_exact(b, Need::Comparison)?;
                (self.vtable(a)?, self.vtable(b)?)
            }
            (&TypeOf(ty), &TypeOfVTable(vtable)) | (&TypeOfVTable(vtable), &TypeOf(ty)) => {
                (vtable, self.vtable(ty)?)
            }
            (&TypeOfVTable(a), &TypeOfVTable(b)) => (a, b),
            _ => return Ok(None),
        }))
    }
}
