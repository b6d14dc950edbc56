//! Declared classes among loaded ones.

use rgctx::emit::Operator::{Add, Multiply};
use rgctx::emit::{AssemblySpec, ClassSpec, MethodSpec, TypeSpec};
use rgctx::{Config, Error, Object, Policy, Result};

use super::rig::{Rig, build, builtin, in_every_mode, thrown};

#[test]
fn a_class_extends_and_implements_loaded_types() -> Result<()> {
    let rig = Rig::new();
    let animal = rig.ty("Animal");
    let spec = ClassSpec::new("Farm.Cow")
        .extends(&animal)
        .implements(&rig.ty("IShape"))
        .field("sound", &rig.string)
        .static_field("Legs", &rig.int)
        .method(MethodSpec::new_static(".cctor"))
        .method(MethodSpec::new_constructor().parameter("sound", &rig.string))
        .method(MethodSpec::new_virtual("Sound").returns(&rig.string))
        .method(MethodSpec::new_virtual("Name").returns(&rig.string))
        .method(MethodSpec::new_virtual("Sides").returns(&rig.int));
    let cow = rig.class(spec, "Farm.Cow")?;
    let concat = rig.string.overload("Concat", &[&rig.string, &rig.string])?;
    build(&cow.method(".cctor")?, |code| code.constant(4)?.store_field(&cow, "Legs")?.ret())?;
    build(&cow.method(".ctor")?, |code| {
        code.load_argument(0)?.call(&animal.method(".ctor")?)?;
        code.load_argument(0)?.load_argument(1)?.store_field(&cow, "sound")?.ret()
    })?;
    build(&cow.method("Sound")?, |code| code.load_argument(0)?.load_field(&cow, "sound")?.ret())?;
    build(&cow.method("Name")?, |code| {
        code.constant("big ")?.load_argument(0)?.call_base(&animal.method("Name")?)?.call(&concat)?.ret()
    })?;
    build(&cow.method("Sides")?, |code| code.load_field(&cow, "Legs")?.ret())?;

    let object = cow.new_object(("moo",))?;
    assert_eq!(object.call::<_, String>("Speak", ())?, "big animal says moo");
    assert_eq!(rig.ty("Peer").call::<_, i32>("SidesOf", (&object,))?, 4);
    assert_eq!(object.call::<_, String>("ToString", ())?, "Farm.Cow");
    Ok(())
}

#[test]
fn a_loaded_assembly_calls_a_declared_one_by_name_once_it_has_a_body() -> Result<()> {
    let rig = Rig::new();
    let twice = MethodSpec::new_static("Twice").parameter("x", &rig.int).returns(&rig.int);
    let assembly =
        rig.declare(&AssemblySpec::new("opcodes").class(ClassSpec::new("Declared").method(twice)))?;
    let caller = rig.ty("Peer").function::<(i32,), i32>("CallByName")?;
    assert_eq!(thrown(caller.call((20,))), "System.MissingMethodException");
    let twice = assembly.find_type("Declared")?.method("Twice")?;
    build(&twice, |code| code.load_argument(0)?.constant(2)?.apply(Multiply)?.ret())?;
    assert_eq!(caller.call((20,))?, 41);
    Ok(())
}

#[test]
fn a_generic_class_shares_code_as_a_loaded_one_does() {
    in_every_mode(|rig, policy, _| {
        let list = rig.ty("System.Collections.Generic.List`1");
        let spec = ClassSpec::new("Cell`1")
            .type_parameter("T")
            .field("value", "T")
            .method(MethodSpec::new_constructor().parameter("value", "T"))
            .method(MethodSpec::new_instance("ToList").returns(TypeSpec::from(&list).instantiate(["T"])));
        let cell = rig.class(spec, "Cell`1")?;
        build(&cell.method(".ctor")?, |code| {
            code.load_argument(0)?.load_argument(1)?.store_field(&cell, "value")?.ret()
        })?;
        build(&cell.method("ToList")?, |code| {
            let list = list.instantiate(&[&code.type_parameter("T")?])?;
            code.new_object(&list.overload(".ctor", &[])?)?.duplicate()?;
            code.load_argument(0)?.load_field(&cell, "value")?.call(&list.method("Add")?)?.ret()
        })?;

        let [strings, objects, doubles] =
            [&rig.string, &rig.object, &rig.double].map(|ty| cell.instantiate(&[ty]));
        let (strings, doubles) = (strings?, doubles?);
        let made: Object = strings.new_object(("a",))?.call("ToList", ())?;
        assert_eq!(made.get_type()?, list.instantiate(&[&rig.string])?);
        assert_eq!(made.call::<_, Vec<String>>("ToArray", ())?, ["a"]);
        let made: Object = doubles.new_object((1.5,))?.call("ToList", ())?;
        assert_eq!(made.call::<_, Vec<f64>>("ToArray", ())?, [1.5]);

        let own = strings.method("ToList")?;
        assert_eq!(own.shares_code_with(&objects?.method("ToList")?)?, policy != Policy::Off);
        assert!(!own.shares_code_with(&doubles.method("ToList")?)?);
        Ok(())
    });
}

