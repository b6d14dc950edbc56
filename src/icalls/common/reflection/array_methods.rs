//! The constructors and accessors that an array type has without metadata (ECMA-335 II.14.2).
//!
//! The compiler expands a call of one in place, so only reflection needs them as methods.

use super::caches::record;
use super::error::Result;
use crate::loader::{
    ArrayMethod, Body, Convention, Member, Method, MethodDef, Operand, Operands, Primitive, Signature, Type,
    TypeKind,
};
use crate::vm::Thread;

struct Declared(Vec<Method>);

/// None, unless the type is an array.
pub fn of(thread: &Thread, array: Type) -> Result<&'static [Method]> {
    let Some(element) = array.array_element() else { return Ok(&[]) };
    let declared = record(thread, array.address(), || {
        let (rank, arities) = match array.kind {
            TypeKind::Array(_, rank) => (rank as usize, vec![rank as usize, 2 * rank as usize]),
            _ => {
                let vectors = std::iter::successors(Some(array), |ty| ty.array_element());
                (1, (1..=vectors.take_while(|ty| matches!(ty.kind, TypeKind::Vector(_))).count()).collect())
            }
        };
        let void = array.loader.basics().void;
        let constructors = arities.into_iter().map(|count| (".ctor", count, None, void));
        let accessors = [
            ("Get", rank, None, element),
            ("Address", rank, None, element.by_ref()?),
            ("Set", rank, Some(element), void),
        ];
        let methods = constructors
            .chain(accessors)
            .map(|(name, count, value, ret)| make(array, name, count, value, ret));
        methods.collect::<Result<_>>().map(Declared)
    })?;
    Ok(&declared.0)
}

/// A method that takes `count` integers and then perhaps a value.
fn make(array: Type, name: &str, count: usize, value: Option<Type>, ret: Type) -> Result<Method> {
    const LDARG_S: u8 = 0x0e;
    const CALL: u8 = 0x28;
    const RET: u8 = 0x2a;
    let loader = array.loader;
    let params = std::iter::repeat_n(loader.basics().primitive(Primitive::I4), count).chain(value).collect();
    let signature = Signature { convention: Convention::Managed, has_this: true, ret, params };
    let (mut code, mut operands) = (Vec::new(), Operands(Vec::new()));
    // A constructor has nothing to do to an array that exists.
    if let Some(accessor) = ArrayMethod::named(name, count).filter(|_| name != ".ctor") {
        code.extend((0..=signature.params.len() as u8).flat_map(|index| [LDARG_S, index]));
        code.push(CALL);
        code.extend(operands.add(Operand::Member(Member::ArrayMethod(array, accessor))).0.to_le_bytes());
    }
    code.push(RET);
    let (code, scope) = (loader.arena.slice(&code), loader.arena.alloc(operands));
    Ok(MethodDef::synthesize_on_array(
        array,
        name,
        signature,
        Body { code, locals: Vec::new(), clauses: Vec::new(), scope },
    )?)
}

/// What a token for `method` means to the compiler.
pub fn as_member(method: Method) -> Result<Member> {
    let count = method.signature()?.params.len();
    let expanded = method.owner.array_element().and_then(|_| ArrayMethod::named(method.def.name, count));
    Ok(expanded.map_or(Member::Method(method), |expanded| Member::ArrayMethod(method.owner, expanded)))
}

/// The method of an array type that the compiler knows as `expanded`.
pub fn from_member(thread: &Thread, array: Type, expanded: ArrayMethod) -> Result<Option<Method>> {
    for &method in of(thread, array)? {
        if ArrayMethod::named(method.def.name, method.signature()?.params.len()) == Some(expanded) {
            return Ok(Some(method));
        }
    }
    Ok(None)
}
