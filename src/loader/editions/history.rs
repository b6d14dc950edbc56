//! The builds of one assembly, and the step from one to the next. Nothing finds or runs a part of a build before its
//! [`Revision`] has been committed.

use std::sync::Arc;

use hashbrown::HashMap;

use super::comparison::{Comparison, Records, Running, refusal};
use super::pairing::{Pair, update};
use super::{bodies, initializers};
use crate::abi::Arena;
use crate::loader::{Assembly, Body, FieldDef, MethodDef, Notice, Result, TypeDef, Unit};
use crate::metadata::pdb::Pdb;
use crate::metadata::{Bytes, Token};

pub struct History {
    assembly: &'static Assembly,
    records: Records,
}

/// A build that has been compared with the earlier ones, and bound to their definitions.
pub struct Revision {
    edition: &'static Assembly,
    /// What the edition is in, until something that lasts needs it.
    memory: Option<Arena>,
    comparison: Comparison,
    /// For each of the comparison's pairs.
    types: Vec<&'static TypeDef>,
    methods: Vec<Running>,
    fields: Vec<&'static FieldDef>,
    /// Each with the class that it holds fields for.
    annexes: Vec<(&'static TypeDef, &'static TypeDef)>,
}

impl History {
    pub fn new(assembly: &'static Assembly) -> Result<Self> {
        let mut history = Self { assembly, records: Records::default() };
        let mut first = Revision::new(assembly, None, history.records.compare(&assembly.image)?);
        first.read_definitions(&history.records)?;
        history.record(&mut first);
        Ok(history)
    }

    /// The error says why the build cannot follow the last.
    pub fn revise(&self, bytes: Bytes) -> Result<Revision> {
        // SAFETY: a revision keeps this for good before it lets anything that outlasts it refer to the edition.
        let memory = unsafe { Arena::new() };
        let edition = memory.alloc(self.assembly.new_edition(memory.alloc(bytes))?);
        if edition.name.name != self.assembly.name.name {
            return Err(refusal(format!("the new build is of another assembly, '{}'.", edition.name.name)));
        }
        let mut revision = Revision::new(edition, Some(memory), self.records.compare(&edition.image)?);
        revision.bind(&self.records)?;
        revision.read_definitions(&self.records)?;
        Ok(revision)
    }

    /// Makes a revision the last build. Each of its changed methods has been given its body.
    pub fn commit(&mut self, mut revision: Revision, pdb: Option<&Pdb>) {
        let Revision { edition, comparison, methods, .. } = &revision;
        let symbols = comparison.methods.iter().zip(methods).map(|(pair, method)| {
            (method.body, pdb.and_then(|pdb| pdb.method(&edition.image, pair.sketch.token)).map(Arc::new))
        });
        self.assembly.replace_symbols(symbols.collect());

        let mut tables = self.assembly.loader.additions.0.write();
        tables.types.insert(self.assembly, revision.types.iter().skip(1).copied().collect());
        for def in added(&comparison.types, &revision.types) {
            if let Some(outer) =
                def.enclosing().unwrap_or_default().filter(|outer| outer.assembly != *edition)
            {
                tables.nested.entry(outer).or_default().push(def);
            }
        }
        for &(annex, class) in &revision.annexes {
            tables.annexes.entry(class).or_default().push(annex);
        }
        for of_class in methods.chunk_by(|a, b| a.def.owner == b.def.owner) {
            tables.methods.insert(of_class[0].def.owner, of_class.iter().map(|method| method.def).collect());
        }
        drop(tables);
        self.record(&mut revision);
    }

    fn record(&mut self, revision: &mut Revision) {
        let (records, Revision { comparison, types, methods, fields, .. }) = (&mut self.records, revision);
        let types = types.drain(..).zip(comparison.shapes.drain(..)).collect();
        let fields = fields.drain(..).zip(comparison.storages.drain(..)).collect();
        update(&mut records.types, &comparison.types, types, records.builds);
        update(&mut records.methods, &comparison.methods, std::mem::take(methods), records.builds);
        update(&mut records.fields, &comparison.fields, fields, records.builds);
        records.builds += 1;
    }
}

fn added<T: Copy>(pairs: &[Pair], values: &[T]) -> impl Iterator<Item = T> {
    pairs.iter().zip(values).filter(|(pair, _)| pair.old.is_none()).map(|(_, &value)| value)
}

impl Revision {
    fn new(edition: &'static Assembly, memory: Option<Arena>, comparison: Comparison) -> Self {
        let (types, methods, fields, annexes) = Default::default();
        Self { edition, memory, comparison, types, methods, fields, annexes }
    }

    fn keep_edition(&mut self) {
        if let Some(memory) = self.memory.take() {
            self.edition.loader.arena.alloc(memory);
        }
    }

