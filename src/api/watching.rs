//! Notices that the files of a program's assemblies have been rebuilt, by their stamps.

use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::{Duration, Instant, SystemTime};

use hashbrown::HashMap;
use parking_lot::Mutex;

use super::reloading::{Build, PATIENCE, apply, is_reloadable};
use super::{Error, Reloaded, Result, Runtime};
use crate::loader::Assembly;

/// How long no file must have changed. A build writes several.
const QUIET: Duration = Duration::from_millis(50);

/// The inode, the size and the time of the last change of an assembly's file and of its PDB, if they are there.
type Stamps = [Option<(u64, u64, SystemTime)>; 2];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Status {
    /// The files may be the very ones that were loaded.
    Unread,
    Changed,
    Applied,
    Refused,
}

struct Watch {
    stamps: Stamps,
    since: Instant,
    status: Status,
}

#[derive(Default)]
struct Watches(Mutex<HashMap<&'static Assembly, Watch>>);

fn stamps(path: &Path) -> Stamps {
    [path, &path.with_extension("pdb")].map(|path| {
        let file = path.metadata().ok()?;
        let time = Duration::new(file.ctime().try_into().ok()?, file.ctime_nsec().try_into().ok()?);
        Some((file.ino(), file.size(), SystemTime::UNIX_EPOCH.checked_add(time)?))
    })
}

impl Watch {
    fn new(stamps: Stamps, status: Status) -> Self {
        // A file that is missing, or is from the future, has only just changed.
        let latest = stamps[0].and(stamps.iter().flatten().map(|&(.., time)| time).max());
        let (now, age) = (Instant::now(), latest.and_then(|time| time.elapsed().ok()).unwrap_or_default());
        // A PDB that is on its way is waited for from now on.
        Self { stamps, since: now.checked_sub(age.min(QUIET)).unwrap_or(now), status }
    }

    fn is_pending(&self) -> bool {
        matches!(self.status, Status::Unread | Status::Changed)
    }
}

impl Runtime {
    /// [Reloads](crate::Assembly::reload) each of the program's assemblies whose file has been rebuilt since the last
    /// call, and gives the outcome of each. It never waits: files that are still being written are left for a later call.
    /// If nothing has changed it only asks for the stamps of the files, so a game may call it in every frame.
    pub fn reload_changed_files(&self) -> Vec<Result<Reloaded>> {
        let vm = self.vm();
        if !vm.loader.editing().reloads {
            return vec![Err(Error::Reload("The runtime was made without reloading.".into()))];
        }
        // Another thread is at this work already.
        let Some(mut watches) = vm.state::<Watches>().0.try_lock() else { return Vec::new() };
        // An assembly is loaded after those that use it, and they may need what it has gained.
        let assemblies = vm.loader.assemblies().into_iter().rev().filter(|assembly| is_reloadable(assembly));
        let files: Vec<_> =
            assemblies.filter_map(|assembly| Some((assembly, assembly.given_path()?))).collect();
        for &(assembly, path) in &files {
            let stamps = stamps(path);
            let watch = watches.entry(assembly).or_insert_with(|| Watch::new(stamps, Status::Unread));
            if watch.stamps != stamps {
                *watch = Watch::new(stamps, Status::Changed);
            }
        }
        if watches.values().any(|watch| watch.is_pending() && watch.since.elapsed() < QUIET) {
            return Vec::new();
        }
        let mut outcomes = Vec::new();
        for &(assembly, path) in &files {
            let Some(watch) = watches.get_mut(assembly).filter(|watch| watch.is_pending()) else { continue };
            let build = Build::read(path);
            if watch.status == Status::Unread
                && build.as_ref().is_ok_and(|build| *build.bytes == *assembly.bytes)
            {
                watch.status = Status::Applied;
            } else if stamps(path) == watch.stamps
                && (Build::is_complete(&build, assembly.has_symbols()) || watch.since.elapsed() >= PATIENCE)
            {
                let outcome = self.enter(|call| apply(call, assembly, build));
                watch.status = if outcome.is_ok() { Status::Applied } else { Status::Refused };
                outcomes.push((assembly, outcome));
            }
        }
        // What an assembly lacked may be there now. If not, its refusal is no news.
        let has_changed = outcomes.iter().any(|(_, outcome)| outcome.is_ok());
        for (assembly, path) in files.into_iter().filter(|_| has_changed) {
            if let Some(watch) = watches.get_mut(assembly).filter(|watch| watch.status == Status::Refused)
                && let Ok(reloaded) = self.enter(|call| apply(call, assembly, Build::read(path)))
            {
                watch.status = Status::Applied;
                outcomes.retain(|&(other, _)| other != assembly);
                outcomes.push((assembly, Ok(reloaded)));
            }
        }
        outcomes.into_iter().map(|(_, outcome)| outcome).collect()
    }
}
