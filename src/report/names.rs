//! Names as C# writes them. A method's class has its namespace; the types in its signature do not.

use crate::loader::{Category, Field, Method, MethodDef, Primitive, Type, TypeDef, TypeKind};
use crate::sharing::Owner;

/// A name's types are left out from this length on. Recursive generics make names without bound.
const MAX_LENGTH: usize = 1000;

/// Writes names, and calls the arguments of one shape what their parameters are called.
#[derive(Default)]
pub struct Names(Vec<(Type, Type)>);

/// The method as its source declares it.
pub fn definition(def: &'static MethodDef) -> String {
    open(def).map_or_else(|| path(def), |method| Names::default().method(method))
}

/// The method with its own parameters as its type arguments.
pub fn open(def: &'static MethodDef) -> Option<Method> {
    def.on(def.owner.as_type().ok()?).ok()
}

/// The names from the namespace down to the method, with no lists of types.
pub fn path(def: &MethodDef) -> String {
    format!("{}.{}", type_path(def.owner), member(def))
}

pub fn type_path(def: &TypeDef) -> String {
    let mut parts: Vec<_> = def.nesting().map(bare).collect();
    parts.extend(def.nesting().last().map(|outermost| outermost.namespace).filter(|space| !space.is_empty()));
    parts.reverse();
    parts.join(".")
}

/// The name of a type without the number of its parameters, or the `<FILE>FHASH__` of a type that is local to a file.
pub fn bare(def: &TypeDef) -> &'static str {
    let marked = def.name.strip_prefix('<').and_then(|rest| rest.split_once(">F")?.1.split_once("__"));
    let name = marked.filter(|(hash, _)| hash.len() == 64).map_or(def.name, |(_, name)| name);
    name.rsplit_once('`').filter(|(_, count)| count.parse::<u32>().is_ok()).map_or(name, |(name, _)| name)
}

/// A constructor is named after its class.
pub fn member(def: &MethodDef) -> String {
    match def.name {
        ".ctor" => bare(def.owner).into(),
        ".cctor" => format!("static {}", bare(def.owner)),
        name => name.into(),
    }
}

pub fn keyword(def: &TypeDef) -> Option<&'static str> {
    use Primitive::*;
    Some(match def.category {
        Category::Primitive(I1) => "sbyte",
        Category::Primitive(U1) => "byte",
        Category::Primitive(I2) => "short",
        Category::Primitive(U2) => "ushort",
        Category::Primitive(I4) => "int",
        Category::Primitive(U4) => "uint",
        Category::Primitive(I8) => "long",
        Category::Primitive(U8) => "ulong",
        Category::Primitive(R4) => "float",
        Category::Primitive(R8) => "double",
        Category::Primitive(primitive @ (Bool | Char | I | U)) => primitive.keyword(),
        Category::Void => "void",
        _ if def.is("System", "Object") => "object",
        _ if def.is("System", "String") => "string",
        _ if def.is("System", "Decimal") => "decimal",
        _ => return None,
    })
}

/// The positions of the parameters that are marked as going out only.
fn outputs(def: &MethodDef) -> Vec<usize> {
    const IN: u16 = 1;
    const OUT: u16 = 2;
    let params = def.owner.assembly.image.params_of(def.token).into_iter().flatten().flatten();
    let params = params.filter(|param| param.flags & (IN | OUT) == OUT);
    params.filter_map(|param| usize::from(param.sequence).checked_sub(1)).collect()
}

impl Names {
    pub fn for_shape(shape: Method) -> Self {
        let params = open(shape.def).into_iter().flat_map(|open| Owner::of(open).args());
        Self(Owner::of(shape).args().zip(params).filter(|(arg, _)| arg.has_holes()).collect())
    }

    pub fn ty(&self, ty: Type) -> String {
        let mut out = String::new();
        self.write(&mut out, ty);
        out
    }

    /// The method with the namespace of its class.
    pub fn method(&self, method: Method) -> String {
        self.qualified(method.def.owner, self.short_method(method))
    }

