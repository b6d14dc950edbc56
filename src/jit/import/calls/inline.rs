//! A callee's body in place of its call, and `ret`, which ends either such a body or the function.

use std::mem::{replace, take};

use crate::jit::import::body::operands::argument_types;
use crate::jit::import::importer::Importer;
use crate::jit::import::state::blocks::Blocks;
use crate::jit::import::state::item::{Deferred, Item};
use crate::jit::import::state::stack::Stack;
use crate::loader::queries::triggers_initialization;
use crate::loader::{Body, Method, Result, Storage, Type};

impl Importer<'_> {
    /// Imports the body of `method` in place of a call, unless that does not pay.
    pub fn inline(&mut self, method: Method, is_requested: bool) -> Result<bool> {
        let Some((body, flow)) = self.inliner.choose(&self.ir, &self.cursor, method, is_requested) else {
            return Ok(false);
        };
        let (types, ret) = (argument_types(method)?, method.signature()?.ret);
        let mut args = Vec::with_capacity(types.len());
        for &ty in types.iter().rev() {
            args.push(match self.stack.pop()? {
                // Unlike a box, it is the same object however often it is made.
                known @ Item::Deferred(Deferred::TypeOf(_)) if ty.is_reference() => known,
                item => self.conform(item, ty)?,
            });
        }
        self.initialize_for_call(method)?;

        let cursor = self.inliner.enter(&self.cursor, method, body, flow);
        let blocks = Blocks::new(cursor.flow.clone());
        let caller = (
            replace(&mut self.cursor, cursor),
            replace(&mut self.blocks, blocks),
            take(&mut self.variables),
            self.stack.take(),
            self.ir.site,
        );
        let result = self.import_callee(body, &types, args);
        (self.cursor, self.blocks, self.variables, self.stack, self.ir.site) = caller;

        match result? {
            Some(result) => self.stack.extend(result),
            None => {
                self.blocks.resume_nowhere(&mut self.ir);
                if ret.storage != Storage::Void {
                    self.stack.push(Item::default_of(&mut self.ir, ret)?);
                }
            }
        }
        Ok(true)
    }

    /// Runs the initialisers that a call of `method` would.
    pub fn initialize_for_call(&mut self, method: Method) -> Result<()> {
        self.initialize_module_of(method.def.owner)?;
        if triggers_initialization(method)? {
            self.initialize_class(method.owner)?;
        }
        Ok(())
    }

    /// Imports the body of the cursor, and returns its stack at the end, unless it never gets there.
    fn import_callee(
        &mut self,
        body: &Body,
        types: &[Type],
        reversed_args: Vec<Item>,
    ) -> Result<Option<Stack>> {
        self.bind_variables(body, types, reversed_args.into_iter().rev())?;
        self.import_blocks()?;
        let mut exit = self.blocks.take_exit();
        Ok(self.enter(&mut exit, None)?.then(|| self.stack.take()))
    }

    /// `ret`
    pub fn return_from_method(&mut self) -> Result<()> {
        let ret = self.cursor.method.signature()?.ret;
        let result = match ret.storage {
            Storage::Void => None,
            _ => Some(match self.stack.pop()? {
                deferred @ Item::Deferred(Deferred::Box(..) | Deferred::TypeOf(_))
                    if ret.is_reference() && self.cursor.is_inlined() && !self.cursor.is_guarded() =>
                {
                    deferred
                }
                item => {
                    let item = self.materialize(item)?;
                    let item = item.reinterpret(&mut self.ir, ret.storage);
                    self.conform(item, ret)?
                }
            }),
        };
        self.stack.require_empty()?;
        if self.cursor.is_inlined() {
            self.stack.extend(result);
            self.blocks.leave_callee(&self.ir, self.stack.take());
            return Ok(());
        }
        self.blocks.end_path();
        self.require_outside_regions()?;
        self.root.leave(&mut self.ir, result)
    }
}
