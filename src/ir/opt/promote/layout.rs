//! Cuts each frame slot into the pieces that its loads and stores name.
//!
//! A slot is *exposed* if its address is used or an access to it is indexed, and *irregular* if its accesses
//! overlap without coinciding. Either way it stays in the frame.

use std::ops::Range;

use smallvec::SmallVec;

use crate::ir::{Address, Alias, Base, BlockId, Cfg, FrameSlotId, Function, Mem, Op, Value};

/// A slot with more pieces is more like an array than like variables.
const MAX_PIECES: usize = 64;

/// A part of a slot that is always accessed whole.
#[derive(Clone, Copy)]
pub struct Piece {
    pub offset: i64,
    /// How its variable holds it. That follows a load where there is one, so that loads need no conversion.
    pub mem: Mem,
}

impl Piece {
    pub fn end(self) -> i64 {
        self.offset + i64::from(self.mem.size())
    }
}

/// A piece that is being promoted.
#[derive(Clone, Copy)]
pub struct Variable {
    pub slot: FrameSlotId,
    pub piece: Piece,
}

impl Variable {
    pub fn address(self) -> Address {
        Address::slot(self.slot).plus(self.piece.offset as i32)
    }
}

#[derive(Clone, Default)]
pub struct Shape {
    /// Ascending, and disjoint.
    pub pieces: SmallVec<[Piece; 1]>,
    pub exposed: bool,
    pub irregular: bool,
    first_variable: u32,
}

impl Shape {
    pub fn is_promotable(&self) -> bool {
        !self.exposed && !self.irregular
    }

    /// The indices of the pieces that overlap these bytes.
    pub fn overlapping(&self, offset: i64, size: u32) -> Range<usize> {
        let first = self.pieces.partition_point(|piece| piece.end() <= offset);
        first..self.pieces.partition_point(|piece| piece.offset < offset + i64::from(size))
    }

    /// Whether a piece lies partly inside these bytes and partly outside.
    pub fn is_cut_by(&self, offset: i64, size: u32) -> bool {
        let pieces = &self.pieces[self.overlapping(offset, size)];
        pieces.first().is_some_and(|first| first.offset < offset)
            || pieces.last().is_some_and(|last| last.end() > offset + i64::from(size))
    }

    /// Records an access, and returns whether it made a new piece.
    pub fn add(&mut self, piece: Piece, is_load: bool) -> bool {
        let found = self.overlapping(piece.offset, piece.mem.size());
        if found.is_empty() && self.pieces.len() < MAX_PIECES {
            self.pieces.insert(found.start, piece);
            return true;
        }
        match &mut self.pieces[found] {
            [old] if (old.offset, old.end()) == (piece.offset, piece.end()) => {
                old.mem = if is_load { piece.mem } else { old.mem }
            }
            _ => self.irregular = true,
        }
        false
    }
}

pub struct Layout {
    pub shapes: Vec<Shape>,
    /// The instructions that read or write a slot, in order.
    pub accesses: Vec<(BlockId, Value)>,
}

pub fn slot_of(address: &Address) -> Option<FrameSlotId> {
    if let Base::Slot(slot) = address.base { Some(slot) } else { None }
}

impl Layout {
    pub fn new(function: &Function, cfg: &Cfg) -> Self {
        let shapes = vec![Shape::default(); function.slots.len()];
        let mut layout = Self { shapes, accesses: Vec::with_capacity(function.insts.len() / 2) };
        let mut takes_addresses = false;
        for &block in cfg.order() {
            for &value in &function[block].insts {
                match function[value].op {
                    Op::AddressOf(address) => takes_addresses |= slot_of(&address).is_some(),
                    Op::Load(mem, from, alias) => layout.scalar(function, (block, value), from, mem, alias),
                    Op::Store(mem, to, _, alias) => layout.scalar(function, (block, value), to, mem, alias),
                    Op::Zero { to, size } => layout.span(function, (block, value), to, size),
                    Op::Copy { to, from, size } => {
                        layout.span(function, (block, value), to, size);
                        layout.span(function, (block, value), from, size);
                    }
                    _ => {}
                }
            }
        }
        if takes_addresses {
            layout.find_used_addresses(function, cfg);
        }
        layout
    }

    fn span(&mut self, function: &Function, access: (BlockId, Value), address: Address, size: u32) {
        let Some(slot) = slot_of(&address) else { return };
        let end = u32::try_from(address.offset).ok().and_then(|offset| offset.checked_add(size));
        let shape = &mut self.shapes[slot.index()];
        shape.exposed |= address.index.is_some();
        shape.irregular |= end.is_none_or(|end| end > function.slots[slot.index()].size);
        if self.accesses.last() != Some(&access) {
            self.accesses.push(access);
        }
    }

    fn scalar(
        &mut self,
        function: &Function,
        access: (BlockId, Value),
        address: Address,
        mem: Mem,
        alias: Alias,
    ) {
        let Some(slot) = slot_of(&address) else { return };
        self.span(function, access, address, mem.size());
        let shape = &mut self.shapes[slot.index()];
        shape.irregular |= alias == Alias::Volatile;
        shape.add(Piece { offset: address.offset.into(), mem }, function[access.1].ty.is_some());
    }

    fn find_used_addresses(&mut self, function: &Function, cfg: &Cfg) {
        let mut note_use = |operand: &Value| {
            if let Op::AddressOf(Address { base: Base::Slot(slot), .. }) = function[*operand].op {
                self.shapes[slot.index()].exposed = true;
            }
        };
        for &block in cfg.order() {
            for &value in &function[block].insts {
                function[value].op.visit_values(&mut note_use);
            }
            function[block].terminator.visit_values(&mut note_use);
        }
    }

    pub fn count_exposed(&self) -> usize {
        self.shapes.iter().filter(|shape| shape.exposed).count()
    }

    /// Settles which slots are promoted, and lists their pieces. A copy that was not split keeps its slots.
    pub fn number_variables(&mut self, function: &Function) -> Vec<Variable> {
        for &(_, access) in &self.accesses {
            match function[access].op {
                Op::Copy { to, from, .. } => {
                    for slot in [to, from].iter().filter_map(slot_of) {
                        self.shapes[slot.index()].irregular = true;
                    }
                }
                Op::Zero { to: Address { base: Base::Slot(slot), offset, .. }, size } => {
                    let shape = &mut self.shapes[slot.index()];
                    shape.irregular |= shape.is_cut_by(offset.into(), size);
                }
                _ => {}
            }
        }
        let mut variables = Vec::with_capacity(self.shapes.len());
        for (index, shape) in self.shapes.iter_mut().enumerate().filter(|(_, shape)| shape.is_promotable()) {
            shape.first_variable = variables.len() as u32;
            variables
                .extend(shape.pieces.iter().map(|&piece| Variable { slot: FrameSlotId::new(index), piece }));
        }
        variables
    }

    /// The variables that an operation reads or writes, if it is an access to a promoted slot.
    pub fn variables_of(&self, op: &Op) -> Option<Range<usize>> {
        let (address, size) = match op {
            Op::Load(mem, address, _) | Op::Store(mem, address, ..) => (address, mem.size()),
            Op::Zero { to, size } => (to, *size),
            _ => return None,
        };
        let shape = Some(&self.shapes[slot_of(address)?.index()]).filter(|shape| shape.is_promotable())?;
        let (pieces, first) = (shape.overlapping(address.offset.into(), size), shape.first_variable as usize);
        Some(first + pieces.start..first + pieces.end)
    }
}
