//! The types of what a method has on its stack: which class, which struct, a pointer to what.
//!
//! The importer tells numbers, objects, pointers and structs apart, and that is all that it needs. This pass looks
//! closer, so that a damaged file fails before it misuses memory. It reads a definition once, in terms of its own
//! generic parameters, so its verdict holds for every instantiation:
//!
//! - *Invalid*: the stack is out of balance, or a token or a variable is wrong. The method fails.
//! - *In doubt*: it is correct though not verifiable, as is a downcast without `castclass`. The importer casts an
//!   object where it is used or leaves the method. An instruction that could only misuse memory throws if it is reached.
//! - *Proven*: neither. That is what C# compilers emit.
//!
//! It is no verifier. Unmanaged pointers, access and initialisation are not looked at.

mod fit;
mod instructions;
mod members;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use fit::Fit;
use smallvec::{SmallVec, smallvec};

use crate::jit::import::body::flow::Flow;
use crate::jit::import::body::operands::{Name, argument_types};
use crate::jit::import::errors::{invalid, invalid_at};
use crate::loader::{
    Body, LoadError, LoadErrorKind, Method, MethodDef, Result, Storage, Type, TypeKind, Types, restraint,
};
use crate::metadata::cil::{ClauseKind, Instruction};
use crate::metadata::{TableId, Token};

/// What a value on the stack is, along one path.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    /// An object of this class, or a box of this type.
    Object(Type),
    /// A struct, or a value of a generic parameter.
    Value(Type),
    /// A managed pointer, which may be to one of several values that lie together.
    Pointer(Type),
    /// The address of an argument or a local.
    Variable(Type),
    Function(Method),
    /// A native integer that is no address.
    Length,
}

impl Kind {
    fn pointee(self) -> Option<Type> {
        if let Kind::Pointer(ty) | Kind::Variable(ty) = self { Some(ty) } else { None }
    }
}

impl std::fmt::Display for Kind {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Kind::Object(ty) | Kind::Value(ty) => write!(f, "a {ty}"),
            Kind::Pointer(ty) | Kind::Variable(ty) => write!(f, "a {ty}&"),
            Kind::Function(method) => write!(f, "a pointer to '{method}'"),
            Kind::Length => f.write_str("a length"),
        }
    }
}

/// What a value on the stack is along each path. Numbers and null have no kind.
type Kinds = SmallVec<[Kind; 1]>;

fn kinds_of(ty: Type) -> Kinds {
    match (ty.kind, ty.storage) {
        (TypeKind::Param(_), _) | (_, Storage::Struct) => smallvec![Kind::Value(ty)],
        (TypeKind::ByRef(target), _) => smallvec![Kind::Pointer(target)],
        (_, Storage::Reference) => smallvec![Kind::Object(ty)],
        _ => Kinds::new(),
    }
}

struct Typing<'a> {
    method: Method,
    body: &'static Body,
    flow: &'a Flow,
    arguments: Types,
    stack: Vec<Kinds>,
    /// The stack at the start of each block that has been reached.
    entries: Vec<Option<Vec<Kinds>>>,
    /// The offset of the instruction that is being read.
    offset: u32,
    is_proven: bool,
    doubts: Doubts,
}

/// What a method that is not proven needs besides casts.
#[derive(Default)]
pub struct Doubts {
    /// The instructions that would misuse a struct or a pointer, by offset, and how.
    pub misuses: BTreeMap<u32, LoadError>,
    /// The variables that may be given an object of another class than they declare.
    pub misdeclared: Vec<Name>,
}

/// `None` if the method needs no guards. Code that is made at run time is trusted, as is the class library.
///
/// The first `flow` that a method is asked with starts at its first instruction: a continuation comes later.
pub fn doubts_about(def: &'static MethodDef, flow: &Flow) -> Result<Option<Doubts>> {
    if def.is_of_library()
        || def.token.is_null() && !def.is_added
        || def.is_proven.get_or_try_init(|| check(def, flow).map(|doubts| doubts.is_none()))?
    {
        return Ok(None);
    }
    let Some(body) = def.body()? else { return Ok(None) };
    check(def, &Flow::new(body, flow.arguments.len(), 0)?)
}

fn check(def: &'static MethodDef, flow: &Flow) -> Result<Option<Doubts>> {
    let Some(body) = def.body()? else { return Ok(None) };
    let method = def.on(def.owner.as_type()?)?;
    let (arguments, entries) = (argument_types(method)?, vec![None; flow.blocks.len()]);
    let (stack, doubts) = Default::default();
    let mut typing =
        Typing { method, body, flow, arguments, stack, entries, offset: 0, is_proven: true, doubts };
    typing.arrive(0)?;
    flow.order.iter().try_for_each(|&block| typing.check_block(block))?;
    restraint::check()?;
    Ok(if typing.is_proven { None } else { Some(typing.doubts) })
}

