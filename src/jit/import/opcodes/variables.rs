//! Arguments and locals.

use crate::ir::{Alias, Base, Mem};
use crate::jit::convention::Repr;
use crate::jit::import::body::flow::Usage;
use crate::jit::import::{Importer, Item, KnownClass, Place, invalid, is_fatal};
use crate::loader::{Body, LoadError, Result, Type};

/// An argument or a local.
#[derive(Clone)]
pub enum Variable {
    Unused,
    /// An argument that is never assigned, and so is just its value.
    Fixed(Item),
    Stored(Stored),
    /// A variable of the quick frame under a continuation, and where its address is kept.
    Inherited(Type, Place),
}

/// A variable in memory.
#[derive(Clone, Copy)]
pub struct Stored {
    ty: Type,
    place: Place,
    /// Whether only one instruction gives it a value, so that what is known there is known everywhere.
    is_assigned_once: bool,
    class: Option<KnownClass>,
}

/// Which variable an instruction names.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Name {
    Argument(u16),
    Local(u16),
}

impl Name {
    pub fn missing(self) -> LoadError {
        match self {
            Name::Argument(index) => invalid(format!("there is no argument {index}")),
            Name::Local(index) => invalid(format!("there is no local {index}")),
        }
    }
}

impl Importer<'_> {
    /// Gives the current frame an argument. `item` has type `ty`.
    pub fn bind_argument(&mut self, ty: Type, item: Item, usage: Usage) -> Result<()> {
        let changes = usage.is_addressed || usage.stores > 0;
        // A handler or a continuation can only see what is in the frame.
        let must_be_in_frame = self.cursor.depth == 0 && (self.root.has_handlers || self.handover.is_some());
        let variable = match item {
            _ if !usage.is_used => Variable::Unused,
            Item::Block(_, place) if place.is_in_frame() || !must_be_in_frame => {
                self.ir.set_transient(place, false);
                Variable::Stored(Stored { ty, place, is_assigned_once: false, class: None })
            }
            item if !changes && !must_be_in_frame => Variable::Fixed(item),
            item => {
                let place = self.ir.temporary(ty.size()?);
                self.store(place, ty, item)?;
                Variable::Stored(Stored { ty, place, is_assigned_once: false, class: None })
            }
        };
        self.cursor.arguments.push(variable);
        Ok(())
    }

    /// Gives the current frame its locals, zeroed.
    pub fn create_locals(&mut self, body: &Body) -> Result<()> {
        let flow = self.cursor.flow.clone();
        for (local, usage) in body.locals.iter().zip(&flow.locals) {
            if !usage.is_used {
                self.cursor.locals.push(Variable::Unused);
                continue;
            }
            let ty = self.local_type(local.ty)?;
            let place = self.ir.temporary(ty.size()?);
            if let (true, Base::Slot(slot)) = (local.pinned, place.address.base) {
                self.ir.function.slots[slot.index()].pinned = true;
            }
            self.ir.clear(&Repr::of(ty)?, place);
            let is_assigned_once = usage.stores == 1 && !usage.is_addressed;
            self.cursor.locals.push(Variable::Stored(Stored { ty, place, is_assigned_once, class: None }));
        }
        Ok(())
    }

    /// A local whose class cannot be loaded can only be null, which harms no path that leaves it so.
    pub fn local_type(&self, declared: Type) -> Result<Type> {
        match declared.substitute(self.cursor.method.generics()).and_then(Type::validate) {
            Err(error)
                if declared.is_reference() && !declared.kind.parts().is_empty() && !is_fatal(&error) =>
            {
                Ok(self.basics.object)
            }
            loaded => loaded,
        }
    }

    /// The type and place of each argument and local that is used.
    pub fn stored_variables(&self) -> Vec<(Type, Place)> {
        let stored =
            self.cursor.arguments.iter().chain(&self.cursor.locals).filter_map(|variable| match variable {
                Variable::Stored(stored) => Some((stored.ty, stored.place)),
                _ => None,
            });
        stored.collect()
    }

    /// Gives a continuation its next variable: one that is at a place, and stays there or is copied.
    pub fn adopt_variable(&mut self, old: Option<(Type, Place, bool)>, is_local: bool) -> Result<()> {
        let variable = match old {
            None => Variable::Unused,
            Some((ty, place, true)) => {
                let address = self.ir.pointer_to(place);
                Variable::Inherited(ty, self.ir.variable(address))
            }
            Some((ty, from, false)) => {
                let (place, value) = (self.ir.temporary(ty.size()?), self.borrow(from, ty)?);
                self.store(place, ty, value)?;
                Variable::Stored(Stored { ty, place, is_assigned_once: false, class: None })
            }
        };
        if is_local { &mut self.cursor.locals } else { &mut self.cursor.arguments }.push(variable);
        Ok(())
    }

    fn variable(&mut self, name: Name) -> Result<&mut Variable> {
        let variable = match name {
            Name::Argument(index) => self.cursor.arguments.get_mut(usize::from(index)),
            Name::Local(index) => self.cursor.locals.get_mut(usize::from(index)),
        };
        variable.ok_or_else(|| name.missing())
    }

    fn stored(&mut self, name: Name) -> Result<Stored> {
        let mut stored = match *self.variable(name)? {
            Variable::Stored(stored) => stored,
            Variable::Inherited(ty, address) => {
                let place = Place::new(self.ir.read(Mem::WORD, address), 0, Alias::Any);
                Stored { ty, place, is_assigned_once: false, class: None }
            }
            _ => return Err(invalid("the variable has no storage")),
        };
        if stored.ty.is_reference() && self.cursor.doubts.misdeclared.contains(&name) {
            stored.ty = self.basics.object;
        }
        Ok(stored)
    }

    pub fn load_variable(&mut self, name: Name) -> Result<()> {
        if let Variable::Fixed(item) = self.variable(name)? {
            let item = item.clone();
            return self.push(item);
        }
        let Stored { ty, place, class, .. } = self.stored(name)?;
        self.push_from(place, ty)?;
        if let (Some(Item::Ref(_, declared)), Some(known)) = (self.cursor.stack.last_mut(), class) {
            *declared = known;
        }
        Ok(())
    }

    pub fn store_variable(&mut self, name: Name) -> Result<()> {
        let Stored { ty, place, is_assigned_once, .. } = self.stored(name)?;
        let item = self.pop()?;
        if let (true, Item::Ref(_, class)) = (is_assigned_once && ty.is_reference(), &item)
            && let Variable::Stored(stored) = self.variable(name)?
        {
            stored.class = Some(class.and_declared(ty));
        }
        self.store(place, ty, item)
    }

    pub fn variable_address(&mut self, name: Name) -> Result<()> {
        let place = self.stored(name)?.place;
        self.push(Item::Address(place))
    }
}
