//! `Thread`. The library's handle for one is its id.
//!
//! A thread that has started is found by its id until it ends. One that has not is kept here.

use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;

use hashbrown::HashMap;
use parking_lot::Mutex;

use crate::gc::{Handle, HandleKind};
use crate::icalls::binding::{Class, bindings};
use crate::icalls::common::waiting::threads::{self, BACKGROUND, STOPPED, UNSTARTED, WAITING};
use crate::icalls::dotnet::arguments::{Bool, OnStack};
use crate::loader::dotnet;
use crate::vm::glue::Waiting;
use crate::vm::{Fault, Object, Result, Root, Thread, ThreadRecord};

pub const BINDINGS: &[Class] = bindings! {
    "System.Environment" {
        "get_CurrentManagedThreadId()" => |thread: &Thread| thread.record.id,
    }
    "System.Threading.Thread" {
        "InternalFinalize()" => finalize,
        "get_OptimalMaxSpinWaitsPerSpinIteration()" => |_: &Thread| LONGEST_SPIN,
        "CatchAtSafePoint()" => |thread: &Thread| thread.is_halted(),
    }
    "QCall" {
        "ThreadNative_Initialize" => initialize,
        "ThreadNative_GetCurrentThread" => |thread: &'t Thread, result: OnStack<'t>| {
            current(thread).map(|object| result.set(thread, object))
        },
        "ThreadNative_GetCurrentOSThreadId" => |_: &Thread| rustix::thread::gettid().as_raw_pid() as u64,
        "ThreadNative_Start" => start,
        "ThreadNative_Join" => Waiting(join),
        "ThreadNative_Interrupt" => |thread: &Thread, id: usize| {
            if let Some((record, _)) = find(thread, id) {
                record.interrupt();
            }
        },
        "ThreadNative_GetThreadState" => state,
        "ThreadNative_GetIsBackground" => |thread: &Thread, id: usize| Bool(state(thread, id) & BACKGROUND != 0),
        "ThreadNative_SetIsBackground" => set_is_background,
        "ThreadNative_SetPriority" => set_priority,
        // The name stays in the `Thread`. That of a host's thread is not the program's to change.
        "ThreadNative_InformThreadNameChange" => |_: &Thread| (),
        "ThreadNative_Sleep" => Waiting(threads::sleep),
        "ThreadNative_SpinWait" => spin,
        "ThreadNative_YieldThread" => |thread: &Thread| Bool(threads::yield_now(thread)),
        "ThreadNative_PollGC" => |thread: &Thread| thread.safepoint(),
    }
};

const NORMAL_PRIORITY: i32 = 2;
const HIGHEST_PRIORITY: i32 = 4;
/// The most pauses in one turn of `SpinWait`, which come to a few hundred nanoseconds.
const LONGEST_SPIN: i32 = 8;

/// The threads that have not started, each with a weak handle of its `Thread`. The holder of the lock does not
/// allocate, and keeps it until a thread that it starts can be found.
#[derive(Default)]
struct Unstarted(Mutex<HashMap<u32, (Arc<ThreadRecord>, Handle)>>);

/// The record of a thread that has not ended, and whether it has started.
fn find(thread: &Thread, id: usize) -> Option<(Arc<ThreadRecord>, bool)> {
    let unstarted = thread.vm.state::<Unstarted>().0.lock();
    match unstarted.get(&(id as u32)) {
        Some((record, _)) => Some((record.clone(), false)),
        None => Some((thread.vm.threads.find(id as u32)?, true)),
    }
}

fn identify(thread: &Thread, this: Object, id: u32) -> Result<()> {
    this.set(thread, dotnet::Thread::_DONT_USE_InternalThread, id as usize)?;
    this.set(thread, dotnet::Thread::_managedThreadId, id)?;
    this.set(thread, dotnet::Thread::_priority, NORMAL_PRIORITY)
}

fn initialize(thread: &Thread, this: OnStack) -> Result<()> {
    let (this, record) = (this.object(thread)?, thread.vm.threads.new_record());
    identify(thread, this, record.id)?;
    record.is_foreground.store(true, SeqCst);
    let handle = thread.vm.heap.new_handle(HandleKind::WeakTrackingResurrection, Some(this.0));
    thread.vm.state::<Unstarted>().0.lock().insert(record.id, (record, handle));
    Ok(())
}

