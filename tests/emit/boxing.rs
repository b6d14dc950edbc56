//! Where values are boxed, and where they are not.

use rgctx::emit::{Constant, Operator};
use rgctx::{Object, Result, Stress};

use super::rig::{Rig, build, builtin, thrown};

/// A runtime that neither inlines nor optimises, either of which could do away with a box.
fn literal() -> Rig {
    Rig::with(builtin().stress(Stress::NoOptimize))
}

#[test]
fn a_call_on_a_value_does_not_box() -> Result<()> {
    let rig = literal();
    let counter = rig.ty("Counter");
    for (owner, name, expected) in
        [("Counter", "Sides", 7), ("IShape", "Sides", 7), ("System.Object", "GetHashCode", 8)]
    {
        let method = rig.method(&[], &rig.int)?;
        let temporaries = build(&method, |code| {
            code.constant(7)?.new_object(&counter.method(".ctor")?)?.call(&rig.ty(owner).method(name)?)?.ret()
        })?;
        assert_eq!(temporaries, 1);
        let function = method.typed::<(), i32>()?;
        assert_eq!((function.call(())?, rig.allocated(|| function.call(()))), (expected, 0), "{owner}");
    }
    Ok(())
}

#[test]
fn a_value_is_boxed_to_object_or_its_interface_and_unboxed_from_either() -> Result<()> {
    let rig = literal();
    let counter = rig.ty("Counter");
    let one_box = rig.allocated(|| counter.new_object((1,)));
    for class in [&rig.object, &rig.ty("IShape")] {
        let to_box = rig.define(&[&rig.int], class, |code| {
            code.load_argument(0)?.new_object(&counter.method(".ctor")?)?.convert(class)?.ret()
        })?;
        let from_box = rig.define(&[class], &rig.int, |code| {
            code.load_argument(0)?.convert(&counter)?.load_field(&counter, "Count")?.ret()
        })?;
        let (to_box, from_box) = (to_box.typed::<(i32,), Object>()?, from_box.typed::<(Object,), i32>()?);
        let boxed = to_box.call((9,))?;
        assert_eq!((boxed.get_type()?, from_box.call((&boxed,))?), (counter.clone(), 9));
        assert_eq!(rig.allocated(|| to_box.call((9,))), one_box);
        assert_eq!(rig.allocated(|| from_box.call((&boxed,))), 0);
    }
    let wrong =
        rig.define(&[], &rig.int, |code| code.constant(1.5)?.convert(&rig.object)?.convert(&rig.int)?.ret())?;
    assert_eq!(thrown(wrong.invoke(&[])), "System.InvalidCastException");
    Ok(())
}

#[test]
fn a_join_keeps_equal_types_and_boxes_only_the_value_arms_of_unequal_ones() -> Result<()> {
    let rig = literal();
    let (int_box, double_box) = (rig.allocated(|| rig.to_object(7)), rig.allocated(|| rig.to_object(7.5)));
    assert!(int_box > 0);
    let arm = |value: Constant, text: &'static str, bytes| (Some(value), text, bytes);
    for (arms, joined) in [
        ([arm(7.into(), "7", 0), arm(8.into(), "8", 0)], &rig.int),
        ([arm("a".into(), "a", 0), arm("b".into(), "b", 0)], &rig.string),
        ([arm("a".into(), "a", 0), (None, "", 0)], &rig.string),
        ([arm(7.into(), "7", int_box), arm("b".into(), "b", 0)], &rig.object),
        ([arm("a".into(), "a", 0), arm(7.into(), "7", int_box)], &rig.object),
        ([arm(7.into(), "7", int_box), arm(7.5.into(), "7.5", double_box)], &rig.object),
        ([(None, "", 0), arm(7.into(), "7", int_box)], &rig.object),
    ] {
        let method = rig.define(&[&rig.bool], joined, |code| {
            let (otherwise, end) = (code.new_label(), code.new_label());
            code.load_argument(0)?.branch_unless(otherwise)?;
            if let Some(value) = arms[0].0.clone() { code.constant(value) } else { code.null() }?;
            code.branch(end)?.place(otherwise)?;
            if let Some(value) = arms[1].0.clone() { code.constant(value) } else { code.null() }?;
            assert_eq!(code.place(end)?.stack()?, std::slice::from_ref(joined));
            code.ret()
        })?;
        for (condition, (_, text, bytes)) in [true, false].into_iter().zip(arms) {
            let result = method.invoke(&[Some(&rig.to_object(condition)?)])?;
            assert_eq!(result.map_or(Ok(String::new()), |result| result.call("ToString", ()))?, text);
            let allocated = if *joined == rig.int {
                rig.allocated(|| method.typed::<(bool,), i32>()?.call((condition,)))
            } else {
                rig.allocated(|| method.typed::<(bool,), Option<Object>>()?.call((condition,)))
            };
            assert_eq!(allocated, bytes, "the arm {text:?} of {joined}");
        }
    }
    Ok(())
}

#[test]
fn a_join_boxes_values_that_lie_under_others() -> Result<()> {
    let rig = literal();
    let concat = rig.string.overload("Concat", &[&rig.object, &rig.object])?;
    let method = rig.define(&[&rig.bool], &rig.string, |code| {
        let end = code.new_label();
        code.constant(1)?.constant("b")?.constant(0.5)?.load_argument(0)?.branch_if(end)?;
        code.pop()?.pop()?.pop()?.constant("a")?.constant(2)?.constant(0.25)?.place(end)?;
        assert_eq!(code.stack()?, [&rig.object, &rig.object, &rig.double].map(Clone::clone));
        code.pop()?.call(&concat)?.ret()
    })?;
    let function = method.typed::<(bool,), String>()?;
    assert_eq!([function.call((true,))?, function.call((false,))?], ["1b", "a2"]);
    Ok(())
}

#[test]
fn calling_a_method_as_a_typed_delegate_boxes_nothing() -> Result<()> {
    let rig = literal();
    let square = rig.define(&[&rig.double], &rig.double, |code| {
        code.load_argument(0)?.duplicate()?.apply(Operator::Multiply)?.ret()
    })?;
    let ty = square.delegate_type()?;
    assert_eq!(ty.to_string(), "System.Func`2[System.Double,System.Double]");
    let made_in_code = rig.define(&[], &ty, |code| code.new_delegate(&ty, &square)?.ret())?;
    let sum = rig.ty("Peer").function::<(Object, i32), f64>("Sum")?;
    for delegate in [square.to_delegate(&ty, None)?, made_in_code.typed::<(), Object>()?.call(())?] {
        assert_eq!(sum.call((&delegate, 4))?, 14.0);
        assert_eq!(rig.allocated(|| sum.call((&delegate, 1000))), 0);
    }
    assert_eq!(rig.method(&[], &rig.void)?.delegate_type()?.to_string(), "System.Action");
    assert_eq!(
        rig.method(&[&rig.int], &rig.void)?.delegate_type()?.to_string(),
        "System.Action`1[System.Int32]"
    );
    Ok(())
}
