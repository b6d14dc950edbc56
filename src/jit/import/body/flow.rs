//! The first pass over a body: its instructions, its basic blocks, and the order in which to import them.

use std::ops::Range;

use smallvec::{SmallVec, smallvec};

use crate::jit::import::body::clauses::{filter_range, handler_range, try_range};
use crate::jit::import::errors::invalid;
use crate::loader::{Body, Result};
use crate::metadata::cil::{Clause, Instruction, Instructions, OpCode, Operand, without_unknown_opcodes};

/// A list that takes no allocation in a small method.
type Short<T> = SmallVec<[T; 8]>;

/// A basic block of CIL.
#[derive(Default)]
pub struct IlBlock {
    pub offset: u32,
    /// Indexes into [`Flow::instructions`].
    pub instructions: Range<usize>,
    /// Those in the code, and the handlers of the regions that start here.
    pub successors: SmallVec<[usize; 2]>,
    pub predecessors: u32,
    /// Whether an edge comes to it from a block that is imported later.
    pub is_loop_header: bool,
    /// How many loops it is in, judged by the backward branches around it.
    pub loop_depth: u32,
    pub throws: bool,
}

/// What a body does with an argument or a local.
#[derive(Clone, Copy, Default)]
pub struct Usage {
    pub is_used: bool,
    pub is_addressed: bool,
    pub stores: u32,
}

/// The structure of a body.
#[derive(Default)]
pub struct Flow {
    pub instructions: Vec<Instruction>,
    pub blocks: Vec<IlBlock>,
    /// The reachable blocks, in reverse postorder.
    pub order: Short<usize>,
    pub arguments: Short<Usage>,
    pub locals: Short<Usage>,
    /// Whether it allocates in its frame, reads its argument list or gives its frame up.
    pub uses_its_frame: bool,
    /// Whether it has a `localloc`.
    pub allocates: bool,
    pub returns: bool,
    pub has_loop: bool,
}

impl Flow {
    /// The structure of a body that is entered at offset `start`. Where no path leads, it may have unknown opcodes
    /// and name variables that do not exist.
    pub fn new(body: &Body, argument_count: usize, start: u32) -> Result<Self> {
        Self::of_code(body.code, body, argument_count, start).or_else(|error| {
            let (code, junk) = without_unknown_opcodes(body.code);
            let flow = Self::of_code(&code, body, argument_count, start)?;
            if junk.iter().any(|&offset| flow.reaches(offset)) { Err(error) } else { Ok(flow) }
        })
    }

    fn of_code(code: &[u8], body: &Body, argument_count: usize, start: u32) -> Result<Self> {
        let mut flow = Flow {
            instructions: Vec::with_capacity(body.code.len().min(body.code.len() / 2 + 8)),
            arguments: smallvec![Usage::default(); argument_count],
            locals: smallvec![Usage::default(); body.locals.len()],
            ..Flow::default()
        };
        let mut leaders = smallvec![0];
        for instruction in Instructions::new(code) {
            let mut instruction = instruction.map_err(|error| invalid(error.to_string()))?;
            instruction.opcode = instruction.opcode.canonical();
            leaders.extend_from_slice(instruction.operand.branch_targets());
            if !instruction.opcode.falls_through() || instruction.opcode.is_conditional_branch() {
                leaders.push(instruction.end);
            }
            flow.note(&instruction);
            flow.instructions.push(instruction);
        }
        for range in body.clauses.iter().flat_map(|c| [try_range(c), filter_range(c), handler_range(c)]) {
            leaders.extend([range.start, range.end]);
        }
        flow.split(leaders, body.code.len() as u32)?;
        flow.settle_constant_branches();
        flow.connect(&body.clauses, start)?;
        flow.sort(flow.block_at(start)?);
        Ok(flow)
    }

    /// The index of the block that starts at `offset`.
    pub fn block_at(&self, offset: u32) -> Result<usize> {
        let found = self.blocks.binary_search_by_key(&offset, |block| block.offset);
        found.map_err(|_| invalid("control runs past the end of the method"))
    }

    fn reaches(&self, offset: u32) -> bool {
        let block = self.blocks.partition_point(|block| block.offset <= offset) - 1;
        self.blocks[block].predecessors > 0
    }

    /// Makes a branch on a literal unconditional. What an obfuscator puts on the other side need not be valid.
    fn settle_constant_branches(&mut self) {
        for block in &self.blocks {
            let [.., literal, branch] = &mut self.instructions[block.instructions.clone()] else { continue };
            let is_zero = match (literal.opcode, &literal.operand) {
                (OpCode::LdcI4, &Operand::I32(value)) => value == 0,
                (OpCode::Ldnull, _) => true,
                _ => continue,
            };
            match (branch.opcode, is_zero) {
                (OpCode::Brfalse, true) | (OpCode::Brtrue, false) => branch.opcode = OpCode::Br,
                (OpCode::Brfalse | OpCode::Brtrue, _) => {
                    (branch.opcode, branch.operand) = (OpCode::Nop, Operand::None)
                }
                _ => continue,
            }
            (literal.opcode, literal.operand) = (OpCode::Nop, Operand::None);
        }
    }

