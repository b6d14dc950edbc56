//! What is left in the IR and the frame of a method, as `rgctx explain` shows them.

use super::program;
use crate::support::command::rgctx;

/// The explanation of a method in code.cs.
struct Listing(String);

impl Listing {
    fn of(method: &str) -> Self {
        let mut command = rgctx();
        command.args(["explain", "--class-library", "builtin"]).arg(program("code")).arg(method);
        Self(String::from_utf8(command.assert().success().get_output().stdout.clone()).unwrap())
    }

    fn ir(&self) -> impl Iterator<Item = &str> {
        self.0.lines().skip_while(|line| *line != "IR").take_while(|line| !line.starts_with("Disassembly"))
    }

    #[track_caller]
    fn assert_count(&self, text: &str, count: usize) {
        assert_eq!(self.ir().filter(|line| line.contains(text)).count(), count, "`{text}` in\n{}", self.0);
    }

    /// The calls whose target is not a constant.
    fn indirect_calls(&self) -> usize {
        let targets = self.ir().filter_map(|line| line.split_once("call entry ")?.1.split(' ').next());
        let is_constant = |target: &str| {
            self.ir().any(|line| line.trim().starts_with(&format!("{target}:")) && line.contains("= symbol"))
        };
        targets.filter(|target| !is_constant(target)).count()
    }

    fn frame_bytes(&self) -> u32 {
        let reserve = |line: &str| Some(line.split_once("sub ")?.1.split_once("sp, 0x")?.1.to_owned());
        u32::from_str_radix(&self.0.lines().find_map(reserve).unwrap(), 16).unwrap()
    }
}

#[test]
fn equal_lookups_are_merged_also_with_those_of_an_inlined_callee() {
    let listing = Listing::of("Shared<string>.Twice");
    listing.assert_count("= lookup", 1);
    listing.assert_count("call entry", 0);
}

#[test]
fn a_lookup_is_hoisted_out_of_a_loop() {
    let listing = Listing::of("Shared<string>.Count");
    listing.assert_count("= lookup", 1);
    let before_the_loop: Vec<_> = listing.ir().take_while(|line| !line.contains("= phi")).collect();
    assert!(before_the_loop.iter().any(|line| line.contains("= lookup")), "{}", listing.0);
}

#[test]
fn checks_that_cannot_fail_are_removed() {
    for (method, null_checks, bounds_checks) in
        [("SumArray", 1, 0), ("Guarded", 0, 0), ("Checked", 1, 0), ("Unguarded", 1, 1)]
    {
        let listing = Listing::of(&format!("Code.{method}"));
        listing.assert_count("trap NullReference", null_checks);
        listing.assert_count("trap IndexOutOfRange", bounds_checks);
    }
}

#[test]
fn small_structs_stay_in_registers() {
    for method in ["Code.Add", "Code.SumList"] {
        Listing::of(method).assert_count("[frame", 0);
    }
}

#[test]
fn tests_of_a_known_type_are_folded() {
    for (argument, result) in [("int", 1), ("long", 3)] {
        let listing = Listing::of(&format!("Code.Kind<{argument}>"));
        listing.assert_count(" if ", 0);
        listing.assert_count(&format!("I32 = const {result}"), 1);
    }
}

#[test]
fn a_call_on_a_known_class_is_direct() {
    for (method, calls) in [("Sealed", 0), ("Fresh", 0), ("SumList", 0), ("SumSequence", 0), ("Unknown", 1)] {
        let listing = Listing::of(&format!("Code.{method}"));
        assert_eq!(listing.indirect_calls(), calls, "{}", listing.0);
    }
}

#[test]
fn values_whose_lifetimes_do_not_overlap_share_a_place_in_the_frame() {
    const WIDE: u32 = 64;
    for methods in [["OneTemporary", "FiveTemporaries"], ["OneLocal", "ThreeLocals"]] {
        let [one, many] = methods.map(|method| Listing::of(&format!("Code.{method}")).frame_bytes());
        assert!(one >= WIDE && many < one + WIDE, "{methods:?} take {one} and {many} bytes");
    }
}
