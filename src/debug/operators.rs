//! C#'s operators on numbers, enums, strings and references. Integers wrap around, as in unchecked code.

use std::cmp::Ordering;

use super::protocol::{Answer, Problem};
use super::values::{Number, Value};
use crate::loader::Primitive::{self, *};
use crate::vm::Thread;

pub fn truth(value: Value) -> Answer<bool> {
    match value.number() {
        Some(Number::Integer(truth, Bool)) => Ok(truth != 0),
        _ => Err(Problem(format!("A '{}' is no bool.", value.type_name()))),
    }
}

pub fn boolean(thread: &Thread, truth: bool) -> Answer<Value<'_>> {
    Value::from_number(thread, Number::Integer(truth.into(), Bool))
}

/// The type that an operation on these two has.
fn promoted(a: Primitive, b: Primitive) -> Primitive {
    let has = |wanted: &[Primitive]| wanted.contains(&a) || wanted.contains(&b);
    let widest = [R8, R4, U8, U, I8, I].into_iter().find(|&ty| has(&[ty]));
    match widest {
        Some(widest) => widest,
        None if has(&[U4]) && has(&[I1, I2, I4]) => I8,
        None if has(&[U4]) => U4,
        None if (a, b) == (Bool, Bool) => Bool,
        None => I4,
    }
}

fn real(number: Number, ty: Primitive) -> f64 {
    match Number::from_bits(number.bits_as(ty), ty) {
        Number::Real(real, _) => real,
        Number::Integer(integer, _) => integer as f64,
    }
}

pub fn unary<'t>(thread: &'t Thread, operator: char, value: Value<'t>) -> Answer<Value<'t>> {
    let result = match (operator, value.number()) {
        ('!', _) => return boolean(thread, !truth(value)?),
        ('-', Some(Number::Real(real, ty))) => Number::Real(-real, ty),
        ('-', Some(Number::Integer(integer, ty))) if ty != Bool => {
            Number::Integer(-integer, promoted(ty, I4))
        }
        ('~', Some(Number::Integer(integer, ty))) if ty != Bool => {
            Number::Integer(!integer, promoted(ty, ty))
        }
        _ => return Err(Problem(format!("'{operator}' does not apply to a '{}'.", value.type_name()))),
    };
    Value::from_number(thread, result)
}

/// `None` if the operator is no comparison.
fn compare(operator: &str, order: Option<Ordering>) -> Option<bool> {
    Some(match operator {
        "==" => order.is_some_and(Ordering::is_eq),
        "!=" => order.is_none_or(Ordering::is_ne),
        "<" => order.is_some_and(Ordering::is_lt),
        "<=" => order.is_some_and(Ordering::is_le),
        ">" => order.is_some_and(Ordering::is_gt),
        ">=" => order.is_some_and(Ordering::is_ge),
        _ => return None,
    })
}

fn calculate(operator: &str, a: Number, b: Number) -> Answer<Option<Number>> {
    let ty = promoted(a.primitive(), b.primitive());
    if (a.primitive() == Bool) != (b.primitive() == Bool) {
        return Ok(None);
    }
    if let ("<<" | ">>", Some((integer, count)), false) = (operator, a.integer().zip(b.integer()), ty == Bool)
    {
        let ty = promoted(a.primitive(), a.primitive());
        let count = count & i128::from(8 * ty.size() - 1);
        return Ok(Some(Number::Integer(
            if operator == "<<" { integer << count } else { integer >> count },
            ty,
        )));
    }
    let order = match (a.integer(), b.integer()) {
        (Some(a), Some(b)) => Some(a.cmp(&b)),
        _ => real(a, ty).partial_cmp(&real(b, ty)),
    };
    if let Some(truth) = compare(operator, order) {
        return Ok(Some(Number::Integer(truth.into(), Bool)));
    }
    Ok(Some(match (a.integer().zip(b.integer()), operator) {
        (Some((a, b)), "&") => Number::Integer(a & b, ty),
        (Some((a, b)), "|") => Number::Integer(a | b, ty),
        (Some((a, b)), "^") => Number::Integer(a ^ b, ty),
        _ if ty == Bool => return Ok(None),
        (Some((_, 0)), "/" | "%") => return Err("The expression divides by zero.".into()),
        (Some((a, b)), "+") => Number::Integer(a + b, ty),
        (Some((a, b)), "-") => Number::Integer(a - b, ty),
        (Some((a, b)), "*") => Number::Integer(a.wrapping_mul(b), ty),
        (Some((a, b)), "/") => Number::Integer(a / b, ty),
        (Some((a, b)), "%") => Number::Integer(a % b, ty),
        (None, "+") => Number::Real(real(a, ty) + real(b, ty), ty),
        (None, "-") => Number::Real(real(a, ty) - real(b, ty), ty),
        (None, "*") => Number::Real(real(a, ty) * real(b, ty), ty),
        (None, "/") => Number::Real(real(a, ty) / real(b, ty), ty),
        (None, "%") => Number::Real(real(a, ty) % real(b, ty), ty),
        _ => return Ok(None),
    }))
}

