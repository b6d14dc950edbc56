//! Code that has to know its value types. The importer gives up on such a shape, and says why.

use crate::ir::{Call, Callee, Terminator};
use crate::jit::import::{Deferred, Imported, Importer, Item, invalid};
use crate::loader::{Result, Type};
use crate::sharing::{Need, Owner, Refusal, SlotKey};

impl Importer<'_> {
    /// Refuses the shape if `ty` is a hole for a value type.
    pub fn require_exact(&mut self, ty: Type, need: Need) -> Result<()> {
        self.refuse(ty.first_value_hole().filter(|_| ty.is_value_hole()), need)
    }

    /// Refuses the shape if the top of the stack is a box that exact code would cast without making it.
    pub fn require_exact_box(&mut self, target: Type) -> Result<()> {
        let Some(&Item::Deferred(Deferred::Box(boxed, _))) = self.cursor.stack.last() else { return Ok(()) };
        self.require_exact(boxed, Need::Cast)?;
        self.require_exact(target, Need::Cast)
    }

    /// Refuses the shape if it has any hole for a value type.
    pub fn require_exact_values(&mut self, need: Need) -> Result<()> {
        self.refuse(Owner::of(self.root.method).first_value_hole(), need)
    }

    /// The error only ends the import. It is the refusal that is passed on.
    fn refuse(&mut self, hole: Option<u32>, need: Need) -> Result<()> {
        let Some(hole) = hole else { return Ok(()) };
        let refusal = self.refusal.get().unwrap_or(Refusal { hole, need, within: self.cursor.method.def });
        self.refusal.set(Some(refusal));
        Err(invalid("the code depends on a value type"))
    }

    /// Makes the root, a shape that was refused, pass each call on to the instantiation of its `this`.
    pub fn import_forwarder(mut self) -> Result<Imported> {
        self.open_function();
        let callee = Callee::Entry(self.handle(SlotKey::Entry(self.root.method))?);
        let signature = self.ir.function.signature.clone();
        let args = (0..signature.params.len()).map(|index| self.ir.param(index)).collect();
        let (call, site) = (Call { callee, args, results: signature.results }, self.ir.site);
        self.ir.terminate(Terminator::TailCall(Box::new(call), site));
        self.finish()
    }
}
