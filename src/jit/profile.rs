//! What quick code has seen at its interface and delegate calls, for optimised code to guess from.
//!
//! The records are in a table of fixed size, so they take no lock and no allocation. Sites that fall on one record
//! look like one site that sees many targets. A guess is always tested, so a wrong one only costs time.

use std::mem::offset_of;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicUsize};

use hashbrown::HashMap;
use parking_lot::Mutex;

use crate::abi::{Entry, VTable};
use crate::loader::{Method, MethodDef, Type};

const RECORDS: usize = 2048;
/// A site whose target has changed more often than this has no usual one.
const MAX_CHANGES: u32 = 32;

/// Only compiled code writes the fields, so `latest` is zero or a word that its table is for.
#[derive(Default)]
pub struct Record {
    latest: AtomicUsize,
    changes: AtomicU32,
}

impl Record {
    /// The offset of the target that was seen last.
    pub const LATEST: i32 = offset_of!(Record, latest) as i32;
    /// The offset of the number of times that the target has changed.
    pub const CHANGES: i32 = offset_of!(Record, changes) as i32;
}

/// A call instruction: its method, and its offset there.
pub type CallSite = (&'static MethodDef, u32);

pub struct Profile {
    /// Each holds the address of a vtable.
    receivers: Table,
    /// Each holds the address of a delegate's method. A multicast delegate has none.
    delegates: Table,
    /// The methods that will be freed, by their addresses. No code may have one built in.
    excluded: Mutex<HashMap<usize, Method>>,
}

struct Table(Box<[Record]>);

impl Table {
    fn new() -> Self {
        Self((0..RECORDS).map(|_| Record::default()).collect())
    }

    fn record(&self, (def, offset): CallSite) -> &Record {
        const SPREAD: usize = 0x9e37_79b1;
        &self.0[(def.token.rid() as usize).wrapping_mul(SPREAD).wrapping_add(offset as usize) % RECORDS]
    }

    fn usual(&self, site: CallSite) -> Option<usize> {
        let record = self.record(site);
        Some(record.latest.load(Relaxed))
            .filter(|&word| word != 0 && record.changes.load(Relaxed) <= MAX_CHANGES)
    }
}

impl Profile {
    pub fn new() -> Self {
        Self { receivers: Table::new(), delegates: Table::new(), excluded: Mutex::default() }
    }

    pub fn of_receivers(&self, site: CallSite) -> &Record {
        self.receivers.record(site)
    }

    pub fn of_delegates(&self, site: CallSite) -> &Record {
        self.delegates.record(site)
    }

    pub fn usual_class(&self, site: CallSite) -> Option<Type> {
        let vtable = std::ptr::with_exposed_provenance::<VTable>(self.receivers.usual(site)?);
        // SAFETY: the word is that of an object's header, and a vtable lives as long as the runtime.
        Some(Type::of(unsafe { &*vtable }))
    }

    pub fn usual_method(&self, site: CallSite) -> Option<Method> {
        let excluded = self.excluded.lock();
        let address = self.delegates.usual(site).filter(|address| !excluded.contains_key(address))?;
        // SAFETY: the word is that of a delegate, whose entry lives as long as the runtime unless it is excluded.
        let entry = unsafe { &*std::ptr::with_exposed_provenance::<Entry>(address) };
        // SAFETY: an entry without a target is the start of its method's record.
        (entry.target == 0).then(|| unsafe { Method::from_address(address) })
    }

    pub fn exclude(&self, method: Method) {
        self.excluded.lock().insert(method.address(), method);
    }

    pub fn forget_dead_methods(&self) {
        let mut excluded = self.excluded.lock();
        for record in &self.delegates.0 {
            if excluded.get(&record.latest.load(Relaxed)).is_some_and(|method| method.def.is_dead()) {
                record.latest.store(0, Relaxed);
            }
        }
        excluded.retain(|_, method| !method.def.is_dead());
    }
}
