//! Listing the members of a type that a name and binding flags select. The library narrows the list further.

use smallvec::SmallVec;

use super::native::Handles;
use super::objects::Info;
use crate::icalls::binding::{Class, bindings};
use crate::icalls::common::pointer::Pointer;
use crate::icalls::common::records::handle_of;
use crate::icalls::common::reflection::accessors::Accessors;
use crate::icalls::common::reflection::error::Result;
use crate::icalls::common::reflection::types::{is_constructor, is_public, same_ignoring_case, slot};
use crate::icalls::common::reflection::{accessors, array_methods};
use crate::loader::{Field, Method, MethodDef, Type, TypeDef};
use crate::metadata::TableId;
use crate::metadata::flags::MethodFlags;
use crate::vm::Thread;

pub const BINDINGS: &[Class] = bindings! {
    "System.RuntimeType" {
        "GetConstructors_native(BindingFlags)" => constructors,
        "GetEvents_native(nint, MemberListType)" => events,
        "GetFields_native(nint, BindingFlags, MemberListType)" => fields,
        "GetMethodsByName_native(nint, BindingFlags, MemberListType)" => methods,
        "GetNestedTypes_native(nint, BindingFlags, MemberListType)" => nested_types,
        "GetPropertiesByName_native(nint, BindingFlags, MemberListType)" => properties,
    }
};

bitflags::bitflags! {
    #[derive(Clone, Copy)]
    struct BindingFlags: u32 {
        const IGNORE_CASE = 0x1;
        const DECLARED_ONLY = 0x2;
        const INSTANCE = 0x4;
        const STATIC = 0x8;
        const PUBLIC = 0x10;
        const NON_PUBLIC = 0x20;
        const FLATTEN_HIERARCHY = 0x40;
    }
}

/// Fields and methods encode their access alike.
const ACCESS: u16 = MethodFlags::ACCESS.bits();
const PRIVATE: u16 = 0x1;
const PUBLIC: u16 = MethodFlags::PUBLIC.bits();

struct Query {
    ty: Type,
    name: Option<String>,
    flags: BindingFlags,
}

impl Query {
    /// `list` is a `MemberListType`.
    fn new(Info(ty): Info<Type>, name: Option<Pointer>, flags: u32, list: u32) -> Self {
        const ALL: u32 = 0;
        const CASE_INSENSITIVE: u32 = 2;
        let mut flags = BindingFlags::from_bits_retain(flags);
        if list == CASE_INSENSITIVE {
            flags |= BindingFlags::IGNORE_CASE;
        }
        let name =
            name.filter(|_| list != ALL).map(|name| String::from_utf8_lossy(name.c_string()).into_owned());
        Self { ty, name, flags }
    }

    /// The classes to look in, nearest first.
    fn classes(&self) -> Result<impl Iterator<Item = (Type, &'static TypeDef)>> {
        let count = if self.flags.contains(BindingFlags::DECLARED_ONLY) { 1 } else { usize::MAX };
        Ok(self.ty.lineage()?.take(count).filter_map(|class| Some((class, class.def()?))))
    }

    fn array_methods(&self, thread: &Thread) -> Result<impl Iterator<Item = Method>> {
        let all = array_methods::of(thread, self.ty)?.iter().copied();
        Ok(all.filter(|method| self.takes_name(method.def.name) && self.takes_method(self.ty, method.def)))
    }

    fn takes_name(&self, name: &str) -> bool {
        self.name.as_ref().is_none_or(|wanted| {
            wanted == name
                || self.flags.contains(BindingFlags::IGNORE_CASE) && same_ignoring_case(wanted, name)
        })
    }

    fn takes_access(&self, is_public: bool) -> bool {
        self.flags.contains(if is_public { BindingFlags::PUBLIC } else { BindingFlags::NON_PUBLIC })
    }

    fn takes(&self, owner: Type, access: u16, is_static: bool) -> bool {
        let is_hidden =
            access == PRIVATE || is_static && !self.flags.contains(BindingFlags::FLATTEN_HIERARCHY);
        self.takes_access(access == PUBLIC)
            && self.flags.contains(if is_static { BindingFlags::STATIC } else { BindingFlags::INSTANCE })
            && (owner == self.ty || !is_hidden)
    }

