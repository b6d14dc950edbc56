//! The state of one method body while it is imported, and the walk over its blocks.

use std::rc::Rc;

use crate::ir::{Site, Symbol, SymbolKind};
use crate::jit::Service;
use crate::jit::import::body::flow::Flow;
use crate::jit::import::driver::edges::Join;
use crate::jit::import::opcodes::variables::Variable;
use crate::jit::import::{Importer, Item, Position, body::typing, invalid_at, invalid_in, is_fatal};
use crate::loader::{Body, LoadError, LoadErrorKind, Member, Method, Result, Scope, Type};
use crate::metadata::Token;
use crate::metadata::cil::{Instruction, OpCode};
use crate::sharing::Need;

/// The root method, or a callee that is being inlined.
pub struct Cursor {
    pub method: Method,
    pub scope: &'static dyn Scope,
    pub flow: Rc<Flow>,
    /// What [`Position::frame`] is for its instructions.
    pub number: u32,
    /// How many callers it is inlined in.
    pub depth: u32,
    pub arguments: Vec<Variable>,
    pub locals: Vec<Variable>,
    pub stack: Vec<Item>,
    /// What has arrived at each block.
    pub joins: Vec<Join>,
    /// What has arrived at the end of an inlined callee.
    pub exit: Join,
    /// The block that is being imported, and the index and offset of the instruction.
    pub block: usize,
    pub instruction: usize,
    pub offset: u32,
    /// Whether the call that it replaces is in a loop.
    pub is_called_in_loop: bool,
    /// Whether the [classes of its objects](crate::jit::import::body::typing) are in doubt, and so are tested at run time.
    pub is_guarded: bool,
    pub doubts: typing::Doubts,
}

impl Cursor {
    pub fn new(method: Method, body: Option<&Body>, flow: Rc<Flow>) -> Self {
        Self {
            method,
            scope: body.map_or(method.def.owner.assembly, |body| body.scope),
            joins: flow.blocks.iter().map(|_| Join::default()).collect(),
            flow,
            number: 0,
            depth: 0,
            arguments: Vec::new(),
            locals: Vec::new(),
            stack: Vec::new(),
            exit: Join::default(),
            block: 0,
            instruction: 0,
            offset: Position::PROLOGUE.offset,
            is_called_in_loop: false,
            is_guarded: false,
            doubts: typing::Doubts::default(),
        }
    }

    pub fn is_in_loop(&self) -> bool {
        self.is_called_in_loop || self.flow.blocks.get(self.block).is_some_and(|block| block.loop_depth > 0)
    }

    /// Whether the current block ends in a throw.
    pub fn is_throwing(&self) -> bool {
        self.flow.blocks.get(self.block).is_some_and(|block| block.throws)
    }

    /// The instructions that follow the current one in its block.
    pub fn following(&self) -> &[Instruction] {
        let end = self.flow.blocks.get(self.block).map_or(0, |block| block.instructions.end);
        self.flow.instructions.get(self.instruction + 1..end).unwrap_or_default()
    }

    /// Whether the next instruction in the block has one of these opcodes.
    pub fn is_followed_by(&self, opcodes: &[OpCode]) -> bool {
        self.following().first().is_some_and(|next| opcodes.contains(&next.opcode))
    }

    pub fn position(&self) -> Position {
        Position { frame: self.number, offset: self.offset }
    }

    /// The type that a token names in this instantiation.
    pub fn ty(&self, token: Token) -> Result<Type> {
        self.scope.ty(token)?.substitute(self.method.generics())?.validate()
    }

    /// The member that a token names in this instantiation.
    pub fn member(&self, token: Token) -> Result<Member> {
        let generics = self.method.generics();
        Ok(match self.scope.member(token)? {
            Member::Type(ty) => Member::Type(ty.substitute(generics)?.validate()?),
            Member::Method(method) => Member::Method(method.substitute(generics)?.validate()?),
            Member::VarArgCall(method, site) => {
                let site = self.method.def.arena().alloc(site.substitute(generics)?);
                Member::VarArgCall(method.substitute(generics)?, site)
            }
            Member::ArrayMethod(ty, method) => Member::ArrayMethod(ty.substitute(generics)?, method),
            Member::Field(field) => Member::Field(field.substitute(generics)?),
        })
    }
}

impl Importer<'_> {
    /// Imports the current frame's body, starting in the current block of the IR.
    pub fn import_blocks(&mut self) -> Result<()> {
        let flow = self.cursor.flow.clone();
        if let Some(doubts) = typing::doubts_about(self.cursor.method.def, &flow)? {
            (self.cursor.is_guarded, self.cursor.doubts) = (true, doubts);
        }
        self.arrive(flow.order[0])?;
        for &index in &flow.order {
            let block = &flow.blocks[index];
            self.cursor.block = index;
            self.move_to(block.offset);
            if !self.enter_block(index)? {
                continue;
            }
            self.count_turn();
            self.open_regions(|clause| clause.try_offset == block.offset)?;
            for at in block.instructions.clone() {
                let instruction = &flow.instructions[at];
                self.cursor.instruction = at;
                self.move_to(instruction.offset);
                if let Some(why) = self.cursor.doubts.misuses.get(&instruction.offset) {
                    self.raise(invalid_in(self.cursor.method, &invalid_at(instruction, why)));
                } else if let Err(error) = self.import_instruction(instruction) {
                    self.fail_instruction(instruction, error)?;
                }
                if !self.reachable {
                    break;
                }
            }
            if self.reachable {
                self.go_to(flow.instructions[block.instructions.end - 1].end)?;
            }
        }
        Ok(())
    }

    /// Makes `offset` the position of what is emitted next.
    pub fn move_to(&mut self, offset: u32) {
        self.cursor.offset = offset;
        self.ir.site = Site::new(self.positions.len());
        self.positions.push(self.cursor.position());
    }

    fn fail_instruction(&mut self, instruction: &Instruction, error: LoadError) -> Result<()> {
        if error.kind() == LoadErrorKind::InvalidProgram {
            return Err(invalid_at(instruction, &error));
        } else if is_fatal(&error) {
            return Err(error);
        } else if self.cursor.depth > 0 && error.missing_assembly().is_some() {
            // This has the method imported without inlining: the assembly may be there by the time of the call.
            return Err(invalid_at(instruction, &error));
        }
        self.require_exact_values(Need::Error)?;
        self.raise(error);
        Ok(())
    }

    /// Ends the path with a throw.
    pub fn raise(&mut self, error: LoadError) {
        let error = self.root.method.def.arena().alloc(error);
        let error = self.ir.symbol(Symbol::of(SymbolKind::HelperData, error));
        self.ir.raise(Service::ThrowLoadError, &[error]);
        self.reachable = false;
    }
}
