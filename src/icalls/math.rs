pub const BINDINGS: &[super::Class] = super::bindings! {};
