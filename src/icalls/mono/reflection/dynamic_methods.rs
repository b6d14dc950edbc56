//! `DynamicMethod`, which is also what `Expression.Compile` makes.
//!
//! The tokens in its code are positions in a list of objects. They are resolved when the method is created, so
//! the compiler reads no managed memory. Each is a [`Unit`], whose keeper is the `RuntimeMethodInfo` that
//! reflection shows for it. That and the `DynamicMethod` keep each other, and so the methods in the list.

use once_cell::sync::OnceCell;
use parking_lot::Mutex;

use super::members;
use super::members::{describe_method, field_of, method_object};
use super::objects::{Fields, Info, record_in};
use crate::abi::Arena;
use crate::icalls::binding::{Class, bindings};
use crate::icalls::common::records::handle_of;
use crate::icalls::common::reflection::error::{Result, raise};
use crate::icalls::common::reflection::generics::types_in;
use crate::icalls::common::reflection::{array_methods, types};
use crate::loader::{
    Body, Convention, KnownField, Local, Member, Method, MethodDef, Operand, Operands, Signature, Type, Unit,
    mono,
};
use crate::metadata::cil::{Clause, ClauseKind};
use crate::vm::{Array, Fault, Object, Root, Str, Thread};

pub const BINDINGS: &[Class] = bindings! {
    "System.Reflection.Emit.DynamicMethod" {
        "create_dynamic_method(DynamicMethod)" => create,
    }
    // The library makes an empty assembly to hold the methods that are given no owner. It needs no record here.
    "System.Reflection.Emit.AssemblyBuilder" {
        "basic_init(AssemblyBuilder)" => |_: &Thread| (),
    }
    "System.Reflection.Emit.ModuleBuilder" {
        "basic_init(ModuleBuilder)" => |_: &Thread| (),
        "set_wrappers_type(ModuleBuilder, Type)" => |_: &Thread| (),
    }
    "System.Reflection.Emit.TypeBuilder" {
        "create_runtime_class()" => create_class,
    }
};

/// The only class that can be built is the one in which a module keeps its dynamic methods.
fn create_class(thread: &Thread, builder: Object) -> Result<Info<Type>> {
    const HOLDER_ROW: u32 = 0xff_ffff;
    if builder.get::<u32>(thread, mono::TypeBuilder::table_idx)? != HOLDER_ROW {
        let message = "rgctx does not implement the internal call 'TypeBuilder.create_runtime_class()'.";
        return Err(raise(Fault::NotSupported, message));
    }
    types::globals(thread.vm.loader.core()).map(Info)
}

/// A dynamic method that may not have been created yet.
struct Promise {
    unit: &'static Unit,
    method: OnceCell<Method>,
}

/// The promise of a `DynamicMethod`. The library leaves its field to the runtime.
fn promise(thread: &Thread, method: Object) -> Result<&'static Promise> {
    // SAFETY: only this function fills the field.
    let made = || unsafe { record_in(method, mono::DynamicMethod::referenced_by) };
    if let Ok(known) = made() {
        return Ok(known);
    }
    let keeper = thread.new_object(thread.known(mono::RuntimeMethodInfo)?)?;
    let link = dependency(thread, keeper, method)?;
    // SAFETY: the `DynamicMethod`, and each delegate and trace that names it, refers to the keeper.
    let unit = unsafe { thread.vm.units.create(thread, keeper) };
    thread.vm.units.attach(unit, link);
    let fresh = unit.arena.alloc(Promise { unit, method: OnceCell::new() });

    // Two threads may be creating methods that call this one.
    let _lock = thread.vm.state::<Promising>().0.lock();
    let place = method.field::<usize>(mono::DynamicMethod::referenced_by)?;
    if place.get() == 0 {
        method.field(mono::DynamicMethod::method)?.set(thread, Some(keeper));
        place.set(thread, handle_of(fresh));
    }
    made()
}

