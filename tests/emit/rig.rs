//! A runtime with `peer.cs` loaded, and short ways to define methods in it.

use std::fmt::Debug;
use std::ops::Deref;
use std::sync::LazyLock;

use rgctx::emit::{AssemblySpec, Builder, ClassSpec, MethodSpec};
use rgctx::{Config, Error, Method, Policy, Result, Runtime, Specialization, Type};

use crate::support::program::Program;
use crate::support::repository;

static PEER: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let programs = Program::all_in(&repository("tests/emit")).unwrap();
    std::fs::read(programs[0].assembly().unwrap()).unwrap()
});

pub struct Rig {
    runtime: Runtime,
    pub void: Type,
    pub bool: Type,
    pub int: Type,
    pub double: Type,
    pub string: Type,
    pub object: Type,
}

impl Deref for Rig {
    type Target = Runtime;

    fn deref(&self) -> &Runtime {
        &self.runtime
    }
}

impl Rig {
    pub fn new() -> Self {
        Self::with(builtin())
    }

    pub fn with(config: Config) -> Self {
        let runtime = Runtime::new(config).unwrap();
        runtime.load_bytes(PEER.clone()).unwrap();
        let [void, bool, int, double, string, object] =
            ["Void", "Boolean", "Int32", "Double", "String", "Object"]
                .map(|name| runtime.find_type(&format!("System.{name}")).unwrap());
        Self { runtime, void, bool, int, double, string, object }
    }

    pub fn ty(&self, name: &str) -> Type {
        self.find_type(name).unwrap()
    }

    /// Declares a class in an assembly of its own.
    pub fn class(&self, class: ClassSpec, name: &str) -> Result<Type> {
        self.declare(&AssemblySpec::new("Tests").class(class))?.find_type(name)
    }

    /// A static method `Test` that awaits its body.
    pub fn method(&self, parameters: &[&Type], result: &Type) -> Result<Method> {
        let spec = MethodSpec::new_static("Test").returns(result);
        self.declare_method(parameters.iter().fold(spec, |spec, &ty| spec.parameter("x", ty)))
    }

    /// A static method with its body.
    pub fn define(&self, parameters: &[&Type], result: &Type, body: impl Body) -> Result<Method> {
        let method = self.method(parameters, result)?;
        build(&method, body)?;
        Ok(method)
    }

    /// The bytes that `work` allocates once it has been compiled.
    pub fn allocated<T>(&self, work: impl Fn() -> Result<T>) -> u64 {
        work().unwrap();
        let before = self.statistics().bytes_allocated;
        work().unwrap();
        self.statistics().bytes_allocated - before
    }
}

pub trait Body: FnOnce(&mut Builder) -> Result<&mut Builder> {}

impl<F: FnOnce(&mut Builder) -> Result<&mut Builder>> Body for F {}

/// Gives a method its body, and returns the number of its locals.
pub fn build(method: &Method, body: impl Body) -> Result<usize> {
    let mut code = Builder::new(method)?;
    let locals = body(&mut code)?.local_count();
    code.finish().map(|()| locals)
}

pub fn builtin() -> Config {
    Config::new().class_library(crate::support::host_library())
}

/// Runs a test under each sharing policy, in each mode of specialisation.
pub fn in_every_mode(test: impl Fn(&Rig, Policy, Specialization) -> Result<()>) {
    for policy in [Policy::Off, Policy::Reference, Policy::Partial, Policy::Layout] {
        for mode in [Specialization::WhenHot, Specialization::Never, Specialization::Always] {
            println!("under {policy:?}, {mode:?}");
            test(
                &Rig::with(builtin().sharing(policy).specialization(mode).optimizer_thread(false)),
                policy,
                mode,
            )
            .unwrap();
        }
    }
}

/// The class of the exception that a call throws.
#[track_caller]
pub fn thrown(result: Result<impl Debug>) -> String {
    match result {
        Err(Error::Exception(exception)) => exception.type_name().into(),
        other => panic!("expected an exception, not {other:?}"),
    }
}

#[track_caller]
pub fn assert_invalid(result: Result<impl Debug>, words: &str) {
    assert!(matches!(&result, Err(Error::Invalid(why)) if why.contains(words)), "{result:?} lacks {words:?}");
}
