//! What the class library keeps for a thread: its execution context, with every `AsyncLocal` and the
//! synchronisation context, its cultures and its principal. A call that is cut short leaves them as it found them.

use std::cell::OnceCell;

use crate::loader::description::{self, ThreadVariable};
use crate::vm::{ByRef, Object, Result, Thread};

/// The address of a variable in the thread's `Thread`, in an object that it keeps for good, or in its statics.
/// Those objects are fixed.
#[derive(Clone, Copy)]
struct Reference(usize);

impl Reference {
    fn of(variable: ByRef<Option<Object>>) -> Self {
        Self(variable.address())
    }

    fn variable(self, _: &Thread) -> ByRef<'_, Option<Object<'_>>> {
        // SAFETY: it was made from such a variable, which stays for as long as the thread is attached.
        unsafe { ByRef::new(self.0) }
    }
}

/// Where one thread has these, once it has a `System.Threading.Thread`. The built-in core has none.
#[derive(Default)]
pub struct Ambient(OnceCell<Option<Variables>>);

struct Variables {
    context: Reference,
    others: Vec<Reference>,
    copy_on_write: Option<CopyOnWrite>,
}

struct CopyOnWrite {
    /// While this is set, the library copies the execution context before it changes it.
    is_context_shared: usize,
    flags_offset: u32,
    /// The flag of an execution context whose flow is suppressed.
    is_flow_suppressed: u32,
}

/// The values before a call. This stays on the stack, where the collector sees them.
#[derive(Default)]
pub struct Snapshot<'t> {
    context: Option<Object<'t>>,
    others: [Option<Object<'t>>; description::Ambient::MOST_OTHERS],
}

impl Variables {
    fn find(thread: &Thread, this: Object) -> Result<Option<Self>> {
        let Some(ambient) = thread.vm.loader.library.ambient else { return Ok(None) };
        let mut others = Vec::new();
        thread.vm.heap.fix(this.0);
        for &variable in ambient.others {
            others.push(Reference::of(match variable {
                ThreadVariable::Field(field) => thread.load(this.field(field))?,
                ThreadVariable::Within(outer, field) => match this.get::<Option<Object>>(thread, outer)? {
                    Some(outer) => {
                        thread.vm.heap.fix(outer.0);
                        thread.load(outer.field(field))?
                    }
                    None => return Ok(None),
                },
                ThreadVariable::Static(field) => {
                    match thread.vm.statics.uninitialized_field(thread, thread.known(field)?)?.as_reference()
                    {
                        Some(variable) => variable,
                        None => return Ok(None),
                    }
                }
            }));
        }
        let copy_on_write =
            ambient.copy_on_write.map(|fields| CopyOnWrite::find(thread, this, fields)).transpose()?;
        Ok(Some(Self {
            context: Reference::of(thread.load(this.field(ambient.context))?),
            others,
            copy_on_write,
        }))
    }
}

impl CopyOnWrite {
    fn find(thread: &Thread, this: Object, fields: description::CopyOnWrite) -> Result<Self> {
        let (flags, is_flow_suppressed) = fields.is_flow_suppressed;
        Ok(Self {
            is_context_shared: thread.load(this.field::<u8>(fields.is_context_shared))?.address(),
            flags_offset: thread.load(thread.known(flags)?.offset())?,
            is_flow_suppressed,
        })
    }
}

impl Ambient {
    #[inline(always)]
    pub fn save<'t>(&self, thread: &'t Thread) -> Snapshot<'t> {
        if thread.record.object.get().is_none() { Snapshot::default() } else { self.read(thread) }
    }

    #[inline(never)]
    fn read<'t>(&self, thread: &'t Thread) -> Snapshot<'t> {
        let Some(variables) = self.variables(thread) else { return Snapshot::default() };
        let others = std::array::from_fn(|index| variables.others.get(index)?.variable(thread).get());
        let snapshot = Snapshot { context: variables.context.variable(thread).get(), others };
        if let Some((context, copying)) = snapshot.context.zip(variables.copy_on_write.as_ref()) {
            // SAFETY: the object is an execution context.
            let flags = unsafe { ByRef::<u32>::new(context.address() + copying.flags_offset as usize) };
            // To restore the flow takes the very context that suppressed it.
            if flags.get() & copying.is_flow_suppressed == 0 {
                // SAFETY: that field is in the thread's `Thread`.
                unsafe { ByRef::<u8>::new(copying.is_context_shared) }.set(thread, 1);
            }
        }
        snapshot
    }

    pub fn restore(&self, thread: &Thread, snapshot: &Snapshot) {
        let Some(variables) = self.variables(thread) else { return };
        variables.context.variable(thread).set(thread, snapshot.context);
        for (variable, value) in variables.others.iter().zip(snapshot.others) {
            variable.variable(thread).set(thread, value);
        }
    }

    #[inline]
    fn variables(&self, thread: &Thread) -> Option<&Variables> {
        let root = thread.record.object.get()?;
        if self.0.get().is_none() {
            let found = Variables::find(thread, root.peek(thread)?).ok()?;
            return self.0.get_or_init(|| found).as_ref();
        }
        self.0.get()?.as_ref()
    }
}
