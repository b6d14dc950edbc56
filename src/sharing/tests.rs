//! Shapes and slot tables, without a compiler.

use proptest::prelude::*;

use super::{Contexts, Detail, Heat, Need, Owner, Policy, Refusal, Slot, SlotKey};
use crate::loader::queries::may_be_equal;
use crate::loader::testing::{any_type, loader, parse, seeded};
use crate::loader::{Type, TypeKind, Types};

/// The shape of a class that knows its layouts, and what fills its holes. One that is not shared is its own shape.
fn shape(policy: Policy, ty: Type) -> (Type, Types) {
    match policy.shape_knowing(Owner::Class(ty), |_| Detail::Layout).unwrap() {
        Some(Owner::Class(shape)) => (shape, Owner::Class(ty).fillers()),
        _ => (ty, Types::new()),
    }
}

#[test]
fn instantiations_share_code_when_their_shapes_match() {
    use Policy::*;
    let loader = loader();
    for (policy, a, b, shared) in [
        (Off, "List<String>", "List<Object>", false),
        (Reference, "List<String>", "List<int32[]>", true),
        (Reference, "Dictionary<int32, String>", "Dictionary<int32, Object>", false),
        (Partial, "Dictionary<int32, String>", "Dictionary<int32, Object>", true),
        (Partial, "Dictionary<int32, String>", "Dictionary<String, int32>", false),
        (Partial, "List<ValueTuple<int32, String>>", "List<ValueTuple<int32, Type>>", true),
        (Partial, "List<int32>", "List<uint32>", false),
        (Layout, "List<int32>", "List<uint32>", true),
        (Layout, "List<bool>", "List<uint8>", true),
        (Layout, "List<int32>", "List<AttributeTargets>", true),
        (Layout, "List<ValueTuple<int32, String>>", "List<KeyValuePair<uint32, Type>>", true),
        (Layout, "List<int32>", "List<float32>", false), // travels in another kind of register
        (Layout, "List<int8>", "List<uint8>", false),    // is widened otherwise
        (Layout, "List<ValueTuple<nint, String>>", "List<ValueTuple<String, nint>>", false),
        (Layout, "List<Nullable<int32>>", "List<ValueTuple<bool, int32>>", false), // boxes otherwise
    ] {
        let same = shape(policy, parse(loader, a)).0 == shape(policy, parse(loader, b)).0;
        assert_eq!(same, shared, "{a} and {b} under {policy:?}");
    }
}

#[test]
fn a_table_grows_and_keeps_its_slots() {
    let loader = loader();
    let (contexts, ty) = (Contexts::new(loader, Policy::Partial, true), parse(loader, "List<String>"));
    let context = contexts.context(Owner::Class(ty)).unwrap().unwrap();
    let layout = contexts.layout(Owner::Class(shape(Policy::Partial, ty).0)).unwrap();
    let (mut open, mut exact) = (loader.intern(TypeKind::Hole(0)).unwrap(), loader.basics().string);
    for number in 1..20 {
        (open, exact) = (open.vector().unwrap(), exact.vector().unwrap());
        let (slot, table) = (layout.slot(SlotKey::VTable(open)).unwrap(), context.table_address());
        assert_eq!((context.peek(slot), context.key(slot).unwrap()), (None, SlotKey::VTable(exact)));
        contexts.fill(context, slot, number).unwrap();
        assert_ne!(context.table_address(), table);
        assert!((1..=number).all(|earlier| context.peek(Slot(earlier as u32)) == Some(earlier)));
    }
}

