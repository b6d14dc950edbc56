//! Compiling ahead: other threads make the quick code that an earlier run of the program needed, before it is called.
//!
//! Only names are kept between runs, so nothing can be stale. The threads [load no assembly](restraint): a method that
//! needs one waits until the program has loaded another. No thread ever waits for one of them.

mod list;
mod store;
mod trial;

use std::collections::BTreeSet;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use hashbrown::HashMap;
use once_cell::sync::OnceCell;
use parking_lot::Mutex;

use list::{Reader, Writer};
pub use store::Store;
use trial::Prepared;

use crate::jit::NativeCode;
use crate::loader::{Method, restraint};
use crate::sharing::Heat;
use crate::vm::{Deadline, Result, Thread, Vm, WaitQueue};

const MOST_THREADS: usize = 3;
const MOST_METHODS: usize = 100_000;
/// How long a thread waits for the next assembly, before it ends.
const PATIENCE: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct Ahead {
    store: Option<Store>,
    /// The earlier run's list, once a thread has read it.
    earlier: OnceCell<Reader>,
    work: Mutex<Work>,
    has_work: WaitQueue,
    claims: Mutex<HashMap<Method, Claim>>,
    /// What this run has needed: each shape, and the method that was called.
    needed: Mutex<Vec<[Method; 2]>>,
    /// How many of those were ready.
    pub adopted: AtomicUsize,
    /// The bytes of the literals that these threads have asked for.
    proposed: AtomicUsize,
    /// How many there were when the list was last looked at for saving.
    saved: AtomicUsize,
}

/// The places in the earlier list that are yet to be compiled.
#[derive(Default)]
struct Work {
    ready: BTreeSet<usize>,
    /// These have lacked an assembly.
    postponed: Vec<usize>,
    /// How many assemblies there were when the last of them were made ready.
    assemblies: usize,
}

/// Who compiles a shape.
enum Claim {
    Compiling,
    Ready(Prepared),
    /// The program has called it.
    Taken,
}

impl Ahead {
    pub(in crate::vm) fn new(store: Option<Store>) -> Self {
        Self { store, ..Self::default() }
    }

    /// Starts the threads, if there is a list and a processor to spare.
    pub(in crate::vm) fn start(&self, vm: &'static Vm) {
        if self.store.as_ref().is_some_and(Store::has_list) {
            vm.spawn_compiler(|thread| thread.vm.ahead.begin(thread));
        }
    }

    fn begin(&self, thread: &Thread) -> Result<()> {
        let spare = std::thread::available_parallelism().map_or(0, |count| count.get() - 1);
        let Some(list) = self.store.as_ref().and_then(Store::read) else { return Ok(()) };
        let earlier = self.earlier.get_or_init(|| Reader::new(thread.vm.loader, list));
        if spare == 0 {
            return Ok(());
        }
        *self.work.lock() = Work { postponed: (0..earlier.method_count()).collect(), ..Work::default() };
        self.look_for_assemblies(thread.vm);
        for _ in 1..spare.min(MOST_THREADS) {
            thread.vm.spawn_compiler(|thread| thread.vm.ahead.serve(thread));
        }
        self.serve(thread)
    }

    fn serve(&self, thread: &Thread) -> Result<()> {
        loop {
            while self.compile_next(thread) {
                thread.safepoint()?;
            }
            let has_work = || (!self.work.lock().ready.is_empty()).then_some(());
            // SAFETY: this is the body of the thread, and has no object.
            let wait =
                || unsafe { thread.wait_for_work(&self.has_work, Deadline::after(PATIENCE), has_work) };
            if self.work.lock().postponed.is_empty() || wait()?.is_none() {
                return Ok(());
            }
        }
    }

