//! What to tell someone who has passed a file that is no assembly to run: which file to pass instead.

use std::path::{Path, PathBuf};

use crate::loader::{Refusal, Unfit};
use crate::metadata::ImageError;

/// What the file is and what to do about that, if there is more to say than the loader's reason.
pub(super) fn advise(refusal: &Refusal) -> Option<String> {
    let path = refusal.path.as_deref();
    let advice = match &refusal.reason {
        Unfit::Unparsed(ImageError::Native | ImageError::Elf) => for_native_code(path?),
        Unfit::Unparsed(ImageError::NotPe) => for_source(path?)?.to_owned(),
        reason @ Unfit::ReferenceOnly(name) => match path.and_then(built_with) {
            Some(real) => format!("{reason}; pass '{}' instead", real.display()),
            None => format!("{reason}; pass the {name}.dll that the build puts under bin instead"),
        },
        reason @ Unfit::NeedsDotnet => format!(
            "{reason}; choose .NET's, with `ClassLibrary::Dotnet` or `Config::program` in Rust, or the class \
             library \"dotnet\" in C and on the command line"
        ),
        _ => return None,
    };
    Some(refusal.because(&advice))
}

fn for_native_code(path: &Path) -> String {
    let extension = path.extension().and_then(|end| end.to_str()).filter(|&end| end != "exe");
    let mut assembly = path.with_extension(extension.unwrap_or("")).into_os_string();
    assembly.push(".dll");
    if Path::new(&assembly).is_file() {
        return format!("it is the native launcher; pass '{}' instead", assembly.display());
    }
    "it is native code, not a .NET assembly; if `dotnet` built it, pass the program's .dll instead".to_owned()
}

fn for_source(path: &Path) -> Option<&'static str> {
    match path.extension()?.to_str()? {
        "cs" => Some("it is C# source; compile it first, for example with mcs"),
        "il" => Some("it is CIL source; assemble it first, with ilasm"),
        "csproj" => Some("it is a project; run `dotnet build`, and pass the .dll that it puts under bin"),
        _ => None,
    }
}

/// `bin/X/NAME.dll`, if it exists and `path` is `obj/X/ref/NAME.dll`.
fn built_with(path: &Path) -> Option<PathBuf> {
    let folder = path.parent()?.parent()?;
    let obj = folder.ancestors().find(|ancestor| ancestor.ends_with("obj"))?;
    let real = obj.with_file_name("bin").join(folder.strip_prefix(obj).ok()?).join(path.file_name()?);
    if real.is_file() { Some(real) } else { None }
}
