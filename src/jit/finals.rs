//! Read-only statics as constants.
//!
//! CIL may store to such a field, or through its address, anywhere. So a field is built into code only if no loaded
//! assembly does either outside the field's own static constructor. Code that comes later, and stores to one that
//! has been built in, throws.

use hashbrown::HashSet;
use parking_lot::Mutex;

use crate::loader::{Assembly, FieldDef, Result, Scope, restraint};
use crate::metadata::cil::{Instructions, OpCode};
use crate::metadata::{TableId, Token};

/// Which read-only statics are constants, and which must not become so.
#[derive(Default)]
pub struct Finals(Mutex<Knowledge>);

#[derive(Default)]
struct Knowledge {
    searched: HashSet<&'static Assembly>,
    changing: HashSet<Reference>,
    built_in: HashSet<&'static FieldDef>,
}

/// How CIL names a field. To resolve one of another assembly might load that, so its name has to do.
#[derive(PartialEq, Eq, Hash)]
enum Reference {
    Defined(&'static Assembly, Token),
    Named(&'static str),
}

impl Reference {
    fn to(field: &FieldDef) -> [Self; 2] {
        [Reference::Defined(field.owner.assembly, field.token), Reference::Named(field.name)]
    }
}

impl Finals {
    /// Whether the field can be built into code. If so, nothing changes it from now on.
    pub fn build_in(&self, field: &'static FieldDef) -> bool {
        // The class library keeps to its own declarations.
        if !field.owner.assembly.is_library {
            for assembly in
                field.owner.loader().assemblies().into_iter().filter(|assembly| !assembly.is_library)
            {
                self.search(assembly);
            }
            if restraint::check().is_err() {
                return false;
            }
        }
        let mut known = self.0.lock();
        if known.built_in.contains(field) {
            return true;
        } else if Reference::to(field).iter().any(|reference| known.changing.contains(reference)) {
            return false;
        }
        known.built_in.insert(field)
    }

    /// Whether code may change the field. If so, it is never built in.
    pub fn keep_variable(&self, field: &'static FieldDef) -> bool {
        let mut known = self.0.lock();
        known.changing.insert(Reference::Defined(field.owner.assembly, field.token));
        !known.built_in.contains(field)
    }

    fn search(&self, assembly: &'static Assembly) {
        if self.0.lock().searched.contains(assembly) {
            return;
        }
        // A method that cannot be read cannot run either.
        let rows = 1..=assembly.image.row_count(TableId::MethodDef);
        let changed: Vec<_> =
            rows.flat_map(|row| statics_changed_by(assembly, row).unwrap_or_default()).collect();
        let mut known = self.0.lock();
        known.changing.extend(changed);
        if restraint::check().is_ok() {
            known.searched.insert(assembly);
        }
    }
}

/// The statics that a method stores to or takes the address of, except those that it is the constructor of.
fn statics_changed_by(assembly: &'static Assembly, row: u32) -> Result<Vec<Reference>> {
    const ENCODINGS: [u8; 2] = [0x7f, 0x80];
    let (image, mut changed) = (&assembly.image, Vec::new());
    let method = Token::new(TableId::MethodDef, row);
    let code = image.body(method)?.map_or(&[][..], |body| body.code);
    if !code.iter().any(|byte| ENCODINGS.contains(byte)) {
        return Ok(changed);
    }
    let own_fields = match image.method_def(row)?.name {
        ".cctor" => assembly.method(method)?.def.owner.fields()?,
        _ => &[],
    };
    for instruction in Instructions::new(code).map_while(Result::ok) {
        let (OpCode::Stsfld | OpCode::Ldsflda, Some(token)) =
            (instruction.opcode, instruction.operand.token())
        else {
            continue;
        };
        let reference = match token.table() {
            Some(TableId::MemberRef) => Reference::Named(image.member_ref(token.rid())?.name),
            _ => Reference::Defined(assembly, token),
        };
        if !own_fields.iter().any(|own| Reference::to(own).contains(&reference)) {
            changed.push(reference);
        }
    }
    Ok(changed)
}
