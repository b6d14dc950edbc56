//! Edges between blocks, and what the stack becomes where they meet.
//!
//! Blocks are imported in reverse postorder, so every edge but a loop's back edge has arrived before its
//! target is entered. A block that only one edge reaches carries on where that edge left off, with all that
//! was known there. Otherwise each edge stores its stack in variables, which the optimiser turns into phis.
//! If a back edge brings a wider number than its variable holds, the method is imported again.

use std::cell::RefCell;

use hashbrown::HashMap;
use smallvec::SmallVec;

use crate::ir::{BlockId, Op, Ty};
use crate::jit::import::{Importer, Item, KnownClass, Place, invalid};
use crate::loader::{Method, Primitive, Result, Type};

/// The edges to one block.
#[derive(Default)]
pub struct Join {
    /// Edges that are not connected yet: the block of the IR that each has got to, and its stack.
    waiting: SmallVec<[(BlockId, Vec<Item>); 1]>,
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

impl Join {
    pub fn wait(&mut self, block: BlockId, stack: Vec<Item>) {
        self.waiting.push((block, stack));
    }
}

/// The place in the frame, if there is one, that all of `items` are the address of.
fn common_variable<'i>(mut items: impl Iterator<Item = &'i Item>) -> Option<Place> {
    let &Item::Address(first) = items.next()? else { return None };
    let is_same = |item: &Item| matches!(item, Item::Address(place) if place.address == first.address);
    (first.is_in_frame() && items.all(is_same)).then_some(first)
}