#[derive(Default)]
struct Promising(Mutex<()>);

/// A root that keeps `value` only while something else keeps `key`.
fn dependency(thread: &Thread, key: Object, value: Object) -> Result<Root> {
    let pairs = thread.new_vector(thread.known(mono::Ephemeron)?, 1)?;
    thread.vm.heap.treat_as_ephemerons(pairs.vtable());
    for pair in structs(thread, Some(pairs)) {
        pair.set(mono::Ephemeron::key, Some(key))?;
        pair.set(mono::Ephemeron::value, Some(value))?;
    }
    Ok(Root::new(thread, *pairs))
}

fn operand(thread: &Thread, object: Option<Object>) -> Result<Operand> {
    let Some(object) = object else { return Ok(Operand::Unused) };
    if let Some(string) = object.as_str() {
        return Ok(Operand::String(string.chars().to_vec()));
    }
    Ok(match object.ty().def().filter(|def| def.assembly.is_core).map_or("", |def| def.name) {
        "RuntimeType" => Operand::Member(Member::Type(thread.type_of(object)?)),
        "RuntimeMethodInfo" | "RuntimeConstructorInfo" => {
            Operand::Member(array_methods::as_member(members::method_of(object)?)?)
        }
        "RuntimeFieldInfo" => Operand::Member(Member::Field(field_of(object)?)),
        "DynamicMethod" => Operand::Dynamic(&promise(thread, object)?.method),
        "SignatureHelper" => Operand::Signature(call_site(thread, object)?),
        _ => {
            return Err(raise(
                Fault::NotSupported,
                format!("A dynamic method cannot refer to a '{}'.", object.ty()),
            ));
        }
    })
}

/// The signature of a static managed method, from two fields of `object`.
fn signature(thread: &Thread, object: Object, ret: KnownField, params: KnownField) -> Result<Signature> {
    let (ret, params): (Option<Object>, Option<Array>) =
        (object.get(thread, ret)?, object.get(thread, params)?);
    Ok(Signature {
        convention: Convention::Managed,
        has_this: false,
        ret: ret.map_or(Ok(thread.vm.loader.basics().void), |ty| thread.type_of(ty))?,
        params: params.map(|params| types_in(thread, params)).transpose()?.unwrap_or_default(),
    })
}

fn call_site(thread: &Thread, helper: Object) -> Result<Signature> {
    const HAS_THIS: u32 = 0x20;
    let is_unmanaged = helper.get::<u32>(thread, mono::SignatureHelper::unmanagedCallConv)? != 0;
    Ok(Signature {
        convention: if is_unmanaged { Convention::Unmanaged } else { Convention::Managed },
        has_this: helper.get::<u32>(thread, mono::SignatureHelper::callConv)? & HAS_THIS != 0,
        ..signature(thread, helper, mono::SignatureHelper::returnType, mono::SignatureHelper::arguments)?
    })
}

