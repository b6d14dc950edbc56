//! The class library is trusted when programs run. Here it shows that what a compiler emits is not refused.

use super::{Flow, check};
use crate::abi::Arena;
use crate::loader::{Library, Loader};
use crate::metadata::TableId;

#[test]
fn monos_libraries_are_valid_and_need_no_guards() {
    let library = Library::Directory("/usr/lib/mono/4.5".into());
    let loader = Loader::new(Arena::leaked(), library, 0).unwrap();
    let (mut failures, mut methods) = (Vec::new(), 0);
    for name in ["mscorlib", "System", "System.Core"] {
        let assembly = loader.find_assembly(name).unwrap().unwrap();
        for def in (1..=assembly.image.row_count(TableId::TypeDef)).map(|row| assembly.type_def(row).unwrap())
        {
            let valid = def.validate().and_then(|()| def.as_type()?.validate());
            failures.extend(valid.err().map(|error| error.to_string()));
            for method in def.methods().unwrap() {
                let Some(body) = method.body().unwrap() else { continue };
                let arguments = method.signature().unwrap().params.len() + usize::from(!method.is_static());
                methods += 1;
                match check(method, &Flow::new(body, arguments, 0).unwrap()) {
                    Ok(None) => {}
                    Ok(Some(_)) if def.is("System.Runtime.CompilerServices", "Unsafe") => {}
                    Ok(Some(_)) => failures.push(format!("{method} is in doubt")),
                    Err(error) => failures.push(format!("{method}: {error}")),
                }
            }
        }
    }
    assert!(failures.is_empty() && methods > 40_000, "of {methods} methods:\n{}", failures.join("\n"));
}
