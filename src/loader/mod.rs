//! The class loader: assemblies, and the types, methods and fields that they define or imply.
//!
//! Types and methods are interned, so equality is identity. Naming a type loads nothing but its definition's
//! row; its parent, interfaces, layout and virtual methods are each worked out on first use. That is what
//! lets `A<T> : C<B<T>>` and `B<T> : C<A<T>>` load. The lazy parts are pure functions of the metadata: racing
//! threads may both compute one, the first answer is kept, and no lock is held meanwhile.

mod assemblies;
mod definitions;
mod editions;
mod error;
mod library;
mod members;
mod names;
mod rules;
#[cfg(test)]
pub mod testing;
#[cfg(test)]
mod tests;
mod types;

use hashbrown::{DefaultHashBuilder, HashMap, HashTable};
use once_cell::race::OnceRef;
use once_cell::sync::OnceCell;
use parking_lot::Mutex;

pub use assemblies::assembly::Assembly;
pub use assemblies::configuration::Configuration;
pub use assemblies::contexts::LoadContext;
pub use assemblies::notices::{Notice, Notices};
pub use assemblies::origin::Origin;
pub use assemblies::probe::{Wanted, path_of_url};
pub use assemblies::restraint;
pub use assemblies::symbols::find_pdb;
pub use definitions::field_def::FieldDef;
pub use definitions::method_def::{Body, Local, MethodDef};
pub use definitions::operands::{Operand, Operands};
pub use definitions::params::GenericParam;
pub use definitions::scope::{ArrayMethod, Member, Scope};
pub use definitions::type_def::{Category, TypeDef};
pub use editions::history::History;
pub use error::{LoadError, LoadErrorKind, Refusal, Result, Unfit};
pub use library::description::{self, Description};
pub use library::installation::Installation;
pub use library::intrinsics::Intrinsic;
pub use library::nullable::Nullable;
pub use library::table::{Known, KnownField, KnownMethod, KnownType};
#[cfg(test)]
pub use library::tests::load_dotnet;
pub use library::{Family, Library, dotnet, known, mono};
pub use members::delegates::DelegateKind;
pub use members::member::{Convention, Field, Method, MethodData, Signature};
pub use members::unit::Unit;
pub use rules::constraints::check_constraints;
pub use types::basics::Basics;
pub use types::kind::TypeKind;
pub use types::primitive::Primitive;
pub use types::queries;
pub use types::record::{Type, TypeData, Types};
pub use types::storage::{Layout, LayoutClass, Scalar, StaticPlace, Statics, Storage};
pub use types::substitute::{Generics, Substitution};

use crate::abi::Arena;

/// What a runtime offers to the author of its program. With either, each call of the program's methods goes through
/// the entry of the exact method: none is inlined, called directly or kept from an earlier run.
#[derive(Clone, Copy, Default)]
pub struct Editing {
    /// A debugger may attach.
    pub debugs: bool,
    /// The program's assemblies may be reloaded.
    pub reloads: bool,
}

impl Editing {
    pub fn is_on(self) -> bool {
        self.debugs || self.reloads
    }
}

/// One runtime's assemblies, types and methods.
pub struct Loader {
    pub arena: &'static Arena,
    pub library: &'static Description,
    pub installation: Installation,
    pub notices: Notices,
    pub default_context: LoadContext,
    editing: OnceCell<Editing>,
    symbols: assemblies::symbols::Symbols,
    additions: editions::additions::Additions,
    /// The code that a new method's entry starts with.
    lazy_compile: usize,
    loaded: Mutex<Vec<&'static Assembly>>,
    applications: Mutex<assemblies::probe::Applications>,
    supplier: OnceCell<assemblies::supplier::Supplier>,
    core: OnceCell<&'static Assembly>,
    basics: OnceCell<Basics>,
    known: library::table::Resolved,
    nullable: library::nullable::Conversions,
    hasher: DefaultHashBuilder,
    types: Mutex<HashTable<Type>>,
    methods: Mutex<HashTable<Method>>,
    /// The list of ancestors that all the classes with one parent have.
    lineages: Mutex<HashMap<Option<Type>, &'static &'static [Type]>>,
    reference_layout: OnceRef<'static, Layout>,
    layout_classes: Mutex<HashMap<Layout, &'static LayoutClass>>,
    /// By assembly and section.
    data: Mutex<HashMap<(usize, u32), WritableCopy>>,
}

