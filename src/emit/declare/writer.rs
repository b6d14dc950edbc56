//! The state of an assembly that is being declared.

use hashbrown::HashMap;

use crate::api::Error;
use crate::api::link::{Call, Failure, Step};
use crate::emit::invalid;
use crate::emit::spec::ClassSpec;
use crate::loader::{Assembly, TypeDef};
use crate::metadata::Token;
use crate::metadata::writer::ImageWriter;

pub struct Writer<'a> {
    pub call: Call<'a>,
    pub image: ImageWriter,
    pub classes: HashMap<&'a str, (Token, &'a ClassSpec)>,
    /// The rows that refer to what is loaded.
    pub references: HashMap<&'static TypeDef, Token>,
    pub assemblies: HashMap<&'static Assembly, Token>,
}

/// Says which declaration broke a rule.
pub fn within<T>(name: &str, result: Step<T>) -> Step<T> {
    result.map_err(|failure| match failure {
        Failure::Refused(error) => match *error {
            Error::Invalid(why) | Error::Load(why) | Error::Mismatch(why) => {
                invalid(format!("In the declaration of '{name}': {}.", why.trim_end_matches('.')))
            }
            other => other.into(),
        },
        thrown => thrown,
    })
}
