//! Calls between managed code and C.

pub mod last_error;