    /// Has the postponed methods tried again, if the program has loaded an assembly.
    fn look_for_assemblies(&self, vm: &Vm) {
        let Some(earlier) = self.earlier.get() else { return };
        let (count, mut work) = (vm.loader.assembly_count(), self.work.lock());
        if std::mem::replace(&mut work.assemblies, count) != count {
            earlier.find_assemblies();
            let Work { ready, postponed, .. } = &mut *work;
            ready.extend(postponed.drain(..));
            drop(work);
            self.has_work.notify_all();
        }
    }

    /// Says whether there was anything to do.
    fn compile_next(&self, thread: &Thread) -> bool {
        let (next, assemblies) = {
            let mut work = self.work.lock();
            (work.ready.pop_first(), work.assemblies)
        };
        let Some((index, earlier)) = next.zip(self.earlier.get()) else { return false };
        let is_settled = restraint::without_loading(|| {
            let method = earlier.method(index);
            method.is_some_and(|method| self.prepare(thread, method).is_some() || restraint::check().is_ok())
        });
        if !is_settled {
            let mut work = self.work.lock();
            if work.assemblies == assemblies {
                work.postponed.push(index);
            } else {
                work.ready.insert(index);
            }
        }
        true
    }

    /// Compiles the shape that a call of `method` would, unless another thread has it. `None` is a failure.
    fn prepare(&self, thread: &Thread, method: Method) -> Option<()> {
        method.validate().ok()?;
        while let Some(shape) = thread.vm.contexts.plan(method, Heat::Cold).ok()?.code {
            if self.claims.lock().try_insert(shape, Claim::Compiling).is_err() {
                break;
            }
            let outcome = Prepared::compile(thread, shape);
            let mut claims = self.claims.lock();
            match (outcome, claims.get(&shape)) {
                (_, Some(Claim::Taken)) => break,
                (Ok(Some(prepared)), _) => {
                    claims.insert(shape, Claim::Ready(prepared));
                    break;
                }
                (outcome, _) => {
                    claims.remove(&shape);
                    outcome.ok()?;
                }
            }
        }
        Some(())
    }

    /// The code of a shape that the program calls, if it is ready. While another thread is at it, this one compiles
    /// what comes next.
    pub(super) fn take(&self, thread: &Thread, shape: Method) -> Option<&'static NativeCode> {
        if self.store.is_none() || shape.def.unit.is_some() {
            return None;
        }
        self.look_for_assemblies(thread.vm);
        let is_compiling = || matches!(self.claims.lock().get(&shape), Some(Claim::Compiling));
        while is_compiling() && self.compile_next(thread) {}
        let Claim::Ready(prepared) = self.claims.lock().insert(shape, Claim::Taken)? else { return None };
        let code = prepared.adopt(thread.vm)?;
        self.adopted.fetch_add(1, Relaxed);
        Some(code)
    }

    /// Notes that the first call of `method` has needed this code. Code that is final gains from being compiled late.
    pub(super) fn note(&self, vm: &Vm, method: Method, shape: Method, code: &NativeCode) {
        if self.store.is_none() || shape.def.unit.is_some() {
            return;
        }
        self.look_for_assemblies(vm);
        let mut needed = self.needed.lock();
        if needed.len() < MOST_METHODS && (code.is_quick || matches!(shape.def.body(), Ok(None))) {
            needed.push([shape, method]);
        }
    }

    /// Keeps what this run has needed so far for the next, unless the earlier list has served about as well.
    pub fn save(&self) {
        let Some(store) = &self.store else { return };
        let needed = self.needed.lock();
        let earlier = self.earlier.get().map_or(0, Reader::method_count);
        let has_served =
            earlier.abs_diff(needed.len()) <= earlier / 16 && self.adopted.load(Relaxed) >= earlier / 2;
        if self.saved.swap(needed.len(), Relaxed) == needed.len() || has_served {
            return;
        }
        let mut writer = Writer::default();
        for &[shape, method] in needed.iter() {
            if writer.add(shape).is_none() {
                writer.add(method);
            }
        }
        // The next run can do without it.
        let _ = store.write(&writer.list);
    }
}
