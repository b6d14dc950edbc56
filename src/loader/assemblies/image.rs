//! Makes some bytes an assembly, or gives the reason why they are none.

use std::path::Path;
use std::sync::atomic::AtomicBool;

use once_cell::sync::OnceCell;

use super::assembly::Link;
use super::origin::Source;
use super::row_cache::RowCache;
use crate::loader::definitions::token_cache::TokenCache;
use crate::loader::{Assembly, Description, LoadContext, Loader, Origin, Refusal, Result, Unfit};
use crate::metadata::{AssemblyName, Bytes, Image, TableId, Token};

impl Assembly {
    pub(super) fn new(
        loader: &'static Loader,
        bytes: &'static Bytes,
        source: Option<Source>,
        origin: Origin,
        context: Option<&'static LoadContext>,
    ) -> Result<Self> {
        let (path, link_path, is_in_library) = match source {
            Some(Source { path, link: link_path, is_in_library }) => (Some(path), link_path, is_in_library),
            None => (None, None, false),
        };
        let (image, name) = parse(loader.library, bytes, path.as_deref(), origin)?;
        Ok(Self {
            name,
            is_library: origin == Origin::Core || is_in_library && (loader.library.trusts)(&name),
            was_supplied: AtomicBool::new(false),
            is_built_for_debugging: OnceCell::new(),
            configuration: OnceCell::new(),
            pdbs: Default::default(),
            links: (0..image.row_count(TableId::AssemblyRef)).map(|_| Link::default()).collect(),
            definitions: RowCache::new(&image, TableId::TypeDef),
            references: RowCache::new(&image, TableId::TypeRef),
            by_name: OnceCell::new(),
            tokens: TokenCache::new(&image),
            loader,
            bytes,
            image,
            path,
            link_path,
            origin,
            context,
            original: None,
            is_core: origin == Origin::Core,
        })
    }

    /// A later build of this assembly. A reference that both have means the same.
    pub(in crate::loader) fn new_edition(&'static self, bytes: &'static Bytes) -> Result<Self> {
        let source =
            self.path.clone().map(|path| Source { path, link: self.link_path.clone(), is_in_library: false });
        let edition = Self {
            original: Some(self),
            ..Self::new(self.loader, bytes, source, self.origin, self.context)?
        };
        if let Some(reason) = self.loader.installation.objection_to(&edition.image) {
            return Err(Refusal { path: None, reason }.into());
        }
        let found: Vec<_> = self.links.iter().filter_map(|link| link.target.get()).collect();
        for row in 1..=edition.image.row_count(TableId::AssemblyRef) {
            let name = edition.image.reference(row)?.name;
            if let Some(&target) = found.iter().find(|target| target.name.name == name) {
                edition.supply(row, Some(target))?;
            }
        }
        Ok(edition)
    }
}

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
