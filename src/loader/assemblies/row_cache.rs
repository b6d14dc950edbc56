//! A cache with a cell for each row of a table.

use once_cell::race::OnceRef;

use crate::loader::{LoadError, Result};
use crate::metadata::{Image, TableId};

/// One lazily computed value for each row of a table.
pub(in crate::loader) struct RowCache<T: 'static>(TableId, Box<[OnceRef<'static, T>]>);

impl<T> RowCache<T> {
    pub(in crate::loader) fn new(image: &Image<'_>, table: TableId) -> Self {
        Self(table, (0..image.row_count(table)).map(|_| OnceRef::new()).collect())
    }

    pub(in crate::loader) fn cell(&self, row: u32) -> Result<&OnceRef<'static, T>> {
        let cell = self.1.get((row as usize).wrapping_sub(1));
        cell.ok_or_else(|| LoadError::bad_image(format!("There is no row {row} in the {} table.", self.0)))
    }
}