fn finalize(thread: &Thread, this: Object) -> Result<()> {
    let id: u32 = this.get(thread, dotnet::Thread::_managedThreadId)?;
    if let Some((_, handle)) = thread.vm.state::<Unstarted>().0.lock().remove(&id) {
        thread.vm.heap.free_handle(handle);
    }
    Ok(())
}

/// The current thread's `Thread`, which is made here unless managed code has started the thread.
fn current(thread: &Thread) -> Result<Object<'_>> {
    let make = || {
        let object = thread.new_object(thread.known(dotnet::Thread)?)?;
        thread.vm.heap.suppress_finalizer(object.0);
        identify(thread, object, thread.record.id)?;
        Ok(Root::new(thread, object))
    };
    match thread.record.object.get() {
        Some(root) => root.get(thread),
        // A failure to make it runs managed code, which may ask again.
        None => make().and_then(|root| thread.record.object.get_or_init(|| root).get(thread)),
    }
}

fn start(thread: &Thread, id: usize, stack_size: u32) -> Result<()> {
    let mut unstarted = thread.vm.state::<Unstarted>().0.lock();
    let found = unstarted
        .get(&(id as u32))
        .and_then(|(record, handle)| Some((record.clone(), *handle, Object::of_handle(thread, *handle)?)));
    let Some((record, handle, this)) = found else {
        drop(unstarted);
        return Err(thread.throw(Fault::ThreadState, "Thread is running or terminated; it cannot restart."));
    };
    record.object.get_or_init(|| Root::new(thread, this));
    if !thread.vm.spawn(record, Some(stack_size as usize).filter(|&size| size != 0), run) {
        drop(unstarted);
        return Err(thread.out_of_memory());
    }
    unstarted.remove(&(id as u32));
    drop(unstarted);
    thread.vm.heap.free_handle(handle);
    thread.vm.heap.suppress_finalizer(this.0);
    Ok(())
}

fn run(thread: &Thread) -> Result<()> {
    let this = current(thread)?;
    thread.call_on::<()>(thread.known(dotnet::Thread::StartCallback)?, this, &[])?;
    this.set(thread, dotnet::Thread::_isDead, 1u8)
}

fn join(thread: &Thread, this: OnStack, timeout: i32) -> Result<Bool> {
    let id: u32 = this.object(thread)?.get(thread, dotnet::Thread::_managedThreadId)?;
    if state(thread, id as usize) & UNSTARTED != 0 {
        return Err(thread.throw(Fault::ThreadState, "Thread has not been started."));
    }
    threads::join(thread, id, timeout).map(Bool)
}

fn state(thread: &Thread, id: usize) -> u32 {
    let Some((record, has_started)) = find(thread, id) else { return STOPPED };
    let background = if record.is_foreground.load(SeqCst) { 0 } else { BACKGROUND };
    match has_started {
        false => background | UNSTARTED,
        true if record.is_waiting() => background | WAITING,
        true => background,
    }
}

fn set_is_background(thread: &Thread, id: usize, Bool(is_background): Bool) {
    if let Some((record, _)) = find(thread, id) {
        record.is_foreground.store(!is_background, SeqCst);
        thread.vm.threads.changed.notify_all();
    }
}

/// A priority is only remembered: threads of one process have none under Linux's usual scheduler.
fn set_priority(thread: &Thread, this: OnStack, priority: i32) -> Result<()> {
    let this = this.object(thread)?;
    if !(0..=HIGHEST_PRIORITY).contains(&priority) {
        return Err(thread.throw(Fault::ArgumentOutOfRange, "value"));
    } else if this.get::<u8>(thread, dotnet::Thread::_isDead)? != 0 {
        return Err(thread.throw(Fault::ThreadState, "Thread is dead; priority cannot be accessed."));
    }
    this.set(thread, dotnet::Thread::_priority, priority)
}

fn spin(thread: &Thread, iterations: i32) -> Result<()> {
    const POLL_INTERVAL: i32 = 1024;
    for turn in 1..=iterations {
        std::hint::spin_loop();
        if turn % POLL_INTERVAL == 0 {
            thread.safepoint()?;
        }
    }
    Ok(())
}
