//! The helpers that compiled code and the trampolines call.

use std::sync::atomic::AtomicUsize;

use super::exceptions::unwind::Catcher;
use super::glue::{FromCell, Jumped, Kind, helper};
use super::threading::c_calls;
use super::threading::live_words::holding_nothing;
use super::threading::stack;
use super::{
    Array, Fault, MethodEntry, Object, Result, Thread, Thrown, constructions, delegates, slots, tiers, unwind,
};
use crate::abi::{Cell, Entry, HelperFn, Helpers, Trap, VTable};
use crate::jit::{Service, Tally};
use crate::loader::queries::holds_elements_like;
use crate::loader::{LoadError, Method, Type};
use crate::sharing::Slot;

type Class = &'static VTable;

pub fn helpers() -> Helpers {
    Helpers {
        prepare: helper!(|thread: &Thread, entry: &'static Entry, first: usize| thread
            .vm
            .entries
            .prepare(thread, entry, first)
            .map(address)),
        fill_slot: helper!(|thread: &Thread, context: &'static AtomicUsize, slot: u32| slots::fill(
            thread,
            context,
            Slot(slot)
        )),
        init_class: helper!(|thread: &Thread, class: Class| thread
            .vm
            .initializers
            .run(thread, Type::of(class))
            .map(drop)),
        resolve_dispatch: helper!(|thread: &Thread, class: Class, selector: Method| {
            thread.vm.dispatch.resolve(thread, class, selector).map(address)
        }),
        is_subtype: helper!(|thread: &Thread, class: Class, target: Class| thread
            .vm
            .is_subtype(class, target)),
        allocate: helper!(allocate),
        poll: helper!(poll),
        trap: helper!(|thread: &Thread, trap: u32| Err::<(), _>(thread.trap(Trap::ALL[trap as usize]))),
        fail_cast: helper!(|thread: &Thread, class: Class, target: Class| {
            Err::<(), _>(thread.failed_cast(Type::of(class), Type::of(target)))
        }),
        return_from_c: helper!(c_calls::finish),
    }
}

