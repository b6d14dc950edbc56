//! What each instruction needs on the stack, and leaves there.

use smallvec::smallvec;

use super::fit::{Fit, is_param};
use super::{Kind, Kinds, Typing, fit, kinds_of};
use crate::jit::import::body::operands::{Name, implied_primitive};
use crate::jit::import::errors::invalid;
use crate::loader::queries::holds_elements_like;
use crate::loader::{Result, Type, TypeKind};
use crate::metadata::Token;
use crate::metadata::cil::{Instruction, OpCode, Operand};

impl Typing<'_> {
    pub(super) fn check_instruction(&mut self, instruction: &Instruction) -> Result<()> {
        use OpCode::*;
        let (opcode, operand) = (instruction.opcode, &instruction.operand);
        let token = operand.token().unwrap_or(Token(0));
        match opcode {
            Dup => self.pop().map(|top| self.stack.extend([top.clone(), top])),
            Leave | Endfinally => {
                self.stack.clear();
                Ok(())
            }
            Ldstr => self.push_a(self.method.owner.loader.basics().string),
            Ldtoken => self.load_token(token),
            Ldarg | Ldloc => self.push_a(self.variable(name(opcode, operand)?)?),
            Starg | Stloc => self.store_variable(name(opcode, operand)?),
            Ldarga | Ldloca => self.push(smallvec![Kind::Variable(self.variable(name(opcode, operand)?)?)]),

            Call | Callvirt | Newobj => self.call(opcode, token, instruction.prefixes.constrained),
            Calli => self.call_indirect(token),
            Jmp => self.jump(token),
            Ldftn | Ldvirtftn => self.load_function(token, opcode == Ldvirtftn),
            Ret if self.stack.is_empty() => Ok(()),
            Ret => self.pop_a(self.method.signature()?.ret),
            Ldfld | Ldflda | Stfld | Ldsfld | Ldsflda | Stsfld => self.access_field(opcode, token),

            Ldobj | LdindI1 | LdindU1 | LdindI2 | LdindU2 | LdindI4 | LdindU4 | LdindI8 | LdindI
            | LdindR4 | LdindR8 | LdindRef => self.load(Self::pop_source, self.accessed(opcode, token)?),
            Stobj | StindI1 | StindI2 | StindI4 | StindI8 | StindI | StindR4 | StindR8 | StindRef => {
                self.store_indirect(self.accessed(opcode, token)?)
            }
            Initobj => self.pop_a(self.ty(token)?.by_ref()?),
            Cpobj => {
                let named = Some(self.ty(token)?);
                self.pop_source(named).and_then(|_| self.pop_pointer(named)).map(drop)
            }
            Mkrefany => self.make_typed_reference(self.ty(token)?),

            Newarr => self.replace(Kind::Object(self.ty(token)?.vector()?)),
            Ldlen => self.load_length(),
            Ldelema => self.element_address(self.ty(token)?),
            Ldelem | LdelemI1 | LdelemU1 | LdelemI2 | LdelemU2 | LdelemI4 | LdelemU4 | LdelemI8 | LdelemI
            | LdelemR4 | LdelemR8 | LdelemRef => self.load(Self::pop_element, self.accessed(opcode, token)?),
            Stelem | StelemI1 | StelemI2 | StelemI4 | StelemI8 | StelemI | StelemR4 | StelemR8
            | StelemRef => self.store_element(self.accessed(opcode, token)?),

            Box => self.box_value(self.ty(token)?),
            Isinst | Castclass => self.replace(boxed(self.ty(token)?)),
            Unbox | Refanyval => self.replace(Kind::Pointer(self.ty(token)?)),
            UnboxAny => self.pop().and_then(|_| self.push_a(self.ty(token)?)),

            _ => self.compute(opcode),
        }
    }

    /// An instruction whose operands and result are for the importer to judge.
    fn compute(&mut self, opcode: OpCode) -> Result<()> {
        (0..opcode.pops().unwrap_or(0)).try_for_each(|_| self.pop().map(drop))?;
        (0..opcode.pushes().unwrap_or(0)).try_for_each(|_| self.push(Kinds::new()))
    }

    fn replace(&mut self, kind: Kind) -> Result<()> {
        self.pop().and_then(|_| self.push(smallvec![kind]))
    }

    fn box_value(&mut self, ty: Type) -> Result<()> {
        self.pop_a(ty).and_then(|()| self.push(smallvec![boxed(ty)]))
    }

    fn make_typed_reference(&mut self, ty: Type) -> Result<()> {
        self.pop()?;
        self.push_a(ty.loader.basics().typed_reference)
    }

    /// The type of an argument or a local.
    fn variable(&self, name: Name) -> Result<Type> {
        match name {
            Name::Argument(index) => {
                self.arguments.get(usize::from(index)).copied().ok_or_else(|| name.missing())
            }
            Name::Local(index) => {
                let local = self.body.locals.get(usize::from(index)).ok_or_else(|| name.missing())?;
                local.ty.substitute(self.method.generics())
            }
        }
    }

    /// A variable holds any object. If its address is taken, others rely on its class, though not on its arguments.
    fn store_variable(&mut self, name: Name) -> Result<()> {
        let (ty, kinds) = (self.variable(name)?, self.pop()?);
        let usage = match name {
            Name::Argument(index) => self.flow.arguments[usize::from(index)],
            Name::Local(index) => self.flow.locals[usize::from(index)],
        };
        let is_foreign = |&kind: &Kind| match kind {
            Kind::Object(own) | Kind::Value(own) if fit::value(kind, ty) != Fit::Always => {
                !usage.is_addressed || fit::is_up_to_arguments(own, ty)
            }
            _ => false,
        };
        if kinds.iter().any(is_foreign) && !self.doubts.misdeclared.contains(&name) {
            self.doubts.misdeclared.push(name);
        }
        self.require(&kinds, ty)
    }

    /// The type that a load or a store names. `None` stands for any reference.
    fn accessed(&self, opcode: OpCode, token: Token) -> Result<Option<Type>> {
        match implied_primitive(opcode) {
            Some(primitive) => Ok(Some(self.method.owner.loader.basics().primitive(primitive))),
            None if matches!(opcode, OpCode::Ldobj | OpCode::Stobj | OpCode::Ldelem | OpCode::Stelem) => {
                self.ty(token).map(Some)
            }
            None => Ok(None),
        }
    }

    /// Pops a place with `pop`, and pushes what is there.
    fn load(
        &mut self,
        pop: fn(&mut Self, Option<Type>) -> Result<Vec<Type>>,
        named: Option<Type>,
    ) -> Result<()> {
        let held = pop(self, named)?;
        let read = |&own: &Type| match named {
            Some(ty) if !ty.is_reference() || is_param(ty) || !own.is_reference() => kinds_of(ty),
            _ if own.is_reference() => smallvec![Kind::Object(own)],
            _ => kinds_of(own.loader.basics().object),
        };
        match named {
            Some(ty) if held.is_empty() => self.push(kinds_of(ty)),
            _ => self.push(held.iter().flat_map(read).collect()),
        }
    }

    fn store_indirect(&mut self, named: Option<Type>) -> Result<()> {
        let value = self.pop()?;
        let held = self.pop_pointer(named)?;
        let references =
            held.into_iter().filter(|own| own.is_reference() && named.is_none_or(Type::is_reference));
        for ty in references {
            // The importer does not know what the pointer is declared as, so it adds no cast.
            let fit = |kind| {
                if let Kind::Object(class) = kind { fit::object(class, ty) } else { fit::value(kind, ty) }
            };
            self.judge(&value, |kind| fit(kind).max(Fit::InUnsafeCode), &format_args!("a {ty}"));
        }
        named.map_or(Ok(()), |ty| self.require(&value, ty))
    }

    /// A store of a reference is checked when it runs.
    fn store_element(&mut self, named: Option<Type>) -> Result<()> {
        let value = self.pop()?;
        self.pop_element(named)?;
        named.map_or(Ok(()), |ty| self.require(&value, ty))
    }

    fn element_address(&mut self, ty: Type) -> Result<()> {
        self.pop_element(Some(ty))?;
        self.push(smallvec![Kind::Pointer(ty)])
    }

    fn load_length(&mut self) -> Result<()> {
        self.pop_a(self.method.owner.loader.basics().array)?;
        self.push(smallvec![Kind::Length])
    }

    /// Pops a pointer through which a `named` is written, and returns what it is known to point to.
    fn pop_pointer(&mut self, named: Option<Type>) -> Result<Vec<Type>> {
        self.pop_address(named, fit::pointer)
    }

    /// The same for one through which it is read.
    fn pop_source(&mut self, named: Option<Type>) -> Result<Vec<Type>> {
        self.pop_address(named, fit::source)
    }

    fn pop_address(&mut self, named: Option<Type>, fit: fn(Kind, Type) -> Fit) -> Result<Vec<Type>> {
        let (kinds, object) = (self.pop()?, self.method.owner.loader.basics().object);
        let fit = |kind: Kind| match named {
            None if kind.pointee().is_some_and(Type::is_reference) => Fit::Always,
            _ => fit(kind, named.unwrap_or(object)),
        };
        self.judge(&kinds, fit, &Access("a pointer to", named));
        Ok(kinds.iter().filter_map(|kind| kind.pointee()).collect())
    }

    /// Pops an index and a vector whose element is accessed as a `named`, and returns the element's known types.
    /// Any other object is tested when the code runs.
    fn pop_element(&mut self, named: Option<Type>) -> Result<Vec<Type>> {
        let (_index, mut held) = (self.pop()?, Vec::new());
        for kind in self.pop()? {
            let (Kind::Object(class) | Kind::Value(class)) = kind else { continue };
            self.is_proven &= match (class.kind, named) {
                (TypeKind::Vector(own), Some(ty)) => {
                    own == ty || fit::variable(own, ty) == Fit::Always && holds_elements_like(class, ty)
                }
                (TypeKind::Vector(own), None) => own.is_reference(),
                _ => false,
            };
            held.extend(class.array_element());
        }
        Ok(held)
    }
}

fn name(opcode: OpCode, operand: &Operand) -> Result<Name> {
    match (opcode, operand) {
        (OpCode::Ldarg | OpCode::Ldarga | OpCode::Starg, &Operand::Var(index)) => Ok(Name::Argument(index)),
        (_, &Operand::Var(index)) => Ok(Name::Local(index)),
        _ => Err(invalid("it names no variable")),
    }
}

/// What a box of `ty` is.
fn boxed(ty: Type) -> Kind {
    Kind::Object(ty.nullable_value().unwrap_or(ty))
}

/// What a load or a store needs, for a message.
struct Access(&'static str, Option<Type>);

impl std::fmt::Display for Access {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.1 {
            Some(ty) => write!(f, "{} {ty}", self.0),
            None => write!(f, "{} references", self.0),
        }
    }
}
