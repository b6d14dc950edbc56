//! A method body as an assembly stores it (ECMA-335 II.25.4).

use crate::metadata::Token;

pub struct RawBody<'a> {
    pub code: &'a [u8],
    /// A stand-alone signature that lists the locals.
    pub locals: Option<Token>,
    pub zeroes_locals: bool,
    pub max_stack: u16,
    /// Inner clauses come before those that enclose them.
    pub clauses: Vec<Clause>,
}

/// A protected region, and its handler.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Clause {
    pub kind: ClauseKind,
    pub try_offset: u32,
    pub try_length: u32,
    pub handler_offset: u32,
    pub handler_length: u32,
    /// The kind as it was written, which reflection shows.
    pub raw_flags: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClauseKind {
    Catch(Token),
    /// The filter ends where the handler starts.
    Filter {
        filter_offset: u32,
    },
    Finally,
    Fault,
}

impl<'a> RawBody<'a> {
    pub(in crate::metadata) fn new(body: cildec::MethodBody<'a>) -> Self {
        Self {
            code: body.code,
            locals: body.local_var_sig.map(|token| Token(token.0)).filter(|token| !token.is_null()),
            zeroes_locals: body.flags.init_locals(),
            max_stack: body.max_stack,
            clauses: body.exception_handlers.into_iter().map(Clause::new).collect(),
        }
    }
}

impl Clause {
    fn new(handler: cildec::ExceptionHandler) -> Self {
        let cildec::ExceptionHandler {
            kind,
            try_offset,
            try_length,
            handler_offset,
            handler_length,
            raw_flags,
        } = handler;
        let kind = match kind {
            cildec::HandlerKind::Catch(class) => ClauseKind::Catch(Token(class.0)),
            cildec::HandlerKind::Filter { filter_offset } => ClauseKind::Filter { filter_offset },
            cildec::HandlerKind::Finally => ClauseKind::Finally,
            cildec::HandlerKind::Fault => ClauseKind::Fault,
        };
        Self { kind, try_offset, try_length, handler_offset, handler_length, raw_flags }
    }

    pub fn try_end(&self) -> u32 {
        self.try_offset.saturating_add(self.try_length)
    }

    pub fn handler_end(&self) -> u32 {
        self.handler_offset.saturating_add(self.handler_length)
    }
}
