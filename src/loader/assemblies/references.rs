//! Finds types by name, and follows the references and forwarders that lead to other assemblies.

use std::sync::atomic::Ordering::Relaxed;

use hashbrown::HashMap;

use super::assembly::Link;
use crate::loader::{Assembly, LoadError, LoadErrorKind, Notice, Result, TypeDef, Wanted};
use crate::metadata::{TableId, Token, TypeRefRow};

/// How long a chain of type forwarders or enclosing types may be. A longer one is a cycle.
const MAX_HOPS: u32 = 64;

impl Assembly {
    fn link(&self, row: u32) -> Result<&Link> {
        let link = self.links.get((row as usize).wrapping_sub(1));
        link.ok_or_else(|| LoadError::bad_image(format!("There is no row {row} in the AssemblyRef table.")))
    }

    /// The assembly that a row of the reference table names. The first answer is the only one.
    pub fn referenced(&self, row: u32) -> Result<Option<&'static Assembly>> {
        let target = &self.link(row)?.target;
        if target.get().is_none()
            && let Some(found) =
                self.loader.search_widely(Wanted::from(&self.image.reference(row)?), Some(self))?
        {
            target.get_or_init(|| found);
        }
        Ok(target.get())
    }

    /// Records what the program has answered when it was asked for the assembly in this row.
    pub fn supply(&self, row: u32, answer: Option<&'static Assembly>) -> Result<()> {
        let link = self.link(row)?;
        match answer {
            Some(assembly) => _ = link.target.get_or_init(|| assembly),
            None => link.was_refused.store(true, Relaxed),
        }
        Ok(())
    }

    /// A top-level type that this assembly defines or forwards.
    pub fn find_type(&'static self, namespace: &str, name: &str) -> Result<Option<&'static TypeDef>> {
        self.follow(namespace, name, MAX_HOPS)
    }

    /// As [`Assembly::find_type`], but a missing type is an error.
    pub fn require_type(&'static self, namespace: &str, name: &str) -> Result<&'static TypeDef> {
        self.find_type(namespace, name)?.ok_or_else(|| self.missing_type(namespace, name, self.name.name))
    }

    /// A top-level type that this assembly itself defines.
    pub fn defined_type(&'static self, namespace: &str, name: &str) -> Result<Option<&'static TypeDef>> {
        let token = self.token_of(namespace, name)?.filter(|token| token.table() == Some(TableId::TypeDef));
        Ok(token
            .map(|token| self.type_def(token.rid()))
            .transpose()?
            .or_else(|| self.added_type(namespace, name)))
    }

    /// Says what a row of the type reference table means, so that it is not looked for by name.
    pub fn bind_reference(&self, row: u32, def: &'static TypeDef) -> Result<()> {
        self.references.cell(row)?.get_or_init(|| def);
        Ok(())
    }

    /// The definition that a type definition or reference token stands for.
    pub(in crate::loader) fn definition(&'static self, token: Token) -> Result<&'static TypeDef> {
        self.definition_within(token, MAX_HOPS)
    }

    fn definition_within(&'static self, token: Token, hops: u32) -> Result<&'static TypeDef> {
        match token.table() {
            Some(TableId::TypeDef) => self.type_def(token.rid()),
            Some(TableId::TypeRef) if hops > 0 => self
                .references
                .cell(token.rid())?
                .get_or_try_init(|| self.resolve_reference(token.rid(), hops)),
            _ => Err(LoadError::bad_image(format!("Token {token} in '{}' names no class.", self.name.name))),
        }
    }

    fn resolve_reference(&'static self, row: u32, hops: u32) -> Result<&'static TypeDef> {
        let TypeRefRow { namespace, name, scope } = self.image.type_ref(row)?;
        match scope.table() {
            Some(TableId::AssemblyRef) => self.import(scope.rid(), namespace, name, hops),
            Some(TableId::TypeRef) => {
                let outer = self.definition_within(scope, hops - 1)?;
                let nested = outer.nested_types()?.into_iter().find(|nested| nested.name == name);
                nested.ok_or_else(|| {
                    self.missing_type("", &format!("{outer}+{name}"), outer.assembly.name.name)
                })
            }
            _ => self.require_type(namespace, name),
        }
    }

    /// A type of the assembly in row `reference` of the reference table.
    fn import(
        &'static self,
        reference: u32,
        namespace: &str,
        name: &str,
        hops: u32,
    ) -> Result<&'static TypeDef> {
        let identity = self.image.reference(reference)?;
        let wanted = identity.name;
        let assembly = self.referenced(reference)?;
        let mut found =
            assembly.map(|assembly| assembly.follow(namespace, name, hops - 1)).transpose()?.flatten();
        if found.is_none() && (self.loader.library.is_framework)(wanted) {
            found = self.loader.find_framework_type(namespace, name)?;
        }
        if found.is_some() || assembly.is_some() {
            return found.ok_or_else(|| self.missing_type(namespace, name, wanted));
        }
        if !self.link(reference)?.was_refused.load(Relaxed) {
            self.loader.notices.note(Notice::Missing(self, reference));
        }
        let error = if (self.loader.library.is_framework)(wanted) {
            self.missing_type(namespace, name, wanted)
        } else if self.loader.installation.deployment.is_some() {
            LoadError::no_such_assembly(&identity.to_string())
        } else {
            let message = format!(
                "Could not load file or assembly '{wanted}', which '{}' needs for {}: there is no {wanted}.dll \
                 beside the program or in the class library.",
                self.name.name,
                dotted(namespace, name),
            );
            LoadError::new(LoadErrorKind::FileNotFound, message)
        };
        Err(error.for_lack_of(identity.to_string()))
    }

    fn follow(&'static self, namespace: &str, name: &str, hops: u32) -> Result<Option<&'static TypeDef>> {
        match self.token_of(namespace, name)? {
            Some(token) if token.table() == Some(TableId::TypeDef) => self.type_def(token.rid()).map(Some),
            Some(token) if hops > 0 => self.import(token.rid(), namespace, name, hops).map(Some),
            _ => Ok(self.added_type(namespace, name)),
        }
    }

    /// A type definition, or the assembly reference that the type is forwarded to.
    fn token_of(&self, namespace: &str, name: &str) -> Result<Option<Token>> {
        let by_name: &HashMap<(&str, &str), Token> = self.by_name.get_or_try_init(|| self.index_names())?;
        Ok(by_name.get(&(namespace, name)).copied())
    }

    fn index_names(&self) -> Result<HashMap<(&'static str, &'static str), Token>> {
        let mut names = HashMap::with_capacity(self.image.row_count(TableId::TypeDef) as usize);
        self.image.visit_top_level_types(|namespace, name, token| {
            names.insert((namespace, name), token);
        })?;
        Ok(names)
    }

    fn missing_type(&self, namespace: &str, name: &str, assembly: &str) -> LoadError {
        let advice =
            if (self.loader.library.is_framework)(assembly) { self.loader.library.advice } else { "" };
        let name = dotted(namespace, name);
        LoadError::type_load(format!("Could not load type '{name}' from assembly '{assembly}'.{advice}"))
    }
}

fn dotted(namespace: &str, name: &str) -> String {
    if namespace.is_empty() { name.to_owned() } else { format!("{namespace}.{name}") }
}
