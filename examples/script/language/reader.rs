//! Text to forms.

use std::iter::Peekable;
use std::str::Chars;

use super::Result;

/// How deeply forms may nest. Each pass recurses over them.
const MAX_DEPTH: usize = 100;

#[derive(Clone, Debug)]
pub enum Form {
    Number(f64),
    Text(String),
    Symbol(String),
    List(Vec<Form>),
}

pub fn read(source: &str) -> Result<Vec<Form>> {
    forms(&mut source.chars().peekable(), 0)
}

/// Reads to the end of a list or, at depth 0, of the source.
fn forms(chars: &mut Peekable<Chars<'_>>, depth: usize) -> Result<Vec<Form>> {
    let mut list = Vec::new();
    loop {
        list.push(match chars.next() {
            None if depth == 0 => return Ok(list),
            Some(')') if depth > 0 => return Ok(list),
            None | Some(')') => return Err("the parentheses do not match".into()),
            Some('(') if depth == MAX_DEPTH => return Err("the forms nest too deeply".into()),
            Some('(') => Form::List(forms(chars, depth + 1)?),
            Some('"') => {
                let text = std::iter::from_fn(|| chars.next_if(|&c| c != '"')).collect();
                chars.next().ok_or("a string has no end")?;
                Form::Text(text)
            }
            Some(space) if space.is_whitespace() => continue,
            Some(first) => {
                let rest =
                    std::iter::from_fn(|| chars.next_if(|&c| !c.is_whitespace() && !"()\"".contains(c)));
                let word: String = std::iter::once(first).chain(rest).collect();
                let number = word.parse().ok().filter(|_| word.contains(|c: char| c.is_ascii_digit()));
                number.map_or(Form::Symbol(word), Form::Number)
            }
        });
    }
}
