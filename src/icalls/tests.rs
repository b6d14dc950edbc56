//! Checks the Rust types of every binding against the signature that a class library gives it.

use hashbrown::HashSet;

use super::binding;
use super::mono::ROOM;
use crate::abi::{Arena, WORD};
use crate::loader::{Assembly, Library, Loader, Method, Primitive, Storage, Type, TypeKind};
use crate::metadata::TableId;
use crate::metadata::flags::{ImplFlags, MethodFlags};
use crate::vm::glue::Kind;

/// Names a further class library to check: the folder of Mono 6.12's, which a few bindings are for.
const OTHER_LIBRARY: &str = "RGCTX_OTHER_LIBRARY";

fn internal_calls(library: Library) -> Vec<Method> {
    let loader = Loader::new(Arena::leaked(), library, 0)
        .expect("the tests need Mono's class library: install the Debian package mono-devel");
    let assemblies = ["mscorlib", "System", "System.Core", "System.Configuration"]
        .map(|name| loader.find_assembly(name).unwrap());
    let methods = |assembly: &'static Assembly| {
        (1..=assembly.image.row_count(TableId::MethodDef)).map(|row| assembly.method_def(row).unwrap())
    };
    let calls = assemblies.into_iter().flatten().flat_map(methods);
    let calls = calls.filter(|def| {
        def.impl_flags.contains(ImplFlags::INTERNAL_CALL) || def.flags.contains(MethodFlags::PINVOKE)
    });
    calls.map(|def| def.on(def.owner.as_type().unwrap()).unwrap()).collect()
}

/// Whether a cell that is passed for `ty` can be read as `kind`.
fn fits(kind: Kind, ty: Type) -> bool {
    let layout = || ty.value_layout().unwrap();
    match (kind, ty.storage, ty.kind) {
        (Kind::Void, storage, _) => storage == Storage::Void,
        (Kind::ByRef(0), _, TypeKind::ByRef(_) | TypeKind::Pointer(_)) => true,
        (Kind::ByRef(size), _, TypeKind::ByRef(target) | TypeKind::Pointer(target)) => {
            target.storage == Storage::Void || target.size().unwrap() as usize == size
        }
        (kind, Storage::Struct, _) => match (layout().scalars.as_deref(), kind) {
            (Some([only]), Kind::Object | Kind::String | Kind::Array) => only.storage == Storage::Reference,
            (Some([only]), _) => {
                matches!(only.storage, Storage::Primitive(inner) if fits(kind, ty.loader.basics().primitive(inner)))
            }
            (_, Kind::ByRef(size)) => size == 0 || size == layout().size as usize,
            _ => false,
        },
        (Kind::Word | Kind::ByRef(_), storage, _) => {
            matches!(storage, Storage::Primitive(Primitive::I | Primitive::U) | Storage::ByRef)
        }
        (Kind::Float(size), Storage::Primitive(float @ (Primitive::R4 | Primitive::R8)), _) => {
            float.size() as usize == size
        }
        (Kind::Integer(size), Storage::Primitive(integer), _) => {
            !matches!(integer, Primitive::R4 | Primitive::R8 | Primitive::I | Primitive::U)
                && integer.size() as usize == size
        }
        (Kind::Object, storage, _) => storage == Storage::Reference,
        (Kind::String, ..) => ty == ty.loader.basics().string,
        (Kind::Array, ..) => ty.array_element().is_some() || ty == ty.loader.basics().array,
        _ => false,
    }
}

pub fn is_right(kinds: &[Kind], method: Method) -> bool {
    let signature = method.signature().unwrap();
    let mut types: Vec<_> = signature.has_this.then(|| method.this_type().unwrap()).into_iter().collect();
    types.extend(&signature.params);
    let ret = signature.ret;
    let is_buffered = ret.storage == Storage::Struct
        && ret.layout().unwrap().scalars.as_ref().is_none_or(|all| all.len() != 1);
    types.extend(is_buffered.then(|| ret.by_ref().unwrap()));
    // A result may be of a narrower class than the signature says.
    let returns = fits(kinds[0], if is_buffered { ret.loader.basics().void } else { ret })
        || matches!(kinds[0], Kind::String | Kind::Array) && ret.is_reference();
    // A function need not take the last arguments.
    returns
        && kinds.len() - 1 <= types.len()
        && kinds[1..].iter().zip(types).all(|(&kind, ty)| fits(kind, ty))
}

#[test]
fn every_binding_has_the_signature_of_a_method_of_the_library() {
    const { assert!(size_of::<Option<Type>>() == WORD) };
    let other = std::env::var_os(OTHER_LIBRARY).map(|folder| Library::Directory(folder.into()));
    let has_every_library = other.is_some();
    let libraries = [Library::Builtin, Library::Directory("/usr/lib/mono/4.5".into())];
    let (mut used, mut wrong) = (HashSet::new(), Vec::new());
    for method in libraries.into_iter().chain(other).flat_map(internal_calls) {
        let Some(binding) = binding::find(ROOM.tables, method).unwrap() else { continue };
        used.insert(std::ptr::from_ref(binding));
        if !is_right((binding.kinds)(), method) {
            wrong.push(format!(
                "{method}{} is bound as {:?}",
                method.signature().unwrap(),
                (binding.kinds)()
            ));
        }
    }
    for class in ROOM.tables.iter().copied().flatten() {
        for binding in class.bindings.iter().filter(|&binding| !used.contains(&std::ptr::from_ref(binding))) {
            // What Mono 6.12 has renamed ends so.
            if has_every_library || !["_icall(", "_native("].iter().any(|end| binding.signature.contains(end))
            {
                wrong.push(format!("{}.{} is no internal call", class.name, binding.signature));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
