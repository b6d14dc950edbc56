//! The identity of an assembly, its public key token, and its display name.

use std::fmt;

/// The identity of an assembly, or of one that it refers to.
#[derive(Clone, Copy, Debug)]
pub struct AssemblyName<'a> {
    pub name: &'a str,
    pub version: [u16; 4],
    pub culture: &'a str,
    /// The public key, or in a reference usually its token. Empty if the assembly is not signed.
    pub key: &'a [u8],
    pub flags: u32,
}

/// What stands for a public key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KeyToken(pub [u8; 8]);

impl KeyToken {
    /// The last eight bytes of the key's hash, reversed (ECMA-335 II.6.3).
    pub fn of_key(key: &[u8]) -> Self {
        let hash = sha1_smol::Sha1::from(key).digest().bytes();
        Self(std::array::from_fn(|index| hash[hash.len() - 1 - index]))
    }

    /// From sixteen hexadecimal digits.
    pub fn parse(text: &str) -> Option<Self> {
        let number = u64::from_str_radix(text, 16).ok().filter(|_| text.len() == 16)?;
        Some(Self(number.to_be_bytes()))
    }
}

impl fmt::Display for KeyToken {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", u64::from_be_bytes(self.0))
    }
}

impl AssemblyName<'_> {
    /// The flag that says that a name has a whole public key, and not its token.
    pub const HAS_PUBLIC_KEY: u32 = 0x1;
    pub const RETARGETABLE: u32 = 0x100;

    /// `None` if the assembly is not signed.
    pub fn token(&self) -> Option<KeyToken> {
        match self.key.try_into() {
            _ if self.key.is_empty() => None,
            Ok(token) if self.flags & Self::HAS_PUBLIC_KEY == 0 => Some(KeyToken(token)),
            _ => Some(KeyToken::of_key(self.key)),
        }
    }

    /// A version of two to four numbers.
    pub fn parse_version(text: &str) -> Option<[u16; 4]> {
        let numbers = text.split('.').map(|number| number.parse().ok()).collect::<Option<Vec<u16>>>()?;
        (2..=4)
            .contains(&numbers.len())
            .then(|| std::array::from_fn(|index| numbers.get(index).copied().unwrap_or(0)))
    }
}

impl fmt::Display for AssemblyName<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, [major, minor, build, revision]) = (self.name, self.version);
        let culture = if self.culture.is_empty() { "neutral" } else { self.culture };
        let token = self.token().map_or("null".into(), |token| token.to_string());
        write!(
            f,
            "{name}, Version={major}.{minor}.{build}.{revision}, Culture={culture}, PublicKeyToken={token}"
        )?;
        if self.flags & Self::RETARGETABLE != 0 {
            f.write_str(", Retargetable=Yes")?;
        }
        Ok(())
    }
}
