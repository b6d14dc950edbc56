//! Defines classes and methods at run time, with no compiler.
//!
//! First declare: [`Runtime::declare`](crate::Runtime::declare) turns an [`AssemblySpec`] into ordinary types
//! and methods. Then give each method its body, with a [`Builder`]. A body can therefore mention anything that
//! has been declared, its own method included.
//!
//! ```
//! use rgctx::emit::{Builder, MethodSpec, Operator};
//! use rgctx::{ClassLibrary, Config, Runtime};
//!
//! let runtime = Runtime::new(Config::new().class_library(ClassLibrary::Builtin))?;
//! let double = runtime.type_of::<f64>()?;
//! let spec = MethodSpec::new_static("Square").parameter("x", &double).returns(&double).replaceable();
//! let square = runtime.declare_method(spec)?;
//!
//! let mut code = Builder::new(&square)?;
//! code.load_argument(0)?.duplicate()?.apply(Operator::Multiply)?.ret()?;
//! code.finish()?;
//!
//! let function = square.typed::<(f64,), f64>()?;
//! assert_eq!(function.call((3.0,))?, 9.0);
//! square.replace(|x: f64| x.powi(3))?;
//! assert_eq!(function.call((3.0,))?, 27.0);
//! # Ok::<(), rgctx::Error>(())
//! ```

mod builder;
mod code;
mod declare;
mod delegates;
mod encoder;
mod replace;
mod spec;

pub use builder::{Builder, Label, Local};
pub use code::{Constant, Operator};
pub use spec::{AssemblySpec, ClassSpec, MethodSpec, TypeSpec};

use crate::api::Error;
use crate::api::link::Failure;

fn invalid(why: impl Into<String>) -> Failure {
    Error::Invalid(why.into()).into()
}

/// Returns [`Error::Invalid`] with a formatted message, unless the condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)*) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::emit::invalid(format!($($message)*)));
        }
    };
}
use require;
