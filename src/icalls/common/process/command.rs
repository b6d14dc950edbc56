//! From the file name and the arguments of a `ProcessStartInfo` to a command.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::Command;

use once_cell::sync::OnceCell;
use rustix::fs::{Access, access};

use crate::icalls::common::io::current_directory;
use crate::icalls::common::io::errors::WindowsError;
use crate::icalls::common::variables::variable;
use crate::metadata::{Bytes, Image};
use crate::vm::Thread;

/// The `rgctx` command, which runs the .NET programs that a program starts.
#[derive(Default)]
pub struct Runner(OnceCell<PathBuf>);

impl Runner {
    pub fn choose(&self, command: PathBuf) {
        self.0.get_or_init(|| command);
    }

    pub fn chosen(&self) -> Option<&Path> {
        self.0.get().map(PathBuf::as_path)
    }
}

/// The command that runs the program with this name.
pub fn for_program(thread: &Thread, name: &Path) -> Result<Command, WindowsError> {
    let program = find(thread, name)?;
    if !is_assembly(&program) {
        return Ok(Command::new(program));
    }
    let runner = thread.vm.state::<Runner>().chosen();
    let mut command = Command::new(find(thread, runner.unwrap_or(Path::new("rgctx")))?);
    let installation = &thread.vm.loader.installation;
    command.arg("run");
    if installation.is_chosen {
        command.arg("--class-library").arg(installation.folder.as_deref().unwrap_or(Path::new("builtin")));
    }
    command.arg(program);
    Ok(command)
}

/// As on Mono, a name is looked for in the current directory, and then on the `PATH` of the parent.
fn find(thread: &Thread, name: &Path) -> Result<PathBuf, WindowsError> {
    let is_bare = name.components().count() == 1 && name.is_relative();
    let search_path = variable(thread, "PATH").filter(|_| is_bare).unwrap_or_default();
    let places =
        [name.to_owned()].into_iter().chain(std::env::split_paths(&search_path).map(|it| it.join(name)));
    let places =
        places.filter_map(|place| std::path::absolute(current_directory::resolve(thread.vm, place)).ok());
    let mut failure = WindowsError::FileNotFound;
    for file in places.filter(|place| place.is_file()) {
        if access(&file, Access::EXEC_OK).is_ok() || is_assembly(&file) {
            return Ok(file);
        }
        failure = WindowsError::AccessDenied;
    }
    Err(failure)
}

fn is_assembly(file: &Path) -> bool {
    let mut start = [0; 2];
    File::open(file).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && start == *b"MZ"
        && Bytes::read(file).is_ok_and(|bytes| Image::parse(&bytes).is_ok())
}

/// Splits arguments by the quotes and backslashes of a shell, which has no other say. `None` if one is left open.
pub fn split(text: &str) -> Option<Vec<String>> {
    let (mut words, mut word, mut quote) = (Vec::new(), None::<String>, None);
    let mut chars = text.chars().peekable();
    while let Some(next) = chars.next() {
        if quote.is_none() && next.is_ascii_whitespace() {
            words.extend(word.take());
            continue;
        }
        let word = word.get_or_insert_default();
        match (quote, next) {
            (None, '"' | '\'') => quote = Some(next),
            (Some(open), _) if open == next => quote = None,
            (None, '\\') => word.push(chars.next()?),
            (Some('"'), '\\') => word.push(chars.next_if(|it| "\"\\$`".contains(*it)).unwrap_or(next)),
            _ => word.push(next),
        }
    }
    words.extend(word);
    quote.is_none().then_some(words)
}
