//! Calls that go straight to a function of C, because no argument needs converting.

use crate::abi::object;
use crate::arch;
use crate::ir::{Address, Callee, Mem, Op, SymbolKind, Ty, Value, Values};
use crate::jit::convention::{Repr, mem_of};
use crate::jit::import::body::operands::argument_types;
use crate::jit::import::errors::invalid;
use crate::jit::import::importer::Importer;
use crate::jit::import::state::item::Item;
use crate::loader::{Method, Primitive, Result, Signature, Storage, Type, TypeKind};

/// Whether the values of a signature can travel to C and back in registers.
pub fn can_call_c(signature: &Signature) -> bool {
    let is_primitive = |ty: Type| matches!(ty.storage, Storage::Primitive(_));
    let is_passed =
        |&ty: &Type| is_primitive(ty) || matches!(ty.kind, TypeKind::ByRef(_) | TypeKind::Vector(_));
    !signature.has_this
        && (signature.ret.storage == Storage::Void || is_primitive(signature.ret))
        && signature.params.iter().all(is_passed)
        && arch::passes_to_c(signature.params.iter().filter_map(|ty| mem_of(ty.storage)).map(Mem::ty))
}

impl Importer<'_> {
    /// Calls the function of a platform invoke, which has its place in a stack trace nonetheless.
    pub fn inline_platform_invoke(&mut self, method: Method, function: Option<usize>) -> Result<()> {
        self.initialize_for_call(method)?;
        let (site, position) = (self.ir.site, self.inliner.enter_bodiless(&self.cursor, method));
        self.start_site(position);
        let outcome = self.call_c(function, &argument_types(method)?, method.signature()?.ret);
        self.ir.site = site;
        outcome
    }

    /// Without a `function`, the last argument is its address.
    pub fn call_c(&mut self, function: Option<usize>, types: &[Type], ret: Type) -> Result<()> {
        let args = self.pop_arguments(types)?;
        let mut values: Values = args.iter().flat_map(|arg| arg.flatten(&mut self.ir)).collect();
        let function = match function {
            Some(address) => self.ir.address(SymbolKind::Code, address),
            None => values.pop().ok_or_else(|| invalid("the function is missing"))?,
        };
        self.ir.check_not_null(function);
        let passed: Values =
            values.iter().zip(types).map(|(&value, &ty)| self.as_c_has_it(value, ty)).collect();
        let results = self.ir.call(Callee::C(function), &passed, &Repr::of(ret)?.results());
        for (&value, ty) in values.iter().zip(types) {
            // Under `SuppressGCTransition` even a plain pointer need not have been pinned.
            if matches!(ty.kind, TypeKind::ByRef(_) | TypeKind::Vector(_) | TypeKind::Pointer(_)) {
                self.ir.effect(Op::KeepAlive(value));
            }
        }
        if ret.storage == Storage::Void {
            return Ok(());
        }
        let result = self.conform(Item::of(ret, results), ret)?;
        self.push(result)
    }

    fn as_c_has_it(&mut self, value: Value, ty: Type) -> Value {
        match ty.storage {
            Storage::Reference => {
                let elements = self.ir.variable(value);
                self.ir.when_not_null(value, |ir| {
                    let first = ir.address_of(Address::at(value, object::ELEMENTS));
                    ir.assign(elements, first);
                });
                self.ir.read(Mem::WORD, elements)
            }
            // Programs declare a `size_t` as an `int`.
            Storage::Primitive(primitive) if self.ir.ty(value) == Ty::I32 => {
                self.ir.resize(value, Ty::WORD, primitive != Primitive::U4)
            }
            _ => value,
        }
    }
}
