//! What an assembly has: its types, how they are related, and their methods.

use super::link::{Call, Step};
use super::{Assembly, Method, Result, Runtime, Type, members};
use crate::icalls::reflection::types;
use crate::loader::{self, TypeDef};

impl Call<'_> {
    fn types(self, all: &[loader::Type]) -> Step<Vec<Type>> {
        Ok(all.iter().map(|&ty| Type(self.link(ty))).collect())
    }
}

fn is_public(def: &'static TypeDef) -> bool {
    def.nesting().all(types::is_public)
}

impl Runtime {
    /// The assemblies that have been loaded so far, in that order. The core library is the first.
    pub fn assemblies(&self) -> Result<Vec<Assembly>> {
        self.enter(|call| {
            Ok(call.loader().assemblies().into_iter().map(|it| Assembly::new(call, it)).collect())
        })
    }
}

impl Assembly {
    /// Every type that it defines, in the order of its metadata: also the nested ones and those that are not public. To
    /// list them loads nothing that they refer to.
    pub fn types(&self) -> Result<Vec<Type>> {
        self.link.enter(|call, assembly| {
            types::definitions(assembly)
                .map(|def| Ok(Type(call.link(call.reflect(def)?.as_type()?))))
                .collect()
        })
    }
}

impl Type {
    /// Its name, without a namespace, an enclosing type or type arguments: ``List`1``. `Display` gives all of it.
    pub fn name(&self) -> Result<String> {
        self.0.enter(|_, ty| Ok(ty.def().map_or_else(|| ty.to_string(), |def| def.name.to_owned())))
    }

    /// The assembly that defines it, or the type of its elements.
    pub fn assembly(&self) -> Result<Assembly> {
        self.0.enter(|call, ty| Ok(Assembly::new(call, types::assembly(ty))))
    }

    /// The class that it extends. An interface and `System.Object` have none.
    pub fn base_type(&self) -> Result<Option<Type>> {
        self.0.enter(|call, ty| Ok(ty.parent()?.map(|parent| Type(call.link(parent)))))
    }

    /// Every interface that it implements or extends, inherited ones included.
    pub fn interfaces(&self) -> Result<Vec<Type>> {
        self.0.enter(|call, ty| call.types(ty.interfaces()?))
    }

    /// Its type arguments, or the parameters of a generic definition.
    pub fn type_arguments(&self) -> Result<Vec<Type>> {
        self.0.enter(|call, ty| call.types(ty.args()))
    }

    /// What an array holds, or what a reference or a pointer refers to.
    pub fn element_type(&self) -> Result<Option<Type>> {
        self.0.enter(|call, ty| Ok(types::element(ty).map(|element| Type(call.link(element)))))
    }

    /// Whether it is public, and so is each type that it is nested in.
    pub fn is_public(&self) -> Result<bool> {
        self.0.enter(|_, ty| Ok(types::home(ty).is_some_and(is_public)))
    }

    /// Whether it is an abstract or static class, or an interface.
    pub fn is_abstract(&self) -> Result<bool> {
        self.0.enter(|_, ty| Ok(ty.is_abstract()))
    }

    /// Whether it is an interface.
    pub fn is_interface(&self) -> Result<bool> {
        self.0.enter(|_, ty| Ok(ty.is_interface()))
    }

    /// Whether it is a struct, an enum or a primitive.
    pub fn is_value_type(&self) -> Result<bool> {
        self.0.enter(|_, ty| Ok(ty.is_value_type()))
    }

    /// Whether it is an enum. Its values are then its constant [fields](Type::fields).
    pub fn is_enum(&self) -> Result<bool> {
        self.0.enter(|_, ty| Ok(ty.is_enum()))
    }

    /// Whether it still needs type arguments, before it can have objects.
    pub fn is_open(&self) -> Result<bool> {
        self.0.enter(|_, ty| Ok(!ty.is_closed()))
    }

    /// Its constructors and all its methods, nearest first, without those that a nearer one overrides or hides.
    pub fn all_methods(&self) -> Result<Vec<Method>> {
        self.0.enter(|call, ty| {
            Ok(members::methods_where(ty, |_| true)?.into_iter().map(|it| Method(call.link(it))).collect())
        })
    }
}

impl Method {
    /// Its name alone.
    pub fn name(&self) -> Result<String> {
        self.0.enter(|_, method| Ok(method.def.name.to_owned()))
    }

    /// The type that defines it.
    pub fn declaring_type(&self) -> Result<Type> {
        self.0.enter(|call, method| Ok(Type(call.link(method.owner))))
    }

    /// Whether it is declared `public`.
    pub fn is_public(&self) -> Result<bool> {
        self.0.enter(|_, method| Ok(method.def.flags.is_public()))
    }

    /// Its own type arguments, or the parameters of a generic definition.
    pub fn type_arguments(&self) -> Result<Vec<Type>> {
        self.0.enter(|call, method| call.types(method.args))
    }
}
