//! Whole host programs: the examples, and C.

use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use assert_cmd::assert::{Assert, OutputAssertExt};

use super::{engine, guest};
use crate::support::repository;

/// A file that cargo has built, relative to the folder of this test.
fn built(path: &str) -> PathBuf {
    let path = env::current_exe().unwrap().with_file_name(path);
    assert!(path.exists(), "{} is missing: run `cargo build --examples`", path.display());
    path
}

pub fn run_c(source: &str, library: &str, arguments: &[&Path]) -> Assert {
    let folder = tempfile::tempdir().unwrap();
    let program = folder.path().join("program");
    let mut cc = Command::new("cc");
    cc.args([
        "-std=c99",
        "-Wall",
        "-Wextra",
        "-pedantic",
        "-Werror",
        &format!("-m{}", usize::BITS),
        "-Iinclude",
        source,
    ]);
    cc.arg(built(library)).args(["-lm", "-o"]).arg(&program).current_dir(repository("")).assert().success();
    Command::new(program).args(arguments).current_dir(repository("")).assert().success()
}

#[test]
fn the_c_example_runs_with_either_library() {
    const OUTPUT: &str = "\
[plugin] request 1
Hello, C!
[plugin] request 2
caught System.ArgumentException: The request is empty.
3 squared twice is 81
right was stored by Pair`1[$0]..ctor
";
    for library in ["librgctx.so", "librgctx.a"] {
        run_c("examples/embed.c", library, &[]).stdout(OUTPUT);
    }
}

#[test]
fn the_c_interface_converts_values_and_reports_errors() {
    run_c("tests/embedding/interface.c", "librgctx.so", &[guest::path()]);
}

#[test]
fn the_c_interface_serves_an_engine() {
    let run_on =
        |library| run_c("tests/embedding/engine.c", "librgctx.so", &[engine::path(), Path::new(library)]);
    run_on("/usr/lib/mono/4.5");
    #[cfg(target_pointer_width = "64")]
    run_on("dotnet");
}

/// The installed files are for the machine's own processor.
#[cfg(target_pointer_width = "64")]
#[test]
fn a_host_in_cpp_builds_against_an_installed_copy() {
    const PROJECT: &str = "cmake_minimum_required(VERSION 3.16)
        project(host CXX)
        find_package(rgctx 99 QUIET)
        if(rgctx_FOUND)
          message(FATAL_ERROR \"another version was taken\")
        endif()
        find_package(rgctx ${VERSION} REQUIRED)
        add_executable(shared ${SOURCE})
        target_link_libraries(shared rgctx::rgctx)";
    const BUILD: &str = r#"set -e
        c++ -std=c++17 -Wall -Wextra -Wpedantic -Werror "$0" $(pkg-config --cflags rgctx) -o static \
            -Wl,--as-needed prefix/lib/librgctx.a $(pkg-config --static --libs rgctx)
        cmake -S . -B . -DCMAKE_PREFIX_PATH="$PWD/prefix" -DSOURCE="$0" -DVERSION="$(pkg-config --modversion rgctx)"
        cmake --build .
        readelf --dynamic shared | grep -E 'NEEDED.*librgctx[.]so[.][0-9]'"#;
    let scratch = tempfile::tempdir().unwrap();
    let (folder, prefix) = (scratch.path(), scratch.path().join("prefix"));
    Command::new(repository("scripts/install-c"))
        .arg("--archive")
        .arg(built("librgctx.a"))
        .arg(&prefix)
        .assert()
        .success();
    fs::write(folder.join("CMakeLists.txt"), PROJECT).unwrap();
    let mut build = Command::new("sh");
    build.args(["-c", BUILD]).arg(repository("tests/embedding/installed.cpp")).current_dir(folder);
    build.env("PKG_CONFIG_PATH", prefix.join("lib/pkgconfig")).assert().success();
    for program in ["static", "shared"] {
        let output = concat!("request 2\n5 from ", env!("CARGO_PKG_VERSION"), "\n");
        Command::new(folder.join(program))
            .arg(repository("examples/plugin/plugin.dll"))
            .assert()
            .success()
            .stdout(output);
    }
}

#[test]
fn the_game_outlives_its_worst_scripts_and_reloads_them() {
    let scripts = fs::read_to_string(repository("examples/game/scripts.cs")).unwrap();
    let line = 1 + scripts.lines().position(|line| line.contains("entities[entities.Length]")).unwrap();
    let start = format!(
        "\
components: Gravity, Motion, Radar, Countdown, Clumsy, Stubborn
frame 60: countdown 3
frame 100: Clumsy threw System.IndexOutOfRangeException
  at Clumsy.Update in ./examples/game/scripts.cs:line {line}
frame 120: countdown 2
frame 150: Reloaded 'scripts': 1 method changed.
frame 160: Clumsy is mended, after 111 updates in all
frame 180: countdown 1
the bell rings
frame 200: Stubborn was stopped: The time limit was exceeded.
10000 entities bounced "
    );
    let run = Command::new(built("../examples/game")).assert().success();
    let output = String::from_utf8_lossy(&run.get_output().stdout);
    assert!(
        output.starts_with(&start)
            && !output.contains("bounced 0")
            && !output.contains("\n0 of ")
            && output.contains("frame times: "),
        "{output}"
    );
}

#[test]
fn the_first_example_runs() {
    let output = "[\"code\", \"shared\", \"generic\"] ran System.Collections.Generic.List`1[$0].Add\n";
    Command::new(built("../examples/hello")).assert().success().stdout(output);
}

#[test]
fn the_script_example_prints_a_value_or_an_error() {
    let run = |source| Command::new(built("../examples/script")).arg(source).assert();
    run("(+ 1 2 ((lambda () 3)) 4 5)").success().stdout("15\n");
    run(r#"(if (< 2 1) 7 "seven")"#).success().stdout("seven\n");
    run("(+ x 1)").failure().stdout("").stderr("error: 'x' is not defined\n");
}

#[test]
fn the_plugin_host_reloads_its_plugin() {
    let folder = tempfile::tempdir().unwrap();
    let (plugin, source) = (folder.path().join("plugin.dll"), folder.path().join("plugin.cs"));
    fs::copy(repository("examples/plugin/plugin.dll"), &plugin).unwrap();
    let mut command = Command::new(built("../examples/plugin-host"));
    let mut host = command.arg(&plugin).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut input, mut output) =
        (host.stdin.take().unwrap(), BufReader::new(host.stdout.take().unwrap()).lines());
    let mut ask = |request: &str| {
        writeln!(input, "{request}").unwrap();
        [(); 2].map(|()| output.next().unwrap().unwrap())
    };
    assert_eq!(ask("one"), ["[plugin] request 1", "Hello, one!"]);
    assert_eq!(ask(""), ["[plugin] request 2", "failed: The request is empty."]);

    let original = fs::read_to_string(repository("examples/plugin/plugin.cs")).unwrap();
    fs::write(&source, original.replace("Hello", "Goodbye")).unwrap();
    Command::new("mcs").arg("-target:library").arg(source).assert().success();
    assert_eq!(ask("two"), ["[plugin] request 1", "Goodbye, two!"]);
    drop(input);
    assert!(host.wait().unwrap().success());
}
