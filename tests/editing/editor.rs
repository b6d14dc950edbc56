//! An editor's side of the Debug Adapter Protocol. All that it receives is checked against the protocol's schema.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::OnceLock;
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use serde_json::{Value, json};

use super::build::{Built, Library};
use crate::support::command::{RGCTX, patient};
use crate::support::repository;

/// This catches a hang, and says nothing about speed.
const PATIENCE: Duration = Duration::from_secs(60);

fn tools() -> &'static Path {
    static FOLDER: OnceLock<PathBuf> = OnceLock::new();
    FOLDER.get_or_init(|| {
        let found = patient(repository("scripts/find-dap-tools").to_str().unwrap()).assert().success();
        String::from_utf8_lossy(&found.get_output().stdout).trim().into()
    })
}

/// Runs a script of this folder.
pub fn node(script: &str) -> assert_cmd::Command {
    let mut node = patient("node");
    node.env("NODE_PATH", tools().join("node_modules")).arg(repository("tests/editing").join(script));
    node
}

fn receive(from: &mut impl BufRead) -> Option<Value> {
    let mut header = String::new();
    while !header.ends_with("\r\n\r\n") {
        from.read_line(&mut header).ok().filter(|&count| count > 0)?;
    }
    let mut body = vec![0; header.strip_prefix("Content-Length: ").unwrap().trim().parse().unwrap()];
    from.read_exact(&mut body).ok()?;
    Some(serde_json::from_slice(&body).unwrap())
}

pub struct Editor {
    to: Box<dyn Write>,
    from: Receiver<Value>,
    adapter: Option<Child>,
    last_number: i64,
    transcript: Vec<Value>,
    /// Those that nothing has waited for yet.
    events: VecDeque<Value>,
    /// The thread that has stopped last.
    pub thread: Value,
}

impl Editor {
    fn new(to: impl Write + 'static, from: impl Read + Send + 'static, adapter: Option<Child>) -> Self {
        let ((sender, receiver), mut from) = (channel(), BufReader::new(from));
        std::thread::spawn(move || {
            std::iter::from_fn(|| receive(&mut from)).try_for_each(|it| sender.send(it))
        });
        let (last_number, transcript, events, thread) = Default::default();
        let mut editor =
            Self { to: Box::new(to), from: receiver, adapter, last_number, transcript, events, thread };
        editor.request("initialize", json!({ "adapterID": "rgctx", "pathFormat": "path" }));
        editor
    }

    /// Starts `rgctx debug`.
    pub fn start(options: &[&str]) -> Self {
        let mut command = Command::new(RGCTX);
        command.arg("debug").args(options).env("LANG", "C.UTF-8");
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        Self::new(child.stdin.take().unwrap(), child.stdout.take().unwrap(), Some(child))
    }

    pub fn on_socket(socket: &UnixStream) -> Self {
        Self::new(socket.try_clone().unwrap(), socket.try_clone().unwrap(), None)
    }

    /// Starts a program with an argument, and breakpoints on the lines with these marks.
    pub fn launch(library: Library, built: &Built, argument: &str, marks: &[&str]) -> Self {
        let mut editor = Self::start(&library.options());
        editor.begin("launch", json!({ "program": built.assembly, "args": [argument] }));
        editor.break_at(built, marks);
        editor.request("configurationDone", json!({}));
        editor
    }

    /// Launches or attaches.
    pub fn begin(&mut self, command: &str, arguments: Value) {
        self.request(command, arguments);
        self.event("initialized");
    }

    /// A mark may be followed by ` if ` and a condition.
    pub fn break_at(&mut self, built: &Built, marks: &[&str]) {
        let wish = |mark: &&str| match mark.split_once(" if ") {
            Some((mark, condition)) => json!({ "line": built.line(mark), "condition": condition }),
            None => json!({ "line": built.line(mark) }),
        };
        let wishes: Vec<_> = marks.iter().map(wish).collect();
        let set = self
            .request("setBreakpoints", json!({ "source": { "path": built.source }, "breakpoints": wishes }));
        for (breakpoint, wish) in set["breakpoints"].as_array().unwrap().iter().zip(wishes) {
            assert_eq!((&breakpoint["verified"], &breakpoint["line"]), (&json!(true), &wish["line"]));
        }
    }

    pub fn write(&mut self, bytes: impl AsRef<[u8]>) {
        self.to.write_all(bytes.as_ref()).unwrap();
    }

    pub fn write_message(&mut self, text: &str) {
        self.write(format!("Content-Length: {}\r\n\r\n{text}", text.len()));
    }

    #[track_caller]
    fn next(&mut self) -> Value {
        let Ok(message) = self.from.recv_timeout(PATIENCE) else {
            panic!(
                "nothing came after {}",
                Value::from(&self.transcript[self.transcript.len().saturating_sub(8)..])
            );
        };
        self.transcript.push(message.clone());
        message
    }

    /// The body of the next response, or its message if it is a failure.
    #[track_caller]
    pub fn response(&mut self) -> Result<Value, String> {
        loop {
            match self.next() {
                event if event["type"] == "event" => self.events.push_back(event),
                response if response["success"] == true => return Ok(response["body"].clone()),
                failure => return Err(failure["message"].as_str().unwrap().into()),
            }
        }
    }

