//! Which types and methods may be used.
//!
//! Naming a type checks only its form. The [rules](super::definitions) are checked when code, reflection or the host first uses
//! it: those for a definition once, and the constraints once for each instantiation. The definitions of the class
//! library are trusted, which keeps start-up short. What a rule needs and cannot load is reported where it is used.

use std::sync::atomic::Ordering::Relaxed;

use crate::loader::{Method, Result, Storage, Type, TypeDef, TypeKind, check_constraints, restraint};
use crate::metadata::flags::TypeFlags;

/// How much of a type is known to be valid.
#[derive(Clone, Copy)]
enum Checked {
    Arguments = 1,
    All = 2,
}

impl Type {
    /// Fails if the type breaks a rule. For a type with holes, only its definition is judged.
    #[inline]
    pub fn validate(self) -> Result<Self> {
        self.once(Checked::All, || {
            self.validate_arguments()?;
            if let [element] = self.kind.parts()
                && self.def().is_none()
            {
                element.validate()?;
                if self.array_element().is_some() && element.is_by_ref_like()? {
                    return Err(self.unloadable("its elements can only be on the stack"));
                }
            }
            let defined =
                self.lineage()?.filter(|class| class.def().is_some_and(|def| !def.assembly.is_library));
            defined.into_iter().try_for_each(Type::validate_class)
        })?;
        Ok(self)
    }

    /// Fails if a definition anywhere in the type breaks a rule, or type arguments violate their constraints.
    fn validate_arguments(self) -> Result<()> {
        self.once(Checked::Arguments, || {
            self.kind.parts().iter().try_for_each(|part| part.validate_arguments())?;
            if let Some(def) = self.def().filter(|def| def.awaits_check()) {
                def.validate()?;
            }
            match self.kind {
                TypeKind::Class(def, args) if !self.has_holes() && !self.has_vars() => {
                    check_constraints(def.params()?, args, self.generics())
                }
                _ => Ok(()),
            }
        })
    }

    #[inline]
    fn once(self, level: Checked, check: impl FnOnce() -> Result<()>) -> Result<()> {
        if self.checked.load(Relaxed) < level as u8 {
            check()?;
            restraint::check()?;
            self.checked.fetch_max(level as u8, Relaxed);
        }
        Ok(())
    }

    /// The rules for one class of a lineage.
    fn validate_class(self) -> Result<()> {
        let Some(def) = self.def().filter(|_| self.checked.load(Relaxed) < Checked::All as u8) else {
            return Ok(());
        };
        def.validate()?;
        self.parent()?.into_iter().try_for_each(Type::validate_arguments)?;
        for listed in def.listed_interfaces().unwrap_or_default() {
            listed.substitute(self.generics())?.validate_arguments()?;
        }
        if self.is_closed() && (self.storage == Storage::Struct || def.flags.contains(TypeFlags::EXPLICIT)) {
            self.layout()?;
        }
        Ok(())
    }
}

impl Method {
    /// Fails if its class breaks a rule, or its type arguments violate their constraints.
    pub fn validate(self) -> Result<Self> {
        self.owner.validate()?;
        if !self.args.is_empty() && !self.has_holes() {
            self.args.iter().try_for_each(|arg| arg.validate_arguments())?;
            check_constraints(self.def.params()?, self.args, self.generics())?;
        }
        Ok(self)
    }
}

impl TypeDef {
    /// Fails if the definition breaks a rule, or one that its supertypes and the values in its fields mention.
    pub fn validate(&'static self) -> Result<()> {
        if self.is_valid.load(Relaxed) {
            return Ok(());
        }
        let (mut reached, mut next) = (vec![self], 0);
        while let Some(&def) = reached.get(next) {
            def.check_rules()?;
            let mut mentioned = def.needed_types();
            while let Some(ty) = mentioned.pop() {
                mentioned.extend(ty.kind.parts());
                reached.extend(ty.def().filter(|def| def.awaits_check() && !reached.contains(def)));
            }
            next += 1;
        }
        restraint::check()?;
        for def in reached {
            def.is_valid.store(true, Relaxed);
        }
        Ok(())
    }

    /// A class whose ancestors cannot be loaded has no instances, and is refused only where it is itself used.
    fn awaits_check(&'static self) -> bool {
        !self.assembly.is_library
            && !self.is_valid.load(Relaxed)
            && self.as_type().and_then(Type::ancestors).is_ok()
    }
}
