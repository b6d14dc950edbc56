//! Builds vtables, and keeps their caches of casts.

use std::sync::atomic::Ordering::{Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU16, AtomicU32, AtomicUsize};

use super::census::Census;
use crate::abi::{Entry, VTable, WORD, object, vtable};
use crate::loader::queries;
use crate::loader::{self, LoadError, Storage, Type, TypeKind};
use crate::vm::Vm;
use crate::vm::memo::Memo;

#[derive(Default)]
pub struct VTables {
    casts: Memo,
    chance: AtomicU32,
    pub(in crate::vm) census: Census,
}

impl VTables {
    /// The next of a series of numbers that look random. Racing threads may get the same.
    fn next_chance(&self) -> u32 {
        let next = self.chance.load(Relaxed).wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        self.chance.store(next, Relaxed);
        next
    }
}

fn address(vtable: &VTable) -> usize {
    std::ptr::from_ref(vtable).expose_provenance()
}

/// The word at `offset` from a vtable.
///
/// # Safety
/// The vtable has a word there that is accessed atomically.
unsafe fn word(vtable: &'static VTable, offset: i32) -> &'static AtomicUsize {
    // SAFETY: the caller's promise. The provenance of the whole allocation was exposed when it was made.
    unsafe { &*std::ptr::with_exposed_provenance(address(vtable).wrapping_add_signed(offset as isize)) }
}

impl Vm {
    /// The vtable of a type that has no holes. Types that cannot have instances have one too, to be cast to.
    #[inline]
    pub fn vtable(&self, ty: Type) -> loader::Result<&'static VTable> {
        ty.vtable.get_or_try_init(|| {
            let vtable = self.build_vtable(ty)?;
            self.vtables.census.add(ty);
            Ok(vtable)
        })
    }

    fn build_vtable(&self, ty: Type) -> loader::Result<&'static VTable> {
        let ancestors = ty.validate()?.ancestors()?;
        let mut fixed = self.describe(ty)?;
        for (depth, &ancestor) in ancestors.iter().enumerate().skip(1) {
            let ancestor = address(self.vtable(ancestor)?);
            fixed.display.get_mut(depth - 1).into_iter().for_each(|place| *place = ancestor);
        }
        // Each virtual slot starts out with an entry that finds the method at the first call.
        let methods = self.slot_resolvers(ty.virtual_methods()?.len());
        let mut tables = Vec::new();
        for class in ty.lineage()?.filter(|_| ty.is_reference() && ty.is_closed()) {
            if !class.args().is_empty()
                && !class.is_interface()
                && let Some(table) = self.contexts.blank_table(class)?
            {
                tables.push((class.ancestors()?.len(), table));
            }
        }

        let before =
            (tables.first().map_or(0, |&(depth, _)| depth) * WORD).next_multiple_of(align_of::<VTable>());
        let size = before + size_of::<VTable>() + methods.len() * WORD;
        let memory = self.loader.arena.zeroed(size).ok_or_else(LoadError::out_of_memory)?;
        let start = memory.as_ptr().expose_provenance() + before;
        if let Some(own) = ancestors.len().checked_sub(1).and_then(|index| fixed.display.get_mut(index)) {
            *own = start;
        }
        // SAFETY: the memory is new, and has room for the table pointers, the fixed part and the methods.
        unsafe {
            let place = memory.add(before).cast::<VTable>();
            place.write(fixed);
            place.add(1).cast::<&Entry>().as_ptr().copy_from_nonoverlapping(methods.as_ptr(), methods.len());
            for (depth, table) in tables {
                word(place.as_ref(), vtable::context_offset(depth as u32)).store(table, Relaxed);
            }
            Ok(place.as_ref())
        }
    }

    /// The fixed part of a vtable, without its display.
    fn describe(&self, ty: Type) -> loader::Result<VTable> {
        let mut vtable = VTable {
            base_size: object::FIELDS as u32,
            cast_offset: AtomicU16::new(queries::display_offset(ty)?.unwrap_or(vtable::CAST_CACHE) as u16),
            initialized: AtomicBool::new(!queries::has_static_constructor(ty)?),
            dispatch: AtomicUsize::new(self.dispatch.empty),
            // SAFETY: it is a type, and both last as long as the runtime.
            owner: unsafe { vtable::Owner::new(ty.address()) },
            ..VTable::default()
        };
        match ty.kind {
            TypeKind::Vector(element) | TypeKind::Array(element, _) => {
                let layout = element.value_layout()?;
                (vtable.element_size, vtable.references) = (layout.size, &layout.references);
                vtable.base_size = queries::elements_offset(ty) as u32;
                vtable.element = address(self.vtable(element)?);
            }
            _ if ty == self.loader.basics().string => {
                vtable.element_size = size_of::<u16>() as u32;
                vtable.base_size = object::CHARS as u32 + vtable.element_size;
            }
            TypeKind::Class(..) if ty.storage != Storage::Void && !ty.is_interface() => {
                vtable.base_size = queries::instance_size(ty)?;
                vtable.has_finalizer = queries::has_finalizer(ty)?;
                vtable.is_finalized_last = vtable.has_finalizer
                    && ty.lineage()?.any(|class| {
                        class.is("System.Runtime.ConstrainedExecution", "CriticalFinalizerObject")
                    });
                vtable.references = &ty.layout()?.references;
                if let Storage::Primitive(primitive) = ty.storage {
                    vtable.underlying = primitive.element_type();
                }
                if ty.is_value_type() {
                    let boxed: Vec<_> =
                        vtable.references.iter().map(|at| at + object::FIELDS as u32).collect();
                    vtable.references = self.loader.arena.slice(&boxed);
                } else if ty.is_delegate() {
                    // A library may declare this field as a number.
                    let mut all =
                        [vtable.references, &[self.compiler.delegates.first_argument as u32]].concat();
                    all.sort_unstable();
                    all.dedup();
                    vtable.references = self.loader.arena.slice(&all);
                }
            }
            _ => {}
        }
        Ok(vtable)
    }

    /// Makes a virtual slot go straight to its method.
    pub(in crate::vm) fn patch_slot(&self, vtable: &'static VTable, slot: u32, entry: &'static Entry) {
        // SAFETY: the loader found a method in that slot, so the vtable has it.
        unsafe { word(vtable, vtable::method_offset(slot)) }
            .store(std::ptr::from_ref(entry) as usize, Release);
    }

    /// The subtype test for a target that uses the cast cache.
    pub(in crate::vm) fn is_subtype(&self, vtable: &'static VTable, target: &'static VTable) -> bool {
        /// In the end, one collision in two to this power moves a target.
        const RAREST_MOVE: u8 = 13;
        let answer = self.can_cast(Type::of(vtable), Type::of(target)).unwrap_or(false);
        let Some(offset) =
            usize::from(target.cast_offset.load(Relaxed)).checked_sub(vtable::CAST_CACHE as usize)
        else {
            return answer;
        };
        let (mut place, moves) = (offset / WORD, target.cast_moves.load(Relaxed));
        let is_free =
            |&place: &usize| [0, address(target)].contains(&(vtable.cast_cache[place].load(Relaxed) & !1));
        // The other target may no longer be in use, and a move costs this one all its answers. So each is half as
        // likely as the last, until targets that go on colliding have parted.
        if !is_free(&place)
            && let chance = self.vtables.next_chance()
            && chance.leading_zeros() >= moves.into()
        {
            let start = chance as usize >> 8;
            let mut places = (start..start + vtable::CAST_CACHE_SIZE).map(|at| at % vtable::CAST_CACHE_SIZE);
            place = places.find(is_free).unwrap_or(start % vtable::CAST_CACHE_SIZE);
            target.cast_offset.store((vtable::CAST_CACHE as usize + place * WORD) as u16, Relaxed);
            target.cast_moves.store(RAREST_MOVE.min(moves + 1), Relaxed);
        }
        vtable.cast_cache[place].store(address(target) + usize::from(!answer), Relaxed);
        answer
    }

    /// [`Type::is_subtype_of`], for those who ask often.
    pub fn can_cast(&self, ty: Type, target: Type) -> loader::Result<bool> {
        let find = || ty.is_subtype_of(target).map(usize::from);
        Ok(self.vtables.casts.get([ty.address(), target.address()], find)? != 0)
    }
}
