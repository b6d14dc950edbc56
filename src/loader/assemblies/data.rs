//! The data that an assembly holds for static fields at labels (ECMA-335 II.16.3).
//!
//! Fields may overlap there, and code may step from one item to the next. So a runtime makes one writable copy of all
//! the labelled data of a section, when a field in it is first used.

use std::ops::Range;

use crate::loader::{Assembly, FieldDef, LoadError, Result, Scope};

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

        let (key, copies) = ((std::ptr::from_ref(assembly).addr(), start), &assembly.loader.data);
        let known = copies.lock().get(&key).cloned();
        let (labels, address) = match known {
            Some(copy) => copy,
            None => {
                let copy = assembly.copy_data(assembly.labelled_data(start..end)?)?;
                copies.lock().entry(key).or_insert(copy).clone()
            }
        };
        if label < labels.start || label + layout.size > labels.end {
            return Err(unusable());
        }
        Ok(address + (label - labels.start) as usize)
    }
}

impl Assembly {
    /// A section from its first label on. In a precompiled image, megabytes of machine code follow the last item.
    fn labelled_data(&'static self, section: Range<u32>) -> Result<Range<u32>> {
        let mut labels = self.image.labels().collect::<Result<Vec<_>, _>>()?;
        labels.retain(|(label, _)| section.contains(label));
        let first = labels.iter().map(|&(label, _)| label).min().unwrap_or(section.end);
        match labels.into_iter().max_by_key(|&(label, _)| label) {
            Some((last, field)) if self.image.is_precompiled()? => {
                Ok(first..last.saturating_add(self.field(field)?.ty()?.size()?).min(section.end))
            }
            _ => Ok(first..section.end),
        }
    }

    /// Returns the labels, and the address of the first in the copy.
    fn copy_data(&self, labels: Range<u32>) -> Result<(Range<u32>, usize)> {
        // What the file does not hold of a section is zeros.
        let (first, size, bytes) = (labels.start, labels.len(), self.image.data_from(labels.start));
        let memory = size.checked_add(ALIGNMENT as usize).and_then(|size| self.loader.arena.zeroed(size));
        let memory = memory.ok_or_else(LoadError::out_of_memory)?.as_ptr();
        let copy = memory.wrapping_add((first as usize).wrapping_sub(memory.addr()) % ALIGNMENT as usize);
        // SAFETY: the memory is new, and has `size` bytes after the padding.
        unsafe { copy.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len().min(size)) };
        Ok((labels, copy.expose_provenance()))
    }
}
