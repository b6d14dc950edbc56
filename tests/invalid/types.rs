//! A type that breaks a rule throws `TypeLoadException` where it is used.

use rgctx::{Error, Runtime};

use super::{assert_outcomes, builtin};
use crate::support::scratch::Scratch;

const TYPES: &str = include_str!("types.il");

/// Expects the use of each type to fail for this cause, or for "" to succeed.
fn assert_causes(types: &[(&str, &str)]) {
    let uses: Vec<_> = types.iter().map(|(ty, _)| format!("ldtoken {ty} pop ret")).collect();
    let cases = uses.iter().zip(types);
    let cases = cases
        .map(|(code, &(_, cause))| (code.as_str(), if cause.is_empty() { "" } else { "TypeLoad" }, cause));
    assert_outcomes(TYPES, &cases.collect::<Vec<_>>());
}

#[test]
fn type_arguments_must_meet_their_constraints() {
    assert_causes(&[
        ("class OfClass`1<string>", ""),
        ("class OfClass`1<int32>", "not a reference type"),
        ("class OfValue`1<int32>", ""),
        ("class OfValue`1<string>", "not a value type"),
        ("class OfValue`1<valuetype [mscorlib]System.Nullable`1<int32>>", "not nullable"),
        ("class OfNew`1<class Plain>", ""),
        ("class OfNew`1<class Shy>", "default constructor"),
        ("class OfShape`1<class Circle>", ""),
        ("class OfShape`1<class Plain>", "not a 'IShape'"),
        ("class OfOther`2<object, string>", ""),
        ("class OfOther`2<string, object>", "not a 'System.String'"),
        ("class Holder`1<class OfClass`1<int32>[]>", "not a reference type"),
        ("class Holder`1<int32*>", "can be boxed"),
        ("WrongBase", "not a reference type"),
        ("WrongInterface", "not a reference type"),
        ("class PassesOn`1<string>", "not a 'IShape'"),
        ("class Circular`2<string, string>", "circular"),
    ]);
}

#[test]
fn every_kind_of_use_checks_the_type() {
    let cases = [
        "newobj instance void class OfClass`1<int32>::.ctor() pop ret",
        "call void class OfClass`1<int32>::Run() ret",
        "ldsfld int32 class OfClass`1<int32>::Count pop ret",
        "ldc.i4.1 newarr class OfClass`1<int32> pop ret",
        "ldnull isinst class OfClass`1<int32> pop ret",
        ".locals (valuetype ValueOfClass`1<int32>) ldloc.0 pop ret",
        "call void Generic::OfShape<string>() ret",
        "ldftn void Generic::OfShape<string>() pop ret",
        "call void Generic::Forward<string>() ret",
        "call void Generic::Name<string>() ret",
    ];
    let mut cases = cases.map(|code| (code, "TypeLoad", "violates the constraints")).to_vec();
    cases.insert(
        0,
        ("call void Generic::Forward<class Circle>() call void Generic::Name<class Circle>() ret", "", ""),
    );
    assert_outcomes(TYPES, &cases);
}

#[test]
fn the_host_cannot_violate_a_constraint() -> rgctx::Result<()> {
    let (scratch, runtime) = (Scratch::new(), Runtime::new(builtin())?);
    let assembly = runtime.load(scratch.cil_library("types.dll", TYPES))?;
    let (class, method) =
        (assembly.find_type("OfShape`1")?, assembly.find_type("Generic")?.method("OfShape")?);
    let (circle, plain) = (assembly.find_type("Circle")?, assembly.find_type("Plain")?);
    class.instantiate(&[&circle])?;
    method.instantiate(&[&circle])?;
    for error in [class.instantiate(&[&plain]).err(), method.instantiate(&[&plain]).err()] {
        assert!(matches!(&error, Some(Error::Load(cause)) if cause.contains("not a 'IShape'")), "{error:?}");
    }
    let listed = assembly.check()?;
    assert!(listed.iter().any(|error| error.to_string().contains("'FromArray'")), "{listed:?}");
    Ok(())
}

