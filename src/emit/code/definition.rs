//! The method that is being defined, and the generic parameters that its code may mention.

use crate::api::link::Step;
use crate::emit::{invalid, require};
use crate::loader::{Field, Member, Method, MethodDef, Type, TypeKind, Types};

#[derive(Clone, Copy)]
pub struct Definition {
    /// The method with its own generic parameters, and its class's, as arguments.
    pub method: Method,
}

impl Definition {
    pub fn of(def: &'static MethodDef) -> Step<Self> {
        Ok(Self { method: def.on(def.owner.as_type()?)? })
    }

    pub fn type_parameter(self, name: &str) -> Step<Type> {
        let mut all = self.method.args.iter().chain(self.method.owner.args()).copied();
        let found = all.find(|ty| matches!(ty.kind, TypeKind::Param(param) if param.name == name));
        found.ok_or_else(|| invalid(format!("'{}' has no generic parameter '{name}'.", self.method.def)))
    }

    /// The type with a position for each generic parameter.
    pub fn positional_type(self, ty: Type) -> Step<Type> {
        let kind = match ty.kind {
            _ if ty.is_closed() => return Ok(ty),
            TypeKind::Param(param) if self.method.args.contains(&ty) => {
                TypeKind::MethodVar(param.index as u32)
            }
            TypeKind::Param(param) => {
                let owner = param.method.map_or(param.class.to_string(), MethodDef::to_string);
                require!(
                    self.method.owner.args().contains(&ty),
                    "'{owner}' needs a type argument for '{ty}'"
                );
                TypeKind::Var(param.index as u32)
            }
            kind => return Ok(ty.loader.intern(kind.with_parts(&self.positional_types(kind.parts())?))?),
        };
        Ok(ty.loader.intern(kind)?)
    }

    fn positional_types(self, types: &[Type]) -> Step<Types> {
        types.iter().map(|&ty| self.positional_type(ty)).collect()
    }

    pub fn positional(self, member: Member) -> Step<Member> {
        Ok(match member {
            Member::Type(ty) => Member::Type(self.positional_type(ty)?),
            Member::Field(field) => {
                Member::Field(Field { owner: self.positional_type(field.owner)?, ..field })
            }
            Member::Method(method) => {
                let (owner, args) =
                    (self.positional_type(method.owner)?, self.positional_types(method.args)?);
                Member::Method(method.def.instantiate(owner, &args)?)
            }
            Member::VarArgCall(..) | Member::ArrayMethod(..) => member,
        })
    }
}
