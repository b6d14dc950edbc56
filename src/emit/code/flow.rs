//! Labels and branches, and what the stack holds where paths join.
//!
//! A forward branch waits at its label with the types that it carries. Placing the label settles the joined
//! types, and sends each branch that must box something through a few instructions of its own.

use super::regions::Path;
use super::{Code, Item};
use crate::api::convert::can_be_object;
use crate::api::link::Step;
use crate::emit::encoder::Jump;
use crate::emit::{invalid, require};
use crate::loader::Primitive;
use crate::metadata::cil::OpCode;

#[derive(Default)]
pub struct Labels {
    all: Vec<State>,
    /// The offset of the latest label that no path had reached when it was placed.
    unreached: Option<u32>,
}

enum State {
    Awaited(Vec<Edge>),
    Placed { offset: u32, stack: Vec<Item>, path: Path },
}

/// A branch that has been emitted. Inside an exception block it is always a `br`.
struct Edge {
    jump: Jump,
    stack: Vec<Item>,
    path: Path,
}

impl Code {
    pub fn new_label(&mut self) -> usize {
        self.labels.all.push(State::Awaited(Vec::new()));
        self.labels.all.len() - 1
    }

    pub(super) fn is_awaited(&self, label: usize) -> bool {
        matches!(&self.labels.all[label], State::Awaited(edges) if !edges.is_empty())
    }

    pub fn branch(&mut self, label: usize) -> Step<()> {
        if self.is_reachable {
            let jump = self.out.jump(OpCode::Br);
            self.connect(jump, label)?;
        }
        self.end_path();
        Ok(())
    }

    /// Branches if a `bool` is `wanted`, or if a reference's not being null is.
    pub fn branch_if(&mut self, wanted: bool, label: usize) -> Step<()> {
        let condition = self.pop()?;
        let is_testable = condition.is_reference() || condition.primitive() == Some(Primitive::Bool);
        require!(is_testable, "the condition must be 'System.Boolean' or a reference, not {condition}");
        let opcode = |wanted| if wanted { OpCode::Brtrue } else { OpCode::Brfalse };
        let jump = if self.regions.path().is_empty() {
            self.out.jump(opcode(wanted))
        } else {
            // The label may turn out to be outside the block, and there is no conditional `leave`.
            let around = self.out.jump(opcode(!wanted));
            let jump = self.out.jump(OpCode::Br);
            self.out.land(around);
            jump
        };
        self.connect(jump, label)
    }

    /// Notes that control does not go on to the next instruction.
    pub(super) fn end_path(&mut self) {
        self.stack.clear();
        self.is_reachable = false;
    }

    fn connect(&mut self, jump: Jump, label: usize) -> Step<()> {
        let edge = Edge { jump, stack: self.stack.clone(), path: self.regions.path() };
        let (offset, stack, path) = match self.labels.all.get_mut(label).ok_or_else(unknown_label)? {
            State::Awaited(edges) => {
                edges.push(edge);
                return Ok(());
            }
            State::Placed { offset, stack, path } => (*offset, stack.clone(), path.clone()),
        };
        check_depths(&stack, &edge.stack)?;
        for (&wanted, &item) in stack.iter().zip(&edge.stack) {
            let fits = item == wanted || matches!(wanted, Item::Of(ty) if item.fits(ty)?);
            require!(fits, "the label was placed with {wanted} on the stack, where this branch has {item}");
        }
        self.cross_blocks(&edge, &path)?;
        self.out.aim(jump, offset);
        Ok(())
    }

    /// Makes a branch leave the exception blocks that its target is outside.
    fn cross_blocks(&mut self, edge: &Edge, target: &Path) -> Step<()> {
        if edge.path.leaves_for(target)? {
            require!(edge.stack.is_empty(), "a branch out of an exception block needs an empty stack");
            self.out.make_leave(edge.jump);
        }
        Ok(())
    }

