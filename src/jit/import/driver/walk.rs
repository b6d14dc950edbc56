//! The walk over the blocks and instructions of a body, and what becomes of an instruction that fails.

use crate::ir::{Op, Site, Symbol, SymbolKind};
use crate::jit::import::body::counts;
use crate::jit::import::body::flow::Usage;
use crate::jit::import::errors::{invalid_at, invalid_in, is_fatal};
use crate::jit::import::importer::Importer;
use crate::jit::import::state::item::Item;
use crate::jit::import::state::variables::Variable;
use crate::jit::{Position, Service};
use crate::loader::{Body, LoadError, LoadErrorKind, Result, Type};
use crate::metadata::cil::Instruction;
use crate::sharing::Need;

impl Importer<'_> {
    /// Imports the body of the cursor, starting in the current block of the IR.
    pub fn import_blocks(&mut self) -> Result<()> {
        let flow = self.cursor.flow.clone();
        self.cursor.check_types()?;
        if self.cursor.is_guarded() {
            // The guards tell references from values.
            self.sharing.require_layouts(&self.cursor)?;
        }
        let counters = if self.is_quick { counts::counters(self.cursor.method.def, &flow) } else { &[] };
        self.arrive(flow.order[0])?;
        for &index in &flow.order {
            let block = &flow.blocks[index];
            self.cursor.start_block(index);
            self.move_to(block.offset);
            if !self.enter_block(index)? {
                continue;
            }
            self.count_turn();
            if let Some(counter) = counters.get(index).filter(|_| !block.throws) {
                let counter = self.ir.symbol(Symbol::of(SymbolKind::Counter, counter));
                self.ir.effect(Op::Count(counter));
            }
            self.open_regions(|clause| clause.try_offset == block.offset)?;
            for at in block.instructions.clone() {
                let instruction = &flow.instructions[at];
                self.cursor.start_instruction(at);
                self.move_to(instruction.offset);
                self.probe();
                if let Some(why) = self.cursor.misuse() {
                    self.raise(invalid_in(self.cursor.method, &invalid_at(instruction, why)));
                } else if let Err(error) = self.import_instruction(instruction) {
                    self.fail_instruction(instruction, error)?;
                }
                if !self.blocks.is_reachable() {
                    break;
                }
            }
            if self.blocks.is_reachable() {
                self.go_to(flow.instructions[block.instructions.end - 1].end)?;
            }
        }
        Ok(())
    }

    /// Makes `offset` the position of what is emitted next.
    pub fn move_to(&mut self, offset: u32) {
        self.cursor.move_to(offset);
        self.start_site(self.cursor.position());
    }

    /// Gives what is emitted next this position.
    pub fn start_site(&mut self, position: Position) {
        self.ir.site = Site::new(self.positions.len());
        self.positions.push(position);
    }

    fn fail_instruction(&mut self, instruction: &Instruction, error: LoadError) -> Result<()> {
        self.sharing.require_layout_of_hole(&self.cursor, error.unknown_hole())?;
        if error.kind() == LoadErrorKind::InvalidProgram {
            return Err(invalid_at(instruction, &error));
        } else if is_fatal(&error) {
            return Err(error);
        } else if self.cursor.is_inlined() && error.missing_assembly().is_some() {
            // This has the method imported without inlining: the assembly may be there by the time of the call.
            return Err(invalid_at(instruction, &error));
        }
        self.sharing.require_exact_values(&self.cursor, Need::Error)?;
        self.raise(error);
        Ok(())
    }

    /// Ends the path with a throw.
    pub fn raise(&mut self, error: LoadError) {
        let error = self.root.method.def.arena().alloc(error);
        if !self.cursor.is_inlined() {
            self.failure.get_or_insert((self.cursor.offset(), error));
        }
        let error = self.ir.symbol(Symbol::of(SymbolKind::HelperData, error));
        self.ir.raise(Service::ThrowLoadError, &[error]);
        self.blocks.end_path();
    }

    /// Gives the body of the cursor its variables. The arguments have these types.
    pub fn bind_variables(
        &mut self,
        body: &Body,
        types: &[Type],
        args: impl IntoIterator<Item = Item>,
    ) -> Result<()> {
        let flow = self.cursor.flow.clone();
        for ((&ty, item), &usage) in types.iter().zip(args).zip(&flow.arguments) {
            let variable = self.argument(ty, item, usage)?;
            self.variables.add_argument(variable);
        }
        let are_lasting = self.has_lasting_locals();
        self.variables.create_locals(&mut self.ir, &self.cursor, body, are_lasting)
    }

    /// Whether a local keeps its object after its last use. Programs rely on that, as for a timer in `Main`, because
    /// .NET does it in a method's first calls and in an assembly that is built for debugging.
    pub fn has_lasting_locals(&self) -> bool {
        !self.cursor.is_inlined()
            && (self.is_quick || self.root.method.def.owner.assembly.is_built_for_debugging())
    }

    fn argument(&mut self, ty: Type, item: Item, usage: Usage) -> Result<Variable> {
        let changes = usage.is_addressed || usage.stores > 0;
        // A handler or a continuation can only see what is in the frame.
        let must_be_in_frame = !self.cursor.is_inlined()
            && (self.root.has_handlers() || self.handover.is_some() || self.debugged.is_some());
        Ok(match item {
            _ if !usage.is_used => Variable::Unused,
            Item::Block(_, place) if place.is_in_frame() || !must_be_in_frame => {
                self.ir.set_transient(place, false);
                Variable::stored(ty, place)
            }
            item if !changes && !must_be_in_frame => Variable::Fixed(item),
            item => {
                let place = self.ir.temporary(ty.size()?);
                self.store(place, ty, item)?;
                Variable::stored(ty, place)
            }
        })
    }
}
