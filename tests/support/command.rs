//! Runs the `rgctx` command and judges what it did. A run that hangs is ended, and fails.

use std::process::Output;
use std::time::Duration;

use assert_cmd::Command;
use libtest_mimic::Failed;

/// Far longer than any program needs: this catches a hang and says nothing about speed.
const PATIENCE: Duration = Duration::from_secs(120);

/// How many of a failed run's last lines of output are shown.
const LINES_SHOWN: usize = 30;

pub const RGCTX: &str = env!("CARGO_BIN_EXE_rgctx");

/// The `rgctx` command, with no arguments yet.
pub fn rgctx() -> Command {
    patient(RGCTX)
}

/// A command that is started by a shell which has run `script`.
pub fn after(script: &str, program: &str) -> Command {
    let mut command = patient("bash");
    command.args(["-c", &format!("{script} && exec \"$@\""), "bash", program]);
    command
}

/// Any command, which is ended if it hangs.
pub fn patient(program: &str) -> Command {
    let mut command = Command::new(program);
    command.timeout(PATIENCE).env("LANG", "C.UTF-8").env("RGCTX_CACHE", "off");
    command
}

/// A finished run. Each failure that it reports holds the command line that repeats it.
pub struct Run {
    command_line: String,
    output: Output,
}

impl Run {
    /// Runs `command` to its end.
    pub fn of(command: &mut Command) -> Result<Self, Failed> {
        let words: Vec<_> = [command.get_program()].into_iter().chain(command.get_args()).collect();
        let command_line = words.join(" ".as_ref()).display().to_string();
        let output = command.output().map_err(|error| format!("cannot run {command_line}: {error}"))?;
        Ok(Self { command_line, output })
    }

    /// What the run wrote to its standard output.
    pub fn stdout(&self) -> String {
        String::from_utf8_lossy(&self.output.stdout).into_owned()
    }

    /// Fails unless the run ended by itself with this exit code.
    pub fn expect_exit_code(&self, code: i32) -> Result<(), Failed> {
        if self.output.status.code() == Some(code) {
            return Ok(());
        }
        let stdout = self.stdout();
        let lines: Vec<_> = stdout.lines().collect();
        let last = lines[lines.len().saturating_sub(LINES_SHOWN)..].join("\n");
        Err(self.failure(&format!("expected exit code {code}; the output ended with:\n{last}")))
    }

    /// Fails, at the first line that differs, unless the run printed exactly `expected`.
    pub fn expect_stdout(&self, expected: &str) -> Result<(), Failed> {
        let stdout = self.stdout();
        if stdout == expected {
            return Ok(());
        }
        let [got, wanted] = [&stdout, expected].map(|text| text.split_inclusive('\n'));
        let same = got.clone().zip(wanted.clone()).take_while(|(a, b)| a == b).count();
        let [got, wanted] = [got, wanted].map(|mut lines| lines.nth(same).unwrap_or("(the end)"));
        Err(self.failure(&format!("line {} differs\n     got {got:?}\nexpected {wanted:?}", same + 1)))
    }

    fn failure(&self, what: &str) -> Failed {
        let stderr = String::from_utf8_lossy(&self.output.stderr);
        format!("{}\n{}\n{what}\n{stderr}", self.command_line, self.output.status).into()
    }
}
