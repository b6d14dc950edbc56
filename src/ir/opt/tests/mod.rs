//! Tests of the optimiser: a named one for each optimisation, and random ones for all of them together.

mod checks;
mod loops;
mod memory;
mod random;
mod scalars;
mod symbols;

use super::support::Graph;
use crate::abi::Trap;
use crate::ir::Failure;
use crate::ir::testing::Source;
use crate::ir::*;

/// Optimises a function of two pointers and two `I32`s.
fn optimized(body: impl FnOnce(&mut Source, [Value; 4]) -> Value) -> Function {
    let mut source = Source::new(&[Ty::WORD, Ty::WORD, Ty::I32, Ty::I32]);
    let params = [0, 1, 2, 3].map(|index| source.param(index));
    let result = body(&mut source, params);
    let mut function = source.finish(&[result]);
    optimize(&mut function, Level::Full);
    function
}

/// How many instructions of a kind there are outside loops, and inside.
fn census(function: &Function, is_counted: impl Fn(&Op) -> bool) -> (usize, usize) {
    let graph = Graph::new(Cfg::new(function));
    let count = |inside: bool| {
        let blocks = graph.cfg.order().iter().filter(|&&block| (graph.loops.depth(block) > 0) == inside);
        blocks
            .flat_map(|&block| &function[block].insts)
            .filter(|&&value| is_counted(&function[value].op))
            .count()
    };
    (count(false), count(true))
}

macro_rules! assert_census {
    ($function:expr, $kind:expr, $expected:expr) => {{
        let function = &$function;
        assert_eq!(census(function, $kind), $expected, "{} in\n{function}", stringify!($kind));
    }};
}
use assert_census;

macro_rules! kinds {
    ($($name:ident: $pattern:pat,)*) => {$(
        fn $name(op: &Op) -> bool {
            matches!(op, $pattern)
        }
    )*};
}

kinds! {
    null_checks: Op::Check(.., Failure::Trap(Trap::NullReference)),
    bounds_checks: Op::Check(.., Failure::Trap(Trap::IndexOutOfRange)),
    loads: Op::Load(..),
    stores: Op::Store(..),
    phis: Op::Phi(_),
    polls: Op::Poll,
    selects: Op::Select(..),
    allocations: Op::New { .. } | Op::NewArray { .. },
    lookups: Op::Lookup(_),
    class_inits: Op::InitClass(_),
}

fn frame_accesses(op: &Op) -> bool {
    op.addresses().into_iter().flatten().any(|address| matches!(address.base, Base::Slot(_)))
}

fn lookup(source: &mut Source, purity: Purity) -> Value {
    let lookup =
        Lookup { context: source.hidden(), key: LookupKey(1), purity, slot: 0, form: LookupForm::Checked };
    source.value(Op::Lookup(lookup), Ty::WORD)
}

/// `sum = 0; for (i = 0; i < limit; i++) sum += term(i)`
fn sum_up_to(
    source: &mut Source,
    limit: impl FnOnce(&mut Source) -> Value,
    term: impl FnOnce(&mut Source, Value) -> Value,
) -> Value {
    let shape = (source.i32(0), Cond::Lt, 1);
    sum(source, shape, limit, term)
}

fn sum(
    source: &mut Source,
    shape: (Value, Cond, i32),
    limit: impl FnOnce(&mut Source) -> Value,
    term: impl FnOnce(&mut Source, Value) -> Value,
) -> Value {
    let zero = source.i32(0);
    let sum = source.keep(zero);
    source.count(shape, limit, |source, counter| {
        let index = source.get(counter);
        let term = term(source, index);
        source.increase(sum, term);
    });
    source.get(sum)
}

fn read_field(source: &mut Source, object: Value, offset: i32) -> Value {
    let address = source.field(object, offset);
    source.load(Mem::I32, address, Alias::Field)
}

fn write_field(source: &mut Source, object: Value, offset: i32, value: Value) {
    let address = source.field(object, offset);
    source.store(Mem::I32, address, value, Alias::Field);
}

fn read_element(source: &mut Source, array: Value, index: Value) -> Value {
    let address = source.element(array, index);
    source.load(Mem::I32, address, Alias::Element)
}

/// What a function of one block returns, if that is an argument as it came.
fn returned_param(function: &Function) -> Option<u32> {
    let Terminator::Return(values) = &function[BlockId::ENTRY].terminator else { return None };
    if let Op::Param(index) = function[values[0]].op { Some(index) } else { None }
}
