//! A loaded assembly, and its types by row and by name.

use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use hashbrown::HashMap;
use once_cell::race::OnceRef;
use once_cell::sync::OnceCell;

use super::image;
use super::origin::Source;
use super::row_cache::RowCache;
use crate::loader::definitions::token_cache::TokenCache;
use crate::loader::library::support;
use crate::loader::{
    Configuration, LoadError, LoadErrorKind, Loader, Method, Notice, Origin, Result, Scope, Type, TypeDef,
    Wanted, by_address,
};
use crate::metadata::{AssemblyName, Bytes, Image, TableId, Token, TypeRefRow};

/// How long a chain of type forwarders or enclosing types may be. A longer one is a cycle.
const MAX_HOPS: u32 = 64;

/// A loaded assembly.
pub struct Assembly {
    pub loader: &'static Loader,
    pub image: Image<'static>,
    pub name: AssemblyName<'static>,
    /// The absolute path, with no link in it, unless it was loaded from memory.
    pub path: Option<PathBuf>,
    link_path: Option<PathBuf>,
    pub origin: Origin,
    pub is_core: bool,
    /// Whether it is part of the class library: the core, the support assembly, or an assembly from the
    /// library's folder that its description trusts. Only those have the runtime's internal calls, and their
    /// definitions and CIL are taken to be valid.
    pub is_library: bool,
    /// Whether a handler of `AssemblyResolve` has answered with it.
    pub was_supplied: AtomicBool,
    configuration: OnceCell<Configuration>,
    /// For each row of its assembly reference table.
    links: Box<[Link]>,
    /// Whether its references are looked for in the support assembly first.
    pub(in crate::loader) sees_support: bool,
    definitions: RowCache<TypeDef>,
    references: RowCache<TypeDef>,
    /// The top-level types that it defines or forwards.
    by_name: OnceCell<HashMap<(&'static str, &'static str), Token>>,
    pub(in crate::loader) tokens: TokenCache,
}

by_address!(Assembly, |this| this);

/// What is known about a reference to another assembly.
#[derive(Default)]
struct Link {
    target: OnceRef<'static, Assembly>,
    /// Whether the program has been asked for the assembly in vain.
    was_refused: AtomicBool,
}

impl Assembly {
    pub(in crate::loader) fn new(
        loader: &'static Loader,
        bytes: &'static Bytes,
        source: Option<Source>,
        origin: Origin,
    ) -> Result<Self> {
        let (path, link_path, is_in_library) = match source {
            Some(Source { path, link: link_path, is_in_library }) => (Some(path), link_path, is_in_library),
            None => (None, None, false),
        };
        let (image, name) = image::parse(loader.library, bytes, path.as_deref(), origin)?;
        let additions = loader.library.additions;
        let is_support = additions.is_some_and(|additions| **bytes == *additions.image);
        Ok(Self {
            name,
            is_library: origin == Origin::Core
                || is_support
                || is_in_library && (loader.library.trusts)(&name),
            was_supplied: AtomicBool::new(false),
            configuration: OnceCell::new(),
            links: (0..image.row_count(TableId::AssemblyRef)).map(|_| Link::default()).collect(),
            sees_support: additions.is_some() && support::targets_current_dotnet(&image),
            definitions: RowCache::new(&image, TableId::TypeDef),
            references: RowCache::new(&image, TableId::TypeRef),
            by_name: OnceCell::new(),
            tokens: TokenCache::new(&image),
            loader,
            image,
            path,
            link_path,
            origin,
            is_core: origin == Origin::Core,
        })
    }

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

    fn link(&self, row: u32) -> Result<&Link> {
        let link = self.links.get((row as usize).wrapping_sub(1));
        link.ok_or_else(|| LoadError::bad_image(format!("There is no row {row} in the AssemblyRef table.")))
    }

