//! The exceptions that the runtime raises itself.

use std::ptr::NonNull;

use once_cell::sync::OnceCell;

use crate::abi::Trap;
use crate::abi::object::Header;
use crate::loader::{self, Known, KnownType, LoadError, LoadErrorKind, known};
use crate::vm::{ByRef, Object, Root, Str, Thread, loader_events, trace};

pub type Result<T> = std::result::Result<T, Thrown>;

/// Why managed code, or a call from it, did not return.
#[derive(Clone, Copy, Debug)]
pub enum Thrown {
    Exception(Raised),
    /// The thread has been [halted](crate::vm::Halt).
    Halt,
}

/// A thrown object on its way up the stack. Like any object, it stays in locals.
#[derive(Clone, Copy, Debug)]
pub struct Raised(NonNull<Header>);

impl Thrown {
    pub fn of(exception: Object) -> Self {
        Self::Exception(Raised(exception.0.header()))
    }

    /// What was thrown, unless this is a halt.
    pub fn exception(self, _: &Thread) -> Option<Object<'_>> {
        let Self::Exception(Raised(header)) = self else { return None };
        // SAFETY: this was made from an object, and has not left the stack of its thread.
        Some(unsafe { Object::from_address(header.as_ptr().expose_provenance()) })
    }
}

macro_rules! faults {
    ($($name:ident = $class:ident,)*) => {
        /// An exception class of the core library.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Fault {
            $($name,)*
        }

        impl Fault {
            fn class(self) -> KnownType {
                match self {
                    $(Fault::$name => known::$class,)*
                }
            }
        }
    };
}

faults! {
    AmbiguousImplementation = AmbiguousImplementationException,
    Argument = ArgumentException,
    ArgumentNull = ArgumentNullException,
    ArgumentOutOfRange = ArgumentOutOfRangeException,
    Arithmetic = ArithmeticException,
    ArrayTypeMismatch = ArrayTypeMismatchException,
    BadImageFormat = BadImageFormatException,
    CustomAttributeFormat = CustomAttributeFormatException,
    DivideByZero = DivideByZeroException,
    DllNotFound = DllNotFoundException,
    DuplicateWaitObject = DuplicateWaitObjectException,
    EntryPointNotFound = EntryPointNotFoundException,
    ExecutionEngine = ExecutionEngineException,
    FieldAccess = FieldAccessException,
    FileNotFound = FileNotFoundException,
    IndexOutOfRange = IndexOutOfRangeException,
    InvalidCast = InvalidCastException,
    InvalidOperation = InvalidOperationException,
    InvalidProgram = InvalidProgramException,
    MarshalDirective = MarshalDirectiveException,
    MemberAccess = MemberAccessException,
    MissingField = MissingFieldException,
    MissingMethod = MissingMethodException,
    NotSupported = NotSupportedException,
    NullReference = NullReferenceException,
    OutOfMemory = OutOfMemoryException,
    Overflow = OverflowException,
    PlatformNotSupported = PlatformNotSupportedException,
    StackOverflow = StackOverflowException,
    SynchronizationLock = SynchronizationLockException,
    Target = TargetException,
    TargetParameterCount = TargetParameterCountException,
    ThreadInterrupted = ThreadInterruptedException,
    ThreadState = ThreadStateException,
    TypeLoad = TypeLoadException,
}

impl Fault {
    pub(in crate::vm) fn is_class_of(self, exception: Object) -> bool {
        self.class().is(exception.ty())
    }
}

/// The message of the exception that the class library sees when a call is [stopped](crate::vm::threading::stopping).
const STOPPED: &str = "The host has stopped the call.";

/// What is made in advance, because it cannot be made when it is needed.
#[derive(Default)]
pub struct Reserved {
    out_of_memory: OnceCell<Root>,
}

impl Thread {
    /// An exception with its class's usual message.
    #[cold]
    pub fn fault(&self, fault: Fault) -> Thrown {
        let make = || self.construct(self.load(self.known(fault.class())?.constructor(&[]))?, &[]);
        make().map_or_else(|failure| failure, Thrown::of)
    }

