//! Static constructors: once per instantiation, whatever the races and cycles (ECMA-335 II.10.5.3).

use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Release};

use hashbrown::HashMap;
use parking_lot::Mutex;

use crate::loader::{Assembly, Type, known};
use crate::vm::threading::waiting::Awaited;
use crate::vm::{Deadline, Fault, Object, Result, Root, Thread, Thrown, WaitQueue};

#[derive(Default)]
pub struct Initializers {
    table: Mutex<Table>,
    finished: WaitQueue,
}

#[derive(Default)]
struct Table {
    /// The classes whose constructors have started and not succeeded.
    classes: HashMap<Type, State>,
    /// The class that each thread is waiting for.
    waiting: HashMap<u32, Type>,
}

enum State {
    /// On the thread with this number.
    Running(u32),
    /// With this `TypeInitializationException`.
    Failed(Arc<Root>),
}

/// What a thread does about a class.
enum Turn {
    Run,
    /// Go on. The class is initialised, or waiting for it would never end.
    Proceed,
    Fail(Arc<Root>),
}

impl Table {
    /// Whether the constructor of `ty` is running on `thread`, or on one that waits for it in the end.
    fn leads_to(&self, ty: Type, thread: u32) -> bool {
        let runner = |ty: &Type| match self.classes.get(ty) {
            Some(&State::Running(runner)) => Some(runner),
            _ => None,
        };
        let chain = std::iter::successors(runner(&ty), |blocked| self.waiting.get(blocked).and_then(runner));
        chain.take(self.waiting.len() + 1).any(|runner| runner == thread)
    }

    /// `None` if `thread` must wait.
    fn turn(&mut self, ty: Type, is_initialized: bool, thread: u32) -> Option<Turn> {
        match self.classes.get(&ty) {
            _ if is_initialized || self.leads_to(ty, thread) => Some(Turn::Proceed),
            Some(State::Failed(exception)) => Some(Turn::Fail(exception.clone())),
            Some(State::Running(_)) => {
                self.waiting.insert(thread, ty);
                None
            }
            None => {
                self.classes.insert(ty, State::Running(thread));
                Some(Turn::Run)
            }
        }
    }
}

impl Initializers {
    /// As [`Self::run`], for the initialiser that comes before all else in an assembly.
    pub(in crate::vm) fn run_for_module(&self, thread: &Thread, assembly: &'static Assembly) -> Result<bool> {
        thread.load(assembly.initializer())?.map_or(Ok(true), |globals| self.run(thread, globals))
    }

    /// Runs the static constructor of `ty`, or waits for it. False means that it is still running, here or on
    /// a thread that is waiting for this one.
    pub fn run(&self, thread: &Thread, ty: Type) -> Result<bool> {
        let initialized = &thread.load(thread.vm.vtable(ty))?.initialized;
        if initialized.load(Acquire) {
            return Ok(true);
        }
        if let Some(def) = ty.def().filter(|def| def.token.rid() != 1) {
            self.run_for_module(thread, def.assembly)?;
        }
        let id = thread.record.id;
        let place = self.finished.join(thread);
        let turn = thread.park_for(Awaited::Lock, Deadline::NEVER, || {
            self.table.lock().turn(ty, initialized.load(Acquire), id)
        });
        drop(place);
        self.table.lock().waiting.remove(&id);
        match turn? {
            Some(Turn::Run) => {}
            Some(Turn::Fail(exception)) => return Err(thread.throw_anew(exception.get(thread)?)),
            Some(Turn::Proceed) | None => return Ok(initialized.load(Acquire)),
        }

        let outcome = self.call_constructor(thread, ty);
        let mut table = self.table.lock();
        match outcome {
            Ok(Some(failure)) => {
                table.classes.insert(ty, State::Failed(Arc::new(Root::new(thread, failure))))
            }
            // A constructor that was cut short starts again at the next use.
            Ok(None) | Err(_) => table.classes.remove(&ty),
        };
        initialized.store(matches!(outcome, Ok(None)), Release);
        drop(table);
        self.finished.notify_all();
        outcome?.map_or(Ok(true), |failure| Err(Thrown::of(failure)))
    }

    /// The `TypeInitializationException`, if the constructor throws.
    fn call_constructor<'t>(&self, thread: &'t Thread, ty: Type) -> Result<Option<Object<'t>>> {
        let Err(thrown) = thread.call::<()>(thread.load(ty.method(".cctor", 0))?, &[]) else {
            return Ok(None);
        };
        let Some(cause) = thrown.exception(thread) else { return Err(thrown) };
        // The state of the stack or the heap is no reason to give up the class for good. But a program's
        // constructor may ask for more memory than there can be, and .NET then does.
        let is_of_library = ty.def().is_some_and(|def| def.assembly.is_library);
        if Fault::StackOverflow.is_class_of(cause) || is_of_library && Fault::OutOfMemory.is_class_of(cause) {
            return Err(thrown);
        }
        let name = thread.new_string(&ty.def().map(ToString::to_string).unwrap_or_default())?;
        let constructor = thread.known(known::TypeInitializationException::new)?;
        thread.construct(constructor, &[&name, &thread.as_exception(cause)?]).map(Some)
    }
}
