//! Operators, loops, arrays, exception blocks and tail calls.

use rgctx::emit::Operator::{self, *};
use rgctx::emit::{Builder, Constant, MethodSpec, TypeSpec};
use rgctx::{Result, Type};

use super::rig::{Rig, build, in_every_mode, thrown};

/// The text of the value that some instructions push, or the class of what they throw.
fn evaluate(rig: &Rig, push: impl FnOnce(&mut Builder) -> Result<&mut Builder>) -> Result<String> {
    let method = rig.define(&[], &rig.object, |code| push(code)?.convert(&rig.object)?.ret())?;
    match method.invoke(&[]) {
        Ok(value) => value.unwrap().call("ToString", ()),
        failure => Ok(thrown(failure)),
    }
}

#[test]
fn the_types_of_its_operands_choose_an_operator() -> Result<()> {
    fn row<T: Into<Constant>>(a: T, operator: Operator, b: T, text: &str) -> ([Constant; 2], Operator, &str) {
        ([a.into(), b.into()], operator, text)
    }
    let rig = Rig::new();
    for ([a, b], operator, text) in [
        row(i32::MAX, Add, 1, "-2147483648"),
        row(i32::MAX, AddChecked, 1, "System.OverflowException"),
        row(1u32, SubtractChecked, 2, "System.OverflowException"),
        row(1i64 << 40, MultiplyChecked, 4, "4398046511104"),
        row(-7, Divide, 2, "-3"),
        row(u32::MAX, Divide, 2, "2147483647"),
        row(u64::MAX, Remainder, 10, "5"),
        row(1, Divide, 0, "System.DivideByZeroException"),
        row(1.5f32, Subtract, 0.25, "1.25"),
        row(-8, ShiftRight, 1, "-4"),
        row(3, ShiftLeft, 2, "12"),
        row(6, Xor, 3, "5"),
        row(true, And, false, "False"),
        row(true, Or, false, "True"),
        row(-1, Less, 1, "True"),
        row(u32::MAX, Less, 1, "False"),
        row(u32::MAX, Greater, 1, "True"),
        row(2, LessOrEqual, 2, "True"),
        row(f64::NAN, LessOrEqual, 1.0, "False"),
        row(f64::NAN, GreaterOrEqual, 1.0, "False"),
        row(f64::NAN, NotEqual, f64::NAN, "True"),
        row("a", Equal, "b", "False"),
    ] {
        assert_eq!(
            evaluate(&rig, |code| code.constant(a)?.constant(b)?.apply(operator))?,
            text,
            "{operator:?}"
        );
    }
    assert_eq!(evaluate(&rig, |code| code.constant(true)?.apply(Not))?, "False");
    assert_eq!(evaluate(&rig, |code| code.constant(5)?.apply(Not)?.apply(Negate))?, "6");
    Ok(())
}

#[test]
fn a_number_is_converted_by_its_own_sign() -> Result<()> {
    let rig = Rig::new();
    for (value, to, text) in [
        (Constant::from(-1), "Int64", "-1"),
        (u32::MAX.into(), "Int64", "4294967295"),
        (u32::MAX.into(), "Double", "4294967295"),
        ((-2.75).into(), "Int32", "-2"),
        (300.into(), "Byte", "44"),
        (65.into(), "Char", "A"),
    ] {
        assert_eq!(
            evaluate(&rig, |code| code.constant(value)?.convert(&rig.ty(&format!("System.{to}"))))?,
            text
        );
    }
    Ok(())
}

#[test]
fn types_are_values_and_can_be_tested_for() -> Result<()> {
    let rig = Rig::new();
    let is = |ty: &Type| evaluate(&rig, |code| code.constant(1)?.convert(&rig.object)?.is_instance(ty));
    assert_eq!([is(&rig.int)?, is(&rig.string)?], ["True", "False"]);
    assert_eq!(evaluate(&rig, |code| code.type_object(&rig.double))?, "System.Double");
    assert_eq!(evaluate(&rig, |code| code.default_value(&rig.double))?, "0");
    Ok(())
}

