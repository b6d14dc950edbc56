//! Breakpoints: from a line of the editor's file to a statement, and from there to the probes that are armed.
//!
//! A breakpoint belongs to a place in the source, and not to a method. So it holds for every instantiation, and for
//! the bodies that a reload brings.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;

use hashbrown::{HashMap, HashSet};
use serde::Deserialize;
use serde_json::{Value, json};

use super::expression::Expression;
use super::protocol::{Answer, Client, Problem};
use crate::jit::{ProbeKind, Probes};
use crate::loader::Assembly;
use crate::metadata::Bytes;
use crate::metadata::pdb::{Document, Span};
use crate::vm::Vm;

/// A breakpoint as the editor asks for it.
#[derive(Deserialize)]
pub struct Wish {
    line: u32,
    column: Option<u32>,
    condition: Option<String>,
}

struct Breakpoint {
    id: u32,
    line: u32,
    column: Option<u32>,
    condition: Answer<Option<Arc<Expression>>>,
    statement: Option<Span>,
}

#[derive(Default)]
pub struct Breakpoints {
    pub client: Client,
    by_file: HashMap<PathBuf, Vec<Breakpoint>>,
    /// The editor's path for each source that it has under another.
    paths: HashMap<String, PathBuf>,
    /// The addresses of the assemblies that have had code compiled.
    assemblies: HashSet<usize>,
    last_id: u32,
}

/// Whether the editor's file is this source. One that was built elsewhere is known by its name and its contents.
fn is_same_file(document: &Document, file: &Path) -> bool {
    let built = Path::new(&document.path);
    if document.path.rsplit(['/', '\\']).next() != file.file_name().and_then(|name| name.to_str()) {
        return false;
    }
    match built.canonicalize() {
        _ if built == file => true,
        Ok(built) => file.canonicalize().is_ok_and(|file| file == built),
        Err(_) => Bytes::read(file).is_ok_and(|contents| document.has_contents(&contents)),
    }
}

/// The statement that a line means: the first that starts there, or else the one that goes on there, or the next.
fn choose(statements: &[Span], line: u32, column: Option<u32>) -> Option<&Span> {
    let start = |span: &&Span| (span.line, span.column);
    let on_line = statements.iter().filter(|span| span.line == line);
    let at_column = on_line.clone().filter(|span| column.is_some_and(|column| span.column <= column));
    if let Some(found) = at_column.max_by_key(start).or(on_line.min_by_key(start)) {
        return Some(found);
    }
    let around =
        statements.iter().filter(|span| (span.line..=span.end_line).contains(&line)).max_by_key(start);
    let next = statements.iter().filter(|span| span.line > line).min_by_key(start);
    // The next one may be in a lambda, inside the one around.
    next.filter(|next| around.is_none_or(|around| next.line <= around.end_line)).or(around)
}

impl Breakpoint {
    fn describe(&self, client: Client) -> Value {
        let reason = match (&self.statement, &self.condition) {
            (_, Err(Problem(reason))) => reason,
            (Some(span), _) => return client.locate(json!({ "id": self.id, "verified": true }), span),
            (None, _) => "No assembly that is loaded has a PDB with code at this line.",
        };
        json!({ "id": self.id, "verified": false, "line": self.line - client.origin().0, "message": reason })
    }
}

impl Breakpoints {
    /// Replaces the breakpoints of a file, and describes the new ones.
    pub fn set(&mut self, vm: &Vm, file: PathBuf, wishes: Vec<Wish>) -> Vec<Value> {
        let (lines, columns) = self.client.origin();
        let mut breakpoints = Vec::new();
        for Wish { line, column, condition } in wishes {
            self.last_id += 1;
            let condition = condition.filter(|text| !text.trim().is_empty());
            breakpoints.push(Breakpoint {
                id: self.last_id,
                line: line.saturating_add(lines),
                column: column.map(|column| column.saturating_add(columns)),
                condition: condition.map(|text| Expression::parse(&text).map(Arc::new)).transpose(),
                statement: None,
            });
        }
        self.by_file.insert(file.clone(), breakpoints);
        self.bind(vm, &file);
        self.arm_all(vm);
        self.by_file[&file].iter().map(|breakpoint| breakpoint.describe(self.client)).collect()
    }

    pub fn clear(&mut self, vm: &Vm) {
        self.by_file.clear();
        self.arm_all(vm);
    }

    /// Finds the statements of a file's breakpoints, and describes those that have moved.
    fn bind(&mut self, vm: &Vm, file: &Path) -> Vec<Value> {
        let (mut verdicts, mut statements) = (HashMap::<*const Document, bool>::new(), Vec::new());
        let mut is_wanted =
            |it: &Arc<Document>| *verdicts.entry(Arc::as_ptr(it)).or_insert_with(|| is_same_file(it, file));
        for assembly in vm.loader.assemblies().into_iter().filter(|assembly| !assembly.is_library) {
            statements.extend(assembly.statements_in(&mut is_wanted));
        }
        let mut moved = Vec::new();
        for breakpoint in self.by_file.get_mut(file).into_iter().flatten() {
            let before = breakpoint.describe(self.client);
            // A file that has been edited since is still that source.
            let is_lost = statements.is_empty();
            breakpoint.statement = match choose(&statements, breakpoint.line, breakpoint.column) {
                None if is_lost => breakpoint.statement.take(),
                found => found.cloned(),
            };
            if let Some(statement) = &breakpoint.statement {
                self.paths.insert(statement.document.path.clone(), file.to_owned());
            }
            moved.extend(Some(breakpoint.describe(self.client)).filter(|after| *after != before));
        }
        moved
    }

    /// The same for all files, after new code has come.
    pub fn bind_all(&mut self, vm: &Vm) -> Vec<Value> {
        let files: Vec<_> = self.by_file.keys().cloned().collect();
        let moved = files.iter().flat_map(|file| self.bind(vm, file)).collect();
        self.arm_all(vm);
        moved
    }

    /// Whether this is the first that is heard of an assembly.
    pub fn is_new(&mut self, assembly: &Assembly) -> bool {
        self.assemblies.insert(assembly.primary().address())
    }

    fn arm_all(&self, vm: &Vm) {
        vm.debugging.visit_probes(vm, |probes| self.arm(probes));
    }

    pub fn arm(&self, probes: &Probes) {
        let symbols = probes.def.symbols();
        for probe in probes.all.iter().filter(|probe| probe.kind == ProbeKind::Statement) {
            let statement = symbols.as_ref().and_then(|symbols| symbols.statement_starting_at(probe.offset));
            probe.is_armed.store(statement.is_some_and(|it| self.at(it).next().is_some()), SeqCst);
        }
    }

    /// The id and the condition of each breakpoint on a statement.
    pub fn at(&self, statement: &Span) -> impl Iterator<Item = (u32, Option<Arc<Expression>>)> {
        let is_here = |span: &Span| {
            (span.line, span.column, &span.document.path)
                == (statement.line, statement.column, &statement.document.path)
        };
        let found =
            self.by_file.values().flatten().filter(move |it| it.statement.as_ref().is_some_and(is_here));
        found.filter_map(|breakpoint| Some((breakpoint.id, breakpoint.condition.clone().ok()?)))
    }

    /// A source as the editor names it.
    pub fn source(&self, document: &Document) -> Value {
        let path =
            self.paths.get(&document.path).map_or(document.path.as_str().into(), |it| it.to_string_lossy());
        json!({ "name": path.rsplit(['/', '\\']).next(), "path": path })
    }
}
