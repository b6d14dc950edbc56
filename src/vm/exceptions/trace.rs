//! Stack traces.
//!
//! A throw records three words per frame in a field of the exception: the code, the return address and the
//! generic context. They are turned into exact methods and source lines only if someone reads the trace.
//!
//! If some of the code belongs to [units](crate::vm::code::units), the field holds a list of objects instead: those words, and
//! then the keepers.

use crate::jit::NativeCode;
use crate::loader::{Method, MethodDef, Primitive, Type, Types};
use crate::metadata::flags::ImplFlags;
use crate::metadata::pdb::Span;
use crate::sharing::Owner;
use crate::vm::threading::stack::Frame;
use crate::vm::{Array, ByRef, Object, Thread};

/// A trace holds at most this many native frames, the innermost ones.
pub const MAX_FRAMES: usize = 1000;

/// A call that was in progress.
#[derive(Clone, Copy)]
pub struct TraceFrame {
    pub method: Method,
    /// The body that was running, which may have been replaced since, and the offset in its CIL.
    body: &'static MethodDef,
    pub offset: u32,
    /// Whether the exception was caught here, to be thrown again from elsewhere with its trace.
    pub ends_part: bool,
}

impl TraceFrame {
    /// The statement that was running, if the assembly has a PDB.
    pub fn source(&self) -> Option<Span> {
        self.body.symbols()?.span_at(self.offset).cloned()
    }
}

/// A native frame, as a trace holds it.
pub type Record = [usize; 3];

/// In the last word of a record, the bit for [`TraceFrame::ends_part`].
const ENDS_PART: usize = 1;

impl Frame {
    pub(in crate::vm) fn record(&self) -> Record {
        let owner = self.instantiation().map_or(0, |owner| match owner {
            Owner::Class(class) => class.address(),
            Owner::Method(method) => method.address(),
        });
        [std::ptr::from_ref(self.code).expose_provenance(), self.native.pc, owner]
    }
}

fn code_of([code, ..]: Record) -> &'static NativeCode {
    // SAFETY: the words come from `Frame::record`, and that frame or a trace keeps the code.
    unsafe { &*std::ptr::with_exposed_provenance(code) }
}

/// The calls in a native frame: one, and one more for each method inlined there.
pub(in crate::vm) fn expand(record @ [_, pc, last]: Record) -> impl Iterator<Item = TraceFrame> {
    let (code, owner) = (code_of(record), last & !ENDS_PART);
    let fillers = match code.method.filter(|_| owner != 0).map(Owner::of) {
        // SAFETY: the instantiation lasts as long as the code, and is of the same kind as its shape.
        Some(Owner::Class(_)) => Owner::Class(unsafe { Type::from_address(owner) }).fillers(),
        // SAFETY: as above.
        Some(Owner::Method(_)) => Owner::Method(unsafe { Method::from_address(owner) }).fillers(),
        None => Types::new(),
    };
    // A delegate's `Invoke` is no frame, whether or not it was expanded in its caller.
    let mut frames = code
        .frames_at(pc)
        .filter(|(method, _)| !method.def.impl_flags.contains(ImplFlags::RUNTIME))
        .peekable();
    let frames = std::iter::from_fn(move || Some((frames.next()?, frames.peek().is_none())));
    frames.filter_map(move |((method, offset), is_outermost)| {
        Some(TraceFrame {
            method: method.substitute(&fillers[..]).and_then(Method::original).ok()?,
            body: method.def,
            offset: if offset == u32::MAX { 0 } else { offset },
            ends_part: is_outermost && last & ENDS_PART != 0,
        })
    })
}

/// The calls that are in progress on this thread, innermost first.
pub fn of_thread(thread: &Thread) -> impl Iterator<Item = TraceFrame> {
    thread.all_frames().flat_map(|frame| expand(frame.record()))
}