impl Typing<'_> {
    fn check_block(&mut self, index: usize) -> Result<()> {
        let (flow, Some(entry)) = (self.flow, self.entries[index].clone()) else { return Ok(()) };
        let block = &flow.blocks[index];
        self.enter_handlers(block.offset)?;
        self.stack = entry;
        for instruction in &flow.instructions[block.instructions.clone()] {
            let is_last = std::ptr::eq(instruction, &flow.instructions[block.instructions.end - 1]);
            self.offset = instruction.offset;
            let outcome = self.check_instruction(instruction).and_then(|()| self.check_depth());
            match outcome.and_then(|()| if is_last { self.go_on_from(instruction) } else { Ok(()) }) {
                Ok(()) => {}
                Err(error) if error.kind() == LoadErrorKind::InvalidProgram => {
                    return Err(invalid_at(instruction, &error));
                }
                // The instruction becomes a throw, unless an instantiation gets by without what is missing.
                Err(_) => {
                    self.is_proven = false;
                    break;
                }
            }
        }
        Ok(())
    }

    /// Reaches the handlers of the regions that start at `offset`.
    fn enter_handlers(&mut self, offset: u32) -> Result<()> {
        let thrown = kinds_of(self.method.owner.loader.basics().object);
        for clause in self.body.clauses.iter().filter(|clause| clause.try_offset == offset) {
            self.stack = match clause.kind {
                ClauseKind::Catch(token) => match self.ty(token) {
                    Ok(ty) => vec![smallvec![Kind::Object(ty)]],
                    Err(error) if error.kind() == LoadErrorKind::InvalidProgram => return Err(error),
                    Err(_) => continue,
                },
                ClauseKind::Filter { filter_offset } => {
                    self.stack = vec![thrown.clone()];
                    self.arrive(filter_offset)?;
                    vec![thrown.clone()]
                }
                _ => Vec::new(),
            };
            self.arrive(clause.handler_offset)?;
        }
        Ok(())
    }

    fn go_on_from(&mut self, last: &Instruction) -> Result<()> {
        let next = last.opcode.falls_through().then_some(last.end);
        let targets = last.operand.branch_targets().iter().copied();
        targets.chain(next).try_for_each(|offset| self.arrive(offset))
    }

    /// Adds the current stack to that of the block at `offset`.
    fn arrive(&mut self, offset: u32) -> Result<()> {
        let index = self.flow.block_at(offset)?;
        let entry = self.entries[index].get_or_insert_with(|| self.stack.clone());
        if entry.len() != self.stack.len() {
            return Err(invalid("paths that meet have stacks of different depths"));
        }
        for (known, arriving) in entry.iter_mut().zip(&self.stack) {
            for kind in arriving {
                if !known.contains(kind) {
                    known.push(*kind);
                    // A loop is read once, so it may have been read without this kind.
                    self.is_proven &= !self.flow.blocks[index].is_loop_header;
                }
            }
        }
        Ok(())
    }

    fn pop(&mut self) -> Result<Kinds> {
        self.stack.pop().ok_or_else(|| invalid("the stack is empty"))
    }

    fn push(&mut self, kinds: Kinds) -> Result<()> {
        self.stack.push(kinds);
        Ok(())
    }

    fn push_a(&mut self, ty: Type) -> Result<()> {
        if ty.storage == Storage::Void { Ok(()) } else { self.push(kinds_of(ty)) }
    }

    fn pop_a(&mut self, ty: Type) -> Result<()> {
        let kinds = self.pop()?;
        self.require(&kinds, ty)
    }

    /// Checks that a value can be used as a `ty`.
    fn require(&mut self, kinds: &[Kind], ty: Type) -> Result<()> {
        self.judge(kinds, |kind| fit::value(kind, ty), &format_args!("a {ty}"));
        Ok(())
    }

    fn is_in_unsafe_module(&self) -> bool {
        let (image, module) = (&self.method.def.owner.assembly.image, Token::new(TableId::Module, 1));
        matches!(image.attribute(module, "System.Security", "UnverifiableCodeAttribute"), Ok(Some(_)))
    }

    /// Notes how a value fits its use. It is a misuse only if it is one along every path.
    fn judge(&mut self, kinds: &[Kind], fit: impl Fn(Kind) -> Fit, wanted: &dyn std::fmt::Display) {
        let (mut worst, mut best) = (Fit::Always, Fit::Never);
        for &kind in kinds {
            let fit = match fit(kind) {
                Fit::InUnsafeCode => Fit::when(self.is_in_unsafe_module()),
                other => other,
            };
            (worst, best) = (worst.min(fit), best.max(fit));
        }
        self.is_proven &= worst == Fit::Always;
        if let (Fit::Never, Some(found)) = (best, kinds.first()) {
            let why = || invalid(format!("the stack has {found} where {wanted} is needed"));
            self.doubts.misuses.entry(self.offset).or_insert_with(why);
        }
    }

    /// As in .NET, a few more values than the header declares are no fault.
    fn check_depth(&self) -> Result<()> {
        const TOLERATED: usize = 16;
        let (def, depth) = (self.method.def, self.stack.len());
        if depth <= TOLERATED {
            return Ok(());
        }
        let image = &def.owner.assembly.image;
        let header = image.body(def.token).ok().flatten().filter(|_| def.unit.is_none());
        if header.is_some_and(|header| depth > header.max_stack.into()) {
            return Err(invalid("the stack is deeper than the method declares"));
        }
        Ok(())
    }
}
