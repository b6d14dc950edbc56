//! Slot layouts: where each instantiation of a shape keeps each run-time lookup.
//!
//! A layout only grows. Compiled code has slot numbers built in, so a slot never moves and is never reused.
//! A table may therefore be shorter than its layout.

use once_cell::sync::OnceCell;
use parking_lot::RwLock;

use crate::loader::{Field, Method, Result, Type};

/// A position in a layout, and in every table that follows that layout.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Slot(pub u32);

/// A word that compiled code needs. Without holes it is a constant; with them, the contents of a slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SlotKey {
    VTable(Type),
    /// The loader's record: what a `RuntimeTypeHandle` holds.
    TypeHandle(Type),
    /// The `System.Type`.
    Reflection(Type),
    /// The block of static fields. A slot gets it only when the class has been initialised, so a filled slot
    /// is also that test.
    StaticBase(Type),
    /// The class's place in each thread's list of static blocks. As `StaticBase`, it implies initialisation.
    ThreadStatics(Type),
    /// The method's entry, which holds its context. It is also its handle and its selector.
    Entry(Method),
    /// Code that can be called with no hidden argument.
    FunctionPointer(Method),
    /// The entry that a call of the method runs on exactly this value type or, for a static, any type.
    Constrained(Type, Method),
    /// What a `RuntimeFieldHandle` holds.
    FieldHandle(Field),
    /// A static field whose initial value is in the assembly. All instantiations have the same one.
    FieldData(Field),
}

impl SlotKey {
    pub fn has_holes(self) -> bool {
        match self {
            SlotKey::VTable(ty)
            | SlotKey::TypeHandle(ty)
            | SlotKey::Reflection(ty)
            | SlotKey::StaticBase(ty)
            | SlotKey::ThreadStatics(ty) => ty.has_holes(),
            SlotKey::Entry(method) | SlotKey::FunctionPointer(method) => method.has_holes(),
            SlotKey::Constrained(ty, method) => ty.has_holes() || method.has_holes(),
            SlotKey::FieldHandle(field) => field.owner.has_holes(),
            SlotKey::FieldData(_) => false,
        }
    }

    /// The key as one instantiation means it.
    pub fn fill_holes(self, fillers: &[Type]) -> Result<Self> {
        Ok(match self {
            SlotKey::VTable(ty) => SlotKey::VTable(ty.substitute(fillers)?),
            SlotKey::TypeHandle(ty) => SlotKey::TypeHandle(ty.substitute(fillers)?),
            SlotKey::Reflection(ty) => SlotKey::Reflection(ty.substitute(fillers)?),
            SlotKey::StaticBase(ty) => SlotKey::StaticBase(ty.substitute(fillers)?),
            SlotKey::ThreadStatics(ty) => SlotKey::ThreadStatics(ty.substitute(fillers)?),
            SlotKey::Entry(method) => SlotKey::Entry(method.substitute(fillers)?),
            SlotKey::FunctionPointer(method) => SlotKey::FunctionPointer(method.substitute(fillers)?),
            SlotKey::Constrained(ty, method) => {
                SlotKey::Constrained(ty.substitute(fillers)?, method.substitute(fillers)?)
            }
            SlotKey::FieldHandle(field) => SlotKey::FieldHandle(field.substitute(fillers)?),
            SlotKey::FieldData(_) => self,
        })
    }
}

/// The slots of one shape. The first are the vtables of the types that fill its holes.
pub struct SlotLayout {
    keys: RwLock<Vec<SlotKey>>,
    /// The length below which no table of this layout is.
    guaranteed: usize,
    /// For a class, the address of the table that its vtables start with.
    pub(super) blank_table: OnceCell<usize>,
}

impl SlotLayout {
    pub(super) fn new(holes: &[Type], spare: usize) -> Self {
        let keys = holes.iter().copied().map(SlotKey::VTable).collect();
        Self { keys: RwLock::new(keys), guaranteed: holes.len() + spare, blank_table: OnceCell::new() }
    }

    /// The slot of `key`, which is appended if it has none.
    pub fn slot(&self, key: SlotKey) -> Slot {
        let mut keys = self.keys.write();
        let index = keys.iter().position(|&known| known == key).unwrap_or_else(|| {
            keys.push(key);
            keys.len() - 1
        });
        Slot(index as u32)
    }

    pub fn key(&self, slot: Slot) -> Option<SlotKey> {
        self.keys.read().get(slot.0 as usize).copied()
    }

    pub fn keys(&self) -> Vec<SlotKey> {
        self.keys.read().clone()
    }

    /// Whether every table has this slot, so that code need not check a table's length.
    pub fn is_in_every_table(&self, slot: Slot) -> bool {
        (slot.0 as usize) < self.guaranteed
    }

    pub(super) fn guaranteed(&self) -> usize {
        self.guaranteed
    }

    /// The length of a table that has every slot so far.
    pub(super) fn full_length(&self) -> usize {
        self.keys.read().len().max(self.guaranteed)
    }
}
