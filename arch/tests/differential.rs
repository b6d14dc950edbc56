//! Machine code for random functions against the IR's evaluator.

use std::sync::atomic::Ordering::Relaxed;

use super::address;
use super::machine::{MODES, Machine};
use crate::ir::testing::{Behaviour, Features, Input, Source, evaluate, generate, take_log};
use crate::ir::{BinaryOp, Cond, Function, Level, Ty, optimize};

/// How many functions each test tries, unless `RGCTX_RANDOM_FUNCTIONS` says otherwise.
const SEEDS: u64 = 400;

fn seeds() -> u64 {
    std::env::var("RGCTX_RANDOM_FUNCTIONS").map_or(SEEDS, |count| count.parse().unwrap())
}

fn agree(machine: &Machine, function: &Function, seed: u64) {
    let method = machine.install(function.clone());
    for round in 0..3 {
        // In the last round every poll takes its slow path.
        machine.thread.stack_limit.store(if round == 2 { usize::MAX } else { 0 }, Relaxed);
        let input = Input::new(3 * seed + round);
        let mut memory: Vec<u64> =
            input.memory.as_chunks().0.iter().copied().map(u64::from_le_bytes).collect();
        let outcome = machine.call(method, &[&[address(memory.as_mut_ptr())], &input.numbers[..]].concat());
        let memory = memory.into_iter().flat_map(u64::to_le_bytes).collect();
        let behaviour = Behaviour::new(outcome, memory, take_log());
        assert_eq!(behaviour, evaluate(function, &input), "seed {seed}\n{function}");
        machine.take_calls();
    }
}

fn random_functions_agree(handlers: bool, level: Level) {
    let machines = MODES.map(Machine::new);
    for seed in 0..seeds() {
        let mut function =
            generate(seed, Features { statements: 1 + seed as usize % 12, handlers, runtime: false });
        optimize(&mut function, level);
        machines.iter().for_each(|machine| agree(machine, &function, seed));
    }
}

#[test]
fn unoptimised_code_does_what_the_evaluator_does() {
    random_functions_agree(true, Level::None);
}

#[test]
fn optimised_code_does_what_the_evaluator_does() {
    random_functions_agree(false, Level::Full);
}

#[test]
fn optimised_code_with_handlers_does_what_the_evaluator_does() {
    random_functions_agree(true, Level::Full);
}

/// Hundreds of values live through hundreds of blocks of a loop, which is more than liveness has a budget for.
#[test]
fn a_function_with_huge_live_sets_does_what_the_evaluator_does() {
    let mut source = Source::new(&[&[Ty::WORD], &Input::TYPES[..]].concat());
    let seed = source.param(1);
    let variable = |n| {
        let value = source.by(BinaryOp::Mul, seed, n);
        source.keep(value)
    };
    let variables: Vec<_> = (1..300).map(variable).collect();
    let body = |s: &mut Source, _| {
        for (n, &variable) in variables.iter().enumerate() {
            let [a, b] = [7 * n, n + 1].map(|index| s.get(variables[index % variables.len()]));
            s.choose((Cond::Lt, a, b), |s| s.increase(variable, a), |s| _ = s.observe(b));
        }
    };
    let first = source.i32(0);
    source.count((first, Cond::Lt, 1), |s| s.i32(3), body);
    let last = source.get(variables[0]);
    let mut function = source.finish(&[last]);
    optimize(&mut function, Level::Full);
    MODES.map(Machine::new).iter().for_each(|machine| agree(machine, &function, 1));
}
