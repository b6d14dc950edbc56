//! A signal leaves the terminal as the program found it.

use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::os::fd::FromRawFd;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command};
use std::ptr::{null, null_mut};

use rustix::process::{Pid, Signal, WaitOptions, kill_process, waitpid};
use rustix::termios::{LocalModes, tcgetattr};

use super::{MONO, run};
use crate::support::scratch::Scratch;

const SOURCE: &str = r#"using System; class P { static int Main() {
    Console.ReadKey(true);
    Console.Write("<ready>");
    return Console.ReadKey(true).KeyChar;
} }"#;

/// What xterm's keypad is switched with.
const KEYPAD_ON: &str = "\x1b[?1h";
const KEYPAD_OFF: &str = "\x1b[?1l";

/// A program that is waiting for a key, on a pseudo-terminal of its own.
struct Session {
    child: Child,
    user: BufReader<File>,
    terminal: File,
}

impl Session {
    fn start(mut command: Command) -> Self {
        let (mut user, mut terminal) = (0, 0);
        // SAFETY: the call stores two new descriptors, and its other arguments may be null.
        let (user, terminal) = unsafe {
            assert_eq!(libc::openpty(&mut user, &mut terminal, null_mut(), null(), null()), 0);
            (File::from_raw_fd(user), File::from_raw_fd(terminal))
        };
        command
            .env("TERM", "xterm")
            .stdin(terminal.try_clone().unwrap())
            .stdout(terminal.try_clone().unwrap());
        let mut session = Self { child: command.spawn().unwrap(), user: BufReader::new(user), terminal };
        // The library asks where the cursor is.
        session.expect("\x1b[6n");
        session.press("\x1b[1;1Ra");
        session.expect("<ready>");
        assert!(!session.is_cooked());
        session
    }

    fn expect(&mut self, text: &str) {
        let mut seen = Vec::new();
        while !seen.ends_with(text.as_bytes()) {
            self.user.read_until(*text.as_bytes().last().unwrap(), &mut seen).unwrap();
        }
    }

    fn press(&mut self, keys: &str) {
        self.user.get_mut().write_all(keys.as_bytes()).unwrap();
    }

    fn send(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.child), signal).unwrap();
    }

    fn is_cooked(&self) -> bool {
        tcgetattr(&self.terminal).unwrap().local_modes.contains(LocalModes::ECHO | LocalModes::ICANON)
    }
}

/// The command, with this action for `SIGINT`, whatever the tests were started with.
fn with_interrupt(action: libc::sighandler_t, mut command: Command) -> Command {
    // SAFETY: `signal` may be called between `fork` and `exec`.
    unsafe {
        command.pre_exec(move || {
            for signal in [libc::SIGHUP, libc::SIGTERM, libc::SIGTSTP] {
                libc::signal(signal, libc::SIG_DFL);
            }
            libc::signal(libc::SIGINT, action);
            Ok(())
        })
    };
    command
}

#[test]
fn a_signal_that_ends_the_program_restores_the_terminal() {
    let scratch = Scratch::new();
    let program = scratch.csharp("keys.exe", SOURCE, &[]);
    for signal in [Signal::INT, Signal::TERM, Signal::HUP] {
        let mut session = Session::start(with_interrupt(libc::SIG_DFL, run(MONO, &program)));
        session.send(signal);
        assert_eq!(session.child.wait().unwrap().signal(), Some(signal.as_raw()));
        assert!(session.is_cooked());
        session.expect(KEYPAD_OFF);
    }
}

#[test]
fn a_stopped_program_gives_the_terminal_back_until_it_goes_on() {
    let scratch = Scratch::new();
    let mut command = with_interrupt(libc::SIG_IGN, run(MONO, &scratch.csharp("keys.exe", SOURCE, &[])));
    // As under a shell. The system stops no group that has no parent outside it.
    command.process_group(0);
    let mut session = Session::start(command);
    // What was ignored stays so.
    session.send(Signal::INT);
    session.send(Signal::TSTP);
    let (_, status) = waitpid(Some(Pid::from_child(&session.child)), WaitOptions::UNTRACED).unwrap().unwrap();
    assert_eq!(status.stopping_signal(), Some(libc::SIGTSTP));
    assert!(session.is_cooked());

    session.send(Signal::CONT);
    session.expect(KEYPAD_ON);
    assert!(!session.is_cooked());
    session.press("q");
    assert_eq!(session.child.wait().unwrap().code(), Some(b'q'.into()));
    assert!(session.is_cooked());
}
