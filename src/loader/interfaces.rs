//! The interfaces that a type implements, and the methods that it implements them with (ECMA-335 II.12.2).

use super::virtuals::same_signature;
use super::{LoadError, LoadErrorKind, Method, MethodDef, Result, Type, TypeDef, TypeKind};

/// How many interfaces a type may implement. More means that the list expands without end.
const MAX_INTERFACES: usize = 4096;

/// The generic interfaces of `T[]`, with the prefix of the methods of `System.Array` that implement each.
const VECTOR_INTERFACES: [(&str, &str); 5] = [
    ("IList`1", "InternalArray__"),
    ("ICollection`1", "InternalArray__ICollection_"),
    ("IEnumerable`1", "InternalArray__IEnumerable_"),
    ("IReadOnlyList`1", "InternalArray__IReadOnlyList_"),
    ("IReadOnlyCollection`1", "InternalArray__IReadOnlyCollection_"),
];
const COLLECTIONS: &str = "System.Collections.Generic";

impl Type {
    /// Every interface that the type implements or extends, those of its ancestors first.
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

    /// A method that this type lacks although it can have instances.
    pub(super) fn unimplemented_method(self) -> Result<Option<&'static MethodDef>> {
        if self.is_abstract() {
            return Ok(None);
        }
        let missing = self.virtual_methods()?.find(|method| method.is_abstract());
        missing.map_or_else(|| self.unimplemented_interface_method(), |method| Ok(Some(method)))
    }

    fn unimplemented_interface_method(self) -> Result<Option<&'static MethodDef>> {
        for &interface in self.interfaces()? {
            let methods = interface.def().map(TypeDef::methods).transpose()?.unwrap_or_default();
            for method in methods.iter().filter(|method| method.is_abstract()) {
                if self.resolve_interface(method.on(interface)?)?.is_none() {
                    return Ok(Some(method));
                }
            }
        }
        Ok(None)
    }

    /// Adds the interfaces that the type lists, and those that they extend.
    fn add_own_interfaces(self, all: &mut Vec<Type>) -> Result<()> {
        let mut next = all.len();
        self.add_listed_interfaces(all)?;
        while let Some(&interface) = all.get(next) {
            if all.len() > MAX_INTERFACES {
                return Err(self.unloadable("its interfaces expand without end"));
            }
            interface.add_listed_interfaces(all)?;
            next += 1;
        }
        Ok(())
    }

    fn add_listed_interfaces(self, all: &mut Vec<Type>) -> Result<()> {
        let mut add = |interface: Type| {
            if !interface.is_interface() || interface == self {
                return Err(self.unloadable(&format!("it cannot implement '{interface}'")));
            } else if !all.contains(&interface) {
                all.push(interface);
            }
            Ok(())
        };
        match self.kind {
            TypeKind::Class(def, _) => def
                .listed_interfaces()?
                .iter()
                .try_for_each(|listed| add(listed.substitute(self.generics())?)),
            TypeKind::Vector(element) if !matches!(element.kind, TypeKind::Pointer(_)) => {
                VECTOR_INTERFACES.iter().try_for_each(|(name, _)| {
                    add(self.loader.core().require_type(COLLECTIONS, name)?.instantiate(&[element])?)
                })
            }
            _ => Ok(()),
        }
    }

    /// The prefix of the implementing methods, if this is one of the generic interfaces of `T[]`.
    pub(super) fn vector_interface_prefix(self) -> Option<&'static str> {
        VECTOR_INTERFACES.iter().find(|(name, _)| self.is(COLLECTIONS, name)).map(|&(_, prefix)| prefix)
    }

    pub(super) fn resolve_interface(self, declared: Method) -> Result<Option<Method>> {
        if let (TypeKind::Vector(_), Some(prefix)) = (self.kind, declared.owner.vector_interface_prefix()) {
            return self.resolve_on_vector(declared, prefix);
        }
        // At each level an exact match comes before one by variance. A method that a class merely inherits
        // counts only when no class implements the interface method itself.
        for inherited in [false, true] {
            for class in self.lineage()? {
                for exact in [true, false] {
                    let accept =
                        |own: Type| Ok(own == declared.owner || !exact && own.is_variant_of(declared.owner)?);
                    if let Some(def) = class.implementation(declared.def, inherited, &accept)? {
                        return self.bind(def, declared);
                    }
                }
            }
        }
        self.default_implementation(declared)
    }

    /// The method that runs on this type, given the one that an ancestor names as the implementation.
    fn bind(self, def: &'static MethodDef, declared: Method) -> Result<Option<Method>> {
        if def.is_virtual() && !def.is_static() && !self.is_interface() {
            return self.method_in_slot(def.slot()?, declared.args);
        }
        self.as_instance_of(def.owner)?.map(|owner| def.instantiate(owner, declared.args)).transpose()
    }

    /// What this very class offers for `wanted`, on an instantiation of its interface that `accept` takes.
    fn implementation(
        self,
        wanted: &'static MethodDef,
        inherited: bool,
        accept: &impl Fn(Type) -> Result<bool>,
    ) -> Result<Option<&'static MethodDef>> {
        let Some(def) = self.def() else { return Ok(None) };
        if let Some(explicit) = self.explicit_implementation(def, wanted, accept)? {
            return Ok(Some(explicit));
        }
        if wanted.is_static() || def.listed_interfaces()?.is_empty() {
            return Ok(None);
        }
        // Signatures are compared in the definition, where `I<T>` and `I<string>` are still distinct.
        let this = def.as_seen_inside()?;
        let mut own = Vec::new();
        this.add_own_interfaces(&mut own)?;
        for interface in own.into_iter().filter(|interface| interface.def() == Some(wanted.owner)) {
            if !accept(interface.substitute(self.generics())?)? {
                continue;
            }
            for class in this.lineage()?.take(if inherited { usize::MAX } else { 1 }) {
                for method in class.def().map(TypeDef::methods).transpose()?.unwrap_or_default().iter().rev()
                {
                    if method.name == wanted.name
                        && method.is_virtual()
                        && method.flags.is_public()
                        && same_signature(wanted, interface.generics(), method, class.generics())?
                    {
                        return Ok(Some(method));
                    }
                }
            }
        }
        Ok(None)
    }

    fn explicit_implementation(
        self,
        def: &'static TypeDef,
        wanted: &MethodDef,
        accept: &impl Fn(Type) -> Result<bool>,
    ) -> Result<Option<&'static MethodDef>> {
        for &(declared, body) in &def.virtuals()?.explicit {
            if declared.def == wanted && accept(declared.owner.substitute(self.generics())?)? {
                return Ok(Some(body));
            }
        }
        Ok(None)
    }

    /// The most specific body that the interfaces themselves have.
    fn default_implementation(self, declared: Method) -> Result<Option<Method>> {
        let accept = |own: Type| Ok(own == declared.owner || own.is_variant_of(declared.owner)?);
        let mut candidates = Vec::new();
        for &interface in self.interfaces()?.iter().chain(self.is_interface().then_some(&self)) {
            let Some(def) = interface.def() else { continue };
            if let Some(body) = interface.explicit_implementation(def, declared.def, &accept)? {
                candidates.push((interface, body));
            } else if accept(interface)? && !declared.def.is_abstract() {
                candidates.push((interface, declared.def));
            }
        }
        candidates.sort_by_key(|&(interface, _)| interface != declared.owner);
        for &(interface, body) in &candidates {
            let extends_it =
                |(other, _): &(Type, _)| other.interfaces().is_ok_and(|all| all.contains(&interface));
            if !candidates.iter().any(extends_it) {
                return (!body.is_abstract()).then(|| body.instantiate(interface, declared.args)).transpose();
            }
        }
        Ok(None)
    }

    fn resolve_on_vector(self, declared: Method, prefix: &str) -> Result<Option<Method>> {
        let name = format!("{prefix}{}", declared.def.name);
        let missing = || {
            LoadError::new(LoadErrorKind::MissingMethod, format!("Method not found: 'System.Array.{name}'."))
        };
        let method = self.loader.basics().array.find_method(&name, |_| true)?.ok_or_else(missing)?;
        let args = if method.def.arity == 0 { &[] } else { declared.owner.args() };
        method.def.instantiate(method.owner, args).map(Some)
    }
}
