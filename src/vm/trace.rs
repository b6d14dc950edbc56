//! Stack traces.
//!
//! A throw records three words per frame in the exception's `_stackTrace`: the code, the return address and the
//! generic context. They are turned into exact methods only if someone reads the trace.
//!
//! If some of the code belongs to [units](super::units), the field holds a list of objects instead: those words, and
//! then the keepers.

use super::stack::Frame;
use super::{Array, ByRef, Object, Thread};
use crate::jit::Code;
use crate::loader::{Method, Primitive, Type, Types};
use crate::metadata::flags::ImplFlags;
use crate::sharing::Owner;

/// A trace holds at most this many native frames, the innermost ones.
pub const MAX_FRAMES: usize = 1000;

/// A call that was in progress.
#[derive(Clone, Copy)]
pub struct TraceFrame {
    pub method: Method,
    /// The offset in the method's CIL.
    pub offset: u32,
}

/// A native frame, as a trace holds it.
pub type Record = [usize; 3];

impl Frame {
    pub(super) fn record(&self) -> Record {
        let owner = self.instantiation().map_or(0, |owner| match owner {
            Owner::Class(class) => class.address(),
            Owner::Method(method) => method.address(),
        });
        [std::ptr::from_ref(self.code).expose_provenance(), self.native.pc, owner]
    }
}

fn code_of([code, ..]: Record) -> &'static Code {
    // SAFETY: the words come from `Frame::record`, and that frame or a trace keeps the code.
    unsafe { &*std::ptr::with_exposed_provenance(code) }
}

/// The calls in a native frame: one, and one more for each method inlined there.
fn expand(record @ [_, pc, owner]: Record) -> impl Iterator<Item = TraceFrame> {
    let code = code_of(record);
    let fillers = match code.method.filter(|_| owner != 0).map(Owner::of) {
        // SAFETY: the instantiation lasts as long as the code, and is of the same kind as its shape.
        Some(Owner::Class(_)) => Owner::Class(unsafe { Type::from_address(owner) }).fillers(),
        // SAFETY: as above.
        Some(Owner::Method(_)) => Owner::Method(unsafe { Method::from_address(owner) }).fillers(),
        None => Types::new(),
    };
    // A delegate's `Invoke` is no frame, whether or not it was expanded in its caller.
    let frames = code.frames_at(pc).filter(|(method, _)| !method.def.impl_flags.contains(ImplFlags::RUNTIME));
    frames.filter_map(move |(method, offset)| {
        Some(TraceFrame {
            method: method.substitute(&fillers[..]).and_then(Method::original).ok()?,
            offset: if offset == u32::MAX { 0 } else { offset },
        })
    })
}

impl Thread {
    /// The calls that are in progress on this thread, innermost first.
    pub fn stack_trace(&self) -> impl Iterator<Item = TraceFrame> {
        self.all_frames().flat_map(|frame| expand(frame.record()))
    }

    /// The calls that an exception has passed through, innermost first. Another thread may throw it anew, so
    /// [hold](super::units::Units::hold) the units while you use them.
    pub fn trace_of(&self, exception: Object) -> Vec<TraceFrame> {
        self.records_of(exception).into_iter().flat_map(expand).collect()
    }

    fn trace_field(&self, exception: Object) -> Option<ByRef<Option<Object>>> {
        let class = self.exception_class(exception)?;
        exception.start().field(class, "_stackTrace").ok()
    }

    fn records_of(&self, exception: Object) -> Vec<Record> {
        let mut words = self.trace_field(exception).and_then(|field| field.get()?.as_array());
        if let Some(list) = words.filter(|array| array.element_type() == self.vm.loader.basics().object) {
            words = list.iter::<Option<Object>>().next().flatten().and_then(Object::as_array);
        }
        let is_ours = |array: &Array| array.element_type() == self.vm.loader.basics().primitive(Primitive::U);
        let words: Vec<usize> = words.filter(is_ours).into_iter().flat_map(Array::iter).collect();
        words.as_chunks().0.to_vec()
    }

    pub(super) fn clear_trace(&self, exception: Object) {
        if let Some(field) = self.trace_field(exception) {
            field.set(self, None);
        }
    }

    /// Whether the last frame of an exception's trace ran the same code as `frame`.
    pub(super) fn trace_ends_in(&self, exception: Object, frame: &Frame) -> bool {
        self.records_of(exception)
            .last()
            .is_some_and(|&[code, ..]| code == std::ptr::from_ref(frame.code).addr())
    }

    /// Adds frames to an exception's trace, if there is memory for them.
    pub(super) fn extend_trace(&self, exception: Object, frames: &[Record]) -> Option<()> {
        let _units = self.vm.units.hold();
        let (field, mut records) = (self.trace_field(exception)?, self.records_of(exception));
        records.extend(frames);
        records.truncate(MAX_FRAMES);
        let (basics, words) = (self.vm.loader.basics(), records.as_flattened());
        let vector = |element: Type, length: usize| {
            self.try_allocate(self.vm.vtable(element.vector().ok()?).ok()?, length as u32)?.as_array()
        };
        let mut trace = vector(basics.primitive(Primitive::U), words.len())?;
        for (index, &word) in words.iter().enumerate() {
            trace.element(index)?.set(self, word);
        }
        let units: Vec<_> = records.iter().filter_map(|&record| code_of(record).method?.def.unit).collect();
        if !units.is_empty() {
            let list = vector(basics.object, 1 + units.len())?;
            list.element(0)?.set(self, Some(*trace));
            for (index, unit) in (1..).zip(units) {
                list.element(index)?.set(self, Some(self.vm.keeper_of(unit)?));
            }
            trace = list;
        }
        field.set(self, Some(*trace));
        Some(())
    }
}
