//! The signatures of dynamic methods. They are in no module, so they have a type's handle in place of its token.

use crate::loader::{Assembly, LoadError, Local, Result, Signature, Type};
use crate::metadata::Token;
use crate::metadata::signature::embedding;
use crate::vm::handles;

/// What the tokens of a parsed signature mean: each is a position in the list of its handles.
fn types_of(list: &[usize]) -> impl Fn(Token) -> Result<Type> {
    |token| match list.get(token.0 as usize) {
        // SAFETY: the library has written a type's handle there. Who writes a signature by hand answers for it.
        Some(&handle) if handle != 0 => Ok(unsafe { handles::type_in_record(handle) }),
        _ => Err(LoadError::bad_image("The signature of a dynamic method has a token.")),
    }
}

pub fn method(home: &'static Assembly, blob: &[u8]) -> Result<Signature> {
    let (raw, list) = embedding::method(blob)?;
    home.load_signature_with(&raw, Some(&types_of(&list)))
}

pub fn locals(home: &'static Assembly, blob: &[u8]) -> Result<Vec<Local>> {
    let (raw, list) = embedding::locals(blob)?;
    let local = |raw| {
        Ok(Local { ty: home.signature_type_with(raw, Some(&types_of(&list)))?, pinned: raw.is_pinned() })
    };
    raw.iter().map(local).collect()
}
