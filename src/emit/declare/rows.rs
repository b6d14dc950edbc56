//! Turns specs into rows of metadata (ECMA-335 II.22). Classes and members keep their order.

use hashbrown::{HashMap, HashSet};

use super::signatures::InScope;
use super::writer::{Writer, within};
use crate::api::link::{Call, Step};
use crate::emit::require;
use crate::emit::spec::{AssemblySpec, ClassKind, ClassSpec, GenericsSpec, MethodKind, MethodSpec};
use crate::metadata::flags::{FieldFlags, ImplFlags, MethodFlags, TypeFlags};
use crate::metadata::writer::ImageWriter;
use crate::metadata::{TableId, Token};

/// The row of the first class. The one before it holds the module's global members.
pub const FIRST_CLASS: u32 = 2;

const PUBLIC_CLASS: u32 = 0x1;
const PUBLIC_FIELD: u16 = 0x6;
const HIDE_BY_SIGNATURE: u16 = 0x80;
const SPECIAL_NAME: u16 = 0x800;
/// Parameters are numbered in 16 bits.
const MAX_PARAMETERS: usize = 0xfffe;

/// Fails unless metadata can hold each name, and no two are alike.
fn check_names<'a>(names: impl IntoIterator<Item = &'a String>) -> Step<()> {
    let mut seen = HashSet::new();
    for name in names {
        require!(!name.is_empty() && !name.contains('\0'), "{name:?} is no name");
        require!(seen.insert(name), "'{name}' is declared twice");
    }
    Ok(())
}

impl<'a> Writer<'a> {
    pub fn write(call: Call<'a>, spec: &'a AssemblySpec) -> Step<Self> {
        within(&spec.name, check_names([&spec.name]))?;
        within(&spec.name, check_names(spec.classes.iter().map(|class| &class.name)))?;
        let mut image = ImageWriter::new();
        let (name, globals) = (image.string(&spec.name), image.string("<Module>"));
        image.row(TableId::Module, &[0, name, 1, 0, 0]);
        image.row(TableId::Assembly, &[0, 0, 0, 0, 0, 0, 0, name, 0]);
        image.row(TableId::TypeDef, &[0, globals, 0, 0, 1, 1]);

        let rows = spec.classes.iter().zip(FIRST_CLASS..);
        let classes =
            rows.map(|(class, row)| (&*class.name, (Token::new(TableId::TypeDef, row), class))).collect();
        let mut writer =
            Self { call, image, classes, references: HashMap::new(), assemblies: HashMap::new() };
        spec.classes.iter().try_for_each(|class| within(&class.name, writer.class(class)))?;
        Ok(writer)
    }

    fn class(&mut self, class: &ClassSpec) -> Step<()> {
        let scope = InScope { class: &class.generics, method: None };
        let is_abstract = class.methods.iter().any(|method| method.kind == MethodKind::Abstract);
        require!(!is_abstract || class.kind != ClassKind::Struct, "a struct has no abstract methods");
        let flags = match class.kind {
            ClassKind::Interface => TypeFlags::INTERFACE | TypeFlags::ABSTRACT,
            ClassKind::Struct => TypeFlags::SEALED | TypeFlags::SEQUENTIAL,
            ClassKind::Class if is_abstract => TypeFlags::ABSTRACT,
            ClassKind::Class => TypeFlags::empty(),
        };
        let (namespace, name) = class.name.rsplit_once('.').unwrap_or(("", &class.name));
        let cells = [
            flags.bits() | PUBLIC_CLASS,
            self.image.string(name),
            self.image.string(namespace),
            self.base(class, scope)?.0,
            self.image.next_row(TableId::Field),
            self.image.next_row(TableId::MethodDef),
        ];
        let token = self.image.row(TableId::TypeDef, &cells);
        self.generics(token, &class.generics, scope)?;
        for interface in &class.interfaces {
            let interface = self.type_token(interface, scope)?;
            self.image.row(TableId::InterfaceImpl, &[token.rid(), interface.0]);
        }
        check_names(class.fields.iter().map(|field| &field.name))?;
        for field in &class.fields {
            require!(
                field.is_static || class.kind != ClassKind::Interface,
                "an interface has no instance fields"
            );
            let flags = PUBLIC_FIELD | if field.is_static { FieldFlags::STATIC.bits() } else { 0 };
            let cells =
                [flags.into(), self.image.string(&field.name), self.field_signature(&field.ty, scope)?];
            self.image.row(TableId::Field, &cells);
        }
        class.methods.iter().try_for_each(|method| self.method(class, method))
    }

