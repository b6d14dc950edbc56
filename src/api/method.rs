//! Methods, and typed handles for calling them.

use std::fmt;
use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::time::Duration;

use super::callback::{Callback, Closure};
use super::convert::{Arguments, Parameters, Store, Value};
use super::link::{Call, Outcome, Step};
use super::{Error, Method, Object, Result, Type, members, scope};
use crate::loader::{self, Storage};

/// A method whose signature has been checked against the parameters `P` and the result `R`.
///
/// An instance method takes `this` as its first parameter, and a virtual one is called virtually.
pub struct Function<P, R> {
    method: Method,
    /// Whether the method is static, and takes no value by reference.
    is_direct: bool,
    signature: PhantomData<fn(P) -> R>,
}

impl Method {
    /// The generic method with these type arguments.
    pub fn instantiate(&self, arguments: &[&Type]) -> Result<Method> {
        self.0.enter(|call, method| {
            let arguments = call.type_arguments(arguments, method.def.arity, method.def)?;
            Ok(Method(call.link(method.def.instantiate(method.owner, &arguments)?.validate()?)))
        })
    }

    /// Whether it has no `this`.
    pub fn is_static(&self) -> Result<bool> {
        self.0.enter(|_, method| Ok(method.def.is_static()))
    }

    /// The types of its parameters, without `this`.
    pub fn parameter_types(&self) -> Result<Vec<Type>> {
        self.0.enter(|call, method| {
            Ok(method.signature()?.params.iter().map(|&ty| Type(call.link(ty))).collect())
        })
    }

    /// The type of its result, which may be `System.Void`.
    pub fn return_type(&self) -> Result<Type> {
        self.0.enter(|call, method| Ok(Type(call.link(method.signature()?.ret))))
    }

    /// Checks the signature, and gives a handle that calls the method with Rust values.
    pub fn typed<P: Parameters, R: Value>(&self) -> Result<Function<P, R>> {
        self.0.enter(Function::new)
    }

    /// Calls a method whose signature is not known in advance. Values travel in boxes, `this` comes first,
    /// and `void` gives `None`.
    pub fn invoke(&self, arguments: &[Option<&Object>]) -> Result<Option<Object>> {
        let arguments: Vec<_> = arguments.iter().map(|argument| argument as &dyn Store).collect();
        self.0.enter(|call, method| match method.signature()?.ret.storage {
            Storage::Void => call.invoke_dynamic(method, &arguments).map(|()| None),
            _ => call.invoke_dynamic(method, &arguments),
        })
    }

    /// Makes a closure the body of an internal call, from the next call on. In C# that is declared as
    /// `[MethodImpl(MethodImplOptions.InternalCall)] static extern`.
    ///
    /// If the method or its class is generic, [instantiate](Method::instantiate) it to bind one instantiation. Without
    /// type arguments, the closure serves all the others, and has an [`Object`] for a value of a generic parameter's type.
    pub fn bind<P: Parameters, R: Value>(&self, closure: impl Callback<P, R>) -> Result<()> {
        self.0.enter(|call, method| {
            members::check_definition::<P, R>(method)?;
            // SAFETY: that has just been checked.
            call.bind_internal_call(method, unsafe { Closure::typed(call, closure) })
        })
    }

    /// For a generic internal call without its type arguments: has `binder` run when an instantiation is called that is
    /// not bound. It gets that instantiation, to [bind](Method::bind) as its type arguments require. Its error is thrown
    /// as that of a [`Callback`] is.
    ///
    /// ```
    /// # fn example(world: &rgctx::Type) -> rgctx::Result<()> {
    /// // static extern string NameOf<T>();
    /// world.method("NameOf")?.bind_each(|instance| {
    ///     let name = instance.type_arguments()?[0].name()?;
    ///     instance.bind(move || name.clone())
    /// })
    /// # }
    /// ```
    pub fn bind_each(&self, binder: impl Fn(&Method) -> Result<()> + Send + Sync + 'static) -> Result<()> {
        self.0.enter(|call, method| {
            if method.is_closed() {
                return Err(Error::Mismatch(format!("'{method}' has no instantiations to bind.")).into());
            }
            let binder = Closure::new(call, move |call, incoming| {
                let instance = Method(call.link(incoming.method));
                Ok(call.in_host(|| binder(&instance))?)
            });
            call.bind_binder(method, binder)
        })
    }

