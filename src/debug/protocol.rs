//! The forms of requests, responses and events, and what the debugger says that it can do.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::loader::LoadError;

/// Why a request fails, for the user.
#[derive(Clone)]
pub struct Problem(pub String);

pub type Answer<T> = Result<T, Problem>;

impl From<&str> for Problem {
    fn from(text: &str) -> Self {
        Self(text.into())
    }
}

impl From<LoadError> for Problem {
    fn from(error: LoadError) -> Self {
        Self(error.to_string())
    }
}

#[derive(Clone, Deserialize)]
pub struct Request {
    seq: i64,
    pub command: String,
    #[serde(default)]
    pub arguments: Value,
}

impl Request {
    /// The request, or else the response to a message that is none.
    pub fn parse(message: Result<Value, String>) -> Result<Self, Value> {
        let refuse = |message: &Value, why: String| {
            let (seq, command) = (message["seq"].as_i64(), message["command"].as_str().unwrap_or_default());
            let request = Self { seq: seq.unwrap_or(0), command: command.into(), arguments: Value::Null };
            request.response(Err(Problem(why)))
        };
        let message = message.map_err(|why| refuse(&Value::Null, why))?;
        if message["type"] != "request" {
            return Err(refuse(&message, "A message is no request.".into()));
        }
        Self::deserialize(&message)
            .map_err(|error| refuse(&message, format!("A request is malformed: {error}.")))
    }

    pub fn arguments<T: DeserializeOwned>(&self) -> Answer<T> {
        let none = json!({});
        T::deserialize(if self.arguments.is_null() { &none } else { &self.arguments })
            .map_err(|error| Problem(format!("The arguments of '{}' are malformed: {error}.", self.command)))
    }

    pub fn response(&self, body: Answer<Value>) -> Value {
        let mut response = match body {
            Ok(body) => json!({ "success": true, "body": body }),
            Err(Problem(message)) => json!({ "success": false, "message": message, "body": {} }),
        };
        response["type"] = "response".into();
        response["request_seq"] = self.seq.into();
        response["command"] = self.command.clone().into();
        response
    }
}

pub fn event(name: &str, body: Value) -> Value {
    json!({ "type": "event", "event": name, "body": body })
}

pub fn output_event(category: &str, text: &str) -> Value {
    event("output", json!({ "category": category, "output": text }))
}

/// The names of the two kinds of exception to stop at.
pub const THROWN: &str = "all";
pub const UNHANDLED: &str = "unhandled";

pub fn capabilities() -> Value {
    json!({
        "supportsConditionalBreakpoints": true,
        "supportsConfigurationDoneRequest": true,
        "supportsDelayedStackTraceLoading": true,
        "supportsEvaluateForHovers": true,
        "supportsExceptionInfoRequest": true,
        "supportTerminateDebuggee": true,
        "exceptionBreakpointFilters": [
            { "filter": THROWN, "label": "Thrown exceptions", "default": false },
            { "filter": UNHANDLED, "label": "Unhandled exceptions", "default": true },
        ],
    })
}

/// How a client counts lines and columns, and names files. A PDB counts from 1.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Client {
    lines_start_at1: Option<bool>,
    columns_start_at1: Option<bool>,
    path_format: Option<PathFormat>,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
enum PathFormat {
    Path,
    Uri,
}

impl Client {
    /// From the arguments of `initialize`.
    pub fn of(request: &Request) -> Answer<Self> {
        let client: Self = request.arguments()?;
        if client.path_format == Some(PathFormat::Uri) {
            return Err("rgctx takes the paths of files, and not their URIs.".into());
        }
        Ok(client)
    }

    /// What to add to a line and a column of the client's.
    pub fn origin(self) -> (u32, u32) {
        (u32::from(self.lines_start_at1 == Some(false)), u32::from(self.columns_start_at1 == Some(false)))
    }

    /// Adds the place of a statement to a frame or a breakpoint.
    pub fn locate(self, mut thing: Value, span: &crate::metadata::pdb::Span) -> Value {
        let (line, column) = self.origin();
        thing["line"] = span.line.saturating_sub(line).into();
        thing["endLine"] = span.end_line.saturating_sub(line).into();
        thing["column"] = span.column.saturating_sub(column).into();
        thing["endColumn"] = span.end_column.saturating_sub(column).into();
        thing
    }
}
