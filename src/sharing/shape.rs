//! Shapes: a pure function from an instantiation to the code that it runs.
//!
//! A hole's number depends only on where it is. Of `n` type arguments, the one at position `i` becomes hole
//! `i`, and the references inside it, if it is a struct that is kept, become `i + n`, `i + 2n` and so on. So all
//! the shapes of one instantiation, whichever value types they keep, can use one context.

use crate::loader::{Method, Result, Type, TypeKind, Types};
use crate::metadata::flags::{ImplFlags, MethodFlags};

/// A struct whose references would get higher numbers is not shared. Only runaway expansion gets there.
const MAX_HOLES: usize = 1024;

/// Which instantiations share native code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Policy {
    /// None: each is compiled for itself.
    Off,
    /// Those whose type arguments are all reference types.
    Reference,
    /// Those that differ only in reference types, also beside or inside a struct:
    /// `Dictionary<int, string>` shares with `Dictionary<int, object>`.
    Partial,
    /// Also those that differ in value types of one layout: `List<int>` shares with `List<DayOfWeek>`. A
    /// method that has to know its value type is compiled for it, as under `Partial`. One that handles no value of
    /// a type argument is shared whatever that type is, until it is hot.
    #[default]
    Layout,
}

/// How much a shape knows of one type argument. Only [`Policy::Layout`] has the first two.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    Nothing,
    /// That it is a reference, or else its layout class. A type that has none is known as for `Value`.
    Layout,
    /// That it is a reference, or else which value type it is, but for the references inside that.
    Value,
}

/// Where shared code finds its context.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ContextSource {
    /// In the vtable of `this`, at the depth of the class that declares the method.
    This,
    /// In the entry that was called.
    Hidden,
}

impl ContextSource {
    pub fn of(method: Method) -> Self {
        let owner = method.owner;
        let has_vtable = !method.def.is_static() && owner.is_reference() && !owner.is_interface();
        if has_vtable && method.args.is_empty() { ContextSource::This } else { ContextSource::Hidden }
    }
}

/// What has a context: a generic method has its own, and every other method uses its class's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Owner {
    Class(Type),
    Method(Method),
}

impl Owner {
    pub fn of(method: Method) -> Self {
        if method.args.is_empty() { Owner::Class(method.owner) } else { Owner::Method(method) }
    }

    /// The arguments of the class, then those of the method.
    pub fn args(self) -> impl Iterator<Item = Type> + Clone {
        let (class, method) = match self {
            Owner::Class(class) => (class.args(), &[][..]),
            Owner::Method(method) => (method.owner.args(), method.args),
        };
        class.iter().chain(method).copied()
    }

    pub fn first_value_hole(self) -> Option<u32> {
        self.args().find_map(Type::first_value_hole)
    }

    /// In a shape, the first hole that any type may fill.
    pub fn first_any_hole(self) -> Option<u32> {
        self.args().find_map(Type::as_any_hole)
    }

    /// In a shape, the hole to give up when any one will do: the first of those that know least.
    pub fn vaguest_hole(self) -> Option<u32> {
        self.first_any_hole().or_else(|| self.first_value_hole())
    }

    /// The holes of a shape, from left to right.
    pub fn holes(self) -> Types {
        let mut holes = Types::new();
        self.args().for_each(|arg| collect(arg, |ty| ty.has_holes() && ty.def().is_none(), &mut holes));
        holes
    }

    /// The types that fill the holes of any of its shapes, by number.
    pub fn fillers(self) -> Types {
        let mut fillers: Types = self.args().collect();
        let count = fillers.len();
        for (position, arg) in self.args().enumerate() {
            for (index, &reference) in references_inside(arg, count).iter().flatten().enumerate() {
                // A number that no hole has may get any type.
                fillers.resize(fillers.len().max((index + 2) * count), reference);
                fillers[(index + 1) * count + position] = reference;
            }
        }
        fillers
    }

