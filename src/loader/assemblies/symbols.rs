//! Finds the PDB of an assembly, and the symbols of its methods. Nothing is read before it is asked for.

use std::path::Path;
use std::sync::Arc;

use hashbrown::HashMap;
use once_cell::sync::OnceCell;
use parking_lot::Mutex;

use crate::loader::{Assembly, MethodDef};
use crate::metadata::pdb::{Document, MethodSymbols, Pdb, Span};
use crate::metadata::{Bytes, Image, TableId, Token};

/// The PDB of one assembly.
#[derive(Default)]
pub(super) struct Pdbs {
    given: OnceCell<Pdb>,
    found: OnceCell<Option<Pdb>>,
    /// The symbols of the last build, once there has been a reload.
    reloaded: Mutex<Option<Vec<Arc<MethodSymbols>>>>,
}

/// The symbols of the methods that have been asked about.
#[derive(Default)]
pub(in crate::loader) struct Symbols(Mutex<HashMap<&'static MethodDef, Option<Arc<MethodSymbols>>>>);

impl Symbols {
    pub(in crate::loader) fn forget_dead_methods(&self) {
        self.0.lock().retain(|def, _| !def.is_dead());
    }
}

/// The PDB that is in an assembly, or beside one of its files.
pub fn find_pdb<'a>(image: &Image<'_>, files: impl Iterator<Item = &'a Path>) -> Option<Pdb> {
    let name = Pdb::file_name_for(image)?;
    let read = |file: &Path| match Bytes::read(file) {
        Ok(Bytes::Owned(bytes)) => Pdb::new(image, bytes),
        _ => None,
    };
    let mut files = files.flat_map(|file| [file.with_file_name(name), file.with_extension("pdb")]);
    Pdb::embedded_in(image).or_else(|| files.find_map(|file| read(&file)))
}

impl Assembly {
    pub fn pdb(&self) -> Option<&Pdb> {
        let files = || self.path.iter().chain(&self.link_path).map(AsRef::as_ref);
        let found = || self.pdbs.found.get_or_init(|| find_pdb(&self.image, files())).as_ref();
        self.pdbs.given.get().or_else(found)
    }

    /// Every statement in the source files that are wanted.
    pub fn statements_in(&'static self, is_wanted: &mut dyn FnMut(&Arc<Document>) -> bool) -> Vec<Span> {
        let all = self.pdbs.reloaded.lock().clone().unwrap_or_else(|| {
            let Some(pdb) = self.pdb().filter(|pdb| pdb.documents().iter().any(&mut *is_wanted)) else {
                return Vec::new();
            };
            let tokens =
                (1..=self.image.row_count(TableId::MethodDef)).map(|row| Token::new(TableId::MethodDef, row));
            tokens.filter_map(|token| pdb.method(&self.image, token).map(Arc::new)).collect()
        });
        all.iter()
            .flat_map(|symbols| symbols.statements())
            .filter(|span| is_wanted(&span.document))
            .cloned()
            .collect()
    }

    /// Whether its last build has a PDB.
    pub fn has_symbols(&self) -> bool {
        let reloaded = self.pdbs.reloaded.lock().as_ref().map(|all| !all.is_empty());
        reloaded.unwrap_or_else(|| self.pdb().is_some())
    }

    /// Takes the symbols of a new build, each with the definition that has its body.
    pub(in crate::loader) fn replace_symbols(
        &self,
        all: Vec<(&'static MethodDef, Option<Arc<MethodSymbols>>)>,
    ) {
        *self.pdbs.reloaded.lock() = Some(all.iter().filter_map(|(_, symbols)| symbols.clone()).collect());
        self.loader.symbols.0.lock().extend(all);
    }

    /// Takes the bytes for its PDB, and says whether they are that.
    pub fn give_pdb(&self, bytes: Box<[u8]>) -> bool {
        let Some(pdb) = Pdb::new(&self.image, bytes) else { return false };
        self.pdbs.given.get_or_init(|| pdb);
        true
    }
}

impl MethodDef {
    /// Where this very body is in its source.
    pub fn symbols(&'static self) -> Option<Arc<MethodSymbols>> {
        let (assembly, known) = (self.owner.assembly, &self.owner.loader().symbols.0);
        if let Some(symbols) = known.lock().get(&self) {
            return symbols.clone();
        } else if self.unit.is_some() || self.token.is_null() {
            return None;
        }
        let symbols = Arc::new(assembly.pdb()?.method(&assembly.image, self.token)?);
        known.lock().entry(self).or_insert(Some(symbols)).clone()
    }
}
