//! The generic parameters of types and methods.

use once_cell::race::OnceRef;

use crate::loader::{MethodDef, Result, Scope, Type, TypeDef, TypeKind, Types, by_address};
use crate::metadata::flags::ParamFlags;
use crate::metadata::{GenericParamRow, TableId, Token};

/// A generic parameter of a type or method.
pub struct GenericParam {
    pub class: &'static TypeDef,
    /// The method, if it is a method's parameter.
    pub method: Option<&'static MethodDef>,
    pub token: Token,
    pub index: usize,
    pub name: &'static str,
    pub flags: ParamFlags,
    constraints: OnceRef<'static, Vec<Type>>,
}

by_address!(GenericParam, |this| this);

pub(super) fn read_params(
    class: &'static TypeDef,
    method: Option<&'static MethodDef>,
) -> Result<Vec<GenericParam>> {
    let rows = class.assembly.image.generic_params(method.map_or(class.token, |method| method.token))?;
    let mut params = Vec::with_capacity(rows.len());
    for (index, row) in rows.enumerate() {
        let GenericParamRow { token, name, flags } = row?;
        params.push(GenericParam { class, method, token, index, name, flags, constraints: OnceRef::new() });
    }
    Ok(params)
}

pub(super) fn as_types(params: &'static [GenericParam]) -> Result<Types> {
    params.iter().map(|param| param.class.loader().intern(TypeKind::Param(param))).collect()
}

impl GenericParam {
    /// One of a method that a reload has added.
    pub(super) fn of_added(
        method: &'static MethodDef,
        index: usize,
        name: &'static str,
        flags: ParamFlags,
        types: Vec<Type>,
    ) -> Self {
        let (token, constraints) = (Token::new(TableId::GenericParam, 0), OnceRef::new());
        constraints.get_or_init(|| method.arena().alloc(types));
        Self { class: method.owner, method: Some(method), token, index, name, flags, constraints }
    }

    /// The types that an argument must be assignable to.
    pub fn constraints(&self) -> Result<&'static [Type]> {
        let assembly = self.class.assembly;
        let read = || assembly.image.constraints_of(self.token)?.map(|token| assembly.ty(token?)).collect();
        Ok(assembly.loader.cached(&self.constraints, read)?)
    }
}
