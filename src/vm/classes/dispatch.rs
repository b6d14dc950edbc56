//! Interface and generic virtual calls: one resolver, and the [tables](crate::abi::dispatch) that cache it.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use parking_lot::Mutex;

use crate::abi::dispatch::{Bucket, DispatchHeader};
use crate::abi::{Arena, Entry, VTable};
use crate::loader::{self, LoadError, Method, Type};
use crate::vm::{Fault, Object, Result, Thread};

const BUCKET: usize = size_of::<Bucket>();
const FIRST_CAPACITY: usize = 4;

pub struct DispatchTables {
    arena: &'static Arena,
    /// The address of the table that every vtable starts with. Nothing is ever put in it.
    pub empty: usize,
    writing: Mutex<()>,
}

#[derive(Clone, Copy)]
struct Table(&'static DispatchHeader, &'static [Bucket]);

impl Table {
    fn new(arena: &Arena, capacity: usize) -> loader::Result<Self> {
        let memory = arena.zeroed(size_of::<DispatchHeader>() + capacity * BUCKET);
        let header = memory.ok_or_else(LoadError::out_of_memory)?.cast::<DispatchHeader>();
        // SAFETY: the memory is new, and has room for the header and that many buckets, which start as zeros.
        unsafe {
            header.write(DispatchHeader { mask: (capacity - 1) * BUCKET, used: AtomicUsize::new(0) });
            Ok(Self::at(header.as_ptr().expose_provenance()))
        }
    }

    /// # Safety
    /// A table is at `address`.
    unsafe fn at(address: usize) -> Self {
        let header = std::ptr::with_exposed_provenance::<DispatchHeader>(address);
        // SAFETY: the caller's promise.
        unsafe {
            Self(&*header, std::slice::from_raw_parts(header.add(1).cast(), (*header).mask / BUCKET + 1))
        }
    }

    fn address(self) -> usize {
        std::ptr::from_ref(self.0) as usize
    }

    fn insert(self, selector: usize, entry: usize) {
        let first = (selector & self.0.mask) / BUCKET;
        let mut probes = self.1[first..].iter().chain(&self.1[..first]);
        let bucket = probes.find(|bucket| [0, selector].contains(&bucket.selector.load(Relaxed)));
        if let Some(bucket) = bucket.filter(|bucket| bucket.selector.load(Relaxed) == 0) {
            bucket.entry.store(entry, Relaxed);
            bucket.selector.store(selector, Release);
            self.0.used.fetch_add(1, Relaxed);
        }
    }
}

impl DispatchTables {
    pub fn new(arena: &'static Arena) -> loader::Result<Self> {
        Ok(Self { arena, empty: Table::new(arena, 1)?.address(), writing: Mutex::new(()) })
    }

    fn cache(&self, vtable: &VTable, selector: Method, entry: &'static Entry) -> loader::Result<()> {
        let _writing = self.writing.lock();
        // SAFETY: a vtable always points to a table.
        let mut table = unsafe { Table::at(vtable.dispatch.load(Acquire)) };
        if (table.0.used.load(Relaxed) + 1) * 2 > table.1.len() {
            let larger = Table::new(self.arena, FIRST_CAPACITY.max(table.1.len() * 2))?;
            for bucket in table.1.iter().filter(|bucket| bucket.selector.load(Relaxed) != 0) {
                larger.insert(bucket.selector.load(Relaxed), bucket.entry.load(Relaxed));
            }
            table = larger;
        }
        table.insert(selector.address(), std::ptr::from_ref(entry) as usize);
        vtable.dispatch.store(table.address(), Release);
        Ok(())
    }
}

impl DispatchTables {
    pub(in crate::vm) fn resolve(
        &self,
        thread: &Thread,
        vtable: &'static VTable,
        selector: Method,
    ) -> Result<&'static Entry> {
        let entry = thread.vm.entry_for_objects(thread.resolve_virtual(Type::of(vtable), selector)?);
        thread.load(self.cache(vtable, selector, entry))?;
        Ok(entry)
    }

    /// Finds the method in a virtual slot of `receiver`, and puts it in the vtable.
    pub(in crate::vm) fn resolve_slot(
        &self,
        thread: &Thread,
        receiver: Object,
        slot: u32,
    ) -> Result<&'static Entry> {
        let method = thread.load(receiver.ty().method_in_slot(slot, &[]))?;
        let entry =
            thread.vm.entry_for_objects(method.ok_or_else(|| thread.fault(Fault::EntryPointNotFound))?);
        thread.vm.patch_slot(receiver.vtable(), slot, entry);
        Ok(entry)
    }
}