    fn note(&mut self, instruction: &Instruction) {
        use OpCode::*;
        let opcode = instruction.opcode;
        self.uses_its_frame |= instruction.prefixes.tail || matches!(opcode, Localloc | Jmp | Arglist);
        self.allocates |= opcode == Localloc;
        self.returns |= matches!(opcode, Ret | Jmp);
        if let Operand::Var(index) = instruction.operand {
            let list =
                if matches!(opcode, Ldarg | Ldarga | Starg) { &mut self.arguments } else { &mut self.locals };
            if let Some(usage) = list.get_mut(usize::from(index)) {
                usage.is_used = true;
                usage.is_addressed |= matches!(opcode, Ldarga | Ldloca);
                usage.stores += u32::from(matches!(opcode, Starg | Stloc));
            }
        }
    }

    fn split(&mut self, mut leaders: SmallVec<[u32; 64]>, end: u32) -> Result<()> {
        leaders.sort_unstable();
        leaders.dedup();
        self.blocks.reserve_exact(leaders.len());
        for offset in leaders.into_iter().filter(|&offset| offset != end) {
            let start = self.instructions.binary_search_by_key(&offset, |instruction| instruction.offset);
            let start = start.map_err(|_| {
                invalid(format!("a branch or a handler names IL_{offset:04x}, where no instruction starts"))
            })?;
            if let Some(previous) = self.blocks.last_mut() {
                previous.instructions.end = start;
            }
            let instructions = start..self.instructions.len();
            self.blocks.push(IlBlock { offset, instructions, ..IlBlock::default() });
        }
        self.block_at(0).map(drop)
    }

    fn connect(&mut self, clauses: &[Clause], entry: u32) -> Result<()> {
        // The first and the last block of each loop.
        let mut loop_ends = Vec::new();
        for index in 0..self.blocks.len() {
            let last = &self.instructions[self.blocks[index].instructions.end - 1];
            let next =
                Some(index + 1).filter(|&next| last.opcode.falls_through() && next < self.blocks.len());
            let mut successors = SmallVec::<[usize; 2]>::new();
            for &target in last.operand.branch_targets() {
                successors.push(self.block_at(target)?);
            }
            successors.extend(next);
            loop_ends.extend(successors.iter().filter(|&&start| start <= index).map(|&start| (start, index)));
            self.blocks[index].throws = last.opcode.throws();
            self.blocks[index].successors = successors;
        }
        self.measure_loops(loop_ends);
        for clause in clauses {
            let start =
                self.block_at(if try_range(clause).contains(&entry) { entry } else { clause.try_offset })?;
            for range in [filter_range(clause), handler_range(clause)].iter().filter(|r| !r.is_empty()) {
                let handler = self.block_at(range.start)?;
                self.blocks[start].successors.push(handler);
            }
        }
        Ok(())
    }

    fn measure_loops(&mut self, mut loops: Vec<(usize, usize)>) {
        loops.sort_unstable_by_key(|&(start, end)| (start, std::cmp::Reverse(end)));
        loops.dedup_by_key(|&mut (start, _)| start);
        let (mut loops, mut open) = (loops.into_iter().peekable(), std::collections::BinaryHeap::new());
        for (index, block) in self.blocks.iter_mut().enumerate() {
            open.extend(loops.next_if(|&(start, _)| start == index).map(|(_, end)| std::cmp::Reverse(end)));
            while open.peek().is_some_and(|end| end.0 < index) {
                open.pop();
            }
            block.loop_depth = open.len() as u32;
        }
    }

    fn sort(&mut self, entry: usize) {
        #[derive(Clone, Copy, PartialEq)]
        enum State {
            New,
            Open,
            Done,
        }
        let mut states: SmallVec<[_; 64]> = smallvec![State::New; self.blocks.len()];
        let mut path: SmallVec<[_; 16]> = smallvec![(entry, 0)];
        self.order.reserve_exact(self.blocks.len());
        states[entry] = State::Open;
        self.blocks[entry].predecessors = 1;
        while let Some((block, visited)) = path.last_mut() {
            let Some(&next) = self.blocks[*block].successors.get(*visited) else {
                states[*block] = State::Done;
                self.order.push(*block);
                path.pop();
                continue;
            };
            *visited += 1;
            self.blocks[next].predecessors += 1;
            match states[next] {
                State::New => {
                    states[next] = State::Open;
                    path.push((next, 0));
                }
                State::Open => (self.blocks[next].is_loop_header, self.has_loop) = (true, true),
                State::Done => {}
            }
        }
        self.order.reverse();
    }
}