    /// The assembly that a row of the reference table names. The first answer is the only one.
    pub fn referenced(&self, row: u32) -> Result<Option<&'static Assembly>> {
        let target = &self.link(row)?.target;
        if target.get().is_none()
            && let Some(found) =
                self.loader.search_widely(Wanted::from(&self.image.reference(row)?), Some(self))?
        {
            target.get_or_init(|| found);
        }
        Ok(target.get())
    }

    /// Records what the program has answered when it was asked for the assembly in this row.
    pub fn supply(&self, row: u32, answer: Option<&'static Assembly>) -> Result<()> {
        let link = self.link(row)?;
        match answer {
            Some(assembly) => _ = link.target.get_or_init(|| assembly),
            None => link.was_refused.store(true, Relaxed),
        }
        Ok(())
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

    /// The type in a row of the definition table. Row 1 holds the global functions and fields.
    pub fn type_def(&'static self, row: u32) -> Result<&'static TypeDef> {
        self.loader.cached(self.definitions.cell(row)?, || TypeDef::read(self, row))
    }

    /// A top-level type that this assembly defines or forwards.
    pub fn find_type(&'static self, namespace: &str, name: &str) -> Result<Option<&'static TypeDef>> {
        self.follow(namespace, name, MAX_HOPS)
    }

    /// As [`Assembly::find_type`], but a missing type is an error.
    pub fn require_type(&'static self, namespace: &str, name: &str) -> Result<&'static TypeDef> {
        self.find_type(namespace, name)?.ok_or_else(|| self.missing_type(namespace, name, self.name.name))
    }

    pub(in crate::loader) fn defined_type(
        &'static self,
        namespace: &str,
        name: &str,
    ) -> Result<Option<&'static TypeDef>> {
        let token = self.token_of(namespace, name)?.filter(|token| token.table() == Some(TableId::TypeDef));
        token.map(|token| self.type_def(token.rid())).transpose()
    }

    /// Says what a row of the type reference table means, so that it is not looked for by name.
    pub fn bind_reference(&self, row: u32, def: &'static TypeDef) -> Result<()> {
        self.references.cell(row)?.get_or_init(|| def);
        Ok(())
    }

    /// The definition that a type definition or reference token stands for.
    pub(in crate::loader) fn definition(&'static self, token: Token) -> Result<&'static TypeDef> {
        self.definition_within(token, MAX_HOPS)
    }

    fn definition_within(&'static self, token: Token, hops: u32) -> Result<&'static TypeDef> {
        match token.table() {
            Some(TableId::TypeDef) => self.type_def(token.rid()),
            Some(TableId::TypeRef) if hops > 0 => self
                .references
                .cell(token.rid())?
                .get_or_try_init(|| self.resolve_reference(token.rid(), hops)),
            _ => Err(LoadError::bad_image(format!("Token {token} in '{}' names no class.", self.name.name))),
        }
    }

    fn resolve_reference(&'static self, row: u32, hops: u32) -> Result<&'static TypeDef> {
        let TypeRefRow { namespace, name, scope } = self.image.type_ref(row)?;
        match scope.table() {
            Some(TableId::AssemblyRef) => self.import(scope.rid(), namespace, name, hops),
            Some(TableId::TypeRef) => {
                let outer = self.definition_within(scope, hops - 1)?;
                let mut nested = outer.nested_types()?;
                if let Some(additions) = self.additions_to(outer)? {
                    nested.extend(additions.nested_types()?);
                }
                let nested = nested.into_iter().find(|nested| nested.name == name);
                nested.ok_or_else(|| {
                    self.missing_type("", &format!("{outer}+{name}"), outer.assembly.name.name)
                })
            }
            _ => self.require_type(namespace, name),
        }
    }

    /// A type of the assembly in row `reference` of the reference table.
    fn import(
        &'static self,
        reference: u32,
        namespace: &str,
        name: &str,
        hops: u32,
    ) -> Result<&'static TypeDef> {
        let identity = self.image.reference(reference)?;
        let wanted = identity.name;
        if let Some(added) = self.added_type(wanted, namespace, name)? {
            return Ok(added);
        }
        let assembly = self.referenced(reference)?;
        let mut found =
            assembly.map(|assembly| assembly.follow(namespace, name, hops - 1)).transpose()?.flatten();
        if found.is_none() && (self.loader.library.is_framework)(wanted) {
            found = self.loader.find_framework_type(namespace, name)?;
        }
        if found.is_some() || assembly.is_some() {
            return found.ok_or_else(|| self.missing_type(namespace, name, wanted));
        }
        if !self.link(reference)?.was_refused.load(Relaxed) {
            self.loader.notices.note(Notice::Missing(self, reference));
        }
        let error = if (self.loader.library.is_framework)(wanted) {
            self.missing_type(namespace, name, wanted)
        } else {
            let message = format!(
                "Could not load file or assembly '{wanted}', which '{}' needs for {}: there is no {wanted}.dll \
                 beside the program or in the class library.",
                self.name.name,
                dotted(namespace, name),
            );
            LoadError::new(LoadErrorKind::FileNotFound, message)
        };
        Err(error.for_lack_of(identity.to_string()))
    }

    fn follow(&'static self, namespace: &str, name: &str, hops: u32) -> Result<Option<&'static TypeDef>> {
        match self.token_of(namespace, name)? {
            Some(token) if token.table() == Some(TableId::TypeDef) => self.type_def(token.rid()).map(Some),
            Some(token) if hops > 0 => self.import(token.rid(), namespace, name, hops).map(Some),
            _ => Ok(None),
        }
    }

    /// A type definition, or the assembly reference that the type is forwarded to.
    fn token_of(&self, namespace: &str, name: &str) -> Result<Option<Token>> {
        let by_name: &HashMap<(&str, &str), Token> = self.by_name.get_or_try_init(|| self.index_names())?;
        Ok(by_name.get(&(namespace, name)).copied())
    }

    fn index_names(&self) -> Result<HashMap<(&'static str, &'static str), Token>> {
        let mut names = HashMap::with_capacity(self.image.row_count(TableId::TypeDef) as usize);
        self.image.visit_top_level_types(|namespace, name, token| {
            names.insert((namespace, name), token);
        })?;
        Ok(names)
    }

    fn missing_type(&self, namespace: &str, name: &str, assembly: &str) -> LoadError {
        let advice =
            if (self.loader.library.is_framework)(assembly) { self.loader.library.advice } else { "" };
        let name = dotted(namespace, name);
        LoadError::type_load(format!("Could not load type '{name}' from assembly '{assembly}'.{advice}"))
    }
}

fn dotted(namespace: &str, name: &str) -> String {
    if namespace.is_empty() { name.to_owned() } else { format!("{namespace}.{name}") }
}