    #[track_caller]
    pub fn try_request(&mut self, command: &str, arguments: Value) -> Result<Value, String> {
        self.last_number += 1;
        let request =
            json!({ "seq": self.last_number, "type": "request", "command": command, "arguments": arguments });
        self.write_message(&request.to_string());
        let response = self.response();
        assert_eq!(self.transcript.last().unwrap()["request_seq"], self.last_number);
        response
    }

    #[track_caller]
    pub fn request(&mut self, command: &str, arguments: Value) -> Value {
        self.try_request(command, arguments).unwrap()
    }

    /// The body of the next event of this name. No stop, and no end, comes before it.
    #[track_caller]
    pub fn event(&mut self, name: &str) -> Value {
        loop {
            let event = match self.events.pop_front() {
                Some(event) => event,
                None => self.next(),
            };
            if event["event"] == name {
                return event["body"].clone();
            }
            assert!(
                event["event"] != "stopped" && event["event"] != "terminated",
                "{event} {}",
                self.output("stderr")
            );
        }
    }

    /// Waits for a stop, and returns its line.
    #[track_caller]
    pub fn stop(&mut self, reason: &str) -> usize {
        let stop = self.event("stopped");
        assert_eq!(stop["reason"], reason);
        self.thread = stop["threadId"].clone();
        self.frames()[0]["line"].as_u64().unwrap() as usize
    }

    /// Waits for a stop, unless the program ends first.
    #[cfg(target_pointer_width = "64")]
    pub fn stops_again(&mut self) -> bool {
        while !self.events.iter().any(|event| event["event"] == "stopped" || event["event"] == "exited") {
            let event = self.next();
            self.events.push_back(event);
        }
        let has_stopped = self.events.iter().any(|event| event["event"] == "stopped");
        if has_stopped {
            self.thread = self.event("stopped")["threadId"].clone();
        }
        has_stopped
    }

    pub fn resume(&mut self, command: &str) {
        self.request(command, json!({ "threadId": self.thread }));
    }

    #[track_caller]
    pub fn step(&mut self, command: &str) -> usize {
        self.resume(command);
        self.stop("step")
    }

    #[track_caller]
    pub fn run_to_breakpoint(&mut self) -> usize {
        self.resume("continue");
        self.stop("breakpoint")
    }

    pub fn frames(&mut self) -> Vec<Value> {
        self.request("stackTrace", json!({ "threadId": self.thread }))["stackFrames"]
            .as_array()
            .unwrap()
            .clone()
    }

    /// A scope of the frame at this depth, as [`Editor::open`] shows it.
    #[track_caller]
    pub fn scope(&mut self, depth: usize, name: &str) -> Vec<String> {
        let frame = self.frames()[depth]["id"].clone();
        let scopes = self.request("scopes", json!({ "frameId": frame }));
        self.open(scopes["scopes"].as_array().unwrap().iter().find(|scope| scope["name"] == name).unwrap())
    }

    /// The variables in something, each as `TYPE NAME = VALUE`.
    #[track_caller]
    pub fn open(&mut self, thing: &Value) -> Vec<String> {
        let variables =
            self.request("variables", json!({ "variablesReference": thing["variablesReference"] }));
        let show = |variable: &Value| {
            let [ty, name, value] =
                ["type", "name", "value"].map(|key| variable[key].as_str().unwrap_or_default());
            format!("{ty} {name} = {value}").trim().to_owned()
        };
        variables["variables"].as_array().unwrap().iter().map(show).collect()
    }

    pub fn try_evaluate(&mut self, expression: &str) -> Result<Value, String> {
        let frame = self.frames()[0]["id"].clone();
        self.try_request("evaluate", json!({ "expression": expression, "frameId": frame }))
    }

    #[track_caller]
    pub fn evaluate(&mut self, expression: &str) -> String {
        self.try_evaluate(expression).unwrap()["result"].as_str().unwrap().into()
    }

    #[track_caller]
    pub fn parts_of(&mut self, expression: &str) -> Vec<String> {
        let value = self.try_evaluate(expression).unwrap();
        self.open(&value)
    }

    /// What has been written so far.
    pub fn output(&self, category: &str) -> String {
        let bodies = self.transcript.iter().filter(|it| it["event"] == "output").map(|it| &it["body"]);
        bodies
            .filter(|body| body["category"] == category)
            .map(|body| body["output"].as_str().unwrap())
            .collect()
    }

    /// Waits for the program to end, and returns its exit code.
    #[track_caller]
    pub fn exit_code(&mut self) -> i64 {
        let code = self.event("exited")["exitCode"].as_i64().unwrap();
        self.event("terminated");
        code
    }

    /// Ends the session, and checks its messages.
    pub fn disconnect(mut self) {
        self.request("disconnect", json!({}));
        self.leave();
    }

    /// The same, without a word.
    pub fn leave(self) {
        let Self { to, adapter, transcript, .. } = self;
        drop(to);
        if let Some(mut adapter) = adapter {
            assert!(adapter.wait().unwrap().success());
        }
        let (count, mut node) = (format!("{}\n", transcript.len()), node("validate.js"));
        node.arg(tools().join("debugProtocol.json")).write_stdin(Value::from(transcript).to_string());
        node.assert().success().stdout(count);
    }
}
