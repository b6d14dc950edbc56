//! Writes the code of a function whose operands have their places.
//!
//! Hot blocks come first, then cold blocks, then slow paths and tables. The upper half of a register that holds
//! an `I32` is undefined, and the flags are dead between steps.

mod arithmetic;
mod calls;
mod control;
mod division;
mod memory;
mod runtime;
mod vectors;

pub use calls::link_call;
use hashbrown::HashMap;

use super::LONG_MODE;
use super::asm::{Addr, Arg, Asm, Label, forms};
use super::registers::{FP, SP, SPARE};
use super::select::{Selection, absolute, immediate, type_of};
use crate::abi::{Trap, WORD};
use crate::arch::compiled::{Compiled, LookupCode, Options};
use crate::arch::frame::LINK_SIZE;
use crate::arch::frame_map::{Exit, Safepoint};
use crate::arch::layout::Layout;
use crate::arch::trampolines::Trampolines;
use crate::ir::lower::Order;
use crate::ir::regalloc::{Allocation, Loc, Move, Operand, Reg, RegSet, Role, Rule};
use crate::ir::{Address, Base, BlockId, Function, Op, Site, Ty, Value};

/// A guess at the code that one instruction takes.
const BYTES_PER_INSTRUCTION: usize = 10;

/// Code that is written after the blocks.
type Deferred<'a> = Box<dyn FnOnce(&mut Emitter<'a>) + 'a>;

pub struct Emitter<'a> {
    pub asm: Asm,
    function: &'a Function,
    order: &'a Order,
    selection: &'a Selection,
    allocation: &'a Allocation,
    layout: &'a Layout,
    trampolines: &'a Trampolines,
    start: Label,
    labels: Vec<Label>,
    /// The return address and the target of each call of a known address.
    fixed_calls: Vec<(Label, usize)>,
    sites: Vec<(Label, Site)>,
    safepoints: Vec<Safepoint>,
    /// The slot of each lookup, its start, and its slow path.
    lookups: Vec<(u32, Label, Label)>,
    traps: HashMap<(Site, Trap), Label>,
    deferred: Vec<(&'a [Operand], Site, Option<Safepoint>, Deferred<'a>)>,
    /// Those of the current step.
    operands: &'a [Operand],
    site: Site,
    /// `None` until the frame is whole.
    safepoint: Option<Safepoint>,
    /// Whether the frame pointer is this function's.
    is_linked: bool,
    pads_loops: bool,
    /// What the code's address should be a multiple of.
    alignment: u32,
}

pub fn emit(
    function: &Function,
    order: &Order,
    selection: &Selection,
    allocation: &Allocation,
    layout: &Layout,
    trampolines: &Trampolines,
    options: Options,
) -> Compiled {
    let mut asm = Asm::with_capacity(64 + BYTES_PER_INSTRUCTION * function.insts.len());
    let labels = function.blocks.iter().map(|_| asm.new_label()).collect();
    let mut emitter = Emitter {
        start: asm.here(),
        fixed_calls: Vec::new(),
        asm,
        function,
        order,
        selection,
        allocation,
        layout,
        trampolines,
        labels,
        sites: Vec::with_capacity(function.insts.len() / 2),
        safepoints: Vec::new(),
        lookups: Vec::new(),
        traps: HashMap::new(),
        deferred: Vec::with_capacity(function.insts.len() / 4 + 1),
        operands: &[],
        site: Site::PROLOGUE,
        safepoint: None,
        is_linked: layout.has_frame,
        pads_loops: options.pads_loops,
        alignment: 1,
    };
    emitter.prologue();
    emitter.blocks();
    for (operands, site, safepoint, write) in std::mem::take(&mut emitter.deferred) {
        (emitter.operands, emitter.site, emitter.safepoint) = (operands, site, safepoint);
        write(&mut emitter);
    }
    let end = emitter.asm.here();
    // A return address is never that of the next function.
    emitter.asm.unreachable();
    let (code, links) = emitter.asm.finish();
    let offset_of = |block: BlockId| links.offset(emitter.labels[block.index()]);
    let lookup =
        |&(slot, start, miss)| LookupCode { slot, start: links.offset(start), miss: links.offset(miss) };
    Compiled {
        code,
        alignment: emitter.alignment as usize,
        sites: emitter.sites.iter().map(|&(label, site)| (links.offset(label), site)).collect(),
        handlers: function.handlers.iter().map(|handler| offset_of(handler.block)).collect(),
        fixed_calls: emitter
            .fixed_calls
            .iter()
            .map(|&(label, target)| (links.offset(label), target))
            .collect(),
        safepoints: emitter.safepoints,
        frame_map: None,
        layout: None,
        frame_size: layout.size,
        instructions_end: links.offset(end),
        lookups: emitter.lookups.iter().map(lookup).collect(),
    }
}

