//! Types, and what is reached through them: methods, static fields and new objects.

use std::fmt;

use super::callback::{Callback, Closure};
use super::convert::{Argument, Arguments, Parameters, Value, Variable};
use super::link::{Call, Failure, Step};
use super::{Error, Function, Method, Object, Result, Type, members};
use crate::loader::{self, Storage, Types};
use crate::vm::constructions;

impl Type {
    /// The generic type with these type arguments. They may mention a
    /// [generic parameter](crate::emit::Builder::type_parameter).
    pub fn instantiate(&self, arguments: &[&Type]) -> Result<Type> {
        self.0.enter(|call, ty| {
            let def = ty.def().ok_or_else(|| Error::Mismatch(format!("'{ty}' is not generic.")))?;
            let instance = def.instantiate(&call.type_arguments(arguments, def.arity, def)?)?;
            call.thread.vm.vtable(instance)?;
            Ok(Type(call.link(instance)))
        })
    }

    /// The type of a one-dimensional array of this type.
    pub fn array(&self) -> Result<Type> {
        self.0.enter(|call, ty| Ok(Type(call.link(ty.vector()?))))
    }

    /// Whether an object of this type can be cast to `other`.
    pub fn is_subtype_of(&self, other: &Type) -> Result<bool> {
        self.0.enter(|call, ty| Ok(ty.is_subtype_of(call.follow(&other.0)?)?))
    }

    /// Every overload of this name, inherited ones included. Constructors are named `.ctor`, and the accessors
    /// of a property `P` are `get_P` and `set_P`.
    pub fn methods(&self, name: &str) -> Result<Vec<Method>> {
        self.0.enter(|call, ty| {
            Ok(members::methods(ty, name)?.into_iter().map(|m| Method(call.link(m))).collect())
        })
    }

    /// The method of this name, which must have no overloads.
    pub fn method(&self, name: &str) -> Result<Method> {
        self.0.enter(|call, ty| Ok(Method(call.link(members::choose(ty, name, name, |_| Some(0))?))))
    }

    /// The overload with exactly these parameter types.
    pub fn overload(&self, name: &str, parameters: &[&Type]) -> Result<Method> {
        self.0.enter(|call, ty| {
            let wanted = parameters.iter().map(|ty| call.follow(&ty.0)).collect::<Step<Types>>()?;
            let matches = |method: loader::Method| (method.signature().ok()?.params == wanted).then_some(0);
            Ok(Method(call.link(members::choose(ty, name, &format!("{wanted:?}"), matches)?)))
        })
    }

    /// The overload that suits the Rust types best, ready to be called.
    pub fn function<P: Parameters, R: Value>(&self, name: &str) -> Result<Function<P, R>> {
        self.0.enter(|call, ty| Function::new(call, members::choose_typed::<P, R>(ty, name, false)?))
    }

    /// Calls a static method once. To call it often, keep a [`function`](Type::function).
    pub fn call<P: Parameters, R: Value>(&self, name: &str, arguments: impl Arguments<P>) -> Result<R> {
        self.function::<P, R>(name)?.call(arguments)
    }

    /// A new object, or a new box, made by the constructor that suits the arguments best.
    pub fn new_object<P: Parameters>(&self, mut arguments: impl Arguments<P>) -> Result<Object> {
        self.0.enter(|call, ty| {
            let object = call.new_blank(ty)?;
            if !(ty.is_value_type() && P::CHECKS.is_empty()) {
                let outcome = members::choose_typed::<P, ()>(ty, ".ctor", true).and_then(|constructor| {
                    // SAFETY: the types suit what was chosen for them.
                    unsafe { arguments.pass(call, constructor, Some(&object)) }
                });
                call.end_construction(&object, outcome)?;
            }
            Ok(object)
        })
    }

    /// A new array with elements of this type.
    pub fn new_array<T: Value>(&self, elements: &[impl Argument<T>]) -> Result<Object> {
        self.0.enter(|call, ty| call.root(call.new_array(closed(ty)?, elements)?))
    }

    /// A new delegate of this type, which calls a closure. The closure is dropped some time after the
    /// delegate has been collected, and at the latest with the runtime.
    pub fn new_delegate<P: Parameters, R: Value>(&self, closure: impl Callback<P, R>) -> Result<Object> {
        self.0.enter(|call, ty| {
            members::check::<P, R>(delegate_invoke(ty)?, true)?;
            // SAFETY: that has just been checked.
            call.new_delegate(ty, unsafe { Closure::typed(call, closure) })
        })
    }

    /// Reads a static field. The static constructor runs first.
    pub fn get<T: Value>(&self, field: &str) -> Result<T> {
        self.0.enter(|call, ty| T::load(call, Variable::static_field(call, static_field(ty, field)?)?))
    }

    /// Writes a static field that is not read-only. The static constructor runs first.
    pub fn set<T: Value>(&self, field: &str, value: impl Argument<T>) -> Result<()> {
        self.0.enter(|call, ty| call.set_static(ty, field, &value))
    }
}

pub(crate) fn closed(ty: loader::Type) -> Step<loader::Type> {
    if ty.is_closed() { Ok(ty) } else { Err(Error::Mismatch(format!("'{ty}' needs type arguments.")).into()) }
}

pub(crate) fn delegate_invoke(ty: loader::Type) -> Step<loader::Method> {
    if !closed(ty)?.is_delegate() {
        return Err(Error::Mismatch(format!("'{ty}' is not a delegate type.")).into());
    }
    Ok(ty.delegate_invoke()?)
}

pub(crate) fn static_field(ty: loader::Type, name: &str) -> Step<loader::Field> {
    let field = members::field(closed(ty)?, name)?;
    if field.def.is_static() {
        Ok(field)
    } else {
        Err(Error::Mismatch(format!("'{field}' is not static.")).into())
    }
}

impl Call<'_> {
    /// The arguments for a definition that takes `arity` of them.
    pub(super) fn type_arguments(self, given: &[&Type], arity: usize, def: impl fmt::Display) -> Step<Types> {
        if given.len() != arity {
            let count = given.len();
            return Err(Error::Mismatch(format!("'{def}' takes {arity} type arguments, not {count}.")).into());
        }
        given.iter().map(|ty| self.follow(&ty.0)).collect()
    }

    /// An object on which no constructor has run.
    pub(crate) fn new_blank(self, ty: loader::Type) -> Step<Object> {
        let is_special =
            ty == self.loader().basics().string || ty.is_delegate() || ty.nullable_value().is_some();
        if is_special || closed(ty)?.storage == Storage::Void || ty.is_by_ref_like()? {
            return Err(Error::Mismatch(format!("A '{ty}' is not made by a constructor.")).into());
        }
        self.root(self.thread.new_object(ty)?)
    }

    /// Passes on how the constructor of a [blank](Call::new_blank) object went. The object is finalised only if
    /// that has run, and was not cut short.
    pub(crate) fn end_construction(self, object: &Object, outcome: Step<()>) -> Step<()> {
        match outcome {
            Ok(()) => {}
            Err(Failure::Thrown(thrown)) => constructions::abandon(self.thread, self.object(object)?, thrown),
            Err(Failure::Refused(_)) => self.thread.vm.heap.suppress_finalizer(self.object(object)?.0),
        }
        outcome
    }

    pub(crate) fn set_static(
        self,
        ty: loader::Type,
        name: &str,
        value: &dyn super::convert::Store,
    ) -> Step<()> {
        self.set_field(static_field(ty, name)?, None, value)
    }
}

/// Its full name, as `Type.ToString` gives it.
impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.show(f, |ty| ty.to_string())
    }
}

impl fmt::Debug for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
