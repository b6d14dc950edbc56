//! The name of an assembly, as the library passes it and as it takes it.

use crate::icalls::common::pointer::Pointer;
use crate::icalls::common::reflection::error::Result;
use crate::icalls::dotnet::arguments::wide_text;
use crate::icalls::dotnet::reflection::objects::{NameParts, name_object};
use crate::loader::Wanted;
use crate::metadata::AssemblyName;
use crate::vm::{Object, Thread};

/// A number of a version that is not given.
const UNSPECIFIED: u16 = u16::MAX;

/// What a program or a reference asks for.
pub struct Request {
    name: String,
    version: [u16; 4],
    culture: String,
    key: Vec<u8>,
    flags: u32,
}

impl From<AssemblyName<'_>> for Request {
    fn from(AssemblyName { name, version, culture, key, flags }: AssemblyName<'_>) -> Self {
        Self { name: name.into(), version, culture: culture.into(), key: key.into(), flags }
    }
}

impl Request {
    pub fn from_parts(parts: Pointer) -> Self {
        // SAFETY: the library passes such a struct, whose texts and key it has pinned.
        let (parts, [name, culture, key]) = unsafe {
            let parts = std::ptr::with_exposed_provenance::<NameParts>(parts.address()).read();
            (parts, [parts.name.addr(), parts.culture.addr(), parts.key.addr()].map(|it| Pointer::new(it)))
        };
        Self {
            name: name.map(wide_text).unwrap_or_default(),
            version: parts.version,
            culture: culture.map(wide_text).unwrap_or_default(),
            key: key.map(|key| key.bytes(parts.key_length as usize).to_vec()).unwrap_or_default(),
            flags: parts.flags,
        }
    }

    /// With zero for each number that is not given.
    pub fn identity(&self) -> AssemblyName<'_> {
        let Self { name, version, culture, key, flags } = self;
        let version = version.map(|number| if number == UNSPECIFIED { 0 } else { number });
        AssemblyName { name, version, culture, key, flags: *flags }
    }

    pub fn wanted(&self) -> Wanted<'_> {
        Wanted::from(&self.identity())
    }

    pub fn display_name(&self) -> String {
        let identity = self.identity();
        let whole = identity.to_string();
        let numbers: Vec<_> =
            self.version.iter().take_while(|&&it| it != UNSPECIFIED).map(u16::to_string).collect();
        let version =
            if numbers.is_empty() { String::new() } else { format!(", Version={}", numbers.join(".")) };
        let rest = whole.rfind(", Culture=").map_or("", |start| &whole[start..]);
        format!("{}{version}{rest}", self.name)
    }

    /// As a `System.Reflection.AssemblyName`.
    pub fn to_object<'t>(&self, thread: &'t Thread) -> Result<Object<'t>> {
        name_object(thread, &AssemblyName { version: self.version, ..self.identity() })
    }
}
