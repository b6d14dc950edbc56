//! The memory of static fields: one block per instantiation, and one more per thread for thread statics.

use std::cell::RefCell;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};

use hashbrown::HashMap;
use parking_lot::Mutex;

use crate::gc::RootsId;
use crate::loader::{self, Field, Known, LoadError, StaticPlace, Type, known};
use crate::vm::{ByRef, Fault, Result, Thread, Variable, Vm};

#[derive(Default)]
pub struct Statics {
    /// The classes that have thread statics. A class's index is one more than its position.
    per_thread: Mutex<(Vec<Type>, HashMap<Type, usize>)>,
    handles: Mutex<HashMap<Field, &'static Field>>,
}

/// One thread's blocks.
#[derive(Default)]
pub struct ThreadStatics {
    /// The address of each block by index, or zero. Compiled code reads this.
    addresses: RefCell<Vec<usize>>,
    blocks: RefCell<Vec<(Vec<u64>, RootsId)>>,
}

impl Vm {
    /// The one record of a field, whose address is its handle.
    pub fn field_handle(&self, field: Field) -> &'static Field {
        self.statics.handles.lock().entry(field).or_insert_with(|| self.loader.arena.alloc(field))
    }

    pub(in crate::vm) fn thread_statics_index(&self, ty: Type) -> usize {
        let (classes, indexes) = &mut *self.statics.per_thread.lock();
        *indexes.entry(ty).or_insert_with(|| {
            classes.push(ty);
            classes.len()
        })
    }
}

impl Statics {
    /// The address of the static fields that all threads share. The class need not be initialised.
    pub(in crate::vm) fn base(&self, thread: &Thread, ty: Type) -> loader::Result<usize> {
        let known = ty.static_base.load(Acquire);
        if known != 0 {
            return Ok(known);
        }
        let layout = &ty.statics()?.shared;
        let block = thread.vm.loader.arena.zeroed(layout.size.max(1) as usize);
        let base = block.ok_or_else(LoadError::out_of_memory)?.as_ptr().expose_provenance();
        if !layout.references.is_empty() {
            // SAFETY: the block is zeroed, has that layout, and lasts as long as the heap is used.
            unsafe { thread.vm.heap.add_roots(base, &layout.references) };
        }
        if ty == thread.vm.loader.basics().string
            && let StaticPlace::Shared(offset) = known::String::Empty.resolve(ty.loader)?.static_place()?
        {
            // SAFETY: that field is a string, in the new block.
            unsafe { ByRef::new(base + offset as usize) }
                .set(thread, Some(thread.vm.strings.literal(thread, &[])?));
        }
        Ok(ty.static_base.compare_exchange(0, base, AcqRel, Acquire).err().unwrap_or(base))
    }

    /// The address of this thread's block with this index, which is made if need be.
    pub(in crate::vm) fn of_thread(&self, thread: &Thread, index: usize) -> Result<usize> {
        if let Some(&address) = thread.statics.addresses.borrow().get(index).filter(|&&address| address != 0)
        {
            return Ok(address);
        }
        let ty = self.per_thread.lock().0[index - 1];
        let layout = &thread.load(ty.statics())?.per_thread;
        let (mut block, words) = (Vec::<u64>::new(), (layout.size as usize).div_ceil(size_of::<u64>()));
        block.try_reserve_exact(words).map_err(|_| thread.out_of_memory())?;
        block.resize(words, 0);
        let address = block.as_mut_ptr().expose_provenance();
        // SAFETY: the block is zeroed, has that layout, and is freed only after `detach` has removed the roots.
        let roots = unsafe { thread.vm.heap.add_roots(address, &layout.references) };
        thread.statics.blocks.borrow_mut().push((block, roots));

        let mut addresses = thread.statics.addresses.borrow_mut();
        let length = addresses.len().max(index + 1);
        addresses.resize(length, 0);
        addresses[index] = address;
        thread.state.statics.store(addresses.as_ptr().expose_provenance(), Relaxed);
        thread.state.statics_length.store(length, Relaxed);
        Ok(address)
    }

    pub(in crate::vm) fn detach(&self, thread: &Thread) {
        for (_block, roots) in thread.statics.blocks.take() {
            thread.vm.heap.remove_roots(roots);
        }
    }

    /// Where a static field is, once its class has been initialised.
    pub fn field<'t>(&self, thread: &'t Thread, field: Field) -> Result<Variable<'t>> {
        thread.vm.initializers.run(thread, field.owner)?;
        self.uninitialized_field(thread, field)
    }

    /// The same, whether or not it has been.
    pub(in crate::vm) fn uninitialized_field<'t>(
        &self,
        thread: &'t Thread,
        field: Field,
    ) -> Result<Variable<'t>> {
        let address = match thread.load(field.static_place())? {
            StaticPlace::Shared(offset) => thread.load(self.base(thread, field.owner))? + offset as usize,
            StaticPlace::PerThread(offset) => {
                self.of_thread(thread, thread.vm.thread_statics_index(field.owner))? + offset as usize
            }
            StaticPlace::Image => thread.load(field.def.data_address())?,
            StaticPlace::None => {
                return Err(thread.throw(Fault::MissingField, &format!("'{field}' has no storage.")));
            }
        };
        // SAFETY: the field is there for as long as this thread is attached.
        Ok(unsafe { Variable::at(thread.load(field.ty())?, address) })
    }
}
