//! Turns a safe Rust function into a helper that compiled code can call. The conversions follow from the
//! function's types: it takes the [`Thread`], then a [`FromCell`] for each argument.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::AtomicUsize;

use super::threading::live_words::holding_nothing_above;
use super::threading::native_stack::scrub_stack;
use super::{
    Array, ByRef, Fault, Object, Result, Storable, Str, Thread, Thrown, Variable, loader_events, unwind,
};
use crate::abi::{Cell, Entry, Outcome, ThreadState, VTable};
use crate::arch::stack_pointer;
use crate::jit::{Probes, Tally};
use crate::loader::{Field, LoadError, Method, Storage, Type, TypeKind};

/// What a cell holds, as far as a signature can be checked against it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Void,
    /// An integer, an enum or a `bool` of this many bytes.
    Integer(usize),
    Float(usize),
    /// A native integer or an unmanaged pointer, or a struct that wraps one.
    Word,
    Object,
    String,
    Array,
    /// The address of a variable of this size; zero if the size is not fixed.
    ByRef(usize),
}

/// A type that an argument can have, in a call that lasts for `'t`.
pub trait FromCell<'t>: Sized {
    const KIND: Kind;

    /// `None` for a null where the type has no room for one.
    ///
    /// # Safety
    /// The cell holds a value of this type.
    unsafe fn from_cell(cell: Cell) -> Option<Self>;
}

/// A type that a result, or an argument for managed code, can have.
pub trait IntoCell {
    fn cell(&self) -> Cell;

    /// Whether a parameter of this type can take the value.
    fn suits(&self, param: Type) -> bool {
        is_plain(param)
    }
}

/// Whether the values of a type are bits that the collector has no interest in.
fn is_plain(ty: Type) -> bool {
    match ty.storage {
        Storage::Void | Storage::Primitive(_) => true,
        Storage::Struct => ty.value_layout().is_ok_and(|layout| layout.references.is_empty()),
        _ => false,
    }
}

impl Kind {
    /// Whether a result of this type can be taken as this kind.
    pub(super) fn takes(self, result: Type) -> bool {
        match self {
            Kind::Void => true,
            Kind::Integer(_) | Kind::Float(_) | Kind::Word => is_plain(result),
            Kind::Object => result.is_reference(),
            Kind::String => result == result.loader.basics().string,
            Kind::Array => result.array_element().is_some(),
            Kind::ByRef(_) => result.storage == Storage::ByRef,
        }
    }
}

macro_rules! scalars {
    ($($name:ty: $kind:expr, |$cell:ident| $from:expr, |$value:ident| $into:expr;)*) => {$(
        impl<'t> FromCell<'t> for $name {
            const KIND: Kind = $kind;
            unsafe fn from_cell($cell: Cell) -> Option<Self> {
                Some($from)
            }
        }

        impl IntoCell for $name {
            fn cell(&self) -> Cell {
                let $value = *self;
                $into
            }
        }
    )*};
    ($($name:ty),* => $kind:expr) => {
        scalars! { $($name: $kind(size_of::<$name>()), |cell| cell as $name, |value| value as Cell;)* }
    };
}

scalars!(i8, u8, i16, u16, i32, u32, i64 => Kind::Integer);
scalars! {
    (): Kind::Void, |_cell| (), |_value| 0;
    u64: Kind::Integer(8), |cell| cell, |value| value;
    bool: Kind::Integer(1), |cell| cell as u8 != 0, |value| value.into();
    usize: Kind::Word, |cell| cell as usize, |value| value as Cell;
    isize: Kind::Word, |cell| cell as isize, |value| value as Cell;
    f32: Kind::Float(4), |cell| f32::from_bits(cell as u32), |value| value.to_bits().into();
    f64: Kind::Float(8), |cell| f64::from_bits(cell), |value| value.to_bits();
}

/// Implements the conversions for types that are one address, which is never null.
macro_rules! addresses {
    ($($name:ty: $kind:expr, |$address:ident| $from:expr, |$value:ident| $into:expr;)*) => {$(
        impl<'t> FromCell<'t> for $name {
            const KIND: Kind = $kind;
            unsafe fn from_cell(cell: Cell) -> Option<Self> {
                let $address = cell as usize;
                // SAFETY: the caller's promise.
                ($address != 0).then(|| unsafe { $from })
            }
        }

        impl IntoCell for $name {
            fn cell(&self) -> Cell {
                let $value = *self;
                $into as Cell
            }
        }
    )*};
}

addresses! {
    Type: Kind::Word, |address| Type::from_address(address), |ty| ty.address();
    Method: Kind::Word, |address| Method::from_address(address), |method| method.address();
    &'static Field: Kind::Word, |address| &*(address as *const Field), |field| std::ptr::from_ref(field) as usize;
    &'static VTable: Kind::Word, |address| &*(address as *const VTable), |vtable| std::ptr::from_ref(vtable) as usize;
}