/// The calls that an exception has passed through, innermost first. Another thread may throw it anew, so
/// [hold](crate::vm::code::units::Units::hold) the units while you use them.
pub fn of_exception(thread: &Thread, exception: Object) -> Vec<TraceFrame> {
    records_of(thread, exception).into_iter().flat_map(expand).collect()
}

fn trace_field(exception: Object<'_>) -> Option<ByRef<'_, Option<Object<'_>>>> {
    exception.field(exception.ty().loader.library.exception.trace).ok()
}

fn records_of(thread: &Thread, exception: Object) -> Vec<Record> {
    records_in(thread, trace_field(exception).and_then(ByRef::get))
}

/// The innermost call in what an exception keeps as its trace.
pub fn first_in(thread: &Thread, trace: Object) -> Option<TraceFrame> {
    records_in(thread, Some(trace)).into_iter().flat_map(expand).next()
}

fn records_in(thread: &Thread, trace: Option<Object>) -> Vec<Record> {
    let mut words = trace.and_then(Object::as_array);
    if let Some(list) = words.filter(|array| array.element_type() == thread.vm.loader.basics().object) {
        words = list.iter::<Option<Object>>().next().flatten().and_then(Object::as_array);
    }
    let is_ours = |array: &Array| array.element_type() == thread.vm.loader.basics().primitive(Primitive::U);
    let words: Vec<usize> = words.filter(is_ours).into_iter().flat_map(Array::iter).collect();
    words.as_chunks().0.to_vec()
}

/// Has the next throw on this thread add to the trace that its exception has.
pub fn keep_at_next_throw(thread: &Thread) {
    thread.keeps_next_trace.set(true);
}

/// Readies the trace of an exception that is about to be thrown.
pub(in crate::vm) fn begin(thread: &Thread, exception: Object) {
    if thread.keeps_next_trace.take() {
        let mut records = records_of(thread, exception);
        if let Some([.., last]) = records.last_mut() {
            *last |= ENDS_PART;
            store(thread, exception, &records);
        }
    } else if let Some(field) = trace_field(exception) {
        field.set(thread, None);
    }
}

/// Whether the last frame of an exception's trace ran the same code as `frame`.
pub(in crate::vm) fn ends_in(thread: &Thread, exception: Object, frame: &Frame) -> bool {
    records_of(thread, exception).last().is_some_and(|&[code, _, last]| {
        code == std::ptr::from_ref(frame.code).addr() && last & ENDS_PART == 0
    })
}

/// Adds frames to an exception's trace, if there is memory for them.
pub(in crate::vm) fn extend(thread: &Thread, exception: Object, frames: &[Record]) -> Option<()> {
    let mut records = records_of(thread, exception);
    records.extend(frames);
    records.truncate(MAX_FRAMES);
    store(thread, exception, &records)
}

/// Gives an exception a new trace. One that it had is never changed, so it may be shared.
fn store(thread: &Thread, exception: Object, records: &[Record]) -> Option<()> {
    let (_units, field) = (thread.vm.units.hold(), trace_field(exception)?);
    let (basics, words) = (thread.vm.loader.basics(), records.as_flattened());
    let vector = |element: Type, length: usize| {
        thread.try_allocate(thread.vm.vtable(element.vector().ok()?).ok()?, length as u32)?.as_array()
    };
    let mut trace = vector(basics.primitive(Primitive::U), words.len())?;
    for (index, &word) in words.iter().enumerate() {
        trace.element(index)?.set(thread, word);
    }
    let units: Vec<_> = records.iter().filter_map(|&record| code_of(record).method?.def.unit).collect();
    if !units.is_empty() {
        let list = vector(basics.object, 1 + units.len())?;
        list.element(0)?.set(thread, Some(*trace));
        for (index, unit) in (1..).zip(units) {
            list.element(index)?.set(thread, Some(thread.vm.units.keeper(thread, unit)?));
        }
        trace = list;
    }
    field.set(thread, Some(*trace));
    Some(())
}