#[test]
fn a_variant_parameter_passes_values_one_way() {
    assert_causes(&[
        ("class ISource`1<string>", ""),
        ("class ITwice`1<string>", ""),
        ("class VariantClass`1<string>", "only an interface or a delegate"),
        ("class ITakes`1<string>", "Put uses 'T' against its variance"),
        ("class IGives`1<string>", "variance"),
        ("class IByRef`1<string>", "variance"),
        ("class IInvariant`1<string>", "variance"),
        ("class IBound`1<string>", "variance"),
        ("class IFlipped`1<string>", "a base interface"),
        ("Taker", "variance"),
    ]);
}

#[test]
fn inheritance_ends_at_object() {
    assert_causes(&[
        ("class [.module Own]FromParameter`1<class Plain>", "cannot extend"),
        ("FromInterface", "cannot extend"),
        ("FromSealed", "cannot extend"),
        ("FromArray", "cannot extend"),
        ("ImplementsClass", "cannot implement"),
        ("class Hen`1<int32>", "inherits from itself"),
        ("class IHen`1<int32>", "inherits from itself"),
        ("class Grows`1<int32>", "expand without end"),
        ("class IGrows`1<int32>", "expand without end"),
        ("class Ping`1<int32>", "expand without end"),
        ("class Left`1<int32>", ""),
    ]);
}

#[test]
fn a_class_has_the_methods_that_it_promises() {
    assert_causes(&[
        ("Base", ""),
        ("Lazy", "does not implement 'Base.Run'"),
        ("Blank", "does not implement 'IShape.Draw'"),
        ("Initializer", "'.cctor'"),
    ]);
    assert_outcomes(
        TYPES,
        &[("newobj instance void Miscounts::.ctor() pop ret", "TypeLoad", "cannot override")],
    );
}

#[test]
fn a_layout_is_finite_and_keeps_references_apart() {
    assert_causes(&[
        ("Aliases", ""),
        ("Shared", ""),
        ("Union", "overlapped"),
        ("Askew", "misaligned"),
        ("Itself", "contains itself"),
        ("valuetype Nests`1<int32>", "without end"),
        ("Wide", "one instance field"),
    ]);
}

#[test]
fn an_override_keeps_the_promises_of_what_it_overrides() {
    assert_causes(&[
        ("Unseals", "sealed"),
        ("GoesAround", "sealed"),
        ("Narrows", "less accessible"),
        ("NarrowsExplicitly", ""),
        ("Intrudes", "not accessible"),
        ("TwoBodies", "another method"),
        ("PlainBody", "not virtual"),
        ("Stranger", "does not inherit"),
        ("IOpenBody", "must be final"),
        ("GivesText", ""),
        ("GivesNumber", "signature differs"),
        ("GivesLess", "result"),
        ("SourceOfText", "signature differs"),
        ("KeepsMore", ""),
        ("KeepsLess", "adds a constraint"),
        ("KeepsOthers", "adds a constraint"),
    ]);
}

#[test]
fn a_type_is_only_as_valid_as_those_that_it_needs() {
    assert_causes(&[
        ("class DropsConstraint`1<string>", "not a reference type"),
        ("class ValueByBound`2<int32, int32>", ""),
        ("WrongField", "not a reference type"),
        ("class Holder`1<class Blank>", "does not implement"),
        ("class OfStatic`1<class IStatic>", "every static method"),
    ]);
}

#[test]
fn fields_and_methods_suit_their_type() {
    assert_causes(&[
        ("OnStack", ""),
        ("valuetype OnStack[]", "on the stack"),
        ("class [mscorlib]System.Collections.Generic.List`1<valuetype OnStack>", "can be boxed"),
        ("OverPointer", "overlapped"),
        ("KeepsPointer", "on the stack"),
        ("KeepsStackValue", "on the stack"),
        ("OddPacking", "packing"),
        ("BelowAuto", "base class has none"),
        ("EnumWithMethod", "no methods"),
        ("OpenDelegate", "sealed"),
        ("IConstructed", "'.ctor'"),
        ("StaticVirtual", "static and virtual"),
        ("Locks", "synchronised"),
        ("class GenericVarArg`1<int32>", "variable arguments"),
        ("LeftToRuntime", "left to the runtime"),
    ]);
}
