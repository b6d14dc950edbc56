//! What is compiled again when it becomes hot, and what is not.

use super::Counters;

fn run(scenario: &str, specialize: &str) -> Counters {
    Counters::of("hot_code", scenario, &["--specialize", specialize])
}

#[test]
fn a_hot_instantiation_gets_a_copy_and_cold_ones_stay_shared() {
    for (scenario, mode, copies) in [
        ("Cold", "on", 0..1),
        ("OneHot", "on", 1..2),
        ("OneHot", "off", 0..1),
        ("Cold", "always", 45..u64::MAX),
    ] {
        let counters = run(scenario, mode);
        assert!(copies.contains(&counters.get("methods_specialized")), "{scenario}, {mode}: {counters:?}");
        assert_eq!(counters.get("specialized_code_bytes") > 0, copies.start > 0);
    }
}

#[test]
fn copies_stay_within_the_budget() {
    const INSTANTIATIONS: u64 = 2047;
    let counters = run("AllHot", "on");
    let budget = (128 << 10) + counters.get("native_code_bytes") / 4;
    assert!((100..INSTANTIATIONS).contains(&counters.get("methods_specialized")), "{counters:?}");
    // The last copy is the one that spends it.
    assert!(counters.get("specialized_code_bytes") < budget + 1024, "{counters:?}");
}

#[test]
fn copies_are_made_while_other_threads_run_the_shared_code() {
    assert!(run("Race", "on").get("methods_specialized") >= 15);
}

#[test]
fn a_long_loop_goes_on_in_optimized_code() {
    assert_eq!(run("LongLoop", "on").get("loops_continued"), 1);
    assert_eq!(run("Cold", "on").get("loops_continued"), 0);
}

#[test]
fn hot_code_takes_an_initialized_readonly_static_as_a_constant() {
    const TURNS: u64 = 1_000_000;
    let counters = run("Setting", "on");
    assert!(
        counters.get("methods_recompiled") > 0 && counters.get("bytes_allocated") < TURNS,
        "{counters:?}"
    );
}
