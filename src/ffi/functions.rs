//! Managed methods as plain C functions.
//!
//! A function's code is in a mapping of its handle's, and not of the runtime's. So it outlasts the runtime, and then fails.

use std::mem::MaybeUninit;
use std::ptr::{with_exposed_provenance, with_exposed_provenance_mut};

use memmap2::{Mmap, MmapMut};

use super::handles::{rgctx_method, rgctx_object};
use super::pointers::{Fault, give, required};
use super::signature::{Passing, Signature, rgctx_signature, rgctx_span};
use super::status::{OK, guard, rgctx_status};
use super::value::{Dynamic, rgctx_value};
use crate::api::access::is_callable;
use crate::api::convert::{Load, Room, Store, Variable, target_of};
use crate::api::invoke::{MAX_ARGUMENTS, Outgoing};
use crate::api::link::{Call, Step};
use crate::api::members::is_out;
use crate::arch::{CPlaces, CSignature};
use crate::{Error, Method, Object, loader};

/// A C function that calls a managed method.
pub struct rgctx_function {
    code: Mmap,
    /// The code has its address.
    _callee: Box<Callee>,
}

/// Cast it to the function's own type.
pub type rgctx_pointer = Option<unsafe extern "C" fn()>;

struct Callee {
    method: Method,
    signature: Signature,
    c_signature: CSignature,
    result_size: usize,
    /// Whether the method is static, and C has every value just as it does.
    is_direct: bool,
    /// The parameters that are pointers or spans.
    vetted: Vec<usize>,
    /// Those that are `out`. C need not have initialised their variables.
    unread: Vec<usize>,
}

/// Makes a C function that calls the method, virtually if it is virtual. The signature is checked now, and never again.
///
/// After the method's parameters the function takes an `rgctx_status *`, which may be null. If the call fails, its result
/// is zero. So "int32(int32, int32)" is an `int32_t (*)(int32_t, int32_t, rgctx_status *)`.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_method_function(
    method: Option<&rgctx_method>,
    signature: rgctx_signature,
    function: Option<&mut MaybeUninit<*mut rgctx_function>>,
) -> rgctx_status {
    guard(|| {
        let (method, signature) = (required(method)?.0.clone(), Signature::parse(signature.get()?)?);
        if signature.parameters.iter().any(|it| matches!(it, Passing::Data)) {
            return Err(Fault::Argument("Only a function of yours can take `data`."));
        }
        let (is_static, unread) = method.0.enter(|_, method| {
            if !is_callable(method) {
                return Err(Error::Mismatch(format!("'{method}' cannot be called as it is.")).into());
            }
            signature.check(method, false)?;
            let is_static = method.def.is_static();
            let is_unread = |index: &usize| is_out(method, index + usize::from(is_static));
            Ok((is_static, (0..signature.parameters.len()).filter(is_unread).collect()))
        })?;
        let is_direct = is_static && signature.parameters.iter().chain([&signature.result]).all(is_in_place);
        let (c_signature, result_size) = (signature.of_function(false)?, signature.result.size());
        let is_vetted =
            |it: &Passing| matches!(it, Passing::Pointer(_) | Passing::ObjectPointer | Passing::Span(_));
        let vetted = (0..signature.parameters.len())
            .filter(|&index| is_vetted(&signature.parameters[index]))
            .collect();
        let callee =
            Box::new(Callee { method, signature, c_signature, result_size, is_direct, vetted, unread });
        let stub = callee.c_signature.callback_stub(answer, (&raw const *callee).expose_provenance(), false);
        let code = MmapMut::map_anon(stub.len()).and_then(|mut memory| {
            memory.copy_from_slice(&stub);
            memory.make_exec()
        });
        let code =
            code.map_err(|error| Error::Host(format!("There is no memory for the function: {error}.")))?;
        give(function, rgctx_function { code, _callee: callee })
    })
}

