//! Which classes are in use, for the compiler's guesses about virtual calls. A class counts once it has a vtable.

use hashbrown::HashMap;
use parking_lot::Mutex;

use crate::loader::{Type, Types, restraint};

/// A program with more classes than this gets no guesses about the rest.
const MAX_CLASSES: usize = 8192;

#[derive(Default)]
pub struct Census {
    /// The types that can have instances, in the order in which they came.
    classes: Mutex<Vec<Type>>,
    /// For each type that was asked about: how many classes have been looked at, and its subtypes among them.
    subtypes: Mutex<HashMap<Type, (usize, Types)>>,
}

impl Census {
    pub fn add(&self, ty: Type) {
        let mut classes = self.classes.lock();
        if classes.len() < MAX_CLASSES && ty.is_closed() && !ty.is_abstract() {
            classes.push(ty);
        }
    }

    /// The subtypes of `target` that are in use, or none if there are more than `limit`.
    pub fn subtypes(&self, target: Type, limit: usize) -> Types {
        let (mut seen, mut found) = self.subtypes.lock().get(&target).cloned().unwrap_or_default();
        // A subtype test may load an assembly, so no lock is held during one.
        while found.len() <= limit {
            let Some(class) = self.classes.lock().get(seen).copied() else { break };
            seen += 1;
            if !found.contains(&class) && class.is_subtype_of(target).unwrap_or(false) {
                found.push(class);
            }
        }
        if restraint::check().is_ok() {
            self.subtypes.lock().insert(target, (seen, found.clone()));
        }
        if found.len() <= limit { found } else { Types::new() }
    }
}
