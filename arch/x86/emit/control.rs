//! The order of the blocks, comparisons, and the jumps between blocks.

use hashbrown::HashMap;

use super::Emitter;
use crate::arch::x86::LONG_MODE;
use crate::arch::x86::asm::{Addr, Arg, Cc, LINE, Label, forms};
use crate::arch::x86::mode;
use crate::arch::x86::select::ordered;
use crate::ir::regalloc::Role;
use crate::ir::{BlockId, Cond, Failure, Terminator, Ty, Value};

/// How a comparison's outcome is read from the flags.
#[derive(Clone, Copy)]
enum Flags {
    Plain(Cc),
    /// Two floats are equal if the flags say both "equal" and "ordered".
    FloatEqual(bool),
}

fn integer_cc(cond: Cond) -> Cc {
    match cond {
        Cond::Eq => Cc::Equal,
        Cond::Ne => Cc::NotEqual,
        Cond::Lt => Cc::Less,
        Cond::Le => Cc::LessOrEqual,
        Cond::Gt => Cc::Greater,
        Cond::Ge => Cc::GreaterOrEqual,
        Cond::LtU => Cc::Below,
        Cond::LeU => Cc::BelowOrEqual,
        Cond::GtU => Cc::Above,
        Cond::GeU => Cc::AboveOrEqual,
    }
}

