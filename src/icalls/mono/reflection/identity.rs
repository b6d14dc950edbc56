//! The identity of an assembly, as `AssemblyName` reads it.

use super::assemblies;
use super::native::Handles;
use super::objects::Info;
use crate::icalls::binding::{Class, bindings};
use crate::icalls::common::io::current_directory;
use crate::icalls::common::pointer;
use crate::icalls::common::pointer::Pointer;
use crate::icalls::common::records::{Handle, handle_of};
use crate::icalls::common::reflection::caches::record;
use crate::icalls::common::reflection::display_names::Parsed;
use crate::icalls::common::reflection::error::Result;
use crate::loader::{Assembly, LoadError};
use crate::metadata::{AssemblyName, Bytes, Image, KeyToken, TableId};
use crate::vm::{ByRef, Storable, Str, Thread};

pub const BINDINGS: &[Class] = bindings! {
    "System.Reflection.AssemblyName" {
        "get_public_token(uint8*, uint8*, int32)" =>
            |_: &Thread, token: Pointer, key: Pointer, size: u32| token.write(&KeyToken::of_key(key.bytes(size as usize)).0),
        "GetNativeName(nint)" => own_name,
        "ParseAssemblyName(nint, MonoAssemblyName&, bool&, bool&)" => parse,
    }
    "System.Reflection.Assembly" {
        "InternalGetAssemblyName(string, MonoAssemblyName&, string&)" => name_in_file,
        "InternalGetReferencedAssemblies(Assembly)" => references,
    }
    "Mono.RuntimeMarshal" {
        "FreeAssemblyName(MonoAssemblyName&, bool)" => free,
    }
};

/// The library's `MonoAssemblyName`. Its pointers are null, or are to C strings or to a blob after its length.
#[derive(Clone, Copy, Default)]
#[repr(C)]
struct NativeName {
    name: usize,
    culture: usize,
    hash_value: usize,
    public_key: usize,
    /// In hexadecimal, and empty if there is none.
    token: [u8; 17],
    hash_algorithm: u32,
    hash_length: u32,
    flags: u32,
    version: [u16; 4],
    architecture: u16,
}

// SAFETY: it holds only numbers.
unsafe impl Storable<'_> for NativeName {}

impl NativeName {
    /// `keep` copies bytes to native memory, and ends them with a NUL.
    fn new(name: &AssemblyName<'_>, keep: impl Fn(&[u8]) -> Result<usize>) -> Result<Self> {
        const SHA1: u32 = 0x8004;
        let mut native = Self {
            name: keep(name.name.as_bytes())?,
            culture: keep(name.culture.as_bytes())?,
            hash_algorithm: SHA1,
            flags: name.flags,
            version: name.version,
            ..Self::default()
        };
        let digits = name.token().map(|token| token.to_string()).unwrap_or_default();
        for (place, digit) in native.token.iter_mut().zip(digits.bytes()) {
            *place = digit;
        }
        if name.flags & AssemblyName::HAS_PUBLIC_KEY != 0 && !name.key.is_empty() {
            // The form of a compressed length that takes four bytes.
            let length = (name.key.len() as u32 | 0xc000_0000).to_be_bytes();
            native.public_key = keep(&[&length, name.key].concat())?;
        }
        Ok(native)
    }

    /// A name that the library will free.
    fn lent(thread: &Thread, name: &AssemblyName<'_>) -> Result<Self> {
        Self::new(name, |bytes| Ok(pointer::allocate_text(thread, bytes)?))
    }
}

fn free(thread: &Thread, name: ByRef<NativeName>, is_allocated: bool) {
    let NativeName { name: text, culture, public_key, .. } = name.get();
    for block in [text, culture, public_key, if is_allocated { name.address() } else { 0 }] {
        // SAFETY: the library frees only names that were lent to it, whose blocks are from C's allocator.
        pointer::free(thread, unsafe { Pointer::new(block) });
    }
}

fn own_name(thread: &Thread, Handle(assembly): Handle<Assembly>) -> Result<usize> {
    let keep =
        |bytes: &[u8]| Ok(assembly.loader.arena.slice(&[bytes, &[0]].concat()).as_ptr().expose_provenance());
    record(thread, assembly.address(), || NativeName::new(&assembly.name, keep)).map(handle_of)
}

fn references(thread: &Thread, Info(assembly): Info<&'static Assembly>) -> Result<Handles> {
    let reference = |row| {
        let name =
            NativeName { hash_algorithm: 0, ..NativeName::lent(thread, &assembly.image.reference(row)?)? };
        // SAFETY: the block has the size of a name.
        let block = unsafe { pointer::allocate(thread, size_of::<NativeName>()) }?;
        block.set(thread, name);
        Ok(block.address())
    };
    (1..=assembly.image.row_count(TableId::AssemblyRef)).map(reference).collect()
}

fn parse(
    thread: &Thread,
    text: Pointer,
    out: ByRef<NativeName>,
    has_version: ByRef<u8>,
    has_token: ByRef<u8>,
) -> Result<bool> {
    let Some(parsed) = str::from_utf8(text.c_string()).ok().and_then(Parsed::new) else { return Ok(false) };
    let name = parsed.identity();
    let mut native = NativeName { hash_algorithm: 0, ..NativeName::lent(thread, &name)? };
    if parsed.culture.is_none() {
        // SAFETY: the block is from C's allocator, and nothing else has its address.
        pointer::free(thread, unsafe { Pointer::new(std::mem::take(&mut native.culture)) });
    }
    out.set(thread, native);
    has_version.set(thread, parsed.version.is_some().into());
    has_token.set(thread, parsed.key.is_some().into());
    Ok(true)
}

/// Reads the name without loading the assembly.
fn name_in_file(
    thread: &Thread,
    path: Str,
    out: ByRef<NativeName>,
    code_base: ByRef<Option<Str>>,
) -> Result<()> {
    let path = path.to_string();
    let bytes = Bytes::read(&current_directory::resolve(thread.vm, &path))
        .map_err(|error| LoadError::unreadable(path.as_ref(), &error))?;
    let refuse =
        |why: &dyn std::fmt::Display| LoadError::bad_image(format!("Could not load '{path}': {why}."));
    let name = Image::parse(&bytes).map_err(|error| refuse(&error))?.name()?;
    code_base.set(thread, Some(thread.new_string(&assemblies::file_uri(&path, false))?));
    out.set(thread, NativeName::lent(thread, &name.ok_or_else(|| refuse(&"it has no assembly manifest"))?)?);
    Ok(())
}
