//! Definitions of methods, and their bodies.

use std::sync::atomic::AtomicU32;

use once_cell::race::{OnceBool, OnceRef};

use super::params::{as_types, read_params};
use crate::loader::description::Replacement;
use crate::loader::{
    GenericParam, LoadError, LoadErrorKind, Method, MethodData, Result, Scope, Signature, Type, TypeDef,
    Unit, by_address,
};
use crate::metadata::cil::Clause;
use crate::metadata::flags::{ImplFlags, MethodFlags};
use crate::metadata::{TableId, Token, signature};

/// A row of the method table, or a method made at run time.
pub struct MethodDef {
    pub owner: &'static TypeDef,
    /// Null for a method made at run time.
    pub token: Token,
    pub name: &'static str,
    pub flags: MethodFlags,
    pub impl_flags: ImplFlags,
    pub arity: usize,
    /// Whether a reload has added it. It has no token, and yet its CIL is a compiler's.
    pub is_added: bool,
    /// The virtual slot; valid once the owner's virtual methods have been laid out.
    pub(in crate::loader) slot: AtomicU32,
    /// The method itself, if neither it nor its class is generic.
    pub(in crate::loader) plain: OnceRef<'static, MethodData>,
    pub(super) params: OnceRef<'static, Vec<GenericParam>>,
    pub(super) signature: OnceRef<'static, Signature>,
    pub(super) body: OnceRef<'static, Option<Body>>,
    /// For the compiler: whether the types in its CIL are proven to fit.
    pub is_proven: OnceBool,
    /// For the compiler: how often quick code has run each block of its CIL.
    pub block_counts: OnceRef<'static, Vec<AtomicU32>>,
    /// What it goes with, unless it lasts as long as the runtime.
    pub unit: Option<&'static Unit>,
}

/// A method's CIL, wherever it came from.
pub struct Body {
    pub code: &'static [u8],
    pub locals: Vec<Local>,
    pub clauses: Vec<Clause>,
    /// What the tokens in the code and the clauses mean.
    pub scope: &'static dyn Scope,
}

#[derive(Clone, Copy)]
pub struct Local {
    pub ty: Type,
    pub pinned: bool,
}

by_address!(MethodDef, |this| this);

impl MethodDef {
    pub(super) fn read(owner: &'static TypeDef, number: u32) -> Result<Self> {
        let row = owner.assembly.image.method_def(number)?;
        let mut def = Self {
            token: Token::new(TableId::MethodDef, number),
            impl_flags: row.impl_flags,
            arity: signature::arity(row.signature)?,
            ..Self::blank(owner, row.name, row.flags)
        };
        if let Some(replacement) = def.replacement() {
            def.impl_flags.set(ImplFlags::INTERNAL_CALL, matches!(replacement, Replacement::Rust));
            if matches!(replacement, Replacement::Formula(_)) {
                def.impl_flags.insert(ImplFlags::AGGRESSIVE_INLINING);
            }
        }
        Ok(def)
    }

    /// What the class library puts in place of the method's body.
    fn replacement(&self) -> Option<Replacement> {
        if self.owner.assembly.is_library { (self.owner.loader().library.replacement)(self) } else { None }
    }

    pub(super) fn blank(owner: &'static TypeDef, name: &'static str, flags: MethodFlags) -> Self {
        Self {
            owner,
            token: Token(0),
            name,
            flags,
            impl_flags: ImplFlags::empty(),
            arity: 0,
            is_added: false,
            slot: AtomicU32::new(0),
            plain: OnceRef::new(),
            params: OnceRef::new(),
            signature: OnceRef::new(),
            body: OnceRef::new(),
            is_proven: OnceBool::new(),
            block_counts: OnceRef::new(),
            unit: None,
        }
    }

    /// Whether it was declared without its body, and has none yet.
    pub fn awaits_body(&self) -> bool {
        self.impl_flags.contains(ImplFlags::FORWARD_REF) && self.body.get().is_none()
    }

