//! A delegate's `BeginInvoke` and `EndInvoke`: a call on the thread pool, which an `AsyncResult` stands for.
//!
//! The result's `object_data` is an array of cells: one for each argument, one for the returned value, and one
//! for an exception. A cell is a vector of one element, so it holds a value of any type just as a variable does.

use smallvec::SmallVec;

use crate::icalls::binding::{Class, bindings};
use crate::icalls::common::pointer::Pointer;
use crate::jit::Native;
use crate::loader::{Method, Storage, Type, TypeKind, mono};
use crate::vm::glue::helper;
use crate::vm::{Array, ByRef, Fault, Object, Result, Storable, Thread, Thrown, Variable};

pub const BINDINGS: &[Class] = bindings! {
    "System.Runtime.Remoting.Messaging.AsyncResult" {
        "Invoke()" => run,
    }
};

/// What implements `method`, if it is a delegate's `BeginInvoke` or `EndInvoke` and fits its `Invoke`.
pub fn find(method: Method) -> Option<Native> {
    if !method.owner.is_delegate() {
        return None;
    }
    let invoke = method.owner.delegate_invoke().and_then(Method::signature).ok()?;
    let signature = method.signature().ok().filter(|signature| signature.has_this)?;
    let (function, leading, trailing, returns): (_, Vec<_>, _, _) = match method.def.name {
        "BeginInvoke" => (helper!(begin), invoke.params.to_vec(), 2, signature.ret.is_reference()),
        "EndInvoke" => {
            let outputs = invoke.params.iter().copied().filter(|&ty| referent(ty).is_some());
            (helper!(end), outputs.collect(), 1, signature.ret == invoke.ret)
        }
        _ => return None,
    };
    let rest = signature.params.strip_prefix(&leading[..])?;
    let fits = returns && rest.len() == trailing && rest.iter().all(|ty| ty.is_reference());
    fits.then_some(Native::Listed(function, 0))
}

fn referent(ty: Type) -> Option<Type> {
    if let TypeKind::ByRef(referent) = ty.kind { Some(referent) } else { None }
}

/// The variables that a call of [`begin`] or [`end`] lists: its arguments, then its result.
struct Variables(Pointer);

impl Variables {
    /// The next variable, which has type `T`: [`find`] has checked the method's signature.
    fn next<'t, T: Storable<'t>>(&mut self) -> ByRef<'t, T> {
        self.next_address().as_variable()
    }

    fn next_address(&mut self) -> Pointer {
        let entry = self.0;
        self.0 = entry.plus(size_of::<usize>());
        // No entry is null.
        entry.target().unwrap_or(entry)
    }

    fn object<'t>(&mut self) -> Option<Object<'t>> {
        self.next().get()
    }

    /// The variable that the next argument refers to.
    fn referent(&mut self, thread: &Thread) -> Result<Pointer> {
        self.next_address().target().ok_or_else(|| thread.fault(Fault::NullReference))
    }

    /// The delegate, and its `Invoke` with exact types.
    fn delegate<'t>(&mut self, thread: &'t Thread) -> Result<(Object<'t>, Method)> {
        let delegate = self.object().ok_or_else(|| thread.fault(Fault::NullReference))?;
        Ok((delegate, thread.load(delegate.ty().delegate_invoke())?))
    }
}

/// The cells of one call.
#[derive(Clone, Copy)]
struct Cells<'t>(Array<'t>);

impl<'t> Cells<'t> {
    fn new(thread: &'t Thread, invoke: Method) -> Result<Self> {
        let (signature, object) = (thread.load(invoke.signature())?, thread.vm.loader.basics().object);
        let returned = if signature.ret.storage == Storage::Void { object } else { signature.ret };
        let arguments = signature.params.iter().map(|&ty| referent(ty).unwrap_or(ty));
        let types: Vec<_> = arguments.chain([returned, object]).collect();
        thread.vector_of(object, &types, |&ty| thread.new_vector(ty, 1).map(Some)).map(Self)
    }

    fn of(thread: &Thread, result: Object<'t>) -> Result<Self> {
        let cells: Option<Object> = result.get(thread, mono::AsyncResult::object_data)?;
        cells.and_then(Object::as_array).map(Self).ok_or_else(|| thread.fault(Fault::InvalidOperation))
    }

    fn cell(self, thread: &Thread, index: usize) -> Result<Variable<'t>> {
        let cell = self.0.element::<Option<Object>>(index).and_then(|cell| cell.get()?.as_array());
        let found = cell.and_then(|cell| cell.variable(0));
        found.ok_or_else(|| thread.fault(Fault::InvalidOperation))
    }

    fn exception(self, thread: &Thread) -> Result<Variable<'t>> {
        self.cell(thread, self.0.len().wrapping_sub(1))
    }
}

