//! What the stack becomes where edges meet.
//!
//! Blocks are imported in reverse postorder, so every edge but a loop's back edge has arrived before its
//! target is entered. A block that only one edge reaches carries on where that edge left off, with all that
//! was known there. Otherwise each edge stores its stack in variables, which the optimiser turns into phis.
//! If a back edge brings a wider number than its variable holds, the method is imported again.

use std::cell::RefCell;

use hashbrown::HashMap;
use smallvec::SmallVec;

use crate::ir::{BlockId, Ty};
use crate::jit::emitter::{Emitter, Place};
use crate::jit::import::errors::invalid;
use crate::jit::import::state::item::{Item, KnownClass};
use crate::jit::import::state::stack::Stack;
use crate::loader::{Basics, Method, Primitive, Result, Type};

/// What a join needs done to the items that it carries.
pub trait Mover<'a> {
    fn ir(&mut self) -> &mut Emitter<'a>;
    fn basics(&self) -> &'a Basics;
    /// Makes an item that is deferred.
    fn materialize(&mut self, item: Item) -> Result<Item>;
    fn store(&mut self, place: Place, ty: Type, item: Item) -> Result<()>;
}

/// The edges to one block.
#[derive(Default)]
pub struct Join {
    /// Edges that are not connected yet: the block of the IR that each has got to, and its stack.
    waiting: SmallVec<[(BlockId, Stack); 1]>,
    /// The block of the IR that edges with an empty stack go straight to.
    target: Option<BlockId>,
    /// Once the block has been entered, where its stack is kept.
    variables: Option<Vec<Carrier>>,
}

/// A variable that carries one item over a join.
#[derive(Clone, Copy)]
struct Carrier {
    ty: Type,
    rank: u8,
    class: KnownClass,
    place: Place,
    /// The variable of the frame whose address every edge brings. Through a phi, that would expose it.
    pointee: Option<Place>,
}

/// A place on the stack at the head of a loop: the method, the index of the block, and that of the item.
type LoopItem = (Method, usize, usize);

/// The types that back edges have brought where a loop was entered with a narrower one, each with its rank.
#[derive(Default)]
pub struct Widenings(RefCell<HashMap<LoopItem, (u8, Type)>>);

impl Widenings {
    /// Repeats `import` until it widens nothing more. Ranks only rise, so that ends.
    pub fn settle<T>(import: impl Fn(&Self) -> Result<T>) -> Result<T> {
        let widenings = Self::default();
        let total = || widenings.0.borrow().values().map(|&(rank, _)| usize::from(rank)).sum::<usize>();
        loop {
            let (before, imported) = (total(), import(&widenings));
            if total() == before {
                return imported;
            }
        }
    }

    fn note(&self, at: LoopItem, ranked: (u8, Type)) {
        let mut widenings = self.0.borrow_mut();
        let known = widenings.entry(at).or_insert(ranked);
        *known = wider(*known, ranked);
    }
}

fn wider(a: (u8, Type), b: (u8, Type)) -> (u8, Type) {
    std::cmp::max_by_key(a, b, |&(rank, _)| rank)
}

/// The place in the frame, if there is one, that all of `items` are the address of.
fn common_variable<'i>(mut items: impl Iterator<Item = &'i Item>) -> Option<Place> {
    let &Item::Address(first) = items.next()? else { return None };
    let is_same = |item: &Item| matches!(item, Item::Address(place) if place.address == first.address);
    (first.is_in_frame() && items.all(is_same)).then_some(first)
}

/// The head of a loop, and the record of what its back edges bring.
#[derive(Clone, Copy)]
pub struct LoopHead<'a> {
    pub widenings: &'a Widenings,
    pub method: Method,
    pub block: usize,
}

impl Join {
    /// Whether its block has been entered, so that any further edge is a back edge.
    pub fn is_entered(&self) -> bool {
        self.variables.is_some()
    }

    /// Whether it keeps no item in a variable, as yet.
    pub fn is_bare(&self) -> bool {
        self.variables.as_ref().is_none_or(Vec::is_empty)
    }

    /// The block of the IR that follows the join.
    pub fn target(&mut self, ir: &mut Emitter<'_>) -> BlockId {
        *self.target.get_or_insert_with(|| ir.new_block())
    }

    /// Adds an edge that has got to `block`, to be connected when the join is entered.
    pub fn wait(&mut self, block: BlockId, stack: Stack) {
        self.waiting.push((block, stack));
    }

