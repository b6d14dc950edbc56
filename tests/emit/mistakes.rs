//! A mistake is reported by the call that makes it.

use rgctx::emit::Operator::{Add, Not};
use rgctx::emit::{AssemblySpec, Builder, ClassSpec, MethodSpec, TypeSpec};
use rgctx::{Error, Result};

use super::rig::{Rig, assert_invalid, build, thrown};

type Steps<'a> = &'a dyn Fn(&mut Builder) -> Result<&mut Builder>;

#[test]
fn an_error_names_the_method_and_the_instruction_and_stays() -> Result<()> {
    let rig = Rig::new();
    let method = rig.method(&[], &rig.int)?;
    let mut code = Builder::new(&method)?;
    let text = "In 'Emitted.Test', instruction 3 (apply): \
        Add needs operands of one type, not 'System.Int32' and 'System.String'.";
    assert_invalid(code.constant(1)?.constant("two")?.apply(Add), text);
    assert_invalid(code.constant(3), text);
    assert_invalid(code.finish(), text);

    assert_eq!(thrown(method.invoke(&[])), "System.MissingMethodException");
    build(&method, |code| code.constant(3)?.ret())?;
    assert_eq!(method.typed::<(), i32>()?.call(())?, 3);
    assert_invalid(Builder::new(&method), "not replaceable");
    assert_invalid(method.replace(|| 4), "not declared replaceable");
    assert_invalid(Builder::new(&rig.ty("Peer").method("Sum")?), "not replaceable");
    Ok(())
}

