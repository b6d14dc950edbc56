//! Plain C functions as internal calls and delegates. They get each argument as C has it.

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::ptr::null_mut;
use std::sync::Arc;

use hashbrown::HashMap;
use parking_lot::Mutex;
use smallvec::SmallVec;

use super::callbacks::{HostData, rgctx_release};
use super::functions::{handle_of, rgctx_pointer};
use super::handles::{rgctx_method, rgctx_object, rgctx_type};
use super::pointers::{Fault, give, required};
use super::signature::{Passing, Signature, rgctx_signature};
use super::status::{OK, callback_failure, guard, rgctx_status};
use super::value::{Dynamic, rgctx_value, rgctx_value_clear};
use crate::Object;
use crate::api::callback::{Closure, Incoming};
use crate::api::convert::{Load, Span, Store, Variable};
use crate::api::link::{Call, Step};
use crate::api::types::delegate_invoke;
use crate::arch::CSignature;

/// The code that makes each kind of call, by its bytes.
#[derive(Default)]
struct CallStubs(Mutex<HashMap<Vec<u8>, usize>>);

fn install(call: Call<'_>, code: Vec<u8>) -> Step<usize> {
    let mut stubs = call.thread.vm.state::<CallStubs>().0.lock();
    let stub = stubs.get(&code).copied().map_or_else(|| call.thread.vm.compiler.install(&code), Ok)?;
    stubs.insert(code, stub);
    Ok(stub)
}

struct HostFunction {
    address: usize,
    data: HostData,
    signature: Signature,
    c_signature: CSignature,
    /// Whether C has every value just as managed code does.
    is_direct: bool,
}

/// An argument that has been made for C, which reads it at the start.
#[repr(C)]
struct Made {
    words: MaybeUninit<rgctx_value>,
    owned: Owned,
}

enum Owned {
    Nothing,
    Value,
    Data {
        _data: Arc<HostData>,
    },
    /// The handle that was lent, and the variable in which C may leave another.
    Object(*mut rgctx_object, *mut rgctx_object),
}

impl Made {
    fn new<T>(argument: T, owned: Owned) -> Self {
        const { assert!(size_of::<T>() <= size_of::<rgctx_value>()) };
        let mut words = MaybeUninit::<rgctx_value>::uninit();
        // SAFETY: there is room for it.
        unsafe { words.as_mut_ptr().cast::<T>().write_unaligned(argument) };
        Self { words, owned }
    }

    fn has(&self, handle: *mut rgctx_object) -> bool {
        matches!(self.owned, Owned::Object(lent, current) if handle == lent || handle == current)
    }

    /// # Safety
    /// The passing suits the variable.
    unsafe fn of(call: Call<'_>, passing: &Passing, variable: Variable<'_>) -> Step<Self> {
        Ok(match passing {
            Passing::Span(_) => {
                // SAFETY: the caller's promise.
                let Span { start, length } = unsafe { Span::read(variable) };
                Self::new([start, length], Owned::Nothing)
            }
            Passing::Object | Passing::ObjectPointer => {
                let handle = handle_of(Option::load(call, variable.target()?)?);
                Self::new(handle, Owned::Object(handle, handle))
            }
            Passing::Value => {
                Self::new(rgctx_value::from(Dynamic::load(call, variable.target()?)?), Owned::Value)
            }
            Passing::Data => match Option::<Arc<HostData>>::load(call, variable)? {
                Some(data) => Self::new(data.pointer(), Owned::Data { _data: data }),
                None => Self::new(0usize, Owned::Nothing),
            },
            Passing::Void | Passing::Plain(_) | Passing::Pointer(_) => Self::new((), Owned::Nothing),
        })
    }
}

impl Drop for Made {
    fn drop(&mut self) {
        // SAFETY: the library made the value and the lent handle, and C has handed over any other.
        unsafe {
            match self.owned {
                Owned::Value => rgctx_value_clear(Some(self.words.assume_init_mut())),
                Owned::Object(lent, current) => {
                    drop((take(lent), take(if current == lent { null_mut() } else { current })))
                }
                Owned::Nothing | Owned::Data { .. } => {}
            }
        }
    }
}

