//! All that the compiler asks of the virtual machine.

use super::convention::Prototype;
use super::probes::Probes;
use crate::abi::{Entry, HelperFn};
use crate::loader::{Field, Method, MethodDef, Result, Signature, Type, Types};
use crate::sharing::SlotKey;

/// The virtual machine, as the compiler sees it. No answer runs managed code.
pub trait Host {
    /// The value of a key that has no holes. The address of static fields implies no initialisation here.
    fn constant(&self, key: SlotKey) -> Result<usize>;
    /// The address of the interned string, for the code of `user`.
    fn string(&self, text: &[u16], user: &MethodDef) -> Result<usize>;
    /// The value of a read-only static field, if it is a scalar and its class has been initialised.
    fn final_value(&self, field: Field) -> Option<FinalValue>;
    /// The classes in use that can be cast to `target`, or none if there are more than `limit`.
    fn classes_in_use(&self, target: Type, limit: usize) -> Types;
    /// The probes that a body is to have, if a debugger may stop in it.
    fn probes(&self, def: &'static MethodDef) -> Option<&'static Probes>;

    fn service(&self, service: Service) -> HelperFn;
    /// What implements an internal call or a platform invoke.
    fn native(&self, method: Method) -> Result<Native>;
    /// What calls an unmanaged function pointer, which it gets after the other arguments.
    fn unmanaged_call(&self, caller: Method, signature: &Signature) -> Result<Native>;
    /// The entry of a stub, which is compiled at its first call.
    fn stub(&self, stub: Stub, prototype: Prototype) -> &'static Entry;
}

/// What a read-only static field holds.
#[derive(Clone, Copy)]
pub enum FinalValue {
    /// A primitive, zero-extended.
    Bits(u64),
    /// The address of an object that now lives as long as the runtime, and its class.
    Object(usize, Type),
}

/// Native code that stands in for a method body.
#[derive(Clone, Copy)]
pub enum Native {
    /// Gets a cell for each argument. A value of one scalar is in the cell; for any other the cell points to a
    /// copy. A result of one scalar is returned; for any other a last cell points to where it goes.
    Direct(HelperFn),
    /// Gets two cells: this word, and the address of a list of pointers to each argument and then the result.
    Listed(HelperFn, usize),
    /// A function of C [that can be called](super::can_call_c) as it is, and its address unless that comes after the
    /// other arguments. It gets the address of a vector's elements.
    C(Option<usize>),
}

/// The operations that compiled code leaves to the virtual machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Service {
    /// `(exception)`
    Throw,
    /// `(exception)`: keeps its stack trace.
    Rethrow,
    /// `(exception, catching frame, catching clause, next clause)`: goes on after a `finally` or a `fault`.
    ResumeUnwinding,
    /// `(method, offset, keeps addresses, hidden argument or zero) -> entry`: the way into a continuation, or zero if
    /// the loop is to go on for now.
    Continue,
    /// `(&Tally, this or the hidden argument)`: shared code has been called, in a runtime that records.
    CountUser,
    /// `(&Probes, index)`: a debugger may want to stop here.
    Probe,
    /// `(&LoadError)`
    ThrowLoadError,
    /// `(vtable) -> object`
    NewObject,
    /// `(vtable, length) -> vector`
    NewVector,
    /// `(object)`: it has a finaliser, and its constructor is about to run.
    BeginConstruction,
    /// `(object)`: that constructor has returned.
    EndConstruction,
    /// `(vtable, count, pointer to that many int32) -> array`: an array type's constructor.
    NewArray,
    /// `(object, vtable)`: throws unless the object is a vector whose elements can be accessed as that type.
    CheckVector,
    /// `(address, size)`: references were copied there.
    WriteBarrier,
    /// `(index) -> address`: makes this thread's block of some class's thread statics.
    ThreadStatics,
    /// `(delegate, target, entry)`
    BindDelegate,
    /// `(function pointer) -> entry`
    EntryOfPointer,
    /// `(entry) -> function pointer`
    PointerOfEntry,
    /// `(object)`
    EnterMonitor,
    /// `(object)`
    ExitMonitor,
    /// `(vtable) -> System.Type`
    Reflect,
    /// `(vtable) -> handle`, of a type that has none yet.
    TypeHandle,
    /// `(to, from, size)`
    CopyBytes,
    /// `(to, byte, size)`
    FillBytes,
    /// `(float64, float64) -> float64`
    Remainder,
    /// `(float64) -> uint64`
    FloatToUnsigned,
}

/// The kinds of stub.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Stub {
    /// `(entry, list)`: calls the entry. The list has a pointer to each argument, then one for the result.
    Invoke,
    /// Calls a delegate's method with the arguments that follow the delegate.
    OpenDelegate,
    /// The same, for a method that is chosen by the class of the first of them.
    OpenVirtualDelegate,
    /// Calls each delegate in a multicast delegate's list.
    MulticastDelegate,
}
