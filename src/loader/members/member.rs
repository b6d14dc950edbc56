//! Methods and fields as members of one instantiation.

use std::hash::BuildHasher;
use std::ops::Deref;
use std::sync::atomic::AtomicUsize;

use once_cell::race::OnceRef;

use crate::abi::{Entry, TierCell};
use crate::loader::{
    FieldDef, LoadError, LoadErrorKind, MethodDef, Result, Storage, Type, Types, by_address,
};

/// How arguments are passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Convention {
    Managed,
    /// Managed, with a list of further arguments after the first `fixed`.
    VarArg {
        fixed: usize,
    },
    Unmanaged,
}

/// What a method takes and returns.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Signature {
    pub convention: Convention,
    pub has_this: bool,
    pub ret: Type,
    /// The parameters, without `this`. At a vararg call site, the further arguments too.
    pub params: Types,
}

impl Signature {
    /// The parameters that the method itself declares.
    pub fn fixed_params(&self) -> &[Type] {
        match self.convention {
            Convention::VarArg { fixed } => &self.params[..fixed],
            _ => &self.params,
        }
    }

    /// Whether a reference with this signature means a method defined with `other`.
    pub fn matches(&self, other: &Signature) -> bool {
        (self.convention, self.has_this, self.ret) == (other.convention, other.has_this, other.ret)
            && self.fixed_params() == other.fixed_params()
    }
}

/// A method of one instantiation of its class, with its own type arguments.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Method(&'static MethodData);

impl From<&'static MethodData> for Method {
    fn from(data: &'static MethodData) -> Self {
        Self(data)
    }
}

by_address!(Method, |this| this.0);

/// The record behind a [`Method`]. The entry comes first, so the two have one address.
#[repr(C)]
pub struct MethodData {
    pub entry: Entry,
    /// For the VM: where its calls go.
    pub tier: TierCell,
    pub def: &'static MethodDef,
    /// The instantiation of the class that defines it.
    pub owner: Type,
    pub args: &'static [Type],
    signature: OnceRef<'static, Signature>,
    /// For the VM: the stub through which Rust calls the method.
    pub invoker: OnceRef<'static, Entry>,
    /// For the builder: a function pointer to the current body of a replaceable method, or zero.
    pub replacement: AtomicUsize,
}

const _: () = assert!(std::mem::offset_of!(MethodData, tier) == size_of::<Entry>());

impl Deref for Method {
    type Target = MethodData;
    #[inline]
    fn deref(&self) -> &MethodData {
        self.0
    }
}

impl MethodDef {
    /// This method in `owner`, an instantiation of the class that defines it.
    pub fn instantiate(&'static self, owner: Type, args: &[Type]) -> Result<Method> {
        if args.len() != self.arity
            || args.iter().any(|arg| matches!(arg.storage, Storage::Void | Storage::ByRef))
        {
            return Err(LoadError::bad_image(format!("'{self}' was given unusable type arguments.")));
        }
        let (loader, arena) = (owner.loader, self.arena());
        let create = || {
            arena.alloc(MethodData {
                entry: Entry { code: AtomicUsize::new(loader.lazy_compile), ..Entry::default() },
                def: self,
                owner,
                args: arena.slice(args),
                signature: OnceRef::new(),
                invoker: OnceRef::new(),
                tier: TierCell::default(),
                replacement: AtomicUsize::new(0),
            })
        };
        if args.is_empty() && owner.args().is_empty() {
            return Ok(Method(self.plain.get_or_init(create)));
        }
        let key = (self, owner, args);
        let rehash = |method: &Method| loader.hasher.hash_one((method.def, method.owner, method.args));
        let mut methods = loader.methods.lock();
        let entry = methods.entry(loader.hasher.hash_one(key), |m| (m.def, m.owner, m.args) == key, rehash);
        Ok(*entry.or_insert_with(|| Method(create())).get())
    }
}

impl Method {
    /// The method at `address`.
    ///
    /// # Safety
    /// The address came from [`Method::address`], in a runtime that is still alive.
    #[inline]
    pub unsafe fn from_address(address: usize) -> Self {
        // SAFETY: the caller's promise.
        Method(unsafe { &*std::ptr::with_exposed_provenance(address) })
    }

