//! The options that set up a runtime.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use rgctx::{ClassLibrary, Config, Policy, Stress};

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum Sharing {
    /// Compile each instantiation for itself.
    Off,
    /// Share among instantiations whose arguments are all references.
    Reference,
    /// Share each reference argument, also beside or inside a struct.
    #[default]
    Partial,
}

#[derive(Clone, Copy, ValueEnum)]
enum StressMode {
    /// Grow slot tables by one slot at a time.
    OneSlotTables,
    /// Allocate as few registers as will do.
    FewRegisters,
    /// Collect at every allocation.
    CollectAlways,
    /// Neither inline nor optimise.
    NoOptimize,
}

#[derive(Args)]
pub struct RuntimeOptions {
    /// Which instantiations share native code.
    #[arg(long, value_enum, default_value_t, value_name = "POLICY")]
    sharing: Sharing,
    /// The folder of Mono's class library, or `builtin` [default: the installed library, else builtin].
    #[arg(long, value_name = "DIR|builtin")]
    class_library: Option<PathBuf>,
    /// Force the runtime down rare paths, to test it.
    #[arg(long, value_enum, value_name = "MODE")]
    stress: Vec<StressMode>,
}

impl From<Sharing> for Policy {
    fn from(sharing: Sharing) -> Self {
        match sharing {
            Sharing::Off => Policy::Off,
            Sharing::Reference => Policy::Reference,
            Sharing::Partial => Policy::Partial,
        }
    }
}

impl From<StressMode> for Stress {
    fn from(mode: StressMode) -> Self {
        match mode {
            StressMode::OneSlotTables => Stress::OneSlotTables,
            StressMode::FewRegisters => Stress::FewRegisters,
            StressMode::CollectAlways => Stress::CollectAlways,
            StressMode::NoOptimize => Stress::NoOptimize,
        }
    }
}

impl RuntimeOptions {
    pub fn config(&self) -> Config {
        let library = match &self.class_library {
            None => ClassLibrary::Automatic,
            Some(name) if name.as_os_str() == "builtin" => ClassLibrary::Builtin,
            Some(folder) => ClassLibrary::Directory(folder.clone()),
        };
        let config = Config::new().sharing(self.sharing.into()).class_library(library);
        self.stress.iter().fold(config, |config, &mode| config.stress(mode.into()))
    }
}
