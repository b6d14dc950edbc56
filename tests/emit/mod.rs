//! The builder as a language implementer uses it, through the public interface alone.

#[path = "../../examples/script/language/mod.rs"]
mod language;

mod boxing;
mod classes;
mod instructions;
mod locals;
mod mistakes;
mod random;
mod replacement;
mod rig;
mod script;
