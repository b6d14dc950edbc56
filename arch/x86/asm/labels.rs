//! Labels, and the choice between short and long jumps.
//!
//! Jumps and padding are kept beside the bytes, as *gaps*. Each starts at its greatest size, and a jump shrinks
//! if its target is then in reach. Nothing ever grows, so a fixed number of rounds is safe.

use dynasmrt::DynasmApi;

use super::Asm;

/// A place in the code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Label(u32);

/// A condition code, by its number in an opcode.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cc {
    Overflow = 0,
    Below = 2,
    AboveOrEqual = 3,
    Equal = 4,
    NotEqual = 5,
    BelowOrEqual = 6,
    Above = 7,
    Parity = 10,
    Less = 12,
    GreaterOrEqual = 13,
    LessOrEqual = 14,
    Greater = 15,
}

/// A loop takes a cycle for each line of the cache that it touches.
pub const LINE: u32 = 64;
const ROUNDS: usize = 2;
const SHORT: u8 = 2;
pub const CALL_NEAR: u8 = 0xe8;
const JUMP_SHORT: u8 = 0xeb;
const JUMP_LONG: u8 = 0xe9;
const JUMP_IF_SHORT: u8 = 0x70;
const JUMP_IF_LONG: u8 = 0x80;

/// The recommended no-operation of each length.
const NOPS: [&[u8]; 9] = [
    &[],
    &[0x90],
    &[0x66, 0x90],
    &[0x0f, 0x1f, 0x00],
    &[0x0f, 0x1f, 0x40, 0],
    &[0x0f, 0x1f, 0x44, 0, 0],
    &[0x66, 0x0f, 0x1f, 0x44, 0, 0],
    &[0x0f, 0x1f, 0x80, 0, 0, 0, 0],
    &[0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0],
];

/// A place, as the numbers of bytes and of gaps before it.
#[derive(Clone, Copy, Default)]
struct Mark {
    bytes: u32,
    gaps: u32,
}

#[derive(Clone, Copy)]
enum Filling {
    Jump(Option<Cc>, Label),
    Padding {
        alignment: u8,
    },
    /// Up to the next line of the cache, if the code from here to this label would otherwise touch one more.
    BeforeLoop(Label),
}

struct Gap {
    at: u32,
    size: u8,
    filling: Filling,
}

/// All that depends on where labels end up.
#[derive(Default)]
pub struct Links {
    labels: Vec<Mark>,
    gaps: Vec<Gap>,
    /// Four-byte fields, each to have its own distance to a label added.
    distances: Vec<(Mark, Label)>,
    /// For each gap and for the end, the total size of the gaps before it.
    growth: Vec<u32>,
}

impl Links {
    /// With room for what that much code usually has.
    pub(super) fn for_bytes(bytes: usize) -> Self {
        let (labels, gaps) = (Vec::with_capacity(bytes / 12), Vec::with_capacity(bytes / 24));
        Self { labels, gaps, ..Self::default() }
    }

    pub(super) fn new_label(&mut self) -> Label {
        self.labels.push(Mark::default());
        Label(self.labels.len() as u32 - 1)
    }

    /// Where a label is in the finished code.
    pub fn offset(&self, label: Label) -> u32 {
        self.locate(self.labels[label.0 as usize])
    }

    fn locate(&self, mark: Mark) -> u32 {
        mark.bytes + self.growth[mark.gaps as usize]
    }

    /// The distance from the end of a gap to a label.
    fn reach(&self, gap: usize, label: Label) -> i32 {
        self.offset(label).wrapping_sub(self.gaps[gap].at + self.growth[gap + 1]) as i32
    }

    fn measure(&mut self) {
        let mut total = 0;
        self.growth.clear();
        self.growth.reserve(self.gaps.len() + 1);
        self.growth.push(0);
        for gap in &self.gaps {
            total += u32::from(gap.size);
            self.growth.push(total);
        }
    }

    fn settle_padding(&mut self) {
        let mut total = 0;
        for index in 0..self.gaps.len() {
            let Gap { at, size, filling } = self.gaps[index];
            let up_to = |alignment: u32| (at + total).wrapping_neg() % alignment;
            let wanted = match filling {
                Filling::Jump(..) => size.into(),
                Filling::Padding { alignment } => up_to(alignment.into()),
                Filling::BeforeLoop(end) => {
                    let length = self.reach(index, end) as u32;
                    let touches_more = ((at + total) % LINE + length).div_ceil(LINE) > length.div_ceil(LINE);
                    if touches_more && length <= 2 * LINE { up_to(LINE) } else { 0 }
                }
            };
            self.gaps[index].size = if wanted <= size.into() { wanted as u8 } else { 0 };
            total += u32::from(self.gaps[index].size);
        }
    }

