//! Damages the headers and the metadata, then loads every type and resolves every reference.

#![no_main]

use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use rgctx_fuzz::{metadata_start, mutate_in_place, with_assembly};

fuzz_target!(|bytes: &[u8]| with_assembly(bytes, |assembly| drop(assembly.check())));

fuzz_mutator!(|bytes: &mut [u8], size: usize, _max_size: usize, seed: u32| {
    let start = if seed.is_multiple_of(8) { 0 } else { metadata_start(&bytes[..size]) };
    mutate_in_place(bytes, start..size, seed / 8);
    size
});
