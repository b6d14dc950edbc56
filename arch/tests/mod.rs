//! Tests that run machine code, on a model of the runtime. They hold for every target.

mod calls;
mod differential;
mod frames;
mod machine;
pub mod operations;
mod slow_paths;

use crate::ir::{Address, Alias, Builder, Function, Mem, Signature, Terminator, Ty, Value};

/// A function that returns what `body` does. The body is given the parameters.
fn function(params: &[Ty], body: impl FnOnce(&mut Builder, &[Value]) -> Vec<Value>) -> Function {
    let mut b = Builder::new(Signature { params: params.into(), ..Signature::default() });
    let params: Vec<_> = (0..params.len()).map(|index| b.param(index)).collect();
    let results = body(&mut b, &params);
    if b.function[b.block].terminator == Terminator::Unreachable {
        b.function.signature.results = results.iter().map(|&result| b.ty(result)).collect();
        b.terminate(Terminator::Return(results.into()));
    }
    b.function
}

/// Distinct bits for a value of each type. No float among them is a NaN.
fn samples(types: &[Ty]) -> Vec<u64> {
    types.iter().zip(1..).map(|(ty, n)| (0x1122_3344_0506_0708 + n * 0x1_0000_0001) & mask(*ty)).collect()
}

fn mask(ty: Ty) -> u64 {
    u64::MAX >> (64 - 8 * ty.size())
}

/// Stores each value in a cell of its own.
fn store_all(b: &mut Builder, cells: Value, values: &[Value]) {
    for (&value, index) in values.iter().zip(0..) {
        b.store(Mem::of(b.ty(value)), Address::at(cells, 8 * index), value, Alias::Any);
    }
}

fn load_all(b: &mut Builder, cells: Value, types: &[Ty]) -> Vec<Value> {
    types
        .iter()
        .zip(0..)
        .map(|(&ty, index)| b.load(Mem::of(ty), Address::at(cells, 8 * index), Alias::Any))
        .collect()
}

/// The address of something, as an argument.
fn address<T: ?Sized>(place: *const T) -> u64 {
    place.cast::<u8>() as usize as u64
}