    fn base(&mut self, class: &ClassSpec, scope: InScope<'_>) -> Step<Token> {
        let core = self.call.loader().core();
        match (class.kind, &class.base) {
            (ClassKind::Class, None) => self.reference(core.require_type("System", "Object")?),
            (ClassKind::Struct, None) => self.reference(core.require_type("System", "ValueType")?),
            (ClassKind::Interface, None) => Ok(Token(0)),
            (kind, Some(base)) => {
                require!(kind == ClassKind::Class, "only a class extends another");
                self.type_token(base, scope)
            }
        }
    }

    fn method(&mut self, class: &ClassSpec, method: &MethodSpec) -> Step<()> {
        let (name, scope) =
            (&method.name, InScope { class: &class.generics, method: Some(&method.generics) });
        check_names([name])?;
        require!(method.parameters.len() <= MAX_PARAMETERS, "'{name}' has too many parameters");
        let mut flags = MethodFlags::PUBLIC | MethodFlags::from_bits_retain(HIDE_BY_SIGNATURE);
        let mut impl_flags = ImplFlags::FORWARD_REF;
        match method.kind {
            MethodKind::Static => flags |= MethodFlags::STATIC,
            MethodKind::Instance => {}
            MethodKind::Virtual => flags |= MethodFlags::VIRTUAL,
            MethodKind::Abstract => {
                require!(!method.is_replaceable, "'{name}' is abstract, and so has no body to replace");
                flags |= MethodFlags::VIRTUAL | MethodFlags::ABSTRACT;
                impl_flags = ImplFlags::empty();
            }
        }
        impl_flags.set(ImplFlags::NO_INLINING, method.is_replaceable);
        if name.starts_with('.') {
            let is_constructor = match (name.as_str(), method.kind) {
                (".ctor", MethodKind::Instance) => class.kind != ClassKind::Interface,
                (".cctor", MethodKind::Static) => method.parameters.is_empty(),
                _ => false,
            };
            let is_plain = method.result.is_none() && method.generics.names.is_empty();
            require!(is_constructor && is_plain, "'{name}' is no valid constructor");
            flags |= MethodFlags::RUNTIME_SPECIAL_NAME | MethodFlags::from_bits_retain(SPECIAL_NAME);
        }
        let cells = [
            0,
            impl_flags.bits().into(),
            flags.bits().into(),
            self.image.string(name),
            self.method_signature(method, scope)?,
            self.image.next_row(TableId::Param),
        ];
        let token = self.image.row(TableId::MethodDef, &cells);
        for ((name, _), number) in method.parameters.iter().zip(1..) {
            let name = self.image.string(name);
            self.image.row(TableId::Param, &[0, number, name]);
        }
        self.generics(token, &method.generics, scope)
    }

    fn generics(&mut self, owner: Token, generics: &GenericsSpec, scope: InScope<'_>) -> Step<()> {
        check_names(&generics.names)?;
        require!(generics.names.len() <= MAX_PARAMETERS, "there are too many generic parameters");
        let first = self.image.next_row(TableId::GenericParam);
        for (name, number) in generics.names.iter().zip(0..) {
            let name = self.image.string(name);
            self.image.row(TableId::GenericParam, &[number, 0, owner.0, name]);
        }
        for (name, interface) in &generics.constraints {
            let unknown =
                || crate::emit::invalid(format!("there is no generic parameter '{name}' to constrain"));
            let row = first + generics.position(name).ok_or_else(unknown)? as u32;
            let interface = self.type_token(interface, scope)?;
            self.image.row(TableId::GenericParamConstraint, &[row, interface.0]);
        }
        Ok(())
    }
}