impl Importer<'_> {
    /// Ends the current block with a jump to the instruction at `offset`.
    pub fn go_to(&mut self, offset: u32) -> Result<()> {
        let index = self.successor(offset)?;
        self.arrive(index)
    }

    /// The block at `offset`, which the current instruction may go to. A back edge gets its safepoint here.
    pub fn successor(&mut self, offset: u32) -> Result<usize> {
        self.check_edge(offset)?;
        self.successor_unchecked(offset)
    }

    pub fn successor_unchecked(&mut self, offset: u32) -> Result<usize> {
        let index = self.cursor.flow.block_at(offset)?;
        if self.cursor.joins[index].variables.is_some() {
            self.ir.effect(Op::Poll);
        }
        Ok(index)
    }

    /// Ends the current block with a jump to block `index`.
    pub fn arrive(&mut self, index: usize) -> Result<()> {
        self.reachable = false;
        let stack = std::mem::take(&mut self.cursor.stack);
        let Some(carriers) = self.cursor.joins[index].variables.clone() else {
            self.cursor.joins[index].wait(self.ir.block, stack);
            return Ok(());
        };
        let stack = stack.into_iter().map(|item| self.materialize(item)).collect::<Result<Vec<_>>>()?;
        for (at, (item, carrier)) in stack.iter().zip(&carriers).enumerate() {
            let ranked = self.ranked_type(item)?;
            if ranked.0 > carrier.rank {
                self.widenings.note((self.cursor.method, index, at), ranked);
            }
        }
        self.store_stack(stack, &carriers)?;
        let target = self.direct_target(index);
        self.ir.jump(target);
        Ok(())
    }

    /// A block of the IR that leads to block `index` with the current stack, for one arm of a branch.
    pub fn edge_to(&mut self, index: usize) -> Result<BlockId> {
        let is_bare = self.cursor.joins[index].variables.as_ref().is_none_or(Vec::is_empty);
        if is_bare && self.cursor.stack.is_empty() && self.cursor.flow.blocks[index].predecessors > 1 {
            return Ok(self.direct_target(index));
        }
        let (from, stack) = (self.ir.block, self.cursor.stack.clone());
        let edge = self.ir.new_block();
        self.ir.block = edge;
        self.arrive(index)?;
        (self.ir.block, self.cursor.stack) = (from, stack);
        Ok(edge)
    }

    /// The block of the IR in which block `index` starts.
    pub fn direct_target(&mut self, index: usize) -> BlockId {
        *self.cursor.joins[index].target.get_or_insert_with(|| self.ir.new_block())
    }

    /// Starts on block `index`, unless no edge reaches it.
    pub fn enter_block(&mut self, index: usize) -> Result<bool> {
        let mut join = std::mem::take(&mut self.cursor.joins[index]);
        let entered = self.enter(&mut join, self.cursor.flow.blocks[index].is_loop_header)?;
        self.cursor.joins[index] = join;
        Ok(entered)
    }

    /// Goes on where the edges of `join` meet, unless there are none.
    pub fn enter(&mut self, join: &mut Join, is_loop_header: bool) -> Result<bool> {
        let mut edges = std::mem::take(&mut join.waiting);
        self.reachable = !edges.is_empty() || join.target.is_some();
        if !self.reachable {
            return Ok(false);
        } else if edges.len() == 1 && join.target.is_none() && !is_loop_header {
            (self.ir.block, self.cursor.stack) = edges.remove(0);
            return Ok(true);
        }
        for (block, stack) in &mut edges {
            self.ir.block = *block;
            *stack = stack.drain(..).map(|item| self.materialize(item)).collect::<Result<_>>()?;
            *block = self.ir.block;
        }
        let depth = if join.target.is_some() { 0 } else { edges[0].1.len() };
        let mut carriers = Vec::with_capacity(depth);
        for at in 0..depth {
            let items = edges.iter().filter_map(|(_, stack)| stack.get(at));
            carriers.push(self.carrier(at, items, is_loop_header)?);
        }
        let target = *join.target.get_or_insert_with(|| self.ir.new_block());
        for (block, stack) in edges {
            self.ir.block = block;
            self.store_stack(stack, &carriers)?;
            self.ir.jump(target);
        }
        self.ir.block = target;
        self.cursor.stack.clear();
        for carrier in &carriers {
            let item = match self.load(carrier.place, carrier.ty)? {
                Item::Ref(value, _) => Item::Ref(value, carrier.class),
                other => carrier.pointee.map_or(other, Item::Address),
            };
            self.push(item)?;
        }
        join.variables = Some(carriers);
        Ok(true)
    }

    /// The type of a variable for `item`. Where paths meet, the type with the higher rank holds both.
    fn ranked_type(&self, item: &Item) -> Result<(u8, Type)> {
        let basics = self.basics;
        Ok(match *item {
            Item::Ref(..) | Item::Deferred(_) => (0, basics.object),
            Item::I32(_) => (1, basics.primitive(Primitive::I4)),
            Item::Native(_) => (2, basics.primitive(Primitive::I)),
            Item::I64(_) => (3, basics.primitive(Primitive::I8)),
            Item::Pointer(_) | Item::Address(_) => (3, basics.object.by_ref()?),
            Item::Float(value) if self.ir.ty(value) == Ty::F32 => (1, basics.primitive(Primitive::R4)),
            Item::Float(_) => (2, basics.primitive(Primitive::R8)),
            Item::Struct(ty, _) | Item::Block(ty, _) => (1, ty),
        })
    }

    /// A variable that can hold any of `items`, which have index `at` on their stacks.
    fn carrier<'i>(
        &mut self,
        at: usize,
        items: impl Iterator<Item = &'i Item> + Clone,
        expects_more: bool,
    ) -> Result<Carrier> {
        let pointee = common_variable(items.clone()).filter(|_| !expects_more);
        let (mut widest, mut class) = ((0, self.basics.object), KnownClass::Null);
        for item in items {
            widest = wider(widest, self.ranked_type(item)?);
            if let Item::Ref(_, known) = *item {
                class = class.or(known);
            }
        }
        if expects_more {
            let later = self.widenings.0.borrow().get(&(self.cursor.method, self.cursor.block, at)).copied();
            (widest, class) = (wider(widest, later.unwrap_or(widest)), KnownClass::Unknown);
        }
        let (rank, ty) = widest;
        Ok(Carrier { ty, rank, class, pointee, place: self.ir.temporary(ty.size()?) })
    }

    fn store_stack(&mut self, stack: Vec<Item>, carriers: &[Carrier]) -> Result<()> {
        if stack.len() != carriers.len() {
            return Err(invalid("paths that meet have stacks of different depths"));
        }
        stack
            .into_iter()
            .zip(carriers)
            .try_for_each(|(item, carrier)| self.store(carrier.place, carrier.ty, item))
    }
}
