//! The instructions that name an argument or a local.

use crate::jit::import::body::operands::Name;
use crate::jit::import::errors::invalid;
use crate::jit::import::importer::Importer;
use crate::jit::import::state::item::Item;
use crate::loader::{Convention, Result, known};

impl Importer<'_> {
    pub fn load_variable(&mut self, name: Name) -> Result<()> {
        if let Some(item) = self.variables.fixed(name)? {
            return self.push(item);
        }
        let home = self.variables.home(&mut self.ir, &self.cursor, name)?;
        self.push_from(home.place, home.ty)?;
        if let Some(known) = home.class {
            self.stack.refine_top(known);
        }
        Ok(())
    }

    pub fn store_variable(&mut self, name: Name) -> Result<()> {
        let home = self.variables.home(&mut self.ir, &self.cursor, name)?;
        let item = self.pop()?;
        self.variables.note_store(name, home.ty, &item)?;
        self.store(home.place, home.ty, item)
    }

    pub fn variable_address(&mut self, name: Name) -> Result<()> {
        let home = self.variables.home(&mut self.ir, &self.cursor, name)?;
        self.push(Item::Address(home.place))
    }

    /// `arglist`
    pub fn argument_list(&mut self) -> Result<()> {
        if self.root.method.signature()?.convention == Convention::Managed {
            return Err(invalid("the method takes no further arguments"));
        }
        self.load_variable(Name::Argument(self.variables.argument_count() as u16 - 1))?;
        let list = self.pop_index()?;
        let handle = self.wrap_word(known::RuntimeArgumentHandle, list)?;
        self.push(handle)
    }
}
