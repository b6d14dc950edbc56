//! What the compiler makes of a method, for reports. It takes the steps of a compilation with
//! optimisation, whether or not the method is hot, and installs nothing.

use super::import::{self, Goal, Imported};
use super::{Compiler, Host};
use crate::arch;
use crate::ir::{self, Cfg, Function, Level, Op, Value};
use crate::loader::{LoadError, Method, Result};
use crate::sharing::{Heat, Owner, Plan, Refusal, Slot, SlotKey};

/// A method as optimised IR.
pub struct Inspection {
    /// The shape that it is compiled at, or the method itself.
    pub shape: Method,
    /// Why it has no more general shape.
    pub refusals: Vec<Refusal>,
    pub function: Function,
    /// The first of its own instructions that has become a throw: its offset, and why.
    pub failure: Option<(u32, &'static LoadError)>,
    keys: Vec<SlotKey>,
}

impl Inspection {
    /// The lookups that optimisation has left. Their slots mean something once the code has been assembled.
    pub fn lookups(&self) -> Vec<(Value, SlotKey, Slot)> {
        let cfg = Cfg::new(&self.function);
        let values = cfg.order().iter().flat_map(|&block| &self.function[block].insts);
        let lookup = |&value: &Value| match self.function[value].op {
            Op::Lookup(lookup) => Some((value, self.keys[lookup.key.index()], Slot(lookup.slot))),
            _ => None,
        };
        values.filter_map(lookup).collect()
    }
}

impl Compiler {
    /// Imports an exact method at the shape that it runs when it is hot.
    pub fn inspect(&self, host: &dyn Host, method: Method) -> Result<Inspection> {
        loop {
            let plan = self.contexts.plan(method, Heat::Hot)?;
            let shape = plan.code.ok_or_else(|| LoadError::invalid_program("a shape has no code"))?;
            if let Some(inspection) = self.inspect_shape(host, shape)? {
                return Ok(Inspection { refusals: plan.refusals.into_vec(), ..inspection });
            }
        }
    }

    /// The plan of an exact method that is hot, once the importer has accepted its shape.
    pub fn settle(&self, host: &dyn Host, method: Method) -> Result<Plan> {
        loop {
            let plan = self.contexts.plan(method, Heat::Hot)?;
            match plan.code.filter(|&shape| Owner::of(shape).first_value_hole().is_some()) {
                Some(shape) if import::import(self, host, shape, Goal::Optimized(Heat::Hot))?.is_none() => {}
                _ => return Ok(plan),
            }
        }
    }

    /// The size of the code, quick or optimised, that an exact method would have for itself alone.
    pub fn unshared_size(&self, host: &dyn Host, method: Method, may_be_quick: bool) -> Option<usize> {
        let Imported { mut function, is_quick, .. } =
            import::import(self, host, method, self.goal(may_be_quick)).ok()??;
        ir::optimize(&mut function, if is_quick { Level::None } else { self.options.level });
        Some(self.generate(function, is_quick).ok()?.code.len())
    }

    /// Fails if there can be no machine code for it. No lookup gets a slot.
    pub fn try_generating(&self, inspection: Inspection) -> Result<()> {
        self.generate(inspection.function, false).map(drop)
    }

    /// Gives the lookups their slots, and generates the machine code.
    pub fn assemble_inspected(&self, inspection: &mut Inspection) -> Result<arch::Compiled> {
        let Inspection { shape, function, keys, .. } = inspection;
        if shape.has_holes() {
            self.assign_slots(*shape, function, keys, false)?;
        }
        self.generate(function.clone(), false)
    }

    fn inspect_shape(&self, host: &dyn Host, shape: Method) -> Result<Option<Inspection>> {
        Ok(import::import(self, host, shape, Goal::Optimized(Heat::Hot))?.map(
            |Imported { mut function, keys, failure, .. }| {
                ir::optimize(&mut function, self.options.level);
                Inspection { shape, refusals: Vec::new(), function, failure, keys }
            },
        ))
    }
}
