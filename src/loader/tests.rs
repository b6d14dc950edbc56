//! Properties of signatures, layouts and casts, over random types.

use proptest::collection::vec;
use proptest::prelude::*;

use super::testing::{any_type, loader, parse, seeded};
use super::{Field, Storage, Type, TypeKind};
use crate::abi::WORD;

fn encode_number(number: u32, blob: &mut Vec<u8>) {
    match number {
        0..0x80 => blob.push(number as u8),
        _ => blob.extend((0x8000 | number as u16).to_be_bytes()),
    }
}

/// Writes a type as ECMA-335 II.23.2.12 says.
fn encode(ty: Type, blob: &mut Vec<u8>) {
    match (ty.kind, ty.storage) {
        (TypeKind::Vector(element), _) => {
            blob.push(0x1d);
            encode(element, blob);
        }
        (_, Storage::Primitive(primitive)) => blob.push(primitive.element_type()),
        _ => {
            blob.extend((!ty.args().is_empty()).then_some(0x15));
            blob.push(if ty.is_reference() { 0x12 } else { 0x11 });
            encode_number(ty.def().unwrap().token.rid() << 2, blob);
            blob.extend((!ty.args().is_empty()).then_some(ty.args().len() as u8));
            ty.args().iter().for_each(|&arg| encode(arg, blob));
        }
    }
}

fn method_signature(types: &[Type]) -> Vec<u8> {
    let mut blob = vec![0, types.len() as u8 - 1];
    types.iter().for_each(|&ty| encode(ty, &mut blob));
    blob
}

fn instance_fields(owner: Type) -> Vec<Field> {
    let defs = owner.def().map_or(&[][..], |def| def.fields().unwrap());
    defs.iter().filter(|def| !def.is_static()).map(|def| Field { owner, def }).collect()
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_signature_names_the_types_it_was_written_from(texts in vec(any_type(), 1..6)) {
        let loader = loader();
        let types: Vec<_> = texts.iter().map(|text| parse(loader, text)).collect();
        let signature = loader.core().method_signature(&method_signature(&types)).unwrap();
        prop_assert_eq!((signature.ret, &signature.params[..]), (types[0], &types[1..]));
    }

    #[test]
    fn a_signature_that_is_cut_short_is_an_error(text in any_type(), cut: prop::sample::Index) {
        let loader = loader();
        let blob = method_signature(&[parse(loader, &text)]);
        prop_assert!(loader.core().method_signature(&blob[..cut.index(blob.len())]).is_err());
    }

    #[test]
    fn a_damaged_signature_is_read_without_a_panic(text in any_type(), at: prop::sample::Index, byte: u8) {
        let loader = loader();
        let ty = parse(loader, &text);
        let mut blob = method_signature(&[ty]);
        let is_intact = std::mem::replace(at.get_mut(&mut blob), byte) == byte;
        let read = loader.core().method_signature(&blob);
        prop_assert!(!is_intact || read.is_ok_and(|signature| signature.ret == ty));
    }

    #[test]
    fn fields_are_aligned_and_apart_and_references_are_listed(texts in vec(any_type(), 2..=4), is_class: bool) {
        let ty = parse(loader(), &format!("{}<{}>", if is_class { "Tuple" } else { "ValueTuple" }, texts.join(",")));
        let layout = ty.layout().unwrap();
        let mut fields: Vec<_> = instance_fields(ty).iter().map(|f| (f.offset().unwrap(), f.value_layout().unwrap())).collect();
        fields.sort_by_key(|&(offset, _)| offset);
        let (mut end, mut references) = (if is_class { WORD as u32 } else { 0 }, Vec::new());
        for (offset, value) in fields {
            prop_assert!(offset >= end && offset % value.align == 0);
            end = offset + value.size;
            references.extend(value.references.iter().map(|reference| offset + reference));
        }
        prop_assert!(end <= layout.size && (is_class || layout.size.is_multiple_of(layout.align)));
        prop_assert_eq!(&references, &layout.references);
    }

    #[test]
    fn arrays_and_enumerables_are_covariant_in_references_alone(text in any_type()) {
        let loader = loader();
        let is_reference = parse(loader, &text).is_reference();
        for (from, to) in [(format!("{text}[]"), "Object[]"), (format!("List<{text}>"), "IEnumerable<Object>")] {
            prop_assert_eq!(parse(loader, &from).is_subtype_of(parse(loader, to)).unwrap(), is_reference);
        }
    }
}
