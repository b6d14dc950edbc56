//! `DynamicMethod`, which is also what compiled expressions and regular expressions are.
//!
//! Each is a [`Unit`], whose keeper is the `DynamicMethod`. That refers to its resolver, and so to the methods that it
//! calls. Delegates and handles refer to the keeper.

use once_cell::sync::OnceCell;

use super::operands::{self, Tokens};
use super::signatures;
use crate::icalls::binding::{Class, bindings};
use crate::icalls::common::pointer::Pointer;
use crate::icalls::common::records::Handle;
use crate::icalls::common::reflection::error::{Result, raise};
use crate::icalls::dotnet::arguments::{OnStack, QCall, method_stub};
use crate::loader::dotnet::{self, DynamicResolver};
use crate::loader::{Assembly, Body, KnownField, Member, Method, MethodDef, Unit};
use crate::metadata::Token;
use crate::metadata::cil::{Clause, ClauseKind};
use crate::vm::{self, Array, ByRef, Fault, Object, Thread};

pub const BINDINGS: &[Class] = bindings! {
    "System.RuntimeMethodHandle" {
        "GetResolver(RuntimeMethodHandleInternal)" => |thread: &'t Thread, method: Method| {
            method.def.unit.map_or(Ok(None), |unit| resolver_of(thread, unit))
        },
    }
    "QCall" {
        "ModuleHandle_GetDynamicMethod" => create,
        // A unit is freed once its keeper has been collected.
        "RuntimeMethodHandle_Destroy" => |_: &Thread| (),
    }
};

/// `None` for a unit that the host has built.
fn resolver_of<'t>(thread: &'t Thread, unit: &Unit) -> vm::Result<Option<Object<'t>>> {
    let keeper = thread.vm.units.keeper(thread, unit).filter(|keeper| dotnet::DynamicMethod.is(keeper.ty()));
    keeper.map_or(Ok(None), |keeper| keeper.get(thread, dotnet::DynamicMethod::_resolver))
}

fn create<'t>(
    thread: &'t Thread,
    QCall(Handle(home)): QCall<Handle<Assembly>>,
    name: Pointer,
    signature: Pointer,
    signature_length: u32,
    resolver: OnStack<'t>,
    result: OnStack<'t>,
) -> Result<()> {
    let resolver = resolver.object(thread)?;
    // Its finaliser would use the method's handle after the unit has gone.
    thread.vm.heap.suppress_finalizer(resolver.0);
    let signature = signatures::method(home, signature.bytes(signature_length as usize))?;
    let keeper = resolver.get::<Option<Object>>(thread, DynamicResolver::m_method)?;
    let keeper = keeper.ok_or_else(|| thread.fault(Fault::NullReference))?;
    // SAFETY: each handle, delegate, trace and dynamic method that names the method refers to the keeper.
    let unit = unsafe { thread.vm.units.create(thread, keeper) };
    let body = Body {
        code: unit.arena.slice(&bytes_in(thread, resolver, DynamicResolver::m_code)?),
        locals: signatures::locals(home, &bytes_in(thread, resolver, DynamicResolver::m_localSignature)?)?,
        clauses: clauses(thread, resolver)?,
        scope: unit.arena.alloc(Tokens::read(thread, resolver, home, unit)?),
    };
    let name = String::from_utf8_lossy(name.c_string());
    let method = MethodDef::synthesize(home.type_def(1)?, &name, signature, body, Some(unit))?;
    thread.vm.anchor_method(method);
    thread.vm.compiler.never_guess(method);
    result.set(thread, method_stub(thread, method)?);
    Ok(())
}

/// Makes the dynamic method that a token of `caller` names, and puts it in its place.
pub fn make_callee(thread: &Thread, caller: &Unit, token: Token, place: &OnceCell<Method>) -> vm::Result<()> {
    let callee = resolver_of(thread, caller)?.map(|resolver| operands::resolve(thread, resolver, token));
    let Some(Some(Member::Method(callee))) = callee.transpose()? else {
        return Err(thread.fault(Fault::InvalidProgram));
    };
    place.get_or_init(|| callee);
    Ok(())
}

/// Empty for null.
fn bytes_in(thread: &Thread, resolver: Object, field: KnownField) -> Result<Vec<u8>> {
    let array = resolver.get::<Option<Array>>(thread, field)?;
    Ok(array.and_then(|array| array.with_bytes(|bytes| bytes.to_vec())).unwrap_or_default())
}

/// The flags of a clause, the start and length of its region and of its handler, and its class or filter.
type RawClause = [u32; 6];

fn clauses(thread: &Thread, resolver: Object) -> Result<Vec<Clause>> {
    let mut numbers = [0u32; 3];
    // SAFETY: each is a number that outlasts the call.
    let [stack, zeroes, count] =
        numbers.each_mut().map(|it| unsafe { ByRef::<u32>::new(std::ptr::from_mut(it).expose_provenance()) });
    thread.call_on::<()>(
        thread.known(DynamicResolver::GetCodeInfo)?,
        resolver,
        &[&stack, &zeroes, &count],
    )?;
    let section = bytes_in(thread, resolver, DynamicResolver::m_exceptionHeader)?;
    let read = |index: u32| {
        let mut raw = RawClause::default();
        if section.is_empty() {
            let address = raw.as_mut_ptr().expose_provenance();
            thread.call_on::<()>(thread.known(DynamicResolver::GetEHInfo)?, resolver, &[&index, &address])?;
        } else {
            raw = in_section(&section, index as usize)
                .ok_or_else(|| raise(Fault::InvalidProgram, "The exception handlers are cut short."))?;
        }
        Ok(clause(raw))
    };
    (0..count.get()).map(read).collect()
}

/// A clause that was given through `DynamicILInfo`, in the form of ECMA-335 II.25.4.5.
fn in_section(section: &[u8], index: usize) -> Option<RawClause> {
    const IS_FAT: u8 = 0x40;
    let widths = if section.first()? & IS_FAT == 0 { [2, 2, 1, 2, 1, 4] } else { [4; 6] };
    let (mut rest, mut raw) =
        (section.get(4 + index * widths.iter().sum::<usize>()..)?, RawClause::default());
    for (number, width) in raw.iter_mut().zip(widths) {
        *number = rest.split_off(..width)?.iter().rfold(0, |high, &byte| high << 8 | u32::from(byte));
    }
    Some(raw)
}

fn clause([raw_flags, try_offset, try_length, handler_offset, handler_length, operand]: RawClause) -> Clause {
    let kind = match raw_flags {
        0 => ClauseKind::Catch(Token(operand)),
        1 => ClauseKind::Filter { filter_offset: operand },
        2 => ClauseKind::Finally,
        _ => ClauseKind::Fault,
    };
    Clause { kind, try_offset, try_length, handler_offset, handler_length, raw_flags }
}
