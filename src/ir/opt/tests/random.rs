//! Optimised functions against unoptimised ones. `RGCTX_RANDOM_FUNCTIONS` sets how many of each kind.

use crate::abi::Trap;
use crate::ir::testing::{Features, Input, Random, Source, evaluate, generate};
use crate::ir::{BinaryOp, Cond, Function, Level, Ty, optimize, verify};

fn seeds(default: u64) -> u64 {
    std::env::var("RGCTX_RANDOM_FUNCTIONS").map_or(default, |text| text.parse().unwrap())
}

fn compare(features: Features, default_seeds: u64) {
    let seeds = seeds(default_seeds);
    let mut returned = 0;
    for seed in 0..seeds {
        let original = generate(seed, features);
        let mut optimized = original.clone();
        optimize(&mut optimized, Level::Full);
        assert_eq!(verify(&optimized), Ok(()), "seed {seed}");
        for input in (0..4).map(|run| Input::new(4 * seed + run)) {
            let expected = evaluate(&original, &input);
            assert_eq!(evaluate(&optimized, &input), expected, "seed {seed}\n{original}\n{optimized}");
            returned += u64::from(expected.outcome.is_ok());
        }
    }
    assert!(returned > seeds, "too many runs end in a trap: only {returned} return");
}

#[test]
fn small_functions_keep_their_behaviour() {
    compare(Features { statements: 2, handlers: false, runtime: true }, 10_000);
}

#[test]
fn large_functions_keep_their_behaviour() {
    compare(Features { statements: 8, handlers: false, runtime: false }, 1000);
}

#[test]
fn functions_with_handlers_keep_their_behaviour() {
    compare(Features { statements: 4, handlers: true, runtime: true }, 2000);
}

/// A few checks that relate three numbers and their neighbours, and then some comparisons of them.
fn inequalities(random: &mut Random) -> Function {
    use Cond::*;
    let mut source = Source::new(&[Ty::WORD, Ty::I32, Ty::I32, Ty::I32]);
    let mut terms = vec![source.i32(0), source.i32(random.pick(&[1, -1, i32::MAX, i32::MIN]))];
    for param in [1, 2, 3].map(|index| source.param(index)) {
        terms.extend([param, param, source.by(BinaryOp::Add, param, random.pick(&[-2, -1, 1, 2]))]);
    }
    let [natural, zero] = [random.pick(&terms), terms[0]];
    source.check(Lt, natural, zero, Trap::Overflow);
    for _ in 0..=random.below(3) {
        let cond = random.pick(&[Eq, Ne, Gt, Ge, GtU, GeU]);
        source.check(cond, random.pick(&terms), random.pick(&terms), Trap::Arithmetic);
    }
    let mut answers = zero;
    for cond in [LtU, LtU, LtU, LtU, GeU, GeU, GeU, Lt, Le, Eq] {
        let left = random.pick(&terms);
        let answer = source.compare(cond, random.pick(&[left, natural]), random.pick(&terms));
        let shifted = source.by(BinaryOp::Shl, answers, 1);
        answers = source.binary(BinaryOp::Or, shifted, answer);
    }
    source.finish(&[answers])
}

#[test]
fn what_is_concluded_from_checks_holds_at_the_edges_of_the_range() {
    let edges = [0, 1, 2, 3, -1, -2, i32::MAX - 1, i32::MAX, i32::MIN, i32::MIN + 1];
    let mut input = Input::new(0);
    for seed in 0..seeds(3000) {
        let mut random = Random(seed);
        let original = inequalities(&mut random);
        let mut optimized = original.clone();
        optimize(&mut optimized, Level::Full);
        for _ in 0..100 {
            input.numbers.fill_with(|| (random.pick(&edges) as u32).into());
            assert_eq!(evaluate(&optimized, &input), evaluate(&original, &input), "{original}\n{optimized}");
        }
    }
}