impl<'a> Emitter<'a> {
    fn steps(&mut self, block: BlockId, next: Option<BlockId>) {
        let allocation = self.allocation;
        for step in allocation.steps(block) {
            self.perform_all(allocation.moves_before(step));
            self.operands = allocation.operands(step);
            match allocation.inst(step) {
                Some(inst) => {
                    let (live, references) = allocation.live_registers(step);
                    self.safepoint = Some(Safepoint::new(self.order.position(inst), live, references));
                    self.instruction(inst);
                }
                None => self.terminator(block, next),
            }
        }
    }

    fn instruction(&mut self, inst: Value) {
        let (function, ty) = (self.function, self.ty(inst));
        self.site = function[inst].site;
        match function[inst].op {
            Op::Unary(op, value) => self.unary(op, ty, value),
            Op::Binary(op, left, right) => self.binary(op, ty, left, right),
            Op::Checked(op, left, right) => self.checked(op, ty, left, right),
            Op::Convert(conversion, value) => self.convert(conversion, ty, value),
            Op::Compare(cond, left, right) => self.materialize(cond, left, right),
            Op::Select(cond, left, right, choices) => self.select(cond, left, right, choices),
            Op::Vector(op, lane, ref operands) => self.vector(op, lane, operands),
            Op::Check(cond, left, right, failure) => self.check(cond, left, right, failure),
            Op::Load(mem, address, _) => self.load(mem, self.result(), self.address(address).into()),
            Op::Store(mem, address, value, _) => self.store(mem, address, value),
            Op::AddressOf(address) => self.asm.lea(ty, self.result(), self.address(address)),
            Op::Copy { to, from, size } => self.copy(self.address(to), self.address(from), size),
            Op::Zero { to, size } => self.zero(self.address(to), size),
            Op::Atomic { op, mem, pointer, operand } => self.atomic(op, mem, pointer, operand),
            Op::Fence => self.fence(),
            Op::StackAlloc(size) => self.stack_alloc(size),
            Op::Call(ref call) => self.call(call),
            Op::Lookup(lookup) => self.lookup(lookup),
            Op::InitClass(vtable) => self.init_class(vtable),
            Op::New { vtable, size } => self.new_object(vtable, size),
            Op::NewArray { vtable, length, base_size, element_size } => {
                self.new_array(vtable, length, base_size, element_size)
            }
            Op::IsSubtype { vtable, target, offset } => self.is_subtype(vtable, target, offset),
            Op::Dispatch { vtable, selector } => self.dispatch(vtable, selector),
            Op::Poll => self.poll(SP),
            Op::Count(counter) => self.asm.alu(forms::ADD, Ty::I32, Addr::at(self.reg(counter), 0), 1),
            #[cfg(target_arch = "x86")]
            Op::Pair(op, ref operands) => crate::arch::x86::mode::pairs::emit(self, op, operands),
            #[cfg(not(target_arch = "x86"))]
            Op::Pair(..) => unreachable!("only 32-bit targets split integers"),
            Op::Const(_) | Op::Symbol(_) | Op::Param(_) | Op::Hidden | Op::Thread | Op::Phi(_) => {}
            Op::Result(..) | Op::KeepAlive(_) => {}
        }
    }

    /// Has code written after the blocks, as part of the current step, and returns its label.
    fn defer(&mut self, write: impl FnOnce(&mut Self) + 'a) -> Label {
        let label = self.asm.new_label();
        let write = move |this: &mut Self| {
            this.asm.bind(label);
            write(this);
        };
        self.deferred.push((self.operands, self.site, self.safepoint, Box::new(write)));
        label
    }

    /// Notes that the instruction just written is a call, which uses that many bytes of the outgoing area.
    fn record_site(&mut self, exit: Exit, outgoing: u32) {
        self.sites.push((self.asm.here(), self.site));
        self.safepoints.push(self.safepoint.map(|it| it.leaving(exit, outgoing)).unwrap_or_default());
    }

    fn ty(&self, value: Value) -> Ty {
        type_of(self.function, value)
    }

    /// Two integer registers change places at once. By way of the spare one, that would take several times as long.
    fn perform_all(&mut self, moves: impl Iterator<Item = Move>) {
        let mut moves = moves.peekable();
        while let Some(first) = moves.next() {
            let Move { to: Loc::Spare, from: Loc::Reg(a), .. } = first else {
                self.perform(first);
                continue;
            };
            let second = moves.next();
            if let Some(Move { to, from: Loc::Reg(b), .. }) = second
                && to == Loc::Reg(a)
                && !a.is_float()
                && moves.next_if(|third| (third.to, third.from) == (Loc::Reg(b), Loc::Spare)).is_some()
            {
                self.asm.op(forms::EXCHANGE, Ty::WORD, a, b);
            } else {
                for action in [first].into_iter().chain(second) {
                    self.perform(action);
                }
            }
        }
    }

