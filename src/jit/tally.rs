//! The counters that generic code keeps in a runtime that records, for reports.
//!
//! They are added once the optimiser is done, and their bytes are no part of a body's size. So whatever is inlined,
//! recompiled or specialised without them is so with them too.

use std::sync::atomic::AtomicU64;

use hashbrown::HashMap;
use parking_lot::Mutex;

use super::host::{Host, Service};
use crate::ir::{
    AtomicOp, BlockId, Builder, Callee, Cfg, Dominators, Function, Loops, Mem, Op, Site, Symbol, SymbolKind,
    Ty, Value,
};
use crate::loader::{Method, MethodDef};
use crate::sharing::{ContextSource, Owner, SlotKey};

/// What one piece of code has done.
pub struct Tally {
    /// The shape or the exact method that it was compiled for.
    pub method: Method,
    /// A continuation carries on with a call, and counts none.
    pub is_continuation: bool,
    pub calls: AtomicU64,
    /// How often the head of one of its loops has been passed.
    pub turns: AtomicU64,
    pub lookups: Box<[CountedLookup]>,
    /// If the code is shared, the calls of each instantiation. The virtual machine counts these.
    pub users: Mutex<HashMap<Owner, u64>>,
}

/// A lookup that optimisation has left.
pub struct CountedLookup {
    pub key: SlotKey,
    /// The method whose CIL asks for it, which may be inlined, and the offset there.
    pub origin: (&'static MethodDef, u32),
    pub count: AtomicU64,
}

impl Tally {
    /// Makes `function`, whose lookups ask for `keys`, count in a new tally.
    pub(super) fn add_to(
        function: &mut Function,
        host: &dyn Host,
        method: Method,
        is_continuation: bool,
        keys: &[SlotKey],
        origin: impl Fn(Site) -> (&'static MethodDef, u32),
    ) -> &'static Self {
        let (cfg, mut places, mut lookups) = (Cfg::new(function), Vec::new(), Vec::new());
        for &block in cfg.order() {
            for (index, &value) in function[block].insts.iter().enumerate() {
                if let Op::Lookup(lookup) = function[value].op {
                    let (key, origin) = (keys[lookup.key.index()], origin(function[value].site));
                    places.push((block, index));
                    lookups.push(CountedLookup { key, origin, count: AtomicU64::new(0) });
                }
            }
        }
        let (lookups, (calls, turns, users)) = (lookups.into(), Default::default());
        let tally = method.def.arena().alloc(Self { method, is_continuation, calls, turns, lookups, users });

        let mut ir =
            Builder { function: std::mem::take(function), block: BlockId::ENTRY, site: Site::PROLOGUE };
        // Going backwards keeps the places that are still to come where they were.
        for (&(block, index), lookup) in places.iter().zip(&tally.lookups).rev() {
            insert(&mut ir, block, index, |ir| increment(ir, &lookup.count));
        }
        for each in Loops::new(&cfg, &Dominators::new(&cfg)).all() {
            insert_first(&mut ir, each.header, |ir| increment(ir, &tally.turns));
        }
        if !is_continuation {
            insert_first(&mut ir, BlockId::ENTRY, |ir| tally.count_call(ir, host));
        }
        *function = ir.function;
        tally
    }

    fn count_call(&self, ir: &mut Builder, host: &dyn Host) {
        increment(ir, &self.calls);
        if self.method.has_holes() {
            let context = match ContextSource::of(self.method) {
                ContextSource::This => ir.param(0),
                ContextSource::Hidden => ir.hidden(),
            };
            let args: [Value; 2] = [ir.symbol(Symbol::of(SymbolKind::HelperData, self)), context];
            ir.call(Callee::Helper(Symbol::helper(host.service(Service::CountUser))), &args, &[]);
        }
    }
}

fn increment(ir: &mut Builder, counter: &AtomicU64) {
    let (pointer, operand) = (ir.symbol(Symbol::of(SymbolKind::Counter, counter)), ir.int(Ty::I64, 1));
    ir.value(Op::Atomic { op: AtomicOp::Add, mem: Mem::I64, pointer, operand }, Ty::I64);
}

/// Puts what `build` makes before the instruction with this index.
fn insert(ir: &mut Builder, block: BlockId, index: usize, build: impl FnOnce(&mut Builder)) {
    let rest = ir.function[block].insts.split_off(index);
    ir.block = block;
    build(ir);
    ir.function[block].insts.extend(rest);
}

/// The same, after the phis or the arguments that the block starts with.
fn insert_first(ir: &mut Builder, block: BlockId, build: impl FnOnce(&mut Builder)) {
    let leads = |&&value: &&Value| matches!(ir.function[value].op, Op::Phi(_) | Op::Param(_) | Op::Hidden);
    let index = ir.function[block].insts.iter().take_while(leads).count();
    insert(ir, block, index, build);
}
