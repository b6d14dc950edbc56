//! Answers what an editor asks of a program that is stopped. The numbers that it hands out last until that goes on.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::breakpoints::Breakpoints;
use super::evaluation::Evaluator;
use super::expression::{EXCEPTION, Expression};
use super::presentation::{element_count, has_parts, text, visit_elements, visit_fields};
use super::protocol::{Answer, Problem};
use super::scopes::{Scope, title};
use super::values::{Value, attempt, fields_of, source_name};
use crate::loader::{Field, Type};
use crate::metadata::flags::FieldFlags;
use crate::metadata::pdb::Span;
use crate::vm::debugging::{self, SourceFrame};
use crate::vm::{Object, Root, Thread, Variable, trace};

/// The most elements in one answer. A client asks for more by their positions.
const MAX_ELEMENTS: usize = 1000;

struct Frame {
    thread: u32,
    title: String,
    statement: Option<Span>,
    source: Option<SourceFrame>,
}

/// What opens into variables.
enum Node {
    Locals(SourceFrame),
    Statics(SourceFrame),
    GenericContext(SourceFrame),
    Exception,
    /// An object, or a box with a copy of a struct.
    Object(Root),
    /// A value that can only be on a stack, where it is.
    OnStack(Type, usize),
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Page {
    #[serde(alias = "startFrame")]
    start: Option<usize>,
    #[serde(alias = "levels")]
    count: Option<usize>,
    filter: Option<String>,
}

/// The stacks of one stop, and what has been opened in them. A frame or a node has its position plus one for its number.
pub struct Inspection {
    frames: Vec<Frame>,
    nodes: Vec<Node>,
    /// The one that the program has stopped at, with its thread.
    exception: Option<(u32, Arc<Root>)>,
}

fn statics_of(class: Type) -> Vec<(&'static str, Field)> {
    let is_shown = |field: &Field| field.def.is_static() && !field.def.flags.contains(FieldFlags::LITERAL);
    let fields = fields_of(class).into_iter().filter(|it| is_shown(it) && !it.def.owner.assembly.is_library);
    fields.filter_map(|field| Some((source_name(field)?, field))).collect()
}

impl Inspection {
    /// # Safety
    /// The program is stopped. The result is used only while it is, and in [`Control::inspect`](super::control::Control::inspect).
    pub unsafe fn new(thread: &Thread, exception: Option<(u32, Arc<Root>)>) -> Self {
        let (_units, mut frames) = (thread.vm.units.hold(), Vec::new());
        for (id, entries) in debugging::stacks(thread) {
            for entry in entries {
                let (title, statement) = (title(entry.call.method), entry.call.source());
                // Before its first statement, a method is shown at that.
                let first = || entry.frame?.method.def.symbols()?.statements().next().cloned();
                frames.push(Frame {
                    thread: id,
                    title,
                    statement: statement.or_else(first),
                    source: entry.frame,
                });
            }
        }
        // The frames of an async `Main` have gone when its exception is found to be unhandled. Its trace has their lines.
        if let Some((id, root)) = &exception
            && !frames.iter().any(|frame| frame.thread == *id && frame.statement.is_some())
            && let Ok(object) = root.get(thread)
        {
            let past = trace::of_exception(thread, object).into_iter().filter_map(|call| {
                Some(Frame {
                    thread: *id,
                    statement: Some(call.source()?),
                    title: title(call.method),
                    source: None,
                })
            });
            frames.splice(..0, past);
        }
        Self { frames, nodes: Vec::new(), exception }
    }

