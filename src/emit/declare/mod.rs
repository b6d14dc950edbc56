//! Declaring: the specs are written as an assembly whose methods await their bodies, and that is loaded.
//!
//! So the loader, reflection and other assemblies see declared classes as they see any other. An assembly that
//! fails a check is never listed among the loaded ones.

mod rows;
mod signatures;
mod writer;

use hashbrown::HashSet;
use rows::FIRST_CLASS;
use writer::{Writer, within};

use super::spec::{AssemblySpec, ClassKind, ClassSpec, MethodKind, MethodSpec};
use super::{replace, require};
use crate::api::convert::can_be_object;
use crate::api::link::{Call, Step};
use crate::api::{Assembly, Method, Result, Runtime};
use crate::loader::{self, GenericParam, Storage, Type, TypeDef};
use crate::metadata::Bytes;

/// The name of the assembly, and of the class, that holds a method which was declared alone.
const HOLDER: &str = "Emitted";

impl Runtime {
    /// Makes the types and methods that `spec` describes. Each method then awaits its body from a
    /// [`Builder`](super::Builder), and until then a call of it throws a `MissingMethodException`.
    pub fn declare(&self, spec: &AssemblySpec) -> Result<Assembly> {
        self.enter(|call| Ok(Assembly::new(call, load(call, spec)?)))
    }

    /// Declares one static method, in a class of its own.
    pub fn declare_method(&self, method: MethodSpec) -> Result<Method> {
        self.enter(|call| {
            require!(
                method.kind == MethodKind::Static,
                "'{}' is not static, and so needs a class.",
                method.name
            );
            let spec = AssemblySpec::new(HOLDER).class(ClassSpec::new(HOLDER).method(method));
            let def = load(call, &spec)?.method_def(1)?;
            Ok(Method(call.link(def.on(def.owner.as_type()?)?)))
        })
    }
}

fn load(call: Call<'_>, spec: &AssemblySpec) -> Step<&'static loader::Assembly> {
    let Writer { image, references, .. } = Writer::write(call, spec)?;
    call.loader().load_prepared(Bytes::Owned(image.finish().into()), |assembly| {
        references.into_iter().try_for_each(|(def, token)| assembly.bind_reference(token.rid(), def))?;
        for (class, row) in spec.classes.iter().zip(FIRST_CLASS..) {
            let def = assembly.type_def(row)?;
            within(&class.name, check_class(call, class, def))?;
            for (_, def) in class.methods.iter().zip(def.methods()?).filter(|(spec, _)| spec.is_replaceable) {
                replace::make_replaceable(call, def)?;
            }
        }
        Ok(())
    })
}

fn check_class(call: Call<'_>, spec: &ClassSpec, def: &'static TypeDef) -> Step<()> {
    let (ty, basics) = (def.as_type()?, call.loader().basics());
    let special = [basics.value_type, basics.array, basics.delegate];
    if let Some(base) = ty.ancestors()?.iter().find(|base| special.contains(base)) {
        require!(spec.kind == ClassKind::Struct, "no class extends '{base}'");
    }
    check_constraints(def.params()?)?;
    for field in def.fields()? {
        require!(can_be_object(field.ty()?), "the field '{}' cannot hold a '{}'", field.name, field.ty()?);
    }
    let mut seen = HashSet::new();
    for method in def.methods()? {
        let (name, signature) = (method.name, method.signature()?);
        require!(
            seen.insert((name, method.arity, &signature.params)),
            "'{name}{signature}' is declared twice"
        );
        require!(signature.ret.storage != Storage::ByRef, "'{name}' cannot return an address");
        check_constraints(method.params()?)?;
    }
    def.listed_interfaces()?.iter().try_for_each(|&listed| check_interface(listed))?;
    call.thread.vm.vtable(ty)?;
    if ty.is_abstract() { Ok(()) } else { check_implementations(ty) }
}

fn check_interface(ty: Type) -> Step<()> {
    require!(ty.is_interface(), "'{ty}' is no interface");
    Ok(())
}

fn check_constraints(params: &[GenericParam]) -> Step<()> {
    params.iter().try_for_each(|param| param.constraints()?.iter().copied().try_for_each(check_interface))
}

fn check_implementations(ty: Type) -> Step<()> {
    for &interface in ty.interfaces()? {
        let defs = interface.def().map(TypeDef::methods).transpose()?.unwrap_or_default();
        for def in defs.iter().filter(|def| def.is_abstract() && def.is_overridable()) {
            let own = ty.resolve_virtual(def.on(interface)?)?;
            require!(own.is_some_and(|own| !own.def.is_abstract()), "no virtual method implements '{def}'");
        }
    }
    Ok(())
}
