//! The rules that an override must keep (ECMA-335 II.9.9, II.10.3, II.22.27, with the .NET augments).
//!
//! Types are compared as reflection shows them, so that a generic parameter has its constraints. What a rule needs
//! and cannot load is reported where it is used.

use crate::loader::definitions::matching::same_signature;
use crate::loader::{Assembly, Generics, Method, MethodDef, Result, Signature, Type, TypeDef};
use crate::metadata::Token;
use crate::metadata::blob::Reader;
use crate::metadata::flags::{Access, MethodFlags, ParamFlags};

/// Why a method cannot override another.
type Defect = Option<&'static str>;

impl TypeDef {
    /// Fails unless every override in the definition is valid, and a concrete class has every method.
    pub(in crate::loader) fn check_overrides(&'static self) -> Result<()> {
        match self.bad_override() {
            Ok(Some(why)) => Err(self.as_type()?.unloadable(&why)),
            _ => Ok(()),
        }
    }

    fn bad_override(&'static self) -> Result<Option<String>> {
        let this = self.as_seen_inside()?;
        let refuse =
            |body: &MethodDef, old: &MethodDef, why| format!("'{body}' cannot override '{old}': {why}");
        let explicit = self.explicit_overrides()?;
        for (index, &(declared, body)) in explicit.iter().enumerate() {
            if explicit[..index].iter().any(|&(other, rival)| rival != body && share_slot(other, declared)) {
                return Ok(Some(refuse(body, declared.def, "another method does")));
            } else if let Some(why) = self.explicit_defect(body, declared).unwrap_or_default() {
                return Ok(Some(refuse(body, declared.def, why)));
            }
        }
        let Some(parent) = this.parent()? else { return Ok(None) };
        for (old, new) in parent.named_methods()?.zip(this.named_methods()?).filter(|(old, new)| old != new) {
            if let Some(why) = self.implicit_defect(new, old).unwrap_or_default() {
                return Ok(Some(refuse(new, old, why)));
            }
        }
        // A slot that follows another gets a method that was not written for it.
        for (old, new) in
            parent.virtual_methods()?.zip(this.virtual_methods()?).filter(|(old, new)| old != new)
        {
            if !self.keeps_result(new, old).unwrap_or(true) {
                return Ok(Some(refuse(new, old, "its result is of another type")));
            }
        }
        let missing = |method| Some(format!("it does not implement '{method}'"));
        if let Some(method) =
            this.virtual_methods()?.find(|method| method.is_abstract() && !this.is_abstract())
        {
            return Ok(missing(method));
        }
        for &interface in this.interfaces()? {
            let Some(def) = interface.def() else { continue };
            for wanted in def.methods()?.iter().filter(|method| method.is_overridable()) {
                if wanted.arity > 0
                    && let Some(body) = self.offer(interface, wanted)?
                    && self.adds_constraint(body, wanted, interface).unwrap_or(false)
                {
                    return Ok(Some(refuse(body, wanted, "it adds a constraint")));
                } else if wanted.is_abstract()
                    && !this.is_abstract()
                    && !this.implements(interface, wanted)?
                    && !wanted.is_explicit_override()?
                {
                    return Ok(missing(wanted));
                }
            }
        }
        Ok(None)
    }

    /// For a method that takes a slot by its name and signature.
    fn implicit_defect(&'static self, body: &'static MethodDef, old: &'static MethodDef) -> Result<Defect> {
        let Some(class) = self.as_seen_inside()?.as_instance_of(old.owner)? else { return Ok(None) };
        if narrows(body, old) {
            return Ok(Some("it is less accessible"));
        }
        self.common_defect(body, old, class)
    }

    /// For a row of the method implementation table.
    fn explicit_defect(&'static self, body: &'static MethodDef, declared: Method) -> Result<Defect> {
        let (this, owner) = (self.as_seen_inside()?, declared.owner);
        if !self.can_dispatch(body, declared)? {
            return Ok(Some("they are not virtual methods of one kind that the type has"));
        } else if !this.lineage()?.any(|class| class == owner) && !this.interfaces()?.contains(&owner) {
            return Ok(Some("the type does not inherit that"));
        } else if this.is_interface() && !body.is_static() && !body.flags.contains(MethodFlags::FINAL) {
            return Ok(Some("an override in an interface must be final"));
        }
        let (own, theirs) = (this.as_instance_of(body.owner)?.unwrap_or(this).generics(), owner.generics());
        if !same_signature(body, own, declared.def, theirs)? {
            let (given, wanted) = (body.signature()?.substitute(own)?, declared.signature_in_definition()?);
            let is_covariant = !owner.is_interface()
                && this.is_reference()
                && given == Signature { ret: given.ret, ..wanted }
                && body.spelling(own)?.has_params_qualified_like(declared.def.spelling(theirs)?)?
                && self.keeps_result(body, declared.def)?;
            if !is_covariant {
                return Ok(Some("its signature differs"));
            }
        }
        if !owner.is_interface()
            && let Some(parent) = this.parent()?
            && parent
                .named_methods()?
                .nth(declared.def.slot()? as usize)
                .is_some_and(|last| !last.is_overridable())
        {
            return Ok(Some("an ancestor has sealed that"));
        }
        self.common_defect(body, declared.def, owner)
    }

