//! Reads the blobs that are not signatures: the values of attributes, marshalling descriptors, and those of a PDB.

use cildec::{read_compressed_i32, read_compressed_u32};

/// What is left of a blob. Each method gives `None` if the blob is cut short or damaged.
pub struct Reader<'a>(pub &'a [u8]);

impl<'a> Reader<'a> {
    pub fn bytes(&mut self, count: usize) -> Option<&'a [u8]> {
        self.0.split_off(..count)
    }

    pub fn array<const N: usize>(&mut self) -> Option<[u8; N]> {
        self.bytes(N)?.try_into().ok()
    }

    /// A compressed integer (ECMA-335 II.23.2).
    pub fn number(&mut self) -> Option<u32> {
        let (number, size) = read_compressed_u32(self.0).ok()?;
        self.bytes(size).map(|_| number)
    }

    pub fn signed_number(&mut self) -> Option<i32> {
        let (number, size) = read_compressed_i32(self.0).ok()?;
        self.bytes(size).map(|_| number)
    }

    /// A string after its length, or null (ECMA-335 II.23.3).
    pub fn text(&mut self) -> Option<Option<&'a str>> {
        const NULL: u8 = 0xff;
        if self.0.first() == Some(&NULL) {
            return self.bytes(1).map(|_| None);
        }
        let length = self.number()?;
        str::from_utf8(self.bytes(length as usize)?).ok().map(Some)
    }
}