/// The function's address, which any thread may call until the handle is freed. Null for a null handle.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_function_pointer(function: Option<&rgctx_function>) -> rgctx_pointer {
    // SAFETY: the mapping has the code of a function.
    function.map(|function| unsafe {
        std::mem::transmute::<*const u8, unsafe extern "C" fn()>(function.code.as_ptr())
    })
}

/// Frees the handle, and the function's code.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_function_free(function: Option<Box<rgctx_function>>) {
    drop(function);
}

fn is_in_place(passing: &Passing) -> bool {
    matches!(passing, Passing::Void | Passing::Plain(_) | Passing::Pointer(_) | Passing::Span(_))
}

/// # Safety
/// A `T` is at the address.
#[inline(always)]
unsafe fn read<T>(address: usize) -> T {
    // SAFETY: the caller's promise.
    unsafe { with_exposed_provenance::<T>(address).read_unaligned() }
}

/// What every function calls.
unsafe extern "C" fn answer(callee: usize, image: *mut usize) {
    // SAFETY: the code was made with the address of a callee, and the handle owns both.
    let callee = unsafe { &*with_exposed_provenance::<Callee>(callee) };
    // SAFETY: the code is that of this signature, and C has called it with those types.
    unsafe {
        callee.c_signature.answer_in_place(
            image,
            #[inline(always)]
            |places| {
                callee.answer(
                    places,
                    #[inline(always)]
                    || if callee.is_direct { callee.call_directly(places) } else { callee.call(places) },
                )
            },
            |places| callee.answer(places, || callee.call(places)),
        );
    }
}

impl Callee {
    /// # Safety
    /// The places are those of a call with this signature, and then a pointer to a status or null.
    #[inline(always)]
    unsafe fn answer(&self, places: CPlaces<'_>, call: impl FnOnce() -> Result<(), Fault>) {
        let status = guard(call);
        // SAFETY: the caller's promise.
        unsafe {
            if status != OK {
                with_exposed_provenance_mut::<u8>(places.result).write_bytes(0, self.result_size);
            }
            if let Some(out) =
                read::<*mut rgctx_status>(places.argument(self.signature.parameters.len())).as_mut()
            {
                *out = status;
            }
        }
    }

    /// Refuses a pointer or a span that managed code could not use.
    ///
    /// # Safety
    /// As above.
    #[inline(always)]
    unsafe fn vet(&self, places: CPlaces<'_>) -> Result<(), Fault> {
        // SAFETY: the caller's promise.
        let is_valid = |&index: &usize| unsafe {
            let Passing::Span(_) = self.signature.parameters[index] else {
                return read::<usize>(places.argument(index)) != 0;
            };
            // A managed span has an `int` where this has the low half of its length.
            let rgctx_span { start, length } = read(places.argument(index));
            (length == 0 || !start.is_null()) && i32::try_from(length).is_ok()
        };
        if self.vetted.iter().all(is_valid) {
            Ok(())
        } else {
            Err(Fault::Argument("A pointer is null, or a span is too long."))
        }
    }

    /// # Safety
    /// As above.
    #[inline(always)]
    unsafe fn call_directly(&self, places: CPlaces<'_>) -> Result<(), Fault> {
        // SAFETY: the caller's promise.
        unsafe { self.vet(places) }?;
        let (mut list, count) = ([MaybeUninit::uninit(); MAX_ARGUMENTS + 1], self.signature.parameters.len());
        for (address, argument) in list[..count].iter_mut().zip(places.arguments()) {
            address.write(argument);
        }
        list[count].write(places.result);
        // SAFETY: that much of the list is filled.
        let list = unsafe { list[..=count].assume_init_ref() };
        let outcome = self.method.0.enter_inline(
            #[inline(always)]
            // SAFETY: the types of the variables have been checked.
            move |call, method| Ok(unsafe { call.thread.invoke(method, list) }?),
        );
        outcome.map_err(|error| Fault::Call(*error))
    }

