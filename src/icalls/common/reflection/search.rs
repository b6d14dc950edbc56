//! Finding an assembly for the program, which may itself be asked for it.

use once_cell::sync::OnceCell;

use super::callers::calling_assemblies;
use super::display_names::Parsed;
use super::error::Result;
use crate::loader::Assembly;
use crate::vm::{Thread, Vm};

pub type Found = Option<&'static Assembly>;

/// How a class library lets its program have a say in a search.
pub struct Resolver {
    /// Tells the loader of the places that the program has added.
    pub prepare: fn(&Thread) -> Result<()>,
    /// Raises `AssemblyResolve` for a display name.
    pub assembly: fn(&Thread, &str) -> Result<Found>,
    /// Raises `TypeResolve` for the name of a type.
    pub assembly_of_type: fn(&Thread, &str) -> Result<Found>,
}

#[derive(Default)]
struct Registered(OnceCell<&'static Resolver>);

/// Has the program asked from now on. A library puts this off until its program could answer.
pub fn consult(vm: &Vm, resolver: &'static Resolver) {
    vm.state::<Registered>().0.get_or_init(|| resolver);
}

fn resolver(thread: &Thread) -> Option<&'static Resolver> {
    thread.vm.state::<Registered>().0.get().copied()
}

/// The assembly that the program offers for a type which has not been found.
pub fn ask_for_type(thread: &Thread, name: &str) -> Result<Found> {
    resolver(thread).map_or(Ok(None), |resolver| (resolver.assembly_of_type)(thread, name))
}

/// The assembly with this display name, from the loader or else from a handler of `AssemblyResolve`.
pub fn load_by_name(thread: &Thread, name: &str) -> Result<Found> {
    let ask = || resolver(thread).map_or(Ok(None), |resolver| (resolver.assembly)(thread, name));
    let (loader, parsed) = (thread.vm.loader, Parsed::new(name));
    let Some(wanted) = parsed.as_ref().map(Parsed::wanted) else { return ask() };
    if let Some(loaded) = loader.find_loaded(wanted) {
        return Ok(Some(loaded));
    }
    if let Some(resolver) = resolver(thread) {
        (resolver.prepare)(thread)?;
    }
    let requester = calling_assemblies(thread).find(|caller| !caller.is_library);
    if let Some(found) = loader.search(wanted, requester)? {
        return Ok(Some(found));
    }
    match ask()? {
        None => Ok(loader.search_further(wanted)?),
        supplied => Ok(supplied),
    }
}
