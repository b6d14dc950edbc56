//! Runs the conformance cases under one policy, and finds out from the run's report what they shared.

use std::collections::BTreeMap;
use std::io::{Read, Write};

use rgctx::report::Body;
use rgctx::{ClassLibrary, Config, Policy, Runtime, Specialization, Stress};

use crate::Result;

const CASES: &[u8] = include_bytes!("../../tests/conformance/conformance.exe");

/// How the type arguments of a probe's instantiations differ.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kin {
    Reference,
    /// They are one generic struct at different references.
    Mixed,
    SameLayout,
}

/// The value types that the cases use. Every other type argument is a reference.
const VALUE_TYPES: [(&str, Option<Kin>); 5] = [
    ("<Pair<Apple>>", Some(Kin::Mixed)),
    ("<Pair<Pear>>", Some(Kin::Mixed)),
    ("<int>", Some(Kin::SameLayout)),
    ("<Count>", Some(Kin::SameLayout)),
    ("<int?>", None),
];

/// A method with the opcode under test, at several type arguments of one kin.
pub struct Probe {
    /// As `ROW/COLUMN`.
    pub cell: String,
    pub definition: String,
    pub kin: Kin,
    /// Whether those instantiations all ran one body.
    pub is_shared: bool,
}

pub struct Outcome {
    /// The cells with a case that gave a wrong answer.
    pub wrong: Vec<String>,
    pub probes: Vec<Probe>,
}

pub fn run(policy: Policy, library: ClassLibrary) -> Result<Outcome> {
    let (runtime, mut wrong) = (runtime(policy, library, std::io::sink())?, Vec::new());
    let program = runtime.load_bytes(CASES)?.find_type("Program")?;
    for case in case_names()?.lines() {
        if !matches!(program.call::<(Vec<String>,), i32>("Main", (vec![case.to_owned()],)), Ok(0)) {
            writeln!(std::io::stderr(), "rgctx: the case {case} failed")?;
            wrong.push(cell(case, '/'));
        }
    }
    Ok(Outcome { wrong, probes: probes(&runtime.report()?.bodies) })
}

/// The cell that a case's name, or its namespace, starts with.
fn cell(name: &str, separator: char) -> String {
    name.split(separator).take(2).collect::<Vec<_>>().join("/").replace('_', "-")
}

fn probes(bodies: &[Body]) -> Vec<Probe> {
    let mut bodies_run = BTreeMap::<_, Vec<usize>>::new();
    for (index, body) in bodies.iter().enumerate().filter(|(_, body)| body.definition.contains(".Probe")) {
        for name in &body.instantiations {
            let value_type = VALUE_TYPES.iter().find(|(argument, _)| name.contains(argument));
            if let Some(kin) = value_type.map_or(Some(Kin::Reference), |&(_, kin)| kin) {
                bodies_run.entry((&body.definition, kin)).or_default().push(index);
            }
        }
    }
    let probe = |((definition, kin), bodies): ((&String, Kin), Vec<usize>)| {
        let is_shared = bodies.iter().all(|&body| body == bodies[0]);
        Probe { cell: cell(definition, '.'), definition: definition.clone(), kin, is_shared }
    };
    bodies_run.into_iter().filter(|(_, bodies)| bodies.len() > 1).map(probe).collect()
}

fn runtime(policy: Policy, library: ClassLibrary, output: impl Write + Send + 'static) -> Result<Runtime> {
    let config = Config::new().class_library(library).sharing(policy).stdout(output);
    let config = config.specialization(Specialization::Never).stress(Stress::OptimizeAtOnce);
    Ok(Runtime::new(config.record_instantiations(true))?)
}

fn case_names() -> Result<String> {
    let (mut reader, writer) = std::io::pipe()?;
    let listing = std::thread::spawn(move || {
        let mut names = String::new();
        reader.read_to_string(&mut names).map(|_| names)
    });
    let runtime = runtime(Policy::default(), ClassLibrary::Builtin, writer)?;
    runtime.load_bytes(CASES)?.run_main(&[] as &[&str])?;
    drop(runtime);
    Ok(listing.join().map_err(|_| "the list of cases could not be read")??)
}