/// # Safety
/// Unless it is null, the handle is the caller's to free.
unsafe fn take(handle: *mut rgctx_object) -> Option<Object> {
    // SAFETY: the caller's promise.
    (!handle.is_null()).then(|| unsafe { Box::from_raw(handle) }.0)
}

impl HostFunction {
    /// # Safety
    /// Any thread may call the function, with `data` and the types of the signature.
    unsafe fn new(
        signature: rgctx_signature,
        function: rgctx_pointer,
        data: HostData,
    ) -> Result<Self, Fault> {
        let signature = Signature::parse(signature.get()?)?;
        let is_same = |it: &Passing| matches!(it, Passing::Void | Passing::Plain(_) | Passing::Pointer(_));
        let is_direct = signature.parameters.iter().chain([&signature.result]).all(is_same);
        let (address, c_signature) = (required(function)? as usize, signature.of_function(true)?);
        Ok(Self { address, data, signature, c_signature, is_direct })
    }

    /// # Safety
    /// The signature has been checked against each method that the closure will be the body of.
    unsafe fn into_closure(self: Arc<Self>, call: Call<'_>) -> Step<Closure> {
        if let Some(code) = self.c_signature.listed_stub().filter(|_| self.is_direct) {
            let stub = install(call, code)?;
            // SAFETY: the caller's promise.
            return Ok(Closure::new(call, move |call, incoming| unsafe {
                self.call_listed(call, stub, incoming)
            }));
        }
        let stub = install(call, self.c_signature.call_stub())?;
        // SAFETY: as above.
        Ok(Closure::new(call, move |call, incoming| unsafe { self.convert_and_call(call, stub, incoming) }))
    }

    /// # Safety
    /// `stub` is the listed one of the signature, which suits the call and is direct.
    #[inline(always)]
    unsafe fn call_listed(&self, call: Call<'_>, stub: usize, incoming: &Incoming<'_>) -> Step<()> {
        let (list, result) = (incoming.list(), incoming.result().address());
        let status = call.thread.mutator.briefly_away(move || {
            let mut status = OK;
            let ends = [self.data.pointer().expose_provenance(), (&raw mut status).expose_provenance()];
            // SAFETY: the caller's promise, and that to `new`.
            unsafe { CSignature::call_listed(stub, self.address, list, ends, result) };
            status
        });
        if status == OK { Ok(()) } else { Err(callback_failure().into()) }
    }

    /// # Safety
    /// `stub` is that of the signature, and the arguments and the room for the result are as C has them.
    unsafe fn call(
        &self,
        call: Call<'_>,
        stub: usize,
        argument: impl Fn(usize) -> usize,
        result: usize,
    ) -> Step<()> {
        let (mut status, count) = (OK, self.signature.parameters.len());
        let ends = [self.data.pointer(), (&raw mut status).cast()];
        let address = |index: usize| match index.wrapping_sub(1) {
            usize::MAX => (&raw const ends[0]).expose_provenance(),
            own if own < count => argument(own),
            own if own == count => (&raw const ends[1]).expose_provenance(),
            _ => result,
        };
        // SAFETY: the caller's promise, and that to `new`.
        call.thread.mutator.blocking(|| unsafe { self.c_signature.call_at(stub, self.address, address) });
        if status == OK { Ok(()) } else { Err(callback_failure().into()) }
    }

