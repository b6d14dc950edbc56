//! The identity of an assembly: `AssemblyName`, display names and public key tokens.

use crate::metadata::AssemblyName;

/// The flag that says that a name has a whole public key, and not its token.
const HAS_PUBLIC_KEY: u32 = 0x1;
const RETARGETABLE: u32 = 0x100;

/// The last eight bytes of the key's hash, reversed (ECMA-335 II.6.3).
fn token_of_key(key: &[u8]) -> Vec<u8> {
    sha1_smol::Sha1::from(key).digest().bytes().into_iter().rev().take(8).collect()
}

fn hexadecimal(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

fn token(name: &AssemblyName<'_>) -> Vec<u8> {
    let is_whole = name.flags & HAS_PUBLIC_KEY != 0 || name.key.len() > 8;
    if is_whole && !name.key.is_empty() { token_of_key(name.key) } else { name.key.to_vec() }
}

pub fn display_name(name: &AssemblyName<'_>) -> String {
    let [major, minor, build, revision] = name.version;
    let culture = if name.culture.is_empty() { "neutral" } else { name.culture };
    let token = if name.key.is_empty() { "null".into() } else { hexadecimal(&token(name)) };
    let retargetable = if name.flags & RETARGETABLE == 0 { "" } else { ", Retargetable=Yes" };
    format!(
        "{}, Version={major}.{minor}.{build}.{revision}, Culture={culture}, PublicKeyToken={token}{retargetable}",
        name.name
    )
}
