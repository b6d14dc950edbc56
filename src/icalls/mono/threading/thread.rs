//! `Thread`, and the `InternalThread` in which the runtime keeps what it knows of one.
//!
//! The field `state` holds only what must outlast, or precede, the thread's [`ThreadRecord`]. Whether the
//! thread has stopped or is waiting follows from the record.

use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;

use parking_lot::Mutex;

use crate::icalls::binding::{Class, bindings};
use crate::icalls::common::pointer::Pointer;
use crate::icalls::common::waiting::threads::{self, BACKGROUND, STOPPED, UNSTARTED, WAITING};
use crate::loader::{KnownField, mono};
use crate::vm::glue::Waiting;
use crate::vm::{ByRef, Fault, Object, Result, Root, Str, Thread, ThreadRecord};

pub const BINDINGS: &[Class] = bindings! {
    "System.Threading.Thread" {
        "ConstructInternalThread()" => construct,
        "Thread_internal(MulticastDelegate)" => start,
        "GetCurrentThread()" => current,
        "GetCurrentThread_icall(Thread&)" => |thread: &Thread, result: ByRef<Option<Object>>| {
            current(thread).map(|object| result.set(thread, Some(object)))
        },
        "JoinInternal(int32)" => Waiting(join),
        "SleepInternal(int32)" => Waiting(threads::sleep),
        "YieldInternal()" => threads::yield_now,
        "SpinWait_nop()" => |_: &Thread| std::hint::spin_loop(),
        "InterruptInternal()" => interrupt,
        "GetState(InternalThread)" => state,
        "SetState(InternalThread, ThreadState)" => |thread: &Thread, internal: Object, flags: u32| {
            change_state(thread, internal, |state| state | flags)
        },
        "ClrState(InternalThread, ThreadState)" => |thread: &Thread, internal: Object, flags: u32| {
            change_state(thread, internal, |state| state & !flags)
        },
        "GetName_internal(InternalThread)" => name,
        "SetName_icall(InternalThread, char*, int32)" => set_name,
        "GetPriorityNative()" => priority,
        "SetPriorityNative(int32)" => set_priority,
        "SystemMaxStackStize()" => |_: &Thread| i32::MAX,
        "GetDomainID()" => |_: &Thread| 0,
    }
    "System.Threading.InternalThread" {
        // An `InternalThread` owns nothing outside the heap.
        "Thread_free_internal()" => |_: &Thread, _: Object| (),
    }
};

/// The runtime's own flag, for an interrupt that comes before the start.
const INTERRUPTED: u32 = 1 << 16;

const NORMAL_PRIORITY: i32 = 2;
/// The field that holds a thread's name. Mono's library declares it for the runtime, and never uses it.
const NAME: KnownField = mono::InternalThread::root_domain_thread;

/// Held while a state is read or changed, so that it agrees with the record. Its holder does not allocate.
#[derive(Default)]
struct StateLock(Mutex<()>);

/// An `InternalThread`.
struct Internal<'t> {
    id: u32,
    state: ByRef<'t, u32>,
}

impl<'t> Internal<'t> {
    fn new(thread: &Thread, internal: Object<'t>) -> Result<Self> {
        Ok(Self {
            id: internal.get(thread, mono::InternalThread::managed_id)?,
            state: thread.load(internal.field(mono::InternalThread::state))?,
        })
    }

    fn record(&self, thread: &Thread) -> Option<Arc<ThreadRecord>> {
        thread.vm.threads.find(self.id)
    }
}

/// The `InternalThread` of a `Thread`.
fn internal_of<'t>(thread: &'t Thread, this: Object<'t>) -> Result<Object<'t>> {
    let internal: Option<Object> = this.get(thread, mono::Thread::internal_thread)?;
    internal.ok_or_else(|| thread.fault(Fault::NullReference))
}

fn construct(thread: &Thread, this: Object) -> Result<()> {
    give_internal(thread, this, thread.vm.threads.new_id(), UNSTARTED)
}

fn give_internal(thread: &Thread, this: Object, id: u32, state: u32) -> Result<()> {
    let internal = thread.new_object(thread.known(mono::InternalThread)?)?;
    thread.vm.heap.suppress_finalizer(internal.0);
    internal.set(thread, mono::InternalThread::managed_id, id)?;
    internal.set(thread, mono::InternalThread::thread_id, i64::from(id))?;
    internal.set(thread, mono::InternalThread::state, state)?;
    this.set(thread, mono::Thread::internal_thread, Some(internal))
}

/// The current thread's `Thread`, which is made here unless managed code has started the thread.
fn current(thread: &Thread) -> Result<Object<'_>> {
    let class = thread.known(mono::Thread)?;
    let make = || {
        let (object, record) = (thread.new_object(class)?, &thread.record);
        give_internal(
            thread,
            object,
            record.id,
            if record.is_foreground.load(SeqCst) { 0 } else { BACKGROUND },
        )?;
        Ok(Root::new(thread, object))
    };
    let object = thread.record.object.get_or_try_init(make)?.get(thread)?;
    // The library looks in this thread-static field first.
    let cache = thread.vm.statics.field(thread, thread.known(mono::Thread::current_thread)?)?;
    cache.unbox(thread, Some(object))?;
    Ok(object)
}