/// The same for the records that only compiled code passes.
macro_rules! records {
    ($($name:ty),*) => {$(
        impl FromCell<'_> for &'static $name {
            const KIND: Kind = Kind::Word;
            unsafe fn from_cell(cell: Cell) -> Option<Self> {
                // SAFETY: the caller's promise.
                unsafe { std::ptr::with_exposed_provenance::<$name>(cell as usize).as_ref() }
            }
        }
    )*};
}

records!(Tally, Probes, Entry, LoadError, AtomicUsize);

/// The same for references to objects.
macro_rules! references {
    ($($name:ident: $kind:expr, |$object:ident| $from:expr;)*) => {$(
        impl<'t> FromCell<'t> for $name<'t> {
            const KIND: Kind = $kind;
            unsafe fn from_cell(cell: Cell) -> Option<Self> {
                // SAFETY: the caller's promise.
                (cell as usize != 0).then(|| unsafe {
                    let $object = Object::from_address(cell as usize);
                    $from
                })
            }
        }

        impl IntoCell for $name<'_> {
            fn cell(&self) -> Cell {
                self.address() as Cell
            }

            fn suits(&self, param: Type) -> bool {
                param.is_reference() && matches!(self.is_instance_of(param), Ok(true))
            }
        }
    )*};
}

references! {
    Object: Kind::Object, |object| object;
    Str: Kind::String, |object| Str::new(object);
    Array: Kind::Array, |object| Array::new(object);
}

impl<'t, T: FromCell<'t>> FromCell<'t> for Option<T> {
    const KIND: Kind = T::KIND;
    unsafe fn from_cell(cell: Cell) -> Option<Self> {
        // SAFETY: the caller's promise.
        Some(unsafe { T::from_cell(cell) })
    }
}

impl<T: IntoCell> IntoCell for Option<T> {
    fn cell(&self) -> Cell {
        self.as_ref().map_or(0, T::cell)
    }

    fn suits(&self, param: Type) -> bool {
        self.as_ref().is_none_or(|value| value.suits(param))
    }
}

impl<'t, T: Storable<'t>> FromCell<'t> for ByRef<'t, T> {
    const KIND: Kind = Kind::ByRef(size_of::<T>());
    unsafe fn from_cell(cell: Cell) -> Option<Self> {
        // SAFETY: the caller's promise.
        (cell as usize != 0).then(|| unsafe { ByRef::new(cell as usize) })
    }
}

impl<'t, T: Storable<'t>> IntoCell for ByRef<'t, T> {
    fn cell(&self) -> Cell {
        self.address() as Cell
    }

    fn suits(&self, param: Type) -> bool {
        let TypeKind::ByRef(target) = param.kind else { return false };
        let has_room = target.size().is_ok_and(|size| size as usize == size_of::<T>());
        has_room && is_plain(target) != T::HAS_REFERENCES
    }
}

impl IntoCell for Variable<'_> {
    fn cell(&self) -> Cell {
        self.address() as Cell
    }

    fn suits(&self, param: Type) -> bool {
        matches!(param.kind, TypeKind::ByRef(target) if target == self.ty())
    }
}

/// The result of a helper that has set `thread.resume` itself.
pub struct Jumped;

/// What a helper may return.
pub trait Returned {
    const KIND: Kind;
    /// The result's cell, or `None` for a jump.
    fn finish(self, thread: &Thread) -> Result<Option<Cell>>;
}

impl<'t, T: FromCell<'t> + IntoCell> Returned for T {
    const KIND: Kind = T::KIND;
    fn finish(self, _: &Thread) -> Result<Option<Cell>> {
        Ok(Some(self.cell()))
    }
}

impl<T: Returned> Returned for Result<T> {
    const KIND: Kind = T::KIND;
    fn finish(self, thread: &Thread) -> Result<Option<Cell>> {
        self?.finish(thread)
    }
}

impl Returned for Jumped {
    const KIND: Kind = Kind::Void;
    fn finish(self, _: &Thread) -> Result<Option<Cell>> {
        Ok(None)
    }
}

/// A function that compiled code can call. `Args` is the tuple of its argument types.
pub trait Helper<'t, Args> {
    /// Whether it is [`Waiting`].
    const WAITS: bool = false;

    /// The kind of the result, then that of each argument.
    fn kinds(&self) -> &'static [Kind];

    /// # Safety
    /// There is a cell for each argument, holding a value of its type.
    unsafe fn call(&self, thread: &'t Thread, cells: *const Cell) -> Result<Option<Cell>>;
}

