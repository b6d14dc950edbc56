//! Handles to fields and properties.

use std::mem::MaybeUninit;

use super::discovery::rgctx_member_traits;
use super::handles::{rgctx_method, rgctx_object, rgctx_type};
use super::lists::give_list;
use super::pointers::{give, give_if_any, required, rgctx_text};
use super::status::{guard, rgctx_status};
use super::value::{Dynamic, rgctx_value};
use crate::{Field, Property};

/// A field, which is found once and then used on any object.
pub struct rgctx_field(pub(super) Field);

/// A property, likewise.
pub struct rgctx_property(pub(super) Property);

/// The nearest field of this name, which may be inherited.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_type_field(
    ty: Option<&rgctx_type>,
    name: rgctx_text,
    field: Option<&mut MaybeUninit<*mut rgctx_field>>,
) -> rgctx_status {
    guard(|| give(field, rgctx_field(required(ty)?.0.field(name.get()?)?)))
}

/// All the type's fields, those of its base classes first.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_type_fields(
    ty: Option<&rgctx_type>,
    fields: Option<&mut MaybeUninit<*mut *mut rgctx_field>>,
    count: Option<&mut MaybeUninit<usize>>,
) -> rgctx_status {
    guard(|| give_list(fields, count, required(ty)?.0.fields()?.into_iter().map(rgctx_field)))
}

/// Frees the handle.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_field_free(field: Option<Box<rgctx_field>>) {
    drop(field);
}

/// The field's name alone.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_field_name(
    field: Option<&rgctx_field>,
    name: Option<&mut MaybeUninit<rgctx_value>>,
) -> rgctx_status {
    guard(|| Dynamic::String(required(field)?.0.name().into()).give(name))
}

/// The type of the field's value.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_field_type(
    field: Option<&rgctx_field>,
    ty: Option<&mut MaybeUninit<*mut rgctx_type>>,
) -> rgctx_status {
    guard(|| give(ty, rgctx_type(required(field)?.0.value_type()?)))
}

/// Reads the field in an object or a box, or with null if it is static.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_field_get(
    field: Option<&rgctx_field>,
    object: Option<&rgctx_object>,
    value: Option<&mut MaybeUninit<rgctx_value>>,
) -> rgctx_status {
    guard(|| required(field)?.0.load::<Dynamic>(object.map(|it| &it.0))?.give(value))
}

/// Writes the field, likewise.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_field_set(
    field: Option<&rgctx_field>,
    object: Option<&rgctx_object>,
    value: rgctx_value,
) -> rgctx_status {
    guard(|| Ok(required(field)?.0.store(object.map(|it| &it.0), &value.read()?)?))
}

/// How the field is declared.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_field_describe(
    field: Option<&rgctx_field>,
    traits: Option<&mut MaybeUninit<rgctx_member_traits>>,
) -> rgctx_status {
    guard(|| {
        let field = &required(field)?.0;
        required(traits)?
            .write(rgctx_member_traits { is_public: field.is_public()?, is_static: field.is_static()? });
        Ok(())
    })
}

/// The nearest property of this name, which may be inherited.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_type_property(
    ty: Option<&rgctx_type>,
    name: rgctx_text,
    property: Option<&mut MaybeUninit<*mut rgctx_property>>,
) -> rgctx_status {
    guard(|| give(property, rgctx_property(required(ty)?.0.property(name.get()?)?)))
}

/// All the type's properties, those of its base classes first.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_type_properties(
    ty: Option<&rgctx_type>,
    properties: Option<&mut MaybeUninit<*mut *mut rgctx_property>>,
    count: Option<&mut MaybeUninit<usize>>,
) -> rgctx_status {
    guard(|| give_list(properties, count, required(ty)?.0.properties()?.into_iter().map(rgctx_property)))
}

/// Frees the handle.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_property_free(property: Option<Box<rgctx_property>>) {
    drop(property);
}

/// The property's name alone.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_property_name(
    property: Option<&rgctx_property>,
    name: Option<&mut MaybeUninit<rgctx_value>>,
) -> rgctx_status {
    guard(|| Dynamic::String(required(property)?.0.name().into()).give(name))
}

/// The type of the property's value.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_property_type(
    property: Option<&rgctx_property>,
    ty: Option<&mut MaybeUninit<*mut rgctx_type>>,
) -> rgctx_status {
    guard(|| give(ty, rgctx_type(required(property)?.0.value_type()?)))
}

/// Reads the property in an object or a box, or with null if it is static.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_property_get(
    property: Option<&rgctx_property>,
    object: Option<&rgctx_object>,
    value: Option<&mut MaybeUninit<rgctx_value>>,
) -> rgctx_status {
    guard(|| required(property)?.0.load::<Dynamic>(object.map(|it| &it.0))?.give(value))
}

/// Writes the property, likewise.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_property_set(
    property: Option<&rgctx_property>,
    object: Option<&rgctx_object>,
    value: rgctx_value,
) -> rgctx_status {
    guard(|| Ok(required(property)?.0.store(object.map(|it| &it.0), &value.read()?)?))
}

/// The method that reads the property, or null.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_property_getter(
    property: Option<&rgctx_property>,
    method: Option<&mut MaybeUninit<*mut rgctx_method>>,
) -> rgctx_status {
    guard(|| give_if_any(method, required(property)?.0.getter().cloned().map(rgctx_method)))
}

/// The method that writes the property, or null.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_property_setter(
    property: Option<&rgctx_property>,
    method: Option<&mut MaybeUninit<*mut rgctx_method>>,
) -> rgctx_status {
    guard(|| give_if_any(method, required(property)?.0.setter().cloned().map(rgctx_method)))
}
