//! The bag of locals.

use rgctx::Result;
use rgctx::emit::Operator::Add;

use super::rig::{Rig, build};

#[test]
fn ten_calls_on_temporaries_use_one_local() -> Result<()> {
    let rig = Rig::new();
    let (counter, method) = (rig.ty("Counter"), rig.method(&[], &rig.int)?);
    let (new, sides) = (counter.method(".ctor")?, counter.method("Sides")?);
    let locals = build(&method, |code| {
        code.constant(0)?;
        for count in 1..=10 {
            code.constant(count)?.new_object(&new)?.call(&sides)?.apply(Add)?;
        }
        code.ret()
    })?;
    let sum = method.typed::<(), i32>()?;
    assert_eq!((locals, sum.call(())?, rig.allocated(|| sum.call(()))), (1, 55, 0));
    Ok(())
}

#[test]
fn a_call_among_the_arguments_of_another_shares_its_temporaries() -> Result<()> {
    let rig = Rig::new();
    let (counter, method) = (rig.ty("Counter"), rig.method(&[], &rig.int)?);
    let (new, add) = (counter.method(".ctor")?, counter.method("Add")?);
    let locals = build(&method, |code| {
        code.constant(100)?.new_object(&new)?.constant(20)?.new_object(&new)?;
        code.constant(3)?.call(&add)?.call(&add)?.ret()
    })?;
    // One for the receiver, and one for the argument that lies above it.
    assert_eq!((locals, method.typed::<(), i32>()?.call(())?), (2, 123));
    Ok(())
}

#[test]
fn sibling_scopes_share_a_local_and_nested_ones_do_not() -> Result<()> {
    let rig = Rig::new();
    let method = rig.method(&[], &rig.int)?;
    build(&method, |code| {
        code.constant(0)?;
        for value in [1, 2, 3] {
            let local = code.begin_scope()?.constant(value)?.store_new_local()?;
            code.load_local(local)?.apply(Add)?.end_scope()?;
        }
        assert_eq!(code.local_count(), 1);
        let outer = code.begin_scope()?.constant(10)?.store_new_local()?;
        let inner = code.begin_scope()?.constant(20)?.store_new_local()?;
        code.load_local(inner)?.end_scope()?.load_local(outer)?.end_scope()?.apply(Add)?.apply(Add)?;
        assert_eq!(code.local_count(), 2);
        code.new_local(&rig.string)?;
        assert_eq!(code.local_count(), 3);
        // It takes the place of one that held a value.
        let zero = code.new_local(&rig.int)?;
        assert_eq!(code.local_count(), 3);
        code.load_local(zero)?.apply(Add)?.ret()
    })?;
    assert_eq!(method.typed::<(), i32>()?.call(())?, 36);
    Ok(())
}

#[test]
fn a_call_changes_a_local_only_through_its_address() -> Result<()> {
    let rig = Rig::new();
    let counter = rig.ty("Counter");
    let add = counter.method("Add")?;
    let method = rig.define(&[], &rig.int, |code| {
        let local = code.new_local(&counter)?;
        code.local_address(local)?.constant(5)?.call(&add)?.pop()?;
        code.load_local(local)?.constant(100)?.call(&add)?.pop()?;
        code.load_local(local)?.load_field(&counter, "Count")?.ret()
    })?;
    assert_eq!(method.typed::<(), i32>()?.call(())?, 5);
    Ok(())
}

#[test]
fn locals_beyond_the_short_encodings_keep_their_values() -> Result<()> {
    let rig = Rig::new();
    let method = rig.define(&[], &rig.int, |code| {
        let locals =
            (1..=300).map(|value| code.constant(value)?.store_new_local()).collect::<Result<Vec<_>>>()?;
        locals
            .into_iter()
            .try_fold(code.constant(0)?, |code, local| code.load_local(local)?.apply(Add))?
            .ret()
    })?;
    assert_eq!(method.typed::<(), i32>()?.call(())?, 300 * 301 / 2);
    Ok(())
}
