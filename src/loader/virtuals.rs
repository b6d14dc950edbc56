//! Virtual slots and overriding (ECMA-335 II.10.3).
//!
//! Slots belong to a definition, so every instantiation numbers them alike and shared code can call through
//! them without asking its context.

use std::sync::atomic::Ordering::Relaxed;

use super::{Category, Generics, Method, MethodDef, Result, Scope, Signature, Type, TypeDef};
use crate::metadata::TableId;
use crate::metadata::flags::MethodFlags;

/// The virtual methods of a definition.
#[derive(Default)]
pub(super) struct Virtuals {
    slots: Vec<Slot>,
    /// The interface methods that the definition implements explicitly, and with what.
    pub(super) explicit: Vec<(Method, &'static MethodDef)>,
}

#[derive(Clone, Copy)]
struct Slot {
    /// The last method that took the slot by name and signature.
    named: &'static MethodDef,
    /// The method that a call runs.
    runs: &'static MethodDef,
}

impl TypeDef {
    pub(super) fn virtuals(&'static self) -> Result<&'static Virtuals> {
        self.loader().cached(&self.virtuals, || {
            let this = self.as_seen_inside()?;
            let mut virtuals = Virtuals::default();
            // Going from the root down keeps the recursion one level deep.
            for ancestor in this.ancestors()?.iter().filter_map(|ancestor| ancestor.def()) {
                virtuals.slots.clone_from(&ancestor.virtuals()?.slots);
            }
            if self.category != Category::Interface {
                for method in
                    self.methods()?.iter().filter(|method| method.is_virtual() && !method.is_static())
                {
                    virtuals.declare(this, method)?;
                }
            }
            virtuals.apply_explicit_overrides(this, self)?;
            Ok(virtuals)
        })
    }
}

impl Virtuals {
    fn declare(&mut self, this: Type, method: &'static MethodDef) -> Result<()> {
        let mut index = self.slots.len();
        if !method.flags.contains(MethodFlags::NEW_SLOT) {
            for (at, slot) in self.slots.iter().enumerate().rev() {
                if slot.named.name == method.name
                    && slot.named.owner != method.owner
                    && let Some(ancestor) = this.as_instance_of(slot.named.owner)?
                    && same_signature(slot.named, ancestor.generics(), method, this.generics())?
                {
                    index = at;
                    break;
                }
            }
        }
        method.slot.store(index as u32, Relaxed);
        let slot = Slot { named: method, runs: method };
        match self.slots.get_mut(index) {
            Some(old) if old.named.flags.contains(MethodFlags::FINAL) => {
                return Err(this.unloadable(&format!("it overrides the sealed method '{}'", old.named)));
            }
            Some(old) => *old = slot,
            None => self.slots.push(slot),
        }
        Ok(())
    }

    fn apply_explicit_overrides(&mut self, this: Type, def: &'static TypeDef) -> Result<()> {
        let (assembly, tables) = (def.assembly, def.assembly.image.tables());
        for row in tables.rows_for_parent(TableId::MethodImpl, def.token)? {
            let row = tables.method_impl(row)?;
            let (declared, body) =
                (assembly.method(row.method_declaration)?, assembly.method(row.method_body)?.def);
            let inherited =
                |method: &MethodDef| Ok::<_, super::LoadError>(this.as_instance_of(method.owner)?.is_some());
            // A signature that cannot be loaded is reported where it is used.
            let fits = || assembly.is_library || this.can_override(body, declared).unwrap_or(true);
            if !declared.def.is_virtual() || declared.def.arity != body.arity || !inherited(body)? || !fits()
            {
                return Err(this.unloadable(&format!("'{body}' cannot override '{declared}'")));
            } else if declared.owner.is_interface() {
                self.explicit.push((declared, body));
            } else if body.is_virtual()
                && !body.is_static()
                && !declared.def.is_static()
                && inherited(declared.def)?
            {
                self.slots[declared.def.slot.load(Relaxed) as usize].runs = body;
            } else {
                return Err(this.unloadable(&format!("'{body}' cannot override '{declared}'")));
            }
        }
        // A slot that was given another slot's method follows that slot when it is overridden in turn.
        for at in 0..self.slots.len() {
            for _ in 0..self.slots.len() {
                let next = self.slots[self.slots[at].runs.slot.load(Relaxed) as usize].runs;
                if std::mem::replace(&mut self.slots[at].runs, next) == next {
                    break;
                }
            }
        }
        Ok(())
    }
}

/// Whether two methods have one signature once their classes' arguments are put in.
pub(super) fn same_signature(
    a: &MethodDef,
    in_a: Generics<'_>,
    b: &MethodDef,
    in_b: Generics<'_>,
) -> Result<bool> {
    let (first, second) = (a.signature()?, b.signature()?);
    Ok(a.arity == b.arity
        && first.params.len() == second.params.len()
        && first.substitute(in_a)? == second.substitute(in_b)?)
}

impl MethodDef {
    /// The slot of a virtual method of a class.
    pub fn slot(&self) -> Result<u32> {
        self.owner.virtuals()?;
        Ok(self.slot.load(Relaxed))
    }
}

impl Type {
    /// Whether `body`, which this type has, takes what `declared` takes. Its result may be of a subclass.
    fn can_override(self, body: &MethodDef, declared: Method) -> Result<bool> {
        let own =
            body.signature()?.substitute(self.as_instance_of(body.owner)?.unwrap_or(self).generics())?;
        let wanted = declared.def.signature()?.substitute(declared.owner.generics())?;
        let is_covariant = own.ret.is_reference()
            && wanted.ret.is_reference()
            && (own.ret.has_vars() || wanted.ret.has_vars() || own.ret.is_subtype_of(wanted.ret)?);
        Ok(own == Signature { ret: if is_covariant { own.ret } else { wanted.ret }, ..wanted })
    }

    fn slots(self) -> Result<&'static [Slot]> {
        match self.lineage()?.find_map(Type::def) {
            Some(def) => Ok(&def.virtuals()?.slots),
            None => Ok(&[]),
        }
    }

    /// The definition of the method that each virtual slot runs.
    pub fn virtual_methods(self) -> Result<impl ExactSizeIterator<Item = &'static MethodDef>> {
        Ok(self.slots()?.iter().map(|slot| slot.runs))
    }

    /// The method that `slot` runs on an instance of this type, with these type arguments of its own.
    pub fn method_in_slot(self, slot: u32, args: &[Type]) -> Result<Option<Method>> {
        let Some(slot) = self.slots()?.get(slot as usize) else { return Ok(None) };
        self.as_instance_of(slot.runs.owner)?.map(|owner| slot.runs.instantiate(owner, args)).transpose()
    }

    /// The method that a virtual call of `declared` runs on an instance of exactly this type; `None` if the
    /// type has no such method.
    pub fn resolve_virtual(self, declared: Method) -> Result<Option<Method>> {
        if declared.owner.is_interface() && declared.def.is_virtual() {
            self.resolve_interface(declared)
        } else if !declared.def.is_virtual() || declared.def.is_static() {
            Ok(Some(declared))
        } else if self.as_instance_of(declared.def.owner)?.is_some() || declared.owner.parent()?.is_none() {
            self.method_in_slot(declared.def.slot()?, declared.args)
        } else {
            Ok(None)
        }
    }
}