/// The objects in an array that may be null.
fn objects(array: Option<Array<'_>>) -> impl Iterator<Item = Option<Object<'_>>> {
    array.into_iter().flat_map(Array::iter)
}

/// The structs in an array that may be null.
fn structs<'t>(thread: &'t Thread, array: Option<Array<'t>>) -> impl Iterator<Item = Fields<'t>> {
    array.into_iter().flat_map(move |array| {
        (0..array.len()).filter_map(move |index| Some(Fields::of_value(thread, array.variable(index)?)))
    })
}

fn local(thread: &Thread, builder: Object) -> Result<Local> {
    let ty: Option<Object> = builder.get(thread, mono::LocalVariableInfo::ty)?;
    let ty = thread.type_of(ty.ok_or_else(|| thread.fault(Fault::NullReference))?)?;
    Ok(Local { ty, pinned: builder.get::<u8>(thread, mono::LocalVariableInfo::is_pinned)? != 0 })
}

fn clause_kind(thread: &Thread, handler: &Fields<'_>, operands: &mut Operands) -> Result<ClauseKind> {
    Ok(match handler.get::<u32>(mono::ILExceptionBlock::kind)? {
        0 => ClauseKind::Catch(operands.add(operand(thread, handler.get(mono::ILExceptionBlock::extype)?)?)),
        1 => ClauseKind::Filter { filter_offset: handler.get(mono::ILExceptionBlock::filter_offset)? },
        2 => ClauseKind::Finally,
        _ => ClauseKind::Fault,
    })
}

fn clauses(thread: &Thread, generator: Object, operands: &mut Operands) -> Result<Vec<Clause>> {
    let mut clauses = Vec::new();
    for block in structs(thread, generator.get(thread, mono::ILGenerator::ex_handlers)?) {
        let (try_offset, try_length): (u32, u32) =
            (block.get(mono::ILExceptionInfo::start)?, block.get(mono::ILExceptionInfo::len)?);
        for handler in structs(thread, block.get(mono::ILExceptionInfo::handlers)?) {
            let (kind, handler_offset) = (
                clause_kind(thread, &handler, operands)?,
                handler.get::<u32>(mono::ILExceptionBlock::start)?,
            );
            clauses.push(Clause {
                kind,
                try_offset,
                // A `finally` also protects the handlers before it.
                try_length: if kind == ClauseKind::Finally {
                    handler_offset.wrapping_sub(try_offset)
                } else {
                    try_length
                },
                handler_offset,
                handler_length: handler.get(mono::ILExceptionBlock::len)?,
                raw_flags: handler.get(mono::ILExceptionBlock::kind)?,
            });
        }
    }
    // An inner clause ends before any that encloses it.
    clauses.sort_by_key(|clause| clause.handler_offset.saturating_add(clause.handler_length));
    Ok(clauses)
}

fn body(thread: &Thread, method: Object, arena: &Arena) -> Result<Body> {
    let generator = method
        .get::<Option<Object>>(thread, mono::DynamicMethod::ilgen)?
        .ok_or_else(|| thread.fault(Fault::NullReference))?;
    let operands =
        objects(method.get(thread, mono::DynamicMethod::refs)?).map(|object| operand(thread, object));
    let mut operands = Operands(operands.collect::<Result<_>>()?);
    let (code, length): (Option<Array>, u32) = (
        generator.get(thread, mono::ILGenerator::code)?,
        generator.get(thread, mono::ILGenerator::code_len)?,
    );
    let code =
        code.and_then(|code| code.with_bytes(|bytes| Some(arena.slice(bytes.get(..length as usize)?)))?);
    let locals = objects(generator.get(thread, mono::ILGenerator::locals)?)
        .flatten()
        .map(|builder| local(thread, builder));
    Ok(Body {
        code: code.unwrap_or_default(),
        locals: locals.collect::<Result<_>>()?,
        clauses: clauses(thread, generator, &mut operands)?,
        scope: arena.alloc(operands),
    })
}

fn create(thread: &Thread, this: Object) -> Result<()> {
    let name = this
        .get::<Option<Str>>(thread, mono::DynamicMethod::name)?
        .map(|name| name.to_string())
        .unwrap_or_default();
    let (owner, signature) = (
        thread.vm.loader.core().type_def(1)?,
        signature(thread, this, mono::DynamicMethod::returnType, mono::DynamicMethod::parameters)?,
    );
    let Promise { unit, method } = promise(thread, this)?;
    let made = MethodDef::synthesize(owner, &name, signature, body(thread, this, &unit.arena)?, Some(unit))?;
    let method = *method.get_or_init(|| made);
    thread.vm.anchor_method(method);
    thread.vm.compiler.never_guess(method);
    describe_method(thread, method_object(thread, method, method.owner)?, method, method.owner)?;
    Ok(this.set(thread, mono::DynamicMethod::mhandle, Some(method))?)
}
