//! Finding what an assembly lacks, and what is invalid in it, without running it.

use hashbrown::{HashMap, HashSet};

use super::methods::check_cil;
use super::{names, needs};
use crate::api::{Assembly, Error, Result};
use crate::icalls::Bindings;
use crate::jit;
use crate::loader::{self, LoadError, Member, MethodDef, Scope};
use crate::metadata::flags::ImplFlags;
use crate::metadata::{TableId, Token};
use crate::vm::{Natives, Vm};

/// How many of the methods that need one thing are named.
const MAX_USERS: usize = 10;

impl Assembly {
    /// An error for each type, member and internal call that the assembly refers to or declares, and that this
    /// runtime lacks, and for each invalid type that it defines. It names the methods that need the thing. No
    /// managed code runs.
    ///
    /// The assemblies that it refers to are not checked in turn, and native libraries are not looked for. The
    /// [internal calls that are the host's to bind](Assembly::host_calls) are no errors.
    pub fn check(&self) -> Result<Vec<Error>> {
        self.link.enter(|call, assembly| {
            let (vm, mut seen) = (call.thread.vm, HashSet::new());
            let tables = [TableId::TypeRef, TableId::MemberRef, TableId::TypeDef, TableId::MethodDef];
            let failures = tokens(assembly, &tables).filter_map(|token| resolve(vm, assembly, token).err());
            // The members of a missing type fail as the type did.
            let failures: Vec<_> = failures.filter(|error| seen.insert(error.to_string())).collect();
            let users = if failures.is_empty() { HashMap::new() } else { users(vm, assembly) };
            let describe = |error: &LoadError| match users.get(&error.to_string()) {
                Some(users) => needed_by(error, users),
                None => Error::from_load(error),
            };
            Ok(failures.iter().map(describe).collect())
        })
    }

    /// An error for each method whose CIL is invalid. Every method is compiled, a generic one for sample type
    /// arguments, and none is run.
    pub fn check_code(&self) -> Result<Vec<Error>> {
        self.link.enter(|call, assembly| {
            let failures = definitions(assembly).filter_map(|def| check_cil(call.thread, def).err());
            Ok(failures.map(|error| Error::from_load(&error)).collect())
        })
    }

    /// The internal calls that the assembly refers to or declares, and that a host is meant to
    /// [bind](crate::Method::bind), whether or not this one has. They are named as in C#.
    pub fn host_calls(&self) -> Result<Vec<String>> {
        self.link.enter(|_, assembly| {
            let mut calls = Vec::new();
            for token in tokens(assembly, &[TableId::MemberRef, TableId::MethodDef]) {
                if let Ok(Member::Method(method) | Member::VarArgCall(method, _)) = assembly.member(token)
                    && is_for_host(method.def)
                {
                    calls.push(names::definition(method.def));
                }
            }
            calls.sort();
            calls.dedup();
            Ok(calls)
        })
    }
}

fn tokens(assembly: &'static loader::Assembly, tables: &[TableId]) -> impl Iterator<Item = Token> {
    tables
        .iter()
        .flat_map(|&table| (1..=assembly.image.row_count(table)).map(move |row| Token::new(table, row)))
}

fn definitions(assembly: &'static loader::Assembly) -> impl Iterator<Item = &'static MethodDef> {
    (1..=assembly.image.row_count(TableId::MethodDef)).filter_map(|row| assembly.method_def(row).ok())
}

fn resolve(vm: &'static Vm, assembly: &'static loader::Assembly, token: Token) -> loader::Result<()> {
    match assembly.member(token)? {
        Member::Type(ty) if token.table() == Some(TableId::TypeDef) => vm.vtable(ty).map(drop),
        member => find_binding(vm, member),
    }
}

/// Fails for an internal call that the runtime lacks, and that no host is meant to bind.
fn find_binding(vm: &'static Vm, member: Member) -> loader::Result<()> {
    match member {
        Member::Method(method) | Member::VarArgCall(method, _)
            if method.def.impl_flags.contains(ImplFlags::INTERNAL_CALL)
                && !is_for_host(method.def)
                && !jit::supplies(method)? =>
        {
            Bindings.find(vm, method).map(drop)
        }
        _ => Ok(()),
    }
}

fn is_for_host(def: &MethodDef) -> bool {
    def.impl_flags.contains(ImplFlags::INTERNAL_CALL) && !def.owner.assembly.is_library
}

/// For the message of each error, the methods that meet it.
fn users(vm: &'static Vm, assembly: &'static loader::Assembly) -> HashMap<String, Vec<&'static MethodDef>> {
    let mut users = HashMap::<_, Vec<_>>::new();
    for def in definitions(assembly) {
        for lack in needs::lacks(def, |member| find_binding(vm, member)) {
            let users = users.entry(lack.error.to_string()).or_default();
            if users.last() != Some(&def) {
                users.push(def);
            }
        }
    }
    users
}

fn needed_by(error: &LoadError, users: &[&'static MethodDef]) -> Error {
    let mut names: Vec<_> = users.iter().take(MAX_USERS).map(|def| names::definition(def)).collect();
    if users.len() > MAX_USERS {
        names.push(format!("and {} more", users.len() - MAX_USERS));
    }
    let extend = |message: String| format!("{} Needed by {}.", message.trim_end(), names.join("; "));
    match Error::from_load(error) {
        Error::NotFound(message) => Error::NotFound(extend(message)),
        other => Error::Load(extend(other.to_string())),
    }
}
