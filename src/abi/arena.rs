//! Memory that lives exactly as long as one runtime: types, methods, vtables and slot tables.
//!
//! This is the one place that makes a `&'static` out of memory that will be freed, so making an arena is `unsafe`.

use std::alloc::Layout;
use std::ptr::NonNull;

use bumpalo::Bump;
use parking_lot::Mutex;

/// A thread-safe bump allocator that runs destructors when it is dropped.
pub struct Arena(Mutex<Contents>);

#[derive(Default)]
struct Contents {
    memory: Bump,
    to_drop: Vec<NonNull<dyn Send>>,
}

// SAFETY: the pointers in `to_drop` are to `Send` values that the arena owns.
unsafe impl Send for Contents {}

impl Arena {
    /// # Safety
    /// The arena is dropped only once nothing will use a reference that it has handed out.
    pub unsafe fn new() -> Self {
        Self(Mutex::default())
    }

    /// An arena that is never freed.
    #[cfg(test)]
    pub fn leaked() -> &'static Self {
        // SAFETY: it is never dropped.
        Box::leak(Box::new(unsafe { Self::new() }))
    }

    /// Moves `value` into the arena.
    pub fn alloc<T: Send + Sync + 'static>(&self, value: T) -> &'static T {
        let mut contents = self.0.lock();
        let place = NonNull::from(contents.memory.alloc(value));
        if std::mem::needs_drop::<T>() {
            contents.to_drop.push(place);
        }
        // SAFETY: the value never moves, and is dropped only with the arena (see `new`).
        unsafe { place.as_ref() }
    }

    /// Copies `items` into the arena.
    pub fn slice<T: Copy + Sync>(&self, items: &[T]) -> &'static [T] {
        if items.is_empty() {
            return &[];
        }
        let place = NonNull::from(self.0.lock().memory.alloc_slice_copy(items));
        // SAFETY: as in `alloc`.
        unsafe { place.as_ref() }
    }

    /// Copies `text` into the arena.
    pub fn str(&self, text: &str) -> &'static str {
        let place = NonNull::from(self.0.lock().memory.alloc_str(text));
        // SAFETY: as in `alloc`.
        unsafe { place.as_ref() }
    }

    /// Zeroed memory, aligned for any field, or `None` if there is not that much.
    pub fn zeroed(&self, size: usize) -> Option<NonNull<u8>> {
        let layout = Layout::from_size_align(size, size_of::<u64>()).ok()?;
        let place = self.0.lock().memory.try_alloc_layout(layout).ok()?;
        // SAFETY: `size` bytes were just allocated there.
        unsafe { place.write_bytes(0, size) };
        Some(place)
    }
}

impl Drop for Contents {
    fn drop(&mut self) {
        for value in self.to_drop.drain(..).rev() {
            // SAFETY: each value was recorded once, and its memory is freed only after this loop.
            unsafe { value.drop_in_place() };
        }
    }
}
