//! Small functions that adapt one way of calling to another. Each is built once per prototype.
//!
//! # Delegates
//!
//! `Invoke` is a call of the delegate's entry, with its first argument in place of the delegate. For a delegate
//! with a target those are the method and the target, and no stub runs. For any other they are a stub here
//! and the delegate itself.

use super::convention::{Prototype, Repr};
use super::emitter::{Emitter, Place};
use super::host::{Host, Stub};
use crate::abi::{WORD, object};
use crate::ir::{
    self, Address, Alias, BinaryOp, Call, Callee, Cond, Function, Mem, Op, Site, Terminator, Ty,
};
use crate::ir::{Value, Values};
use crate::loader::{Known, KnownField, Loader, Method, Result};

/// Where the [fields](crate::loader::description::Delegate) of a delegate are.
#[derive(Clone, Copy)]
pub struct DelegateFields {
    pub entry: i32,
    pub first_argument: i32,
    pub method: i32,
    pub target: Option<i32>,
    pub list: i32,
    pub count: Option<i32>,
}

impl DelegateFields {
    pub fn load(loader: &'static Loader) -> Result<Self> {
        let names = loader.library.delegate;
        let offset = |field: KnownField| field.resolve(loader)?.offset().map(|offset| offset as i32);
        Ok(Self {
            entry: offset(names.entry)?,
            first_argument: offset(names.first_argument)?,
            method: offset(names.method)?,
            target: names.target.map(offset).transpose()?,
            list: offset(names.list)?,
            count: names.count.map(offset).transpose()?,
        })
    }

    /// What to call for a delegate that is not null, and the first argument to give it.
    pub(super) fn callee(&self, ir: &mut Emitter<'_>, delegate: Value) -> (Callee, Value) {
        let mut field = |mem, offset| ir.load(mem, Address::at(delegate, offset), Alias::Field);
        (Callee::Entry(field(Mem::WORD, self.entry)), field(Mem::Ref, self.first_argument))
    }

    /// The field that has the address of `method`, in a delegate that is bound to it in the usual way.
    pub(super) fn naming(&self, method: Method) -> i32 {
        if self.target.is_none() && !method.def.is_static() { self.entry } else { self.method }
    }

    /// The [entry](crate::abi::Entry) of a delegate's method. It may be one that unboxes.
    pub(super) fn bound_entry(&self, ir: &mut Emitter<'_>, delegate: Value) -> Value {
        let field =
            |ir: &mut Emitter<'_>, offset| ir.load(Mem::WORD, Address::at(delegate, offset), Alias::Field);
        let method = field(ir, self.method);
        if self.target.is_some() {
            return method;
        }
        let (found, zero) = (ir.variable(method), ir.word(0));
        ir.when(Cond::Eq, method, zero, |ir| {
            let entry = field(ir, self.entry);
            ir.assign(found, entry);
        });
        ir.read(Mem::WORD, found)
    }
}

pub(super) fn build(host: &dyn Host, fields: &DelegateFields, stub: Stub, prototype: &Prototype) -> Function {
    let signature = match stub {
        Stub::Invoke => ir::Signature { params: [Ty::WORD; 2][..].into(), ..Default::default() },
        _ => prototype.lower(),
    };
    let mut ir = Emitter::new(host, signature);
    let params: Vec<_> = (0..ir.function.signature.params.len()).map(|index| ir.param(index)).collect();
    match stub {
        Stub::Invoke => invoke(&mut ir, prototype, params[0], params[1]),
        Stub::OpenDelegate => open_delegate(&mut ir, fields, prototype, &params, false),
        Stub::OpenVirtualDelegate => open_delegate(&mut ir, fields, prototype, &params, true),
        Stub::MulticastDelegate => multicast(&mut ir, fields, prototype, &params),
    }
    ir.builder.function
}

