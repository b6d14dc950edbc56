//! How managed values travel as IR values.
//!
//! A value of a few scalars travels as those scalars. A larger one travels as a pointer to a copy, which the
//! callee may change. A larger result goes to a buffer in the caller's frame, whose address is the last
//! argument. Coming last, it leaves `this` no different from a first parameter, which delegates rely on.

use smallvec::{SmallVec, smallvec};

use crate::abi::WORD;
use crate::ir::{self, Mem, Ty};
use crate::loader::{Convention, Primitive, Result, Signature, Storage, Type};

/// One scalar of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Part {
    pub offset: i32,
    pub mem: Mem,
}

/// The machine's view of a type.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Repr {
    /// `void` and an empty struct have no parts.
    Scalars(SmallVec<[Part; 4]>),
    Block {
        size: u32,
        references: &'static [u32],
    },
}

/// The access that moves a value which is no struct.
pub fn mem_of(storage: Storage) -> Option<Mem> {
    use Primitive::*;
    Some(match storage {
        Storage::Void | Storage::Struct => return None,
        Storage::Reference => Mem::Ref,
        Storage::ByRef | Storage::Primitive(I | U) => Mem::WORD,
        Storage::Primitive(I1) => Mem::I8,
        Storage::Primitive(U1 | Bool) => Mem::U8,
        Storage::Primitive(I2) => Mem::I16,
        Storage::Primitive(U2 | Char) => Mem::U16,
        Storage::Primitive(I4 | U4) => Mem::I32,
        Storage::Primitive(I8 | U8) => Mem::I64,
        Storage::Primitive(R4) => Mem::F32,
        Storage::Primitive(R8) => Mem::F64,
    })
}

impl Repr {
    pub fn scalar(mem: Mem) -> Self {
        Repr::Scalars(smallvec![Part { offset: 0, mem }])
    }

    pub fn of(ty: Type) -> Result<Self> {
        if ty.storage != Storage::Struct {
            return Ok(mem_of(ty.storage).map_or(Repr::Scalars(SmallVec::new()), Repr::scalar));
        }
        let layout = ty.layout()?;
        let block = Repr::Block { size: layout.size, references: &layout.references };
        let Some(scalars) = &layout.scalars else { return Ok(block) };
        let parts: SmallVec<[Part; 4]> = scalars
            .iter()
            .map(|scalar| Part {
                offset: scalar.offset as i32,
                mem: mem_of(scalar.storage).unwrap_or(Mem::V128),
            })
            .collect();
        let words: usize = parts.iter().map(|part| (part.mem.size() as usize).div_ceil(WORD)).sum();
        Ok(if words <= ir::Signature::MAX_RESULTS { Repr::Scalars(parts) } else { block })
    }

    /// The scalars that it travels as. A block has none.
    pub fn parts(&self) -> &[Part] {
        match self {
            Repr::Scalars(parts) => parts,
            Repr::Block { .. } => &[],
        }
    }

    pub fn is_block(&self) -> bool {
        matches!(self, Repr::Block { .. })
    }

    /// The types of the values that it is returned as.
    pub fn results(&self) -> SmallVec<[Ty; 4]> {
        self.parts().iter().map(|part| part.mem.ty()).collect()
    }

    /// How many arguments it is passed as.
    pub fn argument_count(&self) -> usize {
        if self.is_block() { 1 } else { self.parts().len() }
    }
}

/// The machine's view of a signature. Signatures with one prototype can use the same stubs.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Prototype {
    /// `this`, the parameters, and for a vararg method the address of the further arguments.
    pub params: Vec<Repr>,
    pub result: Repr,
}

impl Prototype {
    pub fn of(signature: &Signature) -> Result<Self> {
        let word = |present: bool| present.then(|| Ok(Repr::scalar(Mem::WORD)));
        let params = word(signature.has_this)
            .into_iter()
            .chain(signature.fixed_params().iter().map(|&param| Repr::of(param)))
            .chain(word(matches!(signature.convention, Convention::VarArg { .. })));
        Ok(Self { params: params.collect::<Result<_>>()?, result: Repr::of(signature.ret)? })
    }

    pub fn lower(&self) -> ir::Signature {
        let mut params = SmallVec::new();
        for param in &self.params {
            params.extend(param.results());
            params.extend(param.is_block().then_some(Ty::WORD));
        }
        params.extend(self.result.is_block().then_some(Ty::WORD));
        ir::Signature { params, results: self.result.results() }
    }
}

/// Whether the bytes of one struct can be taken for the other.
pub fn is_laid_out_alike(a: Type, b: Type) -> Result<bool> {
    let (a, b) = (a.layout()?, b.layout()?);
    Ok(a.size == b.size && a.references == b.references)
}
