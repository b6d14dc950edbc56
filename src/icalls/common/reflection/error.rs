//! Why reflection fails. An error is data until its binding returns, when it becomes an exception.

use crate::abi::Cell;
use crate::loader::{LoadError, Type};
use crate::metadata::DecodeError;
use crate::vm::glue::{Kind, Returned};
use crate::vm::{self, Array, Fault, Object, Thread, Thrown, loader_events};

pub type Result<T> = std::result::Result<T, Error>;

pub enum Error {
    Thrown(Thrown),
    Load(LoadError),
    Raised(Fault, String),
}

pub fn raise(fault: Fault, message: impl Into<String>) -> Error {
    Error::Raised(fault, message.into())
}

impl Error {
    pub fn into_thrown(self, thread: &Thread) -> Thrown {
        match self {
            Error::Thrown(thrown) => thrown,
            Error::Load(error) => thread.load_failure(&error),
            Error::Raised(fault, message) => thread.throw(fault, &message),
        }
    }
}

impl From<Thrown> for Error {
    fn from(thrown: Thrown) -> Self {
        Error::Thrown(thrown)
    }
}

impl From<LoadError> for Error {
    fn from(error: LoadError) -> Self {
        Error::Load(error)
    }
}

impl From<DecodeError> for Error {
    fn from(error: DecodeError) -> Self {
        Error::Load(error.into())
    }
}

impl<T: Returned> Returned for Result<T> {
    const KIND: Kind = T::KIND;
    fn finish(self, thread: &Thread) -> vm::Result<Option<Cell>> {
        let value = self.map_err(|error| error.into_thrown(thread))?;
        loader_events::announce_loads(thread)?;
        value.finish(thread)
    }
}

/// An array of references, with an element made from each item.
pub fn vector<'t, I>(
    thread: &'t Thread,
    element: Type,
    items: impl IntoIterator<Item = I, IntoIter: ExactSizeIterator>,
    mut make: impl FnMut(I) -> Result<Option<Object<'t>>>,
) -> Result<Array<'t>> {
    Ok(thread.vector_of(element, items, |item| make(item).map_err(|error| error.into_thrown(thread)))?)
}
