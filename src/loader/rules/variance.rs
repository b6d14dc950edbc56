//! Where a variant generic parameter may occur (ECMA-335 II.9.7).

use crate::loader::{MethodDef, Result, Type, TypeDef, TypeKind};
use crate::metadata::flags::ParamFlags;

const VARIANT: ParamFlags = ParamFlags::COVARIANT.union(ParamFlags::CONTRAVARIANT);

/// Which way values pass at a place in a signature.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Direction {
    Out,
    In,
    Both,
}

impl Direction {
    /// The direction of the argument of a parameter with these flags.
    fn through(self, flags: ParamFlags) -> Self {
        match (flags & VARIANT, self) {
            (ParamFlags::COVARIANT, _) => self,
            (ParamFlags::CONTRAVARIANT, Direction::Out) => Direction::In,
            (ParamFlags::CONTRAVARIANT, Direction::In) => Direction::Out,
            _ => Direction::Both,
        }
    }
}

impl TypeDef {
    pub(in crate::loader) fn check_variance(&'static self) -> Result<()> {
        let this = self.as_type()?;
        for method in self.methods()? {
            if method.params()?.iter().any(|param| param.flags.intersects(VARIANT)) {
                return Err(this.unloadable(&format!("its method '{}' has a variant parameter", method.name)));
            }
        }
        if !this.is_variant() {
            return Ok(());
        } else if !this.is_interface() && !this.is_delegate() {
            return Err(this.unloadable("only an interface or a delegate can be variant"));
        } else if self.params()?.iter().any(|param| param.flags.contains(VARIANT)) {
            return Err(this.unloadable("a parameter is both covariant and contravariant"));
        }
        for &base in self.listed_interfaces().unwrap_or_default() {
            self.check_occurrences(base, Direction::Out, "a base interface")?;
        }
        let is_reached =
            |method: &&MethodDef| method.is_virtual() || !method.is_static() && method.name != ".ctor";
        self.methods()?.iter().filter(is_reached).try_for_each(|m| self.check_method(m))
    }

    fn check_method(&'static self, method: &'static MethodDef) -> Result<()> {
        let Ok(signature) = method.signature() else { return Ok(()) };
        let bounds = method.params()?.iter().flat_map(|param| param.constraints().unwrap_or_default());
        for &ty in signature.params.iter().chain(bounds) {
            self.check_occurrences(ty, Direction::In, method.name)?;
        }
        self.check_occurrences(signature.ret, Direction::Out, method.name)
    }

    fn check_occurrences(&'static self, ty: Type, direction: Direction, place: &str) -> Result<()> {
        match ty.kind {
            _ if !ty.has_vars() => Ok(()),
            TypeKind::Var(index) => match self.params()?.get(index as usize) {
                Some(param)
                    if param.flags.intersects(VARIANT)
                        && direction.through(param.flags) != Direction::Out =>
                {
                    let why = format!("{place} uses '{}' against its variance", param.name);
                    Err(self.as_type()?.unloadable(&why))
                }
                _ => Ok(()),
            },
            TypeKind::Class(def, args) => (def.params()?.iter().zip(args)).try_for_each(|(param, &arg)| {
                self.check_occurrences(arg, direction.through(param.flags), place)
            }),
            TypeKind::Vector(element) | TypeKind::Array(element, _) => {
                self.check_occurrences(element, direction, place)
            }
            TypeKind::Pointer(target) | TypeKind::ByRef(target) => {
                self.check_occurrences(target, Direction::Both, place)
            }
            _ => Ok(()),
        }
    }
}
