//! What a type is called, what it is made of, and which members it has.

use super::objects::{c_name, give_type, give_types, handle_or_null, refusal};
use crate::gc::HandleKind;
use crate::icalls::binding::{Class, bindings};
use crate::icalls::common::pointer::Pointer;
use crate::icalls::common::records::handle_of;
use crate::icalls::common::reflection::error::{Result, raise};
use crate::icalls::common::reflection::type_names::{Form, simple_name, spell};
use crate::icalls::common::reflection::{array_methods, types};
use crate::icalls::dotnet::arguments::{Bool, OnStack, QCall, QCallType, RuntimeType, TypeHandle};
use crate::icalls::dotnet::gc_handles;
use crate::loader::{Field, FieldDef, Method, MethodDef, Type, TypeDef, TypeKind};
use crate::metadata::blob::Reader;
use crate::metadata::flags::FieldFlags;
use crate::vm::{ByRef, Fault, Thread};

pub const BINDINGS: &[Class] = bindings! {
    "System.RuntimeTypeHandle" {
        "CompareCanonicalHandles(RuntimeType, RuntimeType)" =>
            |_: &Thread, RuntimeType(left): RuntimeType, RuntimeType(right): RuntimeType| left == right,
        "GetArrayRank(RuntimeType)" =>
            |_: &Thread, RuntimeType(ty): RuntimeType| if let TypeKind::Array(_, rank) = ty.kind { rank } else { 1 },
        "GetAttributes(RuntimeType)" => |_: &Thread, RuntimeType(ty): RuntimeType| types::attributes(ty),
        "GetElementTypeHandle(nint)" =>
            |thread: &Thread, TypeHandle(ty): TypeHandle| handle_or_null(thread, types::element(ty)),
        "GetFirstIntroducedMethod(RuntimeType)" => first_method,
        "GetNextIntroducedMethod(RuntimeMethodHandleInternal&)" => next_method,
        "GetNumVirtuals(RuntimeType)" => |_: &Thread, RuntimeType(ty): RuntimeType| slot_count(ty),
        "GetToken(RuntimeType)" => |_: &Thread, RuntimeType(ty): RuntimeType| types::token(ty).0,
        "GetUtf8NameInternal(MethodTable*)" =>
            |_: &Thread, TypeHandle(ty): TypeHandle| c_name(ty.def().map_or("", |def| def.name)),
        // The loader takes a function pointer for a native integer, so no type is one.
        "IsUnmanagedFunctionPointer(RuntimeType)" => |_: &Thread| false,
    }
    "QCall" {
        // The library asks for a weak handle. With a strong one, each member has one object for good.
        "QCall_GetGCHandleForTypeHandle" => |thread: &Thread| gc_handles::new(thread, HandleKind::Strong, None),
        "QCall_FreeGCHandleForTypeHandle" => |thread: &Thread, _: QCallType, handle: usize| {
            gc_handles::free(thread, handle);
            0usize
        },
        "ReflectionInvocation_GetGuid" => guid,
        "RuntimeTypeHandle_ConstructName" => name,
        "RuntimeTypeHandle_GetArgumentTypesFromFunctionPointer" =>
            |thread: &Thread| Result::<()>::Err(refusal(thread, Fault::Argument, "Arg_InvalidHandle")),
        "RuntimeTypeHandle_GetDeclaringTypeHandle" => enclosing,
        "RuntimeTypeHandle_GetFields" => fields,
        "RuntimeTypeHandle_GetInterfaceMethodImplementation" => implementation,
        "RuntimeTypeHandle_GetInterfaces" => interfaces,
        "RuntimeTypeHandle_GetMethodAt" => method_at,
        "RuntimeTypeHandle_GetNumVirtualsAndStaticVirtuals" =>
            |_: &Thread, QCall(TypeHandle(ty)): QCallType| Result::Ok(interface_slots(ty)?.count() as u32),
        "RuntimeTypeHandle_IsCollectible" => |_: &Thread| Bool(false),
        "RuntimeTypeHandle_IsVisible" => |_: &Thread, QCall(TypeHandle(ty)): QCallType| Bool(is_visible(ty)),
        "RuntimeTypeHandle_MakeArray" =>
            |thread: &'t Thread, QCall(TypeHandle(ty)): QCallType, rank: u32, result: OnStack<'t>| {
                make(thread, TypeKind::Array(ty, rank), result)
            },
        "RuntimeTypeHandle_MakeByRef" => |thread: &'t Thread, QCall(TypeHandle(ty)): QCallType, result: OnStack<'t>| {
            make(thread, TypeKind::ByRef(ty), result)
        },
        "RuntimeTypeHandle_MakePointer" => |thread: &'t Thread, QCall(TypeHandle(ty)): QCallType, result: OnStack<'t>| {
            make(thread, TypeKind::Pointer(ty), result)
        },
        "RuntimeTypeHandle_MakeSZArray" => |thread: &'t Thread, QCall(TypeHandle(ty)): QCallType, result: OnStack<'t>| {
            make(thread, TypeKind::Vector(ty), result)
        },
        "RuntimeTypeHandle_RegisterCollectibleTypeDependency" => |_: &Thread| (),
        "RuntimeTypeHandle_VerifyInterfaceIsImplemented" => require_interface,
    }
};

