//! The method that a type implements an interface's method with (ECMA-335 II.12.2, with the .NET augments).
//!
//! Each class decides in its definition, where `I<T>` and `I<string>` are still distinct, what it offers for each
//! of its interfaces. A call takes the offer of the nearest class that has one, and else a default body.

use crate::loader::definitions::matching::same_signature;
use crate::loader::{
    Body, LoadError, LoadErrorKind, Member, Method, MethodDef, Operand, Operands, Result, Signature, Storage,
    Type, TypeDef, TypeKind,
};

/// What an interface call finds.
pub(in crate::loader) enum Found {
    /// It is abstract if a derived interface has withdrawn the default.
    Method(Method),
    /// Two default bodies, neither more specific than the other.
    Ambiguous(Method, Method),
    Nothing,
}

/// Which instantiations of an interface serve a call.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Fit {
    Exact,
    Variant,
}

impl Fit {
    /// The fits to try, in order.
    fn all(interface: Type) -> &'static [Fit] {
        if interface.is_variant() { &[Fit::Exact, Fit::Variant] } else { &[Fit::Exact] }
    }

    fn accepts(self, own: Type, wanted: Type) -> Result<bool> {
        Ok(own == wanted || self == Fit::Variant && own.is_variant_of(wanted)?)
    }
}

impl TypeDef {
    /// What this very class offers for `wanted` in `interface`, which is one of those that it has, as seen inside.
    pub(in crate::loader) fn offer(
        &'static self,
        interface: Type,
        wanted: &MethodDef,
    ) -> Result<Option<&'static MethodDef>> {
        if let Some(explicit) = self.explicit_offer(interface, wanted)? {
            return Ok(Some(explicit));
        }
        let Some(named) = self.offer_by_name(interface, wanted)? else { return Ok(None) };
        // Unless it lists the interface again, a class only fills the gaps that its ancestors have left.
        if !self.listed_interfaces()?.contains(&interface) {
            for ancestor in self.as_seen_inside()?.ancestors()? {
                if ancestor.has_offer(interface, wanted)? {
                    return Ok(None);
                }
            }
        }
        Ok(Some(named))
    }

    fn explicit_offer(
        &'static self,
        interface: Type,
        wanted: &MethodDef,
    ) -> Result<Option<&'static MethodDef>> {
        let mut explicit = self.virtuals()?.explicit.iter();
        let found = explicit.find(|(declared, _)| declared.def == wanted && declared.owner == interface);
        Ok(found.map(|&(_, body)| body))
    }

    /// A public virtual method with the name and signature of `wanted`, if this class is free to offer one.
    fn offer_by_name(
        &'static self,
        interface: Type,
        wanted: &MethodDef,
    ) -> Result<Option<&'static MethodDef>> {
        let this = self.as_seen_inside()?;
        let Some(parent) = this.parent()?.filter(|_| !wanted.is_static()) else { return Ok(None) };
        let is_inherited = parent.interfaces()?.contains(&interface);
        if is_inherited && !parent.is_abstract() && !self.listed_interfaces()?.contains(&interface) {
            return Ok(None);
        }
        let inherited = parent.named_methods()?.rev().take(if is_inherited { 0 } else { usize::MAX });
        for method in self.methods()?.iter().rev().chain(inherited) {
            if method.name == wanted.name
                && method.is_virtual()
                && method.flags.is_public()
                && let Some(class) = this.as_instance_of(method.owner)?
                && same_signature(wanted, interface.generics(), method, class.generics())?
            {
                return Ok(Some(method));
            }
        }
        Ok(None)
    }
}

impl Type {
    pub(in crate::loader) fn resolve_interface(self, declared: Method) -> Result<Found> {
        if matches!(self.kind, TypeKind::Vector(_)) && declared.owner.is_vector_interface() {
            return (self.loader.library.vector_method)(declared).map(Found::Method);
        }
        let fits = Fit::all(declared.owner);
        for class in self.lineage()?.filter(|class| !class.is_interface()) {
            let Some(def) = class.def() else { continue };
            for fit in fits {
                for interface in def.instantiations_of(declared.def.owner)? {
                    if fit.accepts(interface.substitute(class.generics())?, declared.owner)?
                        && let Some(offer) = def.offer(interface, declared.def)?
                    {
                        return Ok(self.bind(offer, declared)?.map_or(Found::Nothing, Found::Method));
                    }
                }
            }
        }
        for &fit in fits {
            match self.most_specific_defaults(declared, fit)?[..] {
                [] => {}
                [first, second, ..] if fit == Fit::Exact => return Ok(Found::Ambiguous(first, second)),
                [first, ..] => return Ok(Found::Method(first)),
            }
        }
        Ok(Found::Nothing)
    }

    /// Whether this class, or one of its interfaces, has a body for `wanted` in exactly `interface`, or withdraws one.
    pub(in crate::loader) fn implements(self, interface: Type, wanted: &'static MethodDef) -> Result<bool> {
        for class in self.lineage()? {
            if class.has_offer(interface, wanted)? {
                return Ok(true);
            }
        }
        Ok(!self.most_specific_defaults(wanted.on(interface)?, Fit::Exact)?.is_empty())
    }

