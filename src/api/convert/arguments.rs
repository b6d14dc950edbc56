//! How a call passes an argument of each kind. What is blittable stays where the host has it.

use super::parameters::{Ref, target_of};
use super::spans::Span;
use super::{Blittable, Room, Store, StoreAs, Value, Variable};
use crate::api::link::{Call, Step};
use crate::loader::{Storage, Type};

/// What a member of [`Arguments`](super::Arguments) does, for a parameter `P`. Other crates cannot name it.
#[diagnostic::on_unimplemented(
    message = "a `{Self}` cannot be passed for a parameter `{P}`",
    note = "pass `&mut T` for `Ref<T>`, and `&mut [T]` for `&mut [T]`",
    note = "to pass a `&[T]` as a `ReadOnlySpan<T>`, name the parameter `Vec<T>`"
)]
pub trait Pass<P> {
    /// The address of a variable of type `ty` that holds the argument, for as long as `self` and `room` stay.
    ///
    /// # Safety
    /// `P` fits the type, or for a value what the type refers to.
    unsafe fn lend(&mut self, call: Call<'_>, ty: Type, room: &mut Room) -> Step<usize>;

    /// The same, if that takes no conversion and so no type.
    #[inline(always)]
    fn lend_in_place(&mut self, _: &mut Room) -> Option<usize> {
        None
    }

    /// Takes over what the method has left in that variable.
    ///
    /// # Safety
    /// It has been lent, with this type and this room.
    #[inline(always)]
    unsafe fn take_back(&mut self, _: Call<'_>, _: Type, _: &Room) -> Step<()> {
        Ok(())
    }

    /// The argument, if it is a value.
    #[inline(always)]
    fn as_value(&self) -> Option<&impl Store> {
        None::<&()>
    }
}

impl<A: StoreAs<P>, P: Value> Pass<P> for A {
    #[inline(always)]
    unsafe fn lend(&mut self, call: Call<'_>, ty: Type, room: &mut Room) -> Step<usize> {
        let target = if ty.storage == Storage::ByRef { target_of(ty) } else { None };
        let held = target.unwrap_or(ty);
        let address = if A::is_blittable() {
            (&raw mut *self).expose_provenance()
        } else if let Some(span) = self.as_span().filter(|_| held.storage == Storage::Struct) {
            room.value.hold(span.words()?)
        } else {
            let variable = Variable::temporary(call, held, &mut room.value)?;
            self.store(call, variable)?;
            variable.address()
        };
        Ok(if target.is_some() { room.point_to(address) } else { address })
    }

    #[inline(always)]
    fn lend_in_place(&mut self, _: &mut Room) -> Option<usize> {
        A::is_blittable().then(|| (&raw mut *self).expose_provenance())
    }

    #[inline(always)]
    fn as_value(&self) -> Option<&impl Store> {
        Some(self)
    }
}

impl<T: Value> Pass<Ref<'static, T>> for &mut T {
    #[inline(always)]
    unsafe fn lend(&mut self, call: Call<'_>, ty: Type, room: &mut Room) -> Step<usize> {
        if let Some(address) = Pass::<Ref<T>>::lend_in_place(self, room) {
            return Ok(address);
        }
        let variable = Variable::temporary(call, target_of(ty).unwrap_or(ty), &mut room.value)?;
        T::store(self, call, variable)?;
        let address = variable.address();
        Ok(room.point_to(address))
    }

    #[inline(always)]
    fn lend_in_place(&mut self, room: &mut Room) -> Option<usize> {
        T::is_blittable().then(|| room.point_to((&raw mut **self).expose_provenance()))
    }

    #[inline(always)]
    unsafe fn take_back(&mut self, call: Call<'_>, ty: Type, room: &Room) -> Step<()> {
        if !T::is_blittable() {
            // SAFETY: `lend` has made the room point to such a variable.
            let variable = unsafe { Variable::at(target_of(ty).unwrap_or(ty), room.target()) };
            call.discard(std::mem::replace(&mut **self, T::load(call, variable)?));
        }
        Ok(())
    }
}

impl<T: Blittable> Pass<&'static mut [T]> for &mut [T] {
    #[inline(always)]
    unsafe fn lend(&mut self, _: Call<'_>, _: Type, room: &mut Room) -> Step<usize> {
        Ok(room.value.hold(Span::of((&raw mut **self).cast_const()).words()?))
    }

    #[inline(always)]
    fn lend_in_place(&mut self, room: &mut Room) -> Option<usize> {
        let is_short = i32::try_from(self.len()).is_ok();
        is_short.then(|| room.value.hold([self.as_mut_ptr().expose_provenance(), self.len()]))
    }
}
