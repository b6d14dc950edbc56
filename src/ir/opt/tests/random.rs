//! Optimised functions against unoptimised ones. `RGCTX_SEEDS` sets how many of each kind.

use crate::ir::testing::{Features, Input, evaluate, generate};
use crate::ir::{Level, optimize, verify};

fn compare(features: Features, default_seeds: u64) {
    let seeds = std::env::var("RGCTX_SEEDS").map_or(default_seeds, |text| text.parse().unwrap());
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
    compare(Features { statements: 2, handlers: false, runtime: true }, 3000);
}

#[test]
fn large_functions_keep_their_behaviour() {
    compare(Features { statements: 8, handlers: false, runtime: false }, 500);
}

#[test]
fn functions_with_handlers_keep_their_behaviour() {
    compare(Features { statements: 4, handlers: true, runtime: true }, 1000);
}
