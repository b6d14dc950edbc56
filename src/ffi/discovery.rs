//! What an assembly has: its types, how they are related, their methods, and attributes.

use std::mem::MaybeUninit;

use super::fields::{rgctx_field, rgctx_property};
use super::handles::{rgctx_method, rgctx_object, rgctx_type};
use super::lists::give_list;
use super::pointers::{give, give_if_any, required};
use super::runtime::{rgctx_assembly, rgctx_runtime};
use super::status::{guard, rgctx_status};
use super::value::{Dynamic, rgctx_value};
use crate::Attribute;

/// A custom attribute. To list it runs none of its code.
pub struct rgctx_attribute(Attribute);

/// What kind of type something is.
#[repr(C)]
pub struct rgctx_type_traits {
    /// So is each type that it is nested in.
    is_public: bool,
    /// An abstract or static class, or an interface.
    is_abstract: bool,
    is_interface: bool,
    is_value_type: bool,
    is_enum: bool,
    /// It still needs type arguments.
    is_open: bool,
}

/// How a method or a field is declared.
#[repr(C)]
pub struct rgctx_member_traits {
    pub is_public: bool,
    pub is_static: bool,
}

/// The assemblies that have been loaded so far. Free this and each other list with `rgctx_list_free`.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_runtime_assemblies(
    runtime: Option<&rgctx_runtime>,
    assemblies: Option<&mut MaybeUninit<*mut *mut rgctx_assembly>>,
    count: Option<&mut MaybeUninit<usize>>,
) -> rgctx_status {
    guard(|| give_list(assemblies, count, required(runtime)?.0.assemblies()?.into_iter().map(rgctx_assembly)))
}

/// The assembly's simple name.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_assembly_name(
    assembly: Option<&rgctx_assembly>,
    name: Option<&mut MaybeUninit<rgctx_value>>,
) -> rgctx_status {
    guard(|| Dynamic::String(required(assembly)?.0.name().into()).give(name))
}

/// Every type that the assembly defines: also the nested ones, and those that are not public.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_assembly_types(
    assembly: Option<&rgctx_assembly>,
    types: Option<&mut MaybeUninit<*mut *mut rgctx_type>>,
    count: Option<&mut MaybeUninit<usize>>,
) -> rgctx_status {
    guard(|| give_list(types, count, required(assembly)?.0.types()?.into_iter().map(rgctx_type)))
}

/// What kind of type it is.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_type_describe(
    ty: Option<&rgctx_type>,
    traits: Option<&mut MaybeUninit<rgctx_type_traits>>,
) -> rgctx_status {
    guard(|| {
        let ty = &required(ty)?.0;
        required(traits)?.write(rgctx_type_traits {
            is_public: ty.is_public()?,
            is_abstract: ty.is_abstract()?,
            is_interface: ty.is_interface()?,
            is_value_type: ty.is_value_type()?,
            is_enum: ty.is_enum()?,
            is_open: ty.is_open()?,
        });
        Ok(())
    })
}

/// The class that the type extends, or null.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_type_base(
    ty: Option<&rgctx_type>,
    base: Option<&mut MaybeUninit<*mut rgctx_type>>,
) -> rgctx_status {
    guard(|| give_if_any(base, required(ty)?.0.base_type()?.map(rgctx_type)))
}

/// What an array holds or a reference refers to, or null.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_type_element(
    ty: Option<&rgctx_type>,
    element: Option<&mut MaybeUninit<*mut rgctx_type>>,
) -> rgctx_status {
    guard(|| give_if_any(element, required(ty)?.0.element_type()?.map(rgctx_type)))
}

/// Every interface that the type implements or extends.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_type_interfaces(
    ty: Option<&rgctx_type>,
    interfaces: Option<&mut MaybeUninit<*mut *mut rgctx_type>>,
    count: Option<&mut MaybeUninit<usize>>,
) -> rgctx_status {
    guard(|| give_list(interfaces, count, required(ty)?.0.interfaces()?.into_iter().map(rgctx_type)))
}

/// The type's arguments, or the parameters of a generic definition.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_type_arguments(
    ty: Option<&rgctx_type>,
    arguments: Option<&mut MaybeUninit<*mut *mut rgctx_type>>,
    count: Option<&mut MaybeUninit<usize>>,
) -> rgctx_status {
    guard(|| give_list(arguments, count, required(ty)?.0.type_arguments()?.into_iter().map(rgctx_type)))
}

/// Whether an object of the type can be cast to `other`.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_type_is_subtype(
    ty: Option<&rgctx_type>,
    other: Option<&rgctx_type>,
    answer: Option<&mut MaybeUninit<bool>>,
) -> rgctx_status {
    guard(|| {
        required(answer)?.write(required(ty)?.0.is_subtype_of(&required(other)?.0)?);
        Ok(())
    })
}

/// Whether two handles are of one type.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_type_equals(ty: Option<&rgctx_type>, other: Option<&rgctx_type>) -> bool {
    ty.map(|it| &it.0) == other.map(|it| &it.0)
}

/// The type's constructors and all its methods, without those that another overrides or hides.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_type_methods(
    ty: Option<&rgctx_type>,
    methods: Option<&mut MaybeUninit<*mut *mut rgctx_method>>,
    count: Option<&mut MaybeUninit<usize>>,
) -> rgctx_status {
    guard(|| give_list(methods, count, required(ty)?.0.all_methods()?.into_iter().map(rgctx_method)))
}

