//! ICU, whose functions the globalization shim keeps for the whole process. So the first runtime loads it for all.

use parking_lot::Mutex;

use super::errors::SUCCESS;
use super::native::{self, Buffer};
use crate::icalls::binding::{Class, bindings};
use crate::icalls::common::pointer::Pointer;
use crate::vm::{Halt, Report, Result, Thread, Thrown};

pub const BINDINGS: &[Class] = bindings! {
    "libSystem.Globalization.Native" {
        "GlobalizationNative_LoadICU" => load,
        "GlobalizationNative_InitICUFunctions" => |thread: &Thread, common, international, version, suffix| {
            let load = || native::InitICUFunctions(thread, common, international, version, suffix).map(|()| true);
            once(thread, load).map(drop)
        },
        "GlobalizationNative_GetSortHandle" => open_collator,
        "GlobalizationNative_CloseSortHandle" => |thread: &Thread, handle: usize| {
            thread.vm.state::<Collators>().0.lock().retain(|collator| collator.handle != handle);
        },
    }
};

const SHIM: &str = "libSystem.Globalization.Native";

/// The shims that have ICU, each by the address of one of its functions. A process may use several installations.
static READY: Mutex<Vec<usize>> = Mutex::new(Vec::new());

/// Whether the shim has ICU, from `load` or from before.
fn once(thread: &Thread, load: impl FnOnce() -> Result<bool>) -> Result<bool> {
    let shim = native::address_of(thread, SHIM, "GlobalizationNative_LoadICU")?;
    let mut ready = thread.mutator.blocking(|| READY.lock());
    if !ready.contains(&shim) && load()? {
        ready.push(shim);
    }
    Ok(ready.contains(&shim))
}

fn load(thread: &Thread) -> Result<i32> {
    const MISSING: &str = "The program needs the culture data of ICU, which is not installed. Install it (the Debian \
        package libicu72 or a later one, or conda-forge's icu), or set DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1 to \
        run with the invariant culture alone.";
    if once(thread, || Ok(native::LoadICU(thread)? != 0))? {
        return Ok(1);
    }
    thread.vm.threads.halt(Halt::Unhandled(Report::fatal(MISSING)));
    Err(Thrown::Halt)
}

/// The library keeps one for each culture that it has compared strings in, and never closes it.
#[derive(Default)]
struct Collators(Mutex<Vec<Collator>>);

struct Collator {
    handle: usize,
    /// The address of the shim's function.
    close: usize,
}

impl Drop for Collator {
    fn drop(&mut self) {
        // SAFETY: the function takes such a handle, which no managed code uses any more.
        unsafe { std::mem::transmute::<usize, unsafe extern "C" fn(usize)>(self.close)(self.handle) }
    }
}

fn open_collator(thread: &Thread, locale: Buffer, handle: Pointer) -> Result<i32> {
    let close = native::address_of(thread, SHIM, "GlobalizationNative_CloseSortHandle")?;
    let result = native::GetSortHandle(thread, locale, handle)?;
    if result == SUCCESS {
        thread.vm.state::<Collators>().0.lock().push(Collator { handle: handle.get(), close });
    }
    Ok(result)
}
