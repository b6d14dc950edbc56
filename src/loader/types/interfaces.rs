//! The interfaces that a type implements (ECMA-335 II.12.1).

use crate::loader::{KnownType, Result, Type, TypeDef, TypeKind, Types, known};

/// How many interfaces a type may implement. More means that the list expands without end.
const MAX_INTERFACES: usize = 4096;

/// The generic interfaces of `T[]`.
const VECTOR_INTERFACES: [KnownType; 5] =
    [known::IList, known::ICollection, known::IEnumerable, known::IReadOnlyList, known::IReadOnlyCollection];

impl TypeDef {
    /// The instantiations of `interface` that the definition has, as seen inside it and in declaration order.
    pub(in crate::loader) fn instantiations_of(
        &'static self,
        interface: &TypeDef,
    ) -> Result<impl Iterator<Item = Type>> {
        let all = self.as_seen_inside()?.interfaces()?.iter().copied();
        Ok(all.filter(move |own| own.def() == Some(interface)))
    }
}

impl Type {
    /// Every interface that the type implements or extends, in declaration order: those of its ancestors first, and
    /// each before those that it extends.
    pub fn interfaces(self) -> Result<&'static [Type]> {
        let all = self.loader.cached(&self.interfaces, || {
            let mut all = Vec::new();
            for owner in self.ancestors()?.iter().chain([&self]) {
                owner.add_own_interfaces(&mut all)?;
            }
            Ok(self.loader.arena.slice(&all))
        })?;
        Ok(all)
    }

    /// Adds the interfaces that the type lists, and those that they extend.
    fn add_own_interfaces(self, all: &mut Vec<Type>) -> Result<()> {
        let mut waiting: Vec<_> = self.direct_interfaces()?.into_iter().rev().collect();
        while let Some(interface) = waiting.pop() {
            if all.len() > MAX_INTERFACES {
                return Err(self.unloadable("its interfaces expand without end"));
            } else if !all.contains(&interface) {
                all.push(interface);
                waiting.extend(interface.direct_interfaces()?.into_iter().rev());
            }
        }
        Ok(())
    }

    fn direct_interfaces(self) -> Result<Types> {
        let check = |interface: Type| {
            if !interface.is_interface() || interface == self {
                return Err(self.unloadable(&format!("it cannot implement '{interface}'")));
            }
            Ok(interface)
        };
        match self.kind {
            TypeKind::Class(def, _) => def
                .listed_interfaces()?
                .iter()
                .map(|listed| check(listed.substitute(self.generics())?))
                .collect(),
            TypeKind::Vector(element) if !matches!(element.kind, TypeKind::Pointer(_)) => VECTOR_INTERFACES
                .iter()
                .map(|interface| interface.instantiate(self.loader, &[element]))
                .collect(),
            _ => Ok(Types::new()),
        }
    }

    /// Whether this is one of the generic interfaces of `T[]`.
    pub(in crate::loader) fn is_vector_interface(self) -> bool {
        VECTOR_INTERFACES.iter().any(|interface| interface.is(self))
    }
}
