//! Which types and methods may be used.
//!
//! Naming a type checks only its form. The rules here are checked when code, reflection or the host first uses
//! it: those for a definition once, and the constraints once for each instantiation. The definitions of the class
//! library are trusted, which keeps start-up short. What a rule needs and cannot load is reported where it is used.

use std::sync::atomic::Ordering::Relaxed;

use super::{
    Category, Method, MethodDef, Primitive, Result, Storage, Type, TypeDef, TypeKind, check_constraints,
};
use crate::metadata::Rid;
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
            }
            let defined =
                self.lineage()?.filter(|class| class.def().is_some_and(|def| !def.assembly.is_library));
            defined.into_iter().try_for_each(Type::validate_class)
        })?;
        Ok(self)
    }

    /// Fails if type arguments anywhere in the type violate their constraints.
    pub fn validate_arguments(self) -> Result<()> {
        self.once(Checked::Arguments, || {
            self.kind.parts().iter().try_for_each(|part| part.validate_arguments())?;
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
    /// Fails if the definition breaks a rule, whatever its type arguments.
    pub fn validate(&'static self) -> Result<()> {
        if self.is_valid.load(Relaxed) {
            return Ok(());
        }
        self.check_rules()?;
        for interface in self.as_seen_inside()?.interfaces().unwrap_or_default() {
            let def = interface.def().filter(|def| !def.assembly.is_library && !def.is_valid.load(Relaxed));
            def.map(TypeDef::check_rules).transpose()?;
        }
        self.is_valid.store(true, Relaxed);
        Ok(())
    }

    fn check_rules(&'static self) -> Result<()> {
        let this = self.as_type()?;
        self.check_expansion()?;
        self.check_variance()?;
        self.check_supertypes(this)?;
        self.check_fields(this)?;
        self.check_layout(this)?;
        self.methods()?.iter().try_for_each(|method| method.check_rules(this))?;
        if let Some(param) = this.args().iter().find(|&&param| constrains_itself(param)) {
            return Err(this.unloadable(&format!("the constraints of '{param}' are circular")));
        }
        self.check_overrides()
    }

    fn check_supertypes(&'static self, this: Type) -> Result<()> {
        let basics = self.loader().basics();
        // The runtime relies on what the instances of these hold.
        let is_reserved = |parent: &Type| {
            [basics.array, basics.delegate].contains(parent)
                || [basics.value_type, basics.enum_type].contains(parent) && this.is_reference()
        };
        if let Some(parent) = this.parent()?.filter(|parent| !self.assembly.is_core && is_reserved(parent)) {
            return Err(this.unloadable(&format!("it cannot extend '{parent}'")));
        }
        let listed = self.listed_interfaces().unwrap_or_default();
        let is_misfit = |listed: &&Type| {
            !listed.is_interface() || listed.has_params() || listed.substitute(this.generics()).is_err()
        };
        if let Some(misfit) = listed.iter().find(is_misfit) {
            return Err(this.unloadable(&format!("it cannot implement '{misfit}'")));
        }
        let (mut reached, mut next) = (listed.iter().filter_map(|ty| ty.def()).collect::<Vec<_>>(), 0);
        while let Some(&def) = reached.get(next).filter(|_| this.is_interface()) {
            if def == self {
                return Err(this.unloadable("it inherits from itself"));
            }
            for base in def.listed_interfaces().unwrap_or_default().iter().filter_map(|ty| ty.def()) {
                if !reached.contains(&base) {
                    reached.push(base);
                }
            }
            next += 1;
        }
        Ok(())
    }

    /// ECMA-335 II.10.1.2, II.10.7 and II.22.8.
    fn check_layout(&'static self, this: Type) -> Result<()> {
        const MAX_PACKING: u16 = 128;
        if !self.has_layout() || this.is_interface() {
            return Ok(());
        }
        let basics = self.loader().basics();
        let is_automatic = |parent: Type| {
            ![basics.object, basics.value_type].contains(&parent)
                && !parent.def().is_some_and(TypeDef::has_layout)
        };
        let declared = self.assembly.image.tables().class_layout_of(Rid::new(self.token.rid()))?;
        let packing = declared.map_or(0, |row| row.packing_size);
        let defect = if self.flags.contains(TypeFlags::SEQUENTIAL | TypeFlags::EXPLICIT) {
            "its layout is both sequential and explicit"
        } else if self.flags.contains(TypeFlags::EXPLICIT) && self.arity > 0 {
            "a generic type cannot have explicit layout"
        } else if this.parent()?.is_some_and(is_automatic) {
            "it has a layout, and its base class has none"
        } else if packing > MAX_PACKING || packing != 0 && !packing.is_power_of_two() {
            "its packing is not a power of two up to 128"
        } else {
            return Ok(());
        };
        Err(this.unloadable(defect))
    }

    fn check_fields(&'static self, this: Type) -> Result<()> {
        let mut fields = self.fields()?.iter().filter(|field| !field.is_static());
        let holds = |primitive: Primitive, ty: Type| ty == self.loader().basics().primitive(primitive);
        match (self.category, fields.next(), fields.next()) {
            (Category::Interface, Some(_), _) => Err(this.unloadable("an interface has no instance fields")),
            (Category::Enum(primitive), Some(value), None) if holds(primitive, value.ty()?) => Ok(()),
            (Category::Enum(_), ..) => {
                Err(this.unloadable("an enum has one instance field, of a primitive type"))
            }
            _ => Ok(()),
        }
    }
}

impl MethodDef {
    fn check_rules(&'static self, owner: Type) -> Result<()> {
        let is_plain = || {
            let takes_nothing = |s: &super::Signature| s.params.is_empty() && s.ret.storage == Storage::Void;
            self.is_static() && self.arity == 0 && self.signature().is_ok_and(takes_nothing)
        };
        let defect = if self.name == ".cctor" && !is_plain() {
            "is not static, or has parameters or a result"
        } else if self.params()?.len() != self.arity {
            "has a signature that contradicts its generic parameters"
        } else if self.is_abstract() && !(self.is_virtual() && owner.is_abstract()) {
            "is abstract, but is not a virtual method of an abstract type"
        } else if self.arity > 0 && self.on(owner)?.args.iter().any(|&param| constrains_itself(param)) {
            "has circular constraints"
        } else {
            return Ok(());
        };
        Err(owner.unloadable(&format!("its method '{}' {defect}", self.name)))
    }
}

/// Whether a generic parameter is among its own bounds.
fn constrains_itself(param: Type) -> bool {
    let names_it =
        |ty: &Type| ty.as_param().is_some_and(|other| other.bounds().is_ok_and(|all| all.contains(&param)));
    names_it(&param) || param.all_bounds().is_ok_and(|all| all.iter().any(names_it))
}