    fn exception<'t>(&self, thread: &'t Thread) -> Option<Object<'t>> {
        self.exception.as_ref()?.1.get(thread).ok()
    }

    /// Those of one thread, or of all, innermost first, each with its thread.
    pub fn source_frames(&self, thread: Option<u32>) -> impl Iterator<Item = (u32, SourceFrame)> {
        let frames = self.frames.iter().filter(move |frame| thread.is_none_or(|id| id == frame.thread));
        frames.filter_map(|frame| Some((frame.thread, frame.source?)))
    }

    /// The frames of a thread. Those of the class library that are above the first with a source are left out.
    pub fn stack_trace(&self, thread: u32, page: &Page, breakpoints: &Breakpoints) -> Json {
        let own: Vec<_> = (1..).zip(&self.frames).filter(|(_, frame)| frame.thread == thread).collect();
        let own = &own[own.iter().position(|(_, frame)| frame.statement.is_some()).unwrap_or(0)..];
        let describe = |&(id, frame): &(usize, &Frame)| match &frame.statement {
            Some(span) => {
                let source = breakpoints.source(&span.document);
                breakpoints.client.locate(json!({ "id": id, "name": frame.title, "source": source }), span)
            }
            None => {
                json!({ "id": id, "name": frame.title, "line": 0, "column": 0, "presentationHint": "subtle" })
            }
        };
        let count = page.count.filter(|&count| count > 0).unwrap_or(usize::MAX);
        let frames: Vec<_> = own.iter().skip(page.start.unwrap_or(0)).take(count).map(describe).collect();
        json!({ "stackFrames": frames, "totalFrames": own.len() })
    }

    fn frame(&self, id: usize) -> Answer<Option<SourceFrame>> {
        let frame = self.frames.get(id.wrapping_sub(1));
        Ok(frame.ok_or_else(|| Problem(format!("There is no frame {id}.")))?.source)
    }

    fn scope<'t>(&self, thread: &'t Thread, frame: SourceFrame) -> Scope<'t> {
        // SAFETY: the promise to `new`.
        unsafe { Scope::new(thread, frame) }
    }

    fn add(&mut self, node: Node) -> usize {
        self.nodes.push(node);
        self.nodes.len()
    }

    pub fn scopes(&mut self, thread: &Thread, id: usize) -> Answer<Json> {
        let mut scopes = Vec::new();
        if let Some(frame) = self.frame(id)? {
            let scope = self.scope(thread, frame);
            for (name, node, is_shown) in [
                ("Locals", Node::Locals(frame), true),
                ("Statics", Node::Statics(frame), !statics_of(scope.class()).is_empty()),
                ("Generic context", Node::GenericContext(frame), scope.is_generic()),
            ] {
                if is_shown {
                    scopes.push(
                        json!({ "name": name, "variablesReference": self.add(node), "expensive": false }),
                    );
                }
            }
            scopes[0]["presentationHint"] = "locals".into();
        }
        if self.exception.as_ref().is_some_and(|(own, _)| *own == self.frames[id - 1].thread) {
            let reference = self.add(Node::Exception);
            scopes.push(json!({ "name": "Exception", "variablesReference": reference, "expensive": false }));
        }
        Ok(json!({ "scopes": scopes }))
    }

    /// A value, with its text under `key`.
    fn describe<'t>(&mut self, thread: &'t Thread, key: &str, value: Value<'t>) -> Answer<Json> {
        let (ty, value) = (value.type_name(), value.unwrapped(thread)?);
        let mut described = json!({ key: text(thread, value), "type": ty, "variablesReference": 0 });
        if has_parts(thread, value) {
            let node = match (value.boxed(thread)?, value) {
                (Some(object), _) => Node::Object(Root::new(thread, object)),
                (None, Value::Bare(variable)) => Node::OnStack(variable.ty(), variable.address()),
                (None, _) => return Ok(described),
            };
            described["variablesReference"] = self.add(node).into();
            if let Some(count) = element_count(thread, value) {
                described["indexedVariables"] = count.into();
            }
        }
        Ok(described)
    }

    pub fn variables<'t>(&mut self, thread: &'t Thread, reference: usize, page: &Page) -> Answer<Json> {
        let node = self.nodes.get(reference.wrapping_sub(1));
        let (mut scope, mut value, mut statics) = (None, None, Vec::new());
        match *node.ok_or_else(|| Problem(format!("There are no variables with the number {reference}.")))? {
            Node::Locals(frame) => scope = Some(self.scope(thread, frame)),
            Node::Statics(frame) => statics = statics_of(self.scope(thread, frame).class()),
            Node::GenericContext(frame) => {
                let row = |(name, text)| json!({ "name": name, "value": text, "variablesReference": 0 });
                let rows = self.scope(thread, frame).generic_context()?;
                return Ok(json!({ "variables": rows.into_iter().map(row).collect::<Vec<_>>() }));
            }
            Node::Exception => {
                let exception = self.exception(thread).map_or(Value::Null(None), Value::from);
                let mut variable = self.describe(thread, "value", exception)?;
                variable["name"] = EXCEPTION.into();
                return Ok(json!({ "variables": [variable] }));
            }
            Node::Object(ref root) => value = Some(Value::from(attempt(thread, root.get(thread))?)),
            // SAFETY: it is in a source frame or in one of its callers, and those stay.
            Node::OnStack(ty, address) => value = Some(Value::Bare(unsafe { Variable::at(ty, address) })),
        }
        let mut variables = Vec::new();
        let mut visit = |name: String, value: Answer<Value<'t>>| {
            let failed = |Problem(why)| json!({ "value": format!("<{why}>"), "variablesReference": 0 });
            let mut variable = value.and_then(|it| self.describe(thread, "value", it)).unwrap_or_else(failed);
            variable["name"] = name.into();
            variables.push(variable);
        };
        if page.filter.as_deref() != Some("indexed") {
            if let Some(scope) = scope {
                for named in scope.variables() {
                    visit(named.name.clone(), scope.value(&named));
                }
                scope.visit_constants(&mut visit);
            }
            for (name, field) in statics {
                visit(name.into(), Value::of_static(thread, field));
            }
            if let Some(value) = value {
                visit_fields(thread, value, &mut visit);
            }
        }
        if let Some(value) = value.filter(|_| page.filter.as_deref() != Some("named")) {
            let (start, wanted) = (page.start.unwrap_or(0), page.count.filter(|&count| count > 0));
            let end = start.saturating_add(wanted.unwrap_or(MAX_ELEMENTS));
            visit_elements(thread, value, start..end, &mut visit)?;
            let more = element_count(thread, value).unwrap_or(0).saturating_sub(end);
            if wanted.is_none() && more > 0 {
                variables
                    .push(json!({ "name": "...", "value": format!("{more} more"), "variablesReference": 0 }));
            }
        }
        Ok(json!({ "variables": variables }))
    }

    /// Without a frame, it takes the innermost source frame of `stopped`.
    pub fn evaluate(
        &mut self,
        thread: &Thread,
        text: &str,
        id: Option<usize>,
        stopped: Option<u32>,
    ) -> Answer<Json> {
        let frame = match id {
            Some(id) => self.frame(id)?,
            None => self.source_frames(stopped).next().map(|(_, frame)| frame),
        };
        let scope = frame.map(|frame| self.scope(thread, frame));
        let evaluator = Evaluator { thread, scope, exception: self.exception(thread) };
        self.describe(thread, "result", evaluator.evaluate(&Expression::parse(text)?)?)
    }
}
