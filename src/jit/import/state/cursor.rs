//! Where the importer is in a body, and what tokens mean there.

use std::rc::Rc;

use crate::jit::code::Position;
use crate::jit::import::body::clauses::Clauses;
use crate::jit::import::body::counts::Counts;
use crate::jit::import::body::flow::{Flow, IlBlock};
use crate::jit::import::body::operands::{Name, implied_primitive};
use crate::jit::import::body::typing;
use crate::jit::import::body::typing::Doubts;
use crate::jit::import::errors::{invalid, is_fatal};
use crate::jit::profile::CallSite;
use crate::loader::{Body, Field, LoadError, Member, Method, Result, Scope, Type};
use crate::metadata::Token;
use crate::metadata::cil::{Instruction, OpCode, Prefixes};

/// A place in the root method, or in a callee that is being inlined.
pub struct Cursor {
    pub method: Method,
    pub scope: &'static dyn Scope,
    pub flow: Rc<Flow>,
    /// Only the root method has any.
    pub clauses: Clauses,
    /// What [`Position::body`] is for its instructions.
    number: u32,
    /// How many callers it is inlined in.
    depth: u32,
    /// Whether the call that it replaces is in a loop.
    is_called_in_loop: bool,
    /// The block that is being imported, and the index and offset of the instruction.
    block: usize,
    instruction: usize,
    offset: u32,
    /// Set if the [classes of its objects](typing) are in doubt.
    doubts: Option<Doubts>,
    /// In hot code, what quick code has counted, and how often this body runs in one call of the root method.
    counts: Option<Counts>,
    calls: Option<f32>,
}

impl Cursor {
    /// Before the first instruction of a method, which may have no body.
    pub fn prologue(method: Method) -> Self {
        Self::start(method, method.def.owner.assembly, Rc::default())
    }

    /// At the start of the root method's body.
    pub fn root(method: Method, body: &'static Body, flow: Flow) -> Result<Self> {
        Ok(Self { clauses: Clauses::new(body)?, ..Self::start(method, body.scope, Rc::new(flow)) })
    }

    /// At the start of a body that is inlined here, and whose positions have this number.
    pub fn callee(&self, method: Method, body: &Body, flow: Flow, number: u32) -> Self {
        let (depth, is_called_in_loop) = (self.depth + 1, self.is_in_loop());
        let (calls, counts) =
            (self.frequency(), Counts::of(method.def, &flow).filter(|_| self.counts.is_some()));
        Self {
            number,
            depth,
            is_called_in_loop,
            counts,
            calls,
            ..Self::start(method, body.scope, Rc::new(flow))
        }
    }

    /// Has the root method, and what is inlined into it, go by the counts of their blocks.
    pub fn consult_counts(&mut self) {
        (self.counts, self.calls) = (Counts::of(self.method.def, &self.flow), Some(1.0));
    }

    /// How often the current block runs in one call of the root method, if that is known.
    pub fn frequency(&self) -> Option<f32> {
        Some(self.calls? * self.counts.as_ref()?.frequency(self.block))
    }

    /// Whether the current block has never gone on to the one with this index.
    pub fn is_unlikely(&self, next: usize) -> bool {
        self.counts.as_ref().is_some_and(|counts| counts.is_unlikely(&self.flow, self.block, next))
    }

    /// Whether the block with this index starts a loop that has mostly ended after a trip or two.
    pub fn heads_brief_loop(&self, index: usize) -> bool {
        self.counts.as_ref().is_some_and(|counts| counts.heads_brief_loop(index))
    }

    fn start(method: Method, scope: &'static dyn Scope, flow: Rc<Flow>) -> Self {
        Self {
            method,
            scope,
            flow,
            clauses: Clauses::default(),
            number: 0,
            depth: 0,
            is_called_in_loop: false,
            block: 0,
            instruction: 0,
            offset: Position::PROLOGUE.offset,
            doubts: None,
            counts: None,
            calls: None,
        }
    }

    pub fn start_block(&mut self, index: usize) {
        self.block = index;
    }

    pub fn start_instruction(&mut self, index: usize) {
        self.instruction = index;
    }

    pub fn move_to(&mut self, offset: u32) {
        self.offset = offset;
    }

    pub fn block(&self) -> &IlBlock {
        &self.flow.blocks[self.block]
    }

    pub fn instruction(&self) -> &Instruction {
        &self.flow.instructions[self.instruction]
    }

    pub fn offset(&self) -> u32 {
        self.offset
    }

    pub fn depth(&self) -> u32 {
        self.depth
    }

    pub fn is_inlined(&self) -> bool {
        self.depth > 0
    }

    /// Finds out whether the body's types are in doubt.
    pub fn check_types(&mut self) -> Result<()> {
        self.doubts = typing::doubts_about(self.method.def, &self.flow)?;
        Ok(())
    }

    /// Whether the classes of objects are tested at run time.
    pub fn is_guarded(&self) -> bool {
        self.doubts.is_some()
    }

    /// How the current instruction would misuse memory, if it would.
    pub fn misuse(&self) -> Option<&LoadError> {
        self.doubts.as_ref()?.misuses.get(&self.offset)
    }

    /// Whether a variable may be given an object of another class than it declares.
    pub fn is_misdeclared(&self, name: Name) -> bool {
        self.doubts.as_ref().is_some_and(|doubts| doubts.misdeclared.contains(&name))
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
        Position { body: self.number, offset: self.offset }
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

    pub fn call_site(&self) -> CallSite {
        (self.method.def, self.offset)
    }

    pub fn named_method(&self, token: Token) -> Result<Method> {
        self.scope.method(token)?.substitute(self.method.generics())?.validate()
    }

    pub fn field(&self, token: Token) -> Result<Field> {
        let field = self.scope.field(token)?.substitute(self.method.generics())?;
        field.owner.validate().map(|_| field)
    }

    /// The type that a load or a store names, in its opcode or by its token.
    pub fn accessed_type(&self, opcode: OpCode, token: Token) -> Result<Type> {
        match (implied_primitive(opcode), opcode) {
            (Some(primitive), _) => Ok(self.method.owner.loader.basics().primitive(primitive)),
            (_, OpCode::LdindRef | OpCode::StindRef | OpCode::LdelemRef | OpCode::StelemRef) => {
                Ok(self.method.owner.loader.basics().object)
            }
            _ => self.ty(token),
        }
    }

    /// A local whose class cannot be loaded can only be null, which harms no path that leaves it so.
    pub fn local_type(&self, declared: Type) -> Result<Type> {
        match declared.substitute(self.method.generics()).and_then(Type::validate) {
            Err(error)
                if declared.is_reference() && !declared.kind.parts().is_empty() && !is_fatal(&error) =>
            {
                Ok(self.method.owner.loader.basics().object)
            }
            loaded => loaded,
        }
    }

    /// The decoder has checked that each prefix suits its instruction.
    pub fn check_prefixes(&self, prefixes: &Prefixes) -> Result<()> {
        let next = || self.flow.instructions.get(self.instruction + 1);
        if prefixes.tail && next().is_none_or(|next| next.opcode != OpCode::Ret) {
            return Err(invalid("no ret follows the tail call"));
        } else if !matches!(prefixes.unaligned, None | Some(1 | 2 | 4)) {
            return Err(invalid("an alignment is 1, 2 or 4"));
        }
        Ok(())
    }
}