    /// Ends the current block of the IR with an edge to here.
    pub fn arrive<'a>(&mut self, mover: &mut impl Mover<'a>, stack: Stack, head: LoopHead<'_>) -> Result<()> {
        let Some(carriers) = &self.variables else {
            self.wait(mover.ir().block, stack);
            return Ok(());
        };
        let (stack, basics) = (stack.try_map(|item| mover.materialize(item))?, mover.basics());
        for (at, (item, carrier)) in stack.items().iter().zip(carriers).enumerate() {
            let ranked = ranked_type(mover.ir(), basics, item)?;
            if ranked.0 > carrier.rank {
                head.widenings.note((head.method, head.block, at), ranked);
            }
        }
        store_stack(mover, stack, carriers)?;
        let target = self.target(mover.ir());
        mover.ir().jump(target);
        Ok(())
    }

    /// Goes on where the edges meet, and returns the stack there. `None` if there is no edge.
    pub fn enter<'a>(
        &mut self,
        mover: &mut impl Mover<'a>,
        head: Option<LoopHead<'_>>,
    ) -> Result<Option<Stack>> {
        let mut edges = std::mem::take(&mut self.waiting);
        if edges.is_empty() && self.target.is_none() {
            return Ok(None);
        } else if edges.len() == 1 && self.target.is_none() && head.is_none() {
            let (block, stack) = edges.remove(0);
            mover.ir().block = block;
            return Ok(Some(stack));
        }
        for (block, stack) in &mut edges {
            mover.ir().block = *block;
            *stack = stack.take().try_map(|item| mover.materialize(item))?;
            *block = mover.ir().block;
        }
        let (basics, depth) = (mover.basics(), if self.target.is_some() { 0 } else { edges[0].1.len() });
        let mut carriers = Vec::with_capacity(depth);
        for at in 0..depth {
            let items = edges.iter().filter_map(|(_, stack)| stack.items().get(at));
            carriers.push(Carrier::new(mover.ir(), basics, at, items, head)?);
        }
        let target = self.target(mover.ir());
        for (block, stack) in edges {
            mover.ir().block = block;
            store_stack(mover, stack, &carriers)?;
            mover.ir().jump(target);
        }
        mover.ir().block = target;
        let mut stack = Stack::default();
        for carrier in &carriers {
            stack.push(carrier.load(mover.ir())?);
        }
        self.variables = Some(carriers);
        Ok(Some(stack))
    }
}

impl Carrier {
    /// A variable that can hold any of `items`, which have index `at` on their stacks.
    fn new<'i>(
        ir: &mut Emitter<'_>,
        basics: &Basics,
        at: usize,
        items: impl Iterator<Item = &'i Item> + Clone,
        head: Option<LoopHead<'_>>,
    ) -> Result<Self> {
        let pointee = common_variable(items.clone()).filter(|_| head.is_none());
        let (mut widest, mut class) = ((0, basics.object), KnownClass::Null);
        for item in items {
            widest = wider(widest, ranked_type(ir, basics, item)?);
            if let Item::Ref(_, known) = *item {
                class = class.or(known);
            }
        }
        if let Some(head) = head {
            let later = head.widenings.0.borrow().get(&(head.method, head.block, at)).copied();
            (widest, class) = (wider(widest, later.unwrap_or(widest)), KnownClass::Unknown);
        }
        let (rank, ty) = widest;
        Ok(Self { ty, rank, class, pointee, place: ir.temporary(ty.size()?) })
    }

    fn load(&self, ir: &mut Emitter<'_>) -> Result<Item> {
        Ok(match Item::load(ir, self.place, self.ty)? {
            Item::Ref(value, _) => Item::Ref(value, self.class),
            other => self.pointee.map_or(other, Item::Address),
        })
    }
}

/// The type of a variable for `item`. Where paths meet, the type with the higher rank holds both.
fn ranked_type(ir: &Emitter<'_>, basics: &Basics, item: &Item) -> Result<(u8, Type)> {
    Ok(match *item {
        Item::Ref(..) | Item::Deferred(_) => (0, basics.object),
        Item::I32(_) => (1, basics.primitive(Primitive::I4)),
        Item::Native(_) => (2, basics.primitive(Primitive::I)),
        Item::I64(_) => (3, basics.primitive(Primitive::I8)),
        Item::Pointer(_) | Item::Address(_) => (3, basics.object.by_ref()?),
        Item::Float(value) if ir.ty(value) == Ty::F32 => (1, basics.primitive(Primitive::R4)),
        Item::Float(_) => (2, basics.primitive(Primitive::R8)),
        Item::Struct(ty, _) | Item::Block(ty, _) => (1, ty),
    })
}

fn store_stack<'a>(mover: &mut impl Mover<'a>, stack: Stack, carriers: &[Carrier]) -> Result<()> {
    if stack.len() != carriers.len() {
        return Err(invalid("paths that meet have stacks of different depths"));
    }
    stack
        .into_iter()
        .zip(carriers)
        .try_for_each(|(item, carrier)| mover.store(carrier.place, carrier.ty, item))
}
