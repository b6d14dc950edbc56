//! The bodies of `[UnsafeAccessor]` methods. Each passes its arguments to a member of another class, whatever the
//! access of that, or gives the address of a field.

use crate::loader::library::assembler::Assembler;
use crate::loader::{
    Assembly, Body, Field, LoadError, LoadErrorKind, Member, Method, MethodDef, Result, Signature, Type,
    TypeKind, Types, Wanted,
};
use crate::metadata::blob::Reader;
use crate::metadata::cil::OpCode::*;
use crate::metadata::flags::{ImplFlags, MethodFlags};
use crate::metadata::type_name::Name;
use crate::metadata::{AssemblyName, Token};

/// An `UnsafeAccessorKind`.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Constructor,
    Method,
    StaticMethod,
    Field,
    StaticField,
}

pub fn body(accessor: &MethodDef) -> Result<Option<Body>> {
    let is_supplied = accessor.flags.intersects(MethodFlags::PINVOKE | MethodFlags::ABSTRACT)
        || accessor.impl_flags.intersects(ImplFlags::INTERNAL_CALL | ImplFlags::RUNTIME);
    if is_supplied {
        return Ok(None);
    }
    let Some(arguments) = attribute(accessor, accessor.token, "UnsafeAccessorAttribute")? else {
        return Ok(None);
    };
    let (kind, name) =
        read_request(arguments).filter(|_| accessor.is_static()).ok_or_else(|| misused(accessor))?;
    let (declared, real) = (accessor.signature()?, real_signature(accessor)?);
    let (class, params) = match (kind, real.params.split_first()) {
        (Kind::Constructor, _) if name.is_none() && referent(real.ret).is_none() => {
            (real.ret, &real.params[..])
        }
        (Kind::Constructor, _) | (_, None) => return Err(misused(accessor)),
        (Kind::Method | Kind::Field, Some((first, _))) if first.is_value_type() => {
            return Err(misused(accessor));
        }
        (_, Some((&first, rest))) => (referent(first).unwrap_or(first), rest),
    };
    if class.def().is_none() || class == class.loader.basics().void {
        return Err(misused(accessor));
    }
    let name = name.unwrap_or(if kind == Kind::Constructor { ".ctor" } else { accessor.name });

    let (mut cil, mut copied) = (Assembler::default(), Vec::new());
    let unused = usize::from(matches!(kind, Kind::StaticMethod | Kind::StaticField));
    for (index, (&given, &wanted)) in (0u16..).zip(declared.params.iter().zip(&real.params)).skip(unused) {
        cil.with(Ldarg, &index.to_le_bytes());
        match referent(wanted) {
            _ if given == wanted => {}
            // A variable of type `object` cannot stand for one of another class, so its value goes through a local.
            Some(target) => {
                let local = (copied.len() as u16).to_le_bytes();
                cil.local(target).ops(&[LdindRef]).member(Castclass, Member::Type(target));
                cil.with(Stloc, &local).with(Ldloca, &local);
                copied.push((index, local));
            }
            None if wanted.is_reference() => _ = cil.member(Castclass, Member::Type(wanted)),
            None => {}
        }
    }
    match kind {
        Kind::Field | Kind::StaticField => {
            let ty = referent(declared.ret).filter(|_| params.is_empty()).ok_or_else(|| misused(accessor))?;
            let field = find_field(class, name, ty, kind == Kind::StaticField)?;
            cil.member(if kind == Kind::Field { Ldflda } else { Ldsflda }, Member::Field(field))
        }
        _ => {
            let (opcode, ret) = match kind {
                Kind::Constructor => (Newobj, class.loader.basics().void),
                Kind::Method if class.is_reference() => (Callvirt, real.ret),
                _ => (Call, real.ret),
            };
            let wanted =
                Signature { has_this: kind != Kind::StaticMethod, ret, params: params.into(), ..real };
            let arity = if kind == Kind::Constructor { 0 } else { accessor.arity };
            cil.member(opcode, Member::Method(find_method(class, name, &wanted, arity)?))
        }
    };
    for (index, local) in copied {
        cil.with(Ldarg, &index.to_le_bytes()).with(Ldloc, &local).ops(&[StindRef]);
    }
    Ok(Some(cil.finish(accessor)))
}

fn misused(accessor: &MethodDef) -> LoadError {
    LoadError::bad_image(format!("The signature of '{accessor}' does not suit its UnsafeAccessorAttribute."))
}

fn referent(ty: Type) -> Option<Type> {
    if let TypeKind::ByRef(target) = ty.kind { Some(target) } else { None }
}

/// The arguments of an attribute on the accessor or on one of its parameters.
fn attribute(accessor: &MethodDef, parent: Token, name: &str) -> Result<Option<Reader<'static>>> {
    const PROLOG: usize = 2;
    let value = accessor.owner.assembly.image.attribute(parent, "System.Runtime.CompilerServices", name)?;
    Ok(value.map(|value| Reader(value.get(PROLOG..).unwrap_or_default())))
}

/// The kind, and the property `Name`.
fn read_request(mut arguments: Reader<'static>) -> Option<(Kind, Option<&'static str>)> {
    let kinds = [Kind::Constructor, Kind::Method, Kind::StaticMethod, Kind::Field, Kind::StaticField];
    let kind = *kinds.get(u32::from_le_bytes(arguments.array()?) as usize)?;
    if u16::from_le_bytes(arguments.array()?) == 0 {
        return Some((kind, None));
    }
    let ([_is_property, _is_string], _its_name) = (arguments.array()?, arguments.text()?);
    Some((kind, arguments.text()?))
}