    fn with_args(self, args: &[Type]) -> Result<Self> {
        let class = |class: Type| class.loader.intern(class.kind.with_parts(&args[..class.args().len()]));
        Ok(match self {
            Owner::Class(own) => Owner::Class(class(own)?),
            Owner::Method(method) => Owner::Method(
                method.def.instantiate(class(method.owner)?, &args[method.owner.args().len()..])?,
            ),
        })
    }
}

impl Policy {
    /// The most general shape of `owner`, or `None` if it shares with no other instantiation.
    pub(crate) fn shape(self, owner: Owner) -> Result<Option<Owner>> {
        self.shape_knowing(owner, |_| Detail::Nothing)
    }

    /// The shape that knows as much of the type argument at each position as `detail` says.
    ///
    /// `owner` may have holes itself. A shape then holds for every way to fill them.
    pub(super) fn shape_knowing(self, owner: Owner, detail: impl Fn(u32) -> Detail) -> Result<Option<Owner>> {
        let count = owner.args().count();
        if self == Policy::Off || self == Policy::Reference && !owner.args().all(Type::is_reference) {
            return Ok(None);
        }
        let mut args = Types::new();
        for (arg, position) in owner.args().zip(0..) {
            let detail = if self == Policy::Layout { detail(position) } else { Detail::Value };
            let class = if detail == Detail::Layout { arg.layout_class() } else { None };
            args.push(match class {
                _ if detail == Detail::Nothing => arg.loader.intern(TypeKind::AnyHole(position))?,
                Some(class) => arg.loader.intern(TypeKind::ValueHole(position, class))?,
                None if arg.is_reference() => arg.loader.intern(TypeKind::Hole(position))?,
                None if arg.has_any_holes()
                    || arg.first_value_hole().is_some()
                    || references_inside(arg, count).is_none() =>
                {
                    return Ok(None);
                }
                None => punch(arg, &mut { position }, count as u32)?,
            });
        }
        args.iter().any(|arg| arg.has_holes()).then(|| owner.with_args(&args)).transpose()
    }

    /// The shape of a method that has that detail, or `None` if no other instantiation has it.
    pub(crate) fn code_of(self, method: Method, detail: impl Fn(u32) -> Detail) -> Result<Option<Method>> {
        // What the runtime supplies is a small stub around the exact types.
        let def = method.def;
        if def.impl_flags.intersects(ImplFlags::INTERNAL_CALL) || def.flags.contains(MethodFlags::PINVOKE) {
            return Ok(None);
        }
        match self.shape_knowing(Owner::of(method), detail)? {
            Some(Owner::Class(class)) => def.instantiate(class, &[]).map(Some),
            Some(Owner::Method(shape)) => Ok(Some(shape)),
            None => Ok(None),
        }
    }
}

/// Appends the outermost parts of `ty` that `is_wanted` takes, looking into type arguments.
fn collect(ty: Type, is_wanted: fn(Type) -> bool, found: &mut Types) {
    if is_wanted(ty) {
        found.push(ty);
    } else {
        ty.args().iter().for_each(|&arg| collect(arg, is_wanted, found));
    }
}

/// The references in the arguments of a struct that is one of `count` arguments, unless they are too many.
fn references_inside(ty: Type, count: usize) -> Option<Types> {
    let mut references = Types::new();
    if !ty.is_reference() {
        collect(ty, Type::is_reference, &mut references);
    }
    (references.len().saturating_mul(count) <= MAX_HOLES).then_some(references)
}

/// Replaces the references in `ty` by the holes that follow `last` in steps of `step`.
fn punch(ty: Type, last: &mut u32, step: u32) -> Result<Type> {
    match ty.kind {
        _ if ty.is_reference() => {
            *last += step;
            ty.loader.intern(TypeKind::Hole(*last))
        }
        TypeKind::Class(def, args) if !args.is_empty() => {
            def.instantiate(&args.iter().map(|&arg| punch(arg, last, step)).collect::<Result<Types>>()?)
        }
        _ => Ok(ty),
    }
}
