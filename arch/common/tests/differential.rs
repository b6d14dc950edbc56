//! Machine code for random functions against the IR's evaluator.

use std::sync::atomic::Ordering::Relaxed;

use super::machine::{MODES, Machine};
use crate::ir::testing::{Behaviour, Features, Input, evaluate, generate, take_log};
use crate::ir::{Level, optimize};

const SEEDS: u64 = 400;

fn agree(handlers: bool, level: Level) {
    let seeds = std::env::var("RGCTX_SEEDS").map_or(SEEDS, |count| count.parse().unwrap());
    for options in MODES {
        let machine = Machine::new(options);
        for seed in 0..seeds {
            let statements = 1 + seed as usize % 12;
            let mut function = generate(seed, Features { statements, handlers, runtime: false });
            optimize(&mut function, level);
            let method = machine.install(function.clone());
            for round in 0..3 {
                // In the last round every poll takes its slow path.
                machine.thread.stack_limit.store(if round == 2 { usize::MAX } else { 0 }, Relaxed);
                let input = Input::new(3 * seed + round);
                let mut memory: Vec<u64> =
                    input.memory.as_chunks().0.iter().copied().map(u64::from_le_bytes).collect();
                let outcome =
                    machine.call(method, &[&[memory.as_mut_ptr() as u64], &input.numbers[..]].concat());
                let memory = memory.into_iter().flat_map(u64::to_le_bytes).collect();
                let behaviour = Behaviour::new(outcome, memory, take_log());
                assert_eq!(behaviour, evaluate(&function, &input), "seed {seed}, {options:?}\n{function}");
                machine.take_calls();
            }
        }
    }
}

#[test]
fn unoptimised_code_does_what_the_evaluator_does() {
    agree(true, Level::None);
}

#[test]
fn optimised_code_does_what_the_evaluator_does() {
    agree(false, Level::Full);
}

#[test]
fn optimised_code_with_handlers_does_what_the_evaluator_does() {
    agree(true, Level::Full);
}
