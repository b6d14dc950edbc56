//! A damaged program may do anything but take its host down.
//!
//! A crash ends the whole test process. The file that caused it is then left in `target/tmp`.

use std::path::Path;
use std::time::Duration;
use std::{fs, io};

use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};
use rgctx::{Error, Runtime};

use super::builtin;
use crate::support::scratch::Scratch;

const EXIT_CODE: i32 = 17;
const CORRUPTIONS: usize = 2000;
const SEED: [u8; 32] = [1; 32];

fn victim() -> Vec<u8> {
    fs::read(Scratch::new().csharp("victim.exe", include_str!("victim.cs"), &[])).unwrap()
}

fn run(program: &[u8], timeout: Duration) -> rgctx::Result<i32> {
    let config = builtin().timeout(timeout).max_heap(16 << 20).stdout(io::sink()).stderr(io::sink());
    Runtime::new(config).unwrap().load_bytes(program)?.run_main(&[""; 0])
}

#[test]
fn every_truncation_is_refused() {
    let (program, runtime) = (victim(), Runtime::new(builtin()).unwrap());
    assert_eq!(run(&program, Duration::from_secs(120)).unwrap(), EXIT_CODE);
    for length in 2..program.len() {
        let error = runtime.load_bytes(&program[..length]).unwrap_err();
        assert!(
            matches!(&error, Error::Load(cause) if cause.contains("truncated")),
            "{length} bytes: {error}"
        );
    }
    assert!((0..2).all(|length| runtime.load_bytes(&program[..length]).is_err()));
}

#[test]
fn no_corruption_of_one_byte_harms_the_host() {
    let (program, mut random) = (victim(), TestRng::from_seed(RngAlgorithm::ChaCha, &SEED));
    let evidence = Path::new(env!("CARGO_TARGET_TMPDIR")).join("corrupted.exe");
    let mut refused = 0;
    for _ in 0..CORRUPTIONS {
        let mut damaged = program.clone();
        damaged[random.random_range(0..program.len())] ^= random.random_range(1..=u8::MAX);
        fs::write(&evidence, &damaged).unwrap();
        let outcome = run(&damaged, Duration::from_secs(1));
        refused +=
            usize::from(matches!(outcome, Err(Error::Load(_) | Error::NotFound(_) | Error::Unhandled(_))));
    }
    // Much of a file is padding and names.
    assert!((CORRUPTIONS / 10..CORRUPTIONS * 9 / 10).contains(&refused), "{refused} were refused");
}
