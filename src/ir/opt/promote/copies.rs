//! Splits small copies to and from slots into loads and stores, along the pieces that the slots have.

use smallvec::SmallVec;

use super::layout::{Layout, Piece, Shape, slot_of};
use crate::ir::opt::support::{reopen, with_builder};
use crate::ir::{Address, Alias, BlockId, Function, Mem, Op};

/// The most loads that one copy may become, and its greatest size: those of a matrix of floats.
const MAX_PARTS: usize = 16;
const MAX_SIZE: u32 = 64;
/// How often pieces are passed along all the copies, there and back.
const SWEEPS: usize = 2;

/// Pieces, with offsets from the start of a copy.
type Parts = SmallVec<[Piece; MAX_PARTS]>;

#[derive(Default)]
pub struct Split {
    /// Whether a copy was split, so that the layout is out of date.
    pub changed: bool,
    /// Whether patience spared a copy.
    pub postponed: bool,
}

/// If `patient`, leaves the copies that name an exposed slot.
pub fn split(function: &mut Function, layout: &mut Layout, patient: bool) -> Split {
    let mut copies: Vec<(BlockId, [Address; 2], u32)> = Vec::new();
    for &(block, access) in &layout.accesses {
        if let Op::Copy { to, from, size: size @ ..=MAX_SIZE } = function[access].op {
            copies.push((block, [to, from], size));
        }
    }
    for _ in 0..SWEEPS {
        for &(_, sides, size) in copies.iter().chain(copies.iter().rev()) {
            share(layout, sides, &known_parts(layout, sides, size));
        }
    }
    copies.dedup_by_key(|copy| copy.0);
    let mut split = Split::default();
    let mut old = Vec::new();
    with_builder(function, |builder| {
        for &(block, ..) in &copies {
            reopen(builder, block, &mut old);
            for &value in &old {
                if let Op::Copy { to, from, size: size @ ..=MAX_SIZE } = builder.function[value].op
                    && let Some(parts) = plan(layout, [to, from], size, patient, &mut split)
                {
                    for Piece { offset, mem } in parts {
                        let part = builder.load(mem, from.plus(offset as i32), Alias::Any);
                        builder.store(mem, to.plus(offset as i32), part, Alias::Any);
                    }
                } else {
                    builder.function[block].insts.push(value);
                }
            }
        }
    });
    split
}

fn shapes(layout: &Layout, sides: [Address; 2]) -> impl Iterator<Item = (&Shape, i64)> {
    sides.into_iter().filter_map(|side| Some((&layout.shapes[slot_of(&side)?.index()], side.offset.into())))
}

/// The pieces of either side that lie inside the copy. Where they clash, the destination's win.
fn known_parts(layout: &Layout, sides: [Address; 2], size: u32) -> Shape {
    let mut parts = Shape::default();
    for (shape, start) in shapes(layout, sides).filter(|(shape, _)| !shape.irregular) {
        for piece in &shape.pieces[shape.overlapping(start, size)] {
            // A copy has no write barrier.
            let mem = if piece.mem == Mem::Ref { Mem::WORD } else { piece.mem };
            let part = Piece { offset: piece.offset - start, mem };
            if part.offset >= 0 && part.end() <= size.into() {
                parts.add(part, false);
            }
        }
    }
    parts
}

fn share(layout: &mut Layout, sides: [Address; 2], parts: &Shape) {
    for side in sides {
        let Some(slot) = slot_of(&side) else { continue };
        for part in &parts.pieces {
            layout.shapes[slot.index()]
                .add(Piece { offset: part.offset + i64::from(side.offset), ..*part }, false);
        }
    }
}

/// The parts into which to split a copy, if splitting may let a slot be promoted.
fn plan(
    layout: &mut Layout,
    sides: [Address; 2],
    size: u32,
    patient: bool,
    split: &mut Split,
) -> Option<Parts> {
    if !shapes(layout, sides).any(|(shape, _)| shape.is_promotable()) {
        return None;
    }
    if patient && shapes(layout, sides).any(|(shape, _)| shape.exposed) {
        split.postponed = true;
        return None;
    }
    let mut parts = known_parts(layout, sides, size);
    // What no access names moves in the widest aligned integers that fit.
    let phase = shapes(layout, sides).next()?.1;
    for offset in 0..i64::from(size) {
        let fits = |part: &Piece| {
            (phase + offset) % i64::from(part.mem.size()) == 0
                && part.end() <= size.into()
                && parts.overlapping(offset, part.mem.size()).is_empty()
        };
        if let Some(part) =
            [Mem::WORD, Mem::I32, Mem::U16, Mem::U8].map(|mem| Piece { offset, mem }).into_iter().find(fits)
        {
            parts.add(part, false);
        }
    }
    if parts.pieces.len() > MAX_PARTS {
        return None;
    }
    share(layout, sides, &parts);
    split.changed = true;
    Some(parts.pieces.iter().copied().collect())
}
