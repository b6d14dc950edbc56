//! Symbols that the host has in memory.

use super::{Assembly, Result};

impl Assembly {
    /// Gives the assembly its portable PDB, so that stack traces and a debugger have its source lines. A PDB that is
    /// beside the assembly's file, or embedded in it, is found without this.
    ///
    /// Returns whether the bytes are the PDB of this very build. Any others are ignored.
    pub fn load_symbols(&self, pdb: impl Into<Box<[u8]>>) -> Result<bool> {
        let pdb = pdb.into();
        self.link.enter(|_, assembly| Ok(assembly.give_pdb(pdb)))
    }
}