/// The method's name alone.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_method_name(
    method: Option<&rgctx_method>,
    name: Option<&mut MaybeUninit<rgctx_value>>,
) -> rgctx_status {
    guard(|| Dynamic::String(required(method)?.0.name()?).give(name))
}

/// How the method is declared.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_method_describe(
    method: Option<&rgctx_method>,
    traits: Option<&mut MaybeUninit<rgctx_member_traits>>,
) -> rgctx_status {
    guard(|| {
        let method = &required(method)?.0;
        required(traits)?
            .write(rgctx_member_traits { is_public: method.is_public()?, is_static: method.is_static()? });
        Ok(())
    })
}

/// The type that defines the method.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_method_declaring_type(
    method: Option<&rgctx_method>,
    ty: Option<&mut MaybeUninit<*mut rgctx_type>>,
) -> rgctx_status {
    guard(|| give(ty, rgctx_type(required(method)?.0.declaring_type()?)))
}

/// The types of the method's parameters, without `this`.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_method_parameters(
    method: Option<&rgctx_method>,
    types: Option<&mut MaybeUninit<*mut *mut rgctx_type>>,
    count: Option<&mut MaybeUninit<usize>>,
) -> rgctx_status {
    guard(|| give_list(types, count, required(method)?.0.parameter_types()?.into_iter().map(rgctx_type)))
}

/// The type of the method's result, which may be "System.Void".
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_method_result(
    method: Option<&rgctx_method>,
    ty: Option<&mut MaybeUninit<*mut rgctx_type>>,
) -> rgctx_status {
    guard(|| give(ty, rgctx_type(required(method)?.0.return_type()?)))
}

/// The method's own type arguments, or the parameters of a generic definition.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_method_type_arguments(
    method: Option<&rgctx_method>,
    arguments: Option<&mut MaybeUninit<*mut *mut rgctx_type>>,
    count: Option<&mut MaybeUninit<usize>>,
) -> rgctx_status {
    guard(|| give_list(arguments, count, required(method)?.0.type_arguments()?.into_iter().map(rgctx_type)))
}

/// The attributes that are written on the assembly, without any whose class cannot be loaded.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_assembly_attributes(
    assembly: Option<&rgctx_assembly>,
    attributes: Option<&mut MaybeUninit<*mut *mut rgctx_attribute>>,
    count: Option<&mut MaybeUninit<usize>>,
) -> rgctx_status {
    guard(|| {
        give_list(attributes, count, required(assembly)?.0.attributes()?.into_iter().map(rgctx_attribute))
    })
}

/// The attributes that are written on the type.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_type_attributes(
    ty: Option<&rgctx_type>,
    attributes: Option<&mut MaybeUninit<*mut *mut rgctx_attribute>>,
    count: Option<&mut MaybeUninit<usize>>,
) -> rgctx_status {
    guard(|| give_list(attributes, count, required(ty)?.0.attributes()?.into_iter().map(rgctx_attribute)))
}

/// The attributes that are written on the method.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_method_attributes(
    method: Option<&rgctx_method>,
    attributes: Option<&mut MaybeUninit<*mut *mut rgctx_attribute>>,
    count: Option<&mut MaybeUninit<usize>>,
) -> rgctx_status {
    guard(|| give_list(attributes, count, required(method)?.0.attributes()?.into_iter().map(rgctx_attribute)))
}

/// The attributes that are written on the field.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_field_attributes(
    field: Option<&rgctx_field>,
    attributes: Option<&mut MaybeUninit<*mut *mut rgctx_attribute>>,
    count: Option<&mut MaybeUninit<usize>>,
) -> rgctx_status {
    guard(|| give_list(attributes, count, required(field)?.0.attributes()?.into_iter().map(rgctx_attribute)))
}

/// The attributes that are written on the property.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_property_attributes(
    property: Option<&rgctx_property>,
    attributes: Option<&mut MaybeUninit<*mut *mut rgctx_attribute>>,
    count: Option<&mut MaybeUninit<usize>>,
) -> rgctx_status {
    guard(|| {
        give_list(attributes, count, required(property)?.0.attributes()?.into_iter().map(rgctx_attribute))
    })
}

/// The first attribute on the type that is of this class or extends it, or null.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_type_attribute(
    ty: Option<&rgctx_type>,
    wanted: Option<&rgctx_type>,
    attribute: Option<&mut MaybeUninit<*mut rgctx_attribute>>,
) -> rgctx_status {
    guard(|| give_if_any(attribute, required(ty)?.0.attribute(&required(wanted)?.0)?.map(rgctx_attribute)))
}

/// The attribute's class.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_attribute_class(
    attribute: Option<&rgctx_attribute>,
    ty: Option<&mut MaybeUninit<*mut rgctx_type>>,
) -> rgctx_status {
    guard(|| give(ty, rgctx_type(required(attribute)?.0.class().clone())))
}

/// A new object of that class, made with the attribute's arguments.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_attribute_instantiate(
    attribute: Option<&rgctx_attribute>,
    object: Option<&mut MaybeUninit<*mut rgctx_object>>,
) -> rgctx_status {
    guard(|| give(object, rgctx_object(required(attribute)?.0.instantiate()?)))
}

/// Frees the handle.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_attribute_free(attribute: Option<Box<rgctx_attribute>>) {
    drop(attribute);
}
