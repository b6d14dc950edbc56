//! The events of `AppDomain` that announce the end of a program.

use super::{Object, Result, Thread};

impl Thread {
    /// Raises `AppDomain.ProcessExit`.
    pub fn raise_process_exit(&self) -> Result<()> {
        self.raise("ProcessExit", || self.new_object(self.core_type("System.EventArgs")?))
    }

    /// Raises `AppDomain.UnhandledException`.
    pub(super) fn raise_unhandled(&self, exception: Object) -> Result<()> {
        self.raise("UnhandledException", || {
            let class = self.core_type("System.UnhandledExceptionEventArgs")?;
            let is_terminating = true;
            self.construct(self.load(class.method(".ctor", 2))?, &[&exception, &is_terminating])
        })
    }

    fn raise(&self, event: &str, arguments: impl FnOnce() -> Result<Object>) -> Result<()> {
        // A class without a vtable has no instance, so most programs end without running any more code.
        let class = self.vm.loader.core_type("System.AppDomain").ok();
        let Some(class) = class.filter(|class| class.vtable.get().is_some()) else { return Ok(()) };
        let domain: Object = self.call(self.load(class.method("get_CurrentDomain", 0))?, &[])?;
        let handlers: Option<Object> = domain.get(self, event)?;
        handlers.map_or(Ok(()), |handlers| self.call_delegate(handlers, &[&domain, &arguments()?]))
    }
}
