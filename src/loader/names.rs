//! Names, as `Type.ToString` and stack traces spell them.

use std::fmt::{Debug, Display, Formatter, Result};

use super::{Field, Method, MethodDef, Signature, Type, TypeDef, TypeKind};

/// How many enclosing types a name shows. Damaged metadata can nest a type in itself.
const MAX_ENCLOSING: usize = 64;
/// How long a name in a message may be.
const MAX_SHORT_NAME: usize = 200;

fn list(f: &mut Formatter<'_>, open: &str, types: &[Type], separator: &str, close: &str) -> Result {
    f.write_str(open)?;
    for (index, ty) in types.iter().enumerate() {
        write!(f, "{}{ty}", if index == 0 { "" } else { separator })?;
    }
    f.write_str(close)
}

fn arguments(f: &mut Formatter<'_>, args: &[Type]) -> Result {
    if args.is_empty() { Ok(()) } else { list(f, "[", args, ",", "]") }
}

impl TypeDef {
    /// The type, then those that enclose it, nearest first.
    pub fn nesting(&self) -> impl Iterator<Item = &TypeDef> {
        std::iter::successors(Some(self), |def| def.enclosing().ok().flatten()).take(MAX_ENCLOSING)
    }
}

impl Display for TypeDef {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        let chain: Vec<_> = self.nesting().collect();
        for (index, def) in chain.iter().rev().enumerate() {
            let (plus, dot) =
                (if index == 0 { "" } else { "+" }, if def.namespace.is_empty() { "" } else { "." });
            write!(f, "{plus}{}{dot}{}", def.namespace, def.name)?;
        }
        Ok(())
    }
}

impl Display for Type {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        match self.kind {
            TypeKind::Class(def, args) => write!(f, "{def}").and_then(|()| arguments(f, args)),
            TypeKind::Vector(element) => write!(f, "{element}[]"),
            TypeKind::Array(element, 1) => write!(f, "{element}[*]"),
            TypeKind::Array(element, rank) => write!(f, "{element}[{}]", ",".repeat(rank as usize - 1)),
            TypeKind::Pointer(target) => write!(f, "{target}*"),
            TypeKind::ByRef(target) => write!(f, "{target}&"),
            TypeKind::Var(index) => write!(f, "!{index}"),
            TypeKind::MethodVar(index) => write!(f, "!!{index}"),
            TypeKind::Param(param) => f.write_str(param.name),
            TypeKind::Hole(index) => write!(f, "${index}"),
            TypeKind::ValueHole(index, class) => write!(f, "${index}:{class}"),
            TypeKind::AnyHole(index) => write!(f, "${index}:any"),
        }
    }
}

impl Type {
    /// The name, cut to a length that suits a message.
    pub fn short_name(self) -> String {
        let name = self.to_string();
        match name.char_indices().nth(MAX_SHORT_NAME) {
            Some((cut, _)) => format!("{}...", &name[..cut]),
            None => name,
        }
    }
}

/// The parameter list.
impl Display for Signature {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        list(f, "(", &self.params, ", ", ")")
    }
}

impl Display for MethodDef {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        write!(f, "{}.{}", self.owner, self.name)
    }
}

impl Display for Method {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        write!(f, "{}.{}", self.owner, self.def.name)?;
        arguments(f, self.args)
    }
}

impl Display for Field {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        write!(f, "{}.{}", self.owner, self.def.name)
    }
}

macro_rules! debug_as_display {
    ($($name:ty),*) => {$(
        impl Debug for $name {
            fn fmt(&self, f: &mut Formatter<'_>) -> Result {
                Display::fmt(self, f)
            }
        }
    )*};
}

debug_as_display!(Type, Method, Field, Signature);
