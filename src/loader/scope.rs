//! What tokens and signatures mean.
//!
//! A token's meaning does not depend on the instantiation that uses it: generic parameters stay in the answer
//! as positions, for the caller to substitute. So each token is resolved once.

use super::assembly::RowCache;
use super::{
    Assembly, Convention, Field, FieldDef, LoadError, LoadErrorKind, Local, Method, MethodDef, Primitive,
    Result, Signature, Storage, Type, TypeData, TypeKind, Types,
};
use crate::metadata::signature::{
    self as raw, CallConv, FieldSig, LocalVarSig, MethodSig, MethodSpecSig, TypeSpecSig,
};
use crate::metadata::{Image, Rid, SIGNATURE_LIMITS, TableId, Token};

/// The methods that every array type has without metadata (ECMA-335 II.14.2).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ArrayMethod {
    /// With its number of parameters.
    New(usize),
    Get,
    Set,
    Address,
}

impl ArrayMethod {
    pub fn named(name: &str, params: usize) -> Option<Self> {
        match name {
            ".ctor" => Some(ArrayMethod::New(params)),
            "Get" => Some(ArrayMethod::Get),
            "Set" => Some(ArrayMethod::Set),
            "Address" => Some(ArrayMethod::Address),
            _ => None,
        }
    }
}

