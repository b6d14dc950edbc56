//! What calls between a host and managed code cost, and a new runtime, here and in Mono: `cargo bench --bench embedding`.
//!
//! Each side is a program that prints a name and a figure on each line: this one, `embedding-c.c` and `embedding-mono.c`.
//! They take turns, and the table has the least of each figure.

use std::collections::HashMap;
use std::env;
use std::error::Error;
use std::hint::black_box;
use std::process::Command;
use std::time::Instant;

use rgctx::{Blittable, ClassLibrary, Config, Object, Runtime};

const PLUGIN: &str = "examples/plugin/plugin.dll";
const SCRATCH: &str = env!("CARGO_TARGET_TMPDIR");
const CALLED: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/Embedding.dll");
const PROCESSES: usize = 10;
/// These three are those of embedding.h.
const ROUNDS: usize = 50;
const CALLS: i32 = 10_000;
const ELEMENTS: usize = 10_000;

/// What a row says, the name of its figure here, and that of Mono's.
const ROWS: [(&str, &str, &str); 11] = [
    ("Create a runtime (us)", "create", "create"),
    ("Create, load and call once (us)", "first-call", "first-call"),
    ("Rust to C#, scalars, in a scope (ns)", "scope", "scalars"),
    ("Rust to C#, scalars (ns)", "scalars", "scalars"),
    ("Rust to C#, two structs (ns)", "structs", "structs"),
    ("Rust to C#, a virtual method (ns)", "instance", "instance"),
    ("Rust to C#, a span of 10,000 structs (ns)", "span", "span"),
    ("C to C#, scalars (ns)", "c-scalars", "scalars"),
    ("C to C#, two structs (ns)", "c-structs", "structs"),
    ("C# to Rust (ns)", "host", "host"),
    ("C# to C (ns)", "c-host", "host"),
];

type Result<T> = std::result::Result<T, Box<dyn Error>>;

#[derive(Clone, Copy, Blittable)]
#[repr(C)]
struct Vec3(f32, f32, f32);

/// Prints the least time of a call. `work` makes `CALLS` of them, and returns that number.
fn measure(name: &str, mut work: impl FnMut() -> rgctx::Result<i32>) -> Result<()> {
    let mut best = f64::INFINITY;
    for _ in 0..ROUNDS {
        let start = Instant::now();
        let sum = work()?;
        best = best.min(start.elapsed().as_secs_f64() * 1e9 / f64::from(CALLS));
        assert_eq!(sum, CALLS);
    }
    println!("{name} {best}");
    Ok(())
}

fn measure_all() -> Result<()> {
    let start = Instant::now();
    let runtime = Runtime::new(Config::new().class_library(ClassLibrary::Builtin))?;
    let created = start.elapsed();
    assert_eq!(runtime.load(PLUGIN)?.find_type("Plugin")?.call::<_, i32>("Add", (1, 2))?, 3);
    println!("create {}\nfirst-call {}", created.as_micros(), start.elapsed().as_micros());

    let runtime = Runtime::new(Config::new())?;
    let assembly = runtime.load(CALLED)?;
    let (calls, counter) = (assembly.find_type("Calls")?, assembly.find_type("Counter")?);
    let add = calls.function::<(i32, i32), i32>("Add")?;
    let add_all = || (0..CALLS).try_fold(0, |sum, _| black_box(&add).call((sum, 1)));
    measure("scalars", add_all)?;
    measure("scope", || runtime.scope(add_all))?;

    let (dot, unit) = (calls.function::<(Vec3, Vec3), f32>("Dot")?, Vec3(1.0, 0.0, 0.0));
    measure("structs", || {
        Ok((0..CALLS).try_fold(0.0, |sum, _| black_box(&dot).call((unit, unit)).map(|it| sum + it))? as i32)
    })?;

    let (next, counter) = (counter.function::<(Object, i32), i32>("Next")?, counter.new_object(())?);
    measure("instance", || (0..CALLS).try_fold(0, |sum, _| black_box(&next).call((&counter, sum))))?;

    let (ends, mut all) =
        (calls.function::<(&mut [Vec3],), f32>("Ends")?, vec![Vec3(0.5, 0.0, 0.0); ELEMENTS]);
    measure("span", || {
        Ok((0..CALLS).try_fold(0.0, |sum, _| black_box(&ends).call((&mut all[..],)).map(|it| sum + it))?
            as i32)
    })?;

    calls.method("HostAdd")?.bind(|a: i32, b: i32| a + b)?;
    let call_host = calls.function::<(i32,), i32>("CallHost")?;
    measure("host", || call_host.call((CALLS,)))
}

/// Runs a side once, and keeps each figure that is the least so far.
fn run(mut command: Command, least: &mut HashMap<String, f64>) -> Result<()> {
    let output = command.args([PLUGIN, CALLED]).output()?;
    if !output.status.success() {
        return Err(format!("{command:?} failed: {}", String::from_utf8_lossy(&output.stderr)).into());
    }
    for (name, figure) in String::from_utf8(output.stdout)?.lines().filter_map(|line| line.split_once(' ')) {
        let least = least.entry(name.to_owned()).or_insert(f64::INFINITY);
        *least = least.min(figure.parse()?);
    }
    Ok(())
}

fn main() -> Result<()> {
    const BUILD: &str = r#"mcs -optimize+ -unsafe -target:library benches/Embedding.cs "-out:$0/Embedding.dll" &&
        cc -O2 benches/embedding-mono.c $(pkg-config --cflags --libs mono-2) -o "$0/embedding-mono" &&
        cc -O2 -Iinclude benches/embedding-c.c "$1" -lm -o "$0/embedding-c""#;
    if env::args().any(|argument| argument == PLUGIN) {
        return measure_all();
    }
    let own = env::current_exe()?;
    if !Command::new("sh")
        .args(["-c", BUILD, SCRATCH])
        .arg(own.with_file_name("librgctx.so"))
        .status()?
        .success()
    {
        return Err(
            "The other sides do not build: install the Debian packages mono-mcs and libmono-2.0-dev".into()
        );
    }
    let (mut ours, mut theirs) = (HashMap::new(), HashMap::new());
    for _ in 0..PROCESSES {
        run(Command::new(&own), &mut ours)?;
        run(Command::new(format!("{SCRATCH}/embedding-c")), &mut ours)?;
        run(Command::new(format!("{SCRATCH}/embedding-mono")), &mut theirs)?;
    }
    println!("{:42} {:>8} {:>8} {:>6}", "", "rgctx", "Mono", "ratio");
    for (row, own, peer) in ROWS {
        let (ours, theirs) = (ours[own], theirs[peer]);
        println!("{row:42} {ours:8.1} {theirs:8.1} {:6.2}", ours / theirs);
    }
    Ok(())
}
