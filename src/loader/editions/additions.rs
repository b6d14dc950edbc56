//! The types and members that editions have added, for whoever looks for one by name. Reflection lists only the types.

use hashbrown::HashMap;
use parking_lot::RwLock;

use super::prints::own_member;
use crate::loader::{Assembly, Field, Loader, Member, MethodDef, Result, Scope, Type, TypeDef};

#[derive(Default)]
pub(in crate::loader) struct Additions(pub(super) RwLock<Tables>);

#[derive(Default)]
pub(super) struct Tables {
    /// All the types of an assembly's last build, but the class of the global functions.
    pub types: HashMap<&'static Assembly, Vec<&'static TypeDef>>,
    pub nested: HashMap<&'static TypeDef, Vec<&'static TypeDef>>,
    /// All the methods that a type has in the last build that has the type.
    pub methods: HashMap<&'static TypeDef, Vec<&'static MethodDef>>,
    /// The classes that hold the static fields which a type has gained.
    pub annexes: HashMap<&'static TypeDef, Vec<&'static TypeDef>>,
}

impl Loader {
    fn added<T: Clone>(&self, find: impl FnOnce(&Tables) -> Option<&Vec<T>>) -> Vec<T> {
        if self.editing().reloads {
            find(&self.additions.0.read()).cloned().unwrap_or_default()
        } else {
            Vec::new()
        }
    }
}

impl Assembly {
    /// The assembly that this is an edition of, or else itself.
    pub fn primary(&self) -> &Assembly {
        self.original.unwrap_or(self)
    }

    /// The types of its last build, or none if it has not been reloaded.
    pub fn reloaded_types(&self) -> Vec<&'static TypeDef> {
        self.loader.added(|tables| tables.types.get(self.primary()))
    }

    pub(in crate::loader) fn added_type(&self, namespace: &str, name: &str) -> Option<&'static TypeDef> {
        let is_meant =
            |def: &&TypeDef| (def.namespace, def.name) == (namespace, name) && def.nesting().count() == 1;
        self.reloaded_types().into_iter().find(is_meant)
    }

    /// In an edition, what a reference to a member of one of its own types means. The definition may have another name.
    pub(in crate::loader) fn bound_member(&'static self, row: u32, parent: Type) -> Result<Option<Member>> {
        let token = if self.original.is_some() { own_member(&self.image, row)? } else { None };
        Ok(match token.map(|token| self.member(token)).transpose()? {
            Some(Member::Method(method)) => Some(Member::Method(method.def.on(parent)?)),
            Some(Member::Field(Field { def, .. })) => {
                Some(Member::Field(Field { owner: def.owner.instantiate(parent.args())?, def }))
            }
            _ => None,
        })
    }
}

impl TypeDef {
    pub(in crate::loader) fn added_types(&self) -> Vec<&'static TypeDef> {
        self.loader().added(|tables| tables.nested.get(self))
    }

    /// Its methods in the last build, or none if it has not been reloaded.
    pub(in crate::loader) fn reloaded_methods(&self) -> Vec<&'static MethodDef> {
        self.loader().added(|tables| tables.methods.get(self))
    }

    /// Its methods in the last build.
    pub fn all_methods(&'static self) -> Result<Vec<&'static MethodDef>> {
        let reloaded = self.reloaded_methods();
        Ok(if reloaded.is_empty() { self.methods()?.iter().collect() } else { reloaded })
    }
}

impl Type {
    /// The fields that this very type declares, and the static ones that it has gained.
    pub fn own_fields(self) -> Result<impl Iterator<Item = Field>> {
        let (mut declared, mut added) = (&[][..], Vec::new());
        if let Some(def) = self.def() {
            declared = def.fields()?;
            for annex in self.loader.added(|tables| tables.annexes.get(def)) {
                let owner = annex.instantiate(self.args())?;
                added.extend(annex.fields()?.iter().map(|def| Field { owner, def }));
            }
        }
        Ok(declared.iter().map(move |def| Field { owner: self, def }).chain(added))
    }
}
