//! When inlining pays, and the record of what has been inlined.

use crate::jit::code::{Inlined, Position};
use crate::jit::emitter::Emitter;
use crate::jit::import::body::flow::Flow;
use crate::jit::import::body::operands::argument_types;
use crate::jit::import::state::cursor::Cursor;
use crate::loader::{Body, Method, Storage, Type};
use crate::metadata::flags::{ImplFlags, MethodFlags};

/// Quick code inlines only bodies that take less time to import than to compile by themselves.
const ACCESSOR_SIZE: usize = 8;
/// A body of up to this many bytes is no larger than the call.
const TRIVIAL_SIZE: usize = 16;
/// The largest body that is inlined outside a loop, and in one.
const PLAIN_SIZE: usize = 36;
const LOOP_SIZE: usize = 120;
/// The same for a method that takes or returns a struct, whose fields can then stay in registers.
const STRUCT_SIZE: usize = 64;
/// A call that is made this often in one call of the function counts as in a loop, and may take more of the budget.
const OFTEN: f32 = 0.2;
/// The largest body that is inlined because it asks to be.
const REQUESTED_SIZE: usize = 2048;
/// Once a function has this many instructions, it takes only trivial bodies; at four times that, none.
const BUDGET: usize = 2500;
const MAX_DEPTH: u32 = 10;
/// The encoding of `throw`.
const THROW: u8 = 0x7a;

fn passes_struct(method: Method) -> bool {
    let is_struct = |ty: &Type| ty.storage == Storage::Struct;
    method.signature().is_ok_and(|signature| {
        signature.has_this && is_struct(&method.owner)
            || signature.params.iter().chain([&signature.ret]).any(is_struct)
    })
}

/// Which callees may be inlined.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Reach {
    Nothing,
    Accessors,
    WhatPays,
}

/// Decides what is inlined into one function.
pub struct Inliner {
    root: Method,
    reach: Reach,
    inlined: Vec<Inlined>,
}

impl Inliner {
    pub fn new(root: Method, may_inline: bool) -> Self {
        Self { root, reach: if may_inline { Reach::WhatPays } else { Reach::Nothing }, inlined: Vec::new() }
    }

    /// For quick code.
    pub fn keep_to_accessors(&mut self) {
        if self.is_thorough() {
            self.reach = Reach::Accessors;
        }
    }

    /// Whether callees are worth the time that it takes to look into them.
    pub fn is_thorough(&self) -> bool {
        self.reach == Reach::WhatPays
    }

    /// The body of `method`, if it may and should be inlined at the cursor.
    pub fn choose(
        &self,
        ir: &Emitter<'_>,
        cursor: &Cursor,
        method: Method,
        is_requested: bool,
    ) -> Option<(&'static Body, Flow)> {
        let def = method.def;
        // A small method may take one copy of itself, which halves its calls.
        let is_first_copy = method == self.root && !cursor.is_inlined() && self.is_thorough();
        let is_recursive = !is_first_copy && (def == cursor.method.def || def == self.root.def);
        if def
            .impl_flags
            .intersects(ImplFlags::NO_INLINING | ImplFlags::SYNCHRONIZED | ImplFlags::INTERNAL_CALL)
            || def.flags.contains(MethodFlags::REQUIRES_SECURITY_OBJECT)
            || is_recursive
            || def.is_editable()
        {
            return None;
        }
        let limit = self.size_limit(cursor, ir.function.insts.len(), method, is_requested);
        if limit == 0 {
            return None;
        }
        let body = def.body().ok()??;
        if body.code.len() > limit || !body.clauses.is_empty() || body.locals.iter().any(|local| local.pinned)
        {
            return None;
        }
        let generics = method.generics();
        body.locals
            .iter()
            .try_for_each(|local| local.ty.substitute(generics)?.validate()?.size().map(drop))
            .ok()?;
        let flow = Flow::new(body, argument_types(method).ok()?.len(), 0).ok()?;
        let is_worth_it = flow.returns && (!flow.has_loop || limit == REQUESTED_SIZE);
        (is_worth_it && !flow.uses_its_frame).then_some((body, flow))
    }

    /// The largest body worth inlining at the cursor, in a function of `size` instructions.
    fn size_limit(&self, cursor: &Cursor, size: usize, method: Method, is_requested: bool) -> usize {
        // Only a call has the constraints of its callee checked for each instantiation.
        let may_inline = self.reach != Reach::Nothing && !cursor.is_guarded();
        let frequency = cursor.frequency();
        let is_unseen = frequency == Some(0.0);
        if !may_inline || cursor.depth() >= MAX_DEPTH || cursor.is_throwing() || size > 4 * BUDGET {
            0
        } else if self.reach == Reach::Accessors || method.has_any_holes() {
            // A larger callee may need a layout that its caller can do without.
            ACCESSOR_SIZE
        } else if is_requested || method.def.impl_flags.contains(ImplFlags::AGGRESSIVE_INLINING) {
            REQUESTED_SIZE
        } else if frequency.is_some_and(|it| it >= OFTEN) && size <= 3 * BUDGET {
            LOOP_SIZE
        } else if size > if is_unseen { BUDGET / 4 } else { BUDGET } {
            TRIVIAL_SIZE
        } else if cursor.is_in_loop() && !is_unseen {
            LOOP_SIZE
        } else if passes_struct(method) {
            STRUCT_SIZE
        } else {
            PLAIN_SIZE
        }
    }

    /// Whether `method` is a helper that throws. The path to a call of one is cold, and ends there.
    pub fn only_throws(&self, method: Method) -> bool {
        let never_returns = |body: &Body| {
            body.code.len() <= LOOP_SIZE
                && body.code.last() == Some(&THROW)
                && argument_types(method)
                    .and_then(|types| Flow::new(body, types.len(), 0))
                    .is_ok_and(|flow| !flow.returns)
        };
        self.is_thorough()
            && !method.def.is_editable()
            && method.def.body().ok().flatten().is_some_and(never_returns)
    }

    /// Puts on record that a body replaces the call at `caller`, and returns a cursor for it.
    pub fn enter(&mut self, caller: &Cursor, method: Method, body: &Body, flow: Flow) -> Cursor {
        self.inlined.push(Inlined { method, caller: caller.position() });
        caller.callee(method, body, flow, self.inlined.len() as u32)
    }

    /// The same for a method without a body, and its position.
    pub fn enter_bodiless(&mut self, caller: &Cursor, method: Method) -> Position {
        self.inlined.push(Inlined { method, caller: caller.position() });
        Position { body: self.inlined.len() as u32, ..Position::PROLOGUE }
    }

    pub fn into_inlined(self) -> Vec<Inlined> {
        self.inlined
    }
}
