//! Types: interned, and complete only as far as someone has asked.

use std::hash::BuildHasher;
use std::ops::Deref;
use std::sync::atomic::{AtomicU8, AtomicUsize};

use once_cell::race::OnceRef;
use smallvec::SmallVec;

use super::kind::Placeholders;
use crate::abi::VTable;
use crate::loader::{
    Category, Layout, LayoutClass, LoadError, Loader, Result, Statics, Storage, TypeDef, TypeKind,
    by_address, known,
};
use crate::metadata::flags::TypeFlags;
use crate::metadata::type_name::Suffix;

/// How deeply type arguments and element types may nest. Endless generic expansion is refused here.
pub const MAX_NESTING: u16 = 512;
/// How many types a type may mention when it is written out in full.
pub const MAX_MENTIONS: u32 = 1 << 16;

/// A short list of types.
pub type Types = SmallVec<[Type; 4]>;

/// A type.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Type(&'static TypeData);

by_address!(Type, |this| this.0);

/// The record behind a [`Type`].
pub struct TypeData {
    pub loader: &'static Loader,
    pub kind: TypeKind<'static>,
    pub storage: Storage,
    pub(in crate::loader) placeholders: Placeholders,
    /// How much of it has been [validated](Type::validate).
    pub(in crate::loader) checked: AtomicU8,
    pub(in crate::loader) nesting: u16,
    mentions: u32,
    by_ref: OnceRef<'static, TypeData>,
    pub(super) ancestors: OnceRef<'static, &'static [Type]>,
    pub(in crate::loader) interfaces: OnceRef<'static, &'static [Type]>,
    pub(in crate::loader) layout: OnceRef<'static, Layout>,
    pub(in crate::loader) layout_class: OnceRef<'static, LayoutClass>,
    pub(in crate::loader) statics: OnceRef<'static, Statics>,
    /// For the VM: the vtable.
    pub vtable: OnceRef<'static, VTable>,
    /// For the VM: the address of the `System.Type`, or zero.
    pub reflection: AtomicUsize,
    /// For the VM: what managed code has for it, where that is not its address. Zero until it is asked for.
    pub handle: AtomicUsize,
    /// For the VM: the address of the static fields, or zero.
    pub static_base: AtomicUsize,
}

impl Deref for Type {
    type Target = TypeData;
    #[inline]
    fn deref(&self) -> &TypeData {
        self.0
    }
}

impl From<&'static TypeData> for Type {
    fn from(data: &'static TypeData) -> Self {
        Type(data)
    }
}

impl Loader {
    /// The one type of this kind.
    pub fn intern(&'static self, kind: TypeKind<'_>) -> Result<Type> {
        let hash = self.hasher.hash_one(kind);
        let mut types = self.types.lock();
        if let Some(&known) = types.find(hash, |ty| ty.kind == kind) {
            return Ok(known);
        }
        if let Some(defect) = kind.defect() {
            return Err(LoadError::type_load(defect));
        }
        let parts = kind.parts();
        let nesting = 1 + parts.iter().map(|part| part.nesting).max().unwrap_or(0);
        let mentions = parts.iter().fold(1u32, |sum, part| sum.saturating_add(part.mentions));
        if nesting > MAX_NESTING || mentions > MAX_MENTIONS {
            return Err(LoadError::type_load(format!(
                "A generic type expands without end: a type may nest {MAX_NESTING} deep and mention \
                 {MAX_MENTIONS} types."
            )));
        }
        let ty = Type(self.arena.alloc(TypeData {
            loader: self,
            kind: kind.with_parts(self.arena.slice(parts)),
            storage: kind.storage(),
            placeholders: parts.iter().fold(kind.own_placeholder(), |all, part| all | part.placeholders),
            checked: AtomicU8::new(0),
            nesting,
            mentions,
            by_ref: OnceRef::new(),
            ancestors: OnceRef::new(),
            interfaces: OnceRef::new(),
            layout: OnceRef::new(),
            layout_class: OnceRef::new(),
            statics: OnceRef::new(),
            vtable: OnceRef::new(),
            reflection: AtomicUsize::new(0),
            handle: AtomicUsize::new(0),
            static_base: AtomicUsize::new(0),
        }));
        types.insert_unique(hash, ty, |ty| self.hasher.hash_one(ty.kind));
        Ok(ty)
    }
}

impl TypeDef {
    pub fn instantiate(&'static self, args: &[Type]) -> Result<Type> {
        self.loader().intern(TypeKind::Class(self, args))
    }
}