    fn perform(&mut self, Move { to, from, ty }: Move) {
        let to = self.resolve(to);
        match (to, from) {
            (Arg::Reg(to), Loc::Const(value)) => self.asm.constant(ty, to, self.bits(value)),
            (Arg::Mem(to), Loc::Const(value)) => self.store_constant(ty, to, self.bits(value)),
            _ => {
                let from = self.resolve(from);
                self.asm.mov(ty, to, from);
            }
        }
    }

    fn store_constant(&mut self, ty: Ty, to: Addr, bits: i64) {
        if ty == Ty::V128 {
            self.store_constant(Ty::I64, to, bits);
            self.store_constant(Ty::I64, to.plus(8), bits);
        } else if ty.size() == 4 || (LONG_MODE && i32::try_from(bits).is_ok()) {
            self.asm.mov(ty, to, bits as i32);
        } else if LONG_MODE {
            let literal = self.asm.literal(bits);
            self.asm.mov(ty, to, literal);
        } else {
            self.asm.mov(Ty::I32, to, bits as i32);
            self.asm.mov(Ty::I32, to.plus(4), (bits >> 32) as i32);
        }
    }

    fn bits(&self, constant: Value) -> i64 {
        self.function[constant].op.bits().unwrap_or(0)
    }

    fn resolve(&mut self, loc: Loc) -> Arg {
        match loc {
            Loc::Reg(reg) => reg.into(),
            Loc::Spare => SPARE.into(),
            Loc::Spill(value) => Addr::at(FP, self.layout.spill(self.allocation.spill_slot(value))).into(),
            Loc::Incoming(offset) if self.is_linked => Addr::at(FP, LINK_SIZE + offset as i32).into(),
            Loc::Incoming(offset) => Addr::at(SP, WORD as i32 + offset as i32).into(),
            Loc::Outgoing(offset) => Addr::at(SP, offset as i32).into(),
            Loc::Const(value) => match immediate(self.function, value) {
                Some(value) => value.into(),
                None => self.asm.literal(self.bits(value)).into(),
            },
        }
    }

    /// The places at which the step reads a value, but for those that it named itself.
    fn places(&self, value: Value) -> impl DoubleEndedIterator<Item = Loc> + use<'a> {
        let is_free = |operand: &Operand| operand.is_use() && !matches!(operand.rule, Rule::At(_));
        self.operands
            .iter()
            .filter(move |operand| operand.value == value && is_free(operand))
            .map(|it| it.loc)
    }

    /// An operand of the current step.
    pub fn arg(&mut self, value: Value) -> Arg {
        if let Some(address) = self.selection.folded(self.function, value) {
            return self.address(address).into();
        }
        // Where one constant is read twice, the later reading is the one that outlasts the result.
        let loc = self.places(value).next_back().expect("selection lists each operand");
        self.resolve(loc)
    }

    /// An operand that selection put in one of these registers.
    fn reg_in(&self, value: Value, allowed: RegSet) -> Reg {
        let mut regs = self.places(value).filter_map(Loc::reg);
        regs.rfind(|&reg| allowed.has(reg)).expect("selection asks for a register")
    }

    pub fn reg(&self, value: Value) -> Reg {
        self.reg_in(value, RegSet::ALL)
    }

    pub fn nth(&self, role: Role, index: usize) -> Reg {
        let operand = self.operands.iter().filter(|operand| operand.role == role).nth(index);
        operand.and_then(|operand| operand.loc.reg()).expect("selection asks for a register")
    }

    pub fn result(&self) -> Reg {
        self.nth(Role::Def, 0)
    }

    fn temp(&self) -> Reg {
        self.nth(Role::Temp, 0)
    }

    /// Copies an operand to a register.
    pub fn copy_to(&mut self, to: Reg, value: Value) {
        match self.function[value].op.bits() {
            Some(bits) if self.places(value).all(|loc| loc.reg().is_none()) => {
                self.asm.constant(self.ty(value), to, bits)
            }
            _ => {
                let from = self.arg(value);
                self.asm.mov(self.ty(value), to, from);
            }
        }
    }

    fn address(&self, address: Address) -> Addr {
        let addr = match (absolute(self.function, address), address.base) {
            (Some(sum), _) => Addr::absolute(sum),
            (None, Base::Value(base)) => Addr::at(self.reg(base), address.offset),
            (None, Base::Slot(slot)) => Addr::at(FP, self.layout.slot(slot)).plus(address.offset),
        };
        address.index.map_or(addr, |(index, scale)| addr.indexed(self.reg(index), scale))
    }
}
