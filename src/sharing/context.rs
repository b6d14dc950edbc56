//! Run-time generic contexts: each instantiation's table of slots.
//!
//! Compiled code reads tables without a lock. That is safe because a slot only ever goes from empty to its
//! one value, and because growing a table makes a longer copy and leaves the old one valid until the runtime
//! is dropped. A reader of an old table at worst takes a miss, which points it to the new one.
//!
//! Most classes never look anything up. So a vtable starts with a *blank* table, which all the instantiations of
//! a shape have in common, and the class gets a context at its first miss.

use std::ptr::NonNull;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use hashbrown::HashMap;
use parking_lot::Mutex;

use super::plan::Refusals;
use super::{Owner, Policy, Slot, SlotKey, SlotLayout};
use crate::abi::table::TableHeader;
use crate::abi::{Arena, WORD};
use crate::loader::{LoadError, Loader, Result, Type};

/// Every table starts with this many slots after the type arguments, so most lookups need no length check.
const SPARE_SLOTS: usize = 3;

/// One instantiation's context.
pub struct Context {
    layout: &'static SlotLayout,
    pub owner: Owner,
    /// The address of the newest table.
    table: AtomicUsize,
    /// Held to write a slot or to replace the table.
    writing: Mutex<()>,
}

/// What a word in a vtable or an entry leads to.
pub enum Found {
    Context(&'static Context),
    /// The blank table of the class at this depth.
    Blank(u32),
}

/// What the tables have cost so far.
#[derive(Default)]
pub struct TableStatistics {
    pub slots_filled: AtomicUsize,
    pub bytes: AtomicUsize,
    pub growths: AtomicUsize,
}

/// How one context uses its table.
pub struct Usage {
    pub shape: Owner,
    /// The number of slots in the shape's layout.
    pub slots: usize,
    pub filled: usize,
    pub bytes: usize,
}

/// One runtime's layouts and contexts.
pub struct Contexts {
    loader: &'static Loader,
    pub policy: Policy,
    /// The stress mode in which a table has no slot until that very slot is needed.
    minimal_tables: bool,
    layouts: Mutex<HashMap<Owner, &'static SlotLayout>>,
    contexts: Mutex<HashMap<Owner, &'static Context>>,
    pub(super) refusals: Mutex<Refusals>,
    pub statistics: TableStatistics,
}

/// A published table.
#[derive(Clone, Copy)]
struct Table(NonNull<TableHeader>);

impl Table {
    /// # Safety
    /// `word` holds the address of a table.
    unsafe fn read(word: &AtomicUsize) -> Self {
        // SAFETY: the caller's promise.
        Self(unsafe { NonNull::new_unchecked(std::ptr::with_exposed_provenance_mut(word.load(Acquire))) })
    }

    fn address(self) -> usize {
        self.0.as_ptr().expose_provenance()
    }

    fn slots(self) -> &'static [AtomicUsize] {
        // SAFETY: `length` words follow the header, and a table lives as long as the runtime.
        unsafe { std::slice::from_raw_parts(self.0.add(1).cast().as_ptr(), self.0.as_ref().length) }
    }

    fn owner(self) -> Found {
        // SAFETY: a table lives as long as the runtime.
        match *unsafe { self.0.as_ref() } {
            TableHeader { length: 0, owner } => Found::Blank(owner as u32),
            TableHeader { owner, .. } => {
                // SAFETY: `new_table` stores the address of a context in the arena.
                Found::Context(unsafe { &*std::ptr::with_exposed_provenance(owner) })
            }
        }
    }
}

impl Context {
    /// The context whose table `word` points to.
    ///
    /// # Safety
    /// `word` was given a value from [`Context::table_address`] or [`Contexts::blank_table`].
    pub unsafe fn at(word: &AtomicUsize) -> Found {
        // SAFETY: the caller's promise.
        unsafe { Table::read(word) }.owner()
    }

    /// What a vtable or an entry holds to point to this context.
    pub fn table_address(&self) -> usize {
        self.table().address()
    }

    fn table(&self) -> Table {
        // SAFETY: a context is given a table before it is published.
        unsafe { Table::read(&self.table) }
    }

    /// The slot's value, or `None` if it is unfilled or newer than the table.
    pub fn peek(&self, slot: Slot) -> Option<usize> {
        self.table().slots().get(slot.0 as usize).map(|value| value.load(Acquire)).filter(|&value| value != 0)
    }

    /// What belongs in `slot`, in exact types.
    pub fn key(&self, slot: Slot) -> Result<SlotKey> {
        let key = self.layout.key(slot).ok_or_else(|| LoadError::invalid_program("a lookup has no slot"))?;
        key.fill_holes(&self.owner.fillers()[..])
    }
}

impl Contexts {
    pub fn new(loader: &'static Loader, policy: Policy, minimal_tables: bool) -> Self {
        let (layouts, contexts, refusals, statistics) = Default::default();
        Self { loader, policy, minimal_tables, layouts, contexts, refusals, statistics }
    }

