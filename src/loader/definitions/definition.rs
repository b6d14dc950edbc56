//! Definitions: what an assembly says about a type, method or field, before any instantiation.
//!
//! The types in a definition mention its generic parameters by position, as [`TypeKind::Var`] and
//! [`TypeKind::MethodVar`].

use std::sync::atomic::{AtomicBool, AtomicU32};

use once_cell::race::{OnceBool, OnceRef};

use crate::loader::members::virtuals::Virtuals;
use crate::loader::{
    Assembly, LoadError, LoadErrorKind, Loader, Method, MethodData, Primitive, Result, Scope, Signature,
    Type, TypeData, TypeKind, Types, Unit, by_address,
};
use crate::metadata::cil::Clause;
use crate::metadata::flags::{FieldFlags, ImplFlags, MethodFlags, ParamFlags, TypeFlags};
use crate::metadata::{GenericParamRow, TableId, Token, TypeDefRow, signature};

/// The kind of type that a definition defines.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Category {
    Class,
    Interface,
    Struct,
    Enum(Primitive),
    Primitive(Primitive),
    Void,
}

/// A row of the type definition table.
pub struct TypeDef {
    pub assembly: &'static Assembly,
    pub token: Token,
    pub namespace: &'static str,
    pub name: &'static str,
    pub flags: TypeFlags,
    pub category: Category,
    /// The number of generic parameters, those of enclosing types included.
    pub arity: usize,
    extends: Token,
    as_type: OnceRef<'static, TypeData>,
    params: OnceRef<'static, Vec<GenericParam>>,
    interfaces: OnceRef<'static, Vec<Type>>,
    methods: OnceRef<'static, Vec<MethodDef>>,
    fields: OnceRef<'static, Vec<FieldDef>>,
    pub(in crate::loader) virtuals: OnceRef<'static, Virtuals>,
    /// Whether it has been [validated](TypeDef::validate).
    pub(in crate::loader) is_valid: AtomicBool,
}

/// A generic parameter of a type or method.
pub struct GenericParam {
    pub class: &'static TypeDef,
    /// The method, if it is a method's parameter.
    pub method: Option<&'static MethodDef>,
    pub token: Token,
    pub index: usize,
    pub name: &'static str,
    pub flags: ParamFlags,
    constraints: OnceRef<'static, Vec<Type>>,
}

/// A row of the method table, or a method made at run time.
pub struct MethodDef {
    pub owner: &'static TypeDef,
    /// Null for a method made at run time.
    pub token: Token,
    pub name: &'static str,
    pub flags: MethodFlags,
    pub impl_flags: ImplFlags,
    pub arity: usize,
    /// The virtual slot; valid once the owner's virtual methods have been laid out.
    pub(in crate::loader) slot: AtomicU32,
    /// The method itself, if neither it nor its class is generic.
    pub(in crate::loader) plain: OnceRef<'static, MethodData>,
    params: OnceRef<'static, Vec<GenericParam>>,
    signature: OnceRef<'static, Signature>,
    body: OnceRef<'static, Option<Body>>,
    /// For the compiler: whether the types in its CIL are proven to fit.
    pub is_proven: OnceBool,
    /// What it goes with, unless it lasts as long as the runtime.
    pub unit: Option<&'static Unit>,
}

/// A row of the field table.
pub struct FieldDef {
    pub owner: &'static TypeDef,
    pub token: Token,
    /// Its position among the owner's fields.
    pub index: usize,
    pub name: &'static str,
    pub flags: FieldFlags,
    ty: OnceRef<'static, TypeData>,
    layout_ty: OnceRef<'static, TypeData>,
}

/// A method's CIL, wherever it came from.
pub struct Body {
    pub code: &'static [u8],
    pub locals: Vec<Local>,
    pub clauses: Vec<Clause>,
    /// What the tokens in the code and the clauses mean.
    pub scope: &'static dyn Scope,
}

#[derive(Clone, Copy)]
pub struct Local {
    pub ty: Type,
    pub pinned: bool,
}

by_address!(TypeDef, |this| this);
by_address!(GenericParam, |this| this);
by_address!(MethodDef, |this| this);
by_address!(FieldDef, |this| this);

