//! What instructions name: variables, the arguments of a call, and the type in an opcode.

use crate::jit::import::errors::invalid;
use crate::loader::{Convention, LoadError, Method, Primitive, Result, Signature, Type, Types};
use crate::metadata::cil::OpCode;

/// Which variable an instruction names.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Name {
    Argument(u16),
    Local(u16),
}

impl Name {
    pub fn missing(self) -> LoadError {
        match self {
            Name::Argument(index) => invalid(format!("there is no argument {index}")),
            Name::Local(index) => invalid(format!("there is no local {index}")),
        }
    }
}

/// The types of all that a method is passed.
pub fn argument_types(method: Method) -> Result<Types> {
    let signature = method.signature()?;
    let this = signature.has_this.then(|| method.this_type()).transpose()?;
    Ok(passed_types(this, signature))
}

/// The same for a signature. A vararg method is passed the address of its further arguments last.
pub fn passed_types(this: Option<Type>, signature: &Signature) -> Types {
    let is_vararg = matches!(signature.convention, Convention::VarArg { .. });
    let list = is_vararg.then(|| signature.ret.loader.basics().primitive(Primitive::I));
    this.into_iter().chain(signature.fixed_params().iter().copied()).chain(list).collect()
}

/// The primitive type that a load or a store names in its opcode.
pub fn implied_primitive(opcode: OpCode) -> Option<Primitive> {
    use OpCode::*;
    Some(match opcode {
        LdindI1 | StindI1 | LdelemI1 | StelemI1 => Primitive::I1,
        LdindU1 | LdelemU1 => Primitive::U1,
        LdindI2 | StindI2 | LdelemI2 | StelemI2 => Primitive::I2,
        LdindU2 | LdelemU2 => Primitive::U2,
        LdindI4 | LdindU4 | StindI4 | LdelemI4 | LdelemU4 | StelemI4 => Primitive::I4,
        LdindI8 | StindI8 | LdelemI8 | StelemI8 => Primitive::I8,
        LdindI | StindI | LdelemI | StelemI => Primitive::I,
        LdindR4 | StindR4 | LdelemR4 | StelemR4 => Primitive::R4,
        LdindR8 | StindR8 | LdelemR8 | StelemR8 => Primitive::R8,
        _ => return None,
    })
}
