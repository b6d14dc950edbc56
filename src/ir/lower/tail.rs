//! Turns each tail call that cannot give up its frame into a call and a return.

use hashbrown::HashSet;

use crate::ir::{Address, Base, BlockId, Callee, Function, Inst, Op, Terminator, Value};

/// The frame stays for a helper, and for an argument that points into it.
pub fn demote_tail_calls(function: &mut Function) {
    let mut harmless = HashSet::new();
    for block in (0..function.blocks.len()).map(BlockId::new) {
        let Terminator::TailCall(call, site) = &function[block].terminator else { continue };
        if !matches!(call.callee, Callee::Helper(_) | Callee::C(_))
            && !points_into_frame(function, &call.args, &mut harmless)
        {
            continue;
        }
        let (call, site) = (call.clone(), *site);
        let mut append = |op, ty| {
            let value = function.add_inst(Inst { op, ty, site });
            function[block].insts.push(value);
            value
        };
        let inst = append(Op::Call(call.clone()), None);
        let results =
            call.results.iter().zip(0..).map(|(&ty, at)| append(Op::Result(inst, at), Some(ty))).collect();
        function[block].terminator = Terminator::Return(results);
    }
}

/// Whether a value is computed from an address in the frame. `harmless` holds values that are known not to be.
fn points_into_frame(function: &Function, values: &[Value], harmless: &mut HashSet<Value>) -> bool {
    let mut pending = values.to_vec();
    while let Some(value) = pending.pop() {
        match &function[value].op {
            Op::AddressOf(Address { base: Base::Slot(_), .. }) | Op::StackAlloc(_) => {
                harmless.clear();
                return true;
            }
            op @ (Op::AddressOf(_) | Op::Phi(_) | Op::Binary(..) | Op::Checked(..) | Op::Convert(..))
                if harmless.insert(value) =>
            {
                op.visit_values(|&operand| pending.push(operand));
            }
            _ => {}
        }
    }
    false
}
