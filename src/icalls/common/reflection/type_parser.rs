//! Finding a type by its name: ``Outer+Inner`1[[Argument, Assembly]][,]&, Assembly``.

use super::error::{Result, raise};
use super::search::{ask_for_type, load_by_name};
use super::type_names::DELIMITERS;
use super::{generics, modules};
use crate::loader::{Assembly, Type, TypeDef, TypeKind, Types};
use crate::vm::{Fault, Thread};

/// How deeply type arguments may nest in a name.
const MAX_DEPTH: usize = 64;

#[derive(Debug, Default, PartialEq)]
struct Name<'a> {
    /// The outermost type, with its namespace, then each type nested in the one before.
    path: Vec<String>,
    args: Vec<Name<'a>>,
    suffixes: Vec<Suffix>,
    assembly: Option<&'a str>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Suffix {
    Vector,
    Array(u32),
    Pointer,
    ByRef,
}

/// What is left of the text. Each method gives `None` if the text is not a name.
struct Parser<'a>(&'a str);

impl<'a> Parser<'a> {
    fn whole(text: &'a str) -> Option<Name<'a>> {
        let mut parser = Self(text);
        parser.qualified(0).filter(|_| parser.0.trim_start().is_empty())
    }

    fn eat(&mut self, symbol: char) -> bool {
        let Some(rest) = self.0.trim_start().strip_prefix(symbol) else { return false };
        self.0 = rest;
        true
    }

    fn identifier(&mut self) -> Option<String> {
        let (mut chars, mut identifier) = (self.0.trim_start().chars(), String::new());
        while let Some(next) =
            chars.clone().next().filter(|&next| next == '\\' || !DELIMITERS.contains(&next))
        {
            identifier.push(chars.nth(usize::from(next == '\\'))?);
        }
        self.0 = chars.as_str();
        (!identifier.is_empty()).then_some(identifier)
    }

    fn qualified(&mut self, depth: usize) -> Option<Name<'a>> {
        let mut name = self.unqualified(depth)?;
        if self.eat(',') {
            let (assembly, rest) = self.0.split_at(self.0.find(']').unwrap_or(self.0.len()));
            (name.assembly, self.0) = (Some(Some(assembly.trim()).filter(|text| !text.is_empty())?), rest);
        }
        Some(name)
    }

    fn unqualified(&mut self, depth: usize) -> Option<Name<'a>> {
        let mut name =
            Name { path: vec![self.identifier().filter(|_| depth < MAX_DEPTH)?], ..Name::default() };
        while self.eat('+') {
            name.path.push(self.identifier()?);
        }
        if self.0.strip_prefix('[').is_some_and(|rest| !rest.trim_start().starts_with([']', ',', '*'])) {
            while self.eat(if name.args.is_empty() { '[' } else { ',' }) {
                name.args.push(self.argument(depth + 1)?);
            }
            if !self.eat(']') {
                return None;
            }
        }
        while self.0.trim_start().starts_with(['*', '&', '[']) && name.suffixes.last() != Some(&Suffix::ByRef)
        {
            name.suffixes.push(self.suffix()?);
        }
        Some(name)
    }

    fn argument(&mut self, depth: usize) -> Option<Name<'a>> {
        if self.eat('[') { self.qualified(depth).filter(|_| self.eat(']')) } else { self.unqualified(depth) }
    }

    fn suffix(&mut self) -> Option<Suffix> {
        if !self.eat('[') {
            return if self.eat('*') {
                Some(Suffix::Pointer)
            } else {
                self.eat('&').then_some(Suffix::ByRef)
            };
        }
        let (mut rank, is_bounded) = (1, self.eat('*'));
        while self.eat(',') {
            rank += 1;
        }
        self.eat(']').then_some(if rank == 1 && !is_bounded { Suffix::Vector } else { Suffix::Array(rank) })
    }
}

struct Search<'a> {
    thread: &'a Thread,
    /// Where a name without an assembly is looked for, before the core library.
    home: &'static Assembly,
    ignores_case: bool,
}

impl Search<'_> {
    fn resolve(&self, name: &Name<'_>, within: Option<&'static Assembly>) -> Result<Type> {
        let def = self.definition(name, within)?;
        let args = name.args.iter().map(|arg| self.resolve(arg, None)).collect::<Result<Types>>()?;
        let mut ty = if args.is_empty() { def.as_type()? } else { generics::instantiate(def, &args)? };
        for suffix in &name.suffixes {
            ty = ty.loader.intern(match *suffix {
                Suffix::Vector => TypeKind::Vector(ty),
                Suffix::Array(rank) => TypeKind::Array(ty, rank),
                Suffix::Pointer => TypeKind::Pointer(ty),
                Suffix::ByRef => TypeKind::ByRef(ty),
            })?;
        }
        Ok(ty)
    }

    fn definition(&self, name: &Name<'_>, within: Option<&'static Assembly>) -> Result<&'static TypeDef> {
        let within = match name.assembly {
            Some(text) => Some(load_by_name(self.thread, text)?.ok_or_else(|| {
                raise(
                    Fault::FileNotFound,
                    format!("Could not load file or assembly '{text}' or one of its dependencies."),
                )
            })?),
            None => within,
        };
        for assembly in
            [within.unwrap_or(self.home)].into_iter().chain(within.is_none().then(|| self.home.loader.core()))
        {
            if let Some(def) = self.find(assembly, &name.path)? {
                return Ok(def);
            }
        }
        let (path, assembly) = (name.path.join("+"), within.unwrap_or(self.home).name.name);
        let offered = ask_for_type(self.thread, &path)?;
        let found = offered.map(|assembly| self.find(assembly, &name.path)).transpose()?.flatten();
        found.ok_or_else(|| {
            raise(Fault::TypeLoad, format!("Could not load type '{path}' from assembly '{assembly}'."))
        })
    }

    fn find(&self, assembly: &'static Assembly, path: &[String]) -> Result<Option<&'static TypeDef>> {
        modules::find_type(assembly, path, self.ignores_case)
    }
}

fn parse(text: &str) -> Result<Name<'_>> {
    Parser::whole(text).ok_or_else(|| raise(Fault::Argument, format!("'{text}' is not the name of a type.")))
}

/// The type that a name in the metadata of `home` stands for.
pub fn named(thread: &Thread, home: &'static Assembly, text: &str) -> Result<Type> {
    find(thread, home, text, false)
}

/// `Type.GetType`, for a caller in `home`.
pub fn find(thread: &Thread, home: &'static Assembly, text: &str, ignores_case: bool) -> Result<Type> {
    Search { thread, home, ignores_case }.resolve(&parse(text)?, None)
}

/// `Assembly.GetType`
pub fn find_within(thread: &Thread, home: &'static Assembly, text: &str, ignores_case: bool) -> Result<Type> {
    let name = parse(text)?;
    if name.assembly.is_some() {
        return Err(raise(
            Fault::Argument,
            "Type names passed to Assembly.GetType() must not specify an assembly.",
        ));
    }
    Search { thread, home, ignores_case }.resolve(&name, Some(home))
}
