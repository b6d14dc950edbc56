//! Methods that the runtime supplies: intrinsics, the methods of delegates, and calls into Rust.

use crate::abi::WORD;
use crate::ir::{Callee, Mem, Symbol, SymbolKind, Values};
use crate::jit::Native;
use crate::jit::convention::Repr;
use crate::jit::emitter::{Emitter, Place};
use crate::jit::import::body::operands::argument_types;
use crate::jit::import::importer::Importer;
use crate::jit::import::intrinsics;
use crate::jit::import::state::item::Item;
use crate::loader::{Convention, Intrinsic, Method, Primitive, Result, Signature, Storage, Type};
use crate::metadata::flags::{ImplFlags, MethodFlags};
use crate::sharing::Need;

/// Whether the compiler itself implements this internal call.
pub fn supplies(method: Method) -> Result<bool> {
    let makes_string = method.owner == method.owner.loader.basics().string && method.def.name == ".ctor";
    Ok(makes_string || intrinsics::find(method, None)?.is_some())
}

impl Importer<'_> {
    /// Does what `method` does, with the arguments on the stack, if the runtime can without a call of it.
    pub fn expand_runtime_method(&mut self, method: Method, is_tail: bool) -> Result<bool> {
        let flags = method.def.impl_flags;
        let is_unsettled = method.has_any_holes();
        if is_unsettled && method.def.intrinsic() == Some(Intrinsic::Atomic) {
            // Which instruction it is depends on the type.
            self.sharing.require_layouts(&self.cursor)?;
        }
        if method.def.intrinsic() == Some(Intrinsic::Vector) {
            // The library's own code would compare the type with each that it supports.
            for &element in method.owner.args().iter().chain(method.args) {
                self.sharing.require_exact(&self.cursor, element, Need::Comparison)?;
            }
        }
        if let Some(intrinsic) = intrinsics::find(method, Some(self))? {
            intrinsic(self, method)?;
        } else if flags.contains(ImplFlags::RUNTIME) && method.owner.is_delegate() {
            return self.expand_delegate_method(method, is_tail);
        } else if flags.contains(ImplFlags::INTERNAL_CALL)
            && !is_unsettled
            && let Ok(native @ Native::Direct(_)) = self.ir.host.native(method)
        {
            self.call_native(native, &argument_types(method)?, method.signature()?.ret)?;
        } else if method.def.flags.contains(MethodFlags::PINVOKE)
            && self.inliner.is_thorough()
            && self.cursor.method != method
            && !method.has_holes()
            && method.signature()?.convention == Convention::Managed
            && let Ok(Native::C(function)) = self.ir.host.native(method)
        {
            self.inline_platform_invoke(method, function)?;
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    /// `calli` with an unmanaged signature.
    pub fn call_unmanaged(&mut self, signature: &Signature) -> Result<()> {
        self.sharing.require_exact_values(&self.cursor, Need::UnmanagedCall)?;
        self.pins.note_call(self.cursor.method, signature, true);
        let mut types = signature.params.clone();
        types.push(self.basics.primitive(Primitive::I));
        self.call_native(self.ir.host.unmanaged_call(self.cursor.method, signature)?, &types, signature.ret)
    }

    pub fn call_native(&mut self, native: Native, types: &[Type], ret: Type) -> Result<()> {
        let function = match native {
            Native::Direct(function) | Native::Listed(function, _) => function,
            Native::C(function) => return self.call_c(function, types, ret),
        };
        let args = self.pop_arguments(types)?;
        let in_cell = |ty| {
            Repr::of(ty).map(|repr| {
                matches!(native, Native::Direct(_)) && matches!(repr.parts(), [part] if part.mem != Mem::V128)
            })
        };
        let mut words = Values::new();
        for (item, &ty) in args.into_iter().zip(types) {
            let item = if in_cell(ty)? { item } else { Item::Address(self.spill(ty, item)?) };
            words.extend(item.flatten(&mut self.ir));
        }
        let buffer = self.ir.native_result_buffer(ret, in_cell(ret)?)?;
        words.extend(buffer.map(|buffer| self.ir.pointer_to(buffer)));
        if let Native::Listed(_, data) = native {
            let list = self.ir.temporary(((words.len() + 1) * WORD) as u32);
            for (index, &word) in words.iter().enumerate() {
                self.ir.assign(list.plus((index * WORD) as i32), word);
            }
            words = Values::from_slice(&[
                self.ir.address(SymbolKind::HelperData, data),
                self.ir.pointer_to(list),
            ]);
        }
        let results = if buffer.is_some() { Default::default() } else { Repr::of(ret)?.results() };
        let values = self.ir.call(Callee::Helper(Symbol::helper(function)), &words, &results);
        let result = match buffer {
            _ if ret.storage == Storage::Void => return Ok(()),
            Some(buffer) => Item::borrow(&mut self.ir, buffer, ret)?,
            None => self.conform(Item::of(ret, values), ret)?,
        };
        self.push(result)
    }
}

impl Emitter<'_> {
    fn native_result_buffer(&mut self, ret: Type, in_cell: bool) -> Result<Option<Place>> {
        if in_cell || ret.storage == Storage::Void {
            return Ok(None);
        }
        let buffer = self.temporary(ret.size()?);
        self.clear(&Repr::of(ret)?, buffer);
        Ok(Some(buffer))
    }
}
