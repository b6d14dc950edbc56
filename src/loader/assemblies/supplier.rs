//! Assemblies that are in no file, and that the host supplies by name.

use super::image;
use crate::loader::{Assembly, LoadError, Loader, Origin, Result, Wanted};
use crate::metadata::Bytes;

/// Gives the bytes for `NAME`, or for `CULTURE/NAME`. It is called under no lock of the loader.
pub type Supplier = Box<dyn Fn(&str) -> Option<Vec<u8>> + Send + Sync>;

impl Loader {
    pub fn set_supplier(&self, supplier: Supplier) {
        self.supplier.get_or_init(|| supplier);
    }

    pub(super) fn ask_supplier(&'static self, wanted: Wanted<'_>) -> Result<Option<&'static Assembly>> {
        let Wanted { name, culture, .. } = wanted;
        let key = || if culture.is_empty() { name.to_owned() } else { format!("{culture}/{name}") };
        let Some(bytes) = self.supplier.get().and_then(|supply| supply(&key())) else { return Ok(None) };
        let (_, own) = image::parse(self.library, &bytes, None, Origin::Name)?;
        if !wanted.is_named(own.name, own.culture) {
            return Err(LoadError::bad_image(format!("The host's resolver gave '{own}' for '{}'.", key())));
        }
        self.load_bytes_as(Bytes::Owned(bytes.into()), Origin::Name).map(Some)
    }
}
