//! Finds methods and types by the names that a person types.

use super::circles::{self, types};
use super::methods::{instantiate, parameters, reference_sample};
use super::names::{self, Names};
use crate::api::Error;
use crate::api::link::Step;
use crate::loader::{Assembly, Method, MethodDef, Type, TypeDef, Types};

/// How many names an error lists.
const MAX_LISTED: usize = 8;
/// How alike a name must be to the one asked for, from 0 to 1, to be suggested.
const LEAST_LIKENESS: f64 = 0.5;
/// Also bounds the recursion into type arguments.
const MAX_NAME: usize = 2000;

/// A name that has been taken apart: `A<int, B<C>>.M<T>(T)` has the path `A.M`.
struct Name<'a> {
    path: String,
    arguments: Vec<&'a str>,
    parameters: Option<&'a str>,
}

impl<'a> Name<'a> {
    /// A `<` that follows no identifier is part of a name that a compiler made up.
    fn parse(text: &'a str) -> Self {
        let (mut name, mut depth, mut start) =
            (Name { path: String::new(), arguments: Vec::new(), parameters: None }, 0, 0);
        for (at, c) in text.char_indices() {
            match (c, depth) {
                ('(', 0) => return Name { parameters: Some(&text[at..]), ..name },
                ('<', 0) if name.path.ends_with(is_in_identifier) => (depth, start) = (1, at + 1),
                (_, 0) => name.path.push(c),
                (',' | '>', 1) => {
                    name.arguments.push(&text[start..at]);
                    (depth, start) = (usize::from(c == ','), at + 1);
                }
                ('<' | '[' | '(', _) => depth += 1,
                ('>' | ']' | ')', 2..) => depth -= 1,
                _ => {}
            }
        }
        // A list that is not closed matches nothing.
        if depth > 0 {
            name.path.push('<');
        }
        name
    }

    /// Whether the path is `full`, or what follows a dot in it.
    fn ends(&self, full: &str) -> bool {
        let full = Name::parse(&tidy(full)).path;
        full.strip_suffix(&self.path).is_some_and(|start| start.is_empty() || start.ends_with('.'))
    }
}

