//! What compilers emit calls to: `RuntimeHelpers`, typed references and argument lists.

use crate::abi::WORD;
use crate::icalls::binding::{Class, bindings};
use crate::icalls::common::runtime_helpers::{
    SUFFICIENT_STACK, initialize_array, object_value, run_class_constructor,
};
use crate::loader::{Field, Type};
use crate::vm::{Array, ByRef, Fault, Object, Result, Thread, Variable};

pub const BINDINGS: &[Class] = bindings! {
    "System.Runtime.CompilerServices.RuntimeHelpers" {
        "InitializeArray(Array, nint)" => initialize_array,
        "GetObjectValue(object)" => object_value,
        "RunClassConstructor(nint)" => run_class_constructor,
        "SufficientExecutionStack()" => |thread: &Thread| thread.remaining_stack() >= SUFFICIENT_STACK,
    }
    "System.TypedReference" {
        "InternalToObject(void*)" => to_object,
        "InternalMakeTypedReference(void*, object, nint[], RuntimeType)" => make_typed_reference,
    }
    "System.ArgIterator" {
        "Setup(nint, nint)" => set_up,
        "IntGetNextArg(void*)" => next_argument,
        "IntGetNextArgWithType(void*, nint)" => next_argument_of_type,
        "IntGetNextArgType()" => |_: &Thread, this: ByRef<ArgIterator>| this.get().peek().map(|argument| argument.ty),
    }
};

/// `System.TypedReference`
#[derive(Clone, Copy)]
#[repr(C)]
struct TypedReference {
    handle: Option<Type>,
    value: usize,
    class: Option<Type>,
}

/// An entry of the list that a vararg call passes. The list starts with their number.
#[derive(Clone, Copy)]
#[repr(C)]
struct Argument {
    ty: Type,
    value: usize,
}

/// `System.ArgIterator`
#[derive(Clone, Copy)]
#[repr(C)]
struct ArgIterator {
    unused: usize,
    arguments: usize,
    next: i32,
    count: i32,
}

// SAFETY: only the runtime fills these in, and their defaults are zeros. Both live on the stack alone.
unsafe impl crate::vm::Storable<'_> for TypedReference {}
// SAFETY: as above.
unsafe impl crate::vm::Storable<'_> for ArgIterator {}

impl ArgIterator {
    fn peek(self) -> Option<Argument> {
        // SAFETY: the caller's frame holds that many arguments.
        (self.next < self.count)
            .then(|| unsafe { (self.arguments as *const Argument).add(self.next as usize).read() })
    }
}

fn to_object<'t>(thread: &'t Thread, reference: ByRef<'t, TypedReference>) -> Result<Option<Object<'t>>> {
    let TypedReference { handle: Some(ty), value: value @ 1.., .. } = reference.get() else {
        return Ok(None);
    };
    // SAFETY: a typed reference points to a variable of its type.
    unsafe { Variable::at(ty, value) }.boxed(thread)
}

fn make_typed_reference(
    thread: &Thread,
    result: ByRef<TypedReference>,
    target: Object,
    path: Array,
    ty: Object,
) -> Result<()> {
    let mut place = target.base().address();
    for field in path.iter::<Option<&'static Field>>().flatten() {
        place += thread.load(field.offset())? as usize;
    }
    let ty = Some(thread.type_of(ty)?);
    result.set(thread, TypedReference { handle: ty, value: place, class: ty });
    Ok(())
}

fn set_up(thread: &Thread, this: ByRef<ArgIterator>, list: ByRef<usize>, _start: usize) {
    this.set(
        thread,
        ArgIterator { unused: 0, arguments: list.address() + WORD, next: 0, count: list.get() as i32 },
    );
}

fn next_argument(thread: &Thread, this: ByRef<ArgIterator>, result: ByRef<TypedReference>) -> Result<()> {
    let iterator = this.get();
    let Argument { ty, value } = iterator.peek().ok_or_else(|| thread.fault(Fault::InvalidOperation))?;
    this.set(thread, ArgIterator { next: iterator.next + 1, ..iterator });
    result.set(thread, TypedReference { handle: Some(ty), value, class: Some(ty) });
    Ok(())
}

/// Skips the arguments of other types.
fn next_argument_of_type(
    thread: &Thread,
    this: ByRef<ArgIterator>,
    result: ByRef<TypedReference>,
    ty: Type,
) -> Result<()> {
    loop {
        next_argument(thread, this, result)?;
        if result.get().handle == Some(ty) {
            return Ok(());
        }
    }
}