    fn takes_method(&self, owner: Type, def: &MethodDef) -> bool {
        self.takes(owner, def.flags.bits() & ACCESS, def.is_static())
    }
}

fn constructors(thread: &Thread, this: Info<Type>, flags: u32) -> Result<Handles> {
    let query = Query::new(this, None, flags, 0);
    let all = query.ty.def().map(TypeDef::methods).transpose()?.unwrap_or_default();
    let chosen = all.iter().filter(|def| is_constructor(def) && query.takes_method(query.ty, def));
    let implied = query.array_methods(thread)?.filter(|method| is_constructor(method.def));
    chosen.map(|def| def.on(query.ty)).chain(implied.map(Ok)).map(|method| Ok(method?.address())).collect()
}

fn methods(
    thread: &Thread,
    this: Info<Type>,
    name: Option<Pointer>,
    flags: u32,
    list: u32,
) -> Result<Handles> {
    let query = Query::new(this, name, flags, list);
    let implied = query.array_methods(thread)?.filter(|method| !is_constructor(method.def));
    let mut found: Vec<_> = implied.map(|method| method.address()).collect();
    let mut overridden = SmallVec::<[u32; 16]>::new();
    for (owner, class) in query.classes()? {
        for def in class.methods()?.iter().filter(|def| query.takes_name(def.name) && !is_constructor(def)) {
            if let Some(slot) = slot(def)? {
                if overridden.contains(&slot) {
                    continue;
                }
                overridden.push(slot);
            }
            if query.takes_method(owner, def) {
                found.push(def.on(owner)?.address());
            }
        }
    }
    Ok(found.into_iter().collect())
}

fn fields(
    thread: &Thread,
    this: Info<Type>,
    name: Option<Pointer>,
    flags: u32,
    list: u32,
) -> Result<Handles> {
    let (query, mut found) = (Query::new(this, name, flags, list), Vec::new());
    for (owner, class) in query.classes()? {
        for def in class.fields()?.iter().filter(|def| query.takes_name(def.name)) {
            if query.takes(owner, def.flags.bits() & ACCESS, def.is_static()) {
                found.push(handle_of(thread.vm.field_handle(Field { owner, def })));
            }
        }
    }
    Ok(found.into_iter().collect())
}

fn properties(
    thread: &Thread,
    this: Info<Type>,
    name: Option<Pointer>,
    flags: u32,
    list: u32,
) -> Result<Handles> {
    let (query, mut found) = (Query::new(this, name, flags, list), Vec::<&Accessors>::new());
    for (owner, _) in query.classes()? {
        for property in accessors::declared_by(thread, owner, TableId::Property)? {
            let defs = || property.methods.iter().map(|(_, method)| method.def);
            let access = defs().map(|def| def.flags.bits() & ACCESS).max().unwrap_or(PRIVATE);
            if query.takes_name(property.name)
                && query.takes(owner, access, defs().any(MethodDef::is_static))
                && !found.iter().any(|nearer| nearer.hides(property))
            {
                found.push(property);
            }
        }
    }
    Ok(found.into_iter().map(handle_of).collect())
}

fn events(thread: &Thread, this: Info<Type>, name: Option<Pointer>, list: u32) -> Result<Handles> {
    let (query, mut found) = (Query::new(this, name, 0, list), Vec::<&Accessors>::new());
    for (owner, _) in query.classes()? {
        for event in accessors::declared_by(thread, owner, TableId::Event)? {
            let is_private =
                event.methods.iter().all(|(_, method)| method.def.flags.bits() & ACCESS == PRIVATE);
            if query.takes_name(event.name)
                && (owner == query.ty || !is_private)
                && found.iter().all(|nearer| nearer.name != event.name)
            {
                found.push(event);
            }
        }
    }
    Ok(found.into_iter().map(handle_of).collect())
}

fn nested_types(
    _: &Thread,
    this: Info<Type>,
    name: Option<Pointer>,
    flags: u32,
    list: u32,
) -> Result<Handles> {
    let query = Query::new(this, name, flags, list);
    let all = query.ty.def().map(TypeDef::nested_types).transpose()?.unwrap_or_default();
    let chosen =
        all.into_iter().filter(|def| query.takes_name(def.name) && query.takes_access(is_public(def)));
    chosen.map(|def| Ok(def.as_type()?.address())).collect()
}
