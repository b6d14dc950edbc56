//! What a body has if a debugger may stop in it: its [probes](crate::jit::Probes), and a home for each variable.

use std::sync::atomic::AtomicBool;

use crate::ir::{Alias, Base, BinaryOp, Cond, Mem, Symbol, SymbolKind, Value};
use crate::jit::emitter::{Emitter, Place};
use crate::jit::import::importer::Importer;
use crate::jit::probes::Debugged;
use crate::jit::{ProbeKind, Service};

impl Importer<'_> {
    /// Makes each variable keep its place in the frame until the call ends.
    pub fn pin_variables(&mut self) {
        let Some(debugged) = &mut self.debugged else { return };
        for place in self.variables.places() {
            debugged.homes.push(match place {
                Some(place @ Place { address, .. }) if let Base::Slot(slot) = address.base => {
                    self.ir.pin(place);
                    Some(slot)
                }
                _ => None,
            });
        }
    }

    /// Emits the probes that come before the current instruction.
    pub fn probe(&mut self) {
        let Some(Debugged { probes, .. }) = self.debugged else { return };
        if self.cursor.is_inlined() {
            return;
        }
        for (index, probe) in probes.at(self.cursor.offset()) {
            let mut wanted = self.ir.flag(probes.attention);
            if probe.kind == ProbeKind::Statement {
                let is_armed = self.ir.flag(&probe.is_armed);
                wanted = self.ir.binary(BinaryOp::Or, wanted, is_armed);
            }
            let zero = self.ir.i32(0);
            self.ir.rarely_when(Cond::Ne, wanted, zero, |ir| {
                let args = [ir.symbol(Symbol::of(SymbolKind::HelperData, probes)), ir.word(index)];
                ir.service(Service::Probe, &args);
            });
        }
    }
}

impl Emitter<'_> {
    fn flag(&mut self, flag: &AtomicBool) -> Value {
        let address = self.symbol(Symbol::of(SymbolKind::Counter, flag));
        self.read(Mem::U8, Place::new(address, 0, Alias::Volatile))
    }
}
