//! Which shape each method is compiled at, and why not at a more general one.
//!
//! A method is first tried at its most general shape. The importer refuses a shape whose code has to know more about
//! the type in one of its holes, and the method is then tried with the next [`Detail`] there. A refusal is never
//! taken back, so each shape is imported in vain at most once for each [`Heat`].

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::{Contexts, Detail, Owner};
use crate::loader::{Method, MethodDef, Result};

/// What a shape is chosen for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Heat {
    /// Few bodies. Layouts, and the methods of value types, may come from the context.
    Cold,
    /// Speed. Every layout is known, and so is a value type whose methods are called.
    Hot,
}

/// Why code has to know more about a type argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Need {
    /// It handles a value of the type, or does something else that differs between references and values.
    Layout,
    /// It calls a method of the type, which exact code calls directly or inlines.
    Call,
    /// It compares the type with another, which exact code folds.
    Comparison,
    /// It boxes a value only to cast it, which exact code does without the box.
    Cast,
    /// It passes a value to unmanaged code, whose convention looks at the fields.
    UnmanagedCall,
    /// It meets an error, which has to name the real type.
    Error,
}

/// The importer's reason for not compiling a shape.
#[derive(Clone, Copy)]
pub struct Refusal {
    /// The position of the type argument that has to be known.
    pub hole: u32,
    pub need: Need,
    /// The method in whose CIL the need arose: the shape's own, or one that it inlines.
    pub within: &'static MethodDef,
    /// The offset there of the instruction that has the need, if one has.
    pub offset: Option<u32>,
}

/// What a method's entry is to run.
pub struct Plan {
    /// The shape, or the method itself. `None` if the method is a shape that has been refused.
    pub code: Option<Method>,
    /// Why a value type is kept.
    pub refusals: SmallVec<[Refusal; 2]>,
    /// Why cold code knows a layout.
    pub splits: SmallVec<[Refusal; 2]>,
}

/// The shapes that have been refused.
#[derive(Default)]
pub(super) struct Refusals(HashMap<(Method, Heat), Refusal>);

impl Refusals {
    /// What cold code cannot do without, hot code cannot either.
    fn get(&self, shape: Method, heat: Heat) -> Option<Refusal> {
        match self.0.get(&(shape, Heat::Cold)) {
            None if heat == Heat::Hot => self.0.get(&(shape, Heat::Hot)).copied(),
            cold => cold.copied(),
        }
    }

    pub(super) fn forget_dead_methods(&mut self) {
        self.0.retain(|(shape, _), _| !shape.def.is_dead());
    }
}

impl Contexts {
    /// The most general shape of `method` that has not been refused to code of this heat.
    pub fn plan(&self, method: Method, heat: Heat) -> Result<Plan> {
        let mut plan = Plan { code: None, refusals: SmallVec::new(), splits: SmallVec::new() };
        loop {
            let is_among = |refusals: &[Refusal], at: u32| refusals.iter().any(|refusal| refusal.hole == at);
            let detail = |at| match heat {
                _ if is_among(&plan.refusals, at) => Detail::Value,
                Heat::Cold if !is_among(&plan.splits, at) => Detail::Nothing,
                _ => Detail::Layout,
            };
            let shape = self.policy.code_of(method, detail)?;
            match shape.and_then(|shape| self.refusal(shape, heat)) {
                Some(refusal) if detail(refusal.hole) == Detail::Nothing => plan.splits.push(refusal),
                Some(refusal) => plan.refusals.push(refusal),
                None => return Ok(Plan { code: shape.or((!method.has_holes()).then_some(method)), ..plan }),
            }
        }
    }

    /// A shape whose entry serves every instantiation of `method`, which has holes and finds its context in
    /// `this`. If that shape is refused later, its entry passes each call on to the exact method's.
    pub fn common_entry(&self, method: Method) -> Result<Option<Method>> {
        let owner = Owner::of(method);
        let knows_values = owner.first_value_hole().is_none() && !method.has_any_holes();
        let detail = |at: u32| match owner.args().nth(at as usize) {
            Some(arg) if arg.lacks_value_layout() => Detail::Nothing,
            _ if knows_values => Detail::Value,
            _ => Detail::Layout,
        };
        let shape = self.policy.code_of(method, detail)?;
        Ok(shape.filter(|&shape| self.refusal(shape, Heat::Hot).is_none()))
    }

    pub fn refuse(&self, shape: Method, heat: Heat, refusal: Refusal) {
        self.refusals.lock().0.entry((shape, heat)).or_insert(refusal);
    }

    fn refusal(&self, shape: Method, heat: Heat) -> Option<Refusal> {
        Owner::of(shape).vaguest_hole()?;
        self.refusals.lock().get(shape, heat)
    }
}
