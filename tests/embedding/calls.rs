//! Finding members, calling them, and converting values.

use std::fmt::Debug;
use std::io::Read;

use rgctx::{ClassLibrary, Config, Error, Object, Policy, Result, Runtime, Stress, Struct, Type, Value};

use super::guest::{self, assert_fails, builtin, thrown, with_type};

#[derive(Clone, Debug, PartialEq)]
struct Point {
    x: i32,
    y: i32,
}

impl Struct for Point {
    type Fields = (i32, i32);

    fn from_fields((x, y): (i32, i32)) -> Self {
        Point { x, y }
    }

    fn to_fields(&self) -> (i32, i32) {
        (self.x, self.y)
    }
}

fn echo_as<T: Value + Clone + Debug + PartialEq>(runtime: &Runtime, ty: &Type, value: T) -> Result<()> {
    let echo = runtime.find_type("Echo")?.method("Of")?.instantiate(&[ty])?.typed::<(T,), T>()?;
    assert_eq!(echo.call((value.clone(),))?, value);
    Ok(())
}

fn echo<T: Value + Clone + Debug + PartialEq>(runtime: &Runtime, value: T) -> Result<()> {
    echo_as(runtime, &runtime.type_of::<T>()?, value)
}

#[test]
fn values_come_back_as_they_went() -> Result<()> {
    let mono = Config::new().class_library(ClassLibrary::Directory("/usr/lib/mono/4.5".into()));
    for config in [builtin(), builtin().stress(Stress::CollectAlways), mono] {
        let runtime = &guest::start(config);
        macro_rules! echo_each {
            ($($value:expr),*) => { $(echo(runtime, $value)?;)* };
        }
        echo_each!(true, i8::MIN, u8::MAX, i16::MIN, u16::MAX, i32::MIN, u32::MAX, i64::MIN, u64::MAX);
        echo_each!(isize::MIN, usize::MAX, 0.1f32, -0.1f64, Some(3), None::<i64>, None::<String>);
        echo_each!(String::new(), "a\0é𝄞".to_owned(), vec![1u8, 2], Vec::<f64>::new());
        echo_each!(vec![vec![Some("x".to_owned()), None], vec![]]);

        let named = |name| runtime.find_type(name);
        echo_as(runtime, &named("Colour")?, 1u8)?;
        echo_as(runtime, &named("System.Char")?, u16::from(b'x'))?;
        echo_as(runtime, &named("Point")?.array()?, vec![Point { x: 1, y: -2 }])?;
        echo_as(runtime, &named("Record")?, ("r".to_owned(), (1, 2), 0.5, 1.5, 2.5, vec![7i64]))?;
    }
    Ok(())
}

#[test]
fn rust_types_choose_the_overload() -> Result<()> {
    let (runtime, echo) = with_type("Echo");
    assert_eq!(echo.function::<(i32, i32), i32>("Add")?.call((2, 3))?, 5);
    assert_eq!(echo.function::<(f64, f64), f64>("Add")?.call((2.0, 0.5))?, 2.5);
    assert_eq!(echo.function::<(String, String), String>("Add")?.call(("a", "b"))?, "ab");
    let one = runtime.to_object(1)?;
    assert_eq!(echo.call::<_, String>("Add", (&one, "b"))?, "objects");
    let many = (1u8, 2i16, 3, 4i64, 5f32, 6.0, true, 8u16, Point { x: 4, y: 5 }, "ten");
    assert_eq!(echo.call::<_, f64>("Many", many)?, 42.0);

    let int = runtime.type_of::<i32>()?;
    assert_eq!(echo.overload("Add", &[&int, &int])?.return_type()?, int);
    assert_eq!(echo.methods("Add")?.len(), 4);
    Ok(())
}

#[test]
fn what_does_not_fit_is_an_error() -> Result<()> {
    let (runtime, echo) = with_type("Echo");
    assert_fails!(runtime.find_type("Missing"), Error::NotFound(_));
    assert_fails!(runtime.find_type("Echo+Missing"), Error::NotFound(_));
    assert_fails!(runtime.load("missing.dll"), Error::Load(_));
    assert_fails!(runtime.load_bytes(*b"MZ"), Error::Load(_));
    assert_fails!(echo.method("Missing"), Error::NotFound(_));
    assert_fails!(echo.method("Add"), Error::NotFound(_));
    assert_fails!(echo.function::<(i32, i64), i32>("Add"), Error::Mismatch(_));
    assert_fails!(echo.function::<(i32, i32), ()>("Divide"), Error::Mismatch(_));
    assert_fails!(echo.function::<(i32,), ()>("Increment"), Error::Mismatch(_));
    assert_fails!(echo.method("Of")?.typed::<(Object,), Object>(), Error::Mismatch(_));
    assert_fails!(echo.method("Of")?.instantiate(&[]), Error::Mismatch(_));
    assert_fails!(echo.method("Divide")?.invoke(&[]), Error::Mismatch(_));
    assert_fails!(echo.method("Divide")?.invoke(&[None, None]), Error::Mismatch(_));
    assert_fails!(runtime.find_type("Cell`1")?.new_object((1,)), Error::Mismatch(_));

    let (text, animal) = (runtime.to_object("text")?, runtime.find_type("Animal")?);
    assert_fails!(animal.function::<(Object,), String>("Name")?.call((&text,)), Error::Mismatch(_));
    assert_fails!(animal.new_object(())?.get::<Object>("Toy"), Error::Mismatch(_));
    assert_fails!(text.to::<i32>(), Error::Mismatch(_));
    assert_fails!(text.set("m_stringLength", 1000), Error::NotFound(_));
    Ok(())
}

