//! What a host can ask of the collector, and what it must not notice of it.

use std::collections::HashSet;
use std::time::Duration;

use rgctx::{Object, Result, Stress};

use super::guest::{builtin, start, with_type};

#[test]
fn held_objects_keep_their_identity_while_others_move() -> Result<()> {
    let runtime = start(builtin().stress(Stress::MoveAlways));
    let (host, animal) = (runtime.find_type("Host")?, runtime.find_type("Animal")?);
    let (mut held, mut set) = (Vec::new(), HashSet::new());
    for legs in 0..100 {
        let (owner, toy) = (animal.new_object(())?, animal.new_object(())?);
        toy.set("Legs", legs)?;
        owner.set("Toy", &toy)?;
        // Every other toy is held by its owner alone.
        set.extend(Some(toy).filter(|_| legs % 2 == 0));
        held.push(owner);
    }
    host.call::<_, i32>("Churn", (2000,))?;
    runtime.collect()?;
    for (legs, owner) in (0..).zip(&held) {
        let toy: Object = owner.get("Toy")?;
        assert_eq!((toy.get::<i32>("Legs")?, set.contains(&toy)), (legs, legs % 2 == 0));
    }
    Ok(())
}

#[test]
fn a_region_without_collections_holds_for_what_was_asked() -> Result<()> {
    let (runtime, host) = with_type("Host");
    assert!(!runtime.end_no_collection());
    for (bytes, holds) in [(50 << 20, true), (1 << 20, false)] {
        assert!(runtime.begin_no_collection(bytes)? && !runtime.begin_no_collection(bytes)?);
        let before = runtime.statistics().collections;
        host.call::<_, i32>("Churn", (100_000,))?;
        assert_eq!((runtime.statistics().collections == before, runtime.end_no_collection()), (holds, holds));
    }
    assert!(!runtime.begin_no_collection(usize::MAX)?);
    Ok(())
}

#[test]
fn a_host_that_collects_between_frames_has_no_collection_in_one() -> Result<()> {
    let runtime = start(builtin().collector_thread(false));
    let host = runtime.find_type("Host")?;
    host.call::<_, i32>("Churn", (1,))?;
    runtime.collect()?;
    for _ in 0..30 {
        let before = runtime.statistics().collections;
        host.call::<_, i32>("Churn", (2000,))?;
        assert_eq!(runtime.statistics().collections, before);
        assert!(!runtime.collect_for(Duration::from_secs(60))?);
    }
    assert!(runtime.statistics().minor_collections >= 10);
    Ok(())
}

#[test]
fn the_counters_describe_the_heap() -> Result<()> {
    let (runtime, host) = with_type("Host");
    let kept = runtime.to_object::<Vec<u8>>(vec![0; 10 << 20])?;
    host.call::<_, i32>("Churn", (100_000,))?;
    runtime.collect()?;
    let now = runtime.statistics();
    assert!(now.minor_collections >= 10 && now.full_collections >= 1);
    assert_eq!(now.collections, now.minor_collections + now.full_collections);
    assert!(0.0 < now.longest_pause_ms && now.longest_pause_ms < now.total_pause_ms);
    assert!((10 << 20..11 << 20).contains(&now.bytes_alive) && now.bytes_alive <= now.bytes_committed);
    assert!(now.bytes_allocated > 50_000_000);
    drop(kept);
    runtime.collect()?;
    assert!(runtime.statistics().bytes_committed <= now.bytes_committed - (10 << 20));
    Ok(())
}