    /// The name of the machine code that it runs once that is optimised. A type argument that the code looks up at
    /// run time is written as `$0`, `$1` and so on, by its position.
    pub fn shape(&self) -> Result<String> {
        self.0.enter(|call, method| Ok(code_of(call, method)?.to_string()))
    }

    /// Whether the two methods run the same machine code once that is optimised. Cold code may be shared further.
    pub fn shares_code_with(&self, other: &Method) -> Result<bool> {
        self.0.enter(|call, method| Ok(code_of(call, method)? == code_of(call, call.follow(&other.0)?)?))
    }
}

fn code_of(call: Call<'_>, method: loader::Method) -> Step<loader::Method> {
    if !method.is_closed() {
        return Err(Error::Mismatch(format!("'{method}' has no type arguments, and so no code.")).into());
    }
    Ok(call.thread.vm.compiler.settle(call.thread, method)?.code.unwrap_or(method))
}

impl<P, R> Function<P, R> {
    /// The method that it calls.
    pub fn method(&self) -> &Method {
        &self.method
    }
}

/// # Safety
/// The list has the address of each argument as the method takes it, and then that of room for the result.
#[inline]
unsafe fn call_in_place(method: &Method, list: &[usize]) -> Outcome {
    method.0.enter_inline(
        #[inline(always)]
        // SAFETY: the caller's promise.
        |call, method| Ok(unsafe { call.thread.invoke(method, list) }?),
    )
}

impl<P: Parameters, R: Value> Function<P, R> {
    pub(super) fn new(call: Call<'_>, method: loader::Method) -> Step<Self> {
        members::check::<P, R>(method, false)?;
        let mut pairs = P::CHECKS.iter().zip(&method.signature()?.params);
        let is_direct = method.def.is_static()
            && !pairs.any(|(check, ty)| check.is_value && ty.storage == Storage::ByRef);
        Ok(Self { method: Method(call.link(method)), is_direct, signature: PhantomData })
    }

    /// Calls the method on the current thread.
    #[inline(always)]
    pub fn call(&self, mut arguments: impl Arguments<P>) -> Result<R> {
        if R::is_blittable() && self.is_direct {
            let mut result = MaybeUninit::<R>::uninit();
            let address = result.as_mut_ptr().expose_provenance();
            // SAFETY: `new` has checked the signature, and a call that succeeds has stored the result.
            unsafe {
                match arguments.in_place(address, |list| call_in_place(&self.method, list)) {
                    Some(Ok(())) => return Ok(R::read_at(address)),
                    Some(Err(error)) => return Err(*error),
                    None => {}
                }
            }
        }
        self.call_converting(arguments)
    }

    /// The same, with a [time limit](super::Runtime::with_timeout). This takes no `Runtime`, so a [`Callback`] can use it.
    pub fn call_with_timeout(&self, limit: Duration, arguments: impl Arguments<P>) -> Result<R> {
        scope::with_timeout(&self.method.0.machine, limit, || self.call(arguments))
    }

    #[inline(never)]
    fn call_converting(&self, mut arguments: impl Arguments<P>) -> Result<R> {
        let mut result = None;
        let outcome = self.method.0.enter_inline(
            #[inline(always)]
            |call, method| {
                // SAFETY: `new` has checked the signature.
                result = Some(unsafe { arguments.pass(call, method, None) }?);
                Ok(())
            },
        );
        match (outcome, result) {
            (Ok(()), Some(result)) => Ok(result),
            (outcome, _) => Err(outcome.err().map_or(Error::Dropped, |error| *error)),
        }
    }
}

impl<P, R> Clone for Function<P, R> {
    fn clone(&self) -> Self {
        Self { method: self.method.clone(), ..*self }
    }
}

/// Its class, its name and its type arguments.
impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.show(f, |method| method.to_string())
    }
}

impl fmt::Debug for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.show(f, members::describe)
    }
}

impl<P, R> fmt::Debug for Function<P, R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.method.fmt(f)
    }
}
