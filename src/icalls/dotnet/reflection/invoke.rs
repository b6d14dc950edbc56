//! Invoking a method. The library has checked the target, and has converted each argument.

use smallvec::SmallVec;

use crate::icalls::binding::{Class, bindings};
use crate::icalls::common::pointer::Pointer;
use crate::icalls::common::reflection::error::{Result, raise};
use crate::icalls::common::reflection::invoke::{Arguments, construct, dispatch, finish_call};
use crate::icalls::dotnet::arguments::{Bool, OnStack};
use crate::loader::{Method, Storage, dotnet};
use crate::vm::{ByRef, Fault, Object, Thread};

pub const BINDINGS: &[Class] = bindings! {
    "QCall" {
        "RuntimeMethodHandle_InvokeMethod" => invoke,
    }
};

/// A pointer to a variable for each argument. One that is passed by reference is that variable.
#[derive(Clone, Copy)]
struct Variables(Option<Pointer>);

impl Variables {
    /// Where the pointer for an argument is.
    fn slot(self, thread: &Thread, index: usize) -> Result<Pointer> {
        Ok(self.0.ok_or_else(|| thread.fault(Fault::NullReference))?.plus(index * size_of::<usize>()))
    }
}

impl<'t> Arguments<'t> for Variables {
    fn pass(
        self,
        thread: &'t Thread,
        method: Method,
        this: Option<ByRef<'t, ()>>,
    ) -> Result<Option<Object<'t>>> {
        let mut receiver = this.map_or(0, ByRef::address);
        let mut list = SmallVec::new();
        if this.is_some() {
            list.push((&raw mut receiver).expose_provenance());
        }
        for (index, param) in method.signature()?.params.iter().enumerate() {
            let slot = self.slot(thread, index)?;
            list.push(if param.storage == Storage::ByRef { slot.address() } else { slot.get() });
        }
        // SAFETY: the library has made a variable of the right type for each argument, and keeps them alive.
        let result = unsafe { finish_call(thread, method, &mut list) };
        std::hint::black_box(this);
        result
    }

    fn integer(self, thread: &Thread, index: usize) -> Result<i32> {
        Ok(self.slot(thread, index)?.target().map_or(0, Pointer::get))
    }
}

fn invoke<'t>(
    thread: &'t Thread,
    target: OnStack<'t>,
    arguments: Option<Pointer>,
    signature: OnStack<'t>,
    Bool(constructs): Bool,
    result: OnStack<'t>,
) -> Result<()> {
    let method: Option<Method> = signature.object(thread)?.get(thread, dotnet::Signature::_pMethod)?;
    let method = method.ok_or_else(|| thread.fault(Fault::NullReference))?;
    if method.def.is_static() && method.def.is_abstract() {
        return Err(raise(Fault::BadImageFormat, format!("'{method}' is abstract, and has no code.")));
    }
    let value = if constructs {
        construct(thread, method, Variables(arguments))?
    } else {
        dispatch(thread, method, target.get(), Variables(arguments))?
    };
    result.set(thread, value);
    Ok(())
}
