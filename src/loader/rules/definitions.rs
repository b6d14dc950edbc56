//! The rules for a definition, whatever its type arguments (ECMA-335 II.10, II.14, II.22).
//!
//! No rule here checks another definition. What a rule needs and cannot load is reported where it is used.

use crate::loader::{
    Category, FieldDef, MethodDef, Primitive, Result, Storage, Type, TypeDef, check_constraints,
};
use crate::metadata::flags::{FieldFlags, ImplFlags, MethodFlags, TypeFlags};
use crate::metadata::signature;

impl TypeDef {
    pub(in crate::loader) fn check_rules(&'static self) -> Result<()> {
        let this = self.as_type()?;
        self.check_expansion()?;
        self.check_variance()?;
        self.check_supertypes(this)?;
        self.check_fields(this)?;
        self.check_category(this)?;
        self.check_layout(this)?;
        self.methods()?.iter().try_for_each(|method| method.check_rules(this))?;
        if let Some(param) = this.args().iter().find(|&&param| constrains_itself(param)) {
            return Err(this.unloadable(&format!("the constraints of '{param}' are circular")));
        }
        for ty in self.needed_types() {
            let ty = ty.substitute(this.generics());
            check_arguments(ty.map_err(|_| this.unloadable("it names a generic parameter that it lacks"))?)?;
        }
        self.check_overrides()
    }

    /// The types that are loaded with it: its supertypes, and the value types of its fields.
    pub(in crate::loader) fn needed_types(&'static self) -> Vec<Type> {
        let fields = self
            .fields()
            .unwrap_or_default()
            .iter()
            .filter(|field| !field.flags.contains(FieldFlags::LITERAL));
        let values = fields.filter_map(|field| field.ty_for_layout().ok());
        let listed = self.listed_interfaces().unwrap_or_default().iter().copied();
        self.base().unwrap_or_default().into_iter().chain(listed).chain(values).collect()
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
        if !self.has_layout() || this.is_interface() || self.assembly.is_library {
            return Ok(());
        }
        let basics = self.loader().basics();
        let is_automatic = |parent: Type| {
            ![basics.object, basics.value_type].contains(&parent)
                && !parent.def().is_some_and(TypeDef::has_layout)
        };
        let packing = self.assembly.image.class_layout(self.token)?.packing;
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
        for field in self.fields()? {
            if let Some(defect) = field.defect(this).unwrap_or_default() {
                return Err(this.unloadable(&format!("its field '{}' {defect}", field.name)));
            }
        }
        Ok(())
    }

    /// The rules for interfaces, enums and delegates.
    fn check_category(&'static self, this: Type) -> Result<()> {
        let mut fields = self.fields()?.iter().filter(|field| !field.is_static());
        let holds = |primitive: Primitive, ty: Type| ty == self.loader().basics().primitive(primitive);
        let defect = match (self.category, fields.next(), fields.next()) {
            (Category::Interface, Some(_), _) => "an interface has no instance fields",
            (Category::Enum(_), ..) if !self.methods()?.is_empty() => "an enum has no methods",
            (Category::Enum(_), ..) if self.arity > self.enclosing()?.map_or(0, |outer| outer.arity) => {
                "an enum has no generic parameters of its own"
            }
            (Category::Enum(primitive), Some(value), None) if holds(primitive, value.ty()?) => return Ok(()),
            (Category::Enum(_), ..) => "an enum has one instance field, of a primitive type",
            _ if this.is_delegate() && !(this.is_sealed() && this.delegate_invoke().is_ok()) => {
                "a delegate is sealed, and has a method 'Invoke'"
            }
            _ => return Ok(()),
        };
        Err(this.unloadable(defect))
    }
}

impl FieldDef {
    fn defect(&self, owner: Type) -> Result<Option<&'static str>> {
        let ty = self.ty_for_layout()?;
        let is_stack_only = ty.storage == Storage::ByRef || ty.is_by_ref_like()?;
        Ok(
            if is_stack_only
                && (self.is_static() || !owner.is_by_ref_like()?)
                && !self.owner.assembly.is_library
            {
                Some("can only be on the stack")
            } else if self.flags.contains(FieldFlags::HAS_RVA) && self.is_static() && ty.is_reference() {
                Some("is at a data label, and is not a value")
            } else {
                None
            },
        )
    }
}

impl MethodDef {
    fn check_rules(&'static self, owner: Type) -> Result<()> {
        let is_plain = || {
            let takes_nothing =
                |s: &crate::loader::Signature| s.params.is_empty() && s.ret.storage == Storage::Void;
            self.is_static() && self.arity == 0 && self.signature().is_ok_and(takes_nothing)
        };
        let has_result = || self.signature().is_ok_and(|own| own.ret.storage != Storage::Void);
        let is_generic = self.arity > 0 || self.owner.arity > 0;
        let is_from_runtime = self.impl_flags.contains(ImplFlags::RUNTIME)
            && !self.impl_flags.contains(ImplFlags::INTERNAL_CALL);
        let defect = if self.name == ".cctor" && !is_plain() {
            "is not static, or has parameters or a result"
        } else if self.name == ".ctor"
            && (self.is_static() || self.is_virtual() || owner.is_interface() || has_result())
        {
            "is static or virtual, has a result, or is in an interface"
        } else if self.is_static() && self.is_virtual() && !owner.is_interface() {
            "is static and virtual, and is not in an interface"
        } else if self.impl_flags.contains(ImplFlags::SYNCHRONIZED) && owner.is_value_type() {
            "is synchronised, and a value has no monitor"
        } else if is_generic
            && (self.flags.contains(MethodFlags::PINVOKE) || signature::is_var_arg(self.signature_blob()?))
        {
            "is generic, and is a platform invoke or takes variable arguments"
        } else if is_from_runtime && !owner.is_delegate() {
            "is left to the runtime, and is not a delegate's"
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

/// Fails unless the arguments everywhere in a type meet their constraints, whatever its parameters stand for.
fn check_arguments(ty: Type) -> Result<()> {
    ty.kind.parts().iter().try_for_each(|&part| check_arguments(part))?;
    ty.def().map_or(Ok(()), |def| check_constraints(def.params()?, ty.args(), ty.generics()))
}

/// Whether a generic parameter is among its own bounds.
fn constrains_itself(param: Type) -> bool {
    let names_it =
        |ty: &Type| ty.as_param().is_some_and(|other| other.bounds().is_ok_and(|all| all.contains(&param)));
    names_it(&param) || param.all_bounds().is_ok_and(|all| all.iter().any(names_it))
}