fn make<'t>(thread: &'t Thread, kind: TypeKind<'_>, result: OnStack<'t>) -> Result<()> {
    give_type(thread, result, thread.vm.loader.intern(kind)?.validate()?)
}

/// A name, in the form that some `TypeNameFormatFlags` ask for.
pub fn formatted(ty: Type, flags: u32) -> Result<String> {
    const NAMESPACE: u32 = 1;
    const FULL_ARGUMENTS: u32 = 2;
    const ASSEMBLY: u32 = 4;
    match flags {
        _ if flags & ASSEMBLY != 0 => spell(ty, Form::Qualified),
        _ if flags & FULL_ARGUMENTS != 0 => spell(ty, Form::Full),
        _ if flags & NAMESPACE != 0 => spell(ty, Form::Plain),
        _ => Ok(simple_name(ty)),
    }
}

fn name<'t>(
    thread: &'t Thread,
    QCall(TypeHandle(ty)): QCallType,
    flags: u32,
    result: OnStack<'t>,
) -> Result<()> {
    Ok(result.set_text(thread, &formatted(ty, flags)?)?)
}

fn enclosing(thread: &Thread, TypeHandle(ty): TypeHandle) -> Result<usize> {
    let outer = ty.def().map(|def| def.enclosing()).transpose()?.flatten();
    handle_or_null(thread, outer.map(|outer| outer.as_type()).transpose()?)
}

fn is_visible(ty: Type) -> bool {
    ty.def().is_none_or(|def| def.nesting().all(types::is_public))
        && ty.kind.parts().iter().all(|&part| is_visible(part))
}

/// The one in its `GuidAttribute`, or else one that is made of its name.
fn guid(_: &Thread, TypeHandle(ty): TypeHandle, result: Pointer) -> Result<()> {
    let attribute = |def: &TypeDef| {
        def.assembly.image.attribute(def.token, "System.Runtime.InteropServices", "GuidAttribute")
    };
    let mut bytes = match ty.def().map(attribute).transpose()?.flatten() {
        Some(value) => {
            let text = value.get(2..).and_then(|rest| Reader(rest).text()).flatten();
            let number = text.and_then(|text| u128::from_str_radix(&text.replace('-', ""), 16).ok());
            number
                .ok_or_else(|| raise(Fault::BadImageFormat, format!("The GUID of '{ty}' is damaged.")))?
                .to_be_bytes()
        }
        None => {
            let hash = sha1_smol::Sha1::from(spell(ty, Form::Qualified)?).digest().bytes();
            std::array::from_fn(|index| hash[index])
        }
    };
    // The first three groups are numbers.
    for group in [0..4, 4..6, 6..8] {
        bytes[group].reverse();
    }
    result.write(&bytes);
    Ok(())
}

/// The library adds the generic interfaces of a vector by itself.
fn interfaces<'t>(thread: &'t Thread, TypeHandle(ty): TypeHandle, result: OnStack<'t>) -> Result<()> {
    let class = if ty.array_element().is_some() { ty.loader.basics().array } else { ty };
    give_types(thread, result, class.interfaces()?, false)
}