impl TypeDef {
    pub(in crate::loader) fn read(assembly: &'static Assembly, number: u32) -> Result<Self> {
        let image = &assembly.image;
        let token = Token::new(TableId::TypeDef, number);
        let row = image.type_def(number)?;
        Ok(Self {
            assembly,
            token,
            namespace: row.namespace,
            name: row.name,
            flags: row.flags,
            category: categorize(assembly, token, &row)?,
            arity: image.generic_params(token)?.len(),
            extends: row.extends,
            as_type: OnceRef::new(),
            params: OnceRef::new(),
            interfaces: OnceRef::new(),
            methods: OnceRef::new(),
            fields: OnceRef::new(),
            virtuals: OnceRef::new(),
            is_valid: AtomicBool::new(false),
        })
    }

    pub fn loader(&self) -> &'static Loader {
        self.assembly.loader
    }

    /// Whether this is the core library's type of that name.
    pub fn is(&self, namespace: &str, name: &str) -> bool {
        self.assembly.is_core && self.name == name && self.namespace == namespace
    }

    /// The type itself or, if it is generic, its definition as reflection shows it: `List<T>`.
    pub fn as_type(&'static self) -> Result<Type> {
        let make = || self.instantiate(&as_types(self.params()?)?).map(Type::data);
        self.as_type.get_or_try_init(make).map(Type::from)
    }

    /// The type as its own members mention it: `List<!0>`.
    pub fn as_seen_inside(&'static self) -> Result<Type> {
        if self.arity == 0 {
            return self.as_type();
        }
        let vars = (0..self.arity as u32).map(|index| self.loader().intern(TypeKind::Var(index)));
        self.instantiate(&vars.collect::<Result<Types>>()?)
    }

    pub fn params(&'static self) -> Result<&'static [GenericParam]> {
        if self.arity == 0 {
            return Ok(&[]);
        }
        Ok(self.loader().cached(&self.params, || read_params(self, None))?)
    }

    /// The class that it extends.
    pub(in crate::loader) fn base(&self) -> Result<Option<Type>> {
        if self.extends.is_null() { Ok(None) } else { self.assembly.ty(self.extends).map(Some) }
    }

    /// The interfaces that it lists itself.
    pub fn listed_interfaces(&self) -> Result<&'static [Type]> {
        let assembly = self.assembly;
        let read = || assembly.image.interfaces_of(self.token)?.map(|token| assembly.ty(token?)).collect();
        Ok(self.loader().cached(&self.interfaces, read)?)
    }

    pub fn enclosing(&self) -> Result<Option<&'static TypeDef>> {
        let outer = self.assembly.image.enclosing_type(self.token)?;
        outer.map(|outer| self.assembly.type_def(outer)).transpose()
    }

    pub fn nested_types(&self) -> Result<Vec<&'static TypeDef>> {
        let rows = self.assembly.image.nested_types(self.token)?;
        rows.into_iter().map(|row| self.assembly.type_def(row)).collect()
    }

    pub fn methods(&'static self) -> Result<&'static [MethodDef]> {
        let rows = || self.assembly.image.methods_of(self.token);
        Ok(self.loader().cached(&self.methods, || rows()?.map(|row| MethodDef::read(self, row)).collect())?)
    }

    pub fn fields(&'static self) -> Result<&'static [FieldDef]> {
        let rows = || self.assembly.image.fields_of(self.token);
        let read = |(index, row)| FieldDef::read(self, index, row);
        Ok(self.loader().cached(&self.fields, || rows()?.enumerate().map(read).collect())?)
    }

    pub fn static_constructor(&'static self) -> Result<Option<&'static MethodDef>> {
        Ok(self.methods()?.iter().find(|method| method.name == ".cctor" && method.is_static()))
    }
}

/// Tells a definition's category by the name of its base, which therefore need not be loaded.
fn categorize(assembly: &Assembly, token: Token, row: &TypeDefRow<'_>) -> Result<Category> {
    let image = &assembly.image;
    if row.flags.contains(TypeFlags::INTERFACE) {
        return Ok(Category::Interface);
    }
    let base_is_core = assembly.is_core || row.extends.table() == Some(TableId::TypeRef);
    let own_name = Some(row.name).filter(|_| assembly.is_core && row.namespace == "System");
    Ok(match (image.type_name(row.extends)?.filter(|_| base_is_core), own_name) {
        (Some(("System", "Enum")), _) => Category::Enum(underlying_type(assembly, token)?),
        (Some(("System", "ValueType")), Some("Enum")) => Category::Class,
        (Some(("System", "ValueType")), Some("Void")) => Category::Void,
        (Some(("System", "ValueType")), own) => {
            let primitive = Primitive::ALL.iter().find(|primitive| own == Some(primitive.name()));
            primitive.map_or(Category::Struct, |&primitive| Category::Primitive(primitive))
        }
        _ => Category::Class,
    })
}

fn underlying_type(assembly: &Assembly, token: Token) -> Result<Primitive> {
    let image = &assembly.image;
    for row in image.fields_of(token)? {
        if !image.field(row)?.flags.contains(FieldFlags::STATIC)
            && let Some(&element_type) = image.signature(Token::new(TableId::Field, row))?.last()
            && let Some(primitive) = Primitive::from_element_type(element_type)
        {
            return Ok(primitive);
        }
    }
    let (_, name) = assembly.image.type_name(token)?.unwrap_or_default();
    Err(LoadError::type_load(format!("The enum '{name}' has no underlying integer type.")))
}

fn read_params(class: &'static TypeDef, method: Option<&'static MethodDef>) -> Result<Vec<GenericParam>> {
    let rows = class.assembly.image.generic_params(method.map_or(class.token, |method| method.token))?;
    let mut params = Vec::with_capacity(rows.len());
    for (index, row) in rows.enumerate() {
        let GenericParamRow { token, name, flags } = row?;
        params.push(GenericParam { class, method, token, index, name, flags, constraints: OnceRef::new() });
    }
    Ok(params)
}

fn as_types(params: &'static [GenericParam]) -> Result<Types> {
    params.iter().map(|param| param.class.loader().intern(TypeKind::Param(param))).collect()
}

impl GenericParam {
    /// The types that an argument must be assignable to.
    pub fn constraints(&self) -> Result<&'static [Type]> {
        let assembly = self.class.assembly;
        let read = || assembly.image.constraints_of(self.token)?.map(|token| assembly.ty(token?)).collect();
        Ok(assembly.loader.cached(&self.constraints, read)?)
    }
}

impl MethodDef {
    fn read(owner: &'static TypeDef, number: u32) -> Result<Self> {
        let row = owner.assembly.image.method_def(number)?;
        Ok(Self {
            token: Token::new(TableId::MethodDef, number),
            impl_flags: row.impl_flags,
            arity: signature::arity(row.signature)?,
            ..Self::blank(owner, row.name, row.flags)
        })
    }

    fn blank(owner: &'static TypeDef, name: &'static str, flags: MethodFlags) -> Self {
        Self {
            owner,
            token: Token(0),
            name,
            flags,
            impl_flags: ImplFlags::empty(),
            arity: 0,
            slot: AtomicU32::new(0),
            plain: OnceRef::new(),
            params: OnceRef::new(),
            signature: OnceRef::new(),
            body: OnceRef::new(),
            is_proven: OnceBool::new(),
            unit: None,
        }
    }

    /// Makes a static method that no assembly contains. It counts as a member of `owner`, which is not generic.
    pub fn synthesize(
        owner: &'static TypeDef,
        name: &str,
        signature: Signature,
        body: Body,
        unit: Option<&'static Unit>,
    ) -> Result<Method> {
        Self::synthesize_with(owner.as_type()?, name, signature, Some(body), unit)
    }

    /// The same, for a method that the runtime supplies.
    pub fn synthesize_internal_call(
        owner: &'static TypeDef,
        name: &str,
        signature: Signature,
    ) -> Result<Method> {
        Self::synthesize_with(owner.as_type()?, name, signature, None, None)
    }

    /// Makes a constructor or an accessor of an array type.
    pub fn synthesize_on_array(array: Type, name: &str, signature: Signature, body: Body) -> Result<Method> {
        Self::synthesize_with(array, name, signature, Some(body), None)
    }

    fn synthesize_with(
        owner: Type,
        name: &str,
        signature: Signature,
        body: Option<Body>,
        unit: Option<&'static Unit>,
    ) -> Result<Method> {
        let arena = unit.map_or(owner.loader.arena, |unit| &unit.arena);
        let class =
            owner.lineage()?.find_map(Type::def).ok_or_else(|| owner.unloadable("it has no methods"))?;
        let impl_flags = if body.is_some() { ImplFlags::empty() } else { ImplFlags::INTERNAL_CALL };
        let mut flags = MethodFlags::PUBLIC;
        flags.set(MethodFlags::STATIC, owner.array_element().is_none());
        flags.set(MethodFlags::RUNTIME_SPECIAL_NAME, name == ".ctor");
        let blank = Self::blank(class, arena.str(name), flags);
        let def = arena.alloc(Self { impl_flags, unit, ..blank });
        def.signature.get_or_init(|| arena.alloc(signature));
        def.body.get_or_init(|| arena.alloc(body));
        def.instantiate(owner, &[])
    }

    /// A static method that is in no assembly, and is implemented as a platform invoke is.
    pub fn synthesize_native(
        owner: &'static TypeDef,
        name: &'static str,
        signature: Signature,
    ) -> &'static Self {
        let arena = owner.loader().arena;
        let flags = MethodFlags::PUBLIC | MethodFlags::STATIC | MethodFlags::PINVOKE;
        let def = arena.alloc(Self::blank(owner, name, flags));
        def.signature.get_or_init(|| arena.alloc(signature));
        def.body.get_or_init(|| arena.alloc(None));
        def
    }

    /// This method's code as a method of `owner`, whose generic parameters match those of its own class.
    pub(in crate::loader) fn graft(
        &'static self,
        owner: &'static TypeDef,
        name: &'static str,
        signature: &Signature,
    ) -> Result<&'static Self> {
        let (loader, mut flags) = (owner.loader(), MethodFlags::PUBLIC);
        flags.set(MethodFlags::STATIC, !signature.has_this);
        let def = loader.arena.alloc(Self { arity: self.arity, ..Self::blank(owner, name, flags) });
        def.signature.get_or_init(|| loader.arena.alloc(signature.clone()));
        loader.cached(&def.params, || read_params(self.owner, Some(self)))?;
        loader.cached(&def.body, || self.read_body())?;
        Ok(def)
    }

    /// Another implementation of this method, which no virtual call reaches. Without CIL it is an internal call.
    pub fn alternative(&'static self, body: Option<(Body, &'static Unit)>) -> Result<&'static Self> {
        let (body, unit) = body.unzip();
        let arena = unit.map_or(self.owner.loader().arena, |unit| &unit.arena);
        let flags = self.flags - MethodFlags::VIRTUAL - MethodFlags::NEW_SLOT - MethodFlags::FINAL;
        let def = arena.alloc(Self {
            token: self.token,
            impl_flags: if body.is_some() { ImplFlags::empty() } else { ImplFlags::INTERNAL_CALL },
            arity: self.arity,
            unit,
            ..Self::blank(self.owner, self.name, flags)
        });
        def.body.get_or_init(|| arena.alloc(body));
        def.signature.get_or_try_init(|| self.signature())?;
        let params = self.owner.loader().cached(&self.params, || read_params(self.owner, Some(self)))?;
        def.params.get_or_init(|| params);
        Ok(def)
    }

    /// Whether it was declared without its body, and has none yet.
    pub fn awaits_body(&self) -> bool {
        self.impl_flags.contains(ImplFlags::FORWARD_REF) && self.body.get().is_none()
    }

    pub fn missing_body(&self) -> LoadError {
        LoadError::new(LoadErrorKind::MissingMethod, format!("'{self}' has no body yet."))
    }

    /// Gives a method the body that it awaits, and says whether it did.
    pub fn define(&self, body: Body) -> bool {
        self.awaits_body() && self.body.set(self.owner.loader().arena.alloc(Some(body))).is_ok()
    }

    pub fn is_static(&self) -> bool {
        self.flags.contains(MethodFlags::STATIC)
    }

    pub fn is_virtual(&self) -> bool {
        self.flags.contains(MethodFlags::VIRTUAL)
    }

    /// Whether it is virtual and not final.
    pub fn is_overridable(&self) -> bool {
        self.is_virtual() && !self.flags.contains(MethodFlags::FINAL)
    }

    pub fn is_abstract(&self) -> bool {
        self.flags.contains(MethodFlags::ABSTRACT)
    }

    pub fn params(&'static self) -> Result<&'static [GenericParam]> {
        if self.arity == 0 {
            return Ok(&[]);
        }
        Ok(self.owner.loader().cached(&self.params, || read_params(self.owner, Some(self)))?)
    }

    /// The method as a member of `owner`; if it is generic, its definition as reflection shows it.
    pub fn on(&'static self, owner: Type) -> Result<Method> {
        self.instantiate(owner, &as_types(self.params()?)?)
    }

    /// The signature as the assembly has it.
    pub fn signature_blob(&self) -> Result<&'static [u8]> {
        Ok(self.owner.assembly.image.signature(self.token)?)
    }

    pub fn signature(&self) -> Result<&'static Signature> {
        let assembly = self.owner.assembly;
        assembly.loader.cached(&self.signature, || {
            let signature = assembly.method_signature(self.signature_blob()?)?;
            if signature.has_this == self.is_static() {
                return Err(LoadError::bad_image(format!(
                    "The signature of '{self}' contradicts its flags."
                )));
            }
            Ok(signature)
        })
    }

    /// The CIL, unless the method is abstract or the runtime supplies it.
    pub fn body(&self) -> Result<Option<&'static Body>> {
        Ok(self.owner.loader().cached(&self.body, || self.read_body())?.as_ref())
    }

    fn read_body(&self) -> Result<Option<Body>> {
        let assembly = self.owner.assembly;
        let Some(raw) = assembly.image.body(self.token)? else {
            return if self.impl_flags.contains(ImplFlags::FORWARD_REF) {
                Err(self.missing_body())
            } else {
                Ok(None)
            };
        };
        let locals = raw.locals.map(|token| assembly.locals(token)).transpose()?.unwrap_or_default();
        let mut body = Body { code: raw.code, locals, clauses: raw.clauses, scope: assembly };
        crate::loader::corrections::apply(self, &mut body)?;
        Ok(Some(body))
    }

    /// Whether it is meant for C to call, so that its address is that of a C function.
    pub fn is_for_unmanaged_callers(&self) -> Result<bool> {
        let (image, marker) = (&self.owner.assembly.image, "UnmanagedCallersOnlyAttribute");
        Ok(self.is_static()
            && !self.token.is_null()
            && image.attribute(self.token, "System.Runtime.InteropServices", marker)?.is_some())
    }
}

