//! Memory whose type Rust cannot know: what unsafe managed code points to, and what is exchanged with C.
//!
//! As in C, the program vouches that the memory holds what its declarations say. Only null is detected.

use std::ffi::CStr;

use crate::abi::Cell;
use crate::loader::Type;
use crate::vm::glue::{FromCell, Kind};
use crate::vm::{Array, ByRef, Result, Storable, Thread, Variable};

/// An address that is not null. On the stack, one inside an object keeps the object alive.
///
/// Every way to make one is `unsafe`, and promises that the memory suits each use that is made of it. So its holder
/// needs no `unsafe` to use it as it was meant.
#[derive(Clone, Copy)]
pub struct Pointer(usize);

impl FromCell<'_> for Pointer {
    const KIND: Kind = Kind::Word;
    unsafe fn from_cell(cell: Cell) -> Option<Self> {
        // SAFETY: the caller's promise.
        unsafe { Self::new(cell as usize) }
    }
}

/// As an argument, a managed pointer to a struct that the binding knows.
#[derive(Clone, Copy)]
pub struct Referent(pub Pointer);

impl FromCell<'_> for Referent {
    const KIND: Kind = Kind::ByRef(0);
    unsafe fn from_cell(cell: Cell) -> Option<Self> {
        // SAFETY: the caller's promise.
        unsafe { Pointer::new(cell as usize) }.map(Self)
    }
}

impl Pointer {
    /// # Safety
    /// The memory at `address` suits every use that is made of the result.
    pub unsafe fn new(address: usize) -> Option<Self> {
        (address != 0).then_some(Self(address))
    }

    /// # Safety
    /// As for [`Pointer::new`].
    pub unsafe fn to<'t, T: Storable<'t>>(variable: ByRef<'t, T>) -> Self {
        Self(variable.address())
    }

    /// # Safety
    /// As for [`Pointer::new`].
    pub unsafe fn to_elements(array: Array) -> Self {
        Self(array.address() + array.vtable().base_size as usize)
    }

    /// # Safety
    /// As for [`Pointer::new`].
    pub unsafe fn to_words(words: &mut [usize]) -> Self {
        Self(words.as_mut_ptr().expose_provenance())
    }

    pub fn plus(self, offset: usize) -> Self {
        Self(self.0.wrapping_add(offset))
    }

    pub fn as_variable<'t, T: Storable<'t>>(self) -> ByRef<'t, T> {
        // SAFETY: see `new`.
        unsafe { ByRef::new(self.0) }
    }

    /// The variable here, which has type `ty`.
    pub fn of_type<'t>(self, ty: Type) -> Variable<'t> {
        // SAFETY: see `new`.
        unsafe { Variable::at(ty, self.0) }
    }

    pub fn get<'t, T: Storable<'t>>(self) -> T {
        self.as_variable().get()
    }

    pub fn set<'t, T: Storable<'t>>(self, thread: &Thread, value: T) {
        self.as_variable().set(thread, value);
    }

    /// The pointer that is stored here.
    pub fn target(self) -> Option<Self> {
        Some(Self(self.get())).filter(|target| target.0 != 0)
    }

    /// Releases the block from C's allocator whose address is stored here, and stores null.
    pub fn free_target(self) {
        // SAFETY: see `new`.
        unsafe { libc::free(self.get::<usize>() as *mut _) };
        self.write(&0usize.to_ne_bytes());
    }

    pub fn address(self) -> usize {
        self.0
    }

    pub fn bytes(&self, count: usize) -> &[u8] {
        // SAFETY: see `new`.
        unsafe { std::slice::from_raw_parts(self.0 as *const u8, count) }
    }

    pub fn bytes_mut(&mut self, count: usize) -> &mut [u8] {
        // SAFETY: see `new`.
        unsafe { std::slice::from_raw_parts_mut(self.0 as *mut u8, count) }
    }

    pub fn write(self, bytes: &[u8]) {
        // SAFETY: see `new`.
        unsafe { std::ptr::copy(bytes.as_ptr(), self.0 as *mut u8, bytes.len()) }
    }

    /// The two ranges may overlap.
    pub fn copy_from(self, source: Self, count: usize) {
        // SAFETY: see `new`.
        unsafe { std::ptr::copy(source.0 as *const u8, self.0 as *mut u8, count) }
    }

    pub fn clear(self, count: usize) {
        // SAFETY: see `new`.
        unsafe { std::ptr::write_bytes(self.0 as *mut u8, 0, count) }
    }

    /// The bytes before the first NUL.
    pub fn c_string(&self) -> &[u8] {
        // SAFETY: see `new`.
        unsafe { CStr::from_ptr(self.0 as *const _) }.to_bytes()
    }

    /// The UTF-16 units from here on. Each is read when it is asked for.
    pub fn utf16(self) -> impl Iterator<Item = u16> {
        // SAFETY: see `new`.
        (0..).map(move |index| unsafe { (self.0 as *const u16).add(index).read_unaligned() })
    }

    /// The text of the next `length` UTF-16 units.
    pub fn text(self, length: u32) -> String {
        String::from_utf16_lossy(&self.utf16().take(length as usize).collect::<Vec<_>>())
    }

    /// The UTF-16 units before the first NUL.
    pub fn wide_string(self) -> Vec<u16> {
        self.utf16().take_while(|&unit| unit != 0).collect()
    }
}

/// A zeroed block from C's allocator, which `free` releases.
///
/// # Safety
/// As for [`Pointer::new`].
pub unsafe fn allocate(thread: &Thread, size: usize) -> Result<Pointer> {
    // SAFETY: the caller's promise.
    unsafe { Pointer::new(libc::calloc(size.max(1), 1) as usize) }.ok_or_else(|| thread.out_of_memory())
}

/// The address of a copy of `bytes` from C's allocator, which ends in a NUL of either width.
pub fn allocate_text(thread: &Thread, bytes: &[u8]) -> Result<usize> {
    // SAFETY: the block has room for the bytes.
    let block = unsafe { allocate(thread, bytes.len() + size_of::<u16>()) }?;
    block.write(bytes);
    Ok(block.address())
}

/// Releases a block from C's allocator.
pub fn free(_: &Thread, block: Option<Pointer>) {
    // SAFETY: see `Pointer::new`.
    unsafe { libc::free(block.map_or(0, Pointer::address) as *mut _) }
}
