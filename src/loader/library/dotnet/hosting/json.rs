//! Reads the JSON files beside a program. They may have a byte order mark, and comments.

use std::io::ErrorKind;
use std::path::Path;

use serde::de::DeserializeOwned;

use crate::loader::{LoadError, Result};
use crate::metadata::Bytes;

/// `None` if there is no such file.
pub fn read<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    let bytes = match Bytes::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        bytes => bytes.map_err(|error| LoadError::unreadable(path, &error))?,
    };
    let text = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
    let value = serde_json::from_slice(text).or_else(|_| serde_json::from_slice(&without_comments(text)));
    value
        .map(Some)
        .map_err(|error| LoadError::bad_image(format!("Could not read '{}': {error}.", path.display())))
}

/// The text with spaces for its comments, so that a mistake keeps its line and column.
fn without_comments(text: &[u8]) -> Vec<u8> {
    let (mut plain, mut at, mut is_in_string) = (text.to_vec(), 0, false);
    while let Some(rest @ [first, ..]) = text.get(at..) {
        let length_to = |end: &[u8]| {
            let found = rest[2..].windows(end.len()).position(|part| part == end);
            found.map_or(rest.len(), |position| 2 + position + end.len())
        };
        let comment = match rest {
            [b'/', b'/', ..] if !is_in_string => length_to(b"\n"),
            [b'/', b'*', ..] if !is_in_string => length_to(b"*/"),
            _ => 0,
        };
        for byte in plain[at..at + comment].iter_mut().filter(|byte| **byte != b'\n') {
            *byte = b' ';
        }
        is_in_string ^= *first == b'"';
        at += if *first == b'\\' { 2 } else { comment.max(1) };
    }
    plain
}
