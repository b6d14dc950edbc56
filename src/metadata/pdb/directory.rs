//! The debug directory of an assembly, which identifies its PDB and may contain it.

use sha2::{Digest, Sha256, Sha384, Sha512};

use super::tables::Tables;
use crate::metadata::Image;
use crate::metadata::blob::Reader;

/// Its place among the data directories, and the size of an entry.
const DEBUG_DIRECTORY: usize = 6;
const ENTRY_SIZE: usize = 28;

/// The types of entry.
const CODE_VIEW: u32 = 2;
const EMBEDDED_PDB: u32 = 17;
const CHECKSUM: u32 = 19;

/// The minor version of a CodeView entry whose PDB is portable.
const PORTABLE: u32 = 0x504d;

/// The largest embedded PDB, once it is inflated.
const MAX_EMBEDDED: u32 = 1 << 28;

struct Entry<'a> {
    kind: u32,
    stamp: u32,
    minor_version: u32,
    data: &'a [u8],
}

pub struct Directory<'a>(Vec<Entry<'a>>);

impl<'a> Directory<'a> {
    pub fn of(image: &Image<'a>) -> Self {
        let place = image.pe.data_directory(DEBUG_DIRECTORY);
        let entries = image.data_at(place.rva, place.size as usize).unwrap_or_default();
        let read = |entry: &[u8; ENTRY_SIZE]| {
            let [_, stamp, version, kind, size, _, offset] =
                std::array::from_fn(|index| u32::from_le_bytes(entry.as_chunks().0[index]));
            let data = image.pe.bytes().get(offset as usize..)?.get(..size as usize)?;
            Some(Entry { kind, stamp, minor_version: version >> 16, data })
        };
        Self(entries.as_chunks().0.iter().filter_map(read).collect())
    }

    fn entries(&self, kind: u32) -> impl Iterator<Item = &Entry<'a>> {
        self.0.iter().filter(move |entry| entry.kind == kind)
    }

    /// The id of the PDB, and what follows it in the entry.
    fn code_view(&self) -> Option<(Vec<u8>, &'a [u8])> {
        let entry = self.entries(CODE_VIEW).find(|entry| entry.minor_version == PORTABLE)?;
        let mut data = Reader(entry.data.strip_prefix(b"RSDS")?);
        let (guid, _age) = (data.bytes(16)?, data.bytes(4)?);
        Some(([guid, &entry.stamp.to_le_bytes()].concat(), data.0))
    }

    pub fn pdb_path(&self) -> Option<&'a str> {
        str::from_utf8(before_nul(self.code_view()?.1)?.0).ok()
    }

    pub fn embedded_pdb(&self) -> Option<Box<[u8]>> {
        let mut data = Reader(self.entries(EMBEDDED_PDB).next()?.data.strip_prefix(b"MPDB")?);
        let size = u32::from_le_bytes(data.array()?).min(MAX_EMBEDDED);
        miniz_oxide::inflate::decompress_to_vec_with_limit(data.0, size as usize).ok().map(Into::into)
    }

    /// Whether a PDB has the id that the assembly names and, if that has checksums, one of those.
    pub fn vouches_for(&self, pdb: &Tables) -> bool {
        let [before, id, after] = pdb.around_id();
        let hashed = [before, &[0; Tables::ID_SIZE], after];
        let matches = |entry: &Entry<'_>| match before_nul(entry.data)? {
            (b"SHA256", sum) => Some(has_sum::<Sha256>(hashed, sum)),
            (b"SHA384", sum) => Some(has_sum::<Sha384>(hashed, sum)),
            (b"SHA512", sum) => Some(has_sum::<Sha512>(hashed, sum)),
            _ => None,
        };
        let mut verdicts = self.entries(CHECKSUM).filter_map(matches).peekable();
        self.code_view().is_some_and(|(wanted, _)| wanted == id)
            && (verdicts.peek().is_none() || verdicts.any(|is_equal| is_equal))
    }
}

/// What comes before the first NUL, and what follows it.
fn before_nul(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    let end = bytes.iter().position(|&byte| byte == 0)?;
    Some((&bytes[..end], &bytes[end + 1..]))
}

fn has_sum<D: Digest>(parts: [&[u8]; 3], sum: &[u8]) -> bool {
    parts.into_iter().fold(D::new(), D::chain_update).finalize()[..] == *sum
}
