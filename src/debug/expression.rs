//! Reads the expressions that the debugger evaluates: C#'s names, members, indexes, calls, literals and operators.

use super::protocol::{Answer, Problem};
use super::values::Number;
use crate::loader::Primitive;

/// The most parts that an expression may have. It is read and evaluated recursively.
const MAX_PARTS: usize = 200;

/// The name of the exception that the program has stopped at.
pub const EXCEPTION: &str = "$exception";

/// The binary operators, from those that bind least.
const LEVELS: [&[&str]; 11] = [
    &["??"],
    &["||"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!="],
    &["<=", ">=", "<", ">"],
    &["<<", ">>"],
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
    /// With what it is called on, if that is written.
    Call(Option<Box<Expression>>, String, Vec<Expression>),
    /// What has a `?` before its member or index, or follows such a part.
    Guarded(Box<Expression>),
    /// A condition, and the values if it is true and if not.
    Choice(Box<[Expression; 3]>),
    Unary(char, Box<Expression>),
    Binary(&'static str, Box<Expression>, Box<Expression>),
}

impl Expression {
    pub fn parse(text: &str) -> Answer<Self> {
        let mut parser = Parser { rest: text.trim_start(), parts: 0 };
        let expression = parser.expression()?;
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
            Some(character) => Problem(format!("The expression has an unexpected '{character}'.")),
        }
    }

    fn advance(&mut self, count: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(count);
        self.rest = rest.trim_start();
        taken
    }

    fn take(&mut self, symbol: &str) -> bool {
        let is_doubled = matches!(symbol, "|" | "&" | "<" | ">") && self.rest.starts_with(&symbol.repeat(2));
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

    fn expression(&mut self) -> Answer<Expression> {
        let first = self.binary(0)?;
        if !self.take("?") {
            return Ok(first);
        }
        let if_true = self.expression()?;
        self.expect(":")?;
        Ok(Expression::Choice([first, if_true, self.expression()?].into()))
    }

    /// Arguments or indexes, and the bracket after them.
    fn list(&mut self, end: &str) -> Answer<Vec<Expression>> {
        let mut list = Vec::new();
        while !self.take(end) {
            if !list.is_empty() {
                self.expect(",")?;
            }
            list.push(self.expression()?);
        }
        Ok(list)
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
        if let Some(operator @ ('!' | '-' | '~' | '^')) = self.rest.chars().next() {
            self.advance(1);
            return Ok(Expression::Unary(operator, self.unary()?.into()));
        }
        let (mut expression, mut is_guarded) = (self.primary()?, false);
        loop {
            is_guarded |= (self.rest.starts_with("?.") || self.rest.starts_with("?[")) && self.take("?");
            let guarded =
                |of: Expression| Box::new(if is_guarded { Expression::Guarded(of.into()) } else { of });
            if self.take(".") {
                let (of, name) = (guarded(expression), self.word()?.into());
                expression = if self.take("(") {
                    Expression::Call(Some(of), name, self.list(")")?)
                } else {
                    Expression::Member(of, name)
                };
            } else if self.take("[") {
                expression = Expression::Index(guarded(expression), self.list("]")?);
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
                let inner = self.expression()?;
                self.expect(")")?;
                inner
            }
            Some('"') => Expression::Text(self.quoted('"')?),
            Some('\'') => match self.quoted('\'')?.encode_utf16().collect::<Vec<_>>()[..] {
                [code] => Expression::Number(Number::Integer(code.into(), Primitive::Char)),
                _ => return Err("A character literal has one character.".into()),
            },
            Some('0'..='9') => self.number()?,
            _ if self.take(EXCEPTION) => Expression::Name(EXCEPTION.into()),
            _ => match self.word()? {
                "null" => Expression::Null,
                "true" => truth(true),
                "false" => truth(false),
                name if self.take("(") => Expression::Call(None, name.into(), self.list(")")?),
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

    fn number(&mut self) -> Answer<Expression> {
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
        if let Some(number) = text.strip_suffix('m').and_then(decimal) {
            return Ok(number);
        }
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
        let unknown = || Problem(format!("The debugger does not know the number '{literal}'."));
        number.map(Expression::Number).ok_or_else(unknown)
    }
}

/// A `decimal`, as the quotient of its digits and a power of ten.
fn decimal(text: &str) -> Option<Expression> {
    let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
    let long = |integer: i64| Expression::Number(Number::Integer(integer.into(), Primitive::I8));
    let digits = long([whole, fraction].concat().parse().ok()?);
    let divisor = long(10i64.checked_pow(fraction.len().try_into().ok()?)?);
    let class = Expression::Member(Expression::Name("System".into()).into(), "Decimal".into());
    let dividend = Expression::Call(Some(class.into()), "op_Implicit".into(), vec![digits]);
    Some(Expression::Binary("/", dividend.into(), divisor.into()))
}
