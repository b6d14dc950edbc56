//! Inheritance that expands without end, as in `A<T> : B<A<A<T>>>` (ECMA-335 II.9.2).
//!
//! The generic parameters are the nodes of a graph. An edge leads from a parameter to each one whose argument
//! mentions it, anywhere in the supertypes of its class. The edge expands if the argument is more than the
//! parameter itself. A definition is refused if one of its parameters lies on a cycle with such an edge.

use hashbrown::HashSet;

use crate::loader::{Result, Type, TypeDef, TypeKind};

/// A generic parameter, and whether the path to it has expanded.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Visit {
    def: &'static TypeDef,
    index: u32,
    has_expanded: bool,
}

impl TypeDef {
    pub(in crate::loader) fn check_expansion(&'static self) -> Result<()> {
        for index in 0..self.arity as u32 {
            let start = Visit { def: self, index, has_expanded: false };
            let (mut waiting, mut seen) = (vec![start], HashSet::new());
            while let Some(from) = waiting.pop() {
                if from == (Visit { has_expanded: true, ..start }) {
                    return Err(self.as_type()?.unloadable("its supertypes expand without end"));
                } else if seen.insert(from) {
                    let listed = from.def.listed_interfaces().unwrap_or_default().iter().copied();
                    for supertype in listed.chain(from.def.base().unwrap_or_default()) {
                        add_edges(from, supertype, &mut waiting);
                    }
                }
            }
        }
        Ok(())
    }
}

/// Adds the edges that `ty` gives the parameter, and says whether it mentions the parameter.
fn add_edges(from: Visit, ty: Type, edges: &mut Vec<Visit>) -> bool {
    let itself = TypeKind::Var(from.index);
    let mut is_mentioned = ty.kind == itself;
    for (&part, index) in ty.kind.parts().iter().zip(0..) {
        if part.has_vars() && add_edges(from, part, edges) {
            is_mentioned = true;
            let has_expanded = from.has_expanded || part.kind != itself;
            edges.extend(ty.def().map(|def| Visit { def, index, has_expanded }));
        }
    }
    is_mentioned
}