#[test]
fn a_generic_method_calls_a_declared_struct_through_its_constraint() {
    in_every_mode(|rig, _, _| {
        let area = |spec: fn(&'static str) -> MethodSpec| spec("Area").returns(&rig.int);
        let twice = MethodSpec::new_static("Twice").type_parameter("T").constraint("T", "IArea");
        let spec = AssemblySpec::new("Shapes")
            .class(ClassSpec::new("Tools").method(twice.parameter("shape", "T").returns(&rig.int)))
            .class(ClassSpec::new_interface("IArea").method(area(MethodSpec::new_abstract)))
            .class(
                ClassSpec::new_struct("Square")
                    .implements("IArea")
                    .field("side", &rig.int)
                    .method(area(MethodSpec::new_virtual)),
            );
        rig.declare(&spec)?;
        let (square, interface, twice) =
            (rig.ty("Square"), rig.ty("IArea"), rig.ty("Tools").method("Twice")?);
        build(&square.method("Area")?, |code| {
            code.load_argument(0)?.load_field(&square, "side")?.duplicate()?.apply(Multiply)?.ret()
        })?;
        build(&twice, |code| {
            code.load_argument(0)?.call(&interface.method("Area")?)?.duplicate()?.apply(Add)?.ret()
        })?;

        for (argument, is_boxed) in [(&square, false), (&interface, true)] {
            let caller = rig.define(&[], &rig.int, |code| {
                let local = code.new_local(&square)?;
                code.local_address(local)?.constant(3)?.store_field(&square, "side")?;
                code.load_local(local)?.convert(argument)?.call(&twice.instantiate(&[argument])?)?.ret()
            })?;
            let caller = caller.typed::<(), i32>()?;
            assert_eq!(caller.call(())?, 18);
            assert!(is_boxed || rig.allocated(|| caller.call(())) == 0);
        }
        Ok(())
    });
}

#[test]
fn reflection_in_the_installed_library_sees_declared_code() -> Result<()> {
    let rig = Rig::with(Config::new());
    let next = MethodSpec::new_static("Next").parameter("number", &rig.int).returns(&rig.int).replaceable();
    let class = rig.class(ClassSpec::new("Numbers").method(next), "Numbers")?;
    build(&class.method("Next")?, |code| code.load_argument(0)?.constant(1)?.apply(Add)?.ret())?;
    let (ty, info) = (rig.ty("System.Type"), rig.ty("System.Reflection.MethodBase"));
    let reflect = rig.define(&[], &info, |code| {
        code.type_object(&class)?.constant("Next")?.call(&ty.overload("GetMethod", &[&rig.string])?)?.ret()
    })?;
    let method = reflect.invoke(&[])?.unwrap();
    assert_eq!(
        method.call::<_, Vec<Object>>("GetParameters", ())?[0].call::<_, String>("get_Name", ())?,
        "number"
    );
    let invoke =
        || method.call::<_, Object>("Invoke", (None::<Object>, vec![rig.to_object(1)?]))?.to::<i32>();
    assert_eq!(invoke()?, 2);
    class.method("Next")?.replace(|number: i32| number + 10)?;
    assert_eq!(invoke()?, 11);
    Ok(())
}

#[test]
fn traces_and_reports_name_declared_methods() -> Result<()> {
    let rig = Rig::with(builtin().record_instantiations(true));
    let method = |name| MethodSpec::new_static(name).type_parameter("T");
    let class = ClassSpec::new("Jobs").method(method("Run")).method(method("Fail").replaceable());
    let assembly = rig.declare(&AssemblySpec::new("Tests").class(class.method(method("Later"))))?;
    let [run, fail] = ["Run", "Fail"].map(|name| rig.ty("Jobs").method(name).unwrap());
    build(&fail, |code| code.null()?.throw())?;
    build(&run, |code| {
        code.type_parameter("T").and_then(|own| code.call(&fail.instantiate(&[&own])?)?.ret())
    })?;

    let Err(Error::Exception(exception)) = run.instantiate(&[&rig.string])?.invoke(&[]) else { panic!() };
    let frames: Vec<_> = exception.stack_trace().lines().collect();
    assert!(matches!(frames[..], [a, b] if a.contains("Jobs.Fail") && b.contains("Jobs.Run")), "{frames:?}");
    assert!(assembly.check()?.is_empty());
    assert_eq!((assembly.report()?.methods.len(), assembly.explain("Jobs.Run")?.len()), (3, 1));
    assert!(rig.report()?.bodies.iter().any(|body| body.definition.starts_with("Jobs.Run") && body.shared));
    Ok(())
}
