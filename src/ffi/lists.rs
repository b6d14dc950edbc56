//! Arrays of handles, which C frees with one call. Each has a header before its first element.

use std::ffi::c_void;
use std::mem::MaybeUninit;

use super::pointers::{Fault, required};

/// The number of the handles, and the function that frees one.
const HEADER: usize = 2;

type Free = unsafe fn(*mut ());

/// # Safety
/// The pointer came from a box of a `T`.
unsafe fn free<T>(handle: *mut ()) {
    // SAFETY: the caller's promise.
    drop(unsafe { Box::from_raw(handle.cast::<T>()) });
}

/// Hands C a new list.
pub fn give_list<T>(
    items: Option<&mut MaybeUninit<*mut *mut T>>,
    count: Option<&mut MaybeUninit<usize>>,
    handles: impl ExactSizeIterator<Item = T>,
) -> Result<(), Fault> {
    let (items, count) = (required(items)?, required(count)?);
    let header: [*mut (); HEADER] =
        [std::ptr::without_provenance_mut(*count.write(handles.len())), free::<T> as Free as *mut ()];
    let words: Box<[_]> =
        header.into_iter().chain(handles.map(|it| Box::into_raw(Box::new(it)).cast())).collect();
    items.write(Box::into_raw(words).cast::<*mut T>().wrapping_add(HEADER));
    Ok(())
}

/// Frees an array of handles that the library has given, and each handle in it. To keep one, first put null in its place.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rgctx_list_free(items: *mut c_void) {
    if items.is_null() {
        return;
    }
    // SAFETY: `give_list` made the list, and C has at most cleared or reordered its elements.
    unsafe {
        let start = items.cast::<*mut ()>().sub(HEADER);
        let words = Box::from_raw(std::ptr::slice_from_raw_parts_mut(start, HEADER + start.read().addr()));
        let free = std::mem::transmute::<*mut (), Free>(words[1]);
        words[HEADER..].iter().filter(|handle| !handle.is_null()).for_each(|&handle| free(handle));
    }
}