    pub fn short_method(&self, method: Method) -> String {
        let mut out = self.instantiation(method);
        match method.signature() {
            Ok(signature) => self.write_list(&mut out, '(', &signature.params, ')', &outputs(method.def)),
            Err(_) => out.push_str("(?)"),
        }
        out
    }

    pub fn field(&self, field: Field) -> String {
        format!("{}.{}", self.ty(field.owner), field.def.name)
    }

    /// The class or the generic method, with its namespace.
    pub fn owner(&self, owner: Owner) -> String {
        match owner {
            Owner::Class(class) => class.def().map(|def| self.class(def, class.args())).unwrap_or_default(),
            Owner::Method(method) => self.method(method),
        }
    }

    fn class(&self, def: &TypeDef, args: &[Type]) -> String {
        let mut out = String::new();
        self.write_class(&mut out, def, args);
        self.qualified(def, out)
    }

    fn qualified(&self, def: &TypeDef, name: String) -> String {
        match def.nesting().last().map(|outermost| outermost.namespace) {
            None | Some("") => name,
            Some(namespace) => format!("{namespace}.{name}"),
        }
    }

    fn instantiation(&self, method: Method) -> String {
        let mut out = String::new();
        self.write_class(&mut out, method.def.owner, method.owner.args());
        out.push('.');
        out.push_str(&member(method.def));
        if !method.args.is_empty() {
            self.write_list(&mut out, '<', method.args, '>', &[]);
        }
        out
    }

    fn write(&self, out: &mut String, ty: Type) {
        let ty = self.0.iter().find(|&&(arg, _)| arg == ty).map_or(ty, |&(_, param)| param);
        let mut around = |before: &str, inner: Type, after: &str| {
            out.push_str(before);
            self.write(out, inner);
            out.push_str(after);
        };
        match (ty.kind, ty.nullable_value()) {
            (_, Some(value)) => around("", value, "?"),
            (TypeKind::Pointer(target), _) => around("", target, "*"),
            (TypeKind::ByRef(target), _) => around("ref ", target, ""),
            (TypeKind::Vector(_) | TypeKind::Array(..), _) => {
                // C# lists the ranks from the outermost array inwards.
                let (mut element, mut ranks) = (ty, String::new());
                while let Some(inner) = element.array_element() {
                    let rank = if let TypeKind::Array(_, rank) = element.kind { rank as usize } else { 1 };
                    (element, ranks) = (inner, format!("{ranks}[{}]", ",".repeat(rank - 1)));
                }
                around("", element, &ranks);
            }
            (TypeKind::Class(def, args), _) => match keyword(def) {
                Some(keyword) => out.push_str(keyword),
                None => self.write_class(out, def, args),
            },
            _ => out.push_str(&ty.to_string()),
        }
    }

    /// A nested type repeats the parameters of those around it, and C# shows them there.
    fn write_class(&self, out: &mut String, def: &TypeDef, args: &[Type]) {
        let (chain, mut shown): (Vec<_>, _) = (def.nesting().collect(), 0);
        for (index, &level) in chain.iter().rev().enumerate() {
            if index > 0 {
                out.push('.');
            }
            out.push_str(bare(level));
            if let Some(own @ [_, ..]) = args.get(shown..level.arity) {
                self.write_list(out, '<', own, '>', &[]);
                shown = level.arity;
            }
        }
    }

    /// A by-ref at one of the positions `outputs` is written with `out`.
    fn write_list(&self, out: &mut String, open: char, types: &[Type], close: char, outputs: &[usize]) {
        out.push(open);
        for (index, &ty) in types.iter().enumerate() {
            out.push_str(if index == 0 { "" } else { ", " });
            if out.len() >= MAX_LENGTH {
                out.push_str("...");
                break;
            }
            match ty.kind {
                TypeKind::ByRef(target) if outputs.contains(&index) => {
                    out.push_str("out ");
                    self.write(out, target);
                }
                _ => self.write(out, ty),
            }
        }
        out.push(close);
    }
}
