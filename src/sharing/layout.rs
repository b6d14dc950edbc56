//! Slot layouts: where each instantiation of a shape keeps each run-time lookup.
//!
//! A layout only grows. Compiled code has slot numbers built in, so a slot never moves and is never reused.
//! A table may therefore be shorter than its layout.
//!
//! All the shapes of an instantiation use one layout. A key means the same in each, whatever its holes know.

use once_cell::sync::OnceCell;
use parking_lot::RwLock;

use super::Owner;
use crate::loader::{Field, Method, Result, Substitution, Type, TypeKind};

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
    /// The [`LayoutWord`] of a variable of the type.
    Layout(Type),
    /// One more than the offset of an instance field, since a filled slot is never zero.
    Offset(Field),
}

/// The bits of the word that describes a variable of some type.
pub struct LayoutWord;

impl LayoutWord {
    pub const IS_VALUE_TYPE: usize = 1;
    pub const HAS_REFERENCES: usize = 2;
    /// The size is above the flags. It is never zero.
    pub const SIZE_SHIFT: u32 = 2;

    pub fn of(ty: Type) -> Result<usize> {
        let layout = ty.value_layout()?;
        let kind = if ty.is_value_type() { Self::IS_VALUE_TYPE } else { 0 };
        let references = if layout.references.is_empty() { 0 } else { Self::HAS_REFERENCES };
        Ok((layout.size as usize) << Self::SIZE_SHIFT | references | kind)
    }
}

/// Leaves of each hole only its number.
#[derive(Clone, Copy)]
struct Blur;

impl Substitution for Blur {
    fn affects(self, ty: Type) -> bool {
        ty.has_holes()
    }

    fn replace(self, placeholder: Type) -> Option<Type> {
        match placeholder.kind {
            TypeKind::Hole(number) | TypeKind::ValueHole(number, _) => {
                placeholder.loader.intern(TypeKind::AnyHole(number)).ok()
            }
            _ => Some(placeholder),
        }
    }
}

impl SlotKey {
    pub fn has_holes(self) -> bool {
        match self {
            SlotKey::VTable(ty)
            | SlotKey::TypeHandle(ty)
            | SlotKey::Reflection(ty)
            | SlotKey::StaticBase(ty)
            | SlotKey::ThreadStatics(ty)
            | SlotKey::Layout(ty) => ty.has_holes(),
            SlotKey::Entry(method) | SlotKey::FunctionPointer(method) => method.has_holes(),
            SlotKey::Constrained(ty, method) => ty.has_holes() || method.has_holes(),
            SlotKey::FieldHandle(field) | SlotKey::Offset(field) => field.owner.has_holes(),
            SlotKey::FieldData(_) => false,
        }
    }

    /// The key as one instantiation means it.
    pub fn fill_holes(self, fillers: impl Substitution) -> Result<Self> {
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
            SlotKey::Layout(ty) => SlotKey::Layout(ty.substitute(fillers)?),
            SlotKey::Offset(field) => SlotKey::Offset(field.substitute(fillers)?),
        })
    }
}

/// The slots of one shape. The first are the vtables of the types that fill its holes.
pub struct SlotLayout {
    keys: RwLock<Vec<SlotKey>>,
    /// The length below which no table of this layout is.
    guaranteed: usize,
    /// Whether shapes with different kinds of hole use it, so that its keys have holes for any type.
    is_blurred: bool,
    /// For a class, the address of the table that its vtables start with.
    pub(super) blank_table: OnceCell<usize>,
}

impl SlotLayout {
    pub(super) fn new(holes: &[Type], spare: usize) -> Self {
        let keys = holes.iter().copied().map(SlotKey::VTable).collect();
        let is_blurred = holes.iter().any(|hole| hole.has_any_holes());
        Self {
            keys: RwLock::new(keys),
            guaranteed: holes.len() + spare,
            is_blurred,
            blank_table: OnceCell::new(),
        }
    }

    /// The slot of `key`, which is appended if it has none.
    pub fn slot(&self, key: SlotKey) -> Result<Slot> {
        let key = if self.is_blurred { key.fill_holes(Blur)? } else { key };
        let mut keys = self.keys.write();
        let index = keys.iter().position(|&known| known == key).unwrap_or_else(|| {
            keys.push(key);
            keys.len() - 1
        });
        Ok(Slot(index as u32))
    }

    pub fn key(&self, slot: Slot) -> Option<SlotKey> {
        self.keys.read().get(slot.0 as usize).copied()
    }

    /// The keys, in the holes of one shape as far as it has them.
    pub fn keys(&self, shape: Owner) -> Vec<SlotKey> {
        let holes = shape.fillers();
        self.keys.read().iter().map(|&key| key.fill_holes(&holes[..]).unwrap_or(key)).collect()
    }

    pub(super) fn slot_count(&self) -> usize {
        self.keys.read().len()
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
        self.slot_count().max(self.guaranteed)
    }
}