#[test]
fn objects_have_fields_and_virtual_methods() -> Result<()> {
    let (runtime, animal) = with_type("Animal");
    let (spider, bird) = (animal.new_object((8,))?, runtime.find_type("Bird")?.new_object(())?);
    assert_eq!((spider.get::<i32>("Legs")?, bird.get::<i32>("Legs")?), (8, 2));
    bird.set("Home", (3, 4))?;
    bird.set("Toy", &spider)?;
    assert_eq!(bird.get::<Point>("Home")?, Point { x: 3, y: 4 });
    assert_eq!(bird.get::<Object>("Toy")?, spider);
    assert!(bird.get_type()?.is_subtype_of(&animal)?);

    for owner in [animal, runtime.find_type("INamed")?] {
        let name = owner.function::<(Option<Object>,), String>("Name")?;
        assert_eq!(name.call((Some(spider.clone()),))? + &name.call((Some(bird.clone()),))?, "animalbird");
        assert_eq!(thrown(name.call((None,))).type_name(), "System.NullReferenceException");
    }
    Ok(())
}

#[test]
fn a_struct_method_runs_on_a_box_itself_or_on_a_copy() -> Result<()> {
    let (runtime, point) = with_type("Point");
    let boxed = point.new_object((1, 2))?;
    boxed.call::<_, ()>("Move", (10,))?;
    assert_eq!(boxed.to::<Point>()?, Point { x: 11, y: 2 });
    assert_eq!(point.function::<(Point,), i32>("Sum")?.call((Point { x: 5, y: 6 },))?, 11);
    let to_string = runtime.type_of::<Object>()?.function::<(Object,), String>("ToString")?;
    assert_eq!(to_string.call((&boxed,))?, "11,2");
    assert_eq!(point.new_array(&[(1, 2), (3, 4)])?.to::<Vec<Point>>()?[1], Point { x: 3, y: 4 });
    Ok(())
}

#[test]
fn generic_classes_and_methods_are_instantiated_by_the_host() -> Result<()> {
    let (runtime, cell) = with_type("Cell`1");
    let (string, nested) = (runtime.type_of::<String>()?, runtime.find_type("Echo+Nested")?);
    let (of_string, of_nested) = (cell.instantiate(&[&string])?, cell.instantiate(&[&nested])?);
    assert_eq!(of_string.new_object(("x",))?.call::<_, String>("Get", ())?, "x");
    of_nested.set("Count", 5)?;
    assert_eq!((of_string.get::<i32>("Count")?, of_nested.get::<i32>("Count")?), (101, 5));
    assert_fails!(of_string.set("Limit", 8), Error::Mismatch(_));

    let name_of = runtime.find_type("Echo")?.method("NameOf")?.instantiate(&[&of_nested])?;
    assert_eq!(name_of.invoke(&[])?.unwrap().to::<String>()?, "Cell`1[Echo+Nested]");
    Ok(())
}

#[test]
fn the_host_can_ask_what_is_shared() -> Result<()> {
    for (policy, is_shared) in [(Policy::Partial, true), (Policy::Off, false)] {
        let runtime = guest::start(builtin().sharing(policy));
        let get =
            |name| runtime.find_type("Cell`1")?.instantiate(&[&runtime.find_type(name)?])?.method("Get");
        assert_eq!(get("Bird")?.shares_code_with(&get("System.String")?)?, is_shared);
        assert!(!get("Bird")?.shares_code_with(&get("Point")?)?);
        assert_eq!(get("Bird")?.shape()?, if is_shared { "Cell`1[$0].Get" } else { "Cell`1[Bird].Get" });
    }
    Ok(())
}

#[test]
fn an_exception_has_its_type_message_and_trace() -> Result<()> {
    let (runtime, echo) = with_type("Echo");
    let exception = thrown(echo.call::<_, i32>("Divide", (1, 0)));
    assert_eq!(exception.object().unwrap().get_type()?.to_string(), "System.DivideByZeroException");
    assert_eq!(echo.call::<_, i32>("Divide", (6, 3))?, 2);
    drop(runtime);
    assert_eq!(exception.type_name(), "System.DivideByZeroException");
    assert_eq!(exception.message(), "Attempted to divide by zero.");
    assert_eq!(exception.stack_trace(), "  at Echo.Quotient\n  at Echo.Divide");
    Ok(())
}

#[test]
fn console_output_goes_where_the_host_says() -> Result<()> {
    let ((mut out, out_writer), (mut err, err_writer)) = (std::io::pipe().unwrap(), std::io::pipe().unwrap());
    let runtime = guest::start(builtin().stdout(out_writer).stderr(err_writer));
    runtime.find_type("Echo")?.call::<_, ()>("Print", ("héllo",))?;
    drop(runtime);
    let mut text = String::new();
    out.read_to_string(&mut text).and_then(|_| err.read_to_string(&mut text)).unwrap();
    assert_eq!(text, "héllo5");
    Ok(())
}
