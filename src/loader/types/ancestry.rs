//! The classes that a type extends. All the classes with one parent share one list.

use smallvec::SmallVec;

use crate::loader::{Category, LoadError, Result, Type, TypeDef, TypeKind};

/// How many ancestors a class may have.
const MAX_ANCESTORS: usize = 1024;

impl Type {
    /// The class that it extends. An interface has none.
    pub fn parent(self) -> Result<Option<Type>> {
        Ok(self.ancestors()?.last().copied())
    }

    /// The classes that it extends, `Object` first. Their number is the type's depth.
    pub fn ancestors(self) -> Result<&'static [Type]> {
        let list = self.ancestors.get_or_try_init(|| {
            let mut chain = SmallVec::<[Type; 8]>::new();
            while let Some(parent) = chain.last().unwrap_or(&self).declared_parent()? {
                if chain.len() == MAX_ANCESTORS {
                    return Err(LoadError::type_load(format!(
                        "'{}' inherits from itself.",
                        self.short_name()
                    )));
                }
                chain.push(parent);
            }
            let (parent, arena) = (chain.first().copied(), self.loader.arena);
            chain.reverse();
            Ok(*self.loader.lineages.lock().entry(parent).or_insert_with(|| arena.alloc(arena.slice(&chain))))
        })?;
        Ok(list)
    }

    /// The type itself, then its ancestors, nearest first.
    pub fn lineage(self) -> Result<impl Iterator<Item = Type> + Clone> {
        Ok(std::iter::once(self).chain(self.ancestors()?.iter().rev().copied()))
    }

    /// The instantiation of `def` that this type is or extends.
    pub fn as_instance_of(self, def: &TypeDef) -> Result<Option<Type>> {
        if self.def() == Some(def) {
            return Ok(Some(self));
        }
        Ok(self.ancestors()?.iter().copied().find(|ancestor| ancestor.def() == Some(def)))
    }

    fn declared_parent(self) -> Result<Option<Type>> {
        let basics = self.loader.basics();
        let def = match self.kind {
            TypeKind::Class(def, _) if def.category != Category::Interface => def,
            TypeKind::Vector(_) | TypeKind::Array(..) => return Ok(Some(basics.array)),
            TypeKind::Hole(_) | TypeKind::AnyHole(_) | TypeKind::Param(_) => return Ok(Some(basics.object)),
            TypeKind::ValueHole(..) => return Ok(Some(basics.value_type)),
            _ => return Ok(None),
        };
        let Some(base) = def.base()? else {
            return Ok((self != basics.object).then_some(basics.object));
        };
        if base.def().is_none() || base.is_interface() || base.is_sealed() || base.has_params() {
            return Err(LoadError::type_load(format!("'{def}' cannot extend '{base}'.")));
        }
        base.substitute(self.generics()).map(Some)
    }
}