#[test]
fn a_loop_fills_an_array_through_addresses() -> Result<()> {
    let rig = Rig::new();
    let spec = MethodSpec::new_static("Increment").parameter("x", TypeSpec::from(&rig.int).by_ref());
    let increment = rig.declare_method(spec)?;
    build(&increment, |code| {
        code.load_argument(0)?.duplicate()?.load_indirect()?.constant(1)?.apply(Add)?.store_indirect()?.ret()
    })?;
    let method = rig.define(&[&rig.int], &rig.int.array()?, |code| {
        let (array, at) =
            (code.load_argument(0)?.new_array(&rig.int)?.store_new_local()?, code.new_local(&rig.int)?);
        let (body, test) = (code.new_label(), code.new_label());
        code.branch(test)?.place(body)?;
        code.load_local(array)?
            .load_local(at)?
            .load_local(at)?
            .duplicate()?
            .apply(Multiply)?
            .store_element()?;
        code.load_local(array)?.load_local(at)?.element_address()?.call(&increment)?;
        code.local_address(at)?.call(&increment)?.place(test)?;
        code.load_local(at)?.load_local(array)?.array_length()?.apply(Less)?.branch_if(body)?;
        code.load_local(array)?
            .constant(0)?
            .load_local(array)?
            .constant(3)?
            .load_element()?
            .store_element()?;
        code.load_local(array)?.ret()
    })?;
    let function = method.typed::<(i32,), Vec<i32>>()?;
    assert_eq!(function.call((4,))?, [10, 2, 5, 10]);
    assert_eq!(thrown(function.call((3,))), "System.IndexOutOfRangeException");
    Ok(())
}

#[test]
fn every_way_out_of_a_block_runs_its_finally() -> Result<()> {
    let rig = Rig::new();
    let log = rig.ty("System.Text.StringBuilder");
    let append = log.overload("Append", &[&rig.string])?;
    let note =
        |code: &mut Builder, text| code.load_argument(1)?.constant(text)?.call(&append)?.pop().map(drop);
    let [division, argument] =
        ["DivideByZero", "Argument"].map(|name| rig.ty(&format!("System.{name}Exception")));
    let method = rig.define(&[&rig.int, &log], &rig.int, |code| {
        let [out, returns, throws] = [(); 3].map(|()| code.new_label());
        code.begin_try()?.begin_try()?;
        for (case, label) in [(1, out), (2, returns), (3, throws)] {
            code.load_argument(0)?.constant(case)?.apply(Equal)?.branch_if(label)?;
        }
        code.constant(1)?.load_argument(0)?.apply(Divide)?.pop()?.branch(out)?;
        code.place(returns)?.constant(20)?.ret()?;
        code.place(throws)?.new_object(&argument.overload(".ctor", &[])?)?.throw()?;
        note(code.begin_catch(&division)?.pop()?, "divided ")?;
        note(code.begin_catch(&argument)?.pop()?, "again ")?;
        note(code.rethrow()?.begin_finally()?, "inner ")?;
        note(code.end_try()?, "after ")?;
        note(code.begin_finally()?, "outer")?;
        code.end_try()?.constant(0)?.ret()?.place(out)?.constant(10)?.ret()
    })?;
    let function = method.typed::<(i32, rgctx::Object), i32>()?;
    for (case, result, text) in [
        (0, Some(0), "divided inner after outer"),
        (1, Some(10), "inner outer"),
        (2, Some(20), "inner outer"),
        (3, None, "again inner outer"),
    ] {
        let log = log.new_object(())?;
        assert_eq!(
            (function.call((case, &log)).ok(), &*log.call::<_, String>("ToString", ())?),
            (result, text)
        );
    }
    Ok(())
}

#[test]
fn a_tail_call_gives_up_its_frame_in_a_method_with_a_loop() {
    in_every_mode(|rig, _, _| {
        let (even, odd) = (rig.method(&[&rig.int], &rig.bool)?, rig.method(&[&rig.int], &rig.bool)?);
        for (method, other, at_zero) in [(&even, &odd, true), (&odd, &even, false)] {
            build(method, |code| {
                let (turn, again, recurs) = (code.new_local(&rig.int)?, code.new_label(), code.new_label());
                code.place(again)?.load_local(turn)?.constant(1)?.apply(Add)?.store_local(turn)?;
                code.load_local(turn)?.constant(10)?.apply(Less)?.branch_if(again)?;
                code.load_argument(0)?
                    .constant(0)?
                    .apply(Equal)?
                    .branch_unless(recurs)?
                    .constant(at_zero)?
                    .ret()?;
                code.place(recurs)?.load_argument(0)?.constant(1)?.apply(Subtract)?.tail_call(other)
            })?;
        }
        assert!(even.typed::<(i32,), bool>()?.call((1_000_000,))?);
        Ok(())
    });
}
