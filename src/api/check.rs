//! Finding what an assembly lacks, without running it.

use hashbrown::HashSet;

use super::{Assembly, Error, Result};
use crate::icalls::Bindings;
use crate::jit;
use crate::loader::{self, Member, Scope};
use crate::metadata::flags::ImplFlags;
use crate::metadata::{TableId, Token};
use crate::vm::{Natives, Vm};

impl Assembly {
    /// An error for each type, member and internal call that the assembly refers to or declares, and that this
    /// runtime lacks. No managed code runs.
    ///
    /// The assemblies that it refers to are not checked in turn, and native libraries are not looked for. An
    /// internal call is listed even if the host has bound it.
    pub fn check(&self) -> Result<Vec<Error>> {
        self.link.enter(|call, assembly| {
            let rows = |table| (1..=assembly.image.row_count(table)).map(move |row| Token::new(table, row));
            let (vm, mut seen) = (call.thread.vm, HashSet::new());
            let references = rows(TableId::TypeRef).chain(rows(TableId::MemberRef));
            let failures = references.chain(rows(TableId::MethodDef)).filter_map(|token| {
                // The members of a missing type fail as the type did.
                resolve(vm, assembly, token).err().filter(|error| seen.insert(error.to_string()))
            });
            Ok(failures.map(|error| Error::from_load(&error)).collect())
        })
    }
}

fn resolve(vm: &'static Vm, assembly: &'static loader::Assembly, token: Token) -> loader::Result<()> {
    if let Member::Method(method) | Member::VarArgCall(method, _) = assembly.member(token)?
        && method.def.impl_flags.contains(ImplFlags::INTERNAL_CALL)
        && !jit::supplies(method)?
    {
        Bindings.find(vm, method)?;
    }
    Ok(())
}