/// The signature with the types that `[UnsafeAccessorType]` names, where the accessor could only say `object`.
fn real_signature(accessor: &MethodDef) -> Result<Signature> {
    let (assembly, mut signature) = (accessor.owner.assembly, accessor.signature()?.clone());
    for row in assembly.image.params_of(accessor.token)? {
        let row = row?;
        let Some(mut arguments) = attribute(accessor, row.token, "UnsafeAccessorTypeAttribute")? else {
            continue;
        };
        let text = arguments.text().flatten().unwrap_or_default();
        let name = Name::parse(text)
            .ok_or_else(|| LoadError::type_load(format!("'{text}' is not the name of a type.")))?;
        let named = resolve(assembly, &name)?;
        let declared = match usize::from(row.sequence).checked_sub(1) {
            Some(index) => signature.params.get_mut(index).ok_or_else(|| misused(accessor))?,
            None => &mut signature.ret,
        };
        let (given, wanted) = (referent(*declared).unwrap_or(*declared), referent(named).unwrap_or(named));
        let is_pointer = |ty: Type| matches!(ty.kind, TypeKind::Pointer(_));
        let fits = match referent(*declared) {
            None if is_pointer(given) => is_pointer(named),
            Some(_) if row.sequence == 0 => false,
            _ => given == assembly.loader.basics().object && wanted.is_reference(),
        };
        if !fits {
            let message = format!("'{declared}' cannot stand for '{named}' in '{accessor}'.");
            return Err(LoadError::new(LoadErrorKind::NotSupported, message));
        }
        *declared = if referent(*declared).is_some() { wanted.by_ref()? } else { wanted };
    }
    Ok(signature)
}

/// The type of a name in `home`. The accessor's own generic parameters are `!0`, `!!0` and so on.
fn resolve(home: &'static Assembly, name: &Name<'_>) -> Result<Type> {
    let (loader, full) = (home.loader, name.path.join("+"));
    let position = |prefix: &str| full.strip_prefix(prefix)?.parse().ok();
    if let Some(kind) = position("!!").map(TypeKind::MethodVar).or(position("!").map(TypeKind::Var)) {
        return loader.intern(kind)?.with_suffixes(&name.suffixes);
    }
    let places = match name.assembly {
        Some(text) => [find_assembly(home, text)?; 2],
        None => [home, loader.core()],
    };
    let (outermost, nested) = name.path.split_first().map_or(("", &[][..]), |(first, rest)| (first, rest));
    let (namespace, simple) = outermost.rsplit_once('.').unwrap_or(("", outermost));
    let mut found =
        places.iter().find_map(|place| place.find_type(namespace, simple).transpose()).transpose()?;
    for inner in nested {
        let candidates = found.map(|outer| outer.nested_types()).transpose()?.unwrap_or_default();
        found = candidates.into_iter().find(|def| def.name == inner);
    }
    let assembly = places[0].name.name;
    let def = found.ok_or_else(|| {
        LoadError::type_load(format!("Could not load type '{full}' from assembly '{assembly}'."))
    })?;
    let args = name.args.iter().map(|arg| resolve(home, arg)).collect::<Result<Types>>()?;
    def.instantiate(&args)?.with_suffixes(&name.suffixes)
}

fn find_assembly(home: &'static Assembly, display_name: &str) -> Result<&'static Assembly> {
    let name = display_name.split(',').next().unwrap_or_default().trim();
    if name == home.name.name {
        return Ok(home);
    }
    let identity = AssemblyName { name, version: [0; 4], culture: "", key: &[], flags: 0 };
    home.loader.search_widely(Wanted { version: None, ..Wanted::from(&identity) }, Some(home))?.ok_or_else(
        || {
            LoadError::new(
                LoadErrorKind::FileNotFound,
                format!("Could not load file or assembly '{display_name}'."),
            )
            .for_lack_of(display_name.into())
        },
    )
}

/// Only the class itself is searched, and no ancestor.
fn find_field(class: Type, name: &str, ty: Type, is_static: bool) -> Result<Field> {
    let defs = class.def().map(|def| def.fields()).transpose()?.unwrap_or_default();
    let mut named = defs.iter().filter(|def| def.name == name).map(|def| Field { owner: class, def });
    let found =
        named.find(|field| field.def.is_static() == is_static && field.ty().is_ok_and(|own| own == ty));
    found.ok_or_else(|| class.missing_field(name))
}

fn find_method(class: Type, name: &str, wanted: &Signature, arity: usize) -> Result<Method> {
    let defs = class.def().map(|def| def.methods()).transpose()?.unwrap_or_default();
    let fits = |def: &MethodDef| def.signature()?.substitute(class.generics()).map(|own| own == *wanted);
    let found = defs.iter().find(|def| def.name == name && def.arity == arity && fits(def).unwrap_or(false));
    let args = (0..arity as u32).map(|index| class.loader.intern(TypeKind::MethodVar(index)));
    found.ok_or_else(|| class.missing_method(name))?.instantiate(class, &args.collect::<Result<Types>>()?)
}
