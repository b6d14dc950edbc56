//! The constraints of generic parameters, and whether type arguments meet them (ECMA-335 II.9.4, II.10.1.7).
//!
//! An argument is a closed type, or one in terms of [parameters](TypeKind::Param). What fills a hole is judged
//! when the slot is filled.

use crate::loader::members::dispatch::Found;
use crate::loader::{
    GenericParam, Generics, LoadError, Method, MethodDef, Result, Storage, Type, TypeKind, Types,
};
use crate::metadata::flags::ParamFlags;

const SPECIAL: ParamFlags =
    ParamFlags::REFERENCE_TYPE.union(ParamFlags::VALUE_TYPE).union(ParamFlags::DEFAULT_CONSTRUCTOR);

impl GenericParam {
    /// The method that it belongs to, as reflection shows that.
    pub fn declaring_method(&self) -> Result<Option<Method>> {
        self.method.map(|method| method.on(self.class.as_type()?)).transpose()
    }

    /// Its constraints, in terms of its owner's parameters.
    pub fn bounds(&self) -> Result<Types> {
        let generics = self.declaring_method()?.map_or(self.class.as_type()?.generics(), Method::generics);
        self.constraints()?.iter().map(|bound| bound.substitute(generics)).collect()
    }

    fn allows_by_ref_like(&self) -> Result<bool> {
        let assembly = self.class.assembly;
        Ok(self.flags.contains(ParamFlags::ALLOWS_BY_REF_LIKE)
            || assembly.is_library && (assembly.loader.library.admits_by_ref_like)(self)?)
    }

    /// What `arg` is not, but has to be. A constraint that cannot be loaded is reported where it is used.
    fn unmet_by(&self, arg: Type, generics: Generics<'_>) -> Result<Option<String>> {
        let is_pointer = matches!(arg.kind, TypeKind::Pointer(_) | TypeKind::ByRef(_));
        if is_pointer
            || arg.storage == Storage::Void
            || arg.is_by_ref_like()? && !self.allows_by_ref_like()?
        {
            return Ok(Some("a type that can be boxed".into()));
        }
        for (flag, what) in [
            (ParamFlags::REFERENCE_TYPE, "a reference type"),
            (ParamFlags::VALUE_TYPE, "a value type that is not nullable"),
            (ParamFlags::DEFAULT_CONSTRUCTOR, "a type with a public default constructor"),
        ] {
            if self.flags.contains(flag) && !arg.guarantees(flag)? {
                return Ok(Some(what.into()));
            }
        }
        for bound in self.constraints().unwrap_or_default() {
            let bound = bound.substitute(generics)?;
            if !arg.is_subtype_of(bound).unwrap_or(true) {
                return Ok(Some(format!("a '{}'", bound.short_name())));
            } else if arg.is_abstract() && arg.is_closed() && arg.lacks_static_method(bound).unwrap_or(false)
            {
                return Ok(Some(format!("a type with every static method of '{}'", bound.short_name())));
            }
        }
        Ok(None)
    }

    /// Whether its constraints hold for every argument of `other`, the same parameter of an overridden method. Both
    /// sets of generics have the parameters of that method.
    pub(in crate::loader) fn follows_from(
        &self,
        generics: Generics<'_>,
        other: &GenericParam,
        in_other: Generics<'_>,
    ) -> Result<bool> {
        let (basics, params) =
            (self.class.loader().basics(), other.method.map(MethodDef::params).transpose()?);
        let mut known = Types::from_slice(&[basics.object]);
        // The bounds of the method's own parameters are wanted as the overriding class sees them.
        let mut waiting = vec![other];
        while let Some(param) = waiting.pop() {
            if param.flags.contains(ParamFlags::VALUE_TYPE) && param == other {
                known.push(basics.value_type);
            }
            for bound in param.constraints()? {
                let exact = bound.substitute(in_other)?;
                if !known.contains(&exact) {
                    known.push(exact);
                    if let TypeKind::MethodVar(index) = bound.kind {
                        waiting.extend(params.unwrap_or_default().get(index as usize));
                    }
                }
            }
        }
        let has_class_bound =
            |ty: Type| ty.all_bounds().is_ok_and(|all| all.into_iter().any(Type::is_class_bound));
        let mut flags = other.flags;
        if flags.contains(ParamFlags::VALUE_TYPE) {
            flags |= ParamFlags::DEFAULT_CONSTRUCTOR;
        } else if known.iter().any(|&bound| bound.is_class_bound() || has_class_bound(bound)) {
            flags |= ParamFlags::REFERENCE_TYPE;
        }
        for bound in self.constraints()? {
            let bound = bound.substitute(generics)?;
            if !known.iter().any(|own| own.is_subtype_of(bound).unwrap_or(true)) {
                return Ok(false);
            }
        }
        Ok(flags.contains(self.flags & SPECIAL))
    }
}