    /// An exception made by its class's constructor from one string: for most classes, the message.
    #[cold]
    pub fn throw(&self, fault: Fault, message: &str) -> Thrown {
        // Reporting a failure to load an exception class would need another one.
        let class = fault.class().resolve(self.vm.loader);
        let Ok(constructor) = class.and_then(|class| class.constructor(&[self.vm.loader.basics().string]))
        else {
            return self.without_constructor(Fault::TypeLoad, message);
        };
        if self.is_constructing_exception.replace(true) {
            return self.without_constructor(fault, message);
        }
        let exception = self.new_string(message).and_then(|message| self.construct(constructor, &[&message]));
        self.is_constructing_exception.set(false);
        exception.map_or_else(|failure| failure, Thrown::of)
    }

    /// Throws an existing exception, with a new stack trace.
    pub fn throw_anew(&self, exception: Object) -> Thrown {
        trace::begin(self, exception);
        Thrown::of(exception)
    }

    /// The value of `result`, or the exception that its error becomes.
    #[inline]
    pub fn load<T>(&self, result: loader::Result<T>) -> Result<T> {
        result.map_err(|error| self.load_failure(&error))
    }

    #[cold]
    pub fn load_failure(&self, error: &LoadError) -> Thrown {
        if loader::restraint::is_on() {
            // The work is only tried, and no managed code may run for it.
            return Thrown::Halt;
        }
        let is_outdated = match loader_events::ask_for_assemblies(self) {
            Ok(has_supplied) => has_supplied,
            Err(halt) => return halt,
        };
        let thrown = self.load_exception(error);
        if is_outdated && let Some(exception) = thrown.exception(self) {
            self.outdated_failure.set(exception.address());
        }
        thrown
    }

    /// The exception for an error that trying again cannot mend.
    pub(in crate::vm) fn load_exception(&self, error: &LoadError) -> Thrown {
        let fault = match error.kind() {
            LoadErrorKind::FileNotFound => Fault::FileNotFound,
            LoadErrorKind::BadImage => Fault::BadImageFormat,
            LoadErrorKind::EntryPointNotFound => Fault::EntryPointNotFound,
            LoadErrorKind::AmbiguousImplementation => Fault::AmbiguousImplementation,
            LoadErrorKind::TypeLoad => Fault::TypeLoad,
            LoadErrorKind::MissingMethod => Fault::MissingMethod,
            LoadErrorKind::MissingField => Fault::MissingField,
            LoadErrorKind::FieldAccess => Fault::FieldAccess,
            LoadErrorKind::InvalidOperation => Fault::InvalidOperation,
            LoadErrorKind::NotSupported => Fault::NotSupported,
            LoadErrorKind::PlatformNotSupported => Fault::PlatformNotSupported,
            LoadErrorKind::InvalidProgram => Fault::InvalidProgram,
            LoadErrorKind::OutOfMemory => return self.out_of_memory(),
        };
        let thrown = self.throw(fault, &error.to_string());
        if let (Some(exception), Some(assembly)) = (thrown.exception(self), error.missing_assembly())
            && let (Ok(field), Ok(name)) =
                (exception.field(self.vm.loader.library.exception.missing_file), self.new_string(assembly))
        {
            field.set(self, Some(name));
        }
        thrown
    }

    #[cold]
    pub(in crate::vm) fn trap(&self, trap: Trap) -> Thrown {
        self.fault(match trap {
            Trap::NullReference => Fault::NullReference,
            Trap::IndexOutOfRange => Fault::IndexOutOfRange,
            Trap::Overflow => Fault::Overflow,
            Trap::DivideByZero => Fault::DivideByZero,
            Trap::Arithmetic => Fault::Arithmetic,
            Trap::InvalidCast => Fault::InvalidCast,
            Trap::ArrayTypeMismatch => Fault::ArrayTypeMismatch,
            Trap::StackOverflow => {
                return self.without_constructor(
                    Fault::StackOverflow,
                    "The requested operation caused a stack overflow.",
                );
            }
            Trap::NullDelegateTarget => {
                return self
                    .throw(Fault::Argument, "Delegate to an instance method cannot have null 'this'.");
            }
        })
    }

