//! Instantiates a generic class, and has it call a Rust closure. It needs no assembly of its own.

use rgctx::{ClassLibrary, Config, Runtime};

fn main() -> rgctx::Result<()> {
    let runtime = Runtime::new(Config::new().class_library(ClassLibrary::Builtin))?;
    let string = runtime.type_of::<String>()?;

    let list = runtime.find_type("System.Collections.Generic.List`1")?.instantiate(&[&string])?;
    let words = list.new_object(())?;
    let add = list.function::<(rgctx::Object, String), ()>("Add")?;
    for word in ["generic", "code", "shared"] {
        add.call((&words, word))?;
    }

    let comparison = runtime.find_type("System.Comparison`1")?.instantiate(&[&string])?;
    let by_length = comparison.new_delegate(|a: String, b: String| a.len().cmp(&b.len()) as i32)?;
    list.overload("Sort", &[&comparison])?.invoke(&[Some(&words), Some(&by_length)])?;

    let sorted: Vec<String> = words.call("ToArray", ())?;
    assert_eq!(sorted, ["code", "shared", "generic"]);
    println!("{sorted:?} ran {}", add.method().shape()?);
    Ok(())
}
