//! What the class library keeps for a thread: its execution context, with every `AsyncLocal` and the
//! synchronisation context, its cultures and its principal. A call that is cut short leaves them as it found them.

use std::cell::OnceCell;

use crate::vm::{ByRef, Object, Result, Thread};

const COUNT: usize = 5;
/// The flag of an `ExecutionContext` whose flow is suppressed.
const IS_FLOW_SUPPRESSED: u32 = 2;

type Variable = ByRef<Option<Object>>;

/// Where one thread has these, once it has a `System.Threading.Thread`. The built-in core has none.
#[derive(Default)]
pub struct Ambient(OnceCell<Option<Variables>>);

struct Variables {
    /// The execution context is the first.
    all: [Variable; COUNT],
    /// While this is set, the library copies the execution context before it changes it.
    is_context_shared: ByRef<u8>,
    flags_offset: u32,
}

/// The values before a call. This stays on the stack, where the collector sees them.
#[derive(Default)]
pub struct Snapshot([Option<Object>; COUNT]);

impl Variables {
    fn find(thread: &Thread, this: Object) -> Result<Option<Self>> {
        let Ok(context) = this.field("m_ExecutionContext") else { return Ok(None) };
        let Some(internal) = this.get::<Option<Object>>(thread, "internal_thread")? else { return Ok(None) };
        let thread_static = |name| -> Result<Variable> {
            let place = thread.vm.statics.field(thread, thread.load(this.ty().field(name))?)?;
            // SAFETY: the field is a culture, and is there for as long as this thread is attached.
            Ok(unsafe { ByRef::new(place.address()) })
        };
        let flags = thread.core_type("System.Threading.ExecutionContext")?.field("_flags");
        Ok(Some(Self {
            all: [
                context,
                thread.load(this.field("principal"))?,
                thread.load(internal.field("_serialized_principal"))?,
                thread_static("m_CurrentCulture")?,
                thread_static("m_CurrentUICulture")?,
            ],
            is_context_shared: thread.load(this.field("m_ExecutionContextBelongsToOuterScope"))?,
            flags_offset: thread.load(flags.and_then(|flags| flags.offset()))?,
        }))
    }
}

impl Ambient {
    #[inline]
    pub fn save(&self, thread: &Thread) -> Snapshot {
        let Some(variables) = self.variables(thread) else { return Snapshot::default() };
        let values = variables.all.map(ByRef::get);
        if let Some(context) = values[0] {
            // SAFETY: the object is an execution context.
            let flags = unsafe { ByRef::<u32>::new(context.address() + variables.flags_offset as usize) };
            // To restore the flow takes the very context that suppressed it.
            if flags.get() & IS_FLOW_SUPPRESSED == 0 {
                variables.is_context_shared.set(thread, 1);
            }
        }
        Snapshot(values)
    }

    pub fn restore(&self, thread: &Thread, snapshot: &Snapshot) {
        let Some(variables) = self.variables(thread) else { return };
        for (variable, value) in variables.all.into_iter().zip(snapshot.0) {
            variable.set(thread, value);
        }
    }

    #[inline]
    fn variables(&self, thread: &Thread) -> Option<&Variables> {
        let root = thread.record.object.get()?;
        if self.0.get().is_none() {
            let found = Variables::find(thread, root.peek()?).ok()?;
            return self.0.get_or_init(|| found).as_ref();
        }
        self.0.get()?.as_ref()
    }
}
