//! Resolves an assembly's tokens and signatures.
//!
//! A token's meaning does not depend on the instantiation that uses it: generic parameters stay in the answer
//! as positions, for the caller to substitute. So each token is resolved once.

use once_cell::race::OnceRef;

use super::matching::Spelling;
use super::scope::wrong_token;
use crate::loader::{
    ArrayMethod, Assembly, Convention, Field, FieldDef, Generics, LoadError, LoadErrorKind, Local, Member,
    MethodDef, Primitive, Result, Scope, Signature, Storage, Type, TypeData, TypeDef, TypeKind, Types,
};
use crate::metadata::signature::{self, Type as Raw};
use crate::metadata::{TableId, Token};

/// What the tokens of a signature mean, if they are not its assembly's.
type Named<'a> = Option<&'a dyn Fn(Token) -> Result<Type>>;

/// What the generic parameters of `owner`, which `class` is or extends, stand for inside `class`, if not themselves.
fn inherited_generics(class: Type, owner: &TypeDef) -> Result<Option<Generics<'static>>> {
    match class.def() {
        Some(heir) if heir != owner && owner.arity > 0 => {
            Ok(heir.as_seen_inside()?.as_instance_of(owner)?.map(Type::generics))
        }
        _ => Ok(None),
    }
}

/// Whether `method`, which `class` has or inherits, has the types of `wanted` in the type parameters of `class`.
fn has_types(method: &MethodDef, class: Type, wanted: &Signature) -> Result<bool> {
    Ok(match inherited_generics(class, method.owner)? {
        Some(generics) => wanted.matches(&method.signature()?.substitute(generics)?),
        None => wanted.matches(method.signature()?),
    })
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
            // An edition may soon be freed, so it puts nothing into the runtime's arena.
            Some(TableId::MemberRef) if self.original.is_some() => self.member_ref(row),
            Some(TableId::MethodSpec) if self.original.is_some() => self.method_spec(row),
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
        if let Some(bound) = self.tokens.methods.cell(row).ok().and_then(OnceRef::get) {
            return Ok(bound);
        }
        let orphan = || LoadError::bad_image(format!("Method {row} of '{}' is in no type.", self.name.name));
        let owner = self.image.owner_of_method(row)?.ok_or_else(orphan)?;
        let methods = self.type_def(owner)?.methods()?;
        methods
            .first()
            .and_then(|first| methods.get(row.wrapping_sub(first.token.rid()) as usize))
            .ok_or_else(orphan)
    }

    pub(in crate::loader) fn field_def(&'static self, row: u32) -> Result<&'static FieldDef> {
        if let Some(bound) = self.tokens.fields.cell(row).ok().and_then(OnceRef::get) {
            return Ok(bound);
        }
        let orphan = || LoadError::bad_image(format!("Field {row} of '{}' is in no type.", self.name.name));
        let owner = self.type_def(self.image.owner_of_field(row)?.ok_or_else(orphan)?)?;
        let fields = owner.fields()?;
        let def = fields.first().and_then(|first| fields.get(row.wrapping_sub(first.token.rid()) as usize));
        def.ok_or_else(orphan)
    }

    fn type_spec(&'static self, row: u32) -> Result<&'static TypeData> {
        let blob = self.image.signature(Token::new(TableId::TypeSpec, row))?;
        let ty = match signature::type_spec(blob)? {
            // Only here can a generic type stand without its arguments.
            Raw::Named { token, args, .. } if args.is_empty() => self.definition(token)?.as_type(),
            other => self.signature_type(&other),
        };
        ty.map(Type::data)
    }

    fn method_spec(&'static self, row: u32) -> Result<Member> {
        let row = self.image.method_spec(row)?;
        let generic = self.method(row.generic)?;
        let args = self.signature_types(&signature::arguments(row.arguments)?, None)?;
        generic.def.instantiate(generic.owner, &args).map(Member::Method)
    }

    fn member_ref(&'static self, number: u32) -> Result<Member> {
        let row = self.image.member_ref(number)?;
        let (name, blob) = (row.name, row.signature);
        let parent = match row.parent.table() {
            Some(TableId::MethodDef) => self.method(row.parent)?.owner,
            Some(TableId::ModuleRef) => self.type_def(1)?.as_type()?,
            _ => self.ty(row.parent)?,
        };
        if let Some(bound) = self.bound_member(number, parent)? {
            return Ok(bound);
        } else if signature::is_field(blob) {
            return self.field_ref(parent, name, blob);
        }
        let (arity, wanted) = (signature::arity(blob)?, self.method_signature(blob)?);
        if parent.array_element().is_some()
            && let Some(method) = ArrayMethod::named(name, wanted.params.len())
        {
            return Ok(Member::ArrayMethod(parent, method));
        }
        let is_alike = |def: &MethodDef| {
            (row.parent.table() != Some(TableId::MethodDef)
                || self.method_def(row.parent.rid()).is_ok_and(|own| own == def))
                && def.arity == arity
                && has_types(def, parent, &wanted).unwrap_or(false)
        };
        let is_same = |def: &MethodDef| {
            is_alike(def)
                && (def.is_added
                    || def
                        .signature_blob()
                        .is_ok_and(|own| self.qualifies_like(blob, parent, def.owner, own).unwrap_or(false)))
        };
        // The class library stands in for others, whose compilers may have qualified its members differently.
        let found = match parent.find_method(name, is_same)? {
            None => parent.find_method(name, |def| def.owner.assembly.is_library && is_alike(def))?,
            same => same,
        };
        match found {
            Some(method) if wanted.convention == Convention::Managed => Ok(Member::Method(method)),
            Some(method) => Ok(Member::VarArgCall(method, self.loader.arena.alloc(wanted))),
            None => Err(self.missing_member(
                LoadErrorKind::MissingMethod,
                parent,
                format!("Method not found: '{} {parent}.{name}{wanted}'.", wanted.ret),
            )),
        }
    }

    /// Whether a reference to a member of `class` has the qualifiers of a member that `owner` defines.
    fn qualifies_like(
        &'static self,
        reference: &'static [u8],
        class: Type,
        owner: &TypeDef,
        defined: &'static [u8],
    ) -> Result<bool> {
        let Some(heir) = class.def() else { return Ok(true) };
        if !signature::may_be_qualified(reference) && !signature::may_be_qualified(defined) {
            return Ok(true);
        }
        let inside = heir.as_seen_inside()?.generics();
        let generics = inherited_generics(class, owner)?.unwrap_or(inside);
        let reference = Spelling { assembly: self, blob: reference, generics: inside };
        reference.is_qualified_like(Spelling { assembly: owner.assembly, blob: defined, generics })
    }

    fn field_ref(&'static self, parent: Type, name: &str, blob: &'static [u8]) -> Result<Member> {
        let ty = self.signature_type(&signature::field(blob)?)?;
        for owner in parent.lineage()? {
            for field @ Field { def, .. } in owner.own_fields()?.filter(|field| field.def.name == name) {
                if def.ty().is_ok_and(|own| own == ty)
                    && (def.owner.assembly.is_library
                        || self.qualifies_like(blob, field.owner, def.owner, def.signature_blob()?)?)
                {
                    return Ok(Member::Field(field));
                }
            }
        }
        let message = format!("Field not found: '{ty} {parent}.{name}'.");
        Err(self.missing_member(LoadErrorKind::MissingField, parent, message))
    }

    fn missing_member(&self, kind: LoadErrorKind, parent: Type, message: String) -> LoadError {
        let in_core = parent.def().is_none_or(|def| def.assembly.is_core);
        LoadError::new(kind, message + if in_core { self.loader.library.advice } else { "" })
    }

    fn stand_alone(&self, token: Token) -> Result<&'static [u8]> {
        let rows = 1..=self.image.row_count(TableId::StandAloneSig);
        if token.table() != Some(TableId::StandAloneSig) || !rows.contains(&token.rid()) {
            return Err(wrong_token(token, "a signature"));
        }
        Ok(self.image.signature(token)?)
    }

    pub fn locals(&'static self, token: Token) -> Result<Vec<Local>> {
        let local = |ty: &Raw| Ok(Local { ty: self.signature_type(ty)?, pinned: ty.is_pinned() });
        signature::locals(self.stand_alone(token)?)?.iter().map(local).collect()
    }

    pub(in crate::loader) fn method_signature(&'static self, blob: &[u8]) -> Result<Signature> {
        self.load_signature(&signature::method(blob)?)
    }

    pub fn load_signature(&'static self, raw: &signature::Method) -> Result<Signature> {
        self.load_signature_with(raw, None)
    }

    pub fn load_signature_with(
        &'static self,
        raw: &signature::Method,
        named: Named<'_>,
    ) -> Result<Signature> {
        let params = self.signature_types(&raw.params, named)?;
        if params.iter().any(|param| param.storage == Storage::Void) {
            return Err(LoadError::bad_image("A signature has a parameter of type void."));
        }
        let convention = if raw.is_var_arg() {
            Convention::VarArg { fixed: raw.fixed }
        } else if raw.is_unmanaged() {
            Convention::Unmanaged
        } else {
            Convention::Managed
        };
        Ok(Signature {
            convention,
            has_this: raw.has_implicit_this(),
            ret: self.signature_type_with(&raw.ret, named)?,
            params,
        })
    }

    fn signature_types(&'static self, types: &[Raw], named: Named<'_>) -> Result<Types> {
        types.iter().map(|ty| self.signature_type_with(ty, named)).collect()
    }

    /// [Qualifiers](super::matching) are dropped, and a function pointer is a native integer.
    pub fn signature_type(&'static self, ty: &Raw) -> Result<Type> {
        self.signature_type_with(ty, None)
    }

    pub fn signature_type_with(&'static self, ty: &Raw, named: Named<'_>) -> Result<Type> {
        let (loader, basics) = (self.loader, self.loader.basics());
        match ty {
            Raw::Void => Ok(basics.void),
            Raw::String => Ok(basics.string),
            Raw::Object => Ok(basics.object),
            Raw::TypedReference => Ok(basics.typed_reference),
            Raw::Primitive(code) => Primitive::from_element_type(*code)
                .map(|primitive| basics.primitive(primitive))
                .ok_or_else(|| LoadError::bad_image("A signature has an unknown primitive type.")),
            Raw::Function(_) => Ok(basics.primitive(Primitive::I)),
            Raw::Named { token, args, .. } if let Some(named) = named => match named(*token)? {
                ty if args.is_empty() => Ok(ty),
                ty => {
                    let def = ty.def().ok_or_else(|| ty.unloadable("it takes no type arguments"))?;
                    def.instantiate(&self.signature_types(args, Some(named))?)
                }
            },
            Raw::Named { token, args, .. } => match self.definition(*token)? {
                def if def.arity == 0 && args.is_empty() => def.as_type(),
                def => def.instantiate(&self.signature_types(args, named)?),
            },
            Raw::Var(index) => loader.intern(TypeKind::Var(*index)),
            Raw::MethodVar(index) => loader.intern(TypeKind::MethodVar(*index)),
            Raw::Vector(element) => self.signature_type_with(element, named)?.vector(),
            Raw::Array(element, shape) => {
                loader.intern(TypeKind::Array(self.signature_type_with(element, named)?, shape.rank))
            }
            Raw::Pointer(target) => {
                loader.intern(TypeKind::Pointer(self.signature_type_with(target, named)?))
            }
            Raw::ByRef(target) => self.signature_type_with(target, named)?.by_ref(),
            Raw::Modified(_, inner) | Raw::Pinned(inner) => self.signature_type_with(inner, named),
        }
    }
}
