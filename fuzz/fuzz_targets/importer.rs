//! Damages the method bodies, and now and then the metadata, then compiles every method to machine code.

#![no_main]

use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use rgctx_fuzz::{metadata_start, mutate_in_place, with_assembly};

/// The least size of the headers of a PE file.
const HEADERS: usize = 512;

fuzz_target!(|bytes: &[u8]| with_assembly(bytes, |assembly| drop(assembly.check_code())));

fuzz_mutator!(|bytes: &mut [u8], size: usize, _max_size: usize, seed: u32| {
    let metadata = metadata_start(&bytes[..size]);
    let range = if seed.is_multiple_of(4) { metadata..size } else { HEADERS..metadata };
    mutate_in_place(bytes, range, seed / 4);
    size
});
