//! What `/proc` tells about a process.

use std::fs;
use std::time::Duration;

use rustix::process::Pid;

#[derive(Clone, Copy, Default)]
pub struct Status {
    /// Whether it has ended, and is only waiting for its parent to take notice.
    pub is_zombie: bool,
    pub in_program: Duration,
    pub in_kernel: Duration,
    /// From the boot to its start. This tells it from a later process with the same id.
    pub since_boot: Duration,
}

pub fn read(id: i32, file: &str) -> Option<String> {
    Some(String::from_utf8_lossy(&fs::read(format!("/proc/{id}/{file}")).ok()?).into_owned())
}

impl Status {
    pub fn of(id: Pid) -> Option<Self> {
        let per_second = u32::try_from(rustix::param::clock_ticks_per_second()).ok()?;
        let text = read(id.as_raw_pid(), "stat")?;
        // The second field is a name in brackets, which may hold anything. proc(5) numbers the fields from one.
        let fields: Vec<_> = text.rsplit_once(')')?.1.split_whitespace().collect();
        let time = |number: usize| {
            Duration::from_secs(fields.get(number - 3)?.parse().ok()?).checked_div(per_second)
        };
        let is_zombie = fields.first() == Some(&"Z");
        Some(Self { is_zombie, in_program: time(14)?, in_kernel: time(15)?, since_boot: time(22)? })
    }
}

/// The name of its program's file. That of another user's process is known only by its first 15 bytes.
pub fn name(id: Pid) -> Option<String> {
    let short = read(id.as_raw_pid(), "comm")?.trim_end_matches('\n').to_owned();
    let program = fs::read_link(format!("/proc/{}/exe", id.as_raw_pid())).unwrap_or_default();
    let whole = program.file_name().map(|name| name.to_string_lossy().into_owned());
    Some(whole.filter(|whole| whole.starts_with(&short)).unwrap_or(short))
}

pub fn all_ids() -> Vec<i32> {
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect()
}