    /// Whether this very class has a method for `wanted` in exactly `interface`, even if an ancestor's prevails.
    fn has_offer(self, interface: Type, wanted: &MethodDef) -> Result<bool> {
        let Some(def) = self.def() else { return Ok(false) };
        for own in def.instantiations_of(wanted.owner)? {
            if own.substitute(self.generics())? == interface
                && (def.explicit_offer(own, wanted)?.is_some() || def.offer_by_name(own, wanted)?.is_some())
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The method that runs on this type, given the one that it or an ancestor offers.
    fn bind(self, offer: &'static MethodDef, declared: Method) -> Result<Option<Method>> {
        if offer.is_virtual() && !offer.is_static() {
            return self.method_in_slot(offer.slot()?, declared.args);
        }
        self.as_instance_of(offer.owner)?.map(|owner| offer.instantiate(owner, declared.args)).transpose()
    }

    /// The bodies that the interfaces have for `declared`, without those that a derived interface replaces.
    fn most_specific_defaults(self, declared: Method, fit: Fit) -> Result<Vec<Method>> {
        // The interfaces that a class adds come before those of its parent.
        let mut interfaces = Vec::from_iter(Some(self).filter(|ty| ty.is_interface()));
        for class in self.lineage()? {
            let inherited = class.parent()?.map(Type::interfaces).transpose()?.unwrap_or_default();
            interfaces.extend(class.interfaces()?.iter().skip(inherited.len()));
        }
        let replaces = |a: Method, b: Method| {
            let is_tie = fit == Fit::Variant && a.def.owner == b.def.owner;
            !is_tie && a.owner.is_subtype_of(b.owner).unwrap_or(false)
        };
        let mut best = Vec::<Method>::new();
        for interface in interfaces {
            let Some(body) = interface.default_body(declared, fit)? else { continue };
            if let Some(at) = best.iter().position(|&other| replaces(body, other)) {
                best[at] = body;
                best.retain(|&other| other == body || !replaces(body, other));
            } else if !best.iter().any(|&other| replaces(other, body)) {
                best.push(body);
            }
        }
        Ok(best)
    }

    /// The body that this very interface has for `declared`.
    fn default_body(self, declared: Method, fit: Fit) -> Result<Option<Method>> {
        let Some(def) = self.def() else { return Ok(None) };
        if !declared.def.is_abstract() && fit.accepts(self, declared.owner)? {
            return declared.def.instantiate(self, declared.args).map(Some);
        }
        for &(overridden, body) in &def.virtuals()?.explicit {
            if overridden.def == declared.def
                && fit.accepts(overridden.owner.substitute(self.generics())?, declared.owner)?
            {
                return body.instantiate(self, declared.args).map(Some);
            }
        }
        Ok(None)
    }

    /// As [`Type::resolve_virtual`], but the error is what a call throws if it finds no body.
    pub fn require_virtual(self, declared: Method) -> Result<Method> {
        let found = self.resolve_virtual(declared)?;
        if let Some(method) = found.filter(|method| !method.def.is_abstract()) {
            return Ok(method);
        }
        let name = self.short_name();
        if declared.owner.is_interface()
            && let Found::Ambiguous(first, second) = self.resolve_interface(declared)?
        {
            let message = format!("'{name}' inherits both '{first}' and '{second}' for '{declared}'.");
            return Err(LoadError::new(LoadErrorKind::AmbiguousImplementation, message));
        }
        Err(LoadError::new(
            LoadErrorKind::EntryPointNotFound,
            format!("'{name}' does not implement '{declared}'."),
        ))
    }

    /// What a `constrained.` call of a static method, or of a method on a pointer to a value of this type, runs.
    pub fn resolve_constrained(self, declared: Method) -> Result<Method> {
        let ty = self.stand_in_for(declared);
        let found = ty.require_virtual(declared)?;
        if found.def.is_static() || found.owner == ty { Ok(found) } else { self.call_on_box(declared) }
    }

    /// The type whose method does for a value of this one what `declared` does for its box. An enum hashes as its
    /// underlying type.
    pub fn stand_in_for(self, declared: Method) -> Type {
        match self.storage {
            Storage::Primitive(underlying)
                if self.is_enum() && declared.def.name == "GetHashCode" && !declared.owner.is_interface() =>
            {
                self.loader.basics().primitive(underlying)
            }
            _ => self,
        }
    }

    /// A method that takes a pointer to a value and further arguments, and calls `declared` on a box of the value.
    /// That is a tail call, so the method is in no stack trace.
    fn call_on_box(self, declared: Method) -> Result<Method> {
        const LDARG: [u8; 2] = [0xfe, 0x09];
        const TAIL: [u8; 2] = [0xfe, 0x14];
        const LDARG_0: u8 = 0x02;
        const RET: u8 = 0x2a;
        const CALLVIRT: u8 = 0x6f;
        const LDOBJ: u8 = 0x71;
        const BOX: u8 = 0x8c;
        let (loader, mut operands) = (self.loader, Operands::default());
        let [ty, method] = [Member::Type(self), Member::Method(declared)]
            .map(|member| operands.add(Operand::Member(member)).0.to_le_bytes());
        let mut signature = Signature { has_this: false, ..declared.signature()?.clone() };
        let mut code = [&[LDARG_0, LDOBJ][..], &ty, &[BOX], &ty].concat();
        for index in 1..=signature.params.len() as u16 {
            code.extend(LDARG.into_iter().chain(index.to_le_bytes()));
        }
        code.extend([&TAIL[..], &[CALLVIRT], &method, &[RET]].concat());
        signature.params.insert(0, self.by_ref()?);
        let (code, scope) = (loader.arena.slice(&code), loader.arena.alloc(operands));
        let body = Body { code, locals: Vec::new(), clauses: Vec::new(), scope };
        MethodDef::synthesize(
            loader.core().require_type("System", "ValueType")?,
            declared.def.name,
            signature,
            body,
            None,
        )
    }
}
