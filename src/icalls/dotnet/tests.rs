//! Holds the bindings against the installed library: all that it asks of a runtime has an answer.

use hashbrown::HashSet;

use super::{ROOM, refusals};
use crate::icalls::binding::{self, import_of};
use crate::icalls::tests::is_right;
use crate::loader::{Assembly, Member, Method, MethodDef, load_dotnet};
use crate::metadata::TableId;
use crate::metadata::cil::{Instructions, OpCode};
use crate::metadata::flags::ImplFlags;

/// The assemblies that have a method with a binding.
const BOUND: &[&str] = &[
    "System.Private.CoreLib",
    "System.Console",
    "System.Diagnostics.Process",
    "System.Formats.Tar",
    "System.IO.FileSystem.DriveInfo",
    "System.IO.FileSystem.Watcher",
    "System.IO.MemoryMappedFiles",
    "System.IO.Pipes",
    "System.Net.NetworkInformation",
    "System.Net.Sockets",
];

fn definitions(assembly: &'static Assembly) -> impl Iterator<Item = &'static MethodDef> {
    (1..=assembly.image.row_count(TableId::MethodDef)).map(|row| assembly.method_def(row).unwrap())
}

fn native_methods(assembly: &'static Assembly) -> impl Iterator<Item = Method> {
    let without_cil = definitions(assembly).filter(|def| !def.is_abstract() && def.body().unwrap().is_none());
    without_cil.map(|def| def.on(def.owner.as_type().unwrap()).unwrap())
}

fn name(method: Method) -> String {
    match import_of(method) {
        Some((_, function)) => format!("{}: {function}", method.def.owner),
        None => format!("{}({})", method.def, binding::spell_params(method).unwrap()),
    }
}

#[test]
#[cfg_attr(not(target_arch = "x86_64"), ignore = ".NET's library is for x86-64")]
fn every_call_of_the_runtime_is_bound_or_refused() {
    let is_of_runtime = |method: &Method| match import_of(*method) {
        Some((library, _)) => library == "QCall",
        None => method.def.impl_flags.contains(ImplFlags::INTERNAL_CALL),
    };
    let calls: Vec<_> = native_methods(load_dotnet().core()).filter(is_of_runtime).collect();
    let is_answered = |method: Method| {
        method.def.intrinsic().is_some()
            || method.def.name == ".ctor" && method.string_factory().is_ok()
            || binding::find(ROOM.tables, method).unwrap().is_some()
            || refusals::feature_of(method).is_some()
    };
    let open: Vec<_> = calls.iter().copied().filter(|&method| !is_answered(method)).map(name).collect();
    assert!(calls.len() > 500 && open.is_empty(), "{}", open.join("\n"));
}

#[test]
#[cfg_attr(not(target_arch = "x86_64"), ignore = ".NET's library is for x86-64")]
fn every_binding_has_the_signature_of_a_method_of_the_library() {
    let loader = load_dotnet();
    let assemblies = BOUND.iter().map(|name| loader.find_assembly(name).unwrap().expect(name));
    let (mut used, mut wrong) = (HashSet::new(), Vec::new());
    for method in assemblies.flat_map(native_methods) {
        let Some(binding) = binding::find(ROOM.tables, method).unwrap() else { continue };
        used.insert(std::ptr::from_ref(binding));
        let kinds = (binding.kinds)();
        if !is_right(kinds, method) {
            wrong.push(format!("{} {} is bound as {kinds:?}", name(method), method.signature().unwrap()));
        }
    }
    for class in ROOM.tables.iter().copied().flatten() {
        let unused = class.bindings.iter().filter(|&binding| !used.contains(&std::ptr::from_ref(binding)));
        // This call has two forms, and each release has one of them.
        let unused = unused.filter(|binding| !binding.signature.contains("GetMarshalAs"));
        wrong.extend(unused.map(|binding| format!("nothing calls {}.{}", class.name, binding.signature)));
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

/// Whether the CIL only holds a place for what .NET's compiler writes: it calls itself, or just throws.
fn is_placeholder(def: &'static MethodDef) -> bool {
    let Some(body) = def.body().unwrap() else { return false };
    let code: Vec<_> = Instructions::new(body.code).map(Result::unwrap).collect();
    match &code[..] {
        [arguments @ .., call, last] if call.opcode == OpCode::Call && last.opcode == OpCode::Ret => {
            let callee = body.scope.member(call.operand.token().unwrap()).unwrap();
            matches!(callee, Member::Method(callee) if std::ptr::eq(callee.def, def))
                && arguments.len() <= def.signature().unwrap().params.len() + 1
        }
        // Elsewhere a method throws to say that it is for another processor.
        [.., last] if last.opcode == OpCode::Throw => {
            matches!(def.owner.name, "Unsafe" | "RuntimeHelpers") && code.len() <= 3
        }
        _ => false,
    }
}

#[test]
#[cfg_attr(not(target_arch = "x86_64"), ignore = ".NET's library is for x86-64")]
fn every_placeholder_is_expanded_or_replaced() {
    let placeholders: Vec<_> = definitions(load_dotnet().core()).filter(|def| is_placeholder(def)).collect();
    let (expanded, open): (Vec<_>, Vec<_>) =
        placeholders.into_iter().partition(|def| def.intrinsic().is_some());
    let open: Vec<_> = open.iter().map(ToString::to_string).collect();
    assert!(expanded.len() > 70 && open.is_empty(), "{}", open.join("\n"));
}