pub fn service(service: Service) -> HelperFn {
    match service {
        Service::Throw => {
            helper!(|thread: &Thread, exception: Object| Err::<(), _>(thread.throw_anew(exception)))
        }
        Service::Rethrow => {
            helper!(|_: &Thread, exception: Object| Err::<(), _>(Thrown::of(exception)))
        }
        Service::ResumeUnwinding => helper!(resume_unwinding),
        Service::Continue => helper!(continue_loop),
        Service::CountUser => helper!(count_user),
        Service::Probe => helper!(super::debugging::reach),
        Service::ThrowLoadError => helper!(throw_load_error),
        Service::NewObject => helper!(|thread: &'t Thread, class: Class| allocate(thread, class, 0)),
        Service::NewVector => helper!(allocate),
        Service::BeginConstruction => {
            helper!(|thread: &Thread, object: Object| constructions::begin(thread, object))
        }
        Service::EndConstruction => {
            helper!(|thread: &Thread, object: Object| constructions::end(thread, object))
        }
        Service::NewArray => helper!(new_array),
        Service::CheckVector => helper!(check_vector),
        Service::WriteBarrier => {
            helper!(|thread: &Thread, address: usize, size: usize| thread
                .vm
                .heap
                .write_barrier_range(address, size))
        }
        Service::ThreadStatics => {
            helper!(|thread: &Thread, index: usize| thread.vm.statics.of_thread(thread, index))
        }
        Service::BindDelegate => helper!(bind_delegate),
        Service::EntryOfPointer => helper!(entry_of_pointer),
        Service::PointerOfEntry => {
            helper!(|thread: &Thread, entry: MethodEntry| thread
                .load(thread.vm.entries.function_pointer(thread, entry)))
        }
        Service::EnterMonitor => {
            helper!(|thread: &Thread, object: Object| thread.vm.monitors.enter(thread, object))
        }
        Service::ExitMonitor => {
            helper!(|thread: &Thread, object: Object| thread.vm.monitors.exit(thread, object))
        }
        Service::Reflect => helper!(|thread: &'t Thread, class: Class| thread.type_object(Type::of(class))),
        Service::TypeHandle => {
            helper!(|thread: &Thread, class: Class| thread.load(thread.vm.type_handle(Type::of(class))))
        }
        Service::CopyBytes => helper!(copy_bytes),
        Service::FillBytes => helper!(fill_bytes),
        Service::Remainder => helper!(|_: &Thread, dividend: f64, divisor: f64| dividend % divisor),
        // A negative value wraps around, as it does in the conversions to narrower unsigned types.
        Service::FloatToUnsigned => {
            helper!(|_: &Thread, value: f64| if value < 0.0 { value as i64 as u64 } else { value as u64 })
        }
    }
}

fn address(entry: &'static Entry) -> usize {
    std::ptr::from_ref(entry).expose_provenance()
}

fn allocate(thread: &Thread, class: Class, length: u32) -> Result<Object<'_>> {
    // SAFETY: it needs no object but the new one.
    unsafe {
        holding_nothing(thread, || thread.allocate(class, if class.element_size == 0 { 0 } else { length }))
    }
}

fn poll(thread: &Thread, lowest: usize) -> Result<()> {
    // SAFETY: it needs no object, unless it makes an exception.
    unsafe { holding_nothing(thread, || thread.poll(lowest)) }
}

fn resume_unwinding(thread: &Thread, exception: Object, frame: usize, clause: usize, next: usize) -> Jumped {
    unwind::to_next_handler(thread, exception, Catcher { frame, clause }, next);
    Jumped
}

fn check_vector(thread: &Thread, array: Object, element: Class) -> Result<()> {
    if holds_elements_like(array.ty(), Type::of(element)) {
        Ok(())
    } else {
        Err(thread.fault(Fault::InvalidCast))
    }
}

fn continue_loop(
    thread: &Thread,
    method: Method,
    offset: u32,
    keeps_addresses: bool,
    context: Option<&'static Entry>,
) -> Result<usize> {
    let from = thread.vm.compiler.continuation_at(offset, keeps_addresses);
    tiers::continuation(thread, method, from, context).map(|entry| entry.map_or(0, address))
}

fn throw_load_error(thread: &Thread, error: &'static LoadError) -> Result<()> {
    Err(thread.load_exception(error))
}

/// An address that compiled code has passed, and answers for.
struct Address(usize);

impl FromCell<'_> for Address {
    const KIND: Kind = Kind::Word;
    unsafe fn from_cell(cell: Cell) -> Option<Self> {
        Some(Self(cell as usize))
    }
}

fn count_user(_: &Thread, tally: &'static Tally, Address(context): Address) {
    // SAFETY: shared code passes on the context that it was called with.
    if let Some(user) = unsafe { stack::instantiation(tally.method, context) } {
        *tally.users.lock().entry(user).or_default() += 1;
    }
}

fn new_array(thread: &Thread, class: Class, count: usize, Address(list): Address) -> Result<Array<'_>> {
    // SAFETY: the caller's frame holds that many integers there.
    thread.construct_array(Type::of(class), unsafe { std::slice::from_raw_parts(list as *const i32, count) })
}

fn bind_delegate(
    thread: &Thread,
    delegate: Object,
    target: Option<Object>,
    entry: MethodEntry,
) -> Result<()> {
    delegates::bind(thread, delegate, target, entry.method())
}

fn entry_of_pointer(thread: &Thread, code: usize) -> Result<usize> {
    let entry = thread.vm.entry_of_pointer(code).map(MethodEntry::address);
    entry
        .ok_or_else(|| thread.throw(Fault::Argument, "The function pointer is not that of a managed method."))
}

fn copy_bytes(thread: &Thread, Address(to): Address, Address(from): Address, size: usize) {
    // SAFETY: `cpblk` is unverifiable; the program answers for its addresses.
    unsafe { std::ptr::copy(from as *const u8, to as *mut u8, size) };
    thread.vm.heap.write_barrier_range(to, size);
}

fn fill_bytes(_: &Thread, Address(to): Address, byte: u8, size: usize) {
    // SAFETY: `initblk` is unverifiable; the program answers for its address.
    unsafe { std::ptr::write_bytes(to as *mut u8, byte, size) };
}
