//! Handles that are the addresses of records.

use crate::abi::Cell;
use crate::vm::glue::{FromCell, Kind};

/// As an argument, the record that a handle is the address of.
pub struct Handle<T: 'static>(pub &'static T);

impl<T> FromCell<'_> for Handle<T> {
    const KIND: Kind = Kind::Word;
    unsafe fn from_cell(cell: Cell) -> Option<Self> {
        // SAFETY: the caller's promise. Records last as long as the runtime.
        unsafe { std::ptr::with_exposed_provenance::<T>(cell as usize).as_ref() }.map(Handle)
    }
}

pub fn handle_of<T>(record: &'static T) -> usize {
    std::ptr::from_ref(record).expose_provenance()
}
