//! The instructions that name a method or a field.

use smallvec::smallvec;

use super::fit::{Fit, is_passed_as};
use super::{Kind, Kinds, Typing, fit, kinds_of};
use crate::jit::import::body::operands::argument_types;
use crate::jit::import::errors::invalid;
use crate::loader::{ArrayMethod, Known, Member, Method, Result, Signature, Type, TypeKind, Types, known};
use crate::metadata::Token;
use crate::metadata::cil::OpCode;

impl Typing<'_> {
    /// A type from a token, in terms of the method's parameters.
    fn own(&self, ty: Type) -> Result<Type> {
        if ty.has_params() {
            return Err(invalid(format!("'{ty}' has no type arguments")));
        }
        ty.substitute(self.method.generics())
    }

    pub(super) fn ty(&self, token: Token) -> Result<Type> {
        self.own(self.body.scope.ty(token)?)
    }

    /// The same for a method. Its constraints are in doubt unless those of this method imply them.
    fn own_method(&mut self, method: Method) -> Result<Method> {
        method.args.iter().chain([&method.owner]).try_for_each(|&ty| self.own(ty).map(drop))?;
        let method = method.substitute(self.method.generics())?;
        self.is_proven &= method.is_closed() || method.validate().is_ok();
        Ok(method)
    }

    pub(super) fn load_token(&mut self, token: Token) -> Result<()> {
        let handle = match self.body.scope.member(token)? {
            Member::Type(_) => known::RuntimeTypeHandle,
            Member::Field(_) => known::RuntimeFieldHandle,
            _ => known::RuntimeMethodHandle,
        };
        self.push_a(handle.resolve(self.method.owner.loader)?)
    }

    pub(super) fn access_field(&mut self, opcode: OpCode, token: Token) -> Result<()> {
        use OpCode::*;
        let mut field = self.body.scope.field(token)?;
        field.owner = self.own(field.owner)?;
        let ty = field.ty()?;
        if matches!(opcode, Stfld | Stsfld) {
            self.pop_a(ty)?;
        }
        if matches!(opcode, Ldfld | Ldflda | Stfld) {
            let holder = self.pop()?;
            if !field.def.is_static() {
                self.require_instance(&holder, field.owner)?;
            }
        }
        match opcode {
            Ldfld | Ldsfld => self.push(kinds_of(ty)),
            Ldflda | Ldsflda => self.push(smallvec![Kind::Pointer(ty)]),
            _ => Ok(()),
        }
    }

    /// Checks that something has the members of `owner`.
    fn require_instance(&mut self, kinds: &[Kind], owner: Type) -> Result<()> {
        let fit = |kind| match kind {
            Kind::Object(class) if owner.is_value_type() => fit::object(class, owner),
            Kind::Object(class) => fit::cast(class, owner),
            Kind::Pointer(_) | Kind::Variable(_) if owner.is_value_type() => fit::pointer(kind, owner),
            Kind::Length | Kind::Function(_) => Fit::Never,
            _ => fit::value(kind, owner),
        };
        self.judge(kinds, fit, &format_args!("a {owner}"));
        Ok(())
    }

    fn pop_arguments(&mut self, types: &[Type]) -> Result<()> {
        types.iter().rev().try_for_each(|&ty| self.pop_a(ty))
    }

    /// `call`, `callvirt` and `newobj`.
    pub(super) fn call(&mut self, opcode: OpCode, token: Token, constrained: Option<Token>) -> Result<()> {
        let method = match self.body.scope.member(token)? {
            Member::Method(method) => self.own_method(method)?,
            Member::VarArgCall(method, site) => {
                let site = site.substitute(self.method.generics())?;
                self.pop_arguments(&site.params[site.fixed_params().len()..])?;
                self.own_method(method)?
            }
            Member::ArrayMethod(array, method) => return self.array_method(self.own(array)?, method),
            _ => return Err(invalid("the token names no method")),
        };
        let (owner, signature) = (method.owner, method.signature()?);
        if method.def.name == ".ctor" && owner.is_delegate() {
            self.bind_delegate(owner)?;
        }
        self.pop_arguments(&signature.params)?;
        if opcode == OpCode::Newobj {
            return self.push(kinds_of(owner));
        }
        match constrained {
            _ if !signature.has_this => {}
            Some(token) => {
                let ty = self.ty(token)?;
                self.pop_a(ty.by_ref()?)?;
                self.require_instance(&[Kind::Object(ty)], owner)?;
            }
            None => self.pop().and_then(|this| self.require_instance(&this, owner))?,
        }
        self.push_a(signature.ret)
    }

    fn array_method(&mut self, array: Type, method: ArrayMethod) -> Result<()> {
        let (element, rank) = match array.kind {
            TypeKind::Array(element, rank) => (element, rank as usize),
            TypeKind::Vector(element) => (element, 1),
            _ => return Err(invalid("the type is no array")),
        };
        if method == ArrayMethod::Set {
            self.pop_a(element)?;
        }
        let numbers = if let ArrayMethod::New(count) = method { count } else { rank };
        (0..numbers).try_for_each(|_| self.pop().map(drop))?;
        match method {
            ArrayMethod::New(_) => self.push_a(array),
            ArrayMethod::Get => self.pop_a(array).and_then(|()| self.push_a(element)),
            ArrayMethod::Address => self.pop_a(array).and_then(|()| self.push_a(element.by_ref()?)),
            ArrayMethod::Set => self.pop_a(array),
        }
    }

    pub(super) fn call_indirect(&mut self, token: Token) -> Result<()> {
        let signature = self.body.scope.signature(token)?.substitute(self.method.generics())?;
        let function = self.pop()?;
        self.judge(&function, |kind| Fit::when(kind != Kind::Length), &"a function pointer");
        self.pop_arguments(&signature.params)?;
        if signature.has_this {
            self.pop()?;
        }
        self.push_a(signature.ret)
    }

    pub(super) fn jump(&mut self, token: Token) -> Result<()> {
        let target = self.own_method(self.body.scope.method(token)?)?;
        let (own, theirs) = (&self.arguments, argument_types(target)?);
        if own.len() != theirs.len() || !accepts(&[], target.signature()?, &[], self.method.signature()?) {
            return Err(invalid(format!("'{target}' has another signature")));
        }
        own.clone().into_iter().zip(theirs).try_for_each(|(own, taken)| self.require(&kinds_of(own), taken))
    }

    pub(super) fn load_function(&mut self, token: Token, is_virtual: bool) -> Result<()> {
        let method = self.own_method(self.body.scope.method(token)?)?;
        if is_virtual {
            self.pop().and_then(|this| self.require_instance(&this, method.owner))?;
        }
        self.push(smallvec![Kind::Function(method)])
    }

    /// Checks the target and the function that a delegate's constructor is about to get.
    fn bind_delegate(&mut self, delegate: Type) -> Result<()> {
        let Some([target, functions]) = self.stack.last_chunk::<2>().cloned() else { return Ok(()) };
        let invoke = delegate.delegate_invoke()?.signature()?;
        for kind in functions {
            let Kind::Function(method) = kind else { continue };
            let takes: Types = argument_types(method)?;
            let (first, rest) = takes.split_at(usize::from(takes.len() > invoke.params.len()));
            let fits = rest.len() == invoke.params.len()
                && first.iter().all(|first| first.is_reference() || !method.def.is_static())
                && accepts(rest, method.signature()?, &invoke.params, invoke);
            self.judge(&[kind], |_| Fit::when(fits), &format_args!("a method for a {delegate}"));
            self.require_target(&target, first.first().copied())?;
        }
        Ok(())
    }

    fn require_target(&mut self, target: &Kinds, first: Option<Type>) -> Result<()> {
        match first.map(|ty| (ty, ty.kind)) {
            Some((_, TypeKind::ByRef(ty)) | (ty, _)) => self.require_instance(target, ty),
            None => Ok(()),
        }
    }
}

/// Whether a callee that `takes` these can stand in for one that is `given` those. Its result may be declared
/// as a base class of what it really is.
fn accepts(takes: &[Type], callee: &Signature, given: &[Type], caller: &Signature) -> bool {
    given.iter().zip(takes).all(|(&from, &to)| is_passed_as(from, to))
        && (is_passed_as(callee.ret, caller.ret) || is_passed_as(caller.ret, callee.ret))
}
