//! Types for tests, from the built-in core: named in text, or made at random.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::{Library, Loader, Primitive, Type, Types};
use crate::abi::Arena;

/// A loader of its own, which is never freed.
pub fn loader() -> &'static Loader {
    Loader::new(Arena::leaked(), Library::Builtin, 0).unwrap()
}

/// The same cases in every run.
pub fn seeded() -> ProptestConfig {
    ProptestConfig { rng_seed: RngSeed::Fixed(335), failure_persistence: None, ..ProptestConfig::default() }
}

/// A type in the syntax of C#, such as `List<ValueTuple<int32, String>>[]`. Primitives have their CIL names.
pub fn parse(loader: &'static Loader, text: &str) -> Type {
    let text = text.trim();
    if let Some(element) = text.strip_suffix("[]") {
        return parse(loader, element).vector().unwrap();
    } else if let Some(&primitive) = Primitive::ALL.iter().find(|primitive| primitive.keyword() == text) {
        return loader.basics().primitive(primitive);
    }
    let (name, list) = text.strip_suffix('>').and_then(|text| text.split_once('<')).unwrap_or((text, ""));
    let mut depth = 0;
    let is_separator = |c| {
        depth += i32::from(c == '<') - i32::from(c == '>');
        c == ',' && depth == 0
    };
    let args: Types =
        list.split(is_separator).filter(|arg| !arg.is_empty()).map(|arg| parse(loader, arg)).collect();
    let name = if args.is_empty() { name.to_owned() } else { format!("{name}`{}", args.len()) };
    let def = ["System", "System.Collections.Generic"]
        .iter()
        .find_map(|space| loader.core().find_type(space, &name).unwrap());
    def.unwrap().instantiate(&args).unwrap()
}

/// The text of a random closed type.
pub fn any_type() -> impl Strategy<Value = String> {
    let names = Primitive::ALL
        .iter()
        .map(|primitive| primitive.keyword())
        .chain(["String", "Object", "Type"].repeat(3));
    let leaf = proptest::sample::select(names.collect::<Vec<_>>()).prop_map(str::to_owned);
    leaf.prop_recursive(4, 24, 4, |inner| {
        let generic = |name: &'static str, arity: std::ops::RangeInclusive<usize>| {
            proptest::collection::vec(inner.clone(), arity)
                .prop_map(move |args| format!("{name}<{}>", args.join(",")))
        };
        prop_oneof![
            3 => generic("ValueTuple", 2..=4),
            1 => generic("Tuple", 2..=4),
            1 => generic("List", 1..=1),
            1 => inner.clone().prop_map(|element| element + "[]"),
        ]
    })
}
