//! Finding what an assembly lacks, and what is invalid in it, without running it.

use hashbrown::HashSet;

use super::methods::sample_instantiation;
use crate::api::{Assembly, Error, Result};
use crate::icalls::Bindings;
use crate::jit;
use crate::loader::{self, LoadErrorKind, Member, MethodDef, Scope};
use crate::metadata::flags::ImplFlags;
use crate::metadata::{TableId, Token};
use crate::vm::{Natives, Thread, Vm};

impl Assembly {
    /// An error for each type, member and internal call that the assembly refers to or declares, and that this
    /// runtime lacks, and for each invalid type that it defines. No managed code runs.
    ///
    /// The assemblies that it refers to are not checked in turn, and native libraries are not looked for. An
    /// internal call is listed even if the host has bound it.
    pub fn check(&self) -> Result<Vec<Error>> {
        self.link.enter(|call, assembly| {
            let rows = |table| (1..=assembly.image.row_count(table)).map(move |row| Token::new(table, row));
            let (vm, mut seen) = (call.thread.vm, HashSet::new());
            let references = rows(TableId::TypeRef).chain(rows(TableId::MemberRef));
            let failures = references
                .chain(rows(TableId::TypeDef))
                .chain(rows(TableId::MethodDef))
                .filter_map(|token| {
                    // The members of a missing type fail as the type did.
                    resolve(vm, assembly, token).err().filter(|error| seen.insert(error.to_string()))
                });
            Ok(failures.map(|error| Error::from_load(&error)).collect())
        })
    }

    /// An error for each method whose CIL is invalid. Every method is compiled, a generic one for sample type
    /// arguments, and none is run.
    pub fn check_code(&self) -> Result<Vec<Error>> {
        self.link.enter(|call, assembly| {
            let rows = 1..=assembly.image.row_count(TableId::MethodDef);
            let failures = rows.filter_map(|row| compile(call.thread, assembly.method_def(row).ok()?).err());
            let invalid = failures.filter(|error| {
                matches!(error.kind(), LoadErrorKind::InvalidProgram | LoadErrorKind::BadImage)
            });
            Ok(invalid.map(|error| Error::from_load(&error)).collect())
        })
    }
}

fn resolve(vm: &'static Vm, assembly: &'static loader::Assembly, token: Token) -> loader::Result<()> {
    match assembly.member(token)? {
        Member::Type(ty) if token.table() == Some(TableId::TypeDef) => vm.vtable(ty).map(drop),
        Member::Method(method) | Member::VarArgCall(method, _)
            if method.def.impl_flags.contains(ImplFlags::INTERNAL_CALL) && !jit::supplies(method)? =>
        {
            Bindings.find(vm, method).map(drop)
        }
        _ => Ok(()),
    }
}

fn compile(thread: &Thread, def: &'static MethodDef) -> loader::Result<()> {
    if def.body()?.is_some() {
        let (compiler, sample) = (&thread.vm.compiler, sample_instantiation(def)?);
        compiler.assemble_inspected(&mut compiler.inspect(thread, sample)?)?;
    }
    Ok(())
}