/// The labels that have a writable copy, and its address.
type WritableCopy = (std::ops::Range<u32>, usize);

impl Loader {
    /// Loads the core assembly of `library`. Every method's entry will start out calling `lazy_compile`.
    pub fn new(arena: &'static Arena, library: Library, lazy_compile: usize) -> Result<&'static Self> {
        let description = library.description();
        let loader = arena.alloc(Self {
            arena,
            installation: Installation::new(&library)?,
            default_context: LoadContext::default(),
            editing: OnceCell::new(),
            symbols: Default::default(),
            additions: Default::default(),
            notices: Notices::default(),
            library: description,
            lazy_compile,
            loaded: Mutex::default(),
            applications: Mutex::default(),
            supplier: OnceCell::new(),
            core: OnceCell::new(),
            basics: OnceCell::new(),
            known: library::table::Resolved::new(known::ALL, description.known),
            nullable: library::nullable::Conversions::default(),
            hasher: DefaultHashBuilder::default(),
            types: Mutex::default(),
            methods: Mutex::default(),
            lineages: Mutex::default(),
            reference_layout: OnceRef::new(),
            layout_classes: Mutex::default(),
            data: Mutex::default(),
        });
        let core = loader.core.get_or_try_init(|| library.load_core(loader))?;
        loader.basics.get_or_try_init(|| Basics::load(core))?;
        Ok(loader)
    }

    pub fn editing(&self) -> Editing {
        self.editing.get().copied().unwrap_or_default()
    }

    /// Chooses the modes, before any of the program's assemblies is loaded.
    pub fn set_editing(&self, editing: Editing) {
        self.editing.get_or_init(|| editing);
    }

    /// The assembly that defines `System.Object`.
    pub fn core(&self) -> &'static Assembly {
        self.core.wait()
    }

    /// The types that signatures can name without a token, and the roots of the hierarchy.
    pub fn basics(&self) -> &Basics {
        self.basics.wait()
    }

    /// The number of generic types and methods that have been given real type arguments.
    pub fn instantiations(&self) -> usize {
        let types = self.types.lock().iter().filter(|ty| ty.is_closed() && !ty.args().is_empty()).count();
        types + self.methods.lock().iter().filter(|m| m.is_closed() && !m.args.is_empty()).count()
    }

    /// The value in `cell`, which `compute` makes if there is none.
    fn cached<T: Send + Sync>(
        &self,
        cell: &OnceRef<'static, T>,
        compute: impl FnOnce() -> Result<T>,
    ) -> Result<&'static T> {
        cell.get_or_try_init(|| {
            let value = compute()?;
            restraint::check()?;
            Ok(self.arena.alloc(value))
        })
    }
}

/// Gives a reference to an interned record the equality and hash of its address.
macro_rules! by_address {
    ($name:ty, |$this:ident| $record:expr) => {
        impl PartialEq for $name {
            fn eq(&self, other: &Self) -> bool {
                self.address() == other.address()
            }
        }

        impl Eq for $name {}

        impl std::hash::Hash for $name {
            fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
                self.address().hash(state);
            }
        }

        impl $name {
            /// The record's address, which is how compiled code and managed handles name it.
            #[inline]
            pub fn address(&self) -> usize {
                let $this = self;
                std::ptr::from_ref($record).expose_provenance()
            }
        }
    };
}
use by_address;
