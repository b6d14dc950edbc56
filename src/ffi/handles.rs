//! The opaque types behind the handles that functions of every kind take and give.

use crate::{Method, Object, Type};

/// A managed type.
pub struct rgctx_type(pub(super) Type);

/// A method or a constructor.
pub struct rgctx_method(pub(super) Method);

/// A reference that keeps its object from being collected.
pub struct rgctx_object(pub(super) Object);
