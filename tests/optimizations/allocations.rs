//! Boxes and objects that are never made.

use super::Counters;

/// How often allocations.cs repeats a scenario. The smallest object has eight bytes.
const TURNS: u64 = 100_000;

const QUICK: &[&str] = &[];
const OPTIMIZED: &[&str] = &["--specialize", "off", "--stress", "optimize-at-once"];

fn bytes_per_turn(scenario: &str, flags: &[&str]) -> u64 {
    Counters::of("allocations", scenario, flags).get("bytes_allocated") / TURNS
}

#[test]
fn a_box_that_is_used_at_once_is_not_made() {
    for scenario in [
        "ConstrainedCall",
        "BoxUnbox",
        "BoxCast",
        "BoxNullTest",
        "NullableTest",
        "BoxCall",
        "EqualityComparer",
    ] {
        for policy in ["off", "partial", "layout"] {
            for mode in [QUICK, OPTIMIZED] {
                let flags = [mode, &["--sharing", policy]].concat();
                assert_eq!(bytes_per_turn(scenario, &flags), 0, "{scenario} with {flags:?}");
            }
        }
    }
}

#[test]
fn an_object_that_does_not_escape_is_not_made() {
    for scenario in ["LocalObject", "LocalBox", "EnumeratorByInterface"] {
        assert_eq!(bytes_per_turn(scenario, OPTIMIZED), 0, "{scenario}");
    }
}

#[test]
fn a_box_that_escapes_is_made() {
    for mode in [QUICK, OPTIMIZED] {
        assert!(bytes_per_turn("EscapingBox", mode) >= 8, "{mode:?}");
    }
}
