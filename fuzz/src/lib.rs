//! What the fuzz targets share. An input is a whole assembly, and none of its code is run.

use std::ops::Range;

use rgctx::{Assembly, ClassLibrary, Config, Policy, Runtime};

/// How many adjacent bytes one mutation may change.
const WINDOW: usize = 12;

/// Hands the assembly to `work`, in a new runtime, unless it is refused at once.
pub fn with_assembly(bytes: &[u8], work: impl FnOnce(&Assembly)) {
    let policies = [Policy::Partial, Policy::Layout, Policy::Off];
    let policy = policies[bytes.iter().map(|&byte| usize::from(byte)).sum::<usize>() % policies.len()];
    let runtime = Runtime::new(Config::new().class_library(ClassLibrary::Builtin).sharing(policy)).unwrap();
    if let Ok(assembly) = runtime.load_bytes(bytes) {
        work(&assembly);
    }
}

/// Where the metadata starts. Compilers put the method bodies before it.
pub fn metadata_start(bytes: &[u8]) -> usize {
    bytes.windows(4).position(|signature| signature == b"BSJB").unwrap_or(0)
}

/// Mutates a few bytes within `range`. Nothing moves, since that would only break every offset in the file.
pub fn mutate_in_place(bytes: &mut [u8], range: Range<usize>, seed: u32) {
    if !range.is_empty() {
        let start = range.start + seed as usize % range.len();
        let window = &mut bytes[start..range.end.min(start + WINDOW)];
        libfuzzer_sys::fuzzer_mutate(window, window.len(), window.len());
    }
}
