//! The lists of handles that the library reads from native memory.

use crate::abi::Cell;
use crate::icalls::binding::{Class, bindings};
use crate::vm::Thread;
use crate::vm::glue::{FromCell, IntoCell, Kind};

pub const BINDINGS: &[Class] = bindings! {
    "Mono.RuntimeGPtrArrayHandle" {
        "GPtrArrayFree(GPtrArray*)" => |_: &Thread, list: Handles| list.free(),
    }
};

/// The library knows the first two fields as a `GPtrArray`.
#[repr(C)]
struct List {
    start: *const usize,
    length: i32,
    items: Vec<usize>,
}

/// A list of handles, which the library reads and then gives back to be freed.
pub struct Handles(*mut List);

impl Handles {
    fn free(self) {
        // SAFETY: the pointer came from a box, and the library frees each list once.
        drop(unsafe { Box::from_raw(self.0) });
    }
}

impl FromIterator<usize> for Handles {
    fn from_iter<I: IntoIterator<Item = usize>>(handles: I) -> Self {
        let items = Vec::from_iter(handles);
        Self(Box::into_raw(Box::new(List { start: items.as_ptr(), length: items.len() as i32, items })))
    }
}

impl FromCell<'_> for Handles {
    const KIND: Kind = Kind::Word;
    unsafe fn from_cell(cell: Cell) -> Option<Self> {
        (cell as usize != 0).then(|| Self(std::ptr::with_exposed_provenance_mut(cell as usize)))
    }
}

impl IntoCell for Handles {
    fn cell(&self) -> Cell {
        self.0.expose_provenance() as Cell
    }
}
