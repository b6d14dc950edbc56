//! Shapes: a pure function from an instantiation to the code that it runs.

use crate::loader::{Method, Result, Storage, Type, TypeKind, Types};
use crate::metadata::flags::{ImplFlags, MethodFlags};

/// An instantiation with more references than this is not shared. Only runaway expansion gets there.
const MAX_HOLES: usize = 256;

/// Which instantiations share native code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Policy {
    /// None: each is compiled for itself.
    Off,
    /// Those whose type arguments are all reference types.
    Reference,
    /// Those that differ only in reference types, also beside or inside a struct:
    /// `Dictionary<int, string>` shares with `Dictionary<int, object>`.
    #[default]
    Partial,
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
    fn args(self) -> impl Iterator<Item = Type> + Clone {
        let (class, method) = match self {
            Owner::Class(class) => (class.args(), &[][..]),
            Owner::Method(method) => (method.owner.args(), method.args),
        };
        class.iter().chain(method).copied()
    }
}

impl Policy {
    /// The shape of `owner` and the types that fill its holes, or `None` if it shares with no other.
    ///
    /// `owner` may have holes itself. The answer then holds for every way to fill them.
    pub(crate) fn shape(self, owner: Owner) -> Result<Option<(Owner, Types)>> {
        let applies = match self {
            Policy::Off => false,
            Policy::Reference => owner.args().all(Type::is_reference),
            Policy::Partial => true,
        };
        if !applies || !(1..=MAX_HOLES).contains(&owner.args().map(count_references).sum()) {
            return Ok(None);
        }
        let mut fillers = Types::new();
        let shape = match owner {
            Owner::Class(class) => Owner::Class(punch_arguments(class, &mut fillers)?),
            Owner::Method(method) => {
                let class = punch_arguments(method.owner, &mut fillers)?;
                Owner::Method(method.def.instantiate(class, &punch_all(method.args, &mut fillers)?)?)
            }
        };
        Ok(Some((shape, fillers)))
    }

    /// Whether the instantiations of `method`, which may have holes, run shared code.
    pub(crate) fn shares(self, method: Method) -> Result<bool> {
        Ok(self.shape(Owner::of(method))?.is_some())
    }

    /// The method whose code `method` runs: its shape, or itself if it is not shared.
    pub(crate) fn code_of(self, method: Method) -> Result<Method> {
        // What the runtime supplies is a small stub around the exact types.
        let def = method.def;
        if def.impl_flags.intersects(ImplFlags::INTERNAL_CALL) || def.flags.contains(MethodFlags::PINVOKE) {
            return Ok(method);
        }
        match self.shape(Owner::of(method))? {
            Some((Owner::Class(class), _)) => def.instantiate(class, &[]),
            Some((Owner::Method(shape), _)) => Ok(shape),
            None => Ok(method),
        }
    }
}

fn count_references(ty: Type) -> usize {
    if ty.is_reference() { 1 } else { ty.args().iter().copied().map(count_references).sum() }
}

/// Replaces the references in the arguments of `ty` by new holes, and appends them to `fillers`.
fn punch_arguments(ty: Type, fillers: &mut Types) -> Result<Type> {
    match ty.kind {
        TypeKind::Class(def, args) if !args.is_empty() => def.instantiate(&punch_all(args, fillers)?),
        _ => Ok(ty),
    }
}

fn punch_all(types: &[Type], fillers: &mut Types) -> Result<Types> {
    let punch = |&ty: &Type| {
        if ty.storage != Storage::Reference {
            return punch_arguments(ty, fillers);
        }
        fillers.push(ty);
        ty.loader.intern(TypeKind::Hole(fillers.len() as u32 - 1))
    };
    types.iter().map(punch).collect()
}