/// What a token names.
#[derive(Clone, Copy)]
pub enum Member {
    Type(Type),
    Method(Method),
    /// A method, with the signature of one vararg call site.
    VarArgCall(Method, &'static Signature),
    ArrayMethod(Type, ArrayMethod),
    Field(Field),
}

/// The meaning of the tokens in a method body.
pub trait Scope: Send + Sync {
    fn member(&'static self, token: Token) -> Result<Member>;
    /// The operand of `ldstr`.
    fn string(&'static self, token: Token) -> Result<Vec<u16>>;
    /// The operand of `calli`.
    fn signature(&'static self, token: Token) -> Result<Signature>;

    fn ty(&'static self, token: Token) -> Result<Type> {
        match self.member(token)? {
            Member::Type(ty) => Ok(ty),
            _ => Err(wrong_token(token, "a type")),
        }
    }

    fn method(&'static self, token: Token) -> Result<Method> {
        match self.member(token)? {
            Member::Method(method) | Member::VarArgCall(method, _) => Ok(method),
            _ => Err(wrong_token(token, "a method")),
        }
    }

    fn field(&'static self, token: Token) -> Result<Field> {
        match self.member(token)? {
            Member::Field(field) => Ok(field),
            _ => Err(wrong_token(token, "a field")),
        }
    }
}

/// Whether `method`, which `class` has or inherits, has the signature `wanted` in the type parameters of `class`.
fn has_signature(method: &MethodDef, class: Type, wanted: &Signature) -> Result<bool> {
    let signature = method.signature()?;
    if let Some(heir) = class.def().filter(|&heir| heir != method.owner && method.owner.arity > 0)
        && let Some(ancestor) = heir.as_seen_inside()?.as_instance_of(method.owner)?
    {
        return Ok(wanted.matches(&signature.substitute(ancestor.generics())?));
    }
    Ok(wanted.matches(signature))
}

fn wrong_token(token: Token, wanted: &str) -> LoadError {
    LoadError::invalid_program(format!("token {token} does not name {wanted}"))
}

/// The answers for the tokens that take work to resolve.
pub(super) struct TokenCache {
    methods: RowCache<MethodDef>,
    fields: RowCache<FieldDef>,
    type_specs: RowCache<TypeData>,
    member_refs: RowCache<Member>,
    method_specs: RowCache<Member>,
}

impl TokenCache {
    pub(super) fn new(image: &Image<'_>) -> Self {
        Self {
            methods: RowCache::new(image, TableId::MethodDef),
            fields: RowCache::new(image, TableId::Field),
            type_specs: RowCache::new(image, TableId::TypeSpec),
            member_refs: RowCache::new(image, TableId::MemberRef),
            method_specs: RowCache::new(image, TableId::MethodSpec),
        }
    }
}

impl Scope for Assembly {
    fn member(&'static self, token: Token) -> Result<Member> {
        let (row, cache) = (token.rid(), &self.tokens);
        match token.table().filter(|&table| (1..=self.image.row_count(table)).contains(&row)) {
            Some(TableId::TypeDef | TableId::TypeRef) => Ok(Member::Type(self.definition(token)?.as_type()?)),
            Some(TableId::TypeSpec) => {
                Ok(Member::Type(cache.type_specs.cell(row)?.get_or_try_init(|| self.type_spec(row))?.into()))
            }
            Some(TableId::MethodDef) => {
                let def = cache.methods.cell(row)?.get_or_try_init(|| self.method_def(row))?;
                Ok(Member::Method(def.on(def.owner.as_seen_inside()?)?))
            }
            Some(TableId::Field) => {
                let def = cache.fields.cell(row)?.get_or_try_init(|| self.field_def(row))?;
                Ok(Member::Field(Field { owner: def.owner.as_seen_inside()?, def }))
            }
            Some(TableId::MemberRef) => {
                self.loader.cached(cache.member_refs.cell(row)?, || self.member_ref(row)).copied()
            }
            Some(TableId::MethodSpec) => {
                self.loader.cached(cache.method_specs.cell(row)?, || self.method_spec(row)).copied()
            }
            _ => Err(wrong_token(token, "a type or member")),
        }
    }

    fn string(&'static self, token: Token) -> Result<Vec<u16>> {
        self.image.user_string(token).map_err(|_| wrong_token(token, "a string"))
    }

    fn signature(&'static self, token: Token) -> Result<Signature> {
        self.method_signature(self.stand_alone(token)?)
    }
}

impl Assembly {
    /// The method in a row of the method table.
    pub fn method_def(&'static self, row: u32) -> Result<&'static MethodDef> {
        let orphan = || LoadError::bad_image(format!("Method {row} of '{}' is in no type.", self.name.name));
        let owner = self.image.tables().type_of_method(Rid::new(row))?.ok_or_else(orphan)?;
        let methods = self.type_def(owner.get())?.methods()?;
        methods
            .first()
            .and_then(|first| methods.get(row.wrapping_sub(first.token.rid()) as usize))
            .ok_or_else(orphan)
    }

    fn field_def(&'static self, row: u32) -> Result<&'static FieldDef> {
        let orphan = || LoadError::bad_image(format!("Field {row} of '{}' is in no type.", self.name.name));
        let owner =
            self.type_def(self.image.tables().type_of_field(Rid::new(row))?.ok_or_else(orphan)?.get())?;
        let fields = owner.fields()?;
        let def = fields.first().and_then(|first| fields.get(row.wrapping_sub(first.token.rid()) as usize));
        def.ok_or_else(orphan)
    }

    fn type_spec(&'static self, row: u32) -> Result<&'static TypeData> {
        let blob = self.image.blob(self.image.tables().type_spec(row)?.signature)?;
        let ty = match TypeSpecSig::parse_with(blob, SIGNATURE_LIMITS)?.type_ {
            // Only here can a generic type stand without its arguments.
            raw::Type::Class(token) | raw::Type::ValueType(token) => self.definition(token)?.as_type(),
            other => self.signature_type(&other),
        };
        ty.map(Type::data)
    }

    fn method_spec(&'static self, row: u32) -> Result<Member> {
        let row = self.image.tables().method_spec(row)?;
        let generic = self.method(row.method)?;
        let args = self.signature_types(
            &MethodSpecSig::parse_with(self.image.blob(row.instantiation)?, SIGNATURE_LIMITS)?.args,
        )?;
        generic.def.instantiate(generic.owner, &args).map(Member::Method)
    }

    fn member_ref(&'static self, row: u32) -> Result<Member> {
        const FIELD: u8 = 0x06;
        let row = self.image.tables().member_ref(row)?;
        let (name, blob) = (self.image.string(row.name)?, self.image.blob(row.signature)?);
        let parent = match row.class.table() {
            Some(TableId::MethodDef) => self.method(row.class)?.owner,
            Some(TableId::ModuleRef) => self.type_def(1)?.as_type()?,
            _ => self.ty(row.class)?,
        };
        if blob.first() == Some(&FIELD) {
            return self.field_ref(
                parent,
                name,
                self.signature_type(&FieldSig::parse_with(blob, SIGNATURE_LIMITS)?.type_)?,
            );
        }
        let arity =
            MethodSig::parse_with(blob, SIGNATURE_LIMITS)?.calling_convention.generic_param_count() as usize;
        let wanted = self.method_signature(blob)?;
        if parent.array_element().is_some()
            && let Some(method) = ArrayMethod::named(name, wanted.params.len())
        {
            return Ok(Member::ArrayMethod(parent, method));
        }
        if let Some(added) = self.added_method(parent, name, arity, &wanted)? {
            return Ok(Member::Method(added));
        }
        let accept =
            |def: &MethodDef| def.arity == arity && has_signature(def, parent, &wanted).unwrap_or(false);
        match parent.find_method(name, accept)? {
            Some(method) if wanted.convention == Convention::Managed => Ok(Member::Method(method)),
            Some(method) => Ok(Member::VarArgCall(method, self.loader.arena.alloc(wanted))),
            None => Err(self.missing_member(
                LoadErrorKind::MissingMethod,
                parent,
                format!("Method not found: '{} {parent}.{name}{wanted}'.", wanted.ret),
            )),
        }
    }

    fn field_ref(&'static self, parent: Type, name: &str, ty: Type) -> Result<Member> {
        for owner in parent.lineage()? {
            let fields = owner.def().map(|def| def.fields()).transpose()?.unwrap_or_default();
            if let Some(def) =
                fields.iter().find(|def| def.name == name && def.ty().is_ok_and(|own| own == ty))
            {
                return Ok(Member::Field(Field { owner, def }));
            }
        }
        let message = format!("Field not found: '{ty} {parent}.{name}'.");
        Err(self.missing_member(LoadErrorKind::MissingField, parent, message))
    }

    fn missing_member(&self, kind: LoadErrorKind, parent: Type, message: String) -> LoadError {
        let in_core = parent.def().is_none_or(|def| def.assembly.is_core);
        LoadError::new(kind, message + if in_core { self.loader.missing_from_library() } else { "" })
    }

    fn stand_alone(&self, token: Token) -> Result<&'static [u8]> {
        let row = self.image.tables().stand_alone_sig(token.rid()).ok();
        let row = row.filter(|_| token.table() == Some(TableId::StandAloneSig));
        Ok(self.image.blob(row.ok_or_else(|| wrong_token(token, "a signature"))?.signature)?)
    }

    pub(super) fn locals(&'static self, token: Token) -> Result<Vec<Local>> {
        let local = |local: &raw::LocalVar<'_>| {
            let ty = self.signature_type(&local.type_)?;
            Ok(Local { ty: if local.by_ref { ty.by_ref()? } else { ty }, pinned: local.pinned })
        };
        LocalVarSig::parse_with(self.stand_alone(token)?, SIGNATURE_LIMITS)?
            .locals
            .iter()
            .map(local)
            .collect()
    }

    pub(super) fn method_signature(&'static self, blob: &[u8]) -> Result<Signature> {
        let raw = MethodSig::parse_with(blob, SIGNATURE_LIMITS)?;
        let param = |param: &raw::Param<'_>| {
            let ty = self.signature_type(&param.type_)?;
            if param.by_ref { ty.by_ref() } else { Ok(ty) }
        };
        let params = raw.params.iter().chain(&raw.vararg_params).map(param).collect::<Result<Types>>()?;
        if params.iter().any(|param| param.storage == Storage::Void) {
            return Err(LoadError::bad_image("A signature has a parameter of type void."));
        }
        let convention = match raw.calling_convention {
            CallConv::VarArg => Convention::VarArg { fixed: raw.params.len() },
            other if other.is_unmanaged() => Convention::Unmanaged,
            _ => Convention::Managed,
        };
        Ok(Signature {
            convention,
            has_this: raw.has_this && !raw.explicit_this,
            ret: param(&raw.return_type)?,
            params,
        })
    }

    fn signature_types(&'static self, types: &[raw::Type<'_>]) -> Result<Types> {
        types.iter().map(|ty| self.signature_type(ty)).collect()
    }

    /// Custom modifiers are dropped, and a function pointer is a native integer.
    pub fn signature_type(&'static self, ty: &raw::Type<'_>) -> Result<Type> {
        use raw::Type as Raw;
        let (loader, basics) = (self.loader, self.loader.basics());
        match ty {
            Raw::Void => Ok(basics.void),
            Raw::String => Ok(basics.string),
            Raw::Object => Ok(basics.object),
            Raw::TypedByRef => Ok(basics.typed_reference),
            Raw::Class(token) | Raw::ValueType(token) => match self.definition(*token)? {
                def if def.arity == 0 => def.as_type(),
                def => def.instantiate(&[]),
            },
            Raw::GenericInst { def, args, .. } => {
                self.definition(*def)?.instantiate(&self.signature_types(args)?)
            }
            Raw::Var(index) => loader.intern(TypeKind::Var(*index)),
            Raw::MVar(index) => loader.intern(TypeKind::MethodVar(*index)),
            Raw::SzArray(_, element) => self.signature_type(element)?.vector(),
            Raw::Array(element, shape) => {
                loader.intern(TypeKind::Array(self.signature_type(element)?, shape.rank))
            }
            Raw::Ptr(_, target) => loader.intern(TypeKind::Pointer(self.signature_type(target)?)),
            Raw::ByRef(target) => self.signature_type(target)?.by_ref(),
            Raw::Modified(_, inner) | Raw::Pinned(inner) => self.signature_type(inner),
            other => primitive(other)
                .map(|primitive| basics.primitive(primitive))
                .ok_or_else(|| LoadError::bad_image("A signature has a type that cannot stand there.")),
        }
    }
}

fn primitive(ty: &raw::Type<'_>) -> Option<Primitive> {
    use raw::Type as Raw;
    Some(match ty {
        Raw::Boolean => Primitive::Bool,
        Raw::Char => Primitive::Char,
        Raw::I1 => Primitive::I1,
        Raw::U1 => Primitive::U1,
        Raw::I2 => Primitive::I2,
        Raw::U2 => Primitive::U2,
        Raw::I4 => Primitive::I4,
        Raw::U4 => Primitive::U4,
        Raw::I8 => Primitive::I8,
        Raw::U8 => Primitive::U8,
        Raw::R4 => Primitive::R4,
        Raw::R8 => Primitive::R8,
        Raw::IntPtr | Raw::FnPtr(_) => Primitive::I,
        Raw::UIntPtr => Primitive::U,
        _ => return None,
    })
}