impl Emitter<'_> {
    pub(super) fn blocks(&mut self) {
        let mut blocks = self.order.rotated(self.function);
        let mut starts_loop = vec![false; self.function.blocks.len()];
        for &header in &self.order.blocks {
            let body = &blocks[self.order[header].loop_ranks()];
            // Only an innermost loop is worth its padding.
            if let Some(first) = body.first()
                && self.pads_loops
                && body.iter().all(|&block| self.order[block].header == Some(header))
                && !self.function.is_brief_loop(body)
            {
                starts_loop[first.index()] = true;
            }
        }
        let mut handlers = vec![None; if self.function.handlers.is_empty() { 0 } else { starts_loop.len() }];
        for handler in &self.function.handlers {
            handlers[handler.block.index()] = Some(handler.kind);
        }
        blocks.retain(|&block| {
            let is_root = self.order.cfg.predecessors(block).is_empty();
            is_root || starts_loop[block.index()] || !self.bypass(block)
        });
        let mut open_loop = None;
        for (index, &block) in blocks.iter().enumerate() {
            let header = self.order[block].header;
            if let Some((_, end)) = open_loop.take_if(|(open, _)| *open != header) {
                self.asm.bind(end);
            }
            if starts_loop[block.index()] {
                let end = self.asm.new_label();
                self.asm.pad_before_loop(end);
                (open_loop, self.alignment) = (Some((header, end)), LINE);
            }
            self.asm.bind(self.labels[block.index()]);
            if let Some(&Some(kind)) = handlers.get(block.index()) {
                self.enter_handler(kind);
            }
            self.steps(block, blocks.get(index + 1).copied());
        }
        if let Some((_, end)) = open_loop {
            self.asm.bind(end);
        }
    }

    /// If a block does nothing but jump to one that does more, gives it the label of that one.
    fn bypass(&mut self, block: BlockId) -> bool {
        let forwards_to = |block: BlockId| {
            let steps = self.allocation.steps(block);
            let Terminator::Jump(target) = self.function[block].terminator else { return None };
            let is_empty = steps.len() == 1 && self.allocation.moves_before(steps.start).next().is_none();
            (is_empty && !self.has_moves(block, target)).then_some(target)
        };
        let Some(target) = forwards_to(block).filter(|&target| forwards_to(target).is_none()) else {
            return false;
        };
        self.labels[block.index()] = self.labels[target.index()];
        true
    }

    pub(super) fn terminator(&mut self, block: BlockId, next: Option<BlockId>) {
        let function = self.function;
        let next = next.map(|next| self.labels[next.index()]);
        match function[block].terminator {
            Terminator::Unreachable => self.asm.unreachable(),
            Terminator::Jump(target) => self.go(block, target, next),
            Terminator::Branch { cond, left, right, then, otherwise } => {
                let (cond, taken, other) = match self.prefers_jump_to(block, then, otherwise, next) {
                    true => (cond, then, otherwise),
                    false => (cond.negated(self.ty(left).is_float()), otherwise, then),
                };
                let label = self.edge(block, taken);
                self.jump_when(cond, left, right, label);
                self.go(block, other, next);
            }
            Terminator::Switch { index, ref targets, default } => self.switch(block, index, targets, default),
            Terminator::Return(_) => self.epilogue(),
            Terminator::TailCall(ref call, _) => self.tail_call(call),
            Terminator::EndFilter(_) => self.leave_filter(),
        }
    }

    fn has_moves(&self, from: BlockId, target: BlockId) -> bool {
        self.allocation.moves_between(from, target).next().is_some()
    }

    /// Whether the conditional jump should go to `a`, and the code after it to `b`. The moves of the edge that
    /// jumps are out of line.
    fn prefers_jump_to(&self, from: BlockId, a: BlockId, b: BlockId, next: Option<Label>) -> bool {
        let weight = |block: BlockId| self.order[block].weight().min(self.order[from].weight());
        let cost = |taken: BlockId, other: BlockId| {
            let falls_through = next == Some(self.labels[other.index()]);
            weight(taken) * if self.has_moves(from, taken) { 6 } else { 2 }
                + weight(other) * if falls_through { 0 } else { 3 }
        };
        cost(a, b) <= cost(b, a)
    }

    fn go(&mut self, from: BlockId, target: BlockId, next: Option<Label>) {
        self.perform_all(self.allocation.moves_between(from, target));
        if next != Some(self.labels[target.index()]) {
            self.asm.jump(self.labels[target.index()]);
        }
    }

    /// Where to jump in order to take an edge.
    fn edge(&mut self, from: BlockId, target: BlockId) -> Label {
        if self.has_moves(from, target) {
            self.defer(move |this| this.go(from, target, None))
        } else {
            self.labels[target.index()]
        }
    }

    /// The table holds distances from its own start.
    fn switch(&mut self, block: BlockId, value: Value, targets: &[BlockId], default: BlockId) {
        let mut edges = HashMap::new();
        let mut edge = |target| *edges.entry(target).or_insert_with(|| self.edge(block, target));
        let (default, labels) = (edge(default), targets.iter().copied().map(edge).collect::<Vec<_>>());
        let (index, base) = (self.temp(), self.nth(Role::Temp, 1));
        self.copy_to(index, value);
        self.asm.compare(Ty::I32, index, targets.len() as i32);
        self.asm.jump_if(Cc::AboveOrEqual, default);
        let table = self.defer(|this| {
            for (label, index) in labels.into_iter().zip(0..) {
                this.asm.distance_to(label, 4 * index);
            }
        });
        mode::load_label(&mut self.asm, base, table);
        let load = if LONG_MODE { forms::LOAD_I32 } else { forms::LOAD };
        self.asm.op(load, Ty::WORD, index, Addr::at(base, 0).indexed(index, 4));
        self.asm.alu(forms::ADD, Ty::WORD, base, index);
        self.asm.jump_through(base);
    }

    fn compare(&mut self, cond: Cond, left: Value, right: Value) -> Flags {
        let (cond, left, right) = ordered(self.function, cond, left, right);
        let ty = self.ty(left);
        if let Some((tested, mask)) = self.selection.tested(self.function, left) {
            let tested = self.place(tested);
            self.asm.unary_with(forms::TEST_IMMEDIATE, ty, tested, mask);
            return Flags::Plain(integer_cc(cond));
        } else if !ty.is_float() {
            let is_constant = self.function.as_literal(left).is_some();
            let left = if is_constant { self.reg(left).into() } else { self.arg(left) };
            let right = self.arg(right);
            self.asm.compare(ty, left, right);
            return Flags::Plain(integer_cc(cond));
        }
        let right = self.arg(right);
        self.asm.op(forms::scalar(ty).compare, ty, self.reg(left), right);
        match cond {
            Cond::Eq | Cond::Ne => Flags::FloatEqual(cond == Cond::Eq),
            Cond::Gt => Flags::Plain(Cc::Above),
            Cond::Ge => Flags::Plain(Cc::AboveOrEqual),
            _ => Flags::Plain(integer_cc(cond)),
        }
    }

    fn jump_when(&mut self, cond: Cond, left: Value, right: Value, target: Label) {
        match self.compare(cond, left, right) {
            Flags::Plain(cc) => self.asm.jump_if(cc, target),
            Flags::FloatEqual(true) => {
                let unordered = self.asm.new_label();
                self.asm.jump_if(Cc::Parity, unordered);
                self.asm.jump_if(Cc::Equal, target);
                self.asm.bind(unordered);
            }
            Flags::FloatEqual(false) => {
                self.asm.jump_if(Cc::Parity, target);
                self.asm.jump_if(Cc::NotEqual, target);
            }
        }
    }

    pub(super) fn check(&mut self, cond: Cond, left: Value, right: Value, failure: Failure) {
        let label = match failure {
            Failure::Trap(trap) => self.trap(trap),
            Failure::Cast { class, target } => self.failed_cast(class, target),
        };
        self.jump_when(cond, left, right, label);
    }

    pub(super) fn select(&mut self, cond: Cond, left: Value, right: Value, [then, otherwise]: [Value; 2]) {
        let (to, ty) = (self.result(), self.ty(then));
        let [then, otherwise] = [then, otherwise].map(|choice| self.place(choice));
        let (cond, first, second) =
            if then == to.into() { (cond.negated(false), then, otherwise) } else { (cond, otherwise, then) };
        if let Flags::Plain(cc) = self.compare(cond, left, right) {
            self.asm.mov(ty, to, first);
            self.asm.move_if(cc, ty, to, second);
        }
    }

    /// An operand in a register or in memory, though the step may also read it as an immediate.
    fn place(&mut self, value: Value) -> Arg {
        if self.function[value].op.is_literal() { self.reg(value).into() } else { self.arg(value) }
    }

    pub(super) fn materialize(&mut self, cond: Cond, left: Value, right: Value) {
        let to = self.result();
        match self.compare(cond, left, right) {
            Flags::Plain(cc) => {
                self.asm.set_if(cc, to);
                self.asm.byte_op(forms::LOAD_U8, to, to);
            }
            Flags::FloatEqual(equal) => {
                let unordered = self.asm.new_label();
                self.asm.mov(Ty::I32, to, i32::from(!equal));
                self.asm.jump_if(Cc::Parity, unordered);
                self.asm.set_if(if equal { Cc::Equal } else { Cc::NotEqual }, to);
                self.asm.bind(unordered);
            }
        }
    }
}