impl FieldDef {
    fn read(owner: &'static TypeDef, index: usize, number: u32) -> Result<Self> {
        let row = owner.assembly.image.field(number)?;
        Ok(Self {
            owner,
            token: Token::new(TableId::Field, number),
            index,
            name: row.name,
            flags: row.flags,
            ty: OnceRef::new(),
            layout_ty: OnceRef::new(),
        })
    }

    pub fn is_static(&self) -> bool {
        self.flags.contains(FieldFlags::STATIC)
    }

    /// The signature as the assembly has it.
    pub fn signature_blob(&self) -> Result<&'static [u8]> {
        Ok(self.owner.assembly.image.signature(self.token)?)
    }

    pub fn ty(&self) -> Result<Type> {
        let read = || self.owner.assembly.signature_type(&signature::field(self.signature_blob()?)?);
        self.ty.get_or_try_init(|| read().map(Type::data)).map(Type::from)
    }

    /// The field's type, or `object` for any class. Laying out a field so loads no assembly for its class.
    pub(in crate::loader) fn ty_for_layout(&self) -> Result<Type> {
        use signature::Type as Raw;
        let find = || match signature::field(self.signature_blob()?)?.split_modifiers().1 {
            Raw::Named { is_value_type: false, .. } | Raw::Vector(_) | Raw::Array(..) => {
                Ok(self.owner.loader().basics().object)
            }
            _ => self.ty(),
        };
        self.layout_ty.get_or_try_init(|| find().map(Type::data)).map(Type::from)
    }
}
