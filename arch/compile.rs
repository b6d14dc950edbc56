//! The stages from IR to machine code. The target selects and emits instructions; the other stages serve any target.

use super::compiled::{Compiled, Error, Options};
use super::frame_map::FrameMap;
use super::layout::Layout;
use super::target::{self, CONVENTION};
use super::trampolines::Trampolines;
use crate::ir::lower::{self, Order, References};
use crate::ir::{Function, Ty, regalloc};

/// Translates a well-formed function to machine code.
pub fn compile(
    mut function: Function,
    trampolines: &Trampolines,
    options: Options,
) -> Result<Compiled, Error> {
    lower::demote_tail_calls(&mut function);
    lower::clear_for_handlers(&mut function);
    if Ty::WORD == Ty::I32 {
        function = lower::split(function, CONVENTION.integer_results.len());
    }
    lower::expand(&mut function);
    let order = Order::new(&function);
    let (program, selection) = target::select(&function, &order);
    let references = References::new(&function, &order.cfg);
    let allocation = regalloc::allocate(&function, &order, &references, program, target::machine(options));
    let layout = Layout::new(&function, &order, &selection.needs, &allocation, &CONVENTION)?;
    let frame_map = FrameMap::new(&function, &references, &allocation, &layout);
    let emitted = target::emit(&function, &order, &selection, &allocation, &layout, trampolines, options);
    Ok(Compiled { frame_map, layout: Some(layout), ..emitted })
}

impl Compiled {
    /// Adapts a copy of the code to run at `start`: a call of a known address becomes direct if that is in reach.
    pub fn link(&self, copy: &mut [u8], start: usize) {
        for &(end, callee) in &self.fixed_calls {
            let distance = callee.wrapping_sub(start + end as usize) as isize;
            target::link_call(&mut copy[..end as usize], distance);
        }
    }
}
