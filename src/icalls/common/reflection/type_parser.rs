//! Finding a type by its name.

use super::error::{Result, raise};
use super::search::{ask_for_type, load_by_name};
use super::{generics, modules};
use crate::loader::{Assembly, Type, TypeDef, Types};
use crate::metadata::type_name::Name;
use crate::vm::{Fault, Thread};

struct Search<'a> {
    thread: &'a Thread,
    /// Where a name without an assembly is looked for, before the core library.
    home: &'static Assembly,
    ignores_case: bool,
}

impl Search<'_> {
    fn resolve(&self, name: &Name<'_>, within: Option<&'static Assembly>) -> Result<Type> {
        let def = self.definition(name, within)?;
        let args = name.args.iter().map(|arg| self.resolve(arg, None)).collect::<Result<Types>>()?;
        let ty = if args.is_empty() { def.as_type()? } else { generics::instantiate(def, &args)? };
        Ok(ty.with_suffixes(&name.suffixes)?)
    }

    fn definition(&self, name: &Name<'_>, within: Option<&'static Assembly>) -> Result<&'static TypeDef> {
        let within = match name.assembly {
            Some(text) => Some(load_by_name(self.thread, text)?.ok_or_else(|| {
                raise(
                    Fault::FileNotFound,
                    format!("Could not load file or assembly '{text}' or one of its dependencies."),
                )
            })?),
            None => within,
        };
        for assembly in
            [within.unwrap_or(self.home)].into_iter().chain(within.is_none().then(|| self.home.loader.core()))
        {
            if let Some(def) = self.find(assembly, &name.path)? {
                return Ok(def);
            }
        }
        let (path, assembly) = (name.path.join("+"), within.unwrap_or(self.home).name.name);
        let offered = ask_for_type(self.thread, &path)?;
        let found = offered.map(|assembly| self.find(assembly, &name.path)).transpose()?.flatten();
        found.ok_or_else(|| {
            raise(Fault::TypeLoad, format!("Could not load type '{path}' from assembly '{assembly}'."))
        })
    }

    fn find(&self, assembly: &'static Assembly, path: &[String]) -> Result<Option<&'static TypeDef>> {
        modules::find_type(assembly, path, self.ignores_case)
    }
}

fn parse(text: &str) -> Result<Name<'_>> {
    Name::parse(text).ok_or_else(|| raise(Fault::Argument, format!("'{text}' is not the name of a type.")))
}

/// The type that a name in the metadata of `home` stands for.
pub fn named(thread: &Thread, home: &'static Assembly, text: &str) -> Result<Type> {
    find(thread, home, text, false)
}

/// `Type.GetType`, for a caller in `home`.
pub fn find(thread: &Thread, home: &'static Assembly, text: &str, ignores_case: bool) -> Result<Type> {
    Search { thread, home, ignores_case }.resolve(&parse(text)?, None)
}

/// `Assembly.GetType`
pub fn find_within(thread: &Thread, home: &'static Assembly, text: &str, ignores_case: bool) -> Result<Type> {
    let name = parse(text)?;
    if name.assembly.is_some() {
        return Err(raise(
            Fault::Argument,
            "Type names passed to Assembly.GetType() must not specify an assembly.",
        ));
    }
    Search { thread, home, ignores_case }.resolve(&name, Some(home))
}
