//! Walks the dominator tree with each variable's current value, and replaces the loads of it.
//!
//! A variable holds what a load of its piece would give: a store to a narrow piece truncates.

use super::layout::{Layout, Variable, slot_of};
use super::placement::{Home, Placement};
use crate::ir::fold::Folded;
use crate::ir::opt::support::{Graph, Substitution, reopen, successors};
use crate::ir::{Alias, BlockId, Builder, Conversion, Mem, Op, Value};

pub fn run(
    builder: &mut Builder,
    graph: &Graph,
    layout: &Layout,
    variables: &[Variable],
    placement: &Placement,
) {
    let mut renamer = Renamer {
        substitution: Substitution::for_all_of(&builder.function),
        current: vec![None; variables.len()],
        undo: Vec::with_capacity(layout.accesses.len()),
        builder,
        layout,
        variables,
        placement,
    };
    let mut scopes: Vec<(BlockId, usize)> = Vec::new();
    let mut old = Vec::new();
    for &block in graph.dominators.preorder() {
        while let Some((_, height)) = scopes.pop_if(|scope| !graph.dominators.dominates(scope.0, block)) {
            for (variable, value) in renamer.undo.drain(height..).rev() {
                renamer.current[variable as usize] = value;
            }
        }
        scopes.push((block, renamer.undo.len()));
        reopen(renamer.builder, block, &mut old);
        renamer.block(block, &old);
    }
    renamer.substitution.update_phis(&mut renamer.builder.function, &graph.cfg);
}

struct Renamer<'a> {
    builder: &'a mut Builder,
    layout: &'a Layout,
    variables: &'a [Variable],
    placement: &'a Placement,
    substitution: Substitution,
    current: Vec<Option<Value>>,
    undo: Vec<(u32, Option<Value>)>,
}

impl Renamer<'_> {
    fn block(&mut self, block: BlockId, insts: &[Value]) {
        for index in self.placement.reloads.get(block.index()) {
            let variable = self.variables[index as usize];
            let value = self.builder.load(variable.piece.mem, variable.address(), Alias::Any);
            self.set(index as usize, value);
        }
        for &value in insts {
            if self.rewrite(value) {
                self.builder.function[block].insts.push(value);
            }
        }
        self.builder.function[block].terminator.visit_values_mut(|operand| self.substitution.update(operand));
        for target in successors(&self.builder.function, block) {
            for index in 0.. {
                let Some(&phi) = self.builder.function[target].insts.get(index) else { break };
                let Some(variable) = self.placement.variable_of(phi) else { break };
                let input = self.get(variable);
                if let Op::Phi(inputs) = &mut self.builder.function[phi].op {
                    inputs.push((block, input));
                }
            }
        }
    }

    /// Returns whether the instruction stays.
    fn rewrite(&mut self, value: Value) -> bool {
        if let Some(variable) = self.placement.variable_of(value) {
            self.set(variable, value);
            return true;
        }
        let inst = &mut self.builder.function[value];
        inst.op.visit_values_mut(|operand| self.substitution.update(operand));
        let Some(variables) = self.layout.variables_of(&inst.op) else {
            return self.fold_slot_pointers(value);
        };
        let first = variables.start;
        match inst.op {
            Op::Load(..) | Op::Store(..) if self.placement.homes[first] == Home::Frame => true,
            Op::Load(mem, ..) => {
                let (held, held_as) = (self.get(first), self.variables[first].piece.mem);
                let loaded = if mem == held_as { held } else { self.builder.reinterpret(held, mem) };
                self.substitution.replace(value, loaded);
                false
            }
            Op::Store(_, _, stored, _) => {
                let held = self.builder.reinterpret(stored, self.variables[first].piece.mem);
                self.set(first, held);
                self.placement.homes[first] != Home::Values
            }
            _ => {
                for variable in variables {
                    self.clear(variable);
                }
                false
            }
        }
    }

    /// Folds an instruction that now has a slot's address as an operand, which may free that slot.
    fn fold_slot_pointers(&mut self, value: Value) -> bool {
        let function = &mut self.builder.function;
        let mut found = false;
        function[value].op.visit_values(|&operand| {
            found |= matches!(&function[operand].op, Op::AddressOf(address) if slot_of(address).is_some());
        });
        if !found {
            return true;
        }
        match self.builder.refold(value) {
            Folded::Kept => return true,
            Folded::Value(equal) => self.substitution.replace(value, equal),
            Folded::Gone => {}
        }
        false
    }

    fn clear(&mut self, index: usize) {
        let variable = self.variables[index];
        let zero = self.builder.int(variable.piece.mem.ty(), 0);
        if self.placement.homes[index] != Home::Values {
            self.builder.store(variable.piece.mem, variable.address(), zero, Alias::Any);
        }
        self.set(index, zero);
    }

    fn get(&mut self, variable: usize) -> Value {
        self.current[variable].unwrap_or_else(|| self.builder.int(self.variables[variable].piece.mem.ty(), 0))
    }

    fn set(&mut self, variable: usize, value: Value) {
        self.undo.push((variable as u32, self.current[variable].replace(value)));
    }
}

impl Builder {
    /// What a load of this kind gives after a store of `value` to the same bytes.
    pub(in crate::ir::opt) fn reinterpret(&mut self, value: Value, mem: Mem) -> Value {
        if mem.size() < 4 {
            self.convert(Conversion::Narrow(mem), value, mem.ty())
        } else if self.ty(value) != mem.ty() {
            self.convert(Conversion::Bitcast, value, mem.ty())
        } else {
            value
        }
    }
}
