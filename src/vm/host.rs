//! The virtual machine's answers to the compiler. The thread is not running meanwhile, except where it uses the heap.

use std::sync::atomic::Ordering::Acquire;

use super::{ByRef, Object, Thread, services, slots};
use crate::abi::{Entry, HelperFn};
use crate::ir::Mem;
use crate::jit::{FinalValue, Host, Native, Probes, Prototype, Service, Stub, mem_of};
use crate::loader::{Field, Method, MethodDef, Result, Signature, StaticPlace, Type, Types};
use crate::sharing::SlotKey;

impl Host for Thread {
    fn constant(&self, key: SlotKey) -> Result<usize> {
        self.mutator.resumed(|| slots::value_of(self, key))
    }

    fn string(&self, text: &[u16], user: &MethodDef) -> Result<usize> {
        self.mutator.resumed(|| {
            let string = match user.unit {
                Some(unit) => self.vm.units.literal(self, unit, text)?,
                None => self.vm.strings.literal(self, text)?,
            };
            Ok(string.address())
        })
    }

    fn final_value(&self, field: Field) -> Option<FinalValue> {
        if self.vm.loader.editing().reloads && !field.def.owner.assembly.is_library {
            // A later build may assign it.
            return None;
        }
        self.mutator.resumed(|| read_static(self, field))
    }

    fn classes_in_use(&self, target: Type, limit: usize) -> Types {
        self.vm.vtables.census.subtypes(target, limit)
    }

    fn probes(&self, def: &'static MethodDef) -> Option<&'static Probes> {
        self.vm.debugging.probes_of(self.vm, def)
    }

    fn service(&self, service: Service) -> HelperFn {
        services::service(service)
    }

    fn native(&self, method: Method) -> Result<Native> {
        self.vm.natives.find(self.vm, method)
    }

    fn unmanaged_call(&self, caller: Method, signature: &Signature) -> Result<Native> {
        self.vm.natives.unmanaged_call(self.vm, caller, signature)
    }

    fn stub(&self, stub: Stub, prototype: Prototype) -> &'static Entry {
        self.vm.stub(stub, prototype)
    }
}

fn read_static(thread: &Thread, field: Field) -> Option<FinalValue> {
    let StaticPlace::Shared(offset) = field.static_place().ok()? else { return None };
    let mem = mem_of(field.ty().ok()?.storage)?;
    if !thread.vm.vtable(field.owner).ok()?.initialized.load(Acquire) {
        return None;
    }
    let address = thread.vm.statics.base(thread, field.owner).ok()? + offset as usize;
    if mem != Mem::Ref {
        let mut bytes = [0; 8];
        // SAFETY: the field is there, and is that large.
        unsafe { bytes.as_mut_ptr().copy_from(address as *const u8, mem.size() as usize) };
        return Some(FinalValue::Bits(u64::from_le_bytes(bytes)));
    }
    // SAFETY: the field is there, and is a reference.
    let object = unsafe { ByRef::<Option<Object>>::new(address) }.get()?;
    thread.make_immortal(object);
    Some(FinalValue::Object(object.address(), object.ty()))
}
