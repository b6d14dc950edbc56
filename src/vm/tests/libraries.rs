//! Sends whole class libraries through the compiler, whose verifier then checks every pass on real code.

use crate::api::{ClassLibrary, Config};
use crate::loader::{Assembly, Method, MethodDef, Primitive, Result, Types};
use crate::metadata::TableId;
use crate::metadata::flags::ParamFlags;
use crate::sharing::Policy;
use crate::vm::Machine;

/// The method with `object` for each generic parameter that allows it, and `int` for the others.
fn instantiate(def: &'static MethodDef) -> Result<Method> {
    let basics = def.owner.loader().basics();
    let arguments = |params: &[crate::loader::GenericParam]| -> Types {
        let is_value = params.iter().map(|param| param.flags.contains(ParamFlags::VALUE_TYPE));
        is_value
            .map(|is_value| if is_value { basics.primitive(Primitive::I4) } else { basics.object })
            .collect()
    };
    def.instantiate(def.owner.instantiate(&arguments(def.owner.params()?))?, &arguments(def.params()?))
}

fn assert_compiles(library: ClassLibrary, name: &str, at_least: usize) {
    let machine =
        Machine::new(Config::new().class_library(library).sharing(Policy::Layout).settings().unwrap())
            .unwrap();
    let vm = machine.vm();
    let assembly: &'static Assembly = vm.loader.find_assembly(name).unwrap().unwrap();
    let defs =
        (1..=assembly.image.row_count(TableId::MethodDef)).map(|row| assembly.method_def(row).unwrap());
    let defs: Vec<_> = defs.filter(|def| def.body().unwrap().is_some()).collect();
    let failures: Vec<_> = vm.attach(|thread| {
        let compile =
            |def| vm.compiler.assemble_inspected(&mut vm.compiler.inspect(thread, instantiate(def)?)?);
        defs.iter().filter_map(|&def| Some(format!("{def}: {}", compile(def).err()?))).collect()
    });
    assert!(
        failures.is_empty() && defs.len() >= at_least,
        "of {} methods:\n{}",
        defs.len(),
        failures.join("\n")
    );
}

#[test]
fn every_method_of_the_built_in_core_compiles() {
    assert_compiles(ClassLibrary::Builtin, "mscorlib", 1000);
}

#[test]
fn every_method_of_monos_mscorlib_compiles() {
    assert_compiles(ClassLibrary::Automatic, "mscorlib", 20_000);
}

#[test]
fn every_method_of_monos_system_core_compiles() {
    assert_compiles(ClassLibrary::Automatic, "System.Core", 5000);
}
