//! One editor's session with a runtime: what each request does.

use std::path::PathBuf;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Arc, Weak};
use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::breakpoints::Wish;
use super::control::{Control, Stop};
use super::inspection::Inspection;
use super::protocol::{self, Answer, Client, Problem, Request, THROWN, UNHANDLED, event};
use super::stepping::{Direction, Step};
use super::values::{Value, attempt};
use crate::vm::{Machine, Thread, Vm, report};

/// How long the program's methods may take in one request.
const TIME_LIMIT: Duration = Duration::from_secs(3);

/// How long a pause waits for a thread that is running to reach a probe.
const PAUSE_PATIENCE: Duration = Duration::from_millis(100);

const ENDED: &str = "The program has ended.";

/// The arguments of the requests, each of which has some of them.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Arguments {
    thread_id: Option<u32>,
    frame_id: Option<usize>,
    variables_reference: Option<usize>,
    expression: Option<String>,
    source: Option<Source>,
    breakpoints: Option<Vec<Wish>>,
    filters: Option<Vec<String>>,
    stop_on_entry: Option<bool>,
    no_debug: Option<bool>,
}

#[derive(Deserialize)]
struct Source {
    path: PathBuf,
}

fn required<T>(argument: Option<T>, name: &str) -> Answer<T> {
    argument.ok_or_else(|| Problem(format!("The request lacks its '{name}'.")))
}

pub struct Session {
    machine: Weak<Machine>,
    pub control: Arc<Control>,
    inspection: Option<Inspection>,
    /// Whether it observes the runtime. A session that only runs the program does not.
    is_attached: bool,
    pub is_configured: bool,
    pub is_over: bool,
}

impl Session {
    pub fn new(machine: Weak<Machine>, control: Control) -> Self {
        let (inspection, is_attached, is_configured, is_over) = Default::default();
        Self { machine, control: Arc::new(control), inspection, is_attached, is_configured, is_over }
    }

    /// The body of the response. Any event that the request causes is left with the control.
    pub fn serve(&mut self, request: &Request) -> Answer<Json> {
        let machine = self.machine.upgrade().ok_or(ENDED)?;
        let (vm, control, done) = (machine.vm(), self.control.clone(), json!({}));
        let arguments = || request.arguments::<Arguments>();
        let thread_id = || required(arguments()?.thread_id, "threadId");
        Ok(match request.command.as_str() {
            "initialize" => {
                control.state.lock().breakpoints.client = Client::of(request)?;
                protocol::capabilities()
            }
            "attach" => self.attach(vm, &arguments()?).map(|()| done)?,
            "launch" => return Err("This program is running already: attach to it.".into()),
            "disconnect" => {
                self.is_over = true;
                done
            }
            "configurationDone" => {
                self.is_configured = true;
                done
            }
            "setBreakpoints" | "setExceptionBreakpoints" if !self.is_attached => json!({ "breakpoints": [] }),
            "setBreakpoints" => {
                let Arguments { source, breakpoints, .. } = arguments()?;
                let (file, wishes) = (required(source, "source")?.path, breakpoints.unwrap_or_default());
                json!({ "breakpoints": control.state.lock().breakpoints.set(vm, file, wishes) })
            }
            "setExceptionBreakpoints" => {
                let (filters, mut state) = (required(arguments()?.filters, "filters")?, control.state.lock());
                state.stops_at_thrown = filters.iter().any(|filter| filter == THROWN);
                state.stops_at_unhandled = filters.iter().any(|filter| filter == UNHANDLED);
                done
            }
            "threads" => self.enter(vm, |_, thread| Ok(json!({ "threads": threads(thread) })))?,
            "pause" => self.pause(vm, thread_id()?).map(|()| done)?,
            "continue" => {
                self.resume(vm, None);
                json!({ "allThreadsContinued": true })
            }
            "next" => self.step(vm, thread_id()?, Direction::Over).map(|()| done)?,
            "stepIn" => self.step(vm, thread_id()?, Direction::In).map(|()| done)?,
            "stepOut" => self.step(vm, thread_id()?, Direction::Out).map(|()| done)?,
            "stackTrace" => {
                let (id, page) = (thread_id()?, request.arguments()?);
                require_thread(vm, id)?;
                self.inspect(vm, |it, _| Ok(it.stack_trace(id, &page, &control.state.lock().breakpoints)))?
            }
            "scopes" => {
                let frame = required(arguments()?.frame_id, "frameId")?;
                self.inspect(vm, |inspection, thread| inspection.scopes(thread, frame))?
            }
            "variables" => {
                let reference = required(arguments()?.variables_reference, "variablesReference")?;
                self.inspect(vm, |inspection, thread| {
                    inspection.variables(thread, reference, &request.arguments()?)
                })?
            }
            "evaluate" => {
                let Arguments { expression, frame_id, .. } = arguments()?;
                let expression = required(expression, "expression")?;
                let stopped = control.state.lock().stop.as_ref().and_then(|stop| stop.thread);
                self.inspect(vm, |inspection, thread| {
                    inspection.evaluate(thread, &expression, frame_id, stopped)
                })?
            }
            "exceptionInfo" => self.describe_exception(vm)?,
            "source" => return Err("The source file is not on this machine.".into()),
            other => return Err(Problem(format!("rgctx does not know the request '{other}'."))),
        })
    }