macro_rules! helpers {
    () => { helpers!(@one); };
    ($first:ident $($rest:ident)*) => {
        helpers!(@one $first $($rest)*);
        helpers!($($rest)*);
    };
    (@one $($arg:ident)*) => {
        impl<'t, F: Fn(&'t Thread, $($arg),*) -> R, R: Returned, $($arg: FromCell<'t>),*> Helper<'t, ($($arg,)*)> for F {
            fn kinds(&self) -> &'static [Kind] {
                &[R::KIND, $($arg::KIND),*]
            }

            #[inline(always)]
            #[allow(unused_variables, unused_mut, reason = "a helper may have no arguments")]
            unsafe fn call(&self, thread: &'t Thread, cells: *const Cell) -> Result<Option<Cell>> {
                let mut cells = (0..).map(|index| cells.wrapping_add(index));
                self(thread, $({
                    // SAFETY: the caller's promise.
                    let argument = cells.next().and_then(|cell| unsafe { $arg::from_cell(cell.read_unaligned()) });
                    argument.ok_or_else(|| thread.fault(Fault::NullReference))?
                }),*).finish(thread)
            }
        }
    };
}

helpers!(A B C D E G H I J K L M N O P Q);

/// A helper in which a thread may wait for long. Its frames are laid on a clean stack, because the collector reads
/// them whole, and what earlier calls have left in their gaps would stay alive.
pub struct Waiting<F>(pub F);

impl<'t, Args, F: Helper<'t, Args>> Helper<'t, Args> for Waiting<F> {
    const WAITS: bool = true;

    fn kinds(&self) -> &'static [Kind] {
        self.0.kinds()
    }

    unsafe fn call(&self, thread: &'t Thread, cells: *const Cell) -> Result<Option<Cell>> {
        // SAFETY: the caller's promise.
        unsafe { self.0.call(thread, cells) }
    }
}

/// The body of every helper. Use it through [`helper!`].
///
/// # Safety
/// Compiled code made this call, with the arguments that `function` takes.
#[inline(always)]
pub unsafe fn run<'t, Args, F: Helper<'t, Args>>(
    state: *const ThreadState,
    cells: *mut Cell,
    function: F,
) -> Outcome {
    #[inline(never)]
    unsafe fn in_a_new_frame<'t, Args>(
        state: *const ThreadState,
        cells: *mut Cell,
        function: impl Helper<'t, Args>,
    ) -> Outcome {
        // SAFETY: the caller's promise.
        unsafe { serve(state, cells, function) }
    }
    if !F::WAITS {
        // SAFETY: the caller's promise.
        return unsafe { serve(state, cells, function) };
    }
    scrub_stack::<512>();
    // SAFETY: the caller's promise. This frame uses no object, and the new one lies below its stack pointer.
    unsafe {
        holding_nothing_above(Thread::of(state), stack_pointer(), || in_a_new_frame(state, cells, function))
    }
}

/// # Safety
/// As for [`run`].
#[inline(always)]
unsafe fn serve<'t, Args>(
    state: *const ThreadState,
    cells: *mut Cell,
    function: impl Helper<'t, Args>,
) -> Outcome {
    // SAFETY: compiled code runs only on an attached thread.
    let thread = unsafe { Thread::of(state) };
    loop {
        // SAFETY: the caller's promise.
        return match catch_unwind(AssertUnwindSafe(|| unsafe { function.call(thread, cells) })) {
            Ok(Ok(Some(result))) => {
                // SAFETY: there is always one cell.
                unsafe { cells.write_unaligned(result) };
                Outcome::Return
            }
            Ok(Ok(None)) => Outcome::Jump,
            Ok(Err(thrown)) if loader_events::is_worth_retrying(thread, thrown) => continue,
            Ok(Err(thrown)) => fail(thread, Ok(thrown)),
            Err(panic) => fail(thread, Err(panic)),
        };
    }
}

#[cold]
#[inline(never)]
fn fail(thread: &Thread, failure: std::thread::Result<Thrown>) -> Outcome {
    let dispatch = |thrown| catch_unwind(AssertUnwindSafe(|| unwind::dispatch(thread, thrown)));
    if let Err(panic) = failure.and_then(dispatch) {
        thread.vm.threads.halt_for_panic(&*panic);
        unwind::escape(thread, None);
    }
    Outcome::Jump
}

/// The [`HelperFn`](crate::abi::HelperFn) for a function, or for a closure that captures nothing.
/// The call lasts for `'t`, which a closure names if it returns an object.
macro_rules! helper {
    ($function:expr) => {{
        #[allow(clippy::extra_unused_lifetimes, reason = "a closure may name it")]
        unsafe extern "C" fn helper<'t>(
            state: *const $crate::abi::ThreadState,
            cells: *mut $crate::abi::Cell,
        ) -> $crate::abi::Outcome {
            let function = $function;
            // SAFETY: the compiler passes the arguments of the signature that this helper was chosen for.
            unsafe { $crate::vm::glue::run(state, cells, function) }
        }
        helper as $crate::abi::HelperFn
    }};
}
pub(crate) use helper;
