//! `System.Reflection.Emit` without `TypeBuilder`, and the parts of the library that are made to do without it.

pub mod assemblies;
mod delegate_types;
pub mod dynamic_methods;
mod operands;
mod serializers;
mod signatures;

use crate::jit::Native;
use crate::loader::Method;
use crate::vm::glue::helper;

/// What implements a method, if it is one of those beyond the core that would use `TypeBuilder`.
pub fn implementation(method: Method) -> Option<Native> {
    let class = Some(method.def.owner).filter(|class| class.assembly.is_library)?;
    Some(Native::Direct(match (class.name, method.def.name) {
        ("DelegateHelpers", "MakeNewCustomDelegate") => helper!(delegate_types::make),
        ("CodeGenerator", "CreateAssemblyBuilder") => helper!(serializers::new_builder),
        ("TempAssembly", "GetTypeFromAssembly") => helper!(serializers::generated_class),
        _ => return None,
    }))
}