    /// # Safety
    /// As above.
    #[inline(never)]
    unsafe fn call(&self, places: CPlaces<'_>) -> Result<(), Fault> {
        let mut values = Vec::new();
        // SAFETY: the caller's promise.
        unsafe {
            self.vet(places)?;
            for (index, passing) in self.signature.parameters.iter().enumerate() {
                if let Passing::Value = passing {
                    values.push(read::<rgctx_value>(places.argument(index)).read()?);
                }
            }
        }
        // SAFETY: as above. Nothing is given to C until the call has succeeded.
        unsafe {
            let (result, changes) =
                self.method.0.enter(|call, method| self.convert_and_call(call, method, places, &values))?;
            for (variable, object) in changes {
                variable.write(handle_of(object));
            }
            let out = with_exposed_provenance_mut::<u8>(places.result);
            match result {
                Converted::InPlace => {}
                Converted::Object(object) => {
                    out.cast::<*mut rgctx_object>().write_unaligned(handle_of(object))
                }
                Converted::Value(value) => out.cast::<rgctx_value>().write_unaligned(value.into()),
            }
        }
        Ok(())
    }

    /// # Safety
    /// As above. `values` has what was passed as an `rgctx_value`.
    unsafe fn convert_and_call(
        &self,
        call: Call<'_>,
        method: loader::Method,
        places: CPlaces<'_>,
        values: &[Dynamic],
    ) -> Step<(Converted, Changes)> {
        let (mut outgoing, mut values) = (Outgoing::new(call, method, false)?, values.iter());
        let (mut rooms, mut list) = ([Room::EMPTY; MAX_ARGUMENTS], [0; MAX_ARGUMENTS + 1]);
        let parameters = || self.signature.parameters.iter().enumerate();
        // SAFETY: the caller's promise, and `Signature::check`. Each variable is made for its type, or has its bytes.
        unsafe {
            let object_at =
                |address: usize| read::<*const rgctx_object>(address).as_ref().map(|object| &object.0);
            let target =
                |outgoing: &Outgoing<'_>, index| target_of(outgoing.parameter(index)).unwrap_or(method.owner);
            for (index, passing) in parameters() {
                let (address, room) = (places.argument(index), &mut rooms[index]);
                list[index] = match passing {
                    Passing::Object => outgoing.convert(index, &object_at(address), room)?,
                    Passing::Value => {
                        outgoing.convert(index, values.next().unwrap_or(&Dynamic::Null), room)?
                    }
                    Passing::ObjectPointer => {
                        let variable = Variable::temporary(call, target(&outgoing, index), &mut room.value)?;
                        if !self.unread.contains(&index)
                            && let Some(object) = object_at(read(address))
                        {
                            object.store(call, variable)?;
                        }
                        let address = variable.address();
                        room.point_to(address)
                    }
                    _ => address,
                };
            }
            let list = &mut list[..=self.signature.parameters.len()];
            let result = match self.signature.result {
                Passing::Object => Converted::Object(outgoing.finish_converting(list)?),
                Passing::Value => Converted::Value(outgoing.finish_converting(list)?),
                _ => outgoing.finish_at(list, places.result).map(|()| Converted::InPlace)?,
            };
            let mut changes = Changes::new();
            for (index, _) in parameters().filter(|(_, passing)| matches!(passing, Passing::ObjectPointer)) {
                let now = Option::<Object>::load(
                    call,
                    Variable::at(target(&outgoing, index), rooms[index].target()),
                )?;
                let variable = read::<*mut *mut rgctx_object>(places.argument(index));
                if self.unread.contains(&index) || now.as_ref() != object_at(variable.expose_provenance()) {
                    changes.push((variable, now));
                }
            }
            Ok((result, changes))
        }
    }
}

/// A result that C has yet to get.
enum Converted {
    InPlace,
    Object(Option<Object>),
    Value(Dynamic),
}

/// The variables of C that the method has given another object.
type Changes = Vec<(*mut *mut rgctx_object, Option<Object>)>;

/// A new handle, or null.
pub fn handle_of(object: Option<Object>) -> *mut rgctx_object {
    object.map_or(std::ptr::null_mut(), |object| Box::into_raw(Box::new(rgctx_object(object))))
}
