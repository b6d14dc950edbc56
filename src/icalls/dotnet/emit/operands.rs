//! The tokens of a dynamic method: positions in the list of its `DynamicScope`.
//!
//! They are resolved when the method is made, so the compiler reads no managed memory. But another dynamic method
//! may be unfinished then, or waiting for this one. That is made when the compiler first misses it.

use once_cell::sync::OnceCell;

use super::signatures;
use crate::icalls::common::reflection::array_methods;
use crate::icalls::common::reflection::error::{Result, raise};
use crate::icalls::dotnet::arguments::TypeHandle;
use crate::loader::{
    self, Assembly, Field, Known, Member, Method, Notice, Operand, Operands, Scope, Signature, Unit, dotnet,
};
use crate::metadata::Token;
use crate::vm::glue::FromCell;
use crate::vm::{self, Array, ByRef, Fault, Object, Thread};

pub struct Tokens {
    home: &'static Assembly,
    unit: &'static Unit,
    operands: Operands,
}

impl Scope for Tokens {
    fn member(&'static self, token: Token) -> loader::Result<Member> {
        if let Some(&Operand::Dynamic(place)) = self.operands.0.get((token.rid() as usize).wrapping_sub(1))
            && place.get().is_none()
        {
            self.home.loader.notices.note(Notice::Unmade(self.unit, token, place));
        }
        self.operands.member(Token(token.rid()))
    }

    fn string(&'static self, token: Token) -> loader::Result<Vec<u16>> {
        self.operands.string(Token(token.rid()))
    }

    fn signature(&'static self, token: Token) -> loader::Result<Signature> {
        self.operands.signature(Token(token.rid()))
    }
}

impl Tokens {
    pub fn read(
        thread: &Thread,
        resolver: Object,
        home: &'static Assembly,
        unit: &'static Unit,
    ) -> Result<Self> {
        let scope = resolver.get::<Option<Object>>(thread, dotnet::DynamicResolver::m_scope)?;
        let list = scope.map(|scope| scope.get::<Option<Object>>(thread, dotnet::DynamicScope::m_tokens));
        let list = list.transpose()?.flatten().ok_or_else(|| thread.fault(Fault::NullReference))?;
        let objects: Array = thread.call_on(list.ty().method("ToArray", 0)?, list, &[])?;
        let mut tokens = Self { home, unit, operands: Operands::default() };
        for (position, object) in (0..).zip(objects.iter::<Option<Object>>()).skip(1) {
            let operand = object.map(|object| tokens.operand(thread, resolver, Token(position), object));
            tokens.operands.add(operand.transpose()?.unwrap_or(Operand::Unused));
        }
        Ok(tokens)
    }

    fn operand(&self, thread: &Thread, resolver: Object, token: Token, object: Object) -> Result<Operand> {
        if let Some(string) = object.as_str() {
            return Ok(Operand::String(string.chars().to_vec()));
        } else if let Some(blob) =
            object.as_array().and_then(|array| array.with_bytes(|bytes| bytes.to_vec()))
        {
            // One that no instruction uses may be of another kind.
            return Ok(signatures::method(self.home, &blob).map_or(Operand::Unused, Operand::Signature));
        } else if dotnet::DynamicMethod.is(object.ty()) || calls_dynamic_method(thread, object)? {
            return Ok(Operand::Dynamic(self.unit.arena.alloc(OnceCell::new())));
        }
        Ok(Operand::Member(match resolve(thread, resolver, token)? {
            Some(Member::Method(method)) => array_methods::as_member(method)?,
            Some(member) => member,
            None => {
                let message = format!("A dynamic method cannot refer to a '{}'.", object.ty());
                return Err(raise(Fault::NotSupported, message));
            }
        }))
    }
}

/// Whether the object is what `EmitCall` makes of a dynamic method.
fn calls_dynamic_method(thread: &Thread, object: Object) -> Result<bool> {
    Ok(dotnet::VarArgMethod.resolve(thread.vm.loader)? == object.ty()
        && object.get::<Option<Object>>(thread, dotnet::VarArgMethod::m_dynamicMethod)?.is_some())
}

/// What the library says of a token. For a dynamic method, it makes that first.
pub fn resolve(thread: &Thread, resolver: Object, token: Token) -> vm::Result<Option<Member>> {
    let mut words = [0usize; 3];
    // SAFETY: each is a word that outlasts the call.
    let [ty, method, field] = words
        .each_mut()
        .map(|word| unsafe { ByRef::<usize>::new(std::ptr::from_mut(word).expose_provenance()) });
    let resolve = thread.known(dotnet::DynamicResolver::ResolveToken)?;
    thread.call_on::<()>(resolve, resolver, &[&token.0, &ty, &method, &field])?;
    // SAFETY: each is null or a handle of its kind. That of a member is exact, so its type adds nothing.
    Ok(unsafe {
        Method::from_cell(method.get() as _)
            .map(Member::Method)
            .or_else(|| <&Field>::from_cell(field.get() as _).map(|&field| Member::Field(field)))
            .or_else(|| TypeHandle::from_cell(ty.get() as _).map(|TypeHandle(ty)| Member::Type(ty)))
    })
}
