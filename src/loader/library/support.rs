//! The support assembly: what programs built for current .NET need beyond the class library.
//!
//! Only their references see it, and they see it first. Its types are found by name. Its methods are static, and
//! are grafted onto the library types that its [`Additions`] name: each becomes a method of that type with the same
//! body, so no later layer knows the difference. The type does not list it, so neither does reflection.

use hashbrown::HashMap;
use once_cell::sync::OnceCell;
use parking_lot::Mutex;

use crate::loader::{
    Assembly, LoadError, Loader, Method, MethodDef, Origin, Result, Signature, Type, TypeDef,
};
use crate::metadata::{Bytes, Image, TableId};

/// A library's support assembly, and what is grafted from it.
#[derive(Clone, Copy)]
pub struct Additions {
    pub image: &'static [u8],
    /// That of the classes in the support assembly.
    pub namespace: &'static str,
    /// A library type's namespace and name, and the class that has more methods and nested types for it. A nested
    /// type is named `Outer+Inner`.
    pub classes: &'static [(&'static str, &'static str, &'static str)],
}

#[derive(Default)]
pub(in crate::loader) struct Support {
    assembly: OnceCell<&'static Assembly>,
    /// By the source of each, and whether it became an instance method.
    grafts: Mutex<HashMap<(&'static MethodDef, bool), &'static MethodDef>>,
}

/// Whether an assembly was built for .NET Core 2 or later. .NET Standard 1.x has versions of System.Runtime too.
pub(in crate::loader) fn targets_current_dotnet(image: &Image<'_>) -> bool {
    let mut references = (1..=image.row_count(TableId::AssemblyRef)).flat_map(|row| image.reference(row));
    references.any(|reference| reference.name == "System.Runtime" && reference.version >= [4, 2, 0, 0])
}

impl Loader {
    /// The support assembly, which is loaded at its first use.
    pub fn support(&'static self) -> Result<&'static Assembly> {
        let missing = || LoadError::bad_image("The class library has no support assembly.");
        let image = self.library.additions.ok_or_else(missing)?.image;
        self.support
            .assembly
            .get_or_try_init(|| self.load_bytes_as(Bytes::Embedded(image), Origin::Support))
            .copied()
    }
}

impl Assembly {
    /// The type that this assembly gets in place of one of `assembly`.
    pub(in crate::loader) fn added_type(
        &self,
        assembly: &str,
        namespace: &str,
        name: &str,
    ) -> Result<Option<&'static TypeDef>> {
        if self.sees_support && (self.loader.library.is_framework)(assembly) {
            self.loader.support()?.defined_type(namespace, name)
        } else {
            Ok(None)
        }
    }

    /// The class that has this assembly's additions to `def`.
    pub(in crate::loader) fn additions_to(&self, def: &TypeDef) -> Result<Option<&'static TypeDef>> {
        if !self.sees_support || !def.assembly.is_library {
            return Ok(None);
        }
        let Some(additions) = self.loader.library.additions else { return Ok(None) };
        let row = additions.classes.iter().find(|&&(namespace, name, _)| {
            name.rsplit('+').eq(def.nesting().map(|def| def.name))
                && def.nesting().last().is_some_and(|outermost| outermost.namespace == namespace)
        });
        row.map(|(.., class)| self.loader.support()?.require_type(additions.namespace, class)).transpose()
    }

    /// The added method of `parent` that a reference in this assembly means.
    pub(in crate::loader) fn added_method(
        &self,
        parent: Type,
        name: &'static str,
        arity: usize,
        wanted: &Signature,
    ) -> Result<Option<Method>> {
        let Some(def) = parent.def() else { return Ok(None) };
        let Some(class) = self.additions_to(def)?.filter(|class| class.arity == def.arity) else {
            return Ok(None);
        };
        let mut as_static = Signature { has_this: false, ..wanted.clone() };
        if wanted.has_this {
            let this = def.as_seen_inside()?;
            as_static.params.insert(0, if this.is_value_type() { this.by_ref()? } else { this });
        }
        let own_name = if name == ".ctor" { "Constructor" } else { name };
        let Some(source) = class.methods()?.iter().find(|method| {
            (method.name, method.arity) == (own_name, arity)
                && method.flags.is_public()
                && method.signature().is_ok_and(|own| *own == as_static)
        }) else {
            return Ok(None);
        };
        let graft = source.graft(def, name, wanted)?;
        let graft = *self.loader.support.grafts.lock().entry((source, wanted.has_this)).or_insert(graft);
        graft.on(parent).map(Some)
    }
}
