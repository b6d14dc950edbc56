//! Why a file is no assembly to run, and which file to pass instead.

use std::path::Path;

use super::probe::is_framework;
use super::{LoadError, Origin};
use crate::metadata::{AssemblyName, DecodeError, Image, ImageError, TableId, Token};

/// The image and its name, unless the bytes are no assembly that can be loaded in this way.
pub(super) fn parse<'a>(
    bytes: &'a [u8],
    path: Option<&Path>,
    origin: Origin,
) -> Result<(Image<'a>, AssemblyName<'a>), LoadError> {
    let refuse = |why: &dyn std::fmt::Display| {
        let what = path.map_or("the assembly".into(), |path| format!("'{}'", path.display()));
        LoadError::bad_image(format!("Could not load {what}: {why}."))
    };
    let image = Image::parse(bytes).map_err(|error| refuse(&unparsed(&error, bytes, path)))?;
    let name = image.name().map_err(|error| refuse(&error))?;
    let name = name.ok_or_else(|| refuse(&"it is a module, with no assembly manifest"))?;
    if origin != Origin::Inspection
        && let Some(reason) = reference_only(&image, name.name, path)?
    {
        return Err(refuse(&reason));
    }
    Ok((image, name))
}

/// The reason for a file that could not be parsed.
fn unparsed(error: &ImageError, bytes: &[u8], path: Option<&Path>) -> String {
    let is_native = matches!(error, ImageError::Native) || bytes.starts_with(b"\x7fELF");
    let extension = path.and_then(|path| path.extension()?.to_str());
    let advice = match (error, extension, path) {
        (_, _, Some(path)) if is_native => {
            let mut assembly =
                path.with_extension(extension.filter(|&end| end != "exe").unwrap_or("")).into_os_string();
            assembly.push(".dll");
            if Path::new(&assembly).is_file() {
                return format!("it is the native launcher; pass '{}' instead", assembly.display());
            }
            "it is native code, not a .NET assembly; if `dotnet` built it, pass the program's .dll instead"
        }
        (ImageError::NotPe, Some("cs"), _) => "it is C# source; compile it first, for example with mcs",
        (ImageError::NotPe, Some("il"), _) => "it is CIL source; assemble it first, with ilasm",
        (ImageError::NotPe, Some("csproj"), _) => {
            "it is a project; run `dotnet build`, and pass the .dll that it puts under bin"
        }
        _ => return error.to_string(),
    };
    advice.to_owned()
}

/// The reason, if the image is a reference assembly. A facade may call itself one, and is still of use.
fn reference_only(image: &Image<'_>, name: &str, path: Option<&Path>) -> Result<Option<String>, DecodeError> {
    let manifest = Token::new(TableId::Assembly, 1);
    if is_framework(name)
        || image
            .attribute(manifest, "System.Runtime.CompilerServices", "ReferenceAssemblyAttribute")?
            .is_none()
    {
        return Ok(None);
    }
    let instead = match path.and_then(built_with) {
        Some(real) => format!("'{real}'"),
        None => format!("the {name}.dll that the build puts under bin"),
    };
    Ok(Some(format!("it is a reference assembly, which has no code; pass {instead} instead")))
}

/// `bin/X/NAME.dll`, if it exists and `path` is `obj/X/ref/NAME.dll`.
fn built_with(path: &Path) -> Option<String> {
    let folder = path.parent()?.parent()?;
    let obj = folder.ancestors().find(|ancestor| ancestor.ends_with("obj"))?;
    let real = obj.with_file_name("bin").join(folder.strip_prefix(obj).ok()?).join(path.file_name()?);
    real.is_file().then(|| real.display().to_string())
}
