//! A body that is being built: its code, and the types on its stack.
//!
//! Each instruction checks its operands before the next is taken, so finished code is type-safe. Types mention
//! generic parameters as reflection does, with their owner; they become positions as they are encoded.

mod arithmetic;
mod calls;
mod conversions;
mod definition;
mod flow;
mod locals;
mod objects;
mod regions;

use std::fmt;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

pub use arithmetic::{Constant, Operator};
pub use definition::Definition;

use super::encoder::Encoder;
use super::{invalid, require};
use crate::api::link::{Call, Step};
use crate::loader::{Basics, Member, MethodDef, Primitive, Storage, Type, TypeKind};
use crate::metadata::cil::OpCode;

/// What the stack holds at one position.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Item {
    Null,
    Of(Type),
}

/// Tells one body from all others, earlier ones included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Id {
    runtime: usize,
    serial: u64,
}

impl Id {
    pub fn new(call: Call<'_>) -> Self {
        #[derive(Default)]
        struct Serials(AtomicU64);
        let serial = call.thread.vm.state::<Serials>().0.fetch_add(1, Relaxed);
        Self { runtime: call.machine.as_ptr().addr(), serial }
    }
}

pub struct Code {
    pub id: Id,
    pub definition: Definition,
    basics: &'static Basics,
    /// With `this` first.
    arguments: Vec<Type>,
    result: Type,
    out: Encoder,
    stack: Vec<Item>,
    pub is_reachable: bool,
    pub bag: locals::Bag,
    labels: flow::Labels,
    regions: regions::Regions,
}

fn is_parameter(ty: Type) -> bool {
    matches!(ty.kind, TypeKind::Param(_))
}

/// Whether a value of this type is a reference in every instantiation.
fn is_class(ty: Type) -> bool {
    ty.is_reference() && !is_parameter(ty)
}

/// Whether a value of one type is also one of another, with no code to convert it.
pub fn is_assignable(from: Type, to: Type) -> Step<bool> {
    Ok(from == to || is_class(from) && is_class(to) && from.is_subtype_of(to)?)
}

impl Item {
    fn fits(self, wanted: Type) -> Step<bool> {
        match self {
            Item::Null => Ok(is_class(wanted)),
            Item::Of(ty) => is_assignable(ty, wanted),
        }
    }

    fn is_reference(self) -> bool {
        !matches!(self, Item::Of(ty) if !is_class(ty))
    }

    fn primitive(self) -> Option<Primitive> {
        let Item::Of(ty) = self else { return None };
        if let (Storage::Primitive(primitive), Some(_)) = (ty.storage, ty.def()) {
            Some(primitive)
        } else {
            None
        }
    }

    /// The type of the variable, if this is an address.
    fn pointee(self) -> Option<Type> {
        let Item::Of(ty) = self else { return None };
        if let TypeKind::ByRef(target) = ty.kind { Some(target) } else { None }
    }
}

impl fmt::Display for Item {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Item::Null => f.write_str("null"),
            Item::Of(ty) => write!(f, "'{ty}'"),
        }
    }
}

impl Code {
    pub fn new(def: &'static MethodDef, id: Id) -> Step<Self> {
        let definition = Definition::of(def)?;
        let signature = definition.method.signature()?;
        let this = signature.has_this.then(|| definition.method.this_type()).transpose()?;
        let (out, stack, bag, labels, regions) = Default::default();
        Ok(Self {
            id,
            definition,
            basics: def.owner.loader().basics(),
            arguments: this.into_iter().chain(signature.params.iter().copied()).collect(),
            result: signature.ret,
            is_reachable: true,
            out,
            stack,
            bag,
            labels,
            regions,
        })
    }

    /// The instructions, and the types of the locals.
    pub fn finish(&mut self) -> Step<(Encoder, Vec<Type>)> {
        self.close_regions()?;
        self.close_labels()?;
        let locals =
            self.bag.types().map(|ty| self.definition.positional_type(ty)).collect::<Step<Vec<_>>>()?;
        Ok((std::mem::take(&mut self.out), locals))
    }

    pub fn stack_types(&self) -> impl Iterator<Item = Type> {
        self.stack.iter().map(|&item| self.type_of(item))
    }

    fn type_of(&self, item: Item) -> Type {
        if let Item::Of(ty) = item { ty } else { self.basics.object }
    }

    fn primitive(&self, primitive: Primitive) -> Type {
        self.basics.primitive(primitive)
    }

    fn push(&mut self, ty: Type) -> Step<()> {
        if ty.storage != Storage::Void {
            self.stack.push(Item::Of(ty));
        }
        Ok(())
    }

    fn pop(&mut self) -> Step<Item> {
        self.stack.pop().ok_or_else(|| invalid("the stack has too few values"))
    }

    /// Pops a value that a variable of this type can hold. `role` says what the value is for.
    fn pop_as(&mut self, wanted: Type, role: impl fmt::Display) -> Step<Item> {
        let item = self.stack.pop().ok_or_else(|| invalid(format!("the stack has no value for {role}")))?;
        require!(item.fits(wanted)?, "{role} must be '{wanted}', not {item}");
        Ok(item)
    }

    fn require_empty_stack(&self) -> Step<()> {
        match self.stack.last() {
            Some(item) => Err(invalid(format!("{item} is left on the stack"))),
            None => Ok(()),
        }
    }

    fn emit(&mut self, opcode: OpCode, member: Member) -> Step<()> {
        self.out.member(opcode, self.definition.positional(member)?);
        Ok(())
    }

    fn emit_type(&mut self, opcode: OpCode, ty: Type) -> Step<()> {
        self.emit(opcode, Member::Type(ty))
    }

    pub fn duplicate(&mut self) -> Step<()> {
        let item = self.pop()?;
        self.stack.extend([item; 2]);
        self.out.op(OpCode::Dup);
        Ok(())
    }

    pub fn discard(&mut self) -> Step<()> {
        self.out.op(OpCode::Pop);
        self.pop().map(drop)
    }
}