    /// The layout of a shape, which is that of the most general shape of its instantiations.
    pub fn layout(&self, shape: Owner) -> Result<&'static SlotLayout> {
        if let Some(layout) = self.layouts.lock().get(&shape) {
            return Ok(layout);
        }
        let general = self.policy.shape(shape)?.unwrap_or(shape);
        let spare = if self.minimal_tables { 0 } else { SPARE_SLOTS };
        let create = || self.arena_of(shape).alloc(SlotLayout::new(&general.holes(), spare));
        let mut layouts = self.layouts.lock();
        let layout = *layouts.entry(general).or_insert_with(create);
        layouts.insert(shape, layout);
        Ok(layout)
    }

    /// The context of an exact instantiation, or `None` if it is not shared.
    pub fn context(&self, owner: Owner) -> Result<Option<&'static Context>> {
        if let Some(context) = self.contexts.lock().get(&owner) {
            return Ok(Some(context));
        }
        let Some(shape) = self.policy.shape(owner)? else { return Ok(None) };
        let (layout, table, writing) = (self.layout(shape)?, AtomicUsize::new(0), Mutex::new(()));
        let context = self.arena_of(owner).alloc(Context { layout, owner, table, writing });
        let length = if self.minimal_tables { layout.guaranteed() } else { layout.full_length() };
        context.table.store(self.new_table(context, length)?.address(), Release);
        Ok(Some(self.contexts.lock().entry(owner).or_insert(context)))
    }

    /// The address of a table in which every lookup misses, or `None` if the class is not shared.
    pub fn blank_table(&self, class: Type) -> Result<Option<usize>> {
        let Some(shape) = self.policy.shape(Owner::Class(class))? else { return Ok(None) };
        let layout = self.layout(shape)?;
        let create = || {
            // Code that does not look at the length finds empty slots.
            let header = TableHeader { length: 0, owner: class.ancestors()?.len() };
            self.allocate(shape, header, layout.guaranteed()).map(Table::address)
        };
        layout.blank_table.get_or_try_init(create).copied().map(Some)
    }

    /// Stores the value of a slot, growing the table if it is too short.
    pub fn fill(&self, context: &'static Context, slot: Slot, value: usize) -> Result<()> {
        let index = slot.0 as usize;
        let _writing = context.writing.lock();
        let mut table = context.table();
        if index >= table.slots().len() {
            // Growing by half at least bounds the memory left behind in old tables.
            let roomy = context.layout.full_length().max(table.slots().len() * 3 / 2);
            let longer =
                self.new_table(context, if self.minimal_tables { index + 1 } else { roomy.max(index + 1) })?;
            for (old, new) in table.slots().iter().zip(longer.slots()) {
                new.store(old.load(Relaxed), Relaxed);
            }
            table = longer;
            context.table.store(table.address(), Release);
            self.statistics.growths.fetch_add(1, Relaxed);
        }
        if table.slots()[index].swap(value, Release) == 0 {
            self.statistics.slots_filled.fetch_add(1, Relaxed);
        }
        Ok(())
    }

    pub fn usage(&self) -> Vec<Usage> {
        let usage = |(&owner, context): (&Owner, &&Context)| {
            let slots = context.table().slots();
            Some(Usage {
                shape: self.policy.shape(owner).ok()??,
                slots: context.layout.slot_count(),
                filled: slots.iter().filter(|slot| slot.load(Relaxed) != 0).count(),
                bytes: size_of::<TableHeader>() + size_of_val(slots),
            })
        };
        self.contexts.lock().clone().iter().filter_map(usage).collect()
    }

    pub fn forget_dead_methods(&self) {
        let is_dead = |owner: &Owner| matches!(owner, Owner::Method(method) if method.def.is_dead());
        self.layouts.lock().retain(|shape, _| !is_dead(shape));
        self.contexts.lock().retain(|owner, _| !is_dead(owner));
        self.refusals.lock().forget_dead_methods();
    }

    fn arena_of(&self, owner: Owner) -> &'static Arena {
        match owner {
            Owner::Class(_) => self.loader.arena,
            Owner::Method(method) => method.def.arena(),
        }
    }

    fn new_table(&self, owner: &'static Context, length: usize) -> Result<Table> {
        self.allocate(
            owner.owner,
            TableHeader { length, owner: std::ptr::from_ref(owner).expose_provenance() },
            length,
        )
    }

    fn allocate(&self, owner: Owner, header: TableHeader, slots: usize) -> Result<Table> {
        let size = size_of::<TableHeader>() + slots * WORD;
        let place = self.arena_of(owner).zeroed(size).ok_or_else(LoadError::out_of_memory)?.cast();
        // SAFETY: the memory is new, aligned, and large enough for the header.
        unsafe { place.write(header) };
        self.statistics.bytes.fetch_add(size, Relaxed);
        Ok(Table(place))
    }
}
