//! The parts of a type's name: ``Outer+Inner`1[[Argument, Assembly]][,]&, Assembly``.

/// The characters that structure a type name. In an identifier they follow a backslash.
pub const DELIMITERS: &[char] = &[',', '+', '&', '*', '[', ']', '\\'];

/// How deeply type arguments may nest in a name.
const MAX_DEPTH: usize = 64;

#[derive(Debug, Default, PartialEq)]
pub struct Name<'a> {
    /// The outermost type, with its namespace, then each type nested in the one before.
    pub path: Vec<String>,
    pub args: Vec<Name<'a>>,
    pub suffixes: Vec<Suffix>,
    pub assembly: Option<&'a str>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Suffix {
    Vector,
    Array(u32),
    Pointer,
    ByRef,
}

impl<'a> Name<'a> {
    pub fn parse(text: &'a str) -> Option<Self> {
        let mut parser = Parser(text);
        parser.qualified(0).filter(|_| parser.0.trim_start().is_empty())
    }
}

/// What is left of the text. Each method gives `None` if the text is not a name.
struct Parser<'a>(&'a str);

impl<'a> Parser<'a> {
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
