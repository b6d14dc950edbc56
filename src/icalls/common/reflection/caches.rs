//! What reflection makes once for each of the loader's records.

use hashbrown::HashMap;
use parking_lot::RwLock;

use super::error::Result;
use crate::vm::{Object, Root, Thread};

/// The objects that have been made, by the addresses of their class, their record and their reflected type.
#[derive(Default)]
struct Objects(RwLock<HashMap<[usize; 3], Root>>);

/// The one object with this key. If there is none, `make` supplies it.
pub fn cached<'t>(
    thread: &'t Thread,
    key: [usize; 3],
    make: impl FnOnce() -> Result<Object<'t>>,
) -> Result<Object<'t>> {
    let known = &thread.vm.state::<Objects>().0;
    if let Some(root) = known.read().get(&key) {
        return Ok(root.get(thread)?);
    }
    let root = Root::new(thread, make()?);
    Ok(known.write().entry(key).or_insert(root).get(thread)?)
}

struct Records<T: 'static>(RwLock<HashMap<usize, &'static T>>);

impl<T> Default for Records<T> {
    fn default() -> Self {
        Self(RwLock::default())
    }
}

/// The one `T` that belongs to the loader's record at `owner`. It lasts as long as the runtime.
pub fn record<T: Send + Sync>(
    thread: &Thread,
    owner: usize,
    make: impl FnOnce() -> Result<T>,
) -> Result<&'static T> {
    let records = &thread.vm.state::<Records<T>>().0;
    if let Some(&known) = records.read().get(&owner) {
        return Ok(known);
    }
    let made = thread.vm.loader.arena.alloc(make()?);
    Ok(records.write().entry(owner).or_insert(made))
}