#[test]
fn an_instruction_that_does_not_suit_the_stack_fails() -> Result<()> {
    let rig = Rig::new();
    let (counter, shape, list) =
        (rig.ty("Counter"), rig.ty("IShape"), rig.ty("System.Collections.Generic.List`1"));
    let (sides_of, sides) = (rig.ty("Peer").method("SidesOf")?, shape.method("Sides")?);
    let rows: &[(Steps<'_>, &str)] = &[
        (&|code| code.pop(), "1 (pop): the stack has too few values"),
        (
            &|code| code.constant(1.0)?.ret(),
            "2 (ret): the result must be 'System.Int32', not 'System.Double'",
        ),
        (&|code| code.constant(1)?.constant(2)?.ret(), "3 (ret): 'System.Int32' is left on the stack"),
        (&|code| code.constant(1)?.ret()?.null(), "3 (null): no path reaches it"),
        (&|code| code.constant(1.0)?.apply(Not), "2 (apply): Not does not apply"),
        (&|code| code.load_argument(0), "1 (load_argument): there is no argument 0"),
        (
            &|code| code.default_value(&counter)?.call(&sides_of),
            "2 (call): argument 1 of 'Peer.SidesOf' must be",
        ),
        (&|code| code.constant(1)?.call(&sides), "2 (call): the receiver of"),
        (&|code| code.constant(1)?.convert(&shape), "2 (convert): there is no conversion"),
        (&|code| code.constant(1)?.convert(&rig.string), "2 (convert): there is no conversion"),
        (&|code| code.constant("a")?.convert(&rig.int), "2 (convert): there is no conversion"),
        (&|code| code.null()?.convert(&shape)?.convert(&rig.int), "3 (convert): there is no conversion"),
        (&|code| code.default_value(&counter)?.load_field(&counter, "None"), "2 (load_field): "),
        (
            &|code| code.default_value(&counter)?.constant(1)?.store_field(&counter, "Count"),
            "3 (store_field): ",
        ),
        (
            &|code| code.default_value(&counter)?.tail_call(&sides),
            "2 (tail_call): a tail call takes no address",
        ),
        (
            &|code| code.constant("a")?.array_length(),
            "2 (array_length): 'System.String' is no one-dimensional",
        ),
        (&|code| code.constant("a")?.throw(), "2 (throw): what is thrown must be"),
        (&|code| code.default_value(&list), "needs a type argument for 'T'"),
        (
            &|code| code.new_delegate(&rig.ty("System.Action"), &sides_of),
            "1 (new_delegate): 'System.Action' cannot",
        ),
        (&|code| code.rethrow(), "1 (rethrow): this is no catch block"),
        (&|code| code.constant(1)?.begin_try(), "2 (begin_try): 'System.Int32' is left"),
        (&|code| code.begin_try()?.end_try(), "2 (end_try): the block has no handler"),
        (&|code| code.begin_try()?.begin_finally()?.constant(1)?.ret(), "4 (ret): only its end"),
        (&|code| code.end_scope(), "1 (end_scope): no scope is open"),
        (
            &|code| {
                let local = code.begin_scope()?.new_local(&rig.int)?;
                code.end_scope()?.new_local(&rig.int)?;
                code.load_local(local)
            },
            "5 (load_local): the local's scope has ended",
        ),
    ];
    for (steps, words) in rows {
        assert_invalid(steps(&mut Builder::new(&rig.method(&[], &rig.int)?)?), words);
    }
    Ok(())
}

#[test]
fn a_branch_must_suit_its_label() -> Result<()> {
    type Steps = fn(&mut Builder, rgctx::emit::Label) -> Result<&mut Builder>;
    let rig = Rig::new();
    let rows: &[(Steps, &str)] = &[
        (|code, label| code.constant(1)?.branch_if(label), "2 (branch_if): the condition must be"),
        (|code, label| code.place(label)?.place(label), "2 (place): the label has been placed already"),
        (
            |code, label| code.place(label)?.null()?.branch(label),
            "3 (branch): the stack has 0 values on one path",
        ),
        (
            |code, label| code.null()?.branch_if(label)?.null()?.place(label),
            "4 (place): the stack has 1 values",
        ),
        (
            |code, label| code.constant(1)?.place(label)?.pop()?.null()?.branch(label),
            "5 (branch): the label was",
        ),
        (
            |code, label| code.null()?.branch_if(label)?.begin_try()?.place(label),
            "4 (place): no branch goes into",
        ),
        (|code, label| code.branch(label), "(finish): a label that a branch goes to has not been placed"),
        (|code, label| code.branch(label)?.place(label), "(finish): the last instruction does not return"),
        (|code, _| code.begin_try()?.ret(), "(finish): an exception block is still open"),
    ];
    for (steps, words) in rows {
        let result = rig.define(&[], &rig.void, |code| {
            let label = code.new_label();
            steps(code, label)
        });
        assert_invalid(result, words);
    }
    Ok(())
}

#[test]
fn what_belongs_to_another_builder_or_runtime_is_refused() -> Result<()> {
    let (rig, other) = (Rig::new(), Rig::new());
    let method = rig.method(&[], &rig.void)?;
    let start = || {
        let mut code = Builder::new(&method)?;
        Ok::<_, Error>((code.new_label(), code.new_local(&rig.int)?, code))
    };
    let (label, local, gone) = start()?;
    drop(gone);
    assert_invalid(start()?.2.branch(label), "another builder");
    assert_invalid(start()?.2.load_local(local), "another builder");
    assert!(matches!(start()?.2.default_value(&other.int), Err(Error::WrongRuntime)));
    assert!(matches!(rig.method(&[&other.int], &rig.void), Err(Error::WrongRuntime)));

    let mut code = Builder::new(&method)?;
    drop(rig);
    assert!(matches!(std::thread::spawn(move || code.ret().map(drop)).join().unwrap(), Err(Error::Dropped)));
    Ok(())
}

#[test]
fn a_declaration_that_breaks_a_rule_declares_nothing() {
    let rig = Rig::new();
    let (class, method) = (|| ClassSpec::new("Bad"), || MethodSpec::new_static("M"));
    let deep = (0..1000).fold(TypeSpec::from(&rig.int), |ty, _| ty.array());
    for (spec, words) in [
        (class().field("f", "Missing"), "'Missing' names no generic parameter or class"),
        (class().field("f", &rig.int).field("f", &rig.int), "'f' is declared twice"),
        (class().field("", &rig.int), "is no name"),
        (class().field("f", &rig.void), "cannot hold"),
        (class().field("f", deep), "recursion limit"),
        (
            class().field("f", TypeSpec::from(&rig.int).instantiate([&rig.int])),
            "takes 0 type arguments, not 1",
        ),
        (class().field("f", &rig.ty("System.Func`1")), "needs type arguments"),
        (class().method(method()).method(method()), "is declared twice"),
        (class().method(method().parameter("x", &rig.void)), "type void"),
        (class().method(MethodSpec::new_constructor().returns(&rig.int)), "no valid constructor"),
        (class().method(MethodSpec::new_abstract("M").replaceable()), "no body to replace"),
        (class().extends(&rig.string), "cannot extend"),
        (class().extends("Bad"), "inherits from itself"),
        (class().extends(&rig.ty("IShape")), "cannot extend"),
        (class().type_parameter("T").extends("T"), "cannot extend"),
        (class().extends(&rig.ty("Animal")), "Sound"),
        (class().extends(&rig.ty("System.Delegate")), "no class extends"),
        (class().implements(&rig.ty("IShape")), "Sides"),
        (class().implements(&rig.ty("Animal")), "is no interface"),
        (class().constraint("T", &rig.ty("IShape")), "no generic parameter 'T'"),
        (ClassSpec::new_struct("Bad").field("f", "Bad"), "contains itself"),
    ] {
        let result = rig.declare(&AssemblySpec::new("Tests").class(spec));
        assert_invalid(result.clone(), "In the declaration of 'Bad': ");
        assert_invalid(result, words);
        assert!(matches!(rig.find_type("Bad"), Err(Error::NotFound(_))));
    }
    assert_invalid(rig.declare_method(MethodSpec::new_instance("M")), "is not static");
}

#[test]
fn a_delegate_or_a_closure_must_fit_its_method() -> Result<()> {
    let rig = Rig::new();
    let (sides, text) = (rig.ty("IShape").method("Sides")?, rig.to_object("text")?);
    let ty = sides.delegate_type()?;
    assert_invalid(sides.to_delegate(&rig.ty("System.Action"), None), "cannot call");
    assert_invalid(sides.to_delegate(&ty, None), "needs a target");
    assert_invalid(sides.to_delegate(&ty, Some(&text)), "has no 'IShape.Sides'");
    let boxed = rig.ty("Counter").new_object((3,))?;
    assert_eq!(sides.to_delegate(&ty, Some(&boxed))?.call::<_, i32>("Invoke", ())?, 3);

    let method = rig.declare_method(MethodSpec::new_static("M").returns(&rig.int).replaceable())?;
    assert!(matches!(method.replace(|| 1.5), Err(Error::Mismatch(_))));
    Ok(())
}

#[test]
fn a_type_that_only_code_can_hold_makes_no_object() -> Result<()> {
    let rig = Rig::new();
    let list = rig.ty("System.Collections.Generic.List`1");
    let method = MethodSpec::new_static("M").type_parameter("T").parameter("x", TypeSpec::from("T").by_ref());
    let method = rig.declare_method(method)?;
    let mut code = Builder::new(&method)?;
    let (parameter, address) = (code.type_parameter("T")?, code.load_argument(0)?.stack()?.remove(0));
    assert_invalid(code.type_parameter("U"), "no generic parameter 'U'");
    for ty in [&parameter, &address, &parameter.array()?, &list.instantiate(&[&parameter])?] {
        assert!(matches!(ty.new_object(()), Err(Error::Mismatch(_))), "{ty}");
        assert_invalid(Builder::new(&rig.method(&[], &rig.void)?)?.type_object(ty), "needs a type argument");
    }
    assert!(list.instantiate(&[&address]).is_err() && address.array().is_err());
    assert!(matches!(method.instantiate(&[&parameter])?.invoke(&[None]), Err(Error::Mismatch(_))));
    Ok(())
}
