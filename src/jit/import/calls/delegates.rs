//! Function pointers, and the constructor and `Invoke` of a delegate type.

use crate::abi::Trap;
use crate::ir::{Alias, Callee, Cond, Mem, Symbol, SymbolKind, Ty, Value};
use crate::jit::emitter::Place;
use crate::jit::import::body::operands::argument_types;
use crate::jit::import::calls::dispatch::{Target, devirtualize};
use crate::jit::import::errors::invalid;
use crate::jit::import::importer::Importer;
use crate::jit::import::state::item::{Deferred, Item, KnownClass};
use crate::jit::{Prototype, Service, Stub};
use crate::loader::{DelegateKind, Method, Primitive, Result, Storage, Type};
use crate::metadata::cil::Prefixes;
use crate::sharing::SlotKey;

impl Importer<'_> {
    /// `ldftn`
    pub fn load_function(&mut self, method: Method, prefixes: &Prefixes) -> Result<()> {
        let target = match prefixes.constrained {
            Some(token) if method.def.is_static() => {
                self.dispatch_constrained(self.cursor.ty(token)?, method)?
            }
            _ => Target::Known(method.in_own_class()?),
        };
        self.push_deferred(match target {
            Target::Known(method) => Deferred::Function(method),
            Target::Indirect(Callee::Entry(entry)) => Deferred::FunctionOfEntry(entry),
            _ => return Err(invalid("the method has no entry")),
        })
    }

    /// `ldvirtftn`
    pub fn load_virtual_function(&mut self, declared: Method) -> Result<()> {
        let (object, class) = self.pop_object()?;
        self.guard(object, class, declared.owner)?;
        let function = match devirtualize(class, declared)?.filter(|method| method.owner.is_reference()) {
            Some(method) => Deferred::Function(method),
            None => Deferred::FunctionOfEntry(self.dispatched_entry(object, declared)?),
        };
        self.push_deferred(function)
    }

    pub fn expand_delegate_method(&mut self, method: Method, is_tail: bool) -> Result<bool> {
        match (method.def.name, method.signature()?) {
            (_, signature) if !signature.has_this => return Ok(false),
            (".ctor", signature) if signature.params.len() == 2 => self.bind_delegate(method.owner)?,
            ("Invoke", _) => {
                let args = self.pop_arguments(&argument_types(method)?)?;
                let delegate = self.scalar(&args[0], Storage::Reference)?;
                self.ir.check_not_null(delegate);
                self.call_delegate(method, delegate, &args, is_tail)?;
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn bind_delegate(&mut self, ty: Type) -> Result<()> {
        let function = self.stack.pop()?;
        let ((target, class), (delegate, _)) = (self.pop_ref()?, self.pop_object()?);
        let entry = match function {
            Item::Deferred(Deferred::Function(method)) => {
                self.guard_target(target, class, ty, method)?;
                let entry = self.handle(SlotKey::Entry(method))?;
                if self.bind_inline(ty, delegate, target, method, entry)? {
                    return Ok(());
                }
                entry
            }
            Item::Deferred(Deferred::FunctionOfEntry(entry)) => entry,
            other => {
                let pointer = self.scalar(&other, Storage::Primitive(Primitive::I))?;
                self.ir.service_value(Service::EntryOfPointer, &[pointer], Ty::WORD)
            }
        };
        self.ir.service(Service::BindDelegate, &[delegate, target, entry]);
        Ok(())
    }

    /// In a guarded method, casts the target of a delegate of type `ty` to what `method` takes it for.
    fn guard_target(&mut self, target: Value, class: KnownClass, ty: Type, method: Method) -> Result<()> {
        if !self.cursor.is_guarded() {
            return Ok(());
        }
        let takes = argument_types(method)?;
        if takes.len() <= ty.delegate_invoke()?.signature()?.params.len() {
            return Ok(());
        }
        self.guard(target, class, if method.def.is_static() { takes[0] } else { method.owner })
    }

    /// Fills in the two usual kinds of delegate: of a static method, and of an instance method with a target.
    fn bind_inline(
        &mut self,
        ty: Type,
        delegate: Value,
        target: Value,
        method: Method,
        entry: Value,
    ) -> Result<bool> {
        use DelegateKind::{Closed, Open};
        let fields = self.compiler.delegates;
        let (callee, first) = match (DelegateKind::of(ty, method)?, method.def.is_static()) {
            _ if method.def.unit.is_some() => return Ok(false),
            (Some(Open), true) => {
                let prototype = match Prototype::of(ty.delegate_invoke()?.signature()?) {
                    Err(error) if error.unknown_hole().is_some() => return Ok(false),
                    prototype => prototype?,
                };
                let stub = self.ir.host.stub(Stub::OpenDelegate, prototype);
                (self.ir.symbol(Symbol::of(SymbolKind::Entry, stub)), delegate)
            }
            (Some(Closed), false) => {
                let null = self.ir.word(0);
                self.ir.check(Cond::Eq, target, null, Trap::NullDelegateTarget);
                (entry, target)
            }
            _ => return Ok(false),
        };
        let field = |offset| Place::new(delegate, offset, Alias::Field);
        self.ir.assign(field(fields.entry), callee);
        self.ir.write(Mem::Ref, field(fields.first_argument), first);
        if let Some(offset) = fields.target {
            self.ir.write(Mem::Ref, field(offset), target);
        }
        if fields.target.is_some() || method.def.is_static() {
            self.ir.assign(field(fields.method), entry);
        }
        Ok(true)
    }
}
