//! Safe calls with which a host could forge a reference, or reach freed memory, if they were not checked.

use rgctx::emit::{AssemblySpec, Builder, ClassSpec, MethodSpec, TypeSpec};
use rgctx::{Error, Object, Result, Runtime};

use super::guest::{assert_fails, builtin, mono};

fn in_both_libraries(test: impl Fn(&Runtime) -> Result<()>) {
    for config in [builtin(), mono()] {
        test(&Runtime::new(config).unwrap()).unwrap();
    }
}

#[test]
fn a_delegate_cannot_be_given_an_address() {
    in_both_libraries(|runtime| {
        let action = runtime.find_type("System.Action")?;
        let (delegate, constructor) = (action.new_delegate(|| ())?, action.method(".ctor")?);
        let address = runtime.to_object(8isize)?;
        assert_fails!(action.new_object((&delegate, 8isize)), Error::Mismatch(_));
        assert_fails!(delegate.call::<(Object, isize), ()>(".ctor", (&delegate, 8isize)), Error::Mismatch(_));
        assert_fails!(constructor.typed::<(Object, Object, isize), ()>(), Error::Mismatch(_));
        assert_fails!(constructor.invoke(&[Some(&delegate), None, Some(&address)]), Error::Mismatch(_));
        delegate.call("Invoke", ())
    });
}

#[test]
fn a_string_cannot_be_constructed_again() {
    in_both_libraries(|runtime| {
        let text = runtime.to_object::<String>("short")?;
        assert!(text.call::<(u16, i32), ()>(".ctor", (120, 100_000)).is_err());
        assert_eq!(text.to::<String>()?, "short");
        Ok(())
    });
}

#[test]
fn only_what_can_be_on_the_heap_is_put_there() {
    in_both_libraries(|runtime| {
        let (int, list) =
            (runtime.type_of::<i32>()?, runtime.find_type("System.Collections.Generic.List`1")?);
        let takes_address = MethodSpec::new_static("Take").parameter("x", TypeSpec::from(&int).by_ref());
        let address = runtime.declare_method(takes_address)?.parameter_types()?.remove(0);
        let (void, on_stack) = (runtime.type_of::<()>()?, runtime.find_type("System.TypedReference")?);
        for ty in [&address, &void, &on_stack] {
            assert!(ty.new_object(()).is_err(), "a new {ty}");
            assert!(ty.new_array::<Object>(&[] as &[Object]).is_err(), "an array of {ty}");
            assert!(list.instantiate(&[ty]).is_err(), "a list of {ty}");
        }
        for ty in [int.array()?, list, runtime.find_type("System.Array")?, runtime.type_of::<String>()?] {
            assert!(ty.new_object(()).is_err(), "a new {ty}");
        }
        Ok(())
    });
}

#[test]
fn a_constant_has_no_storage_to_reach() {
    in_both_libraries(|runtime| {
        let int = runtime.type_of::<i32>()?;
        assert!(int.set::<i32>("MaxValue", 1).is_err());
        assert!(matches!(int.get::<i32>("MaxValue"), Ok(i32::MAX) | Err(_)));
        Ok(())
    });
}

#[test]
fn built_code_does_not_take_values_for_references() {
    in_both_libraries(|runtime| {
        let (int, objects) = (runtime.type_of::<i32>()?, runtime.type_of::<Vec<Object>>()?);
        let spec = MethodSpec::new_static("Widen")
            .type_parameter("T")
            .parameter("items", TypeSpec::from("T").array());
        let widen = runtime.declare_method(spec.returns(&objects))?;
        assert_fails!(Builder::new(&widen)?.load_argument(0)?.ret().map(drop), Error::Invalid(_));

        let mut code = Builder::new(&widen)?;
        code.load_argument(0)?.convert(&objects)?.ret()?;
        code.finish()?;
        let widen_ints = widen.instantiate(&[&int])?.typed::<(Vec<i32>,), Object>()?;
        assert_fails!(widen_ints.call((&[8, 8],)), Error::Exception(_));
        assert!(widen.instantiate(&[&runtime.find_type("System.TypedReference")?]).is_err());
        Ok(())
    });
}

#[test]
fn a_builder_takes_nothing_of_another_runtime_and_outlasts_its_own() -> Result<()> {
    let (runtime, other) = (Runtime::new(builtin())?, Runtime::new(builtin())?);
    let (method, foreign) =
        (runtime.declare_method(MethodSpec::new_static("Test"))?, other.type_of::<String>()?);
    let spec = AssemblySpec::new("Mixed").class(ClassSpec::new("Holder").field("Text", &foreign));
    assert_fails!(runtime.declare(&spec), Error::WrongRuntime);
    assert_fails!(Builder::new(&method)?.default_value(&foreign).map(drop), Error::WrongRuntime);
    assert_fails!(
        Builder::new(&method)?.null()?.call(&foreign.method("get_Length")?).map(drop),
        Error::WrongRuntime
    );

    let mut code = Builder::new(&method)?;
    code.constant("kept")?;
    drop(runtime);
    assert_fails!(code.stack(), Error::Dropped);
    assert_fails!(code.finish(), Error::Dropped);
    assert_eq!(method.to_string(), "(dropped)");
    Ok(())
}
