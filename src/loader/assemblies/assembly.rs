//! The record of a loaded assembly.

use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;

use hashbrown::HashMap;
use once_cell::race::OnceRef;
use once_cell::sync::OnceCell;

use super::row_cache::RowCache;
use super::symbols::Pdbs;
use crate::loader::definitions::token_cache::TokenCache;
use crate::loader::{
    Configuration, LoadContext, Loader, Method, Origin, Result, Scope, Type, TypeDef, by_address,
};
use crate::metadata::{AssemblyName, Image, Token};

/// A loaded assembly.
pub struct Assembly {
    pub loader: &'static Loader,
    /// The whole file, which `image` reads.
    pub bytes: &'static [u8],
    pub image: Image<'static>,
    pub name: AssemblyName<'static>,
    /// The absolute path, with no link in it, unless it was loaded from memory.
    pub path: Option<PathBuf>,
    pub(super) link_path: Option<PathBuf>,
    pub origin: Origin,
    /// `None` for the default one.
    pub context: Option<&'static LoadContext>,
    /// The assembly that this is a later build of, if it is an [edition](crate::loader::editions).
    pub(in crate::loader) original: Option<&'static Assembly>,
    pub is_core: bool,
    /// Whether it is part of the class library: the core, or an assembly from the library's folder that its
    /// description trusts. Only those have the runtime's internal calls, and their definitions and CIL are taken to
    /// be valid.
    pub is_library: bool,
    /// Whether a handler of `AssemblyResolve` has answered with it.
    pub was_supplied: AtomicBool,
    pub(super) is_built_for_debugging: OnceCell<bool>,
    pub(super) configuration: OnceCell<Configuration>,
    pub(super) pdbs: Pdbs,
    /// For each row of its assembly reference table.
    pub(super) links: Box<[Link]>,
    pub(super) definitions: RowCache<TypeDef>,
    pub(super) references: RowCache<TypeDef>,
    /// The top-level types that it defines or forwards.
    pub(super) by_name: OnceCell<HashMap<(&'static str, &'static str), Token>>,
    pub(in crate::loader) tokens: TokenCache,
}

by_address!(Assembly, |this| this);

/// What is known about a reference to another assembly.
#[derive(Default)]
pub(super) struct Link {
    pub(super) target: OnceRef<'static, Assembly>,
    /// Whether the program has been asked for the assembly in vain.
    pub(super) was_refused: AtomicBool,
}

impl Assembly {
    /// The absolute path by which it was asked for, which may be that of a link.
    pub fn given_path(&self) -> Option<&Path> {
        self.link_path.as_deref().or(self.path.as_deref())
    }

    /// The folder of the link through which it was loaded, and the one that it is in.
    pub fn folders(&self) -> impl Iterator<Item = &Path> {
        self.link_path.iter().chain(&self.path).filter_map(|path| path.parent())
    }

    /// What the `.config` file beside it says.
    pub fn configuration(&self) -> &Configuration {
        self.configuration.get_or_init(|| {
            let Some(mut file) = self.path.clone().map(PathBuf::into_os_string) else {
                return Default::default();
            };
            file.push(".config");
            Configuration::read(file.as_ref())
        })
    }

    /// The method that starts the program, if this is one.
    pub fn entry_point(&'static self) -> Result<Option<Method>> {
        self.image.entry_point().map(|token| self.method(token)).transpose()
    }

    /// The class of the global functions, if it has a static constructor: the module's initialiser.
    pub fn initializer(&'static self) -> Result<Option<Type>> {
        let globals = self.type_def(1)?;
        globals.static_constructor()?.map(|_| globals.as_type()).transpose()
    }

    /// Whether its handlers want a thrown object that is no exception wrapped in one.
    pub fn wraps_thrown_objects(&self) -> bool {
        let value = self.image.attribute(
            Token::MANIFEST,
            "System.Runtime.CompilerServices",
            "RuntimeCompatibilityAttribute",
        );
        // The attribute's one property is a `bool`, and comes last.
        value.is_ok_and(|value| value.is_some_and(|value| value.len() > 4 && value.ends_with(&[1])))
    }

    /// Whether its compiler has asked for code that is not optimised.
    pub fn is_built_for_debugging(&self) -> bool {
        *self.is_built_for_debugging.get_or_init(|| {
            let value = self.image.attribute(Token::MANIFEST, "System.Diagnostics", "DebuggableAttribute");
            // After the prolog comes a `DebuggingModes`, or two `bool`s. Either way it is this bit.
            matches!(value, Ok(Some([_, _, _, second, ..])) if second & 1 != 0)
        })
    }

    /// Says what a row of an edition's definition table means.
    pub(in crate::loader) fn bind_type(&self, token: Token, def: &'static TypeDef) -> Result<()> {
        self.definitions.cell(token.rid())?.get_or_init(|| def);
        Ok(())
    }

    /// The type in a row of the definition table. Row 1 holds the global functions and fields.
    pub fn type_def(&'static self, row: u32) -> Result<&'static TypeDef> {
        self.loader.cached(self.definitions.cell(row)?, || TypeDef::read(self, row))
    }
}
