//! Why code is not shared, in words.

use serde::Serialize;

use super::{Instruction, names};
use crate::loader::{LoadError, MethodDef};
use crate::sharing::{Need, Owner, Policy, Refusal};

/// Why code is not shared.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Reason {
    /// The reason, for programs.
    pub kind: ReasonKind,
    /// The reason, for people. Its wording may change.
    pub text: String,
    /// The instruction that is the cause, if one is. It may be that of a method which was inlined.
    pub instruction: Option<Instruction>,
}

/// The kinds of [`Reason`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum ReasonKind {
    /// The policy does not share between such type arguments.
    Policy,
    /// The method has no CIL: it is an internal call or a platform invoke.
    Native,
    /// The method is invalid, or needs something that cannot be loaded.
    Error,
    /// The value types have different layouts.
    Layout,
    /// The code calls a method of its value type.
    Call,
    /// The code compares its value type with another type.
    Comparison,
    /// The code boxes a value of its value type in order to cast it.
    Cast,
    /// The code calls an unmanaged function pointer.
    UnmanagedCall,
    /// Cold instantiations share one body, and hot ones have left it for code that knows their layouts.
    Heat,
}

impl Reason {
    fn new(kind: ReasonKind, text: impl Into<String>) -> Self {
        Self { kind, text: text.into(), instruction: None }
    }

    pub(super) fn at(self, def: &'static MethodDef, offset: Option<u32>) -> Self {
        Self { instruction: offset.and_then(|offset| Instruction::at(def, offset)), ..self }
    }

    /// Why a method has several bodies, or one for a single instantiation, when no shape of it was refused.
    pub(super) fn by_default(policy: Policy, def: &MethodDef) -> Self {
        match policy {
            _ if matches!(def.body(), Ok(None)) => Self::new(ReasonKind::Native, "it has no CIL"),
            Policy::Off => Self::new(ReasonKind::Policy, "sharing is off"),
            Policy::Reference => Self::new(ReasonKind::Policy, "a type argument is a value type"),
            Policy::Partial => Self::new(ReasonKind::Policy, "the policy keeps value types apart"),
            Policy::Layout => {
                Self::new(ReasonKind::Layout, "the type arguments differ in layout, or are Nullable")
            }
        }
    }

    pub(super) fn for_heat() -> Self {
        Self::new(ReasonKind::Heat, "hot code knows more about its types than cold code")
    }

    pub(super) fn from_error(error: &LoadError) -> Self {
        Self::new(ReasonKind::Error, format!("it cannot be compiled: {}", error.to_string().trim_end()))
    }

    pub(super) fn from_refusal(def: &'static MethodDef, refusal: Refusal) -> Self {
        let param = names::open(def).and_then(|open| Owner::of(open).args().nth(refusal.hole as usize));
        let param = param.map_or("a type argument".into(), |param| param.to_string());
        let (kind, deed) = match refusal.need {
            Need::Layout => (ReasonKind::Layout, format!("needs the layout of {param}")),
            Need::Call => (ReasonKind::Call, format!("calls a method of {param}")),
            Need::Comparison => {
                (ReasonKind::Comparison, format!("compares typeof({param}) with another type"))
            }
            Need::Cast => (ReasonKind::Cast, format!("casts to or from {param} through a box")),
            Need::UnmanagedCall => (ReasonKind::UnmanagedCall, "calls an unmanaged function pointer".into()),
            Need::Error => (ReasonKind::Error, "is invalid, or needs something that cannot be loaded".into()),
        };
        let within = refusal.within;
        let text = if within == def {
            format!("it {deed}")
        } else {
            format!("it inlines {}.{}, which {deed}", names::bare(within.owner), names::member(within))
        };
        Self::new(kind, text).at(within, refusal.offset)
    }
}
