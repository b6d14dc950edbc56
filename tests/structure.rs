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

#[test]
fn only_the_metadata_folder_knows_the_decoder() {
    let names_it = |path: &str, text: &str| !path.starts_with("src/metadata/") && text.contains("cildec");
    assert_eq!(files_where(names_it), [""; 0]);
    let exports_it = |_: &str, text: &str| text.lines().any(|line| line.starts_with("pub use cildec"));
    assert_eq!(files_where(exports_it), [""; 0]);
}

/// The folders in the table of layers, from the first to the last.
fn layers() -> Vec<String> {
    let page = fs::read_to_string(repository("docs/architecture.md")).unwrap();
    let section = page.split("\n## ").find(|section| section.starts_with("Layers")).unwrap();
    let cells = section.lines().filter_map(|line| line.strip_prefix("| `")?.split('`').next());
    cells.map(str::to_owned).collect()
}

/// The name that a path starts with, or that each path in a list does.
fn first_names(path: &str) -> Vec<&str> {
    let paths = match path.strip_prefix('{') {
        Some(list) => list.split(", ").collect(),
        None => vec![path],
    };
    paths
        .into_iter()
        .filter_map(|path| path.split(|c: char| !c.is_alphanumeric() && c != '_').next())
        .collect()
}

#[test]
fn a_folder_imports_only_those_above_it() {
    let (layers, mut mistakes) = (layers(), Vec::new());
    for (path, text) in sources().into_iter().filter(|(path, _)| path != "src/lib.rs") {
        let own = layers.iter().position(|folder| path.starts_with(&format!("{folder}/")));
        let own = own.unwrap_or_else(|| panic!("{path} is in no layer"));
        // A test may use a whole runtime, and a comment may link to anything.
        if path.contains("/tests") {
            continue;
        }
        let product = text.lines().take_while(|&line| line != "mod tests {");
        for line in product.filter(|line| !line.trim_start().starts_with("//")) {
            for module in line.split("crate::").skip(1).flat_map(first_names) {
                let layer = layers.iter().position(|folder| folder.trim_start_matches("src/") == module);
                // What is in no folder is a name of the public interface, or of the command's own crate.
                let is_allowed = match layer {
                    Some(layer) => layer <= own || path.starts_with("src/cli/"),
                    None => layers[..own].contains(&"src/api".to_owned()) || layers[own] == "src/api",
                };
                if !is_allowed {
                    mistakes.push(format!("{path}: {}", line.trim()));
                }
            }
        }
    }
    assert_eq!(mistakes, [""; 0]);
}

/// The words of a text, with the underscores in them.
fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

#[test]
fn monos_names_are_only_in_files_that_say_so() {
    /// These choose among the libraries, so they name Mono's family and its module.
    const CHOOSERS: [&str; 3] = ["src/icalls/mod.rs", "src/loader/library/mod.rs", "src/loader/mod.rs"];
    const PUBLIC: [&str; 3] = ["src/api/", "src/cli/", "src/ffi/"];
    let table = fs::read_to_string(repository("src/loader/library/mono/known.rs")).unwrap();
    let members: Vec<_> = words(table.split_once("table!").unwrap().1)
        .filter(|&word| word.contains('_') && word != "_")
        .collect();
    assert!(members.contains(&"invoke_impl"));
    let is_private = |word: &str| {
        word == "mscorlib"
            || word.strip_prefix("Mono").is_some_and(|rest| rest.starts_with(char::is_uppercase))
            || ["mono_", "MONO_", "InternalArray__"].iter().any(|start| word.starts_with(start))
            || word.ends_with("_icall")
            || members.contains(&word) && (word.starts_with('_') || word.starts_with("m_"))
    };
    let mut mistakes = Vec::new();
    for (path, text) in sources()
        .iter()
        .filter(|(path, _)| !["/mono", "/dotnet/", "/tests"].iter().any(|part| path.contains(part)))
    {
        for line in text.lines().take_while(|&line| line != "mod tests {").map(str::trim) {
            if line.starts_with("///") && PUBLIC.iter().any(|folder| path.starts_with(folder)) {
                continue;
            }
            // A comment may say that a rule is Mono's.
            let may_name_it = line.starts_with("//") || CHOOSERS.contains(&path.as_str());
            if words(line).any(|word| is_private(word) || word.eq_ignore_ascii_case("mono") && !may_name_it)
                || members.iter().any(|member| line.contains(&format!("\"{member}\"")))
            {
                mistakes.push(format!("{path}: {line}"));
            }
        }
    }
    assert_eq!(mistakes, [""; 0]);
}