    pub fn place(&mut self, label: usize) -> Step<()> {
        let State::Awaited(edges) = self.labels.all.get_mut(label).ok_or_else(unknown_label)? else {
            return Err(invalid("the label has been placed already"));
        };
        let (edges, path) = (std::mem::take(edges), self.regions.path());
        edges.iter().try_for_each(|edge| self.cross_blocks(edge, &path))?;
        let falling = self.is_reachable.then(|| self.stack.clone());
        let mut stacks = falling.iter().chain(edges.iter().map(|edge| &edge.stack));
        let first = stacks.next().cloned();
        if first.is_none() {
            self.labels.unreached = Some(self.out.offset());
        } else if !edges.is_empty() {
            self.labels.unreached = None;
        }
        let joined = stacks.try_fold(first.unwrap_or_default(), |joined, stack| self.join(&joined, stack))?;

        if let Some(stack) = &falling {
            self.box_for_join(stack, &joined)?;
        }
        let (mut arrivals, mut falls) = (Vec::new(), falling.is_some());
        for edge in edges {
            if first_to_box(&edge.stack, &joined).is_none() {
                arrivals.push(edge.jump);
                continue;
            }
            if falls {
                arrivals.push(self.out.jump(OpCode::Br));
            }
            self.out.land(edge.jump);
            self.box_for_join(&edge.stack, &joined)?;
            falls = true;
        }
        for jump in arrivals {
            self.out.land(jump);
        }
        self.labels.all[label] = State::Placed { offset: self.out.offset(), stack: joined.clone(), path };
        (self.stack, self.is_reachable) = (joined, true);
        Ok(())
    }

    fn join(&self, first: &[Item], second: &[Item]) -> Step<Vec<Item>> {
        check_depths(first, second)?;
        let join = |(&a, &b): (&Item, &Item)| match (a, b) {
            _ if a == b => Ok(a),
            (Item::Null, other) | (other, Item::Null) if other.is_reference() => Ok(other),
            _ => {
                let are_objects = [a, b].iter().all(|&item| can_be_object(self.type_of(item)));
                require!(are_objects, "one path brings {a} and another {b}, which have no common type");
                Ok(Item::Of(self.basics.object))
            }
        };
        first.iter().zip(second).map(join).collect()
    }

    /// Emits the code that turns one stack into the joined one.
    fn box_for_join(&mut self, stack: &[Item], joined: &[Item]) -> Step<()> {
        let Some(lowest) = first_to_box(stack, joined) else { return Ok(()) };
        let above = self.spill(&stack[lowest + 1..])?;
        self.emit_type(OpCode::Box, self.type_of(stack[lowest]))?;
        self.reload(above, |code, position, item| match item {
            Item::Of(ty) if needs_box(item, joined[lowest + 1 + position]) => code.emit_type(OpCode::Box, ty),
            _ => Ok(()),
        })
    }

    /// Whether control can get to the next instruction by any path so far.
    pub(super) fn is_reached(&self) -> bool {
        self.is_reachable && self.labels.unreached != Some(self.out.offset())
    }

    pub(super) fn close_labels(&self) -> Step<()> {
        let is_dangling = (0..self.labels.all.len()).any(|label| self.is_awaited(label));
        require!(!is_dangling, "a label that a branch goes to has not been placed");
        Ok(())
    }
}

fn needs_box(item: Item, joined: Item) -> bool {
    item != joined && !item.is_reference()
}

fn first_to_box(stack: &[Item], joined: &[Item]) -> Option<usize> {
    stack.iter().zip(joined).position(|(&item, &joined)| needs_box(item, joined))
}

fn check_depths(first: &[Item], second: &[Item]) -> Step<()> {
    let (first, second) = (first.len(), second.len());
    require!(
        first == second,
        "the stack has {first} values on one path to the label, and {second} on another"
    );
    Ok(())
}

fn unknown_label() -> crate::api::link::Failure {
    invalid("the label belongs to another builder")
}