    #[cold]
    pub fn failed_cast(&self, class: loader::Type, target: loader::Type) -> Thrown {
        match self.vm.natives.failed_cast_message(class, target) {
            Some(message) => self.throw(Fault::InvalidCast, &message),
            None => self.fault(Fault::InvalidCast),
        }
    }

    #[cold]
    pub fn out_of_memory(&self) -> Thrown {
        let reserved = self.vm.reserved.out_of_memory.get().and_then(|root| root.peek(self));
        reserved.map_or(Thrown::Halt, |exception| self.throw_anew(exception))
    }

    #[inline]
    pub(in crate::vm) fn reserve_exceptions(&self) {
        if self.vm.reserved.out_of_memory.get().is_none() {
            self.reserve_out_of_memory();
        }
    }

    #[cold]
    fn reserve_out_of_memory(&self) {
        const MESSAGE: &str = "Insufficient memory to continue the execution of the program.";
        if let Ok(exception) = self.bare_exception(Fault::OutOfMemory, MESSAGE) {
            if let Some(Ok(code)) = self.vm.loader.library.exception.code.map(|code| exception.field(code)) {
                code.set(self, 0x8007_000e_u32.cast_signed());
            }
            self.vm.reserved.out_of_memory.get_or_init(|| Root::new(self, exception));
        }
    }

    /// What a stop unwinds with. If the heap is full, the exception for that serves as well.
    pub(in crate::vm) fn stop_exception(&self) -> Option<Object<'_>> {
        self.without_constructor(Fault::ThreadInterrupted, STOPPED).exception(self)
    }

    /// Whether the object is such an exception, which the library may have kept and thrown on another thread.
    pub(in crate::vm) fn is_stop_exception(&self, exception: Object) -> bool {
        let message = exception
            .field::<Option<Str>>(self.vm.loader.library.exception.message)
            .ok()
            .and_then(ByRef::get);
        Fault::ThreadInterrupted.is_class_of(exception)
            && message.is_some_and(|text| text.to_string() == STOPPED)
    }

    /// Whether `thrown` can come from any instruction, so that no code is ready for it.
    pub fn cuts_short(&self, thrown: Thrown) -> bool {
        let Some(exception) = thrown.exception(self) else { return true };
        self.stopping.has_begun()
            || Fault::StackOverflow.is_class_of(exception)
            || Fault::OutOfMemory.is_class_of(exception)
    }

    fn without_constructor(&self, fault: Fault, message: &str) -> Thrown {
        self.bare_exception(fault, message).map_or_else(|_| self.out_of_memory(), Thrown::of)
    }

    /// An exception that is made without running managed code.
    fn bare_exception(&self, fault: Fault, message: &str) -> loader::Result<Object<'_>> {
        let vtable = self.vm.vtable(fault.class().resolve(self.vm.loader)?)?;
        let exception = self.try_allocate(vtable, 0).ok_or_else(LoadError::out_of_memory)?;
        let message = self.try_new_string(&message.encode_utf16().collect::<Vec<_>>())?;
        exception.field(self.vm.loader.library.exception.message)?.set(self, Some(message));
        Ok(exception)
    }

    /// `System.Exception`, if the object is one.
    pub fn exception_class(&self, object: Object) -> Option<loader::Type> {
        let class = object.ty().ancestors().ok()?.get(1).copied().unwrap_or(object.ty());
        known::Exception.is(class).then_some(class)
    }

    /// A thrown object as an `Exception`: itself, or a wrapper.
    pub fn as_exception<'t>(&'t self, thrown: Object<'t>) -> Result<Object<'t>> {
        if self.exception_class(thrown).is_some() {
            return Ok(thrown);
        }
        self.construct(self.known(known::RuntimeWrappedException::new)?, &[&thrown])
    }
}