fn invoke(ir: &mut Emitter<'_>, prototype: &Prototype, entry: Value, list: Value) {
    let listed = |ir: &mut Emitter<'_>, index: usize| {
        Place::new(ir.load(Mem::WORD, Address::at(list, (index * WORD) as i32), Alias::Any), 0, Alias::Any)
    };
    let mut args = Values::new();
    for (index, param) in prototype.params.iter().enumerate() {
        let place = listed(ir, index);
        args.extend(ir.read_parts(param.parts(), place));
        args.extend(copy_of_block(ir, param, place));
    }
    let buffer = match prototype.result {
        Repr::Block { size, references } => Some((ir.temporary(size), size, references)),
        Repr::Scalars(_) => None,
    };
    args.extend(buffer.map(|(buffer, ..)| ir.pointer_to(buffer)));
    let results = ir.call(Callee::Entry(entry), &args, &prototype.result.results());
    let result = listed(ir, prototype.params.len());
    ir.write_parts(prototype.result.parts(), result, &results);
    if let Some((buffer, size, references)) = buffer {
        ir.copy(result, buffer, size, references);
    }
    ir.terminate(Terminator::Return(Values::new()));
}

/// The address of a copy that a callee may change, if the value is a block.
fn copy_of_block(ir: &mut Emitter<'_>, repr: &Repr, place: Place) -> Option<Value> {
    let Repr::Block { size, .. } = *repr else { return None };
    let copy = ir.duplicate(place, size);
    Some(ir.pointer_to(copy))
}

fn open_delegate(
    ir: &mut Emitter<'_>,
    fields: &DelegateFields,
    prototype: &Prototype,
    params: &[Value],
    is_virtual: bool,
) {
    let mut entry = ir.load(Mem::WORD, Address::at(params[0], fields.method), Alias::Field);
    if let (true, Some(&receiver)) = (is_virtual, params.get(1)) {
        ir.check_not_null(receiver);
        let vtable = ir.vtable_of(receiver);
        entry = ir.value(Op::Dispatch { vtable, selector: entry }, Ty::WORD);
    }
    let call =
        Call { callee: Callee::Entry(entry), args: params[1..].into(), results: prototype.result.results() };
    ir.terminate(Terminator::TailCall(Box::new(call), Site::PROLOGUE));
}

fn multicast(ir: &mut Emitter<'_>, fields: &DelegateFields, prototype: &Prototype, params: &[Value]) {
    let list = ir.load(Mem::Ref, Address::at(params[0], fields.list), Alias::Field);
    ir.check_not_null(list);
    let zero = ir.i32(0);
    let counter = ir.variable(zero);
    let (next, done) = (ir.new_block(), ir.new_block());
    ir.jump(next);
    ir.block = next;

    let index = ir.read(Mem::I32, counter);
    let length = ir.length_of(list);
    ir.check(Cond::GeU, index, length, crate::abi::Trap::IndexOutOfRange);
    let scaled = Some((ir.resize(index, Ty::WORD, false), WORD as u8));
    let part = ir.load(
        Mem::Ref,
        Address { index: scaled, ..Address::at(list, object::ELEMENTS) },
        Alias::ReferenceElement,
    );
    ir.check_not_null(part);
    let (callee, first) = fields.callee(ir, part);
    let mut args = Values::from(params);
    args[0] = first;
    let mut at = 0;
    for param in &prototype.params {
        if param.is_block() {
            args[at] = copy_of_block(ir, param, Place::new(args[at], 0, Alias::Any)).unwrap_or(args[at]);
        }
        at += param.argument_count();
    }
    let results = ir.call(callee, &args, &prototype.result.results());

    let one = ir.i32(1);
    let following = ir.binary(BinaryOp::Add, index, one);
    ir.assign(counter, following);
    let count =
        fields.count.map_or(length, |count| ir.load(Mem::I32, Address::at(params[0], count), Alias::Field));
    ir.branch(Cond::Lt, following, count, next, done);
    ir.block = done;
    ir.terminate(Terminator::Return(results));
}
