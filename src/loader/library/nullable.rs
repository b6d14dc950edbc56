//! `Nullable<T>`, whose box is that of its value, or null. All of this works from its two fields.

use once_cell::race::OnceRef;

use super::known;
use super::table::{Known, KnownField};
use crate::loader::{
    Body, Convention, Field, Local, Member, Method, MethodDef, Operand, Operands, Result, Signature, Type,
};

const LDARG_0: u8 = 0x02;
const LDLOC_0: u8 = 0x06;
const LDARGA_S: u8 = 0x0f;
const LDLOCA_S: u8 = 0x12;
const LDNULL: u8 = 0x14;
const RET: u8 = 0x2a;
const BRTRUE_S: u8 = 0x2d;
const NEWOBJ: u8 = 0x73;
const LDFLD: u8 = 0x7b;
const BOX: u8 = 0x8c;
const UNBOX_ANY: u8 = 0xa5;
const INITOBJ: [u8; 2] = [0xfe, 0x15];

/// An instantiation of `Nullable<T>`.
#[derive(Clone, Copy)]
pub struct Nullable {
    pub ty: Type,
    /// Its `T`.
    pub value: Type,
}

/// The methods that a runtime adds to `Nullable<T>`. The type does not list them, so neither does reflection.
#[derive(Default)]
pub struct Conversions {
    boxing: OnceRef<'static, MethodDef>,
    unboxing: OnceRef<'static, MethodDef>,
}

impl Type {
    pub fn as_nullable(self) -> Option<Nullable> {
        self.nullable_value().map(|value| Nullable { ty: self, value })
    }
}

impl Nullable {
    /// The `bool` which says whether there is a value.
    pub fn flag_field(self) -> Result<Field> {
        self.field(known::Nullable::hasValue)
    }

    pub fn value_field(self) -> Result<Field> {
        self.field(known::Nullable::value)
    }

    fn field(self, field: KnownField) -> Result<Field> {
        Ok(Field { owner: self.ty, def: field.resolve(self.ty.loader)?.def })
    }

    /// The getter of `HasValue`.
    pub fn has_value(self) -> Result<Method> {
        known::Nullable::get_HasValue.resolve(self.ty.loader)?.def.on(self.ty)
    }

    /// The static method that does what `box` does.
    pub fn boxing(self) -> Result<Method> {
        self.ty.loader.nullable.boxing.get_or_try_init(|| self.as_seen_inside()?.define_boxing())?.on(self.ty)
    }

    /// The static method that does what `unbox.any` does.
    pub fn unboxing(self) -> Result<Method> {
        let define = || self.as_seen_inside()?.define_unboxing();
        self.ty.loader.nullable.unboxing.get_or_try_init(define)?.on(self.ty)
    }

    fn as_seen_inside(self) -> Result<Self> {
        let ty = self.flag_field()?.def.owner.as_seen_inside()?;
        Ok(ty.as_nullable().unwrap_or(self))
    }

    /// `static object Box(T? it) => it.hasValue ? (object)it.value : null;`
    fn define_boxing(self) -> Result<&'static MethodDef> {
        let (operands, [flag, value, ty]) = tokens([
            Member::Field(self.flag_field()?),
            Member::Field(self.value_field()?),
            Member::Type(self.value),
        ]);
        let test = [&[LDARGA_S, 0, LDFLD][..], &flag].concat();
        let some = [&[LDARGA_S, 0, LDFLD][..], &value, &[BOX], &ty, &[RET]].concat();
        let code = choose(&test, &[LDNULL, RET], &some);
        self.define("Box", (self.ty, self.ty.loader.basics().object), &code, Vec::new(), operands)
    }

    /// `static T? Unbox(object it) => it == null ? default(T?) : new T?((T)it);`
    fn define_unboxing(self) -> Result<&'static MethodDef> {
        let constructor = known::Nullable::new.resolve(self.ty.loader)?.def.on(self.ty)?;
        let (operands, [own, value, constructor]) =
            tokens([Member::Type(self.ty), Member::Type(self.value), Member::Method(constructor)]);
        let none = [&[LDLOCA_S, 0][..], &INITOBJ, &own, &[LDLOC_0, RET]].concat();
        let some = [&[LDARG_0, UNBOX_ANY][..], &value, &[NEWOBJ], &constructor, &[RET]].concat();
        let (code, locals) = (choose(&[LDARG_0], &none, &some), vec![Local { ty: self.ty, pinned: false }]);
        self.define("Unbox", (self.ty.loader.basics().object, self.ty), &code, locals, operands)
    }

    fn define(
        self,
        name: &'static str,
        (param, ret): (Type, Type),
        code: &[u8],
        locals: Vec<Local>,
        operands: Operands,
    ) -> Result<&'static MethodDef> {
        let (arena, owner) = (self.ty.loader.arena, self.flag_field()?.def.owner);
        let signature =
            Signature { convention: Convention::Managed, has_this: false, ret, params: [param][..].into() };
        let body =
            Body { code: arena.slice(code), locals, clauses: Vec::new(), scope: arena.alloc(operands) };
        Ok(MethodDef::synthesize(owner, name, signature, body, None)?.def)
    }
}

/// A scope with these members, and the token of each.
fn tokens<const COUNT: usize>(members: [Member; COUNT]) -> (Operands, [[u8; 4]; COUNT]) {
    let mut operands = Operands::default();
    let tokens = members.map(|member| operands.add(Operand::Member(member)).0.to_le_bytes());
    (operands, tokens)
}

/// Code that runs `test`, and then one of two parts that each return.
fn choose(test: &[u8], if_zero: &[u8], otherwise: &[u8]) -> Vec<u8> {
    [test, &[BRTRUE_S, if_zero.len() as u8], if_zero, otherwise].concat()
}