/// Marks the current thread as the pool's, and undoes what a work item may have changed of that.
pub fn make_pool_thread(thread: &Thread) -> Result<()> {
    let internal = internal_of(thread, current(thread)?)?;
    internal.set(thread, mono::InternalThread::threadpool_thread, 1u8)?;
    internal.set(thread, NAME, None::<Str>)?;
    if thread.record.is_foreground.load(SeqCst) {
        change_state(thread, internal, |state| state | BACKGROUND)?;
    }
    Ok(())
}

fn start(thread: &Thread, this: Object, body: Object) -> Result<bool> {
    let internal = internal_of(thread, this)?;
    let stack_size = Some(internal.get::<u32>(thread, mono::InternalThread::stack_size)? as usize)
        .filter(|&size| size != 0);
    let internal = Internal::new(thread, internal)?;
    let takes_argument = mono::ParameterizedThreadStart.is(body.ty());
    let argument: Option<Object> =
        if takes_argument { this.get(thread, mono::Thread::m_ThreadStartArg)? } else { None };
    let (body, argument) = (Root::new(thread, body), argument.map(|argument| Root::new(thread, argument)));
    let run = move |thread: &Thread| {
        let (body, argument) = (body.get(thread)?, argument.map(|root| root.get(thread)).transpose()?);
        if takes_argument {
            thread.call_delegate(body, &[&argument])
        } else {
            thread.call_delegate(body, &[])
        }
    };
    let record = thread.vm.threads.record_with_id(internal.id);
    record.object.get_or_init(|| Root::new(thread, this));

    let lock = thread.vm.state::<StateLock>().0.lock();
    let state = internal.state.get();
    if state & UNSTARTED == 0 {
        drop(lock);
        return Err(thread.throw(Fault::ThreadState, "Thread has already been started."));
    }
    record.is_foreground.store(state & BACKGROUND == 0, SeqCst);
    if state & INTERRUPTED != 0 {
        record.interrupt();
    }
    let has_started = thread.vm.spawn(record, stack_size, run);
    if has_started {
        internal.state.set(thread, state & BACKGROUND);
    }
    Ok(has_started)
}

fn state(thread: &Thread, internal: Object) -> Result<u32> {
    let internal = Internal::new(thread, internal)?;
    let _lock = thread.vm.state::<StateLock>().0.lock();
    let state = internal.state.get() & !INTERRUPTED;
    Ok(match internal.record(thread) {
        Some(record) if record.is_waiting() => state | WAITING,
        None if state & UNSTARTED == 0 => STOPPED,
        _ => state,
    })
}

fn change_state(thread: &Thread, internal: Object, change: impl FnOnce(u32) -> u32) -> Result<()> {
    let internal = Internal::new(thread, internal)?;
    let _lock = thread.vm.state::<StateLock>().0.lock();
    let state = change(internal.state.get());
    internal.state.set(thread, state);
    if let Some(record) = internal.record(thread) {
        record.is_foreground.store(state & BACKGROUND == 0, SeqCst);
        thread.vm.threads.changed.notify_all();
    }
    Ok(())
}

fn interrupt(thread: &Thread, this: Object) -> Result<()> {
    let internal = Internal::new(thread, internal_of(thread, this)?)?;
    let _lock = thread.vm.state::<StateLock>().0.lock();
    match internal.record(thread) {
        Some(record) => record.interrupt(),
        None => internal.state.set(thread, internal.state.get() | INTERRUPTED),
    }
    Ok(())
}

fn join(thread: &Thread, this: Object, timeout: i32) -> Result<bool> {
    let internal = internal_of(thread, this)?;
    if state(thread, internal)? & UNSTARTED != 0 {
        return Err(thread.throw(Fault::ThreadState, "Thread has not been started."));
    }
    threads::join(thread, Internal::new(thread, internal)?.id, timeout)
}

fn name<'t>(thread: &'t Thread, internal: Object<'t>) -> Result<Option<Str<'t>>> {
    internal.get(thread, NAME)
}

fn set_name(thread: &Thread, internal: Object, chars: Option<Pointer>, length: u32) -> Result<()> {
    if name(thread, internal)?.is_some() {
        return Err(thread.throw(Fault::InvalidOperation, "Thread.Name can only be set once."));
    }
    internal.set(thread, NAME, chars.map(|chars| thread.new_string(&chars.text(length))).transpose()?)
}

/// A priority is only remembered, as its distance from the normal one: threads of one process have no
/// priorities under Linux's usual scheduler.
fn priority(thread: &Thread, this: Object) -> Result<i32> {
    Ok(internal_of(thread, this)?
        .get::<i32>(thread, mono::InternalThread::priority)?
        .wrapping_add(NORMAL_PRIORITY))
}

fn set_priority(thread: &Thread, this: Object, priority: i32) -> Result<()> {
    internal_of(thread, this)?.set(
        thread,
        mono::InternalThread::priority,
        priority.wrapping_sub(NORMAL_PRIORITY),
    )
}
