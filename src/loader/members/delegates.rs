//! The ways in which a delegate can be bound to a method (ECMA-335 II.14.6).

use crate::loader::{Method, Result, Type};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum DelegateKind {
    /// The method takes the target, and then the arguments of `Invoke`.
    Closed,
    /// The same, but the target is a box, and the method takes the address of the value in it.
    ClosedOverValue,
    /// The method takes the arguments of `Invoke` alone.
    Open,
    /// The same, and the class of the first argument chooses the method.
    OpenVirtual,
}

impl DelegateKind {
    /// How a delegate of type `ty` calls `method`, unless their numbers of arguments rule that out.
    pub fn of(ty: Type, method: Method) -> Result<Option<Self>> {
        let (given, own) = (ty.delegate_invoke()?.signature()?, method.signature()?);
        Ok(match (own.params.len() + usize::from(own.has_this)).checked_sub(given.params.len()) {
            Some(1) if own.has_this && method.owner.is_value_type() => Some(Self::ClosedOverValue),
            Some(1) => Some(Self::Closed),
            Some(0) if own.has_this && method.def.is_virtual() && method.owner.is_reference() => {
                Some(Self::OpenVirtual)
            }
            Some(0) => Some(Self::Open),
            _ => None,
        })
    }
}
