//! What an assembly remembers of the tokens that it has resolved.

use crate::loader::assemblies::row_cache::RowCache;
use crate::loader::{FieldDef, Member, MethodDef, TypeData};
use crate::metadata::{Image, TableId};

/// The answers for the tokens that take work to resolve.
pub(in crate::loader) struct TokenCache {
    pub(super) methods: RowCache<MethodDef>,
    pub(super) fields: RowCache<FieldDef>,
    pub(super) type_specs: RowCache<TypeData>,
    pub(super) member_refs: RowCache<Member>,
    pub(super) method_specs: RowCache<Member>,
}

impl TokenCache {
    pub(in crate::loader) fn new(image: &Image<'_>) -> Self {
        Self {
            methods: RowCache::new(image, TableId::MethodDef),
            fields: RowCache::new(image, TableId::Field),
            type_specs: RowCache::new(image, TableId::TypeSpec),
            member_refs: RowCache::new(image, TableId::MemberRef),
            method_specs: RowCache::new(image, TableId::MethodSpec),
        }
    }
}
