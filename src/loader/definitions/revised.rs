//! The definitions that an [edition](crate::loader::editions) brings to a type which is in use, and the binding of its
//! rows.

use std::sync::atomic::Ordering::Relaxed;

use super::params::read_params;
use crate::loader::{Assembly, Body, FieldDef, GenericParam, MethodDef, Result, Scope, TypeDef};
use crate::metadata::flags::TypeFlags;
use crate::metadata::{Token, signature};

impl Assembly {
    pub(in crate::loader) fn bind_method(&self, token: Token, def: &'static MethodDef) -> Result<()> {
        self.tokens.methods.cell(token.rid())?.get_or_init(|| def);
        Ok(())
    }

    pub(in crate::loader) fn bind_field(&self, token: Token, def: &'static FieldDef) -> Result<()> {
        self.tokens.fields.cell(token.rid())?.get_or_init(|| def);
        Ok(())
    }
}

impl TypeDef {
    /// A class with the same name and generic parameters, which has nothing but these static fields of an edition, and
    /// perhaps a static constructor that is declared like this one. That is yet to get its body.
    pub(in crate::loader) fn annex(
        &'static self,
        edition: &'static Assembly,
        fields: &[Token],
        constructor: Option<Token>,
    ) -> Result<&'static Self> {
        let loader = self.loader();
        // The class of the global functions has no row in any table that describes a class further.
        let mut annex = Self::read(edition, 1)?;
        (annex.namespace, annex.name, annex.arity) = (self.namespace, self.name, self.arity);
        annex.flags |= TypeFlags::BEFORE_FIELD_INIT;
        let annex = loader.arena.alloc(annex);
        let read = |(index, token): (usize, &Token)| FieldDef::read(annex, index, token.rid());
        loader.cached(&annex.fields, || fields.iter().enumerate().map(read).collect())?;
        let declare = |token: Token| {
            let row = edition.image.method_def(token.rid())?;
            let def = MethodDef { is_added: true, ..MethodDef::blank(annex, row.name, row.flags) };
            loader.cached(&def.signature, || edition.method_signature(row.signature))?;
            Ok(def)
        };
        loader.cached(&annex.methods, || constructor.into_iter().map(declare).collect())?;
        annex.params.get_or_try_init(|| loader.cached(&self.params, || read_params(self, None)))?;
        annex.is_valid.store(true, Relaxed);
        Ok(annex)
    }
}

impl MethodDef {
    /// A method of an edition as one of `owner`, whose own assembly has no row for it. It is yet to get its body.
    pub(in crate::loader) fn added(
        owner: &'static TypeDef,
        edition: &'static Assembly,
        token: Token,
    ) -> Result<&'static Self> {
        let (loader, image) = (owner.loader(), &edition.image);
        let row = image.method_def(token.rid())?;
        let def = loader.arena.alloc(Self {
            impl_flags: row.impl_flags,
            arity: signature::arity(row.signature)?,
            is_added: true,
            ..Self::blank(owner, loader.arena.str(row.name), row.flags)
        });
        loader.cached(&def.signature, || def.checked(edition.method_signature(row.signature)?))?;
        let mut params = Vec::new();
        for (index, row) in image.generic_params(token)?.enumerate() {
            let row = row?;
            let constraints = image.constraints_of(row.token)?.map(|token| edition.ty(token?));
            let name = loader.arena.str(row.name);
            params.push(GenericParam::of_added(
                def,
                index,
                name,
                row.flags,
                constraints.collect::<Result<_>>()?,
            ));
        }
        loader.cached(&def.params, || Ok(params))?;
        Ok(def)
    }

    pub(in crate::loader) fn give_body(&self, body: Body) {
        self.body.get_or_init(|| self.arena().alloc(Some(body)));
    }
}
