//! The [prints](Prints) of what cannot change in a definition that is in use.

use super::initializers::declares_constructor;
use super::prints::{Print, Prints, name_of, print};
use crate::loader::{Primitive, Result};
use crate::metadata::cil::OpCode;
use crate::metadata::flags::{FieldFlags, MethodFlags, TypeFlags};
use crate::metadata::signature::{self, Type as Raw};
use crate::metadata::{TableId, Token};

const COMPILER_SERVICES: &str = "System.Runtime.CompilerServices";
/// The field that tells a state machine where to go on, in the code of Roslyn and of Mono's compiler.
const STATE_FIELDS: [&str; 2] = ["<>1__state", "$PC"];

/// What each print of a [`Shape`] covers, as a message says that it has changed.
pub const ASPECTS: [&str; 7] = [
    "its kind or its base class has changed",
    "its generic parameters have changed",
    "its interfaces have changed",
    "its instance fields have changed, and with them its layout",
    "its members have changed, and it is an enum",
    "its virtual methods have changed",
    "it has gained or lost its static constructor",
];

pub type Shape = [Print; ASPECTS.len()];

fn unordered(mut prints: Vec<Print>) -> Print {
    prints.sort_unstable();
    print(prints)
}

impl Prints<'_> {
    pub fn methods_of(&self, class: Token) -> Result<impl Iterator<Item = Token> + use<>> {
        Ok(self.image.methods_of(class)?.map(|row| Token::new(TableId::MethodDef, row)))
    }

    pub fn fields_of(&self, class: Token) -> Result<impl Iterator<Item = Token> + use<>> {
        Ok(self.image.fields_of(class)?.map(|row| Token::new(TableId::Field, row)))
    }

    pub fn shape(&self, class: Token) -> Result<Shape> {
        let (image, row) = (self.image, self.image.type_def(class.rid())?);
        let kind = row.flags & (TypeFlags::INTERFACE | TypeFlags::ABSTRACT | TypeFlags::SEALED);
        let is_on_stack = image.attribute(class, COMPILER_SERVICES, "IsByRefLikeAttribute")?.is_some();
        let interfaces =
            image.interfaces_of(class)?.map(|token| self.token(token?)).collect::<Result<_>>()?;
        let mut members = Vec::new();
        if image.type_name(row.extends)? == Some(("System", "Enum")) {
            for field in self.fields_of(class)? {
                members.push(print((name_of(image, field)?, image.constant_of(field)?.map(|it| it.value))));
            }
        }
        Ok([
            print((kind.bits(), is_on_stack, self.token(row.extends)?, self.token(image.parent_of(class)?)?)),
            self.generic_params(class)?,
            unordered(interfaces),
            self.layout(class, row.flags)?,
            unordered(members),
            self.virtual_methods(class)?,
            declares_constructor(image, class)?.into(),
        ])
    }

    fn generic_params(&self, owner: Token) -> Result<Print> {
        self.image.generic_params(owner)?.try_fold(0, |before, param| {
            let param = param?;
            let constraints = self.image.constraints_of(param.token)?.map(|token| self.token(token?));
            Ok(print((before, param.flags.bits(), unordered(constraints.collect::<Result<_>>()?))))
        })
    }

    fn layout(&self, class: Token, flags: TypeFlags) -> Result<Print> {
        let (image, mut fields) = (self.image, Vec::new());
        for field in self.fields_of(class)? {
            let row = image.field(field.rid())?;
            if !row.flags.contains(FieldFlags::STATIC) {
                let place = (image.field_offset(field)?, image.marshalling_of(field)?);
                fields.push(print((row.name, self.signature(field)?, place)));
            }
        }
        let (kind, declared) =
            (flags & (TypeFlags::SEQUENTIAL | TypeFlags::EXPLICIT), image.class_layout(class)?);
        let fields = if kind.is_empty() { unordered(fields) } else { print(fields) };
        let repetition = image.attribute(class, COMPILER_SERVICES, "InlineArrayAttribute")?;
        Ok(print((kind.bits(), fields, declared.packing, declared.size, repetition)))
    }

    fn virtual_methods(&self, class: Token) -> Result<Print> {
        let mut all = Vec::new();
        for method in self.methods_of(class)? {
            let flags = self.image.method_def(method.rid())?.flags;
            if flags.contains(MethodFlags::VIRTUAL) {
                all.push(print((flags.bits(), self.declaration(method)?)));
            }
        }
        for row in self.image.overrides_of(class)? {
            let row = row?;
            all.push(print((self.token(row.declaration)?, self.token(row.body)?)));
        }
        Ok(unordered(all))
    }

    /// Whether Rust or C is on the other side of its calls.
    pub fn is_foreign(&self, method: Token) -> Result<bool> {
        let marker =
            self.image.attribute(method, "System.Runtime.InteropServices", "UnmanagedCallersOnlyAttribute");
        Ok(marker?.is_some() || self.image.body(method)?.is_none())
    }

    /// All that a caller depends on. The method has no identity yet.
    pub fn declaration(&self, method: Token) -> Result<Print> {
        let (image, mut foreign) = (self.image, Vec::new());
        if self.is_foreign(method)? {
            foreign.push(print(image.import_of(method)?.map(|it| (it.library, it.entry_point, it.flags))));
            for param in image.params_of(method)? {
                let param = param?;
                foreign.push(print((param.sequence, param.flags, image.marshalling_of(param.token)?)));
            }
        }
        Ok(print((self.token(method)?, self.generic_params(method)?, foreign)))
    }

    /// The type of a field, how it is stored, and what the file holds for it.
    pub fn storage(&self, field: Token) -> Result<Print> {
        let (image, mut data) = (self.image, &[][..]);
        if let Some(label) = image.label_of(field)? {
            let size = match signature::field(image.signature(field)?)? {
                Raw::Named { token, .. } if token.table() == Some(TableId::TypeDef) => {
                    image.class_layout(token)?.size
                }
                Raw::Primitive(code) => Primitive::from_element_type(code).map_or(0, Primitive::size),
                _ => 0,
            };
            data = image.data_at(label, size as usize)?;
        }
        let is_per_thread = image.attribute(field, "System", "ThreadStaticAttribute")?.is_some();
        let is_static = image.field(field.rid())?.flags.contains(FieldFlags::STATIC);
        Ok(print((self.signature(field)?, is_static, is_per_thread, data)))
    }

    /// What a generated class is for: the method that its lambdas are in, or the places at which it is suspended.
    pub fn purpose(&self, class: Token) -> Result<Print> {
        let (image, mut origin, mut places) = (self.image, None, Vec::new());
        for method in self.methods_of(class)? {
            let name = name_of(image, method)?;
            origin = origin.or(name.strip_prefix('<').and_then(|rest| rest.split('>').next()));
            let instructions = if name == "MoveNext" { self.instructions(method)? } else { Vec::new() };
            for pair in instructions.windows(2) {
                let member = pair[1].operand.token().map(|token| self.member_name(token)).transpose()?;
                match (pair[1].opcode, member) {
                    (OpCode::Stfld, Some(name)) if STATE_FIELDS.contains(&name) => places.push(0),
                    (_, Some("GetAwaiter")) => {
                        places.push(self.token(pair[0].operand.token().unwrap_or_default())?)
                    }
                    _ => {}
                }
            }
        }
        Ok(print((origin, places)))
    }

    /// It is empty for a token of any other kind.
    fn member_name(&self, token: Token) -> Result<&str> {
        match token.table() {
            Some(TableId::MemberRef) => Ok(self.image.member_ref(token.rid())?.name),
            Some(TableId::Field | TableId::MethodDef) => name_of(self.image, token),
            _ => Ok(""),
        }
    }
}
