//! Which shape each method is compiled at, and why not at a more general one.
//!
//! A method is first tried at its most general shape. The importer refuses a shape whose code has to know the
//! value type in one of its holes, and the method is then tried with that type kept. A refusal is never taken
//! back, so each shape is imported in vain at most once.

use smallvec::SmallVec;

use super::{Contexts, Owner};
use crate::loader::{Method, MethodDef, Result};

/// Why code has to know which value type it is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Need {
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
    /// Why the more general shapes do not serve.
    pub refusals: SmallVec<[Refusal; 2]>,
}

impl Contexts {
    /// The most general shape of `method` that has not been refused so far.
    pub fn plan(&self, method: Method) -> Result<Plan> {
        let mut refusals = SmallVec::<[Refusal; 2]>::new();
        loop {
            let shape =
                self.policy.code_of(method, |at| refusals.iter().any(|refusal| refusal.hole == at))?;
            match shape.and_then(|shape| self.refusal(shape)) {
                Some(refusal) => refusals.push(refusal),
                None => {
                    let code = shape.or((!method.has_holes()).then_some(method));
                    return Ok(Plan { code, refusals });
                }
            }
        }
    }

    /// A shape whose entry serves every instantiation of `method`, which has holes and finds its context in
    /// `this`. If that shape is refused later, its entry passes each call on to the exact method's.
    pub fn common_entry(&self, method: Method) -> Result<Option<Method>> {
        let knows_values = Owner::of(method).first_value_hole().is_none();
        let shape = self.policy.code_of(method, |_| knows_values)?;
        Ok(shape.filter(|&shape| self.refusal(shape).is_none()))
    }

    pub fn refuse(&self, shape: Method, refusal: Refusal) {
        self.refusals.lock().entry(shape).or_insert(refusal);
    }

    fn refusal(&self, shape: Method) -> Option<Refusal> {
        Owner::of(shape).first_value_hole()?;
        self.refusals.lock().get(&shape).copied()
    }
}