    /// Gives each row the definition that it stands for, unless it is part of a new type.
    fn bind(&mut self, records: &Records) -> Result<()> {
        if self.comparison.types.iter().chain(&self.comparison.fields).any(|pair| pair.old.is_none()) {
            self.keep_edition();
        }
        let (edition, Comparison { types, methods, fields, .. }) = (self.edition, &self.comparison);
        for (pair, old) in types.iter().filter_map(|pair| Some((pair, pair.old?))) {
            edition.bind_type(pair.sketch.token, records.types[old].value.0)?;
        }
        let mut gained = HashMap::<_, Vec<Token>>::new();
        for &Pair { sketch, old } in fields {
            if let Some(old) = old {
                edition.bind_field(sketch.token, records.fields[old].value.0)?;
            } else if let Some(class) = records.owner(&edition.image, types, sketch.token)? {
                gained.entry(class).or_default().push(sketch.token);
            }
        }
        let mut new_methods = Vec::new();
        for (class, tokens) in gained {
            let row = edition.image.parent_of(tokens[0])?;
            let has_values =
                initializers::of(&edition.image, row)?.iter().any(|it| tokens.contains(&it.field));
            let constructor = initializers::static_constructor(&edition.image, row)?.filter(|_| has_values);
            let annex = class.annex(edition, &tokens, constructor)?;
            new_methods.extend(annex.static_constructor()?.zip(constructor));
            annex.fields()?.iter().try_for_each(|field| edition.bind_field(field.token, field))?;
            self.annexes.push((annex, class));
        }
        for &Pair { sketch, old } in methods {
            if let Some(old) = old {
                edition.bind_method(sketch.token, records.methods[old].value.def)?;
            } else if let Some(class) = records.owner(&edition.image, types, sketch.token)? {
                let def = MethodDef::added(class, edition, sketch.token)?;
                edition.bind_method(sketch.token, def)?;
                new_methods.push((def, sketch.token));
            }
        }
        for (def, token) in new_methods {
            def.give_body(self.copy_body(def, token, edition.loader.arena)?);
        }
        Ok(())
    }

    fn read_definitions(&mut self, records: &Records) -> Result<()> {
        let Self { edition, comparison, .. } = self;
        for pair in &comparison.types {
            self.types.push(edition.type_def(pair.sketch.token.rid())?);
        }
        for pair in &comparison.fields {
            self.fields.push(edition.field_def(pair.sketch.token.rid())?);
        }
        for (pair, &print) in comparison.methods.iter().zip(&comparison.bodies) {
            let def = edition.method_def(pair.sketch.token.rid())?;
            self.methods
                .push(pair.old.map_or(Running { def, body: def, print }, |old| records.methods[old].value));
        }
        Ok(())
    }

    fn copy_body(&mut self, def: &MethodDef, token: Token, arena: &Arena) -> Result<Body> {
        let copied = bodies::copy(self.edition, token, arena);
        let (mut body, needs_edition) =
            copied.map_err(|error| refusal(format!("'{def}' cannot be loaded. {error}")))?;
        if needs_edition {
            self.keep_edition();
        }
        if def.name == ".cctor" {
            let (image, mut foreign) = (&self.edition.image, Vec::new());
            for initializer in initializers::of(image, image.parent_of(token)?)? {
                if self.edition.field_def(initializer.field.rid())?.owner != def.owner {
                    foreign.push(initializer);
                }
            }
            initializers::remove(&mut body, &foreign, arena);
        }
        Ok(body)
    }

    /// The positions of the methods whose bodies have changed.
    pub fn changes(&self) -> Vec<usize> {
        (0..self.methods.len()).filter(|&at| self.methods[at].print != self.comparison.bodies[at]).collect()
    }

    /// Puts the new body of the method at a position into a unit. Returns the method, and the definition with that body.
    pub fn change(
        &mut self,
        at: usize,
        unit: &'static Unit,
    ) -> Result<(&'static MethodDef, &'static MethodDef)> {
        let (def, token) = (self.methods[at].def, self.comparison.methods[at].sketch.token);
        let flags = self.edition.image.method_def(token.rid())?.impl_flags;
        let body = def.alternative_with(Some(self.copy_body(def, token, &unit.arena)?), flags, Some(unit))?;
        self.methods[at] = Running { def, body, print: self.comparison.bodies[at] };
        Ok((def, body))
    }

    /// The numbers of new types and of new methods.
    pub fn additions(&self) -> (usize, usize) {
        (
            added(&self.comparison.types, &self.types).count(),
            added(&self.comparison.methods, &self.methods).count(),
        )
    }
}

impl Drop for Revision {
    fn drop(&mut self) {
        if self.edition.original.is_some() {
            self.edition
                .loader
                .notices
                .take(|it| matches!(it, Notice::Missing(user, _) if user == self.edition));
        }
    }
}
