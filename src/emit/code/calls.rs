//! Calls, new objects and new delegates.

use super::{Code, Item, is_assignable, is_class};
use crate::api::link::Step;
use crate::emit::{delegates, invalid, require};
use crate::loader::{Convention, Member, Method, Storage, Type};
use crate::metadata::cil::OpCode;

/// How a call reaches its method.
enum Dispatch {
    Direct,
    Virtual,
    /// By the type of the variable whose address is the receiver.
    Constrained(Type),
}

/// A call whose operands are in place.
struct Prepared {
    dispatch: Dispatch,
    /// The local that holds a receiver which was a value.
    temporary: Option<u16>,
    has_addresses: bool,
}

impl Code {
    pub fn call(&mut self, method: Method, is_virtual: bool) -> Step<()> {
        let prepared = self.prepare_call(method, is_virtual)?;
        self.emit_call(method, prepared)?;
        self.push(method.signature()?.ret)
    }

    pub fn tail_call(&mut self, method: Method) -> Step<()> {
        let (prepared, given, wanted) =
            (self.prepare_call(method, true)?, method.signature()?.ret, self.result);
        self.require_empty_stack()?;
        require!(self.regions.path().is_empty(), "there is no tail call inside an exception block");
        require!(!prepared.has_addresses, "a tail call takes no address, and no value as its receiver");
        require!(is_assignable(given, wanted)?, "the result must be '{wanted}', not '{given}'");
        self.out.op(OpCode::Tail);
        self.emit_call(method, prepared)?;
        self.out.op(OpCode::Ret);
        self.end_path();
        Ok(())
    }

    pub fn new_object(&mut self, constructor: Method) -> Step<()> {
        let ty = constructor.owner;
        require!(constructor.def.name == ".ctor", "'{constructor}' is no constructor");
        require!(!ty.is_abstract(), "'{ty}' is abstract");
        require!(!ty.is_delegate(), "a delegate is made by new_delegate");
        self.pop_arguments(constructor)?;
        self.emit(OpCode::Newobj, Member::Method(constructor))?;
        self.push(ty)
    }

    pub fn new_delegate(&mut self, ty: Type, method: Method) -> Step<()> {
        if let Some(why) = delegates::misfit(ty, method)? {
            return Err(invalid(why));
        }
        if method.def.is_static() {
            self.out.op(OpCode::Ldnull);
        } else {
            require!(
                is_class(method.owner),
                "the target must be an object, and '{}' is a value",
                method.owner
            );
            self.pop_as(method.owner, "the target")?;
        }
        if method.def.is_virtual() && !method.def.is_static() {
            self.out.op(OpCode::Dup);
            self.emit(OpCode::Ldvirtftn, Member::Method(method))?;
        } else {
            self.emit(OpCode::Ldftn, Member::Method(method))?;
        }
        self.emit(OpCode::Newobj, Member::Method(ty.method(".ctor", 2)?))?;
        self.push(ty)
    }

    /// Returns the arguments in their order.
    fn pop_arguments(&mut self, method: Method) -> Step<Vec<Item>> {
        self.definition.positional(Member::Method(method))?;
        let signature = method.signature()?;
        require!(
            signature.convention == Convention::Managed,
            "'{method}' takes a variable number of arguments"
        );
        let pop = |(index, &ty)| self.pop_as(ty, format_args!("argument {} of '{method}'", index + 1usize));
        let mut arguments = signature.params.iter().enumerate().rev().map(pop).collect::<Step<Vec<_>>>()?;
        arguments.reverse();
        Ok(arguments)
    }

    fn prepare_call(&mut self, method: Method, is_virtual: bool) -> Step<Prepared> {
        let (def, own) = (method.def, self.definition.method);
        if def.name.starts_with('.') {
            let is_chained = method.owner == own.owner || own.owner.parent()? == Some(method.owner);
            let is_allowed = def.name == ".ctor" && own.def.name == ".ctor" && is_chained;
            require!(is_allowed, "only a constructor calls another, of its own class or its base");
        }
        let arguments = self.pop_arguments(method)?;
        let mut has_addresses = arguments.iter().any(|item| item.pointee().is_some());
        let (mut dispatch, mut temporary) = (Dispatch::Direct, None);
        if !def.is_static() {
            let receiver = self.stack.pop().ok_or_else(|| invalid(format!("'{method}' has no receiver")))?;
            dispatch = self.dispatch(method, receiver, is_virtual && def.name != ".ctor")?;
            has_addresses |= !receiver.is_reference();
            if !receiver.is_reference() && receiver.pointee().is_none() {
                temporary = Some(self.take_address(self.type_of(receiver), &arguments)?);
            }
        }
        require!(!def.is_abstract() || !matches!(dispatch, Dispatch::Direct), "'{method}' is abstract");
        Ok(Prepared { dispatch, temporary, has_addresses })
    }

    fn dispatch(&self, method: Method, receiver: Item, is_virtual: bool) -> Step<Dispatch> {
        let owner = method.owner;
        let misfit = || invalid(format!("the receiver of '{method}' must be '{owner}', not {receiver}"));
        if receiver.is_reference() {
            let dispatch = if is_virtual { Dispatch::Virtual } else { Dispatch::Direct };
            return if is_class(owner) && receiver.fits(owner)? { Ok(dispatch) } else { Err(misfit()) };
        }
        let ty = receiver.pointee().unwrap_or(self.type_of(receiver));
        if ty == owner && ty.is_value_type() {
            return Ok(Dispatch::Direct);
        }
        let inherits =
            is_virtual && ty.storage != Storage::ByRef && is_class(owner) && ty.is_subtype_of(owner)?;
        if inherits && !ty.is_by_ref_like()? { Ok(Dispatch::Constrained(ty)) } else { Err(misfit()) }
    }

    /// Replaces the value under the arguments with the address of a temporary that holds it.
    fn take_address(&mut self, ty: Type, arguments: &[Item]) -> Step<u16> {
        let (local, spilled) = (self.bag.take(ty)?, self.spill(arguments)?);
        self.out.variable(OpCode::Stloc, local).variable(OpCode::Ldloca, local);
        self.reload(spilled, |_, _, _| Ok(()))?;
        Ok(local)
    }

    fn emit_call(&mut self, method: Method, prepared: Prepared) -> Step<()> {
        if let Dispatch::Constrained(ty) = prepared.dispatch {
            self.emit_type(OpCode::Constrained, ty)?;
        }
        let opcode =
            if matches!(prepared.dispatch, Dispatch::Direct) { OpCode::Call } else { OpCode::Callvirt };
        if let Some(local) = prepared.temporary {
            self.bag.give_back(local);
        }
        self.emit(opcode, Member::Method(method))
    }
}
