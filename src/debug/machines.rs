//! The state machines that C# makes of iterators and async methods: which frame carries on the work of which.
//!
//! A machine that is a class is known by its address. One that is a struct is copied when it is first suspended, so it
//! is known by its task.

use super::values::Value;
use crate::loader::{MethodDef, TypeDef};
use crate::vm::debugging::SourceFrame;
use crate::vm::{Object, Root, Thread};

const STATE: &str = "<>1__state";
const BUILDER: &str = "<>t__builder";
const AWAITER: &str = "<>u__";
/// The field of a builder, or of one inside it.
const TASK: &str = "m_task";

/// The field of a task that has what is to run after it, and those that lead on from there to a state machine. So
/// does the target of a delegate.
const CONTINUATION: &str = "m_continuationObject";
const LINKS: [&str; 7] =
    ["StateMachine", "m_stateMachine", "m_action", "_continuation", "m_continuation", "m_task", "_items"];
const MAX_LINKS: usize = 16;

/// The states that are no place to resume at.
const RUNNING: i32 = -1;
const FINISHED: i32 = -2;

pub enum Relation {
    Resumption,
    /// An async method that has awaited this one goes on.
    Awaiter,
}

/// One call of an iterator or an async method.
pub struct Machine {
    class: &'static TypeDef,
    pub is_async: bool,
    identity: Option<Root>,
    /// It has none before it is first suspended.
    task: Option<Root>,
    /// The task that another of the program's async methods awaits: that one, or one that waits for it, as `WhenAll`'s.
    awaited: Option<Root>,
    has_finished: bool,
    /// While it runs. Another thread may resume it before this frame has returned.
    frame: Option<SourceFrame>,
}

/// Whether this is the method of a state machine that has the source's statements.
pub fn is_move_next(def: &MethodDef) -> bool {
    def.name == "MoveNext" && has_field(def.owner, STATE)
}

fn has_field(class: &'static TypeDef, name: &str) -> bool {
    class.fields().is_ok_and(|fields| fields.iter().any(|field| field.name == name))
}

/// The first object in a struct, or in those inside it, that `is_wanted` takes along with its field's name.
fn find_in<'t>(value: Value<'t>, is_wanted: &dyn Fn(&str, Object) -> bool) -> Option<Object<'t>> {
    value.fields().into_iter().find_map(|field| match value.field(field).ok()? {
        Value::Object(object) if is_wanted(field.def.name, object) => Some(object),
        inner @ Value::Bare(_) if !field.ty().ok()?.is_reference() && inner.number().is_none() => {
            find_in(inner, is_wanted)
        }
        _ => None,
    })
}

fn state_of(machine: Value) -> Option<i32> {
    Some(machine.field_named(STATE)?.number()?.integer()? as i32)
}

