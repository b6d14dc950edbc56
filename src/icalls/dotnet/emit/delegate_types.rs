//! The delegate type of an expression tree that no `Func` or `Action` fits.
//!
//! It is an instantiation of a generic delegate in an image of its own, so the image names no type of the program.

use crate::icalls::common::reflection::error::Result;
use crate::icalls::dotnet::emit::assemblies::empty_image;
use crate::loader::{Storage, Type, TypeKind};
use crate::metadata::writer::compress;
use crate::metadata::{AssemblyName, Bytes, TableId};
use crate::vm::{Array, Fault, Object, Thread};

const NAME: &str = "Delegate";
const HAS_THIS: u8 = 0x20;

/// `types` has the parameters, and then the result.
pub fn make<'t>(thread: &'t Thread, types: Array<'t>) -> Result<Object<'t>> {
    let types = types.iter::<Option<Object>>().flatten().map(|ty| thread.type_of(ty));
    let types = types.collect::<crate::vm::Result<Vec<_>>>()?;
    let (result, params) = types.split_last().ok_or_else(|| thread.fault(Fault::Argument))?;
    let (mut signature, mut arguments) = (vec![HAS_THIS], Vec::new());
    compress(&mut signature, params.len());
    for &ty in [result].into_iter().chain(params) {
        write_type(&mut signature, ty, &mut arguments);
    }
    let loader = thread.vm.loader;
    let assembly = loader.load_dynamic(None, image(loader.core().name.name, &signature, arguments.len()))?;
    let generic = assembly.require_type("", NAME)?;
    let ty = if arguments.is_empty() { generic.as_type() } else { generic.instantiate(&arguments) };
    Ok(thread.type_object(ty?)?)
}

/// Writes a type (ECMA-335 II.23.2.12), with a new type parameter for the part that can be an argument.
fn write_type(signature: &mut Vec<u8>, ty: Type, arguments: &mut Vec<Type>) {
    const VOID: u8 = 0x01;
    const POINTER: u8 = 0x0f;
    const BY_REF: u8 = 0x10;
    const VARIABLE: u8 = 0x13;
    match ty.kind {
        TypeKind::Pointer(target) | TypeKind::ByRef(target) => {
            signature.push(if ty.storage == Storage::ByRef { BY_REF } else { POINTER });
            write_type(signature, target, arguments);
        }
        _ if ty.storage == Storage::Void => signature.push(VOID),
        _ => {
            signature.push(VARIABLE);
            compress(signature, arguments.len());
            arguments.push(ty);
        }
    }
}

fn image(core: &str, signature: &[u8], arity: usize) -> Bytes {
    const PUBLIC_SEALED: u32 = 0x101;
    const BY_RUNTIME: u32 = 3;
    const PUBLIC_CONSTRUCTOR: u32 = 0x1886;
    const PUBLIC_VIRTUAL: u32 = 0x1c6;
    const ALLOWS_REF_STRUCT: u32 = 0x20;
    /// `void (object, nint)`
    const CONSTRUCTOR: &[u8] = &[HAS_THIS, 2, 0x01, 0x1c, 0x18];
    let mut image =
        empty_image(AssemblyName { name: "Snippets", version: [0; 4], culture: "", key: &[], flags: 0 }, 0);
    let [core, system, base, name] =
        [core, "System", "MulticastDelegate", NAME].map(|text| image.string(text));
    let core = image.row(TableId::AssemblyRef, &[0, 0, 0, 0, 0, 0, core, 0, 0]);
    let base = image.row(TableId::TypeRef, &[core.0, base, system]);
    let class = image.row(TableId::TypeDef, &[PUBLIC_SEALED, name, 0, base.0, 1, 1]);
    for (flags, name, signature) in
        [(PUBLIC_CONSTRUCTOR, ".ctor", CONSTRUCTOR), (PUBLIC_VIRTUAL, "Invoke", signature)]
    {
        let (name, signature) = (image.string(name), image.blob(signature));
        image.row(TableId::MethodDef, &[0, BY_RUNTIME, flags, name, signature, 1]);
    }
    for index in 0..arity as u32 {
        let name = image.string(&format!("T{index}"));
        image.row(TableId::GenericParam, &[index, ALLOWS_REF_STRUCT, class.0, name]);
    }
    Bytes::Owned(image.finish().into())
}
