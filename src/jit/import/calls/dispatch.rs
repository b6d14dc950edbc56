//! Virtual and constrained calls: made direct where the receiver's class is known.

use crate::abi::{object, vtable};
use crate::ir::{Address, Alias, Callee, Mem, Op, Ty, Value};
use crate::jit::emitter::Place;
use crate::jit::import::importer::Importer;
use crate::jit::import::state::item::{Deferred, Item, KnownClass};
use crate::loader::{Method, Result, Type};
use crate::sharing::SlotKey;

/// What a call runs.
pub enum Target {
    Known(Method),
    /// Whatever the class of this object has for the method.
    Virtual(Value, KnownClass),
    /// Whatever this callee is. It has the signature of the method that was named.
    Indirect(Callee),
}

/// What `declared` runs on exactly `ty`, if that is the same method in every instantiation.
fn resolve(ty: Type, declared: Method) -> Result<Option<Method>> {
    let mut declared = declared;
    if ty.has_holes() || declared.has_holes() {
        if ty.def().is_none() {
            return Ok(None);
        } else if declared.owner.is_interface() {
            // Holes that look different may be filled alike, so only a sole candidate is certain.
            let mut candidates = ty.interfaces()?.iter().filter(|own| own.def() == declared.owner.def());
            let (Some(&sole), None) = (candidates.next(), candidates.next()) else { return Ok(None) };
            declared = declared.def.instantiate(sole, declared.args)?;
        }
    }
    Ok(ty.resolve_virtual(declared)?.filter(|method| !method.def.is_abstract()))
}

fn cannot_be_overridden(method: Method) -> bool {
    let is_closed = !method.def.is_overridable() || method.owner.is_sealed();
    !method.def.is_virtual() || is_closed && !method.owner.is_interface()
}

impl Importer<'_> {
    /// Decides what `callvirt` runs, and leaves the receiver on the stack as that expects it.
    pub fn dispatch(&mut self, declared: Method) -> Result<Target> {
        let at = self.stack.receiver_index(declared)?;
        let receiver = self.stack[at].clone();
        match &receiver {
            Item::Deferred(Deferred::Box(ty, value)) => {
                if declared.def.is_virtual() && ty.is_value_hole() {
                    self.stack[at] = Item::Address(self.spill(*ty, (**value).clone())?);
                    return self.dispatch_constrained(*ty, declared);
                } else if let Some(own) = self.method_on_value(*ty, declared)? {
                    self.stack[at] = Item::Address(self.spill(*ty, (**value).clone())?);
                    return Ok(Target::Known(own));
                } else if cannot_be_overridden(declared) {
                    return Ok(Target::Known(declared));
                }
            }
            Item::Deferred(Deferred::TypeOf(_)) if cannot_be_overridden(declared) => {
                return Ok(Target::Known(declared));
            }
            Item::Pointer(_) | Item::Address(_) | Item::Native(_) if declared.owner.is_value_type() => {
                return Ok(Target::Known(declared));
            }
            _ => {}
        }
        let (object, class) = match self.materialize(receiver)? {
            Item::Ref(object, class) => (object, class),
            Item::Native(address) => (address, KnownClass::Unknown),
            other => return Err(other.mismatch("an object")),
        };
        self.ir.check_not_null(object);
        self.guard(object, class, declared.owner)?;
        self.stack[at] = Item::Ref(object, class);
        let Some(method) = devirtualize(class, declared)? else {
            return Ok(Target::Virtual(object, class));
        };
        if method.owner.is_value_type() {
            self.stack[at] = Item::Address(Place::new(object, object::FIELDS, Alias::Field));
        }
        Ok(Target::Known(method))
    }

    /// Decides what a call with the `constrained.` prefix runs (ECMA-335 III.2.1).
    pub fn dispatch_constrained(&mut self, ty: Type, declared: Method) -> Result<Target> {
        self.sharing.require_exact_callee(&self.cursor, ty)?;
        let look_up = |this: &mut Self| {
            Ok(Target::Indirect(Callee::Entry(this.handle(SlotKey::Constrained(ty, declared))?)))
        };
        if declared.def.is_static() {
            return resolve(ty, declared)?.map_or_else(|| look_up(self), |method| Ok(Target::Known(method)));
        } else if ty.is_value_hole() && declared.def.is_virtual() {
            return look_up(self);
        } else if ty.is_value_type() {
            if let Some(own) = self.method_on_value(ty, declared)? {
                return Ok(Target::Known(own));
            } else if declared.owner.is_interface()
                && ty.nullable_value().is_none()
                && resolve(ty, declared)?.is_none()
            {
                return look_up(self);
            }
        }
        self.sharing.note_virtual_call_on(ty);
        let at = self.stack.receiver_index(declared)?;
        let arguments = self.stack.take_above(at);
        let place = self.pop_place()?;
        let value = Item::load(&mut self.ir, place, ty)?;
        self.push(value)?;
        self.box_value(ty)?;
        self.stack.extend(arguments);
        self.dispatch(declared)
    }

    /// The method that does for a bare value what `declared` does for its box, if the type has one.
    fn method_on_value(&self, ty: Type, declared: Method) -> Result<Option<Method>> {
        let ty = ty.stand_in_for(declared);
        Ok(resolve(ty, declared)?.filter(|method| method.owner == ty))
    }

    /// The entry that `declared` has on an object that is not null.
    pub fn virtual_entry(&mut self, object: Value, declared: Method) -> Result<Value> {
        if declared.owner.is_interface() || !declared.args.is_empty() {
            return self.dispatched_entry(object, declared);
        }
        let slot = Address::at(self.ir.vtable_of(object), vtable::method_offset(declared.def.slot()?));
        // A slot changes once, from an entry that finds the method to the method's own.
        Ok(self.ir.load(Mem::WORD, slot, Alias::Static))
    }

    /// As [`Importer::virtual_entry`], but always the entry of the method itself.
    pub fn dispatched_entry(&mut self, object: Value, declared: Method) -> Result<Value> {
        let (vtable, selector) = (self.ir.vtable_of(object), self.handle(SlotKey::Entry(declared))?);
        Ok(self.ir.value(Op::Dispatch { vtable, selector }, Ty::WORD))
    }
}

/// The method that `declared` runs on every object of this class, if there is one.
pub fn devirtualize(class: KnownClass, declared: Method) -> Result<Option<Method>> {
    Ok(match class {
        _ if cannot_be_overridden(declared) => Some(declared.in_own_class()?),
        KnownClass::Exactly(ty) => resolve(ty, declared)?,
        // A subclass may implement an interface anew, even where the present method is final.
        KnownClass::AtLeast(ty)
            if !declared.owner.is_interface() && !ty.is_interface() && ty.def().is_some() =>
        {
            if ty.has_sealed(declared.def)? { resolve(ty, declared)? } else { None }
        }
        _ => None,
    })
}
