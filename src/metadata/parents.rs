//! From a row to the one that it belongs to.

use std::ops::Range;

use cildec::Rid;

use super::error::Result;
use super::{Image, TableId, Token};

impl Image<'_> {
    /// The class of a member or of a nested class, or the owner of a parameter. Null if the row has none.
    pub fn parent_of(&self, token: Token) -> Result<Token> {
        let (tables, row) = (self.tables(), token.rid());
        let class = match token.table() {
            Some(TableId::MemberRef) => return Ok(self.member_ref(row)?.parent),
            Some(TableId::MethodSpec) => return Ok(self.method_spec(row)?.generic),
            Some(TableId::GenericParam) => return Ok(Token(tables.generic_param(row)?.owner.0)),
            Some(TableId::Param) => {
                let method = tables.method_of_param(token.raw_row())?;
                return Ok(Token::new(TableId::MethodDef, method.map_or(0, |method| method.get())));
            }
            Some(TableId::TypeDef) => self.enclosing_type(token)?,
            Some(TableId::MethodDef) => self.owner_of_method(row)?,
            Some(TableId::Field) => self.owner_of_field(row)?,
            Some(TableId::Property) => {
                let map =
                    self.map_with(TableId::PropertyMap, row, |map| tables.property_range(Rid::new(map)))?;
                map.map(|map| tables.property_map(map)).transpose()?.map(|map| map.parent.get())
            }
            Some(TableId::Event) => {
                let map = self.map_with(TableId::EventMap, row, |map| tables.event_range(Rid::new(map)))?;
                map.map(|map| tables.event_map(map)).transpose()?.map(|map| map.parent.get())
            }
            _ => None,
        };
        Ok(Token::new(TableId::TypeDef, class.unwrap_or(0)))
    }

    /// The row of `maps` whose range has `row`. The ranges follow one another.
    fn map_with(
        &self,
        maps: TableId,
        row: u32,
        range_of: impl Fn(u32) -> cildec::Result<Range<u32>>,
    ) -> Result<Option<u32>> {
        let mut left = 1..self.row_count(maps) + 1;
        while !left.is_empty() {
            let middle = left.start.midpoint(left.end);
            match range_of(middle)? {
                range if range.contains(&row) => return Ok(Some(middle)),
                range if row < range.start => left.end = middle,
                _ => left.start = middle + 1,
            }
        }
        Ok(None)
    }
}
