//! Methods that are one call of C's library. Such a function is brief and calls nothing back, so the thread goes on
//! running, and it is called as managed code is where the target [passes](arch::passes_to_c) its arguments alike.

use super::Expansion;
use crate::arch;
use crate::ir::{Callee, Cond, Op, Symbol, SymbolKind, Ty, Value, Values};
use crate::jit::emitter::Emitter;
use crate::jit::import::errors::invalid;
use crate::jit::import::importer::Importer;
use crate::jit::import::state::item::Item;
use crate::loader::{Method, Primitive, Result, Storage};
use crate::metadata::flags::ImplFlags;

/// A longer copy would hold up a collection.
const LONGEST_BRIEF_MOVE: usize = 1 << 18;

macro_rules! functions {
    ($($method:literal $double:ident $single:ident($($argument:ident),*);)*) => {
        #[link(name = "m")]
        unsafe extern "C" {$(
            fn $double($($argument: f64),*) -> f64;
            fn $single($($argument: f32),*) -> f32;
        )*}

        /// The address of the function that an internal call of `Math` or `MathF` stands for.
        fn function_of(method: Method) -> Option<usize> {
            let is_single = method.signature().ok()?.ret.storage == Storage::Primitive(Primitive::R4);
            let function = match method.def.name {
                _ if !method.def.impl_flags.contains(ImplFlags::INTERNAL_CALL) => return None,
                $($method => if is_single { $single as *const () } else { $double as *const () },)*
                _ => return None,
            };
            Some(function.addr())
        }
    };
}

functions! {
    "Sin" sin sinf(x);
    "Cos" cos cosf(x);
    "Tan" tan tanf(x);
    "Atan2" atan2 atan2f(y, x);
    "Exp" exp expf(x);
    "Log" log logf(x);
    "Pow" pow powf(x, y);
}

fn call(ir: &mut Emitter<'_>, function: usize, args: &[Value], results: &[Ty]) -> Result<Values> {
    if !arch::passes_to_c(args.iter().map(|&arg| ir.ty(arg))) {
        return Err(invalid("the target cannot call C so"));
    }
    Ok(ir.call(Callee::Fixed(Symbol::new(SymbolKind::Code, function)), args, results))
}

pub fn mathematics(method: Method) -> Result<Option<Expansion>> {
    if function_of(method).is_none() {
        return Ok(None);
    }
    Ok(Some(|importer, method| {
        let function = function_of(method).ok_or_else(|| invalid("the function is not known"))?;
        let args = importer.pop_arguments(&method.signature()?.params)?;
        let args: Values = args.iter().flat_map(|arg| arg.flatten(&mut importer.ir)).collect();
        let ty = importer.ir.ty(args[0]);
        let result = call(&mut importer.ir, function, &args, &[ty])?[0];
        importer.push(Item::Float(result))
    }))
}

pub fn move_bytes(importer: &mut Importer<'_>, _: Method) -> Result<()> {
    let count = importer.pop_scalar(Storage::Primitive(Primitive::U))?;
    let (from, to) = (importer.pop_scalar(Storage::ByRef)?, importer.pop_scalar(Storage::ByRef)?);
    let (none, mut outcome) = (importer.ir.word(0), Ok(()));
    importer.ir.when(Cond::Ne, count, none, |ir| {
        ir.check_not_null(to);
        ir.check_not_null(from);
        let (function, args) = ((libc::memmove as *const ()).addr(), [to, from, count]);
        let (most, long, short, done) =
            (ir.word(LONGEST_BRIEF_MOVE), ir.new_cold_block(), ir.new_block(), ir.new_block());
        ir.branch(Cond::GtU, count, most, long, short);
        ir.block = long;
        let address = ir.address(SymbolKind::Code, function);
        ir.call(Callee::C(address), &args, &[]);
        ir.effect(Op::KeepAlive(to));
        ir.effect(Op::KeepAlive(from));
        ir.jump(done);
        ir.block = short;
        outcome = call(ir, function, &args, &[]).map(drop);
        ir.jump(done);
        ir.block = done;
    });
    outcome
}