    pub fn missing_body(&self) -> LoadError {
        LoadError::new(LoadErrorKind::MissingMethod, format!("'{self}' has no body yet."))
    }

    /// Gives a method the body that it awaits, and says whether it did.
    pub fn define(&self, body: Body) -> bool {
        self.awaits_body() && self.body.set(self.owner.loader().arena.alloc(Some(body))).is_ok()
    }

    pub fn is_static(&self) -> bool {
        self.flags.contains(MethodFlags::STATIC)
    }

    pub fn is_virtual(&self) -> bool {
        self.flags.contains(MethodFlags::VIRTUAL)
    }

    /// Whether it is virtual and not final.
    pub fn is_overridable(&self) -> bool {
        self.is_virtual() && !self.flags.contains(MethodFlags::FINAL)
    }

    pub fn is_abstract(&self) -> bool {
        self.flags.contains(MethodFlags::ABSTRACT)
    }

    pub fn params(&'static self) -> Result<&'static [GenericParam]> {
        if self.arity == 0 {
            return Ok(&[]);
        }
        Ok(self.owner.loader().cached(&self.params, || read_params(self.owner, Some(self)))?)
    }

    /// The method as a member of `owner`; if it is generic, its definition as reflection shows it.
    pub fn on(&'static self, owner: Type) -> Result<Method> {
        self.instantiate(owner, &as_types(self.params()?)?)
    }

    /// The signature as the assembly has it.
    pub fn signature_blob(&self) -> Result<&'static [u8]> {
        Ok(self.owner.assembly.image.signature(self.token)?)
    }

    pub fn signature(&self) -> Result<&'static Signature> {
        let assembly = self.owner.assembly;
        assembly
            .loader
            .cached(&self.signature, || self.checked(assembly.method_signature(self.signature_blob()?)?))
    }

    pub(super) fn checked(&self, signature: Signature) -> Result<Signature> {
        if signature.has_this == self.is_static() {
            return Err(LoadError::bad_image(format!("The signature of '{self}' contradicts its flags.")));
        }
        Ok(signature)
    }

    /// The CIL, unless the method is abstract or the runtime supplies it.
    pub fn body(&self) -> Result<Option<&'static Body>> {
        Ok(self.owner.loader().cached(&self.body, || self.read_body())?.as_ref())
    }

    fn read_body(&self) -> Result<Option<Body>> {
        match self.replacement() {
            None => self.body_in_image(),
            Some(Replacement::Rust) => Ok(None),
            Some(Replacement::Cil(rewrite) | Replacement::Formula(rewrite)) => {
                let empty = || Body {
                    code: &[],
                    locals: Vec::new(),
                    clauses: Vec::new(),
                    scope: self.owner.assembly,
                };
                let mut body = self.body_in_image()?.unwrap_or_else(empty);
                rewrite(self, &mut body)?;
                Ok(Some(body))
            }
        }
    }

    pub(in crate::loader) fn body_in_image(&self) -> Result<Option<Body>> {
        let assembly = self.owner.assembly;
        let Some(raw) = assembly.image.body(self.token)? else {
            return if self.impl_flags.contains(ImplFlags::FORWARD_REF) {
                Err(self.missing_body())
            } else {
                (assembly.loader.library.implied_body)(self)
            };
        };
        let locals = raw.locals.map(|token| assembly.locals(token)).transpose()?.unwrap_or_default();
        Ok(Some(Body { code: raw.code, locals, clauses: raw.clauses, scope: assembly }))
    }

    /// Whether it is meant for C to call, so that its address is that of a C function.
    pub fn is_for_unmanaged_callers(&self) -> Result<bool> {
        let (image, marker) = (&self.owner.assembly.image, "UnmanagedCallersOnlyAttribute");
        Ok(self.is_static()
            && !self.token.is_null()
            && image.attribute(self.token, "System.Runtime.InteropServices", marker)?.is_some())
    }
}