    /// # Safety
    /// `stub` is that of the signature, which suits the call.
    unsafe fn convert_and_call(&self, call: Call<'_>, stub: usize, incoming: &Incoming<'_>) -> Step<()> {
        let (parameters, result) = (&self.signature.parameters, incoming.result());
        let mut made = SmallVec::<[Made; 4]>::new();
        // SAFETY: the caller's promise. What has been made does not move once C has its address.
        unsafe {
            for (index, passing) in parameters.iter().enumerate() {
                made.push(Made::of(call, passing, incoming.argument(index))?);
            }
            for (Made { words, owned }, passing) in made.iter_mut().zip(parameters) {
                if let (Owned::Object(_, current), Passing::ObjectPointer) = (owned, passing) {
                    words.as_mut_ptr().cast::<*mut *mut rgctx_object>().write_unaligned(current);
                }
            }
            let (start, mut returned) = (made.as_mut_ptr(), MaybeUninit::<rgctx_value>::zeroed());
            let argument = |index: usize| match parameters[index] {
                Passing::Plain(_) | Passing::Pointer(_) => incoming.argument(index).address(),
                _ => start.add(index).expose_provenance(),
            };
            let is_converted = matches!(self.signature.result, Passing::Object | Passing::Value);
            let place =
                if is_converted { returned.as_mut_ptr().expose_provenance() } else { result.address() };
            let mut outcome = self.call(call, stub, argument, place);
            // C may give back a handle that it was lent, or one handle twice. Each is freed once.
            for index in 0..made.len() {
                if let Owned::Object(lent, current) = made[index].owned
                    && current != lent
                    && made.iter().enumerate().any(|(other, it)| other != index && it.has(current))
                {
                    made[index].owned =
                        Owned::Object(lent, handle_of(current.as_ref().map(|it| it.0.clone())));
                }
            }
            match self.signature.result {
                Passing::Object => {
                    let handle = returned.as_ptr().cast::<*mut rgctx_object>().read();
                    let object = if made.iter().any(|it| it.has(handle)) {
                        handle.as_ref().map(|it| it.0.clone())
                    } else {
                        take(handle)
                    };
                    outcome = outcome.and_then(|()| object.store(call, result));
                }
                Passing::Value => {
                    outcome = outcome.and_then(|()| {
                        returned.assume_init_ref().read().map_err(Fault::into_error)?.store(call, result)
                    });
                }
                _ => {}
            }
            for (index, own) in made.iter().enumerate() {
                if let (Ok(()), &Owned::Object(lent, current)) = (&outcome, &own.owned)
                    && current != lent
                {
                    outcome =
                        current.as_ref().map(|it| &it.0).store(call, incoming.argument(index).target()?);
                }
            }
            call.discard(made);
            outcome
        }
    }
}

/// Makes a plain C function the body of an internal call, from the next call on. The signature is checked now.
///
/// The function takes `data` first, and after the method's parameters an `rgctx_status *`. To throw, it stores there what
/// `rgctx_fail`, `rgctx_throw` or a call that failed has returned. So "int32(int32)" is an
/// `int32_t (*)(void *, int32_t, rgctx_status *)`. In all else it is as an `rgctx_callback`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rgctx_method_bind_function(
    method: Option<&rgctx_method>,
    signature: rgctx_signature,
    function: rgctx_pointer,
    data: *mut c_void,
    release: rgctx_release,
) -> rgctx_status {
    // SAFETY: the header asks that of the caller, and the signature is checked before the closure is made.
    guard(|| unsafe {
        let function = Arc::new(HostFunction::new(signature, function, HostData::new(data, release))?);
        Ok(required(method)?.0.0.enter(|call, method| {
            function.signature.check(method, false)?;
            call.bind_internal_call(method, function.clone().into_closure(call)?)
        })?)
    })
}

/// A new delegate of this type, which calls such a function.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rgctx_delegate_of_function(
    ty: Option<&rgctx_type>,
    signature: rgctx_signature,
    function: rgctx_pointer,
    data: *mut c_void,
    release: rgctx_release,
    object: Option<&mut MaybeUninit<*mut rgctx_object>>,
) -> rgctx_status {
    // SAFETY: as above.
    guard(|| unsafe {
        let function = Arc::new(HostFunction::new(signature, function, HostData::new(data, release))?);
        let made = required(ty)?.0.0.enter(|call, ty| {
            function.signature.check(delegate_invoke(ty)?, true)?;
            call.new_delegate(ty, function.clone().into_closure(call)?)
        })?;
        give(object, rgctx_object(made))
    })
}
