//! The evaluation stack. It only holds items: nothing here emits code.

use std::ops::{Index, IndexMut};

use crate::jit::import::body::operands::argument_types;
use crate::jit::import::errors::invalid;
use crate::jit::import::state::item::{Item, KnownClass};
use crate::loader::{LoadError, Method, Result};

/// The items along one path, from the bottom up.
#[derive(Clone, Default)]
pub struct Stack(Vec<Item>);

impl Stack {
    pub fn items(&self) -> &[Item] {
        &self.0
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// For an instruction that ends its method or its filter.
    pub fn require_empty(&self) -> Result<()> {
        if self.is_empty() { Ok(()) } else { Err(invalid("values are left on the stack")) }
    }

    pub fn top(&self) -> Option<&Item> {
        self.0.last()
    }

    pub fn push(&mut self, item: Item) {
        self.0.push(item);
    }

    /// The top item, which may be deferred.
    pub fn pop(&mut self) -> Result<Item> {
        self.0.pop().ok_or_else(underflow)
    }

    /// The index of the item that has `above` items over it.
    pub fn index_under(&self, above: usize) -> Result<usize> {
        self.len().checked_sub(above + 1).ok_or_else(underflow)
    }

    /// The index of the first argument of a call of `method`.
    pub fn receiver_index(&self, method: Method) -> Result<usize> {
        self.index_under(argument_types(method)?.len() - 1)
    }

    pub fn insert(&mut self, index: usize, item: Item) {
        self.0.insert(index, item);
    }

    /// Removes all items, and returns them.
    pub fn take(&mut self) -> Stack {
        std::mem::take(self)
    }

    /// Removes the items over the one at `index`, and returns them.
    pub fn take_above(&mut self, index: usize) -> Stack {
        Stack(self.0.split_off(index + 1))
    }

    /// Puts items back under those that have come since they were taken.
    pub fn put_under(&mut self, below: Stack) {
        self.0.splice(..0, below);
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// Says more about the class of the top item, if that is a reference.
    pub fn refine_top(&mut self, known: KnownClass) {
        if let Some(Item::Ref(_, class)) = self.0.last_mut() {
            *class = known;
        }
    }

    /// Replaces each item, from the bottom up.
    pub fn try_map(self, change: impl FnMut(Item) -> Result<Item>) -> Result<Stack> {
        self.0.into_iter().map(change).collect::<Result<_>>().map(Stack)
    }
}

fn underflow() -> LoadError {
    invalid("the stack is empty")
}

impl Index<usize> for Stack {
    type Output = Item;
    fn index(&self, index: usize) -> &Item {
        &self.0[index]
    }
}

impl IndexMut<usize> for Stack {
    fn index_mut(&mut self, index: usize) -> &mut Item {
        &mut self.0[index]
    }
}

impl Extend<Item> for Stack {
    fn extend<I: IntoIterator<Item = Item>>(&mut self, items: I) {
        self.0.extend(items);
    }
}

impl IntoIterator for Stack {
    type Item = Item;
    type IntoIter = std::vec::IntoIter<Item>;
    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}
