//! Delegates, of which C gets a function.

use super::converter::Converter;
use crate::icalls::common::interop::crossing::Crossing;
use crate::icalls::common::interop::imports;
use crate::icalls::common::pointer::Pointer;
use crate::loader::Type;
use crate::vm::{Object, Result};

/// A delegate of this type.
pub struct FunctionPointer(pub Type);

impl Converter for FunctionPointer {
    fn to_native(&self, cx: &Crossing<'_>, managed: Pointer, native: Pointer) -> Result<()> {
        let delegate: Option<Object> = managed.get();
        native.set(cx, delegate.map_or(Ok(0), |delegate| imports::pointer_for(cx, delegate))?);
        Ok(())
    }

    fn to_managed(&self, cx: &Crossing<'_>, native: Pointer, managed: Pointer) -> Result<()> {
        let function = native.target().map(|function| imports::delegate_for(cx, function, self.0));
        managed.set(cx, function.transpose()?);
        Ok(())
    }
}
