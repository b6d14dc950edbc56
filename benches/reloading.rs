//! How long the reload of 10,000 lines takes, with their PDB, and what it leaves: `cargo bench --bench reloading`.

use std::error::Error;
use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use rgctx::{Config, Runtime};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const CLASSES: usize = 100;
const METHODS: usize = 10;
const RELOADS: usize = 1000;

/// A thousand methods of ten lines, each with a lambda. The first `changed` of them have another constant.
fn source(changed: usize) -> Result<String> {
    let (mut text, mut calls) =
        (String::from("using System;\nusing System.Collections.Generic;\n"), String::new());
    for class in 0..CLASSES {
        writeln!(text, "public class Script{class}<T> {{ List<T> items = new List<T>(); int total;")?;
        for method in 0..METHODS {
            let constant = if class * METHODS + method < changed { 3 } else { 2 };
            writeln!(
                text,
                "public int Update{method}(T item)
                {{
                    items.Add(item);
                    Func<int, int> scale = value => value * {method};
                    for (int i = 0; i < {constant}; i++)
                        total += scale(i) + items.Count;
                    if (total < 0)
                        throw new InvalidOperationException(\"Update{method} of {class} has \" + total);
                    return total;
                }}"
            )?;
            write!(calls, " + new Script{class}<string>().Update{method}(\"\")")?;
        }
        text.push_str("}\n");
    }
    Ok(text + &format!("public class Game {{ public static int Run() => 0{calls}; }}\n"))
}

/// The assembly and its PDB.
fn build(changed: usize) -> Result<[Vec<u8>; 2]> {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("reloading-{changed}"));
    fs::create_dir_all(&folder)?;
    fs::write(folder.join("scripts.cs"), source(changed)?)?;
    let root = PathBuf::from(String::from_utf8(Command::new("scripts/find-dotnet").output()?.stdout)?.trim());
    let sdk =
        fs::read_dir(root.join("sdk"))?.flatten().map(|entry| entry.path()).max().ok_or("there is no SDK")?;
    let mut csc = Command::new(root.join("dotnet"));
    csc.arg(sdk.join("Roslyn/bincore/csc.dll")).args([
        "-nologo",
        "-noconfig",
        "-target:library",
        "-debug:portable",
    ]);
    if !csc
        .args(["-reference:/usr/lib/mono/4.5/mscorlib.dll", "scripts.cs"])
        .current_dir(&folder)
        .status()?
        .success()
    {
        return Err("the scripts do not compile".into());
    }
    Ok([fs::read(folder.join("scripts.dll"))?, fs::read(folder.join("scripts.pdb"))?])
}

fn resident_kilobytes() -> Result<usize> {
    let status = fs::read_to_string("/proc/self/status")?;
    let value = status.lines().find_map(|line| line.strip_prefix("VmRSS:")?.split_whitespace().next());
    Ok(value.ok_or("the memory in use is not known")?.parse()?)
}

fn main() -> Result<()> {
    let first = build(0)?;
    println!("{} lines, {} KiB of assembly\n", source(0)?.lines().count(), first[0].len() >> 10);
    println!(
        "| Changed methods | Reloads | First (ms) | Median (ms) | Slowest (ms) | KiB after a tenth | KiB after all |"
    );
    println!("| --: | --: | --: | --: | --: | --: | --: |");
    for (changed, reloads) in [(1, RELOADS), (CLASSES * METHODS, RELOADS / 10)] {
        let (builds, runtime) = ([&build(changed)?, &first], Runtime::new(Config::new().reloading(true))?);
        let scripts = runtime.load_bytes(&first[0][..])?;
        let run = scripts.find_type("Game")?.function::<(), i32>("Run")?;
        let (mut times, mut sizes, mut result) = (Vec::new(), Vec::new(), run.call(())?);
        for round in 0..reloads {
            let ([assembly, pdb], start) = (builds[round % 2], Instant::now());
            assert_eq!(scripts.reload_bytes(&assembly[..], Some(pdb))?.changed_methods, changed);
            times.push(start.elapsed().as_secs_f64() * 1e3);
            assert_ne!(std::mem::replace(&mut result, run.call(())?), result);
            sizes.push(resident_kilobytes()?);
        }
        let (first, early, late) = (times[0], sizes[reloads / 10], sizes[reloads - 1]);
        times.sort_by(f64::total_cmp);
        let (median, slowest) = (times[reloads / 2], times[reloads - 1]);
        println!("| {changed} | {reloads} | {first:.1} | {median:.1} | {slowest:.1} | {early} | {late} |");
    }
    Ok(())
}
