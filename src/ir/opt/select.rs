//! Turns a branch whose arms only choose between integers into [`Op::Select`], which cannot be mispredicted.
//!
//! Both arms then run, so they must be short and harmless. Other passes learn from branches, so most choices are
//! made last. But threading would take a minimum or a maximum apart, and those come first.

use smallvec::SmallVec;

use crate::ir::{BlockId, Cfg, Cond, Function, Inst, Op, Site, Terminator, Ty, Value};

/// The most instructions that the two arms may have between them, and the most values that they may choose.
const MAX_WORK: usize = 3;
const MAX_CHOICES: usize = 2;

/// Which choices to make.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Choices {
    /// Those between the two values that are compared.
    Extremes,
    All,
}

/// Returns whether it has changed anything.
pub fn run(function: &mut Function, cfg: &Cfg, wanted: Choices) -> bool {
    let mut changed = false;
    for &block in cfg.order().iter().rev() {
        changed |= convert(function, cfg, block, wanted).is_some();
    }
    changed
}

fn fits_a_register(function: &Function, value: Value) -> bool {
    function[value].ty.is_some_and(|ty| ty == Ty::I32 || ty == Ty::WORD)
}

fn is_cheap(function: &Function, value: Value) -> bool {
    fits_a_register(function, value)
        && match function[value].op {
            Op::Binary(op, ..) => !op.is_division(),
            Op::Convert(_, from) | Op::Compare(_, from, _) => fits_a_register(function, from),
            Op::Const(_) | Op::Symbol(_) | Op::Unary(..) | Op::Select(..) => true,
            _ => false,
        }
}

/// Where an edge leads after any block that is only its arm, and the last block on the way.
fn follow(function: &Function, cfg: &Cfg, from: BlockId, target: BlockId) -> (BlockId, BlockId) {
    let block = &function[target];
    match block.terminator {
        Terminator::Jump(join)
            if cfg.predecessors(target) == [from]
                && !block.cold
                && block.insts.iter().all(|&it| is_cheap(function, it)) =>
        {
            (join, target)
        }
        _ => (target, from),
    }
}

fn convert(function: &mut Function, cfg: &Cfg, block: BlockId, wanted: Choices) -> Option<()> {
    let Terminator::Branch { cond, left, right, then, otherwise } = function[block].terminator else {
        return None;
    };
    // A test of a pointer nearly always goes one way.
    let tests_identity = matches!(cond, Cond::Eq | Cond::Ne) && function[left].ty == Some(Ty::WORD);
    if !fits_a_register(function, left) || tests_identity || then == otherwise {
        return None;
    }
    let [(join, first), (other_join, second)] =
        [then, otherwise].map(|target| follow(function, cfg, block, target));
    if join != other_join {
        return None;
    }
    let arms: SmallVec<[BlockId; 2]> = [first, second].into_iter().filter(|&arm| arm != block).collect();
    let work = arms.iter().flat_map(|&arm| &function[arm].insts).filter(|&&it| !function[it].op.is_literal());
    let inputs =
        |&phi: &Value| Some((phi, [function.phi_input(phi, first)?, function.phi_input(phi, second)?]));
    let phis: SmallVec<[_; 4]> = function.phis(join).iter().map(inputs).collect::<Option<_>>()?;
    let choices = || phis.iter().filter(|(_, [a, b])| a != b);
    if work.count() > MAX_WORK
        || choices().count() > MAX_CHOICES
        || !choices().all(|&(phi, _)| fits_a_register(function, phi))
    {
        return None;
    }
    let is_extreme = |(_, pair): &(Value, [Value; 2])| [[left, right], [right, left]].contains(pair);
    if wanted == Choices::Extremes && !(choices().count() == 1 && choices().all(is_extreme)) {
        return None;
    }

    for arm in arms {
        let mut insts = std::mem::take(&mut function[arm]).insts;
        function[block].insts.append(&mut insts);
    }
    for (phi, choices) in phis {
        let mut chosen = choices[0];
        if choices[0] != choices[1] {
            let (op, ty) = (Op::Select(cond, left, right, choices), function[phi].ty);
            chosen = function.add_inst(Inst { op, ty, site: Site::PROLOGUE });
            function[block].insts.push(chosen);
        }
        if let Op::Phi(inputs) = &mut function[phi].op {
            inputs.retain(|&mut (from, _)| from != first && from != second);
            inputs.push((block, chosen));
        }
    }
    function[block].terminator = Terminator::Jump(join);
    Some(())
}