#[test]
fn each_refusal_tells_a_shape_more_about_one_type_argument() {
    let loader = loader();
    let contexts = Contexts::new(loader, Policy::Layout, false);
    let method = parse(loader, "Dictionary<int32, String>").method("Add", 2).unwrap();
    let planned = |heat| contexts.plan(method, heat).unwrap().code.unwrap();
    let arguments =
        |heat| planned(heat).owner.args().iter().map(Type::to_string).collect::<Vec<_>>().join(" ");
    assert_eq!([Heat::Cold, Heat::Hot].map(arguments), ["$0:any $1:any", "$0:int32 $1"]);
    for (heat, hole, need, cold, hot) in [
        (Heat::Cold, 0, Need::Layout, "$0:int32 $1:any", "$0:int32 $1"),
        (Heat::Cold, 1, Need::Layout, "$0:int32 $1", "$0:int32 $1"),
        (Heat::Hot, 0, Need::Call, "$0:int32 $1", "System.Int32 $1"),
        (Heat::Cold, 0, Need::Cast, "System.Int32 $1", "System.Int32 $1"),
    ] {
        contexts.refuse(planned(heat), heat, Refusal { hole, need, within: method.def, offset: None });
        assert_eq!([Heat::Cold, Heat::Hot].map(arguments), [cold, hot], "after {need:?}");
    }
}

#[test]
fn a_key_has_one_slot_whatever_its_holes_know() {
    let loader = loader();
    let contexts = Contexts::new(loader, Policy::Layout, false);
    let slots = ["List<String>", "List<int32>", "List<float64>"].map(|name| {
        let shape = shape(Policy::Layout, parse(loader, name)).0;
        contexts.layout(Owner::Class(shape)).unwrap().slot(SlotKey::VTable(shape)).unwrap()
    });
    assert_eq!(slots, [Slot(1); 3]);
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_shape_is_its_instantiation_with_holes(a in any_type(), b in any_type()) {
        let ty = parse(loader(), &format!("Tuple<{a},{b}>"));
        for policy in [Policy::Off, Policy::Reference, Policy::Partial, Policy::Layout] {
            let (shaped, fillers) = shape(policy, ty);
            prop_assert_eq!(shaped.substitute(&fillers[..]).unwrap(), ty);
            prop_assert_eq!(shape(policy, shaped).0, shaped);
        }
    }

    #[test]
    fn a_shape_has_the_layout_of_its_instantiations(a in any_type(), b in any_type()) {
        let ty = parse(loader(), &format!("ValueTuple<{a},{b}>"));
        for policy in [Policy::Partial, Policy::Layout] {
            let shape = shape(policy, ty).0;
            prop_assert_eq!(&ty.layout().unwrap().offsets, &shape.layout().unwrap().offsets);
            prop_assert!(ty.layout_class() == shape.layout_class());
        }
    }

    #[test]
    fn one_context_serves_a_shape_whatever_it_knows(a in any_type(), b in any_type(), details in [0..3usize, 0..3]) {
        let method = parse(loader(), &format!("Dictionary<{a},{b}>")).method("Add", 2).unwrap();
        let detail = |at: u32| [Detail::Nothing, Detail::Layout, Detail::Value][details[at as usize]];
        let shape = Policy::Layout.code_of(method, detail).unwrap().unwrap_or(method);
        prop_assert_eq!(shape.substitute(&Owner::of(method).fillers()[..]).unwrap(), method);
        let [exact, shaped] = [method, shape].map(|method| Policy::Layout.shape(Owner::of(method)).unwrap());
        prop_assert_eq!(exact, shaped);
    }

    #[test]
    fn a_type_may_equal_itself_whatever_its_holes_know(a in any_type()) {
        let ty = parse(loader(), &format!("ValueTuple<{a},int32>"));
        let Some(Owner::Class(vague)) = Policy::Layout.shape(Owner::Class(ty)).unwrap() else { panic!() };
        let hole = ty.loader.intern(TypeKind::ValueHole(2, ty.layout_class().unwrap())).unwrap();
        prop_assert!(vague.lacks_layout());
        prop_assert!([ty, shape(Policy::Layout, ty).0, hole].into_iter().all(|other| may_be_equal(vague, other)));
    }

    #[test]
    fn any_references_may_fill_the_holes_of_a_shape(a in any_type(), filler in any_type()) {
        let loader = loader();
        let (shaped, fillers) = shape(Policy::Partial, parse(loader, &format!("List<{a}>")));
        let others = vec![parse(loader, &format!("{filler}[]")); fillers.len()];
        prop_assert_eq!(shape(Policy::Partial, shaped.substitute(&others[..]).unwrap()).0, shaped);
    }
}
