//! Rotation, hoisting, peeling and polls.

use super::*;
use crate::ir::testing::{Input, Random, evaluate};

#[test]
fn a_loop_tests_at_the_bottom() {
    let function = optimized(|s, [_, _, n, start]| sum(s, (start, Cond::Ne, 2), |_| n, |_, i| i));
    let graph = Graph::new(Cfg::new(&function));
    let [crate::ir::cfg::Loop { header, .. }] = *graph.loops.all() else { panic!("{function}") };
    assert_eq!(graph.latches(header).collect::<Vec<_>>(), [header], "{function}");
    assert_census!(function, phis, (1, 2));
}

#[test]
fn a_pure_lookup_leaves_nested_loops_even_from_under_a_branch() {
    let function = optimized(|s, [_, _, n, m]| {
        let body = |s: &mut Source, i| {
            let then = |s: &mut Source| {
                let class = lookup(s, Purity::Pure);
                s.observe(class);
            };
            s.choose((Cond::Eq, i, n), then, |_| {});
            i
        };
        sum_up_to(s, |_| n, |s, _| sum_up_to(s, |_| m, body))
    });
    assert_census!(function, lookups, (1, 0));
}

#[test]
fn a_lookup_that_may_fail_leaves_a_loop_only_if_every_trip_makes_it() {
    for (is_conditional, expected) in [(false, (1, 0)), (true, (0, 1))] {
        let function = optimized(|s, [_, _, n, m]| {
            let body = |s: &mut Source, i| {
                let make = |s: &mut Source| {
                    let class = lookup(s, Purity::Fallible);
                    s.observe(class);
                };
                s.observe(i);
                if is_conditional {
                    s.choose((Cond::Eq, i, m), make, |_| {})
                } else {
                    make(s)
                }
                i
            };
            sum_up_to(s, |_| n, body)
        });
        assert_census!(function, lookups, expected);
    }
}

#[test]
fn a_static_constructor_is_checked_for_on_the_first_trip_only() {
    let function = optimized(|s, [class, _, n, _]| {
        let body = |s: &mut Source, i| {
            s.observe(i);
            s.effect(Op::InitClass(class));
            let statics = lookup(s, Purity::Impure);
            s.load(Mem::I32, Address::at(statics, 0), Alias::Static)
        };
        sum_up_to(s, |_| n, body)
    });
    assert_census!(function, class_inits, (1, 0));
    assert_census!(function, lookups, (1, 0));
    assert_census!(function, loads, (1, 1));
    let text = function.to_string();
    assert!(text.find("call helper") < text.find("init_class"), "{text}");
}

#[test]
fn a_static_constructor_that_may_not_be_needed_stays_in_its_loop() {
    let function = optimized(|s, [class, _, n, m]| {
        let body = |s: &mut Source, i| {
            s.choose((Cond::Eq, i, m), |s| s.effect(Op::InitClass(class)), |_| {});
            i
        };
        sum_up_to(s, |_| n, body)
    });
    assert_census!(function, class_inits, (0, 1));
}

#[test]
fn a_field_leaves_a_loop_that_does_not_write_it() {
    for (written, inside) in [(12, 0), (8, 1)] {
        let function = optimized(|s, [p, q, n, _]| {
            let body = |s: &mut Source, i| {
                let value = read_field(s, p, 8);
                write_field(s, q, written, i);
                value
            };
            sum_up_to(s, |_| n, body)
        });
        assert_eq!(census(&function, loads).1, inside, "{function}");
        assert_eq!(census(&function, null_checks).1, 0, "{function}");
    }
}

#[test]
fn a_length_leaves_a_loop_that_makes_calls() {
    let function = optimized(|s, [array, _, n, _]| {
        let body = |s: &mut Source, i| {
            let element = read_element(s, array, i);
            s.observe(element);
            element
        };
        sum_up_to(s, |_| n, body)
    });
    assert_census!(function, |op| matches!(op, Op::Load(.., Alias::Immutable)), (1, 0));
}

/// How many loops each poll is in, and how many the deepest block is.
fn poll_depths(function: &Function) -> (Vec<u32>, u32) {
    let graph = Graph::new(Cfg::new(function));
    let depths = || graph.cfg.order().iter().map(|&block| (block, graph.loops.depth(block)));
    let has_poll = |block: BlockId| function[block].insts.iter().any(|&value| polls(&function[value].op));
    let mut polling: Vec<_> = depths().filter(|at| has_poll(at.0)).map(|at| at.1).collect();
    polling.sort_unstable();
    (polling, depths().map(|at| at.1).max().unwrap())
}

#[test]
fn a_small_counted_loop_polls_between_strips() {
    for (cond, step) in
        [(Cond::Lt, 1), (Cond::Le, 1), (Cond::LtU, 1), (Cond::Ne, 1), (Cond::Ge, -1), (Cond::Lt, 16)]
    {
        let function = optimized(|s, [_, _, n, start]| sum(s, (start, cond, step), |_| n, |_, i| i));
        assert_eq!(poll_depths(&function), (vec![1], 2), "{function}");
    }
    let function = optimized(|s, [_, _, n, m]| sum_up_to(s, |_| n, |s, _| sum_up_to(s, |_| m, |_, j| j)));
    assert_eq!(poll_depths(&function), (vec![1, 2], 3), "{function}");
}