fn is_in_identifier(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// Drops spaces, and turns the spellings of CIL and of reflection into that of C#.
fn tidy(name: &str) -> String {
    let name: String =
        name.split_whitespace().collect::<String>().replace("::", ".").replace(['+', '/'], ".");
    let mut parts = name.split('`');
    let first = parts.next().unwrap_or_default();
    [first]
        .into_iter()
        .chain(parts.map(|part| part.trim_start_matches(|c: char| c.is_ascii_digit())))
        .collect()
}

fn definitions(assembly: &'static Assembly) -> impl Iterator<Item = &'static MethodDef> {
    types(assembly).flat_map(|class| class.methods().unwrap_or_default())
}

/// The methods of other assemblies whose class `name` mentions, circle by circle.
fn foreign_definitions(
    assembly: &'static Assembly,
    name: &Name<'_>,
) -> impl Iterator<Item = Vec<&'static MethodDef>> {
    let classes = name.path.rsplit_once('.').map(|(classes, _)| classes);
    classes.into_iter().flat_map(move |classes| {
        circles::around(assembly).map(move |circle| {
            let mentioned =
                circle.into_iter().filter(|class| classes.split('.').any(|part| part == names::bare(class)));
            mentioned.flat_map(|class| class.methods().unwrap_or_default()).collect()
        })
    })
}

fn not_found(message: String, mut names: Vec<String>) -> Error {
    let more = names.len().saturating_sub(MAX_LISTED);
    names.truncate(MAX_LISTED);
    if more > 0 {
        names.push(format!("and {more} more"));
    }
    Error::NotFound(
        names.iter().fold(message, |message, name| format!("{message}\n    {}", name.escape_debug())),
    )
}

/// The overloads that `text` names, instantiated as it says.
pub(super) fn methods(assembly: &'static Assembly, text: &str) -> Step<Vec<Method>> {
    if text.len() > MAX_NAME {
        return Err(Error::NotFound(format!("A name may have {MAX_NAME} bytes.")).into());
    }
    let tidied = tidy(text);
    let name = Name::parse(&tidied);
    let is_named = |def: &&MethodDef| {
        name.ends(&names::path(def))
            || def.name.starts_with('.')
                && name.ends(&format!("{}.{}", names::type_path(def.owner), def.name))
    };
    let mut defs: Vec<_> = definitions(assembly).filter(is_named).collect();
    if defs.is_empty() {
        let mut circles =
            foreign_definitions(assembly, &name).map(|all| all.into_iter().filter(is_named).collect());
        defs = circles.find(|found: &Vec<_>| !found.is_empty()).unwrap_or_default();
    }
    // A whole path means that method, even if it also ends the path of another.
    let is_whole = |def: &&MethodDef| Name::parse(&tidy(&names::path(def))).path == name.path;
    if defs.iter().any(is_whole) {
        defs.retain(is_whole);
    }
    let listed = |defs: &[&'static MethodDef]| defs.iter().map(|def| names::definition(def)).collect();
    let Some(first) = defs.first().map(|def| names::path(def)) else {
        return Err(suggest(assembly, text, &name).into());
    };
    if defs.iter().any(|def| names::path(def) != first) {
        return Err(not_found(format!("'{text}' could be any of these:"), listed(&defs)).into());
    }
    let mut found = Vec::new();
    for &def in &defs {
        found.extend(overload(assembly, def, &name)?);
    }
    if found.is_empty() {
        return Err(not_found(format!("No overload fits '{text}'. There are:"), listed(&defs)).into());
    }
    found.retain(|method| !matches!(method.def.body(), Ok(None)));
    if found.is_empty() {
        return Err(Error::NotFound(format!(
            "'{text}' has no CIL: it is abstract, or the runtime supplies it."
        ))
        .into());
    }
    Ok(found)
}

/// The instantiation of `def` that `name` asks for, unless its lists do not fit.
fn overload(assembly: &'static Assembly, def: &'static MethodDef, name: &Name<'_>) -> Step<Option<Method>> {
    let declared = tidy(&names::definition(def));
    let (declared, params) = (Name::parse(&declared), parameters(def)?);
    // The name of an explicit implementation has the lists of its interface in it.
    let given = if declared.arguments == name.arguments { &[][..] } else { &name.arguments };
    if !given.is_empty() && given.len() != params.clone().count() {
        return Ok(None);
    }
    let mut args = Types::new();
    for (index, param) in params.enumerate() {
        args.push(match given.get(index).filter(|text| is_chosen(text, param.name)) {
            Some(text) => ty(assembly, text)?,
            None => reference_sample(param)?,
        });
    }
    let method = instantiate(def, &args)?;
    // A sample need not meet the constraints, but what the user chose must.
    if !given.is_empty()
        && given.iter().zip(parameters(def)?).all(|(&text, param)| is_chosen(text, param.name))
    {
        method.validate()?;
    }
    let exact = tidy(&Names::default().method(method));
    let fits = [None, declared.parameters, Name::parse(&exact).parameters].contains(&name.parameters);
    Ok(fits.then_some(method))
}

fn is_chosen(argument: &str, parameter: &str) -> bool {
    !argument.is_empty() && argument != parameter
}

fn suggest(assembly: &'static Assembly, text: &str, name: &Name<'_>) -> Error {
    let (wanted, parts) = (name.path.to_lowercase(), name.path.split('.').count());
    let likeness = |path: &str| {
        let start = path.rmatch_indices('.').nth(parts - 1).map_or(0, |(dot, _)| dot + 1);
        strsim::normalized_damerau_levenshtein(&wanted, &path[start..].to_lowercase())
    };
    let paths = definitions(assembly).chain(foreign_definitions(assembly, name).flatten()).map(names::path);
    let mut scored: Vec<_> =
        paths.map(|path| (likeness(&path), path)).filter(|&(score, _)| score >= LEAST_LIKENESS).collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0).then_with(|| a.1.cmp(&b.1)));
    scored.dedup();
    let question = if scored.is_empty() { "" } else { " Did you mean one of these?" };
    let message = format!("'{}' has no method '{text}'.{question}", assembly.name.name.escape_debug());
    not_found(message, scored.into_iter().take(MAX_LISTED).map(|(_, path)| path).collect())
}

/// A type of `assembly`, or else of the nearest circle around it that has one.
fn ty(assembly: &'static Assembly, text: &str) -> Step<Type> {
    let loader = assembly.loader;
    if let Some(element) = text.strip_suffix("[]") {
        return Ok(ty(assembly, element)?.vector()?);
    } else if let Some(value) = text.strip_suffix('?') {
        return Ok(loader
            .core()
            .require_type("System", "Nullable`1")?
            .instantiate(&[ty(assembly, value)?])?);
    } else if let Some(items) = text.strip_prefix('(').and_then(|text| text.strip_suffix(')')) {
        return ty(assembly, &format!("System.ValueTuple<{items}>"));
    }
    let name = Name::parse(text);
    let is_named = |def: &&TypeDef| {
        def.arity == name.arguments.len()
            && (names::keyword(def) == Some(text) || name.ends(&names::type_path(def)))
    };
    let mut circles = std::iter::once(types(assembly).collect()).chain(circles::around(assembly));
    let def = circles.find_map(|circle: Vec<_>| {
        circle.into_iter().filter(is_named).min_by_key(|def| def.nesting().count())
    });
    let def = def.ok_or_else(|| Error::NotFound(format!("Type not found: '{text}'.")))?;
    Ok(def.instantiate(&name.arguments.iter().map(|text| ty(assembly, text)).collect::<Step<Types>>()?)?)
}
