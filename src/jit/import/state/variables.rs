//! The arguments and locals of one body.

use crate::ir::{Alias, Mem};
use crate::jit::convention::Repr;
use crate::jit::emitter::{Emitter, Place};
use crate::jit::import::body::operands::Name;
use crate::jit::import::errors::invalid;
use crate::jit::import::state::cursor::Cursor;
use crate::jit::import::state::item::{Item, KnownClass};
use crate::loader::{Body, Result, Type};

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

impl Variable {
    pub fn stored(ty: Type, place: Place) -> Self {
        Variable::Stored(Stored { ty, place, is_assigned_once: false, class: None })
    }
}

pub fn has_references(ty: Type) -> Result<bool> {
    Ok(!ty.value_layout()?.references.is_empty())
}

/// Where a variable is, and what is known of it.
pub struct Home {
    pub ty: Type,
    pub place: Place,
    pub class: Option<KnownClass>,
}

/// The variables of the root method, or of a callee that is being inlined.
#[derive(Default)]
pub struct Variables {
    arguments: Vec<Variable>,
    locals: Vec<Variable>,
}

impl Variables {
    pub fn add_argument(&mut self, variable: Variable) {
        self.arguments.push(variable);
    }

    pub fn add_local(&mut self, variable: Variable) {
        self.locals.push(variable);
    }

    pub fn argument_count(&self) -> usize {
        self.arguments.len()
    }

    /// Makes the locals of the cursor's body, zeroed. Lasting ones keep their objects until the call ends.
    pub fn create_locals(
        &mut self,
        ir: &mut Emitter<'_>,
        cursor: &Cursor,
        body: &Body,
        are_lasting: bool,
    ) -> Result<()> {
        for (local, usage) in body.locals.iter().zip(&cursor.flow.locals) {
            if !usage.is_used {
                self.locals.push(Variable::Unused);
                continue;
            }
            let ty = cursor.local_type(local.ty)?;
            let place = ir.temporary(ty.size()?);
            if local.pinned || are_lasting && has_references(ty)? {
                ir.pin(place);
            }
            ir.clear(&Repr::of(ty)?, place);
            let is_assigned_once = usage.stores == 1 && !usage.is_addressed;
            self.locals.push(Variable::Stored(Stored { ty, place, is_assigned_once, class: None }));
        }
        Ok(())
    }

    /// The type and place of each argument and local that is in the frame.
    pub fn in_frame(&self) -> Vec<(Type, Place)> {
        let stored = self.arguments.iter().chain(&self.locals).filter_map(|variable| match variable {
            Variable::Stored(stored) => Some((stored.ty, stored.place)),
            _ => None,
        });
        stored.collect()
    }

    /// The place of each argument and then each local, if it is in the frame.
    pub fn places(&self) -> impl Iterator<Item = Option<Place>> {
        self.arguments.iter().chain(&self.locals).map(|variable| match variable {
            Variable::Stored(stored) => Some(stored.place),
            _ => None,
        })
    }

    /// The value of an argument that is never assigned.
    pub fn fixed(&mut self, name: Name) -> Result<Option<Item>> {
        Ok(if let Variable::Fixed(item) = self.get(name)? { Some(item.clone()) } else { None })
    }

    /// Where any other variable is.
    pub fn home(&mut self, ir: &mut Emitter<'_>, cursor: &Cursor, name: Name) -> Result<Home> {
        let mut home = match *self.get(name)? {
            Variable::Stored(Stored { ty, place, class, .. }) => Home { ty, place, class },
            Variable::Inherited(ty, address) => {
                Home { ty, place: Place::new(ir.read(Mem::WORD, address), 0, Alias::Any), class: None }
            }
            _ => return Err(invalid("the variable has no storage")),
        };
        if home.ty.is_reference() && cursor.is_misdeclared(name) {
            home.ty = home.ty.loader.basics().object;
        }
        Ok(home)
    }

    /// Notes that a variable of type `ty` is given `item`.
    pub fn note_store(&mut self, name: Name, ty: Type, item: &Item) -> Result<()> {
        if let (Variable::Stored(stored), Item::Ref(_, class)) = (self.get(name)?, item)
            && stored.is_assigned_once
            && ty.is_reference()
        {
            stored.class = Some(class.and_declared(ty));
        }
        Ok(())
    }

    fn get(&mut self, name: Name) -> Result<&mut Variable> {
        let variable = match name {
            Name::Argument(index) => self.arguments.get_mut(usize::from(index)),
            Name::Local(index) => self.locals.get_mut(usize::from(index)),
        };
        variable.ok_or_else(|| name.missing())
    }
}
