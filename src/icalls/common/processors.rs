//! How many processors the process may use.

use crate::vm::Vm;

/// Counting reads the files of the control group, so a runtime does it once.
struct Processors(i32);

impl Default for Processors {
    fn default() -> Self {
        Self(count_processors())
    }
}

pub fn count_processors() -> i32 {
    std::thread::available_parallelism().map_or(1, |count| count.get() as i32)
}

pub fn processor_count(vm: &Vm) -> i32 {
    vm.state::<Processors>().0
}