#[test]
fn strips_make_the_same_trips_as_their_loop() {
    let (mut random, mut input) = (Random(1), Input::new(0));
    for _ in 0..60 {
        let (cond, sign) = random.pick(&[(Cond::Lt, 1), (Cond::LeU, 1), (Cond::Gt, -1), (Cond::GeU, -1)]);
        let step = sign * random.pick(&[1, 3, 16, 1000]);
        // The last counter is short of the end of its range.
        let end =
            if sign > 0 { random.pick(&[1 << 26, i32::MAX - step]) } else { random.pick(&[1 << 26, -step]) };
        let start = end - step * random.pick(&[1, 8191, 8192, 8193, 17_000]) + random.below(2) as i32;
        let mut source = Source::new(&[Ty::WORD, Ty::I32, Ty::I32]);
        let (first, limit) = (source.param(1), source.param(2));
        let total = sum(&mut source, (first, cond, step), |_| limit, |_, i| i);
        let original = source.finish(&[total]);
        let mut function = original.clone();
        optimize(&mut function, Level::Full);
        (input.numbers[0], input.numbers[1]) = ((start as u32).into(), (end as u32).into());
        assert_eq!(evaluate(&function, &input), evaluate(&original, &input), "{start} to {end}\n{function}");
    }
}

#[test]
fn a_pointer_that_steps_is_checked_for_null_once() {
    let function = optimized(|s, [p, _, n, _]| {
        let pointer = s.keep(p);
        let body = |s: &mut Source, _| {
            let (at, step) = (s.get(pointer), s.word(4));
            s.check_not_null(at);
            s.increase(pointer, step);
            s.load(Mem::I32, Address::at(at, 0), Alias::Any)
        };
        sum_up_to(s, |_| n, body)
    });
    assert_census!(function, null_checks, (1, 0));
}

#[test]
fn handlers_go_if_nothing_can_throw() {
    for can_throw in [false, true] {
        let function = optimized(|s, [p, _, x, _]| {
            let result = s.keep(x);
            let body = |s: &mut Source| if can_throw { s.check_not_null(p) } else { s.increase(result, x) };
            s.attempt(body, |s| s.set_to(result, -1));
            s.get(result)
        });
        assert_eq!(function.handlers.len(), usize::from(can_throw), "{function}");
    }
}

#[test]
fn a_loop_of_a_few_trips_does_not_poll() {
    for (trips, expected) in [(100, (vec![], 1)), (1 << 30, (vec![1], 2))] {
        let function = optimized(|s, _| sum_up_to(s, |s| s.i32(trips), |_, i| i));
        assert_eq!(poll_depths(&function), expected, "{function}");
    }
}

#[test]
fn any_other_loop_polls_on_every_trip() {
    for (cond, step) in [(Cond::Lt, 5000), (Cond::Ne, 2), (Cond::Lt, 0), (Cond::Lt, -1)] {
        let function = optimized(|s, [_, _, n, start]| sum(s, (start, cond, step), |_| n, |_, i| i));
        assert_eq!(poll_depths(&function), (vec![1], 1), "{function}");
    }
}

#[test]
fn a_cycle_through_a_handler_keeps_its_poll() {
    let function = optimized(|s, [p, _, x, _]| {
        let (pointer, result) = (s.keep(p), s.keep(x));
        let ((landing, site), again) = (s.handler(HandlerKind::Landing), s.new_block());
        s.jump(again);
        s.arm(landing, again, |s| s.effect(Op::Poll));
        let pointer = s.get(pointer);
        s.protected(site, |s| s.check_not_null(pointer));
        s.get(result)
    });
    assert_census!(function, polls, (1, 0));
}

#[test]
fn a_finally_does_not_keep_later_variables_in_the_frame() {
    let function = optimized(|s, [p, _, n, _]| {
        let (pointer, limit) = (s.keep(p), s.keep(n));
        let body = |s: &mut Source, i| {
            let (counter, continuation) = (s.keep(i), s.variable(Mem::I32));
            let protected = |s: &mut Source| {
                let pointer = s.get(pointer);
                s.touch(pointer);
                s.set_to(continuation, 0);
            };
            s.attempt(protected, |s| s.set_to(continuation, 1));
            let cleaning = s.i32(7);
            s.observe(cleaning);
            let (index, rest, rethrow) = (s.get(continuation), s.new_block(), s.new_cold_block());
            s.terminate(Terminator::Switch { index, targets: [rest].into(), default: rethrow });
            s.block = rest;
            s.get(counter)
        };
        sum_up_to(s, |s| s.get(limit), body)
    });
    assert_census!(function, frame_accesses, (0, 0));
    assert_census!(function, |op| matches!(op, Op::Call(_)), (1, 2));
}

#[test]
fn a_static_constructor_leaves_an_outer_loop_unless_it_would_overtake_a_load() {
    for reads_first in [false, true] {
        let function = optimized(|s, [class, statics, n, m]| {
            let body = |s: &mut Source, i| {
                let term =
                    if reads_first { s.load(Mem::I32, Address::at(statics, 0), Alias::Static) } else { i };
                s.effect(Op::InitClass(class));
                sum_up_to(s, |_| m, |_, _| term)
            };
            sum_up_to(s, |_| n, body)
        });
        assert_census!(function, class_inits, if reads_first { (0, 1) } else { (1, 0) });
    }
}
