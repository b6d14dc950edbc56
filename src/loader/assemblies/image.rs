//! Whether some bytes are an assembly that can be loaded, and the reason if they are not.

use std::path::Path;

use crate::loader::{Description, Origin, Refusal, Result, Unfit};
use crate::metadata::{AssemblyName, Image, Token};

/// The image and its name, unless the bytes are no assembly that can be loaded in this way.
pub(super) fn parse<'a>(
    library: &Description,
    bytes: &'a [u8],
    path: Option<&Path>,
    origin: Origin,
) -> Result<(Image<'a>, AssemblyName<'a>)> {
    let refuse = |reason| Refusal { path: path.map(Path::to_owned), reason };
    let image = Image::parse(bytes).map_err(|error| refuse(Unfit::Unparsed(error)))?;
    let name = image.name().map_err(|error| refuse(Unfit::Unnamed(error)))?;
    let name = name.ok_or_else(|| refuse(Unfit::Module))?;
    // A facade may call itself a reference assembly, and is still of use.
    if origin != Origin::Inspection && !(library.is_framework)(name.name) && is_reference_only(&image)? {
        return Err(refuse(Unfit::ReferenceOnly(name.name.to_owned())).into());
    }
    Ok((image, name))
}

fn is_reference_only(image: &Image<'_>) -> Result<bool> {
    Ok(image
        .attribute(Token::MANIFEST, "System.Runtime.CompilerServices", "ReferenceAssemblyAttribute")?
        .is_some())
}