    fn relax(&mut self) {
        for _ in 0..ROUNDS {
            self.measure();
            for index in 0..self.gaps.len() {
                if let Filling::Jump(_, label) = self.gaps[index].filling
                    && i8::try_from(self.reach(index, label)).is_ok()
                {
                    self.gaps[index].size = SHORT;
                }
            }
        }
        self.measure();
        self.settle_padding();
        self.measure();
    }

    fn fill(&self, index: usize, code: &mut Vec<u8>) {
        let Gap { size, filling, .. } = self.gaps[index];
        let Filling::Jump(cc, label) = filling else {
            let (longest, size) = (NOPS.len() - 1, usize::from(size));
            let nops = std::iter::repeat_n(NOPS[longest], size / longest).chain([NOPS[size % longest]]);
            return code.extend(nops.flatten());
        };
        match (cc, size) {
            (None, SHORT) => code.push(JUMP_SHORT),
            (None, _) => code.push(JUMP_LONG),
            (Some(cc), SHORT) => code.push(JUMP_IF_SHORT | cc as u8),
            (Some(cc), _) => code.extend([super::forms::ESCAPE, JUMP_IF_LONG | cc as u8]),
        }
        code.extend(&self.reach(index, label).to_le_bytes()[..if size == SHORT { 1 } else { 4 }]);
    }
}

impl Asm {
    pub fn new_label(&mut self) -> Label {
        self.links.new_label()
    }

    pub fn bind(&mut self, label: Label) {
        self.links.labels[label.0 as usize] = self.mark();
    }

    /// A new label, bound to this place.
    pub fn here(&mut self) -> Label {
        let label = self.new_label();
        self.bind(label);
        label
    }

    pub fn jump(&mut self, target: Label) {
        self.gap(5, Filling::Jump(None, target));
    }

    pub fn jump_if(&mut self, cc: Cc, target: Label) {
        self.gap(6, Filling::Jump(Some(cc), target));
    }

    pub fn call_label(&mut self, target: Label) {
        self.push(CALL_NEAR);
        self.distance_to(target, -4);
    }

    /// Pads to a multiple of `alignment`, which is at most 16, unless that takes more than `most` bytes.
    pub fn pad(&mut self, alignment: u8, most: u8) {
        self.gap(most, Filling::Padding { alignment });
    }

    /// Keeps a short loop that ends at `end` within few lines, in code that starts at one.
    pub fn pad_before_loop(&mut self, end: Label) {
        const MOST: u8 = 48;
        self.gap(MOST, Filling::BeforeLoop(end));
    }

    /// Four bytes that hold `addend` plus the distance from their start to a label.
    pub fn distance_to(&mut self, label: Label, addend: i32) {
        self.links.distances.push((self.mark(), label));
        self.push_i32(addend);
    }

    /// Adds to a register the distance from the offset `origin`, which no gap has followed, to a label.
    #[cfg(target_arch = "x86")]
    pub fn add_distance(&mut self, to: crate::ir::regalloc::Reg, label: Label, origin: usize) {
        let opcode = super::forms::Form { immediate: 0, ..super::forms::ADD.immediate };
        self.unary(opcode, crate::ir::Ty::I32, to);
        self.distance_to(label, (self.offset().0 - origin) as i32);
    }

    fn mark(&self) -> Mark {
        Mark { bytes: self.offset().0 as u32, gaps: self.links.gaps.len() as u32 }
    }

    fn gap(&mut self, size: u8, filling: Filling) {
        self.links.gaps.push(Gap { at: self.offset().0 as u32, size, filling });
    }

    /// The code, and the offsets of its labels.
    pub fn finish(mut self) -> (Vec<u8>, Links) {
        self.place_literals();
        let (mut bytes, mut links) = (self.bytes.finalize(), self.links);
        links.relax();
        for &(mark, label) in &links.distances {
            if let Some(field) = bytes[mark.bytes as usize..].first_chunk_mut() {
                let distance = links.offset(label).wrapping_sub(links.locate(mark));
                *field = u32::from_le_bytes(*field).wrapping_add(distance).to_le_bytes();
            }
        }
        let mut code = Vec::with_capacity(bytes.len() + links.growth[links.gaps.len()] as usize);
        let mut copied = 0;
        for (index, gap) in links.gaps.iter().enumerate() {
            code.extend(&bytes[copied..gap.at as usize]);
            copied = gap.at as usize;
            links.fill(index, &mut code);
        }
        code.extend(&bytes[copied..]);
        (code, links)
    }
}
