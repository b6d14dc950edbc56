//! Reads the expressions that the debugger evaluates: C#'s names, members, indexes, literals and operators.

use super::protocol::{Answer, Problem};
use super::values::Number;
use crate::loader::Primitive;

/// The most parts that an expression may have. It is read and evaluated recursively.
const MAX_PARTS: usize = 200;

/// The binary operators, from those that bind least.
const LEVELS: [&[&str]; 9] = [
    &["||"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!="],
    &["<=", ">=", "<", ">"],
    &["+", "-"],
    &["*", "/", "%"],
];

pub enum Expression {
    Null,
    Number(Number),
    Text(String),
    Name(String),
    Member(Box<Expression>, String),
    Index(Box<Expression>, Vec<Expression>),
    Unary(char, Box<Expression>),
    Binary(&'static str, Box<Expression>, Box<Expression>),
}

impl Expression {
    pub fn parse(text: &str) -> Answer<Self> {
        let mut parser = Parser { rest: text.trim_start(), parts: 0 };
        let expression = parser.binary(0)?;
        if parser.rest.is_empty() { Ok(expression) } else { Err(parser.unexpected()) }
    }
}

struct Parser<'a> {
    /// It never starts with a space.
    rest: &'a str,
    parts: usize,
}

fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

impl<'a> Parser<'a> {
    fn unexpected(&self) -> Problem {
        match self.rest.chars().next() {
            None => "The expression ends too early.".into(),
            Some('(') => {
                "The debugger calls no methods: it evaluates names, members, indexes and operators.".into()
            }
            Some(character) => Problem(format!("The expression has an unexpected '{character}'.")),
        }
    }

    fn advance(&mut self, count: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(count);
        self.rest = rest.trim_start();
        taken
    }

    fn take(&mut self, symbol: &str) -> bool {
        let is_doubled = matches!(symbol, "|" | "&") && self.rest.starts_with(&symbol.repeat(2));
        let is_next = self.rest.starts_with(symbol) && !is_doubled;
        if is_next {
            self.advance(symbol.len());
        }
        is_next
    }

    fn expect(&mut self, symbol: &str) -> Answer<()> {
        if self.take(symbol) { Ok(()) } else { Err(self.unexpected()) }
    }

    fn count_part(&mut self) -> Answer<()> {
        self.parts += 1;
        if self.parts > MAX_PARTS {
            Err(Problem(format!("An expression may have {MAX_PARTS} parts.")))
        } else {
            Ok(())
        }
    }

    /// An expression whose operators are of this level or above.
    fn binary(&mut self, lowest: usize) -> Answer<Expression> {
        let mut left = self.unary()?;
        loop {
            let mut operators =
                (lowest..LEVELS.len()).flat_map(|level| LEVELS[level].iter().map(move |it| (level, it)));
            let Some((level, operator)) = operators.find(|(_, operator)| self.take(operator)) else {
                return Ok(left);
            };
            left = Expression::Binary(operator, left.into(), self.binary(level + 1)?.into());
        }
    }

    fn unary(&mut self) -> Answer<Expression> {
        self.count_part()?;
        if let Some(operator @ ('!' | '-' | '~')) = self.rest.chars().next() {
            self.advance(1);
            return Ok(Expression::Unary(operator, self.unary()?.into()));
        }
        let mut expression = self.primary()?;
        loop {
            if self.take(".") {
                expression = Expression::Member(expression.into(), self.word()?.into());
            } else if self.take("[") {
                let mut indexes = vec![self.binary(0)?];
                while self.take(",") {
                    indexes.push(self.binary(0)?);
                }
                self.expect("]")?;
                expression = Expression::Index(expression.into(), indexes);
            } else {
                return Ok(expression);
            }
            self.count_part()?;
        }
    }

    fn primary(&mut self) -> Answer<Expression> {
        let truth = |truth: bool| Expression::Number(Number::Integer(truth.into(), Primitive::Bool));
        Ok(match self.rest.chars().next() {
            Some('(') => {
                self.advance(1);
                let inner = self.binary(0)?;
                self.expect(")")?;
                inner
            }
            Some('"') => Expression::Text(self.quoted('"')?),
            Some('\'') => match self.quoted('\'')?.encode_utf16().collect::<Vec<_>>()[..] {
                [code] => Expression::Number(Number::Integer(code.into(), Primitive::Char)),
                _ => return Err("A character literal has one character.".into()),
            },
            Some('0'..='9') => Expression::Number(self.number()?),
            _ => match self.word()? {
                "null" => Expression::Null,
                "true" => truth(true),
                "false" => truth(false),
                name => Expression::Name(name.into()),
            },
        })
    }

    fn word(&mut self) -> Answer<&'a str> {
        self.rest = self.rest.strip_prefix('@').unwrap_or(self.rest);
        match self.rest.find(|it| !is_in_word(it)).unwrap_or(self.rest.len()) {
            0 => Err(self.unexpected()),
            length => Ok(self.advance(length)),
        }
    }

    fn quoted(&mut self, quote: char) -> Answer<String> {
        let (mut text, mut characters) = (String::new(), self.rest[1..].chars());
        loop {
            text.push(match characters.next().ok_or("A literal has no closing quote.")? {
                end if end == quote => break,
                '\\' => match characters.next() {
                    Some('0') => '\0',
                    Some('n') => '\n',
                    Some('r') => '\r',
                    Some('t') => '\t',
                    Some(plain @ ('\\' | '"' | '\'')) => plain,
                    _ => return Err("A literal has an escape that the debugger does not know.".into()),
                },
                plain => plain,
            });
        }
        self.rest = characters.as_str().trim_start();
        Ok(text)
    }

    fn number(&mut self) -> Answer<Number> {
        use Primitive::*;
        let bytes = self.rest.as_bytes();
        let is_hexadecimal = bytes.get(..2).is_some_and(|start| start.eq_ignore_ascii_case(b"0x"));
        let goes_on = |&at: &usize| match bytes[at] {
            b'.' => bytes.get(at + 1).is_some_and(u8::is_ascii_digit),
            b'+' | b'-' => !is_hexadecimal && bytes[at - 1].eq_ignore_ascii_case(&b'e'),
            byte => byte.is_ascii_alphanumeric() || byte == b'_',
        };
        let literal = self.advance((0..bytes.len()).take_while(goes_on).count());
        let text = literal.replace('_', "").to_ascii_lowercase();
        let digits = text.trim_end_matches(['u', 'l']);
        let integer = if is_hexadecimal { u64::from_str_radix(&digits[2..], 16) } else { digits.parse() };
        let number = match (integer, &text[digits.len()..]) {
            (Ok(integer), suffix) => {
                let types: &[_] = match suffix {
                    "" => &[I4, U4, I8, U8],
                    "u" => &[U4, U8],
                    "l" => &[I8, U8],
                    _ => &[U8],
                };
                let mut numbers = types.iter().map(|&ty| Number::from_bits(integer, ty));
                numbers.find(|number| number.integer() == Some(integer.into()))
            }
            _ if let Some(single) = text.strip_suffix('f') => {
                single.parse::<f32>().ok().map(|real| Number::Real(real.into(), R4))
            }
            _ => text.trim_end_matches('d').parse().ok().map(|real| Number::Real(real, R8)),
        };
        number.ok_or_else(|| Problem(format!("The debugger does not know the number '{literal}'.")))
    }
}