/// The method that a type declares an operator with.
fn method_of(operator: &str) -> &'static str {
    match operator {
        "==" => "op_Equality",
        "!=" => "op_Inequality",
        "<" => "op_LessThan",
        "<=" => "op_LessThanOrEqual",
        ">" => "op_GreaterThan",
        ">=" => "op_GreaterThanOrEqual",
        "+" => "op_Addition",
        "-" => "op_Subtraction",
        "*" => "op_Multiply",
        "/" => "op_Division",
        "%" => "op_Modulus",
        "<<" => "op_LeftShift",
        ">>" => "op_RightShift",
        "&" => "op_BitwiseAnd",
        "|" => "op_BitwiseOr",
        _ => "op_ExclusiveOr",
    }
}

/// Calls an operator that the type of one operand declares. A number is converted to that type if it must be.
fn declared<'t>(thread: &'t Thread, name: &str, a: Value<'t>, b: Value<'t>) -> Answer<Option<Value<'t>>> {
    let owner = if a.number().is_some() { b } else { a };
    if let Some(result) = owner.call(thread, name, &[a, b])? {
        return Ok(Some(result));
    }
    let convert = |value: Value<'t>| match value.number() {
        Some(_) => owner.call(thread, "op_Implicit", &[value]),
        None => Ok(Some(value)),
    };
    convert(a)?.zip(convert(b)?).map_or(Ok(None), |(a, b)| owner.call(thread, name, &[a, b]))
}

pub fn binary<'t>(thread: &'t Thread, operator: &str, a: Value<'t>, b: Value<'t>) -> Answer<Value<'t>> {
    let is_null = |value| matches!(value, Value::Null(_));
    let is_equality = matches!(operator, "==" | "!=");
    if let Some((first, second)) = a.number().zip(b.number()) {
        if let Some(result) = calculate(operator, first, second)? {
            return match a.ty().filter(|ty| ty.is_enum() && matches!(operator, "&" | "|" | "^")) {
                Some(flags) => Value::new_number(thread, flags, result),
                None => Value::from_number(thread, result),
            };
        }
    } else if is_null(a) || is_null(b) {
        let order = (is_equality && is_null(a) && is_null(b)).then_some(Ordering::Equal);
        if let Some(truth) = compare(operator, order) {
            return boolean(thread, truth);
        }
    } else if operator == "+" && [a, b].iter().any(|it| it.object().is_some_and(|it| it.as_str().is_some())) {
        let text = |value: Value<'t>| -> Answer<String> {
            let text = value.call(thread, "ToString", &[])?.and_then(|it| it.object()?.as_str());
            Ok(text.map(|it| it.to_string()).unwrap_or_default())
        };
        return Value::new_string(thread, &(text(a)? + &text(b)?));
    } else if let Some(result) = declared(thread, method_of(operator), a, b)? {
        return Ok(result);
    } else if let (true, Some((first, second))) = (is_equality, a.object().zip(b.object())) {
        return boolean(thread, (first == second) == (operator == "=="));
    }
    Err(Problem(format!("'{operator}' does not apply to a '{}' and a '{}'.", a.type_name(), b.type_name())))
}
