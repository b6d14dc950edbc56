//! Arguments, and the bag of locals.
//!
//! A local is taken by type. It goes back when the instruction that took it as a temporary is complete, or when
//! its scope ends. A variable is one use of a local, so a stale one is told from its successor.

use hashbrown::HashMap;

use super::{Code, Item};
use crate::api::link::Step;
use crate::emit::{invalid, require};
use crate::loader::{Storage, Type};
use crate::metadata::cil::OpCode::{self, *};

/// CIL numbers locals in 16 bits.
const MAX_LOCALS: usize = 0xfffe;

#[derive(Default)]
pub struct Bag {
    types: Vec<Type>,
    free: HashMap<Type, Vec<u16>>,
    /// The local of each variable that has been declared, while it is in scope.
    variables: Vec<Option<u16>>,
    /// The variables that are in scope, oldest first.
    live: Vec<usize>,
    /// For each open scope, how many of those are older.
    scopes: Vec<usize>,
}

/// Values that have been moved from the top of the stack to temporaries, topmost first.
pub(super) struct Spilled(Vec<(Item, u16)>);

impl Bag {
    pub fn types(&self) -> impl ExactSizeIterator<Item = Type> {
        self.types.iter().copied()
    }

    /// A local that is no one else's, now or earlier.
    pub(super) fn fresh(&mut self, ty: Type) -> Step<u16> {
        require!(self.types.len() < MAX_LOCALS, "a method has at most {MAX_LOCALS} locals");
        self.types.push(ty);
        Ok(self.types.len() as u16 - 1)
    }

    pub(super) fn take(&mut self, ty: Type) -> Step<u16> {
        self.free.get_mut(&ty).and_then(Vec::pop).map_or_else(|| self.fresh(ty), Ok)
    }

    pub(super) fn give_back(&mut self, local: u16) {
        self.free.entry(self.types[usize::from(local)]).or_default().push(local);
    }

    pub fn begin_scope(&mut self) {
        self.scopes.push(self.live.len());
    }

    pub fn end_scope(&mut self) -> Step<()> {
        let older = self.scopes.pop().ok_or_else(|| invalid("no scope is open"))?;
        for variable in self.live.split_off(older) {
            if let Some(local) = self.variables[variable].take() {
                self.give_back(local);
            }
        }
        Ok(())
    }

    fn declare(&mut self, ty: Type) -> Step<(usize, u16)> {
        let (variable, local) = (self.variables.len(), self.take(ty)?);
        self.variables.push(Some(local));
        self.live.push(variable);
        Ok((variable, local))
    }

    fn find(&self, variable: usize) -> Step<(u16, Type)> {
        let local = self.variables.get(variable).copied().flatten();
        let local = local.ok_or_else(|| invalid("the local's scope has ended"))?;
        Ok((local, self.types[usize::from(local)]))
    }
}

impl Code {
    /// A new variable that holds zero.
    pub fn declare_local(&mut self, ty: Type) -> Step<usize> {
        require!(!matches!(ty.storage, Storage::Void | Storage::ByRef), "no local holds a '{ty}'");
        let (variable, local) = self.bag.declare(ty)?;
        self.clear(local, ty)?;
        Ok(variable)
    }

    /// A new variable that holds the value on top of the stack.
    pub fn bind_local(&mut self) -> Step<usize> {
        let item = self.pop()?;
        require!(item.pointee().is_none(), "no local holds a {item}");
        let (variable, local) = self.bag.declare(self.type_of(item))?;
        self.out.variable(Stloc, local);
        Ok(variable)
    }

    pub fn default_value(&mut self, ty: Type) -> Step<()> {
        require!(!matches!(ty.storage, Storage::Void | Storage::ByRef), "'{ty}' has no default value");
        let local = self.bag.take(ty)?;
        self.clear(local, ty)?;
        self.out.variable(Ldloc, local);
        self.bag.give_back(local);
        self.push(ty)
    }

    fn clear(&mut self, local: u16, ty: Type) -> Step<()> {
        self.out.variable(Ldloca, local);
        self.emit_type(Initobj, ty)
    }

    /// `ldloc`, `stloc` or `ldloca`.
    pub fn access_local(&mut self, opcode: OpCode, variable: usize) -> Step<()> {
        let (local, ty) = self.bag.find(variable)?;
        self.access_variable(opcode, local, ty)
    }

    /// `ldarg`, `starg` or `ldarga`.
    pub fn access_argument(&mut self, opcode: OpCode, index: usize) -> Step<()> {
        let count = self.arguments.len();
        require!(index < count, "there is no argument {index}: the method has {count}");
        let ty = self.arguments[index];
        require!(opcode == Ldarg || ty.storage != Storage::ByRef, "argument {index} is itself an address");
        self.access_variable(opcode, index as u16, ty)
    }

    fn access_variable(&mut self, opcode: OpCode, index: u16, ty: Type) -> Step<()> {
        self.out.variable(opcode, index);
        match opcode {
            Ldloc | Ldarg => self.push(ty),
            Ldloca | Ldarga => self.push(ty.by_ref()?),
            _ => self.pop_as(ty, "the value").map(drop),
        }
    }

    /// Emits the stores that take `items`, topmost last, off the stack.
    pub(super) fn spill(&mut self, items: &[Item]) -> Step<Spilled> {
        let mut spilled = Vec::new();
        for &item in items.iter().rev() {
            let local = self.bag.take(self.type_of(item))?;
            self.out.variable(Stloc, local);
            spilled.push((item, local));
        }
        Ok(Spilled(spilled))
    }

    /// Emits the loads that put the values back. `then` may convert each, by its position among them.
    pub(super) fn reload(
        &mut self,
        spilled: Spilled,
        then: impl Fn(&mut Self, usize, Item) -> Step<()>,
    ) -> Step<()> {
        for (position, (item, local)) in spilled.0.into_iter().rev().enumerate() {
            self.out.variable(Ldloc, local);
            self.bag.give_back(local);
            then(self, position, item)?;
        }
        Ok(())
    }
}