    #[inline]
    pub fn data(self) -> &'static MethodData {
        self.0
    }

    pub fn is_closed(self) -> bool {
        self.owner.is_closed() && self.args.iter().all(|arg| arg.is_closed())
    }

    #[inline]
    pub fn signature(self) -> Result<&'static Signature> {
        self.signature.get().map_or_else(|| self.load_signature(), Ok)
    }

    fn load_signature(self) -> Result<&'static Signature> {
        let declared = self.def.signature()?;
        if self.args.is_empty() && self.owner.args().is_empty() {
            return Ok(self.signature.get_or_init(|| declared));
        }
        self.signature.get_or_try_init(|| Ok(self.def.arena().alloc(declared.substitute(self.generics())?)))
    }

    /// The static method that does the work of a constructor of `String`, whose size depends on its arguments.
    pub fn string_factory(self) -> Result<Method> {
        let (name, params) = (self.owner.loader.library.string_factory, &self.signature()?.params);
        let found = self.owner.find_method(name, |def| def.signature().is_ok_and(|s| s.params == *params))?;
        found.ok_or_else(|| self.owner.missing_method(name))
    }

    /// The type of `this`: for a value type, a pointer to it.
    pub fn this_type(self) -> Result<Type> {
        if self.owner.is_value_type() { self.owner.by_ref() } else { Ok(self.owner) }
    }
}

/// A field of one instantiation of its class.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Field {
    /// The instantiation of the class that defines it.
    pub owner: Type,
    pub def: &'static FieldDef,
}

impl Field {
    pub fn ty(self) -> Result<Type> {
        self.def.ty()?.substitute(self.owner.generics())
    }

    /// The layout of the field's value. For a reference, no assembly is loaded to tell.
    pub fn value_layout(self) -> Result<&'static crate::loader::Layout> {
        self.def.ty_for_layout()?.substitute(self.owner.generics())?.value_layout()
    }

    /// Where an instance field is: in a class from the start of the object, in a value from its first byte.
    pub fn offset(self) -> Result<u32> {
        Ok(self.owner.layout()?.offsets[self.def.index])
    }
}

impl Type {
    /// The nearest field of this name, in the type or an ancestor.
    pub fn field(self, name: &str) -> Result<Field> {
        for owner in self.lineage()? {
            if let Some(field) = owner.own_fields()?.find(|field| field.def.name == name) {
                return Ok(field);
            }
        }
        Err(self.missing_field(name))
    }

    /// The nearest method of this name that `accept` takes, in the type or an ancestor. Constructors are not
    /// inherited. A generic method is given as its definition.
    pub fn find_method(
        self,
        name: &str,
        accept: impl Fn(&'static MethodDef) -> bool,
    ) -> Result<Option<Method>> {
        for owner in self.lineage()?.take(if name.starts_with('.') { 1 } else { usize::MAX }) {
            let Some(class) = owner.def() else { continue };
            let mut methods = class.methods()?.iter().chain(class.reloaded_methods());
            if let Some(def) = methods.find(|method| method.name == name && accept(method)) {
                return def.on(owner).map(Some);
            }
        }
        Ok(None)
    }

    /// The nearest method of this name with `count` parameters.
    pub fn method(self, name: &str, count: usize) -> Result<Method> {
        let found = self.find_method(name, |def| def.signature().is_ok_and(|s| s.params.len() == count))?;
        found.ok_or_else(|| self.missing_method(name))
    }

    /// The constructor with these parameters, as its definition states them.
    pub fn constructor(self, params: &[Type]) -> Result<Method> {
        let found =
            self.find_method(".ctor", |def| def.signature().is_ok_and(|s| s.params[..] == *params))?;
        found.ok_or_else(|| self.missing_method(".ctor"))
    }

    /// The `Invoke` of a delegate type.
    pub fn delegate_invoke(self) -> Result<Method> {
        self.find_method("Invoke", |def| !def.is_static())?.ok_or_else(|| self.missing_method("Invoke"))
    }

    #[cold]
    pub(in crate::loader) fn missing_field(self, name: &str) -> LoadError {
        LoadError::new(LoadErrorKind::MissingField, format!("Field not found: '{self}.{name}'."))
    }

    pub(in crate::loader) fn missing_method(self, name: &str) -> LoadError {
        LoadError::new(LoadErrorKind::MissingMethod, format!("Method not found: '{self}.{name}'."))
    }
}
