//! What the class library keeps for a thread: its execution context, with every `AsyncLocal` and the
//! synchronisation context, its cultures and its principal. A call that is cut short leaves them as it found them.

use std::cell::OnceCell;

use crate::loader::description::{self, ThreadVariable};
use crate::vm::{ByRef, Object, Result, Thread};

type Variable = ByRef<Option<Object>>;

/// Where one thread has these, once it has a `System.Threading.Thread`. The built-in core has none.
#[derive(Default)]
pub struct Ambient(OnceCell<Option<Variables>>);

struct Variables {
    context: Variable,
    others: Vec<Variable>,
    /// While this is set, the library copies the execution context before it changes it.
    is_context_shared: ByRef<u8>,
    flags_offset: u32,
    /// The flag of an execution context whose flow is suppressed.
    is_flow_suppressed: u32,
}

/// The values before a call. This stays on the stack, where the collector sees them.
#[derive(Default)]
pub struct Snapshot {
    context: Option<Object>,
    others: [Option<Object>; description::Ambient::MOST_OTHERS],
}

impl Variables {
    fn find(thread: &Thread, this: Object) -> Result<Option<Self>> {
        let Some(ambient) = thread.vm.loader.library.ambient else { return Ok(None) };
        let mut others = Vec::new();
        for &variable in ambient.others {
            others.push(match variable {
                ThreadVariable::Field(field) => thread.load(this.field(field))?,
                ThreadVariable::Within(outer, field) => match this.get::<Option<Object>>(thread, outer)? {
                    Some(outer) => thread.load(outer.field(field))?,
                    None => return Ok(None),
                },
                ThreadVariable::Static(field) => {
                    let place = thread.vm.statics.field(thread, thread.known(field)?)?;
                    // SAFETY: the field is a reference, and is there for as long as this thread is attached.
                    unsafe { ByRef::new(place.address()) }
                }
            });
        }
        let (flags, is_flow_suppressed) = ambient.is_flow_suppressed;
        Ok(Some(Self {
            context: thread.load(this.field(ambient.context))?,
            others,
            is_context_shared: thread.load(this.field(ambient.is_context_shared))?,
            flags_offset: thread.load(thread.known(flags)?.offset())?,
            is_flow_suppressed,
        }))
    }
}

impl Ambient {
    #[inline]
    pub fn save(&self, thread: &Thread) -> Snapshot {
        let Some(variables) = self.variables(thread) else { return Snapshot::default() };
        let others = std::array::from_fn(|index| variables.others.get(index)?.get());
        let snapshot = Snapshot { context: variables.context.get(), others };
        if let Some(context) = snapshot.context {
            // SAFETY: the object is an execution context.
            let flags = unsafe { ByRef::<u32>::new(context.address() + variables.flags_offset as usize) };
            // To restore the flow takes the very context that suppressed it.
            if flags.get() & variables.is_flow_suppressed == 0 {
                variables.is_context_shared.set(thread, 1);
            }
        }
        snapshot
    }

    pub fn restore(&self, thread: &Thread, snapshot: &Snapshot) {
        let Some(variables) = self.variables(thread) else { return };
        variables.context.set(thread, snapshot.context);
        for (variable, value) in variables.others.iter().zip(snapshot.others) {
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
