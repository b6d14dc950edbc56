//! What a thread remembers so that its next call is quick. It is one variable, since each costs a call in a shared library.

use std::cell::Cell;
use std::ptr::{self, NonNull};

use super::lease::Lease;
use super::link::Call;

pub type Scope = Option<NonNull<Call<'static>>>;

pub struct Recent {
    /// The call that is the thread's innermost scope.
    pub scope: Cell<Scope>,
    /// The lease that was used last, or null.
    pub lease: Cell<*const Lease>,
}

thread_local! {
    pub static RECENT: Recent = const { Recent { scope: Cell::new(None), lease: Cell::new(ptr::null()) } };
}
