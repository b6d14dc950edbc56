//! What runtimes take from their process, and give back.

use std::alloc::{GlobalAlloc, Layout, System};
use std::fs;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::channel;
use std::time::Duration;

use rgctx::{Function, Result, Runtime, Stress};

use crate::guest;
use crate::support::scratch::Scratch;

/// Counts the bytes that are allocated.
struct Counting(AtomicUsize);

#[global_allocator]
static ALLOCATOR: Counting = Counting(AtomicUsize::new(0));

// SAFETY: the system's allocator does the work.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        self.0.fetch_add(layout.size(), Relaxed);
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        self.0.fetch_sub(layout.size(), Relaxed);
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(pointer, layout) }
    }
}

fn maps() -> String {
    fs::read_to_string("/proc/self/maps").unwrap()
}

/// Only a code heap is mapped both shared and executable.
fn has_code_heap() -> bool {
    maps().contains(" r-xs ")
}

fn status(field: &str) -> String {
    let status = fs::read_to_string("/proc/self/status").unwrap();
    let value = status.lines().find_map(|line| line.strip_prefix(field)?.split_whitespace().nth(1));
    value.unwrap().to_owned()
}

/// Each resource, its use, and the growth that the buffers of channels and the C library's caches can explain.
fn usage() -> [(&'static str, usize, usize); 5] {
    [
        ("allocated bytes", ALLOCATOR.0.load(Relaxed), 4000),
        ("resident kilobytes", status("VmRSS").parse().unwrap(), 8 << 10),
        ("mappings", maps().lines().count(), 16),
        ("descriptors", fs::read_dir("/proc/self/fd").unwrap().count(), 0),
        // A thread that has been joined may still be listed.
        ("threads", status("Threads").parse().unwrap(), 4),
    ]
}

/// A runtime that has compiled code, collected, thrown, called back and started threads.
fn busy_runtime() -> Result<(Runtime, Function<(i32,), i32>)> {
    let runtime = guest::start(guest::builtin().timeout(Duration::from_secs(3600)));
    let (host, echo) = (runtime.find_type("Host")?, runtime.find_type("Echo")?);
    host.method("Ask")?.bind(move |divisor: i32| echo.call::<_, i32>("Divide", (6, divisor)))?;
    let relay = host.function("Relay")?;
    guest::thrown(relay.call((0,)));
    runtime.find_type("Mortal")?.new_object(())?;
    runtime.collect()?;
    runtime.find_type("Misdeeds")?.call::<_, ()>("LeaveThreads", ())?;
    Ok((runtime, relay))
}

pub fn a_runtime_leaves_its_process_as_it_was() -> Result<()> {
    // A second host thread, which outlives every runtime that it calls.
    let ((ask, asked), (answer, answered)) = (channel::<Function<(i32,), i32>>(), channel());
    std::thread::spawn(move || asked.iter().try_for_each(|relay| answer.send(relay.call((2,)).ok())));
    guest::path();

    let handlers = status("SigCgt");
    let first = busy_runtime()?;
    assert_eq!(status("SigCgt"), handlers, "a signal handler was installed");
    assert!(has_code_heap());
    assert_eq!(maps().lines().find(|line| line.contains(" rwx") || line.contains(" -wx")), None);
    drop(first);

    let cycles = |count| {
        (0..count).try_for_each(|_| {
            let (_runtime, relay) = busy_runtime()?;
            ask.send(relay).unwrap();
            assert_eq!(answered.recv(), Ok(Some(4)));
            Result::<()>::Ok(())
        })
    };
    cycles(50)?;
    let before = usage();
    cycles(1000)?;
    for ((name, before, slack), (_, after, _)) in before.into_iter().zip(usage()) {
        assert!(after <= before + slack, "{name} grew from {before} to {after}");
    }
    assert!(!has_code_heap());
    Ok(())
}

/// The runtime has used the console, sockets, timers, a file watcher and child processes, and is waiting for each.
#[cfg(target_pointer_width = "64")]
pub fn a_runtime_on_dotnets_library_leaves_its_process_as_it_was() -> Result<()> {
    /// Less than a drop waits for a thread that is stuck.
    const PATIENCE: Duration = Duration::from_secs(4);
    let folder = tempfile::tempdir().unwrap();
    let cycles = |count| {
        (0..count).try_for_each(|_| {
            let runtime =
                guest::start_system(guest::dotnet().stdout(std::io::sink()).stderr(std::io::sink()));
            runtime.find_type("Busy")?.call::<_, ()>("UseEverything", (folder.path().to_str().unwrap(),))?;
            runtime.find_type("Busy")?.call::<_, i32>("Compare", ())?;
            let start = std::time::Instant::now();
            drop(runtime);
            assert!(start.elapsed() < PATIENCE);
            Result::<()>::Ok(())
        })
    };
    let usage = || {
        // SAFETY: neither has a precondition. Each of the many threads has left free memory in an arena of its own.
        let in_c = unsafe {
            libc::malloc_trim(0);
            libc::mallinfo2()
        };
        usage().into_iter().chain([("bytes from C's allocator", in_c.uordblks + in_c.hblkhd, 64 << 10)])
    };
    // To wait for the C# compiler, the harness itself handles `SIGCHLD`.
    drop(guest::start_system(guest::dotnet()));
    // With the first thread, the C library installs a handler of its own.
    grow_the_table_of_parked_threads();
    let handlers = status("SigCgt");
    cycles(5)?;
    let before = usage();
    cycles(if crate::support::is_sweep() { 500 } else { 8 })?;
    for ((name, before, slack), (_, after, _)) in before.zip(usage()) {
        assert!(after <= before + slack, "{name} grew from {before} to {after}");
    }
    assert_eq!(status("SigCgt"), handlers, "a signal handler was installed");
    assert!(!has_code_heap());
    Ok(())
}

/// `parking_lot` has one table for the process. It grows with the most threads that were ever alive at once.
#[cfg(target_pointer_width = "64")]
fn grow_the_table_of_parked_threads() {
    const THREADS: usize = 64;
    let all_have_parked = std::sync::Barrier::new(THREADS);
    let park = || {
        let lock = parking_lot::Mutex::new(());
        parking_lot::Condvar::new().wait_for(&mut lock.lock(), Duration::from_millis(1));
        all_have_parked.wait();
    };
    std::thread::scope(|scope| {
        for _ in 0..THREADS {
            scope.spawn(park);
        }
    });
}

pub fn a_thousand_reloads_leave_memory_level() -> Result<()> {
    const SOURCE: &str = "
        using System; using System.Collections.Generic;
        public class Script {
            static Func<int> lambda = () => NUMBER;
            static string Name<T>(T value) { return new List<T> { value }.Count + typeof(T).Name + \"text NUMBER\"; }
            public static int Run() {
                for (int i = 0; i < 20; i++) { Name(i); Name(\"\"); }
                try { throw new Exception(Name(lambda)); } catch (Exception) { return lambda() + NUMBER; }
            }
        }";
    let scratch = Scratch::new();
    let build =
        |number| fs::read(scratch.csharp("script.dll", &SOURCE.replace("NUMBER", number), &[])).unwrap();
    let builds = [build("0"), build("1")];
    let runtime = Runtime::new(guest::builtin().reloading(true).stress(Stress::HeatQuickly))?;
    let script = runtime.load_bytes(&builds[0][..])?;
    let run = script.find_type("Script")?.function::<(), i32>("Run")?;
    let cycles = |count| {
        for round in 1..=count {
            assert_eq!(script.reload_bytes(&builds[round % 2][..], None)?.changed_methods, 3);
            assert_eq!(run.call(())? as usize, round % 2 * 2);
            if round % 10 == 0 {
                runtime.collect()?;
            }
        }
        Result::<()>::Ok(())
    };
    cycles(100)?;
    let mut before = usage();
    // A hash table from which much has been removed may still double once.
    before[0].2 = 32 << 10;
    cycles(1000)?;
    for ((name, before, slack), (_, after, _)) in before.into_iter().zip(usage()) {
        assert!(after <= before + slack, "{name} grew from {before} to {after}");
    }
    Ok(())
}
