//! A runtime, and the assemblies in it.

use std::path::Path;
use std::sync::Arc;

use super::{Config, Error};
use crate::icalls::Console;
use crate::loader;
use crate::metadata::Bytes;
use crate::vm::{Machine, Vm};

/// A .NET runtime, with its own types, code and heap.
///
/// A clone is another handle to the same runtime. When the last handle goes, its threads are stopped and its
/// memory is returned.
#[derive(Clone)]
pub struct Runtime(Arc<Machine>);

/// A loaded assembly. It keeps its runtime alive.
#[derive(Clone)]
pub struct Assembly {
    pub(super) runtime: Runtime,
    pub(super) inner: &'static loader::Assembly,
}

impl Runtime {
    /// Creates a runtime, and loads the core of its class library.
    pub fn new(config: Config) -> Result<Self, Error> {
        let machine = Machine::new(config.settings()).map_err(Error::from_load)?;
        machine.vm().state::<Console>().redirect(config.stdout, config.stderr);
        Ok(Self(Arc::new(machine)))
    }

    pub(super) fn vm(&self) -> &'static Vm {
        self.0.vm()
    }

    /// Loads the assembly at `path`. The assemblies that it refers to are looked for beside it, when needed.
    pub fn load(&self, path: impl AsRef<Path>) -> Result<Assembly, Error> {
        self.adopt(self.vm().loader.load_file(path.as_ref()))
    }

    /// Loads an assembly from memory.
    pub fn load_bytes(&self, bytes: impl Into<Box<[u8]>>) -> Result<Assembly, Error> {
        self.adopt(self.vm().loader.load_bytes(Bytes::Owned(bytes.into())))
    }

    fn adopt(&self, loaded: loader::Result<&'static loader::Assembly>) -> Result<Assembly, Error> {
        Ok(Assembly { runtime: self.clone(), inner: loaded.map_err(Error::from_load)? })
    }
}

impl Assembly {
    /// The assembly's simple name.
    pub fn name(&self) -> &str {
        self.inner.name.name
    }
}
