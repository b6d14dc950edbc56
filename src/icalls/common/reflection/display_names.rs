//! Parsing the display name of an assembly.

use crate::loader::Wanted;
use crate::metadata::AssemblyName;

/// What a display name says. Only the simple name is required.
#[derive(Default)]
pub struct Parsed<'a> {
    name: &'a str,
    pub version: Option<[u16; 4]>,
    pub culture: Option<&'a str>,
    /// A token or a whole key; empty for `null`.
    pub key: Option<Vec<u8>>,
    flags: u32,
}

impl<'a> Parsed<'a> {
    pub fn new(text: &'a str) -> Option<Self> {
        let unquoted = |part: &'a str| part.trim().trim_matches(['"', '\'']);
        let mut parts = text.split(',');
        let name = parts.next().map(unquoted).filter(|name| !name.is_empty() && !name.contains('='))?;
        let mut parsed = Self { name, ..Self::default() };
        for part in parts {
            let (key, value) = part.split_once('=')?;
            parsed.set(&key.trim().to_ascii_lowercase(), unquoted(value))?;
        }
        Some(parsed)
    }

    pub fn identity(&self) -> AssemblyName<'_> {
        AssemblyName {
            name: self.name,
            version: self.version.unwrap_or_default(),
            culture: self.culture.unwrap_or_default(),
            key: self.key.as_deref().unwrap_or_default(),
            flags: self.flags,
        }
    }

    pub fn wanted(&self) -> Wanted<'_> {
        Wanted { version: self.version, ..Wanted::from(&self.identity()) }
    }

    fn set(&mut self, key: &str, value: &'a str) -> Option<()> {
        match key {
            "version" => self.version = Some(AssemblyName::parse_version(value)?),
            "culture" => self.culture = Some(if value.eq_ignore_ascii_case("neutral") { "" } else { value }),
            "publickeytoken" => {
                self.key = Some(parse_bytes(value).filter(|token| matches!(token.len(), 0 | 8))?)
            }
            "publickey" => {
                (self.key, self.flags) =
                    (Some(parse_bytes(value)?), self.flags | AssemblyName::HAS_PUBLIC_KEY)
            }
            "retargetable" if value.eq_ignore_ascii_case("yes") => self.flags |= AssemblyName::RETARGETABLE,
            _ => {}
        }
        Some(())
    }
}

fn parse_bytes(text: &str) -> Option<Vec<u8>> {
    let digits = if text.eq_ignore_ascii_case("null") { "" } else { text };
    (0..digits.len()).step_by(2).map(|at| u8::from_str_radix(digits.get(at..at + 2)?, 16).ok()).collect()
}
