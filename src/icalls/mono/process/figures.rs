//! The figures about a process that the library asks for by number.

use crate::icalls::common::process::status::read;

/// For each figure that the library asks for: its number, its line in the file `status`, and the unit there.
const FIGURES: &[(i32, &str, i64)] = &[
    (0, "Threads:", 1),
    (4, "VmRSS:", 1024),
    (5, "VmHWM:", 1024),
    (6, "VmData:", 1024),
    (7, "VmSize:", 1024),
    (8, "VmPeak:", 1024),
    (12, "VmSwap:", 1024),
];

pub fn figure(id: i32, number: i32) -> Option<i64> {
    let &(_, label, unit) = FIGURES.iter().find(|figure| figure.0 == number)?;
    let status = read(id, "status")?;
    let line = status.lines().find_map(|line| line.strip_prefix(label))?;
    Some(line.split_whitespace().next()?.parse::<i64>().ok()? * unit)
}