    /// `owner` is the instantiation of the class of `old` that this definition has.
    fn common_defect(
        &'static self,
        body: &'static MethodDef,
        old: &'static MethodDef,
        owner: Type,
    ) -> Result<Defect> {
        Ok(if old.flags.contains(MethodFlags::FINAL) {
            Some("that is sealed")
        } else if old.flags.contains(MethodFlags::STRICT) && !self.can_access(old)? {
            Some("that is not accessible")
        } else if self.adds_constraint(body, old, owner)? {
            Some("it adds a constraint")
        } else {
            None
        })
    }

    fn can_access(&'static self, method: &MethodDef) -> Result<bool> {
        Ok(match method.flags.access() {
            Access::Private => self.nesting().any(|outer| outer == method.owner),
            Access::Module => self.assembly.primary() == method.owner.assembly.primary(),
            Access::Assembly | Access::FamilyAndAssembly => {
                self.assembly.primary().sees_internals_of(method.owner.assembly.primary())?
            }
            _ => true,
        })
    }

    /// Whether the result of `body` is that of `old`, or a reference of a subtype. The class has both methods.
    fn keeps_result(&'static self, body: &'static MethodDef, old: &'static MethodDef) -> Result<bool> {
        let this = self.as_type()?;
        let args = body.on(body.owner.as_type()?)?.args;
        let result = |method: &MethodDef| {
            let class = this.as_instance_of(method.owner)?.unwrap_or(this).args();
            method.signature()?.ret.substitute(Generics { class, method: Some(args) })
        };
        result(body)?.is_compatible_with(result(old)?)
    }

    /// Whether `body` refuses a type argument that `old`, in `owner`, takes.
    fn adds_constraint(
        &'static self,
        body: &'static MethodDef,
        old: &'static MethodDef,
        owner: Type,
    ) -> Result<bool> {
        if body.arity == 0 {
            return Ok(false);
        }
        let this = self.as_type()?;
        let args = old.on(old.owner.as_type()?)?.args;
        let in_body =
            Generics { class: this.as_instance_of(body.owner)?.unwrap_or(this).args(), method: Some(args) };
        let in_old = Generics { class: owner.substitute(this.generics())?.args(), method: Some(args) };
        for (own, theirs) in body.params()?.iter().zip(old.params()?) {
            let on_stack = ParamFlags::ALLOWS_BY_REF_LIKE;
            if theirs.flags.contains(on_stack) && !own.flags.contains(on_stack)
                || !own.follows_from(in_body, theirs, in_old)?
            {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

impl MethodDef {
    /// For a method of an interface: whether it stands for another's. If it is abstract, it withdraws a default.
    pub(in crate::loader) fn is_explicit_override(&self) -> Result<bool> {
        Ok(self.owner.virtuals()?.explicit.iter().any(|&(_, body)| body == self))
    }
}

impl Method {
    fn signature_in_definition(self) -> Result<Signature> {
        self.def.signature()?.substitute(self.owner.generics())
    }
}

fn share_slot(a: Method, b: Method) -> bool {
    let slot = |method: Method| method.def.slot().ok().filter(|_| !method.owner.is_interface());
    a == b || slot(a).is_some_and(|own| slot(b) == Some(own))
}

/// Whether some code can call `old` and not `body` (table II.1).
fn narrows(body: &MethodDef, old: &MethodDef) -> bool {
    use Access::*;
    let is_at_home = body.owner.assembly.primary() == old.owner.assembly.primary();
    // A friend of an assembly overrides an internal method as internal, so that is allowed anywhere.
    match (old.flags.access(), body.flags.access()) {
        (Module, _) => !is_at_home,
        (_, Module) => true,
        (Private, _) | (_, Public) => false,
        (FamilyAndAssembly, new) => new == Private,
        (FamilyOrAssembly, Family) => is_at_home,
        (Assembly | Family, FamilyOrAssembly) => false,
        (old, new) => old != new,
    }
}

impl Assembly {
    fn sees_internals_of(&self, other: &Assembly) -> Result<bool> {
        Ok(std::ptr::eq(self, other)
            || other.names_in("InternalsVisibleToAttribute", self)?
            || self.names_in("IgnoresAccessChecksToAttribute", other)?)
    }

    /// Whether one of this assembly's attributes of that class has the name of `other` as its argument.
    fn names_in(&self, attribute: &str, other: &Assembly) -> Result<bool> {
        let names_other = |value: &[u8]| {
            // Two bytes of prologue come first.
            let name = Reader(value.get(2..).unwrap_or_default()).text().flatten();
            let simple = name.and_then(|name| name.split(',').next());
            simple.is_some_and(|name| name.trim().eq_ignore_ascii_case(other.name.name))
        };
        let namespace = "System.Runtime.CompilerServices";
        Ok(self.image.attribute_where(Token::MANIFEST, namespace, attribute, names_other)?.is_some())
    }
}