fn begin(thread: &Thread, _: usize, list: Pointer) -> Result<()> {
    let mut variables = Variables(list);
    let (delegate, invoke) = variables.delegate(thread)?;
    if delegate.get::<Option<Object>>(thread, mono::MulticastDelegate::delegates)?.is_some() {
        return Err(thread.throw(Fault::Argument, "The delegate must have only one target"));
    }
    let (result, cells) = (thread.new_object(thread.known(mono::AsyncResult)?)?, Cells::new(thread, invoke)?);
    for (index, &param) in thread.load(invoke.signature())?.params.iter().enumerate() {
        let argument =
            if referent(param).is_some() { variables.referent(thread)? } else { variables.next_address() };
        let cell = cells.cell(thread, index)?;
        cell.assign(thread, argument.of_type(cell.ty()))?;
    }
    result.set(thread, mono::AsyncResult::async_delegate, Some(delegate))?;
    result.set(thread, mono::AsyncResult::object_data, Some(cells.0))?;
    result.set(thread, mono::AsyncResult::async_callback, variables.object())?;
    result.set(thread, mono::AsyncResult::async_state, variables.object())?;
    variables.next().set(thread, Some(result));
    thread.call(thread.known(mono::ThreadPool::UnsafeQueueCustomWorkItem)?, &[&result, &true])
}

/// Makes the call, on a thread of the pool.
fn run<'t>(thread: &'t Thread, result: Object<'t>) -> Result<Option<Object<'t>>> {
    let delegate: Option<Object> = result.get(thread, mono::AsyncResult::async_delegate)?;
    let delegate = delegate.ok_or_else(|| thread.fault(Fault::InvalidOperation))?;
    let (invoke, cells) = (thread.load(delegate.ty().delegate_invoke())?, Cells::of(thread, result)?);
    let params = &thread.load(invoke.signature())?.params;
    let pins = thread.mutator.pins();
    let addresses = (0..=params.len()).map(|index| Ok(pins.add(cells.cell(thread, index)?.address())));
    let addresses: SmallVec<[usize; 8]> = addresses.collect::<Result<_>>()?;

    let mut list = SmallVec::<[usize; 8]>::from_slice(&[(&raw const delegate).expose_provenance()]);
    list.extend(addresses.iter().enumerate().map(|(index, address)| match params.get(index) {
        Some(&param) if referent(param).is_some() => std::ptr::from_ref(address).expose_provenance(),
        _ => *address,
    }));
    // SAFETY: the cells were made for this signature, and are pinned.
    if let Err(thrown) = unsafe { thread.invoke(invoke, &list) } {
        cells.exception(thread)?.unbox(thread, Some(thrown.exception(thread).ok_or(thrown)?))?;
    }
    // This signals the result's wait handle, and calls the callback.
    thread.call_on(thread.known(mono::AsyncResult::SyncProcessMessage)?, result, &[&None::<Object>])
}

fn end(thread: &Thread, _: usize, list: Pointer) -> Result<()> {
    let mut variables = Variables(list);
    let (delegate, invoke) = variables.delegate(thread)?;
    let signature = thread.load(invoke.signature())?;
    let outputs = signature.params.iter().enumerate().filter(|&(_, &param)| referent(param).is_some());
    let outputs = outputs.map(|(index, _)| Ok((index, variables.referent(thread)?)));
    let mut outputs: SmallVec<[_; 8]> = outputs.collect::<Result<_>>()?;
    let cells = finish(thread, delegate, variables.object())?;
    if signature.ret.storage != Storage::Void {
        outputs.push((signature.params.len(), variables.next_address()));
    }
    outputs.into_iter().try_for_each(|(index, output)| {
        let cell = cells.cell(thread, index)?;
        output.of_type(cell.ty()).assign(thread, cell)
    })
}

/// Waits for a call that this very delegate has begun, and throws what it threw.
fn finish<'t>(thread: &'t Thread, delegate: Object<'t>, result: Option<Object<'t>>) -> Result<Cells<'t>> {
    let class = thread.known(mono::AsyncResult)?;
    let is_own = |result: &Object| {
        let began =
            result.field::<Option<Object>>(mono::AsyncResult::async_delegate).ok().and_then(ByRef::get);
        result.ty() == class && began == Some(delegate)
    };
    let result = result.filter(is_own).ok_or_else(|| {
        thread
            .throw(Fault::InvalidOperation, "The IAsyncResult object provided does not match this delegate.")
    })?;
    if result.get::<u8>(thread, mono::AsyncResult::endinvoke_called)? != 0 {
        return Err(thread.throw(Fault::InvalidOperation, "Delegate EndInvoke method called more than once"));
    }
    result.set(thread, mono::AsyncResult::endinvoke_called, 1u8)?;
    thread.call_on::<Option<Object>>(thread.known(mono::AsyncResult::EndInvoke)?, result, &[])?;
    let cells = Cells::of(thread, result)?;
    cells.exception(thread)?.boxed(thread)?.map_or(Ok(cells), |exception| Err(Thrown::of(exception)))
}