/// Fails, with a `TypeLoad` error, unless each argument meets the constraints of its parameter.
pub fn check_constraints(params: &[GenericParam], args: &[Type], generics: Generics<'_>) -> Result<()> {
    for (param, &arg) in params.iter().zip(args) {
        if let Some(wanted) = param.unmet_by(arg, generics)? {
            let owner = param.method.map_or(param.class.to_string(), ToString::to_string);
            let (arg, name) = (arg.short_name(), param.name);
            return Err(LoadError::type_load(format!(
                "'{arg}' violates the constraints of '{name}' in '{owner}': it is not {wanted}."
            )));
        }
    }
    Ok(())
}

impl Type {
    pub fn as_param(self) -> Option<&'static GenericParam> {
        if let TypeKind::Param(param) = self.kind { Some(param) } else { None }
    }

    /// If it is a generic parameter: its constraints, and those of the parameters among them.
    pub fn all_bounds(self) -> Result<Types> {
        let (mut all, mut next) = (Types::from_slice(&[self]), 0);
        while let Some(&ty) = all.get(next) {
            for bound in ty.as_param().map(GenericParam::bounds).transpose()?.unwrap_or_default() {
                if !all.contains(&bound) {
                    all.push(bound);
                }
            }
            next += 1;
        }
        all.remove(0);
        Ok(all)
    }

    /// The type itself or, for a parameter with a value type as its constraint, that type: nothing else meets it.
    pub fn sole_argument(self) -> Type {
        self.all_bounds().unwrap_or_default().into_iter().find(|bound| bound.is_value_type()).unwrap_or(self)
    }

    /// Whether it is a reference type, or a parameter that only those meet.
    pub fn is_always_reference(self) -> bool {
        self.guarantees(ParamFlags::REFERENCE_TYPE).unwrap_or(false)
    }

    /// Whether a constrained call could find no method in this type for a static one of `bound`.
    fn lacks_static_method(self, bound: Type) -> Result<bool> {
        if !bound.is_interface() {
            return Ok(false);
        }
        for &interface in bound.interfaces()?.iter().chain([&bound]) {
            let Some(def) = interface.def().filter(|def| !def.assembly.is_core) else { continue };
            for method in def.methods()?.iter().filter(|method| method.is_static() && method.is_abstract()) {
                if !method.is_explicit_override()?
                    && matches!(self.resolve_interface(method.on(interface)?)?, Found::Nothing)
                {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// Whether only reference types meet it as a constraint.
    fn is_class_bound(self) -> bool {
        let basics = self.loader.basics();
        (self.def().is_some() || self.array_element().is_some())
            && self.is_reference()
            && !self.is_interface()
            && ![basics.object, basics.value_type, basics.enum_type].contains(&self)
    }

    /// Whether it meets one of the special constraints.
    pub(in crate::loader) fn guarantees(self, flag: ParamFlags) -> Result<bool> {
        let is_constructible =
            || !self.is_abstract() && self.constructor(&[]).is_ok_and(|found| found.def.flags.is_public());
        Ok(match (self.as_param(), flag) {
            (Some(param), _) if param.flags.contains(flag) => true,
            (Some(_), ParamFlags::REFERENCE_TYPE) => self.all_bounds()?.into_iter().any(Type::is_class_bound),
            (Some(param), _) => {
                let is_value = |bound: Type| match bound.as_param() {
                    Some(other) => other.flags.contains(ParamFlags::VALUE_TYPE),
                    None => bound.is_value_type() && bound.nullable_value().is_none(),
                };
                param.flags.contains(ParamFlags::VALUE_TYPE) || self.all_bounds()?.into_iter().any(is_value)
            }
            (None, ParamFlags::REFERENCE_TYPE) => self.is_reference(),
            (None, ParamFlags::VALUE_TYPE) => self.is_value_type() && self.nullable_value().is_none(),
            (None, _) => self.is_value_type() || is_constructible(),
        })
    }
}
