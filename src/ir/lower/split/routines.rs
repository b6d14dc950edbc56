//! The 64-bit operations that a 32-bit target leaves to Rust. Each is a helper that cannot throw.

use crate::abi::{Cell, Outcome, ThreadState};

macro_rules! routines {
    ($(fn $name:ident($($cell:ident),+) $body:block)*) => {$(
        pub unsafe extern "C" fn $name(_: *const ThreadState, cells: *mut Cell) -> Outcome {
            // SAFETY: the call that names this routine passes a cell for each of its parameters.
            let [$($cell),+]: [Cell; [$(stringify!($cell)),+].len()] = unsafe { std::ptr::read(cells.cast()) };
            let result = $body;
            // SAFETY: there is always one cell.
            unsafe { cells.write(result) };
            Outcome::Return
        }
    )*};
}

/// 2 to the power of 63.
const LIMIT: f64 = -(i64::MIN as f64);

// Checks before each division exclude the cases that have no answer.
routines! {
    fn divide(a, b) { (a as i64).checked_div(b as i64).unwrap_or(0) as Cell }
    fn divide_unsigned(a, b) { a.checked_div(b).unwrap_or(0) }
    fn remainder(a, b) { (a as i64).checked_rem(b as i64).unwrap_or(0) as Cell }
    fn remainder_unsigned(a, b) { a.checked_rem(b).unwrap_or(0) }
    fn product_overflows(a, b) { (a as i64).checked_mul(b as i64).is_none().into() }
    fn unsigned_product_overflows(a, b) { a.checked_mul(b).is_none().into() }
    fn to_single(a) { (a as i64 as f32).to_bits().into() }
    fn to_double(a) { (a as i64 as f64).to_bits() }
    fn from_double(a) { (if f64::from_bits(a) < LIMIT { f64::from_bits(a) as i64 } else { i64::MIN }) as Cell }
}
