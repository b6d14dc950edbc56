//! One method at each stage of its compilation.

use serde::Serialize;

use super::names::{self, Names};
use super::{Context, Reason, Slot, cil, search};
use crate::api::{Assembly, Result};
use crate::arch;
use crate::jit::Inspection;
use crate::loader::{self, Method};
use crate::sharing::{self, Owner, SlotKey};
use crate::vm::Thread;

/// How one instantiation of a method is compiled. The wording of the listings may change.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Explanation {
    /// The method as its source declares it.
    pub definition: String,
    /// The instantiation that is explained.
    pub instantiation: String,
    /// The shape whose code it runs, or the instantiation again.
    pub shape: String,
    /// Where the code finds its context, if it is shared.
    pub context: Option<Context>,
    /// Why it is not shared, or not more widely.
    pub reasons: Vec<Reason>,
    /// The size of the machine code.
    pub native_bytes: usize,
    /// The method's CIL.
    pub cil: Vec<Line>,
    /// The slot layout so far. A note gives what a slot that the code reads holds for this instantiation.
    pub slots: Vec<Line>,
    /// The optimised IR. Each lookup has a note.
    pub ir: Vec<Line>,
    /// The machine code. Each lookup, and the way out for its miss, has a note.
    pub disassembly: Vec<Line>,
}

/// A line of a listing.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Line {
    /// The instruction or the slot.
    pub text: String,
    /// What it has to do with sharing.
    pub note: Option<String>,
}

impl Assembly {
    /// Compiles a method to show how, and each of its overloads. No managed code runs.
    ///
    /// The name is written as in C#, and may leave out its start and its parameters: `List.Add`. Type arguments
    /// in it choose the instantiation: `Dictionary<int, string>.Add`. Without them they are `object`, where that
    /// is allowed. The method's class and the type arguments may be in any assembly that this one refers to. The
    /// error for a name that matches nothing suggests others.
    pub fn explain(&self, name: &str) -> Result<Vec<Explanation>> {
        self.link.enter(|call, assembly| {
            let methods = search::methods(assembly, name)?.into_iter();
            Ok(methods.map(|method| explain(call.thread, method)).collect::<loader::Result<_>>()?)
        })
    }
}

fn explain(thread: &Thread, method: Method) -> loader::Result<Explanation> {
    let (vm, def, names) = (thread.vm, method.def, Names::default());
    let mut inspection = vm.compiler.inspect(thread, method)?;
    let compiled = vm.compiler.assemble_inspected(&mut inspection)?;
    let shape = inspection.shape;
    let mut reasons: Vec<_> =
        inspection.refusals.iter().map(|&refusal| Reason::from_refusal(def, refusal)).collect();
    if reasons.is_empty() && shape == method && Owner::of(method).args().next().is_some() {
        reasons.push(Reason::by_default(vm.contexts.policy, def));
    }
    let layout = if shape.has_holes() {
        vm.contexts.layout(Owner::of(shape))?.keys(Owner::of(shape))
    } else {
        Vec::new()
    };
    let labels: Vec<_> = layout
        .iter()
        .enumerate()
        .map(|(slot, &key)| format!("slot {slot}: {}", Slot::new(key, &names)))
        .collect();
    Ok(Explanation {
        definition: names::definition(def),
        instantiation: names.method(method),
        shape: names.method(shape),
        context: Context::of(shape),
        reasons,
        native_bytes: compiled.code.len(),
        cil: names::open(def).zip(def.body()?).map(|(open, body)| listing(open, body)).unwrap_or_default(),
        slots: slots(method, &inspection, &layout, &labels),
        ir: ir(&inspection, &labels),
        disassembly: disassembly(&compiled, &labels),
    })
}

fn listing(open: Method, body: &loader::Body) -> Vec<Line> {
    let line = |instruction| {
        let text = cil::text(open, body, &instruction);
        Line { text: format!("IL_{:04x}  {text}", instruction.offset), note: None }
    };
    cil::instructions(body).map(line).collect()
}

fn slots(method: Method, inspection: &Inspection, layout: &[SlotKey], labels: &[String]) -> Vec<Line> {
    let (lookups, fillers) = (inspection.lookups(), Owner::of(method).fillers());
    let line = |(&key, label): (&SlotKey, &String)| {
        let exact =
            lookups.iter().any(|&(_, used, _)| used == key).then(|| key.fill_holes(&fillers[..]).ok());
        let note = exact.flatten().map(|exact| format!("read here: {}", Slot::new(exact, &Names::default())));
        Line { text: label.clone(), note }
    };
    layout.iter().zip(labels).map(line).collect()
}

fn ir(inspection: &Inspection, labels: &[String]) -> Vec<Line> {
    let definer = |(value, _, sharing::Slot(slot))| (format!("{value:?}:"), slot as usize);
    let lookups: Vec<_> = inspection.lookups().into_iter().map(definer).collect();
    let line = |text: &str| {
        let lookup = lookups.iter().find(|(start, _)| text.trim_start().starts_with(start.as_str()));
        Line { text: text.into(), note: lookup.and_then(|&(_, slot)| labels.get(slot)).cloned() }
    };
    inspection.function.to_string().lines().map(line).collect()
}

fn disassembly(compiled: &arch::Compiled, labels: &[String]) -> Vec<Line> {
    let note = |offset| {
        compiled.lookups.iter().find_map(|lookup| match lookup.slot {
            slot if lookup.start == offset => labels.get(slot as usize).cloned(),
            slot => (lookup.miss == offset).then(|| format!("miss: fills slot {slot}")),
        })
    };
    let instructions = arch::disassemble(&compiled.code[..compiled.instructions_end as usize]);
    instructions
        .map(|(offset, text)| Line { text: format!("{offset:4x}  {text}"), note: note(offset) })
        .collect()
}
