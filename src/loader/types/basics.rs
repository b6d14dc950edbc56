//! The few types that the type system itself is built on.

use crate::loader::{Assembly, Primitive, Result, Type};

/// The types without which no other can be loaded.
pub struct Basics {
    pub void: Type,
    pub object: Type,
    pub string: Type,
    pub value_type: Type,
    pub enum_type: Type,
    pub array: Type,
    pub delegate: Type,
    pub typed_reference: Type,
    primitives: Vec<Type>,
}

impl Basics {
    pub(in crate::loader) fn load(core: &'static Assembly) -> Result<Self> {
        let system = |name| core.require_type("System", name)?.as_type();
        Ok(Self {
            void: system("Void")?,
            object: system("Object")?,
            string: system("String")?,
            value_type: system("ValueType")?,
            enum_type: system("Enum")?,
            array: system("Array")?,
            delegate: system("Delegate")?,
            typed_reference: system("TypedReference")?,
            primitives: Primitive::ALL.iter().map(|p| system(p.name())).collect::<Result<_>>()?,
        })
    }

    pub fn primitive(&self, primitive: Primitive) -> Type {
        self.primitives[primitive as usize]
    }
}
