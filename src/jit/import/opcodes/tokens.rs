//! `ldstr` and `ldtoken`, and the handles and `System.Type`s that are made only if they are needed.

use smallvec::smallvec;

use crate::ir::{SymbolKind, Ty, Value};
use crate::jit::Service;
use crate::jit::import::errors::invalid;
use crate::jit::import::importer::Importer;
use crate::jit::import::state::item::{Deferred, Item, KnownClass};
use crate::loader::description::HandleForm;
use crate::loader::queries::may_be_equal;
use crate::loader::{Known, KnownMethod, KnownType, Member, Result, TypeData, known};
use crate::metadata::Token;
use crate::metadata::cil::OpCode;
use crate::sharing::{Need, SlotKey};

impl Importer<'_> {
    pub fn load_string(&mut self, token: Token) -> Result<()> {
        let string = self.ir.host.string(&self.cursor.scope.string(token)?, self.root.method.def)?;
        let string = self.ir.address(SymbolKind::Object, string);
        self.push(Item::Ref(string, KnownClass::Exactly(self.basics.string)))
    }

    pub fn load_token(&mut self, token: Token) -> Result<()> {
        let key = match self.cursor.member(token)? {
            Member::Type(ty) => return self.push_deferred(Deferred::Token(ty)),
            Member::Method(method) | Member::VarArgCall(method, _) => SlotKey::Entry(method),
            Member::Field(field) => SlotKey::FieldHandle(field),
            Member::ArrayMethod(..) => return Err(invalid("a method of an array type has no handle")),
        };
        if self.cursor.is_followed_by(&[OpCode::Call]) {
            return self.push_deferred(Deferred::MemberToken(key));
        }
        let item = self.member_handle(key)?;
        self.push(item)
    }

    fn member_handle(&mut self, key: SlotKey) -> Result<Item> {
        let (address, is_method) = (self.handle(key)?, matches!(key, SlotKey::Entry(_)));
        match self.compiler.loader.library.handles.form {
            HandleForm::Address { .. } => self.wrap_word(
                if is_method { known::RuntimeMethodHandle } else { known::RuntimeFieldHandle },
                address,
            ),
            HandleForm::Object { of_method, of_field, .. } => {
                self.wrap_by_call(if is_method { of_method } else { of_field }, address)
            }
        }
    }

    /// The `RuntimeTypeHandle` for the word that managed code has for a type.
    pub fn type_handle(&mut self, word: Value) -> Result<Item> {
        match self.compiler.loader.library.handles.form {
            HandleForm::Address { .. } => self.wrap_word(known::RuntimeTypeHandle, word),
            HandleForm::Object { of_type, .. } => self.wrap_by_call(of_type, word),
        }
    }

    fn wrap_by_call(&mut self, wrap: KnownMethod, word: Value) -> Result<Item> {
        let wrap = wrap.resolve(self.compiler.loader)?;
        let callee = self.sharing.callee(&mut self.ir, self.compiler, wrap)?;
        self.emit_call(callee, &[Item::Native(word)], wrap.signature()?.ret, false)?;
        self.stack.pop()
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
                let word = self.handle(match self.compiler.loader.library.handles.form {
                    HandleForm::Address { .. } => SlotKey::TypeHandle(ty),
                    HandleForm::Object { .. } => SlotKey::Reflection(ty),
                })?;
                return self.wrap_word(known::RuntimeTypeHandle, word);
            }
            Deferred::MemberToken(key) => return self.member_handle(key),
            Deferred::Function(method) => {
                return self.handle(SlotKey::FunctionPointer(method)).map(Item::Native);
            }
            Deferred::FunctionOfEntry(entry) => {
                return Ok(Item::Native(self.ir.service_value(Service::PointerOfEntry, &[entry], Ty::WORD)));
            }
            Deferred::TypeOf(ty) => self.handle(SlotKey::Reflection(ty))?,
            Deferred::TypeOfVTable(vtable) if self.is_quick => {
                self.ir.service_value(Service::Reflect, &[vtable], Ty::WORD)
            }
            Deferred::TypeOfVTable(vtable) => {
                self.ir.made_for_class(vtable, std::mem::offset_of!(TypeData, reflection), Service::Reflect)
            }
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
                self.sharing.require_exact(&self.cursor, a, Need::Comparison)?;
                self.sharing.require_exact(&self.cursor, b, Need::Comparison)?;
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
