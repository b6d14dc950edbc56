//! Inlining: when it pays, and how a callee's body is imported in place of the call.

use std::rc::Rc;

use crate::jit::import::body::flow::Flow;
use crate::jit::import::{Cursor, Deferred, Importer, Inlined, Item, invalid};
use crate::loader::queries::triggers_initialization;
use crate::loader::{Body, Method, Result, Storage, Type};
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

impl Importer<'_> {
    /// The largest body worth inlining at the current instruction.
    fn size_limit(&self, method: Method, is_requested: bool) -> usize {
        let size = self.ir.function.insts.len();
        // Only a call has the constraints of its callee checked for each instantiation.
        let may_inline = self.may_inline && !self.cursor.is_guarded;
        if !may_inline || self.cursor.depth >= MAX_DEPTH || self.cursor.is_throwing() || size > 4 * BUDGET {
            0
        } else if self.is_quick {
            ACCESSOR_SIZE
        } else if is_requested || method.def.impl_flags.contains(ImplFlags::AGGRESSIVE_INLINING) {
            REQUESTED_SIZE
        } else if size > BUDGET {
            TRIVIAL_SIZE
        } else if self.cursor.is_in_loop() {
            LOOP_SIZE
        } else if passes_struct(method) {
            STRUCT_SIZE
        } else {
            PLAIN_SIZE
        }
    }

    /// The body of `method`, if it may and should be inlined here.
    fn inlinable(&self, method: Method, is_requested: bool) -> Option<(&'static Body, Flow)> {
        let def = method.def;
        // A small method may take one copy of itself, which halves its calls.
        let is_first_copy = method == self.root.method && self.cursor.depth == 0 && !self.is_quick;
        let is_recursive = !is_first_copy && (def == self.cursor.method.def || def == self.root.method.def);
        if def
            .impl_flags
            .intersects(ImplFlags::NO_INLINING | ImplFlags::SYNCHRONIZED | ImplFlags::INTERNAL_CALL)
            || def.flags.contains(MethodFlags::REQUIRES_SECURITY_OBJECT)
            || is_recursive
        {
            return None;
        }
        let limit = self.size_limit(method, is_requested);
        let body = (limit > 0).then(|| def.body().ok()).flatten()??;
        if body.code.len() > limit || !body.clauses.is_empty() || body.locals.iter().any(|local| local.pinned)
        {
            return None;
        }
        let generics = method.generics();
        body.locals
            .iter()
            .try_for_each(|local| local.ty.substitute(generics)?.validate()?.size().map(drop))
            .ok()?;
        let flow = Flow::new(body, Self::argument_types(method).ok()?.len(), 0).ok()?;
        let is_worth_it = flow.returns && (!flow.has_loop || limit == REQUESTED_SIZE);
        (is_worth_it && !flow.uses_its_frame).then_some((body, flow))
    }

    /// Whether `method` is a helper that throws. The path to a call of one is cold, and ends there.
    pub fn only_throws(&self, method: Method) -> bool {
        let never_returns = |body: &Body| {
            body.code.len() <= LOOP_SIZE
                && body.code.last() == Some(&THROW)
                && Self::argument_types(method)
                    .and_then(|types| Flow::new(body, types.len(), 0))
                    .is_ok_and(|flow| !flow.returns)
        };
        self.may_inline && !self.is_quick && method.def.body().ok().flatten().is_some_and(never_returns)
    }

    /// Imports the body of `method` in place of a call, unless that does not pay.
    pub fn inline(&mut self, method: Method, is_requested: bool) -> Result<bool> {
        let Some((body, flow)) = self.inlinable(method, is_requested) else { return Ok(false) };
        let (types, ret) = (Self::argument_types(method)?, method.signature()?.ret);
        let mut args = Vec::with_capacity(types.len());
        for &ty in types.iter().rev() {
            args.push(match self.pop_raw()? {
                // Unlike a box, it is the same object however often it is made.
                known @ Item::Deferred(Deferred::TypeOf(_)) if ty.is_reference() => known,
                item => self.conform(item, ty)?,
            });
        }
        self.initialize_module_of(method.def.owner)?;
        if triggers_initialization(method)? {
            self.initialize_class(method.owner)?;
        }

        self.inlined.push(Inlined { method, caller: self.cursor.position() });
        let callee = Cursor {
            number: self.inlined.len() as u32,
            depth: self.cursor.depth + 1,
            is_called_in_loop: self.cursor.is_in_loop(),
            ..Cursor::new(method, Some(body), Rc::new(flow))
        };
        let (caller, site) = (std::mem::replace(&mut self.cursor, callee), self.ir.site);
        let result = self.import_callee(body, &types, args);
        (self.cursor, self.ir.site) = (caller, site);

        match result? {
            Some(result) => self.cursor.stack.extend(result),
            None => {
                // The rest of the instruction goes to a block that nothing reaches.
                self.ir.block = self.ir.new_block();
                if ret.storage != Storage::Void {
                    let nothing = self.default_value(ret)?;
                    self.push(nothing)?;
                }
                self.reachable = true;
            }
        }
        Ok(true)
    }

    /// Imports the current frame, and returns its stack at the end, unless it never gets there.
    fn import_callee(
        &mut self,
        body: &Body,
        types: &[Type],
        reversed_args: Vec<Item>,
    ) -> Result<Option<Vec<Item>>> {
        let flow = self.cursor.flow.clone();
        for ((&ty, item), &usage) in types.iter().zip(reversed_args.into_iter().rev()).zip(&flow.arguments) {
            self.bind_argument(ty, item, usage)?;
        }
        self.create_locals(body)?;
        self.import_blocks()?;
        let mut exit = std::mem::take(&mut self.cursor.exit);
        Ok(self.enter(&mut exit, false)?.then(|| std::mem::take(&mut self.cursor.stack)))
    }

    /// `ret`
    pub fn return_from_method(&mut self) -> Result<()> {
        let ret = self.cursor.method.signature()?.ret;
        let result = match ret.storage {
            Storage::Void => None,
            _ => Some(match self.pop_raw()? {
                deferred @ Item::Deferred(Deferred::Box(..) | Deferred::TypeOf(_))
                    if ret.is_reference() && self.cursor.depth > 0 && !self.cursor.is_guarded =>
                {
                    deferred
                }
                item => {
                    let item = self.materialize(item)?;
                    let item = self.reinterpret(item, ret.storage);
                    self.conform(item, ret)?
                }
            }),
        };
        if !self.cursor.stack.is_empty() {
            return Err(invalid("values are left on the stack"));
        }
        self.reachable = false;
        if self.cursor.depth == 0 {
            return self.return_from_root(result);
        }
        self.cursor.exit.wait(self.ir.block, result.into_iter().collect());
        Ok(())
    }
}