impl Type {
    /// The type at `address`.
    ///
    /// # Safety
    /// The address came from [`Type::address`], in a runtime that is still alive.
    pub unsafe fn from_address(address: usize) -> Self {
        // SAFETY: the caller's promise.
        Type(unsafe { &*std::ptr::with_exposed_provenance(address) })
    }

    /// The type that a vtable was built for.
    pub fn of(vtable: &VTable) -> Self {
        // SAFETY: the promise to `Owner::new`.
        unsafe { Self::from_address(vtable.owner.address()) }
    }

    pub fn data(self) -> &'static TypeData {
        self.0
    }

    pub fn def(self) -> Option<&'static TypeDef> {
        match self.kind {
            TypeKind::Class(def, _) => Some(def),
            _ => None,
        }
    }

    /// The type arguments of a class, interface or value type.
    pub fn args(self) -> &'static [Type] {
        match self.kind {
            TypeKind::Class(_, args) => args,
            _ => &[],
        }
    }

    /// The type of an array's elements.
    pub fn array_element(self) -> Option<Type> {
        match self.kind {
            TypeKind::Vector(element) | TypeKind::Array(element, _) => Some(element),
            _ => None,
        }
    }

    pub fn vector(self) -> Result<Type> {
        self.loader.intern(TypeKind::Vector(self))
    }

    pub fn by_ref(self) -> Result<Type> {
        self.by_ref.get_or_try_init(|| self.loader.intern(TypeKind::ByRef(self)).map(Type::data)).map(Type)
    }

    /// The type that has this one's name, and then these.
    pub fn with_suffixes(self, suffixes: &[Suffix]) -> Result<Type> {
        suffixes.iter().try_fold(self, |ty, suffix| {
            self.loader.intern(match *suffix {
                Suffix::Vector => TypeKind::Vector(ty),
                Suffix::Array(rank) => TypeKind::Array(ty, rank),
                Suffix::Pointer => TypeKind::Pointer(ty),
                Suffix::ByRef => TypeKind::ByRef(ty),
            })
        })
    }

    /// Whether it has no placeholder of any kind, so that it can have instances.
    pub fn is_closed(self) -> bool {
        self.placeholders.is_empty()
    }

    /// Whether this is the core library's type of that name, or an instantiation of it.
    pub fn is(self, namespace: &str, name: &str) -> bool {
        self.def().is_some_and(|def| def.is(namespace, name))
    }

    pub fn is_reference(self) -> bool {
        self.storage == Storage::Reference
    }

    /// Whether it is one of the library's vectors of 16 bytes, which a register holds.
    pub fn is_simd(self) -> bool {
        self.def().is_some_and(|def| def.assembly.is_core && (self.loader.library.is_vector)(def))
    }

    /// Whether it is a struct, an enum or a primitive.
    pub fn is_value_type(self) -> bool {
        self.def().is_some() && !self.is_reference() || self.is_value_hole()
    }

    pub fn is_interface(self) -> bool {
        self.def().is_some_and(|def| def.category == Category::Interface)
    }

    pub fn is_enum(self) -> bool {
        self.def().is_some_and(|def| matches!(def.category, Category::Enum(_)))
    }

    pub fn is_abstract(self) -> bool {
        self.def().is_some_and(|def| def.flags.intersects(TypeFlags::ABSTRACT | TypeFlags::INTERFACE))
    }

    /// Whether no class can derive from it.
    pub fn is_sealed(self) -> bool {
        self.is_value_type() || self.def().is_some_and(|def| def.flags.contains(TypeFlags::SEALED))
    }

    pub fn is_delegate(self) -> bool {
        let delegate = self.loader.basics().delegate;
        self.ancestors().is_ok_and(|ancestors| ancestors.len() > 2 && ancestors[1] == delegate)
    }

    /// Whether its values can only be on the stack.
    pub fn is_by_ref_like(self) -> Result<bool> {
        let Some(def) = self.def().filter(|_| self.storage == Storage::Struct) else { return Ok(false) };
        def.is_by_ref_like.get_or_try_init(|| {
            let marker = def.assembly.image.attribute(
                def.token,
                "System.Runtime.CompilerServices",
                "IsByRefLikeAttribute",
            );
            Ok(marker?.is_some() || self == self.loader.basics().typed_reference)
        })
    }

    /// `T`, if this is `Nullable<T>`.
    pub fn nullable_value(self) -> Option<Type> {
        self.args().first().copied().filter(|_| self.storage == Storage::Struct && known::Nullable.is(self))
    }
}