    fn attach(&mut self, vm: &Vm, arguments: &Arguments) -> Answer<()> {
        if arguments.no_debug != Some(true) {
            if self.is_attached || !vm.debugging.attach(self.control.clone()) {
                return Err("An editor is attached already.".into());
            }
            self.is_attached = true;
            self.control.state.lock().stops_at_unhandled = true;
            if arguments.stop_on_entry == Some(true) {
                self.resume(vm, Some(Step::to_entry()));
            }
        }
        self.control.state.lock().events.push_back(event("initialized", json!({})));
        Ok(())
    }

    /// Runs `work` as a call into the runtime, which is stopped if it takes too long.
    fn enter<R>(&mut self, vm: &'static Vm, work: impl FnOnce(&mut Self, &Thread) -> Answer<R>) -> Answer<R> {
        let control = self.control.clone();
        vm.attach(|thread| {
            let (record, (_running, finished)) = (thread.record.clone(), channel::<()>());
            let watch = move || {
                if finished.recv_timeout(TIME_LIMIT) == Err(RecvTimeoutError::Timeout) {
                    record.interrupt_call();
                }
            };
            std::thread::scope(|scope| {
                let _running = _running;
                let watcher = std::thread::Builder::new().spawn_scoped(scope, watch);
                watcher
                    .map_err(|error| Problem(format!("The debugger could not start a thread: {error}.")))?;
                control.inspect(thread, || work(self, thread)).ok_or(ENDED)?
            })
        })
    }

    /// The same, for a program that must be stopped.
    fn inspect<R>(
        &mut self,
        vm: &'static Vm,
        work: impl FnOnce(&mut Inspection, &Thread) -> Answer<R>,
    ) -> Answer<R> {
        let exception = match &self.control.state.lock().stop {
            Some(stop) => stop.thread.zip(stop.exception.as_ref().map(|(root, _)| root.clone())),
            None => return Err("The program is running.".into()),
        };
        self.enter(vm, |this, thread| {
            // SAFETY: only this session ends a stop, and it drops the inspection then.
            let inspection =
                this.inspection.get_or_insert_with(|| unsafe { Inspection::new(thread, exception) });
            work(inspection, thread)
        })
    }

    fn resume(&mut self, vm: &Vm, step: Option<Step>) {
        self.inspection = None;
        if self.is_attached {
            self.control.resume(vm, step);
        }
    }

    fn step(&mut self, vm: &'static Vm, id: u32, direction: Direction) -> Answer<()> {
        require_thread(vm, id)?;
        let step = self.inspect(vm, |inspection, thread| {
            let frames = inspection.source_frames(Some(id)).map(|(_, frame)| frame);
            // SAFETY: the frames are of this stop.
            Ok(unsafe { Step::new(thread, id, direction, frames) })
        })?;
        self.resume(vm, Some(step));
        Ok(())
    }

    /// Stops the program, and shows the thread that was asked for if that is in the source.
    fn pause(&mut self, vm: &'static Vm, wanted: u32) -> Answer<()> {
        if !self.is_attached {
            return Err("The program is not being debugged.".into());
        }
        let control = self.control.clone();
        let mut state = control.state.lock();
        if state.stop.is_some() {
            return Ok(());
        }
        (state.stop, state.step) = (Some(Stop { thread: None, exception: None }), None);
        state.update_attention(vm);
        drop(state);
        control.wait_for_a_thread(PAUSE_PATIENCE);
        let found = self.inspect(vm, |inspection, _| {
            Ok(inspection.source_frames(Some(wanted)).chain(inspection.source_frames(None)).next())
        })?;
        let shown = found.map_or(wanted, |(thread, _)| thread);
        control.stop(vm, &mut control.state.lock(), shown, json!({ "reason": "pause" }));
        Ok(())
    }

    fn describe_exception(&mut self, vm: &'static Vm) -> Answer<Json> {
        let thrown = self.control.state.lock().stop.as_ref().and_then(|stop| stop.exception.clone());
        let (exception, is_unhandled) = thrown.ok_or("The program has not stopped at an exception.")?;
        let report = self.enter(vm, |_, it| Ok(report::describe(it, attempt(it, exception.get(it))?)))?;
        Ok(json!({
            "exceptionId": report.class,
            "description": report.message,
            "breakMode": if is_unhandled { "unhandled" } else { "always" },
            "details": { "message": report.message, "fullTypeName": report.class, "stackTrace": report.trace },
        }))
    }
}

/// The program goes on without its debugger.
impl Drop for Session {
    fn drop(&mut self) {
        if let Some(machine) = self.machine.upgrade().filter(|_| self.is_attached) {
            let (vm, mut state) = (machine.vm(), self.control.state.lock());
            (state.stops_at_thrown, state.stops_at_unhandled) = (false, false);
            state.breakpoints.clear(vm);
            drop(state);
            self.resume(vm, None);
            vm.debugging.detach();
        }
    }
}

fn require_thread(vm: &Vm, id: u32) -> Answer<()> {
    vm.threads.find(id).map(drop).ok_or_else(|| Problem(format!("There is no thread {id}.")))
}

/// Each thread but the debugger's own.
fn threads(own: &Thread) -> Vec<Json> {
    let mut records = own.vm.threads.all();
    records.retain(|record| record.id != own.record.id);
    let describe = |record: Arc<crate::vm::ThreadRecord>| {
        let name = || {
            let object = Value::from(record.object.get()?.get(own).ok()?);
            Some(object.member(own, "Name").ok()??.object()?.as_str()?.to_string())
        };
        json!({ "id": record.id, "name": name().unwrap_or_else(|| format!("Thread {}", record.id)) })
    };
    records.into_iter().map(describe).collect()
}
