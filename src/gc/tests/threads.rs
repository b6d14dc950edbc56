//! Safepoints, and threads that share a heap.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::mpsc;
use std::thread;

use super::*;

#[test]
fn threads_that_race_to_allocate_and_collect_keep_their_objects() {
    for (config, rounds) in [(NORMAL, 400), (STRESS, 3)] {
        let (heap, types) = (Arc::new(Heap::new(config).unwrap()), Types::new());
        let round = |mutator: &Mutator, round: usize| {
            let mut head = None;
            for tag in 0..100 {
                let node = mutator.allocate(types.node, 0).unwrap();
                write(address(node) + TAG, tag);
                store(&heap, node, 0, head);
                head = Some(node);
                store(&heap, node, 1, mutator.allocate(types.bytes, 400));
                match (round * 100 + tag) % 1999 {
                    0 => mutator.collect(round.is_multiple_of(2)),
                    50 => mutator.blocking(|| mutator.resumed(|| mutator.blocking(thread::yield_now))),
                    _ => mutator.poll(),
                }
            }
            let tags =
                std::iter::successors(head, |&node| load(node, 0)).map(|node| read(address(node) + TAG));
            assert!(tags.eq((0..100).rev()));
        };
        thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(|| {
                    (0..rounds).for_each(|number| attached(&heap, |mutator, _| round(mutator, number)))
                });
            }
        });
    }
}

#[test]
fn a_spinning_thread_stops_at_its_poll() {
    let (rig, done) = (Rig::new(NORMAL), &AtomicBool::new(false));
    let (heap, node, (started, start)) = (&rig.heap, rig.types.node, mpsc::channel());
    thread::scope(|scope| {
        scope.spawn(move || {
            attached(heap, |mutator, state| {
                let object = mutator.allocate(node, 0).unwrap();
                started.send(()).unwrap();
                while !done.load(SeqCst) {
                    if state.stack_limit.load(SeqCst) != STACK_LIMIT {
                        mutator.poll();
                    }
                }
                assert!(heap.is_old(object));
            });
        });
        start.recv().unwrap();
        (0..20).for_each(|_| rig.mutator.collect(true));
        done.store(true, SeqCst);
    });
}

#[test]
fn a_blocked_thread_keeps_its_objects_and_delays_no_collection() {
    let (heap, types) = (Arc::new(Heap::new(NORMAL).unwrap()), Types::new());
    let collect_elsewhere =
        || thread::scope(|scope| drop(scope.spawn(|| super::without_stack(&heap).collect(true))));
    attached(&heap, |mutator, _| {
        let outer = mutator.allocate(types.node, 0).unwrap();
        mutator.blocking(|| {
            mutator.resumed(|| {
                let inner = mutator.allocate(types.node, 0).unwrap();
                mutator.blocking(collect_elsewhere);
                assert!(heap.is_old(inner));
            });
            collect_elsewhere();
        });
        assert!(heap.is_old(outer));

        let watch = heap.new_handle(HandleKind::Weak, Some(outer));
        // SAFETY: the test reads its objects through handles from here on.
        unsafe { mutator.idle() };
        collect_elsewhere();
        assert_eq!(mutator.resumed(|| heap.handle_target(watch)), None);
    });
}

#[test]
fn a_request_for_a_poll_outlasts_all_but_the_poll() {
    let (heap, types) = (Arc::new(Heap::new(STRESS).unwrap()), Types::new());
    attached(&heap, |mutator, state| {
        mutator.set_stack_limit(100);
        assert_eq!(state.stack_limit.load(SeqCst), 100);
        mutator.interrupter().request();
        mutator.set_stack_limit(200);
        mutator.allocate(types.node, 0).unwrap();
        assert_eq!(state.stack_limit.load(SeqCst), usize::MAX);
        mutator.poll();
        assert_eq!(state.stack_limit.load(SeqCst), 200);
    });
}
