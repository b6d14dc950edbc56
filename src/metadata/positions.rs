//! Where each type starts in a signature. Reflection finds custom modifiers by those offsets.

use super::element::*;
use super::error::Result;
use super::signature::{Modifier, Parser};

/// Where a member's own type is for index 0, and its first parameter for 1.
pub fn of_parameter(blob: &[u8], index: u32) -> Result<usize> {
    let mut parser = Parser::new(blob);
    skip_header(&mut parser)?;
    after_types(parser, index)
}

/// Where a part of the type at `offset` is: its element, one of its arguments, or a type of its function.
pub fn of_part(blob: &[u8], offset: usize, index: u32) -> Result<Option<usize>> {
    let mut parser = Parser::at(blob, offset);
    match unmodified(&mut parser, &mut Vec::new())? {
        VECTOR | ARRAY | POINTER | BY_REF => {}
        FUNCTION => skip_header(&mut parser)?,
        INSTANCE => _ = (parser.byte()?, parser.token()?, parser.number()?),
        _ => return Ok(None),
    }
    after_types(parser, index).map(Some)
}

/// The modifiers of the type at `offset`.
pub fn modifiers_at(blob: &[u8], offset: usize) -> Result<Vec<Modifier>> {
    let mut modifiers = Vec::new();
    unmodified(&mut Parser::at(blob, offset), &mut modifiers)?;
    Ok(modifiers)
}

/// The calling convention of the type at `offset`, if that is a function pointer.
pub fn convention_at(blob: &[u8], offset: usize) -> Result<Option<u8>> {
    let mut parser = Parser::at(blob, offset);
    Ok(if unmodified(&mut parser, &mut Vec::new())? == FUNCTION { Some(parser.byte()? & KIND) } else { None })
}

fn skip_header(parser: &mut Parser<'_>) -> Result<()> {
    let header = parser.byte()?;
    if header & GENERIC != 0 {
        parser.number()?;
    }
    if header != FIELD {
        parser.number()?;
    }
    Ok(())
}

fn after_types(mut parser: Parser<'_>, count: u32) -> Result<usize> {
    for _ in 0..count {
        parser.ty()?;
    }
    Ok(parser.offset())
}

/// Reads the modifiers of a type, and then the byte that it starts with.
fn unmodified(parser: &mut Parser<'_>, modifiers: &mut Vec<Modifier>) -> Result<u8> {
    loop {
        match parser.byte()? {
            kind @ (REQUIRED | OPTIONAL) => {
                modifiers.push(Modifier { is_required: kind == REQUIRED, token: parser.token()? });
            }
            other => return Ok(other),
        }
    }
}
