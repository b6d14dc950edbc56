//! Methods that are in no assembly: the runtime makes their definitions.

use super::params::read_params;
use crate::loader::{Body, Method, MethodDef, Result, Signature, Type, TypeDef, Unit};
use crate::metadata::flags::{ImplFlags, MethodFlags};

impl MethodDef {
    /// Makes a static method that no assembly contains. It counts as a member of `owner`, which is not generic.
    pub fn synthesize(
        owner: &'static TypeDef,
        name: &str,
        signature: Signature,
        body: Body,
        unit: Option<&'static Unit>,
    ) -> Result<Method> {
        Self::synthesize_with(owner.as_type()?, name, signature, Some(body), unit)
    }

    /// The same, for a method that the runtime supplies.
    pub fn synthesize_internal_call(
        owner: &'static TypeDef,
        name: &str,
        signature: Signature,
    ) -> Result<Method> {
        Self::synthesize_with(owner.as_type()?, name, signature, None, None)
    }

    /// Makes a constructor or an accessor of an array type.
    pub fn synthesize_on_array(array: Type, name: &str, signature: Signature, body: Body) -> Result<Method> {
        Self::synthesize_with(array, name, signature, Some(body), None)
    }

    fn synthesize_with(
        owner: Type,
        name: &str,
        signature: Signature,
        body: Option<Body>,
        unit: Option<&'static Unit>,
    ) -> Result<Method> {
        let arena = unit.map_or(owner.loader.arena, |unit| &unit.arena);
        let class =
            owner.lineage()?.find_map(Type::def).ok_or_else(|| owner.unloadable("it has no methods"))?;
        let impl_flags = if body.is_some() { ImplFlags::empty() } else { ImplFlags::INTERNAL_CALL };
        let mut flags = MethodFlags::PUBLIC;
        flags.set(MethodFlags::STATIC, owner.array_element().is_none());
        flags.set(MethodFlags::RUNTIME_SPECIAL_NAME, name == ".ctor");
        let blank = Self::blank(class, arena.str(name), flags);
        let def = arena.alloc(Self { impl_flags, unit, ..blank });
        def.signature.get_or_init(|| arena.alloc(signature));
        def.body.get_or_init(|| arena.alloc(body));
        def.instantiate(owner, &[])
    }

    /// A static method that is in no assembly, and is implemented as a platform invoke is.
    pub fn synthesize_native(
        owner: &'static TypeDef,
        name: &'static str,
        signature: Signature,
    ) -> &'static Self {
        let arena = owner.loader().arena;
        let flags = MethodFlags::PUBLIC | MethodFlags::STATIC | MethodFlags::PINVOKE;
        let def = arena.alloc(Self::blank(owner, name, flags));
        def.signature.get_or_init(|| arena.alloc(signature));
        def.body.get_or_init(|| arena.alloc(None));
        def
    }

    /// Another implementation of this method, which no virtual call reaches. Without CIL it is an internal call.
    pub fn alternative(&'static self, body: Option<(Body, &'static Unit)>) -> Result<&'static Self> {
        let (body, unit) = body.unzip();
        let impl_flags = if body.is_some() { ImplFlags::empty() } else { ImplFlags::INTERNAL_CALL };
        self.alternative_with(body, impl_flags, unit)
    }

    pub(in crate::loader) fn alternative_with(
        &'static self,
        body: Option<Body>,
        impl_flags: ImplFlags,
        unit: Option<&'static Unit>,
    ) -> Result<&'static Self> {
        if let Some(unit) = unit {
            unit.original.get_or_init(|| self);
        }
        let arena = unit.map_or(self.owner.loader().arena, |unit| &unit.arena);
        let flags = self.flags - MethodFlags::VIRTUAL - MethodFlags::NEW_SLOT - MethodFlags::FINAL;
        let def = arena.alloc(Self {
            token: self.token,
            impl_flags,
            arity: self.arity,
            is_added: self.is_added,
            unit,
            ..Self::blank(self.owner, self.name, flags)
        });
        def.body.get_or_init(|| arena.alloc(body));
        def.signature.get_or_try_init(|| self.signature())?;
        let params = self.owner.loader().cached(&self.params, || read_params(self.owner, Some(self)))?;
        def.params.get_or_init(|| params);
        Ok(def)
    }
}
