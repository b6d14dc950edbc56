//! The tables of bindings, and how a method is found in them.

use crate::abi::HelperFn;
use crate::jit::Native;
use crate::loader::{Method, Result, Storage, Type, TypeDef, TypeKind};
use crate::metadata::flags::MethodFlags;
use crate::vm::glue::Kind;
use crate::vm::{self, Thread};

/// What serves one family of class libraries.
pub struct Room {
    pub tables: &'static [&'static [Class]],
    /// What implements a method that no table can name, such as a delegate's `BeginInvoke`.
    pub unlisted: fn(Method) -> Option<Native>,
    /// The feature that an internal call is for, if that is one which the runtime refuses.
    pub refused: fn(Method) -> Option<&'static str>,
    /// The message for an object of the first type that is cast to the second, unless that is the usual one.
    pub failed_cast: fn(Type, Type) -> Option<String>,
    /// Readies the library, before any other managed code runs.
    pub start: Option<fn(&Thread) -> vm::Result<()>>,
}

/// The bindings of one managed class, or of one native library that the class library imports from.
#[derive(Clone, Copy)]
pub struct Class {
    /// With its namespace, and with `+` after an enclosing class.
    pub name: &'static str,
    pub bindings: &'static [Binding],
}

pub struct Binding {
    /// The method's name and parameters, as [`spell_params`] writes them. For an import, the name of its function.
    pub signature: &'static str,
    pub function: HelperFn,
    /// The kind of the function's result, then that of each argument.
    #[cfg_attr(not(test), expect(dead_code, reason = "a test checks it against the class library"))]
    pub kinds: fn() -> &'static [Kind],
}

/// A table: `"Class" { "Method(int32, string&)" => function, ... } ...`
macro_rules! bindings {
    ($($class:literal { $($signature:expr => $function:expr),* $(,)? })*) => {
        &[$($crate::icalls::binding::Class {
            name: $class,
            bindings: &[$($crate::icalls::binding::Binding {
                signature: $signature,
                function: $crate::vm::glue::helper!($function),
                kinds: {
                    #[allow(clippy::extra_unused_lifetimes, reason = "a closure may name it")]
                    fn kinds<'t>() -> &'static [$crate::vm::glue::Kind] {
                        $crate::vm::glue::Helper::kinds(&$function)
                    }
                    kinds
                },
            }),*],
        }),*]
    };
}
pub(super) use bindings;

fn spell(ty: Type) -> String {
    let basics = ty.loader.basics();
    match (ty.kind, ty.storage) {
        _ if ty == basics.string => "string".into(),
        _ if ty == basics.object => "object".into(),
        (TypeKind::Class(..), Storage::Void) => "void".into(),
        (TypeKind::Class(..), Storage::Primitive(primitive)) if !ty.is_enum() => primitive.keyword().into(),
        (TypeKind::Class(def, _), _) => def.name.into(),
        (TypeKind::Vector(element), _) => spell(element) + "[]",
        (TypeKind::Pointer(target), _) => spell(target) + "*",
        (TypeKind::ByRef(target), _) => spell(target) + "&",
        _ => ty.to_string(),
    }
}

/// A method's parameters: the keywords of CIL for primitives, and other classes without their namespaces.
pub fn spell_params(method: Method) -> Result<String> {
    Ok(method.def.signature()?.params.iter().map(|&param| spell(param)).collect::<Vec<_>>().join(", "))
}

fn is_named(class: &TypeDef, name: &str) -> bool {
    name.ends_with(class.name) && name == class.to_string()
}

/// The native library and the function, if the method is a platform invoke.
pub fn import_of(method: Method) -> Option<(&'static str, &'static str)> {
    if !method.def.flags.contains(MethodFlags::PINVOKE) {
        return None;
    }
    let row = method.def.owner.assembly.image.import_of(method.def.token).ok()??;
    Some((row.library, if row.entry_point.is_empty() { method.def.name } else { row.entry_point }))
}

pub fn find(tables: &[&'static [Class]], method: Method) -> Result<Option<&'static Binding>> {
    if let Some((library, function)) = import_of(method) {
        let libraries = tables.iter().copied().flatten().filter(|class| class.name == library);
        if let Some(binding) = libraries.flat_map(|class| class.bindings).find(|it| it.signature == function)
        {
            return Ok(Some(binding));
        }
    }
    let classes = tables.iter().copied().flatten().filter(|class| is_named(method.def.owner, class.name));
    for binding in classes.flat_map(|class| class.bindings) {
        let params = binding.signature.strip_prefix(method.def.name).and_then(|rest| rest.strip_prefix('('));
        if let Some(params) = params.and_then(|params| params.strip_suffix(')'))
            && params == spell_params(method)?
        {
            return Ok(Some(binding));
        }
    }
    Ok(None)
}
