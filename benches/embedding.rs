//! What a call from the host and a new runtime cost, here and in Mono: `cargo bench --bench embedding`.
//!
//! Each side is a program that starts a runtime, times calls of `Plugin.Add`, and prints three figures.
//! `embedding-mono.c` is Mono's. The table has the least of each figure over several processes.

use std::error::Error;
use std::hint::black_box;
use std::process::Command;
use std::time::Instant;

use rgctx::{ClassLibrary, Config, Runtime};

const PLUGIN: &str = "examples/plugin/plugin.dll";
const PROCESSES: usize = 20;
const ROUNDS: usize = 50;
const CALLS: i32 = 10_000;
const FIGURES: [&str; 3] = ["create a runtime (us)", "create, load and call once (us)", "typed call (ns)"];

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn measure() -> Result<()> {
    let start = Instant::now();
    let runtime = Runtime::new(Config::new().class_library(ClassLibrary::Builtin))?;
    let created = start.elapsed();
    let add = runtime.load(PLUGIN)?.find_type("Plugin")?.function::<(i32, i32), i32>("Add")?;
    assert_eq!(add.call((1, 2))?, 3);
    let called = start.elapsed();

    let mut best = f64::INFINITY;
    for _ in 0..ROUNDS {
        let start = Instant::now();
        let sum = (0..CALLS).try_fold(0, |sum, _| black_box(&add).call((sum, 1)))?;
        best = best.min(start.elapsed().as_secs_f64() * 1e9 / f64::from(CALLS));
        assert_eq!(sum, CALLS);
    }
    println!("{} {} {best}", created.as_micros(), called.as_micros());
    Ok(())
}

fn least_figures(command: &mut Command) -> Result<[f64; 3]> {
    let mut least = [f64::INFINITY; 3];
    for _ in 0..PROCESSES {
        let output = command.output()?;
        if !output.status.success() {
            return Err(format!("{command:?} failed: {}", String::from_utf8_lossy(&output.stderr)).into());
        }
        for (least, figure) in least.iter_mut().zip(String::from_utf8(output.stdout)?.split_whitespace()) {
            *least = least.min(figure.parse()?);
        }
    }
    Ok(least)
}

fn main() -> Result<()> {
    if std::env::args().any(|argument| argument == "--measure") {
        return measure();
    }
    let peer = concat!(env!("CARGO_TARGET_TMPDIR"), "/embedding-mono");
    let build = r#"cc -O2 benches/embedding-mono.c $(pkg-config --cflags --libs mono-2) -o "$0""#;
    if !Command::new("sh").args(["-c", build, peer]).status()?.success() {
        return Err("Mono's side does not build: install the Debian package libmono-2.0-dev".into());
    }
    let ours = least_figures(Command::new(std::env::current_exe()?).arg("--measure"))?;
    let theirs = least_figures(Command::new(peer).args([PLUGIN, &ROUNDS.to_string(), &CALLS.to_string()]))?;
    println!("{:32} {:>8} {:>8} {:>6}", "", "rgctx", "Mono", "ratio");
    for ((name, ours), theirs) in FIGURES.into_iter().zip(ours).zip(theirs) {
        println!("{name:32} {ours:8.1} {theirs:8.1} {:6.2}", ours / theirs);
    }
    Ok(())
}
