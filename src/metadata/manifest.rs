//! What an assembly says about itself: its name, references, files, resources and exported types.

use super::error::Result;
use super::{AssemblyName, Image, TableId, Token};

/// A resource that the manifest lists.
pub struct Resource<'a> {
    pub name: &'a str,
    /// Its place among the [embedded resources](Image::resource_data), unless it is in another file.
    pub offset: Option<u32>,
}

impl<'a> Image<'a> {
    /// The assembly's own name; `None` for a module without a manifest.
    pub fn name(&self) -> Result<Option<AssemblyName<'a>>> {
        if self.row_count(TableId::Assembly) == 0 {
            return Ok(None);
        }
        let row = self.tables().assembly(1)?;
        Ok(Some(AssemblyName {
            name: self.string(row.name)?,
            version: [row.major_version, row.minor_version, row.build_number, row.revision_number],
            culture: self.string(row.culture)?,
            key: self.blob(row.public_key)?,
            flags: row.flags,
        }))
    }

    /// The name in a row of the assembly reference table.
    pub fn reference(&self, row: u32) -> Result<AssemblyName<'a>> {
        let row = self.tables().assembly_ref(row)?;
        Ok(AssemblyName {
            name: self.string(row.name)?,
            version: [row.major_version, row.minor_version, row.build_number, row.revision_number],
            culture: self.string(row.culture)?,
            key: self.blob(row.public_key_or_token)?,
            flags: row.flags,
        })
    }

    /// The number of the algorithm that its files are hashed with.
    pub fn hash_algorithm(&self) -> Result<u32> {
        Ok(self.tables().assembly(1)?.hash_alg_id)
    }

    /// The namespace and the name in a row of the exported types, if it forwards a type that is not nested.
    pub fn forwarded_type(&self, row: u32) -> Result<Option<(&'a str, &'a str)>> {
        let row = self.tables().exported_type(row)?;
        let name = (self.string(row.type_namespace)?, self.string(row.type_name)?);
        Ok(Some(name).filter(|_| Token(row.implementation.0).table() == Some(TableId::AssemblyRef)))
    }

    /// All of the metadata, as the file has it.
    pub fn raw_metadata(&self) -> Result<&'a [u8]> {
        let directory = self.pe.cli_header()?.metadata;
        self.data_at(directory.rva, directory.size as usize)
    }

    pub fn module_name(&self) -> Result<&'a str> {
        self.string(self.tables().module(1)?.name)
    }

    /// The GUID that tells this build of the module from others; zeros if it has none.
    pub fn module_id(&self) -> Result<[u8; 16]> {
        Ok(self.metadata.guids().get_opt(self.tables().module(1)?.mvid).map_or([0; 16], |guid| guid.0))
    }

    /// The names of the assembly's other files.
    pub fn files(&self) -> Result<Vec<&'a str>> {
        (1..=self.row_count(TableId::File)).map(|row| self.string(self.tables().file(row)?.name)).collect()
    }

    pub fn resources(&self) -> Result<Vec<Resource<'a>>> {
        let read = |row| {
            let row = self.tables().manifest_resource(row)?;
            let offset = if row.implementation.is_null() { Some(row.offset) } else { None };
            Ok(Resource { name: self.string(row.name)?, offset })
        };
        (1..=self.row_count(TableId::ManifestResource)).map(read).collect()
    }

    /// The embedded resources, each after its length in four bytes.
    pub fn resource_data(&self) -> Result<&'a [u8]> {
        let directory = self.pe.cli_header()?.resources;
        self.data_at(directory.rva, directory.size as usize)
    }

    /// Visits the namespace and the name of each type that is not nested: first the forwarded ones, with the
    /// reference to their assembly, and then the defined ones, with their own token.
    pub fn visit_top_level_types(&self, mut visit: impl FnMut(&'a str, &'a str, Token)) -> Result<()> {
        for row in 1..=self.row_count(TableId::ExportedType) {
            let row = self.tables().exported_type(row)?;
            let home = Token(row.implementation.0);
            if home.table() == Some(TableId::AssemblyRef) {
                visit(self.string(row.type_namespace)?, self.string(row.type_name)?, home);
            }
        }
        for number in 1..=self.row_count(TableId::TypeDef) {
            let (row, token) = (self.tables().type_def(number)?, Token::new(TableId::TypeDef, number));
            if !row.is_nested() {
                visit(self.string(row.type_namespace)?, self.string(row.type_name)?, token);
            }
        }
        Ok(())
    }
}
