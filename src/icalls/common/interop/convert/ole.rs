//! The numbers of OLE Automation, which the class library converts: dates and currency.

use super::converter::Converter;
use crate::arch::CType;
use crate::icalls::common::interop::crossing::Crossing;
use crate::icalls::common::interop::refusal::Planned;
use crate::icalls::common::pointer::Pointer;
use crate::loader::{Known, Method, Type, known};
use crate::vm::Result;

/// A `DateTime`, as the days since 30 December 1899.
pub struct Date {
    to_days: Method,
    from_days: Method,
}

impl Date {
    pub fn new(ty: Type) -> Planned<Self> {
        Ok(Self {
            to_days: known::DateTime::ToOADate.resolve(ty.loader)?,
            from_days: known::DateTime::FromOADate.resolve(ty.loader)?,
        })
    }
}

impl Converter for Date {
    fn c_type(&self) -> CType {
        CType::Float(size_of::<f64>())
    }

    fn to_native(&self, cx: &Crossing<'_>, managed: Pointer, native: Pointer) -> Result<()> {
        native.set(cx, cx.call_on_value::<f64>(self.to_days, managed.of_type(self.to_days.owner), &[])?);
        Ok(())
    }

    fn to_managed(&self, cx: &Crossing<'_>, native: Pointer, managed: Pointer) -> Result<()> {
        managed.set(cx, cx.call::<u64>(self.from_days, &[&native.get::<f64>()])?);
        Ok(())
    }
}

/// A `decimal`, as a whole number of ten-thousandths.
pub struct Currency {
    to_units: Method,
    from_units: Method,
}

impl Currency {
    pub fn new(ty: Type) -> Planned<Self> {
        Ok(Self {
            to_units: known::Decimal::ToOACurrency.resolve(ty.loader)?,
            from_units: known::Decimal::FromOACurrency.resolve(ty.loader)?,
        })
    }
}

impl Converter for Currency {
    fn c_type(&self) -> CType {
        CType::Signed(size_of::<i64>())
    }

    fn to_native(&self, cx: &Crossing<'_>, managed: Pointer, native: Pointer) -> Result<()> {
        // The method works in its argument, so it gets a copy.
        let mut copy: [u64; 2] = [managed.get(), managed.plus(size_of::<u64>()).get()];
        // SAFETY: it takes a `decimal` and returns a `long`.
        unsafe { cx.invoke(self.to_units, &[copy.as_mut_ptr().expose_provenance(), native.address()]) }
    }

    fn to_managed(&self, cx: &Crossing<'_>, native: Pointer, managed: Pointer) -> Result<()> {
        // SAFETY: it takes a `long` and returns a `decimal`.
        unsafe { cx.invoke(self.from_units, &[native.address(), managed.address()]) }
    }
}
