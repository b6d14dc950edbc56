//! Steps: at which probe one ends.
//!
//! A step belongs to a frame, and frames are told apart by their addresses: a caller's is higher. When the frame is
//! that of an iterator or an async method, the step follows its [state machine](Machine) to the next.

use super::machines::{Machine, Relation};
use crate::jit::{Probe, ProbeKind, Probes};
use crate::loader::MethodDef;
use crate::vm::Thread;
use crate::vm::debugging::SourceFrame;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    In,
    Over,
    Out,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    /// The program has not started.
    Nowhere,
    Frame {
        thread: u32,
        address: usize,
    },
    /// The frame has returned.
    Left {
        thread: u32,
    },
    /// The state machine is suspended, or has finished and waits for whoever awaits it.
    Suspended,
    /// It has finished with nothing to follow. Whichever thread is next in the source is where the program goes on.
    Anywhere,
}

pub struct Step {
    direction: Direction,
    place: Place,
    /// In a step out, the address of the next source frame. Those below it do not count.
    floor: usize,
    machine: Option<Machine>,
}

/// Whether a method asks that no step end in it.
fn is_stepped_through(def: &MethodDef) -> bool {
    let image = &def.owner.assembly.image;
    ["DebuggerStepThroughAttribute", "DebuggerHiddenAttribute", "DebuggerNonUserCodeAttribute"].iter().any(
        |name| {
            let has_it = |token| matches!(image.attribute(token, "System.Diagnostics", name), Ok(Some(_)));
            has_it(def.token) || has_it(def.owner.token)
        },
    )
}

impl Step {
    /// To the first statement that any thread runs.
    pub fn to_entry() -> Self {
        Self { direction: Direction::In, place: Place::Nowhere, floor: 0, machine: None }
    }

    /// From the innermost of the source frames of the thread with this id.
    ///
    /// # Safety
    /// The program is stopped, and the frames are of this stop.
    pub unsafe fn new(
        thread: &Thread,
        id: u32,
        direction: Direction,
        mut frames: impl Iterator<Item = SourceFrame>,
    ) -> Self {
        let Some(frame) = frames.next() else {
            return Self { direction, place: Place::Left { thread: id }, floor: 0, machine: None };
        };
        let caller = frames.find(|caller| direction == Direction::Out && caller.address > frame.address);
        Self {
            direction,
            place: Place::Frame { thread: id, address: frame.address },
            floor: caller.map_or(0, |caller| caller.address),
            // SAFETY: the caller's promise. A step tells its machine of each way out of the frame.
            machine: unsafe { Machine::running_in(thread, frame) },
        }
    }

    pub fn thread(&self) -> Option<u32> {
        match self.place {
            Place::Frame { thread, .. } | Place::Left { thread } => Some(thread),
            Place::Nowhere | Place::Suspended | Place::Anywhere => None,
        }
    }

    /// Notes that a thread is at a probe, in the frame at `address`. Returns the reason, if the step ends there.
    pub fn arrive(
        &mut self,
        thread: &Thread,
        probes: &Probes,
        probe: &Probe,
        address: usize,
    ) -> Option<&'static str> {
        let (id, is_statement) = (thread.record.id, probe.kind == ProbeKind::Statement);
        let here = Place::Frame { thread: id, address };
        if self.place != here && probe.offset == 0 {
            match self.machine.as_ref().and_then(|machine| machine.relation_to_innermost(thread, probes.def))
            {
                Some(Relation::Resumption) => self.place = here,
                Some(Relation::Awaiter) => self.move_to(thread, here),
                None => {}
            }
        }
        if self.place != here && self.machine.as_ref().is_some_and(|machine| machine.is_abandoned(thread)) {
            (self.place, self.machine) = (Place::Anywhere, None);
        }
        let is_back_in_statement = || {
            probe.kind == ProbeKind::Arrival
                && probes.def.symbols().is_some_and(|it| it.is_in_statement(probe.offset))
        };
        if self.place != here {
            let is_outside = match self.place {
                Place::Anywhere if is_stepped_through(probes.def) => return None,
                Place::Anywhere => return (is_statement || is_back_in_statement()).then_some("step"),
                Place::Nowhere => return is_statement.then_some("entry"),
                Place::Frame { thread, address: own } if thread == id => address > own,
                Place::Left { thread } if thread == id => true,
                _ => return None,
            };
            let is_awaited = self.machine.as_ref().is_some_and(Machine::has_task);
            let counts = if is_outside {
                address >= self.floor && !is_awaited
            } else {
                self.direction == Direction::In
            };
            if !counts || is_stepped_through(probes.def) {
                return None;
            } else if !is_outside {
                return is_statement.then_some("step");
            }
            self.move_to(thread, here);
            if is_back_in_statement() {
                return Some("step");
            }
        }
        if let Some(machine) = &mut self.machine {
            // SAFETY: a departure and an unwinding both end that.
            unsafe { machine.note_running(thread) };
        }
        if probe.kind == ProbeKind::Departure {
            self.depart(thread);
        }
        (is_statement && self.direction != Direction::Out).then_some("step")
    }

    /// Goes on in a caller, which is the thread's innermost frame.
    fn move_to(&mut self, thread: &Thread, place: Place) {
        if self.direction == Direction::Out {
            self.direction = Direction::Over;
        }
        // SAFETY: a departure and an unwinding both end that.
        let machine =
            SourceFrame::innermost(thread).and_then(|it| unsafe { Machine::running_in(thread, it) });
        (self.place, self.floor, self.machine) = (place, 0, machine);
    }

    fn depart(&mut self, thread: &Thread) {
        let follows = self.machine.as_mut().is_some_and(|machine| {
            let is_suspended = machine.depart(thread);
            machine.has_task() || is_suspended && (machine.is_async || self.direction == Direction::Over)
        });
        if follows {
            self.place = Place::Suspended;
        } else {
            (self.place, self.machine) = (Place::Left { thread: thread.record.id }, None);
        }
    }

    /// Notes that a thread is about to leave some frames.
    pub fn unwind(&mut self, thread: &Thread) {
        if self.thread() == Some(thread.record.id)
            && let Some(machine) = &mut self.machine
        {
            machine.forget_frame();
        }
    }
}
