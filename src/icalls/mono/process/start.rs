//! Starting a child process. It has the runtime's environment and current directory, not the host's.

use std::path::Path;
use std::process::Command;

use rustix::process::Signal;

use rustix::process::Pid;

use crate::icalls::binding::{Class, bindings};
use crate::icalls::common::io::console::{STDERR, STDIN, STDOUT};
use crate::icalls::common::io::errors::WindowsError;
use crate::icalls::common::io::{current_directory, pipes};
use crate::icalls::common::permission::PlatformInvoke;
use crate::icalls::common::pointer::Referent;
use crate::icalls::common::process::command;
use crate::icalls::common::process::record::Process;
use crate::icalls::common::variables;
use crate::icalls::common::waiting::waitable::{Handle, Waitable};
use crate::icalls::common::waiting::waits::table;
use crate::loader::mono;
use crate::vm::{Array, Object, Result, Str, Thread};

pub const BINDINGS: &[Class] = bindings! {
    "System.Diagnostics.Process" {
        "CreateProcess_internal(ProcessStartInfo, nint, nint, nint, ProcInfo&)" =>
            |thread: &Thread, info: Object, input: usize, output: usize, error: usize, out: Referent| {
                start(thread, info, out, |request| request.spawn(request.command()?, [input, output, error]))
            },
        "ShellExecuteEx_internal(ProcessStartInfo, ProcInfo&)" => |thread: &Thread, info: Object, out: Referent| {
            let command = |request: &Request<'_>| request.command().or_else(|error| request.opener().ok_or(error));
            start(thread, info, out, |request| request.spawn(command(request)?, [STDIN, STDOUT, STDERR]))
        },
    }
};

/// What a `ProcessStartInfo` asks for.
struct Request<'a> {
    thread: &'a Thread,
    file: String,
    /// `None` if their quotes do not match.
    arguments: Option<Vec<String>>,
    directory: String,
    variables: Vec<(String, String)>,
}

/// The handle and the id of a new process.
type Started = std::result::Result<(Handle, i32), WindowsError>;

fn strings(array: Option<Array>) -> impl Iterator<Item = String> {
    array.into_iter().flat_map(Array::iter::<Option<Str>>).flatten().map(|text| text.to_string())
}

fn start(
    thread: &Thread,
    info: Object,
    out: Referent,
    run: impl FnOnce(&Request<'_>) -> Started,
) -> Result<bool> {
    PlatformInvoke::check(thread, "Process.Start")?;
    // The struct brings the environment, and takes the outcome.
    let out = out.0.of_type(thread.known(mono::ProcInfo)?);
    let text =
        |field| Ok(info.get::<Option<Str>>(thread, field)?.map(|it| it.to_string()).unwrap_or_default());
    let mut arguments = command::split(&text(mono::ProcessStartInfo::arguments)?);
    if let Some(arguments) = &mut arguments
        && let Some(collection) = info.get::<Option<Object>>(thread, mono::ProcessStartInfo::_argumentList)?
    {
        let list: Object =
            thread.call_on(thread.load(collection.ty().method("get_Items", 0))?, collection, &[])?;
        arguments.extend(strings(thread.call_on(thread.load(list.ty().method("ToArray", 0))?, list, &[])?));
    }
    let pair = |line: String| line.split_once('=').map(|(name, value)| (name.to_owned(), value.to_owned()));
    let variables = match thread.load(out.known::<Option<Array>>(mono::ProcInfo::envVariables))?.get() {
        None => variables::all(thread),
        lines => strings(lines).filter_map(pair).collect(),
    };
    let request = Request {
        thread,
        file: text(mono::ProcessStartInfo::fileName)?,
        arguments,
        directory: text(mono::ProcessStartInfo::directory)?,
        variables,
    };
    // Running it as this user instead would give it rights that the program did not mean it to have.
    let started = if text(mono::ProcessStartInfo::userName)?.is_empty() {
        run(&request)
    } else {
        Err(WindowsError::NotSupported)
    };
    let (handle, id) = started.unwrap_or_else(|error| (0, -(error as i32)));
    thread.load(out.known(mono::ProcInfo::process_handle))?.set(thread, handle);
    thread.load(out.known(mono::ProcInfo::pid))?.set(thread, id);
    Ok(started.is_ok())
}

impl Request<'_> {
    fn command(&self) -> std::result::Result<Command, WindowsError> {
        let mut command = command::for_program(self.thread, Path::new(&self.file))?;
        command.args(self.arguments.as_ref().ok_or(WindowsError::InvalidParameter)?);
        Ok(command)
    }

    /// The command that shows a URL, a folder or a document on the desktop.
    fn opener(&self) -> Option<Command> {
        let is_url = self
            .file
            .split_once(':')
            .is_some_and(|(scheme, _)| scheme.bytes().all(|it| it.is_ascii_alphabetic()));
        let file = std::path::absolute(current_directory::resolve(self.thread.vm, &self.file)).ok()?;
        let target =
            if is_url { Path::new(&self.file) } else { Some(file.as_path()).filter(|file| file.exists())? };
        let mut command = command::for_program(self.thread, Path::new("xdg-open")).ok()?;
        command.arg(target);
        Some(command)
    }

    fn spawn(&self, mut command: Command, streams: [usize; 3]) -> Started {
        let thread = self.thread;
        let directory = if self.directory.is_empty() { "." } else { &self.directory };
        let [input, output, error] = streams.map(|handle| pipes::for_child(thread, handle));
        command.stdin(input?).stdout(output?).stderr(error?);
        command.current_dir(current_directory::resolve(thread.vm, directory));
        command.env_clear().envs(self.variables.iter().cloned());
        let process = Process::of_child(Pid::from_child(&thread.mutator.blocking(|| command.spawn())?));
        let handle = table(thread).create(Waitable::Process(process.clone()), None);
        if let Err(error) = process.watch(thread, handle) {
            // The program is told that it has not started.
            let _ = process.signal(Signal::KILL);
            table(thread).close(handle);
            return Err(error.into());
        }
        Ok((handle, process.id.as_raw_pid()))
    }
}