/// The fields that have storage, those of instances first and those of threads last. False if there is no room for them.
fn fields(thread: &Thread, TypeHandle(owner): TypeHandle, list: Pointer, count: ByRef<u32>) -> Result<Bool> {
    let defs = owner.def().map(|def| def.fields()).transpose()?.unwrap_or_default();
    let mut stored: Vec<_> = defs.iter().filter(|def| !def.flags.contains(FieldFlags::LITERAL)).collect();
    let is_per_thread = |def: &FieldDef| {
        matches!(
            def.owner.assembly.image.attribute(def.token, "System", "ThreadStaticAttribute"),
            Ok(Some(_))
        )
    };
    stored.sort_by_cached_key(|def| (def.is_static(), def.is_static() && is_per_thread(def)));
    let has_room = stored.len() <= count.get() as usize;
    count.set(thread, stored.len() as u32);
    if has_room {
        for (index, def) in stored.into_iter().enumerate() {
            list.plus(index * size_of::<usize>())
                .set(thread, handle_of(thread.vm.field_handle(Field { owner, def })));
        }
    }
    Ok(Bool(has_room))
}

/// The methods of an array type, in the order that .NET lists them.
fn methods_of_array(thread: &Thread, array: Type) -> Result<Vec<Method>> {
    let mut methods = array_methods::of(thread, array)?.to_vec();
    methods.sort_by_key(|method| {
        ["Get", "Set", "Address", ".ctor"].iter().position(|&name| name == method.def.name)
    });
    Ok(methods)
}

fn first_method(thread: &Thread, RuntimeType(ty): RuntimeType) -> Result<Option<Method>> {
    match ty.def() {
        Some(def) => Ok(def.methods()?.first().map(|method| method.on(ty)).transpose()?),
        None => Ok(methods_of_array(thread, ty)?.first().copied()),
    }
}

fn next_method(thread: &Thread, variable: ByRef<Option<Method>>) -> Result<()> {
    let Some(current) = variable.get() else { return Ok(()) };
    let next = match current.owner.def() {
        Some(class) => {
            let all = class.methods()?;
            let next = all.get(all.partition_point(|def| def.token <= current.def.token));
            next.map(|def| def.on(current.owner)).transpose()?
        }
        None => methods_of_array(thread, current.owner)?
            .into_iter()
            .skip_while(|&method| method != current)
            .nth(1),
    };
    variable.set(thread, next);
    Ok(())
}

/// The virtual methods of an interface, the static ones last. Their positions serve as their slots.
fn interface_slots(interface: Type) -> Result<impl Iterator<Item = &'static MethodDef>> {
    let all = interface.def().map(|def| def.methods()).transpose()?.unwrap_or_default();
    let those =
        move |is_static| all.iter().filter(move |def| def.is_virtual() && def.is_static() == is_static);
    Ok(those(false).chain(those(true)))
}

fn slot_count(ty: Type) -> Result<u32> {
    if ty.is_interface() {
        return Ok(interface_slots(ty)?.filter(|def| !def.is_static()).count() as u32);
    }
    Ok(ty.virtual_methods()?.len() as u32)
}

/// A method that has no slot gets a number beyond all slots.
pub fn slot_of(method: Method) -> Result<i32> {
    let slot = if method.owner.is_interface() {
        interface_slots(method.owner)?.position(|def| def == method.def).map(|index| index as u32)
    } else {
        types::slot(method.def)?
    };
    Ok(slot.map_or(i32::MAX, |slot| slot as i32))
}

fn method_at(thread: &Thread, TypeHandle(ty): TypeHandle, slot: u32) -> Result<Option<Method>> {
    let slot = slot as usize;
    let def =
        if ty.is_interface() { interface_slots(ty)?.nth(slot) } else { ty.virtual_methods()?.nth(slot) };
    let def = def.ok_or_else(|| refusal(thread, Fault::Argument, "Arg_ArgumentOutOfRangeException"))?;
    Ok(ty.as_instance_of(def.owner)?.map(|owner| def.on(owner)).transpose()?)
}

fn require_interface(
    thread: &Thread,
    QCall(TypeHandle(ty)): QCallType,
    QCall(TypeHandle(interface)): QCallType,
) -> Result<()> {
    let key = if !interface.is_interface() {
        "Arg_MustBeInterface"
    } else if ty.is_interface() {
        "Argument_InterfaceMap"
    } else if !ty.is_subtype_of(interface)? {
        "Arg_NotFoundIFace"
    } else {
        return Ok(());
    };
    Err(refusal(thread, Fault::Argument, key))
}

fn implementation(
    _: &Thread,
    QCall(TypeHandle(ty)): QCallType,
    _: QCallType,
    declared: Method,
) -> Result<Option<Method>> {
    Ok(ty.resolve_virtual(declared)?.map(|found| found.def.on(found.owner)).transpose()?)
}
