//! Generic expansion works far beyond what programs need, and is refused where it does not end.

use rgctx::Error;

use super::{assert_outcomes, in_each_runtime};
use crate::support::scratch::Scratch;

#[test]
fn expansion_works_to_a_depth_and_is_refused_when_endless() {
    let scratch = Scratch::new();
    in_each_runtime(&scratch.csharp("expansion.dll", include_str!("expansion.cs"), &[]), |assembly| {
        let class = assembly.find_type("Expansion").unwrap();
        let deep = ["OfClasses", "OfArrays", "OfStructs", "OfObjects", "OfCasts"].map(|name| (name, 200));
        for (name, depth) in deep.into_iter().chain([("OfClassPairs", 12), ("OfStructPairs", 12)]) {
            let endless = class.call::<_, i32>(name, (-1,));
            let is_refused = matches!(&endless, Err(Error::Exception(thrown))
                if thrown.message().contains("may nest 512 deep and mention 65536 types"));
            assert!(is_refused, "{name}: {:.500}", format!("{endless:?}"));
            assert_eq!(class.call::<_, i32>(name, (depth,)).unwrap(), depth, "{name}");
        }
    });
}

#[test]
fn a_cast_that_leads_back_to_itself_fails() {
    let types = ".class interface abstract N`1<-T> { }
        .class C implements class N`1<class N`1<class [.module Own]C>>,
            class N`1<class N`1<class N`1<class N`1<class [.module Own]C>>>> {
            .method public specialname instance void .ctor() { ret }
        }";
    let cast = "newobj instance void C::.ctor() castclass class N`1<class C> pop ret";
    assert_outcomes(&format!(".module extern Own\n{types}"), &[(cast, "InvalidCast", "")]);
}

#[test]
fn a_signature_may_nest_deeply() {
    let code = |depth| format!("ldtoken {}string{} pop ret", "class Box`1<".repeat(depth), ">".repeat(depth));
    assert_outcomes(
        ".class Box`1<T> { }",
        &[(&code(200), "", ""), (&code(300), "BadImageFormat", "recursion limit")],
    );
}
