//! The options that set up a runtime.

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::{Args, ValueEnum};
use rgctx::{ClassLibrary, Config, Policy, Specialization, Stress};

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum Sharing {
    /// Compile each instantiation for itself.
    Off,
    /// Share among instantiations whose arguments are all references.
    Reference,
    /// Share each reference argument, also beside or inside a struct.
    Partial,
    /// Also share among value types of one layout, and in cold code that handles no value among all types.
    #[default]
    Layout,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Specialize {
    /// When it has become hot, within a budget.
    #[default]
    On,
    /// Never.
    Off,
    /// At its first call, to test the copies.
    Always,
}

#[derive(Clone, Copy, ValueEnum)]
enum StressMode {
    /// Grow slot tables by one slot at a time.
    OneSlotTables,
    /// Allocate as few registers as will do.
    FewRegisters,
    /// Collect at every allocation.
    CollectAlways,
    /// Collect often, and move all that can be moved.
    MoveAlways,
    /// Collect often, and mark the heap all the time.
    MarkAlways,
    /// Compile as for a processor without SSE 4.2.
    NoExtensions,
    /// Neither inline nor optimise.
    NoOptimize,
    /// Optimise each method at its first call.
    OptimizeAtOnce,
    /// Change tier after a few calls or turns of a loop.
    HeatQuickly,
    /// The same, with the optimiser on its own thread.
    HeatInBackground,
}

#[derive(Args)]
pub struct LibraryOption {
    /// `dotnet`, `builtin`, or the folder of .NET's or Mono's class library [default: .NET's for a program that is
    /// built for it, else Mono's if that is installed, else builtin].
    #[arg(long, value_name = "dotnet|builtin|DIR")]
    class_library: Option<PathBuf>,
}

#[derive(Args)]
pub struct RuntimeOptions {
    /// Which instantiations share native code.
    #[arg(long, value_enum, default_value_t, value_name = "POLICY")]
    sharing: Sharing,
    /// When an instantiation gets a copy of shared code for itself.
    #[arg(long, value_enum, default_value_t, value_name = "WHEN")]
    specialize: Specialize,
    #[command(flatten)]
    library: LibraryOption,
    /// The most memory that objects may occupy, in bytes or with K, M or G.
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    max_heap: Option<usize>,
    /// Start no thread for the collector, which then marks in slices, and none for the compiler.
    #[arg(long)]
    no_collector_thread: bool,
    /// Optimise on the program's own threads, so that code changes tier at the same call in every run.
    #[arg(long)]
    no_optimizer_thread: bool,
    /// Where to keep the list of methods that lets the program's next run start sooner [default: $RGCTX_CACHE, else
    /// rgctx/methods in the user's cache].
    #[arg(long, value_name = "DIR|off")]
    cache: Option<PathBuf>,
    /// Stop the program after this long.
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    pub timeout: Option<Duration>,
    /// List compiled code in /tmp/perf-PID.map, for perf.
    #[arg(long)]
    perf_map: bool,
    /// Force the runtime down rare paths, to test it.
    #[arg(long, value_enum, value_name = "MODE")]
    stress: Vec<StressMode>,
}

fn parse_size(text: &str) -> Result<usize, &'static str> {
    let units = [(['K', 'k'], 1 << 10), (['M', 'm'], 1 << 20), (['G', 'g'], 1 << 30)];
    let with_unit = units.into_iter().find_map(|(letters, unit)| Some((text.strip_suffix(letters)?, unit)));
    let (number, unit) = with_unit.unwrap_or((text, 1));
    let number = number.parse::<usize>().ok().filter(|&number| number > 0);
    number.map(|number| number.saturating_mul(unit)).ok_or("expected a size such as 128M")
}

fn parse_seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|duration| !duration.is_zero()).ok_or("expected a positive number such as 2.5")
}

impl From<Sharing> for Policy {
    fn from(sharing: Sharing) -> Self {
        match sharing {
            Sharing::Off => Policy::Off,
            Sharing::Reference => Policy::Reference,
            Sharing::Partial => Policy::Partial,
            Sharing::Layout => Policy::Layout,
        }
    }
}

impl From<Specialize> for Specialization {
    fn from(when: Specialize) -> Self {
        match when {
            Specialize::On => Specialization::WhenHot,
            Specialize::Off => Specialization::Never,
            Specialize::Always => Specialization::Always,
        }
    }
}

impl From<StressMode> for Stress {
    fn from(mode: StressMode) -> Self {
        match mode {
            StressMode::OneSlotTables => Stress::OneSlotTables,
            StressMode::FewRegisters => Stress::FewRegisters,
            StressMode::CollectAlways => Stress::CollectAlways,
            StressMode::MoveAlways => Stress::MoveAlways,
            StressMode::MarkAlways => Stress::MarkAlways,
            StressMode::NoExtensions => Stress::NoExtensions,
            StressMode::NoOptimize => Stress::NoOptimize,
            StressMode::OptimizeAtOnce => Stress::OptimizeAtOnce,
            StressMode::HeatQuickly => Stress::HeatQuickly,
            StressMode::HeatInBackground => Stress::HeatInBackground,
        }
    }
}

/// What the value of `--class-library` names.
pub fn class_library(name: &Path) -> ClassLibrary {
    match name.to_str() {
        Some("builtin") => ClassLibrary::Builtin,
        Some("dotnet") => ClassLibrary::Dotnet,
        _ => ClassLibrary::Directory(name.into()),
    }
}

impl LibraryOption {
    pub fn choice(&self) -> ClassLibrary {
        self.class_library.as_deref().map_or(ClassLibrary::Automatic, class_library)
    }
}

fn variable(name: &str) -> Option<PathBuf> {
    std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

impl RuntimeOptions {
    /// Leaves nothing that the compiler does to chance, unless the user has named a cache.
    pub fn make_repeatable(&mut self) {
        self.no_optimizer_thread = true;
        self.cache = self.cache.take().or_else(|| variable("RGCTX_CACHE")).or_else(|| Some("off".into()));
    }

    fn cache_folder(&self) -> Option<PathBuf> {
        if let Some(chosen) = self.cache.clone().or_else(|| variable("RGCTX_CACHE")) {
            return Some(chosen).filter(|folder| folder != "off");
        } else if self.no_collector_thread {
            return None;
        }
        let caches = variable("XDG_CACHE_HOME").or_else(|| Some(variable("HOME")?.join(".cache")));
        Some(caches.filter(|folder| folder.is_absolute())?.join("rgctx/methods"))
    }

    pub fn config(&self, program: impl Into<PathBuf>) -> Config {
        let config =
            Config::new().program(program).sharing(self.sharing.into()).class_library(self.library.choice());
        let config = config.specialization(self.specialize.into()).perf_map(self.perf_map);
        let config = config.collector_thread(!self.no_collector_thread);
        let config = if self.no_optimizer_thread { config.optimizer_thread(false) } else { config };
        let config = self.cache_folder().into_iter().fold(config, Config::cache);
        let config = crate::signals::watch(config.owns_process(true));
        let config = std::env::current_exe().into_iter().fold(config, Config::program_runner);
        let config = self.max_heap.into_iter().fold(config, Config::max_heap);
        let config = self.timeout.into_iter().fold(config, Config::timeout);
        self.stress.iter().fold(config, |config, &mode| config.stress(mode.into()))
    }
}
