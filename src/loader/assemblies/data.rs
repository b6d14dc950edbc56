//! The data that an assembly holds for static fields at labels (ECMA-335 II.16.3).
//!
//! Fields may overlap there, and code may step from one item to the next. So a runtime makes one writable copy of all
//! the labelled data of a section, when a field in it is first used.

use crate::loader::{Assembly, FieldDef, LoadError, Result};

/// Data keeps its place modulo this, and so the alignment that its compiler gave it.
const ALIGNMENT: u32 = 16;

impl FieldDef {
    fn label(&self) -> Result<Option<u32>> {
        Ok(self.owner.assembly.image.label_of(self.token)?)
    }

    /// The bytes that the assembly holds for the field, if it has any.
    pub fn initial_data(&self) -> Result<Option<&'static [u8]>> {
        let Some(label) = self.label()? else { return Ok(None) };
        Ok(Some(self.owner.assembly.image.data_at(label, self.ty()?.size()? as usize)?))
    }

    /// The address of a field that is at a label.
    pub fn data_address(&self) -> Result<usize> {
        let (assembly, layout) = (self.owner.assembly, self.ty()?.value_layout()?);
        let unusable =
            || LoadError::bad_image(format!("The field '{}' has no usable initial data.", self.name));
        let label = self.label()?.filter(|_| layout.references.is_empty()).ok_or_else(unusable)?;
        let section = assembly.image.section_at(label).ok_or_else(unusable)?;
        let (start, size) = (section.start, section.size);
        let end = start.checked_add(size).filter(|end| end - label >= layout.size).ok_or_else(unusable)?;

        let (key, mut copies) = ((std::ptr::from_ref(assembly).addr(), start), assembly.loader.data.lock());
        let (first, address) = match copies.get(&key) {
            Some(&copy) => copy,
            None => *copies.entry(key).or_insert(assembly.copy_data(start, end)?),
        };
        Ok(address + label.checked_sub(first).ok_or_else(unusable)? as usize)
    }
}

impl Assembly {
    /// Copies a section from its first label on. Returns that label, and its address in the copy.
    fn copy_data(&self, start: u32, end: u32) -> Result<(u32, usize)> {
        let mut first = end;
        for label in self.image.labels() {
            let label = label?;
            if (start..first).contains(&label) {
                first = label;
            }
        }
        // What the file does not hold of a section is zeros.
        let (size, bytes) = ((end - first) as usize, self.image.data_from(first));
        let memory = size.checked_add(ALIGNMENT as usize).and_then(|size| self.loader.arena.zeroed(size));
        let memory = memory.ok_or_else(LoadError::out_of_memory)?.as_ptr();
        let copy = memory.wrapping_add((first as usize).wrapping_sub(memory.addr()) % ALIGNMENT as usize);
        // SAFETY: the memory is new, and has `size` bytes after the padding.
        unsafe { copy.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len().min(size)) };
        Ok((first, copy.expose_provenance()))
    }
}
