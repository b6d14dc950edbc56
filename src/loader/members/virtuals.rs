//! Virtual slots and overriding (ECMA-335 II.10.3).
//!
//! Slots belong to a definition, so every instantiation numbers them alike and shared code can call through
//! them without asking its context.

use std::sync::atomic::Ordering::Relaxed;

use super::dispatch::Found;
use super::slots::{Slot, Virtuals};
use crate::loader::definitions::matching::same_signature;
use crate::loader::{Category, Method, MethodDef, Result, Scope, Type, TypeDef};
use crate::metadata::flags::MethodFlags;

impl TypeDef {
    pub(in crate::loader) fn virtuals(&'static self) -> Result<&'static Virtuals> {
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
            virtuals.apply_explicit_overrides(self)?;
            Ok(virtuals)
        })
    }

    /// Each method that the definition overrides explicitly, and with what.
    pub(in crate::loader) fn explicit_overrides(&self) -> Result<Vec<(Method, &'static MethodDef)>> {
        let (assembly, mut overrides) = (self.assembly, Vec::new());
        for row in assembly.image.overrides_of(self.token)? {
            let row = row?;
            overrides.push((assembly.method(row.declaration)?, assembly.method(row.body)?.def));
        }
        Ok(overrides)
    }

    /// Whether there is a slot, or an interface's method, to put `body` in. The other rules are
    /// [checked](TypeDef::check_overrides) before the type is used.
    pub(in crate::loader) fn can_dispatch(&'static self, body: &MethodDef, declared: Method) -> Result<bool> {
        let (this, old) = (self.as_seen_inside()?, declared.def);
        let is_alike = if old.is_static() {
            body.is_static() && declared.owner.is_interface()
        } else {
            body.is_virtual() && !body.is_static()
        };
        Ok(is_alike
            && old.is_virtual()
            && old.arity == body.arity
            && this.as_instance_of(body.owner)?.is_some()
            && (declared.owner.is_interface() || this.as_instance_of(old.owner)?.is_some()))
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
        match self.slots.get_mut(index) {
            Some(old) => (old.named, old.runs) = (method, method),
            None => self.slots.push(Slot { named: method, runs: method, takes_others: false }),
        }
        Ok(())
    }

    fn apply_explicit_overrides(&mut self, def: &'static TypeDef) -> Result<()> {
        let mut replaced = Vec::new();
        for (declared, body) in def.explicit_overrides()? {
            if !def.can_dispatch(body, declared)? {
                return Err(def.as_type()?.unloadable(&format!("'{body}' cannot override '{declared}'")));
            } else if declared.owner.is_interface() {
                self.explicit.push((declared, body));
                continue;
            }
            let index = declared.def.slot.load(Relaxed) as usize;
            let slot = &mut self.slots[index];
            slot.takes_others |= body.preserves_base_overrides()?;
            if slot.takes_others {
                replaced.push((index, slot.runs, body));
            }
            slot.runs = body;
        }
        for (index, old, body) in replaced {
            for slot in self.slots[index..].iter_mut().filter(|slot| slot.runs == old) {
                slot.runs = body;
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

impl MethodDef {
    /// The slot of a virtual method of a class.
    pub fn slot(&self) -> Result<u32> {
        self.owner.virtuals()?;
        Ok(self.slot.load(Relaxed))
    }

    /// Whether it has the mark of an override with a covariant result.
    fn preserves_base_overrides(&self) -> Result<bool> {
        let (image, marker) = (&self.owner.assembly.image, "PreserveBaseOverridesAttribute");
        Ok(image.attribute(self.token, "System.Runtime.CompilerServices", marker)?.is_some())
    }
}

impl Method {
    /// What a call that is not virtual runs: the method itself, unless its own class overrides it explicitly.
    pub fn in_own_class(self) -> Result<Method> {
        if !self.def.is_virtual() || self.owner.is_interface() || self.def.owner.assembly.is_library {
            return Ok(self);
        }
        Ok(self.owner.method_in_slot(self.def.slot()?, self.args)?.unwrap_or(self))
    }
}

impl Type {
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

    /// The last method that took each virtual slot by name and signature.
    pub(in crate::loader) fn named_methods(
        self,
    ) -> Result<impl DoubleEndedIterator<Item = &'static MethodDef>> {
        Ok(self.slots()?.iter().map(|slot| slot.named))
    }

    /// Whether a virtual call of `declared`, a method of a class, runs the same method on every subclass.
    pub fn has_sealed(self, declared: &MethodDef) -> Result<bool> {
        let index = declared.slot()?;
        // A final method seals its own slot, and not one that it fills by an explicit override.
        let is_final = |slot: &Slot| slot.named == slot.runs && !slot.named.is_overridable();
        Ok(self.is_sealed() || self.slots()?.get(index as usize).is_some_and(is_final))
    }

    /// The method that `slot` runs on an instance of this type, with these type arguments of its own.
    pub fn method_in_slot(self, slot: u32, args: &[Type]) -> Result<Option<Method>> {
        let Some(slot) = self.slots()?.get(slot as usize) else { return Ok(None) };
        self.as_instance_of(slot.runs.owner)?.map(|owner| slot.runs.instantiate(owner, args)).transpose()
    }

    /// The method that a virtual call of `declared` runs on an instance of exactly this type; `None` if the
    /// type has no such method, or no one default body.
    pub fn resolve_virtual(self, declared: Method) -> Result<Option<Method>> {
        if declared.owner.is_interface() && declared.def.is_virtual() {
            Ok(match self.resolve_interface(declared)? {
                Found::Method(method) if !(method.def.is_abstract() && method.owner.is_interface()) => {
                    Some(method)
                }
                _ => None,
            })
        } else if !declared.def.is_virtual() || declared.def.is_static() {
            Ok(Some(declared))
        } else if self.as_instance_of(declared.def.owner)?.is_some() || declared.owner.parent()?.is_none() {
            self.method_in_slot(declared.def.slot()?, declared.args)
        } else {
            Ok(None)
        }
    }
}
