//! Writes the types that declarations mention: in signatures (ECMA-335 II.23.2), and as tokens.

use super::writer::Writer;
use crate::api::link::Step;
use crate::emit::spec::{ClassKind, Form, GenericsSpec, MethodKind, MethodSpec, TypeSpec};
use crate::emit::{invalid, require};
use crate::loader::{Category, Type, TypeDef, TypeKind};
use crate::metadata::element::*;
use crate::metadata::writer::{compress, compress_type};
use crate::metadata::{TableId, Token};

/// The generic parameters that a name can mean.
#[derive(Clone, Copy)]
pub struct InScope<'a> {
    pub class: &'a GenericsSpec,
    pub method: Option<&'a GenericsSpec>,
}

/// A class without its type arguments.
struct Head {
    token: Token,
    is_value_type: bool,
    arity: usize,
    name: String,
}

impl InScope<'_> {
    fn find(self, name: &str) -> Option<(u8, usize)> {
        let of_method = self.method.and_then(|generics| generics.position(name));
        of_method.map(|index| (METHOD_VAR, index)).or(self.class.position(name).map(|index| (VAR, index)))
    }
}

impl Head {
    /// Writes all but the `count` arguments.
    fn write(&self, out: &mut Vec<u8>, count: usize) -> Step<()> {
        require!(count == self.arity, "'{}' takes {} type arguments, not {count}", self.name, self.arity);
        if count > 0 {
            out.push(INSTANCE);
        }
        out.push(if self.is_value_type { VALUE_TYPE } else { CLASS });
        compress_type(out, self.token);
        if count > 0 {
            compress(out, count);
        }
        Ok(())
    }
}

impl Writer<'_> {
    pub(super) fn field_signature(&mut self, ty: &TypeSpec, scope: InScope<'_>) -> Step<u32> {
        let mut out = vec![FIELD];
        self.write_spec(&mut out, ty, scope)?;
        Ok(self.image.blob(&out))
    }

    pub(super) fn method_signature(&mut self, method: &MethodSpec, scope: InScope<'_>) -> Step<u32> {
        let mut out = vec![if method.kind == MethodKind::Static { 0 } else { HAS_THIS }];
        if !method.generics.names.is_empty() {
            out[0] |= GENERIC;
            compress(&mut out, method.generics.names.len());
        }
        compress(&mut out, method.parameters.len());
        match &method.result {
            Some(ty) => self.write_spec(&mut out, ty, scope)?,
            None => out.push(VOID),
        }
        method.parameters.iter().try_for_each(|(_, ty)| self.write_spec(&mut out, ty, scope))?;
        Ok(self.image.blob(&out))
    }

    /// The token of a base class, an interface or a constraint.
    pub(super) fn type_token(&mut self, ty: &TypeSpec, scope: InScope<'_>) -> Step<Token> {
        let mut out = Vec::new();
        self.write_spec(&mut out, ty, scope)?;
        if matches!(out[0], CLASS | VALUE_TYPE | OBJECT) {
            return Ok(self.head(ty)?.token);
        }
        let blob = self.image.blob(&out);
        Ok(self.image.row(TableId::TypeSpec, &[blob]))
    }

    /// The row that refers to a loaded class.
    pub(super) fn reference(&mut self, def: &'static TypeDef) -> Step<Token> {
        if let Some(&token) = self.references.get(&def) {
            return Ok(token);
        }
        let scope = match def.enclosing()? {
            Some(outer) => self.reference(outer)?,
            None => *self.assemblies.entry(def.assembly).or_insert_with(|| {
                let [major, minor, build, revision] = def.assembly.name.version.map(u32::from);
                let name = self.image.string(def.assembly.name.name);
                self.image.row(TableId::AssemblyRef, &[major, minor, build, revision, 0, 0, name, 0, 0])
            }),
        };
        let (name, namespace) = (self.image.string(def.name), self.image.string(def.namespace));
        let token = self.image.row(TableId::TypeRef, &[scope.0, name, namespace]);
        self.references.insert(def, token);
        Ok(token)
    }

    fn write_spec(&mut self, out: &mut Vec<u8>, ty: &TypeSpec, scope: InScope<'_>) -> Step<()> {
        match &ty.0 {
            Form::Loaded(ty) => self.write_loaded(out, crate::api::types::closed(self.call.follow(&ty.0)?)?),
            Form::Named(name) => {
                let Some((kind, index)) = scope.find(name) else { return self.head(ty)?.write(out, 0) };
                out.push(kind);
                compress(out, index);
                Ok(())
            }
            Form::Instance(generic, arguments) => {
                self.head(generic)?.write(out, arguments.len())?;
                arguments.iter().try_for_each(|argument| self.write_spec(out, argument, scope))
            }
            Form::Array(part) | Form::ByRef(part) => {
                out.push(if matches!(ty.0, Form::Array(_)) { VECTOR } else { BY_REF });
                self.write_spec(out, part, scope)
            }
        }
    }

    fn write_loaded(&mut self, out: &mut Vec<u8>, ty: Type) -> Step<()> {
        let basics = ty.loader.basics();
        match ty.kind {
            _ if ty == basics.object => out.push(OBJECT),
            _ if ty == basics.string => out.push(STRING),
            TypeKind::Class(def, arguments) => match def.category {
                Category::Void => out.push(VOID),
                Category::Primitive(primitive) => out.push(primitive.element_type()),
                _ => self.loaded_head(def)?.write(out, arguments.len())?,
            },
            TypeKind::Vector(_) => out.push(VECTOR),
            TypeKind::Array(..) => out.push(ARRAY),
            TypeKind::Pointer(_) => out.push(POINTER),
            _ => out.push(BY_REF),
        }
        ty.kind.parts().iter().try_for_each(|&part| self.write_loaded(out, part))?;
        if let TypeKind::Array(_, rank) = ty.kind {
            out.extend([rank as u8, 0, 0]);
        }
        Ok(())
    }

    fn head(&mut self, ty: &TypeSpec) -> Step<Head> {
        match &ty.0 {
            Form::Named(name) => {
                let unknown = || invalid(format!("'{name}' names no generic parameter or class here"));
                let &(token, class) = self.classes.get(name.as_str()).ok_or_else(unknown)?;
                let (is_value_type, arity) = (class.kind == ClassKind::Struct, class.generics.names.len());
                Ok(Head { token, is_value_type, arity, name: name.clone() })
            }
            Form::Loaded(ty) => match self.call.follow(&ty.0)?.def() {
                Some(def) => self.loaded_head(def),
                None => Err(invalid(format!("'{ty}' takes no type arguments"))),
            },
            _ => Err(invalid("only a generic class takes type arguments")),
        }
    }

    fn loaded_head(&mut self, def: &'static TypeDef) -> Step<Head> {
        let is_value_type = def.as_type()?.is_value_type();
        Ok(Head { token: self.reference(def)?, is_value_type, arity: def.arity, name: def.to_string() })
    }
}
