//! One compilation of a method that has not been called. The program sees nothing of it but the size of its literals.

use std::cell::RefCell;
use std::sync::atomic::Ordering::Relaxed;

use crate::abi::{Entry, HelperFn};
use crate::jit::{FinalValue, Host, Native, NativeCode, Probes, Prototype, Service, Stub};
use crate::loader::{Field, LoadError, Method, MethodDef, Result, Signature, Type, Types};
use crate::sharing::SlotKey;
use crate::vm::{Thread, Vm};

/// Each string literal, with the address that it was given.
type Literals = Vec<(Box<[u16]>, usize)>;

/// Code that waits for its first call.
pub struct Prepared {
    code: &'static NativeCode,
    literals: Literals,
}

impl Prepared {
    /// `None` if the shape has been refused.
    pub fn compile(thread: &Thread, shape: Method) -> Result<Option<Self>> {
        let host = Trial { thread, literals: RefCell::default() };
        let code = thread.vm.bodies.run_compiler(thread, |compiler| compiler.compile(&host, shape, true))?;
        Ok(code.map(|code| Self { code, literals: host.literals.into_inner() }))
    }

    /// Interns its literals, as compiling it now would. `None` if the program has interned one of them by itself.
    pub fn adopt(self, vm: &Vm) -> Option<&'static NativeCode> {
        self.literals.iter().all(|(text, address)| vm.strings.confirm(text, *address)).then_some(self.code)
    }
}

/// The most bytes of the heap that may go to the literals of code that has yet to be called.
const MOST_TEXT: usize = 4 << 20;

/// Answers as the thread does, but interns nothing.
struct Trial<'t> {
    thread: &'t Thread,
    literals: RefCell<Literals>,
}

impl Host for Trial<'_> {
    fn string(&self, text: &[u16], _: &MethodDef) -> Result<usize> {
        let (thread, heap) = (self.thread, &self.thread.vm.heap);
        let room = heap.limit().map_or(MOST_TEXT, |limit| MOST_TEXT.min(limit / 64));
        let size = size_of_val(text) + 32;
        if heap.is_in_region() || thread.vm.ahead.proposed.fetch_add(size, Relaxed) + size > room {
            return Err(LoadError::out_of_memory());
        }
        let address =
            thread.mutator.resumed(|| thread.vm.strings.propose(thread, text).map(|it| it.address()))?;
        self.literals.borrow_mut().push((text.into(), address));
        Ok(address)
    }

    fn constant(&self, key: SlotKey) -> Result<usize> {
        self.thread.constant(key)
    }

    fn final_value(&self, field: Field) -> Option<FinalValue> {
        self.thread.final_value(field)
    }

    fn classes_in_use(&self, target: Type, limit: usize) -> Types {
        self.thread.classes_in_use(target, limit)
    }

    fn probes(&self, def: &'static MethodDef) -> Option<&'static Probes> {
        self.thread.probes(def)
    }

    fn service(&self, service: Service) -> HelperFn {
        self.thread.service(service)
    }

    fn native(&self, method: Method) -> Result<Native> {
        self.thread.native(method)
    }

    fn unmanaged_call(&self, caller: Method, signature: &Signature) -> Result<Native> {
        self.thread.unmanaged_call(caller, signature)
    }

    fn stub(&self, stub: Stub, prototype: Prototype) -> &'static Entry {
        self.thread.stub(stub, prototype)
    }
}
