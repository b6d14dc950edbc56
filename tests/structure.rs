//! The rules of docs/architecture.md that the compiler cannot check.

use std::fs;
use std::path::Path;

use crate::support::repository;

/// Each Rust file of the product: its path from the root, and its text.
fn sources() -> Vec<(String, String)> {
    fn add(folder: &Path, files: &mut Vec<(String, String)>) {
        for entry in fs::read_dir(folder).unwrap() {
            let path = entry.unwrap().path();
            if path.is_dir() {
                add(&path, files);
            } else if path.extension().is_some_and(|extension| extension == "rs") {
                let name = path.strip_prefix(repository("")).unwrap().display().to_string();
                files.push((name, fs::read_to_string(path).unwrap()));
            }
        }
    }
    let mut files = Vec::new();
    add(&repository("src"), &mut files);
    add(&repository("arch"), &mut files);
    files.sort();
    files
}

/// The paths of the sources for which `holds` is true of the path and the text.
fn files_where(holds: impl Fn(&str, &str) -> bool) -> Vec<String> {
    sources().into_iter().filter(|(path, text)| holds(path, text)).map(|(path, _)| path).collect()
}

#[test]
fn every_file_says_what_its_job_is() {
    assert_eq!(files_where(|_, text| !text.starts_with("//!")), [""; 0]);
}

#[test]
fn the_methods_of_a_thread_are_in_few_files() {
    let files = files_where(|_, text| text.lines().any(|line| line == "impl Thread {"));
    assert!((1..=8).contains(&files.len()), "give the behaviour to its owner: {files:#?}");
}
