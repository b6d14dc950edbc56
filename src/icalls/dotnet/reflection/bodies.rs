//! A method's CIL, locals and clauses, as a `MethodBody`.

use super::objects::byte_array;
use crate::icalls::binding::{Class, bindings};
use crate::icalls::common::reflection::error::{Result, vector};
use crate::icalls::dotnet::arguments::{OnStack, QCallType};
use crate::loader::dotnet::{
    self, RuntimeExceptionHandlingClause as Handler, RuntimeLocalVariableInfo as Variable,
    RuntimeMethodBody as Body,
};
use crate::loader::{Local, Method};
use crate::metadata::cil::{Clause, ClauseKind};
use crate::vm::{Object, Thread};

pub const BINDINGS: &[Class] = bindings! {
    "QCall" {
        "RuntimeMethodHandle_GetMethodBody" => body,
    }
};

fn body<'t>(thread: &'t Thread, method: Method, _: Option<QCallType>, result: OnStack<'t>) -> Result<()> {
    let (token, assembly) = (method.def.token, method.def.owner.assembly);
    let raw = if token.is_null() { None } else { assembly.image.body(token)? };
    let Some(raw) = raw else { return Ok(()) };
    let body = thread.new_object(thread.known(Body)?)?;
    body.set(thread, Body::_IL, Some(byte_array(thread, raw.code)?))?;
    body.set(thread, Body::_initLocals, u8::from(raw.zeroes_locals))?;
    body.set(thread, Body::_maxStackSize, u32::from(raw.max_stack))?;
    body.set(thread, Body::_localSignatureMetadataToken, raw.locals.map_or(0, |token| token.0))?;

    let class = thread.known(dotnet::ExceptionHandlingClause)?;
    let clauses = vector(thread, class, &raw.clauses, |clause| handler(thread, body, clause).map(Some))?;
    body.set(thread, Body::_exceptionHandlingClauses, Some(clauses))?;

    let locals = raw.locals.map(|token| assembly.locals(token)).transpose()?.unwrap_or_default();
    let class = thread.known(dotnet::LocalVariableInfo)?;
    let locals = vector(thread, class, locals.into_iter().enumerate(), |(index, local)| {
        variable(thread, method, index, local).map(Some)
    })?;
    body.set(thread, Body::_localVariables, Some(locals))?;
    result.set(thread, body);
    Ok(())
}

fn handler<'t>(thread: &'t Thread, body: Object<'t>, clause: &Clause) -> Result<Object<'t>> {
    let object = thread.new_object(thread.known(Handler)?)?;
    object.set(thread, Handler::_methodBody, Some(body))?;
    object.set(thread, Handler::_flags, clause.raw_flags)?;
    object.set(thread, Handler::_tryOffset, clause.try_offset)?;
    object.set(thread, Handler::_tryLength, clause.try_length)?;
    object.set(thread, Handler::_handlerOffset, clause.handler_offset)?;
    object.set(thread, Handler::_handlerLength, clause.handler_length)?;
    match clause.kind {
        ClauseKind::Catch(class) => object.set(thread, Handler::_catchMetadataToken, class.0)?,
        ClauseKind::Filter { filter_offset } => object.set(thread, Handler::_filterOffset, filter_offset)?,
        ClauseKind::Finally | ClauseKind::Fault => {}
    }
    Ok(object)
}

fn variable(thread: &Thread, method: Method, index: usize, local: Local) -> Result<Object<'_>> {
    let object = thread.new_object(thread.known(Variable)?)?;
    object.set(
        thread,
        Variable::_type,
        Some(thread.type_object(local.ty.substitute(method.generics())?)?),
    )?;
    object.set(thread, Variable::_localIndex, index as u32)?;
    object.set(thread, Variable::_isPinned, u8::from(local.pinned))?;
    Ok(object)
}