fn task_of(machine: Value<'_>) -> Option<Object<'_>> {
    find_in(machine.field_named(BUILDER)?, &|name, _| name == TASK)
}

fn identity_of(machine: Value<'_>) -> Option<Object<'_>> {
    if let Value::Object(object) = machine { Some(object) } else { task_of(machine) }
}

/// The task that one of the program's machines awaits, if `next`, which runs after `task`, leads to such a machine.
fn awaited_task<'t>(task: Object<'t>, next: Value<'t>, links: usize) -> Option<Object<'t>> {
    let links = links.checked_sub(1)?;
    if next.field_named(STATE).is_some() {
        let assembly = next.ty()?.def()?.assembly.primary();
        return (!assembly.is_library && assembly.has_symbols()).then_some(task);
    } else if let Some(array) = next.object()?.as_array() {
        return (0..array.len()).find_map(|at| awaited_task(task, Value::of(array.variable(at)?), links));
    }
    let follow = |task, name| awaited_task(task, next.field_named(name)?, links);
    let delegate = task.ty().loader.library.delegate;
    let mut names = LINKS.into_iter().chain([delegate.target.unwrap_or(delegate.first_argument).name()]);
    names.find_map(|name| follow(task, name)).or_else(|| follow(next.object()?, CONTINUATION))
}

/// # Safety
/// The frame has not ended.
unsafe fn this_of(thread: &Thread, frame: SourceFrame) -> Option<Value<'_>> {
    // SAFETY: the caller's promise.
    unsafe { frame.variable(thread, 0) }.map(Value::of)
}

impl Machine {
    /// # Safety
    /// The frame does not end before [`Machine::depart`] or [`Machine::forget_frame`], or before the result is dropped.
    pub unsafe fn running_in(thread: &Thread, frame: SourceFrame) -> Option<Self> {
        let class = Some(frame.method.def).filter(|def| is_move_next(def))?.owner;
        let is_async = has_field(class, BUILDER);
        let mut machine = Self {
            class,
            is_async,
            identity: None,
            task: None,
            awaited: None,
            has_finished: false,
            frame: Some(frame),
        };
        machine.remember(thread);
        Some(machine)
    }

    /// Notes that it runs in the thread's innermost frame.
    ///
    /// # Safety
    /// As for [`Machine::running_in`].
    pub unsafe fn note_running(&mut self, thread: &Thread) {
        self.frame = SourceFrame::innermost(thread);
        self.remember(thread);
    }

    fn this<'t>(&self, thread: &'t Thread) -> Option<Value<'t>> {
        // SAFETY: the promise of whoever has given the frame.
        unsafe { this_of(thread, self.frame?) }
    }

    fn remember(&mut self, thread: &Thread) {
        // One that finishes at once gets a task then, which nothing has to wait for.
        let Some(this) = self.this(thread).filter(|&this| state_of(this) != Some(FINISHED)) else { return };
        if self.identity.is_none() {
            self.identity = identity_of(this).map(|object| Root::new(thread, object));
        }
        if self.task.is_none() {
            self.task = task_of(this).map(|object| Root::new(thread, object));
        }
        let find = |task| awaited_task(task, Value::Object(task).field_named(CONTINUATION)?, MAX_LINKS);
        self.awaited = task_of(this).and_then(find).map(|object| Root::new(thread, object));
    }

    /// Whether it has finished after its caller has gone on, and none of the program's async methods awaits it.
    pub fn is_abandoned(&self, thread: &Thread) -> bool {
        self.has_task()
            && self.awaited.is_none()
            && (self.has_finished || self.this(thread).and_then(state_of) == Some(FINISHED))
    }

    /// Whether its caller has gone on without it, and will have to await it.
    pub fn has_task(&self) -> bool {
        self.task.is_some()
    }

    pub fn forget_frame(&mut self) {
        self.frame = None;
    }

    /// Notes that its frame returns, and says whether it is to be resumed.
    pub fn depart(&mut self, thread: &Thread) -> bool {
        let state = self.this(thread).and_then(state_of);
        self.has_finished = state == Some(FINISHED);
        self.forget_frame();
        !matches!(state, None | Some(RUNNING | FINISHED))
    }

    /// What the thread's innermost frame, a call of `def` that has just begun, has to do with this machine.
    pub fn relation_to_innermost(&self, thread: &Thread, def: &MethodDef) -> Option<Relation> {
        if !is_move_next(def) {
            return None;
        }
        // SAFETY: the frame is this thread's, and has called the debugger.
        let other = unsafe { this_of(thread, SourceFrame::innermost(thread)?) }?;
        let [identity, task, awaited] =
            [&self.identity, &self.task, &self.awaited].map(|root| root.as_ref()?.get(thread).ok());
        let identity = identity.or_else(|| identity_of(self.this(thread)?));
        // With a builder that has no task, one instance cannot be told from the next.
        let is_same = if identity.is_some() { identity_of(other) == identity } else { self.frame.is_none() };
        if def.owner == self.class && is_same && (identity.is_some() || state_of(other) != Some(RUNNING)) {
            return Some(Relation::Resumption);
        }
        let is_own = |_: &str, object: Object| [identity, task, awaited].contains(&Some(object));
        let mut awaiters = other.fields().into_iter().filter(|field| field.def.name.starts_with(AWAITER));
        let awaits = awaiters.any(|field| other.field(field).is_ok_and(|it| find_in(it, &is_own).is_some()));
        awaits.then_some(Relation::Awaiter)
    }
}
