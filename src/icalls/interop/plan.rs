//! A whole call, from managed code to C or from C to a delegate.

use once_cell::sync::OnceCell;
use smallvec::SmallVec;

use super::callbacks::Escape;
use super::convert::{Converter, Position, converter};
use super::directive::{Directive, Options};
use super::parameter::Parameter;
use super::{Planned, last_error, unsupported};
use crate::abi::WORD;
use crate::arch::{CSignature, CType, CValues};
use crate::icalls::pointer::Pointer;
use crate::loader::{Convention, Method, Signature, Storage};
use crate::vm::{Object, Result, Thread};

/// The bytes that a callback has on the stack for its managed arguments and result.
const CALLBACK_FRAME: usize = 1024;

/// How the arguments and the result of one signature cross.
pub struct Plan {
    pub c_signature: CSignature,
    parameters: Vec<Parameter>,
    result: Box<dyn Converter>,
    sets_last_error: bool,
    /// The address of the signature's call stub.
    stub: OnceCell<usize>,
}

impl Plan {
    /// The plan of a platform invoke, or of a delegate's `Invoke`.
    pub fn of_method(method: Method, options: Options) -> Planned<Self> {
        Self::new(method.signature()?, &Directive::of_method(method.def, options.encoding)?, options)
    }

    /// The plan of a `calli`, which has no directives.
    pub fn of_signature(signature: &Signature) -> Planned<Self> {
        Self::new(signature, &vec![Directive::default(); signature.params.len() + 1], Options::default())
    }

    fn new(signature: &Signature, directives: &[Directive], options: Options) -> Planned<Self> {
        if matches!(signature.convention, Convention::VarArg { .. }) {
            return unsupported(
                signature,
                "declare the further arguments as parameters, in place of __arglist",
            );
        }
        let result = converter(signature.ret, directives[0], Position::Argument)?;
        let parameters = signature.params.iter().zip(&directives[1..]);
        let parameters =
            parameters.map(|(&ty, &directive)| Parameter::new(ty, directive)).collect::<Planned<Vec<_>>>()?;
        let c_types: Vec<_> = parameters.iter().map(Parameter::c_type).collect();
        let Some(c_signature) = CSignature::new(&c_types, result.c_type()) else {
            return unsupported(signature, "its arguments are too large");
        };
        Ok(Self {
            c_signature,
            parameters,
            result,
            sets_last_error: options.sets_last_error,
            stub: OnceCell::new(),
        })
    }

    /// Where C's form of an argument is. The result comes after the last.
    fn native(&self, values: &mut CValues, index: usize) -> Pointer {
        Pointer::to_words(values).plus(self.c_signature.offset(index))
    }

    /// Calls a C function of this signature. `managed` says where each argument is, and then the result.
    pub fn call(&self, thread: &Thread, function: Pointer, managed: impl Fn(usize) -> Pointer) -> Result<()> {
        let mut values = self.c_signature.new_values();
        let (mut prepared, mut errno) = (0, None);
        let mut call = || {
            for (index, parameter) in self.parameters.iter().enumerate() {
                parameter.prepare(thread, managed(index), self.native(&mut values, index))?;
                prepared += 1;
            }
            errno = Some(self.enter(thread, function, &mut values)?);
            self.bring_back(thread, &mut values, &managed)
        };
        let mut outcome = call();
        for (index, parameter) in self.parameters[..prepared].iter().enumerate() {
            outcome = outcome.and(parameter.release(thread, managed(index), self.native(&mut values, index)));
        }
        // Only now, since the managed code that ran after the call may have made calls of its own.
        errno.filter(|_| self.sets_last_error).inspect(|&errno| last_error::set(errno));
        outcome
    }

    /// The call itself, during which the collector may run. Returns `errno`.
    fn enter(&self, thread: &Thread, function: Pointer, values: &mut CValues) -> Result<i32> {
        let install = || thread.vm.compiler.install(&self.c_signature.call_stub());
        let stub = *thread.load(self.stub.get_or_try_init(install))?;
        // SAFETY: `errno` is this thread's. The program vouches for the type of the function.
        let call = || unsafe {
            let errno = libc::__errno_location();
            if self.sets_last_error {
                *errno = 0;
            }
            self.c_signature.call(stub, function.address(), values);
            *errno
        };
        let errno = Escape::catch(thread, || thread.mutator.blocking(call))?;
        thread.safepoint().map(|()| errno)
    }

    fn bring_back(
        &self,
        thread: &Thread,
        values: &mut CValues,
        managed: impl Fn(usize) -> Pointer,
    ) -> Result<()> {
        let count = self.parameters.len();
        // The list has no place for a `void` result, which is the one value of no size.
        if self.c_signature.offset(count) != self.c_signature.offset(count + 1) {
            let result = self.native(values, count);
            let converted = self.result.to_managed(thread, result, managed(count));
            self.result.release(result);
            converted?;
        }
        let mut parameters = self.parameters.iter().enumerate();
        parameters.try_for_each(|(index, parameter)| {
            parameter.copy_back(thread, managed(index), self.native(values, index))
        })
    }
}

/// How C calls a delegate of one type, or a static method.
pub struct CallbackPlan {
    pub plan: Plan,
    pub invoke: Method,
    /// Where each managed argument lies in the frame, and then the result.
    offsets: Vec<usize>,
}

impl CallbackPlan {
    pub fn new(invoke: Method) -> Planned<Self> {
        let plan = Plan::of_method(invoke, Options::of_delegate(invoke.def.owner)?)?;
        let signature = invoke.signature()?;
        let (mut offsets, mut end) = (vec![0], 0);
        for (parameter, &ty) in plan.parameters.iter().zip(&signature.params) {
            end += parameter.callback_size(ty)?.next_multiple_of(WORD);
            offsets.push(end);
        }
        let result = if signature.ret.storage == Storage::Void { 0 } else { signature.ret.size()? as usize };
        if end + result > CALLBACK_FRAME {
            return unsupported(invoke.owner, "its arguments are too large for a callback");
        }
        Ok(Self { plan, invoke, offsets })
    }

    /// Calls `delegate`, or else the static method, with the arguments among `values`, and stores its result there.
    pub fn run(&self, thread: &Thread, delegate: Option<Object>, values: &mut CValues) -> Result<()> {
        let (plan, count) = (&self.plan, self.plan.parameters.len());
        // On the stack, where the collector sees the references in it.
        let mut frame = [0; CALLBACK_FRAME / WORD];
        let (frame, values) = (Pointer::to_words(&mut frame), Pointer::to_words(values));
        let managed = |index: usize| frame.plus(self.offsets[index]);
        let native = |index: usize| values.plus(plan.c_signature.offset(index));
        let integer = |index: usize| match plan.parameters.get(index).map(Parameter::c_type) {
            Some(CType::Signed(size) | CType::Unsigned(size)) => native(index)
                .bytes(size)
                .iter()
                .rfold(0usize, |number, &byte| number << 8 | usize::from(byte)),
            _ => 0,
        };
        for (index, parameter) in plan.parameters.iter().enumerate() {
            parameter.receive(thread, native(index), managed(index), integer)?;
        }
        let mut list: SmallVec<[usize; 16]> =
            delegate.iter().map(|delegate| std::ptr::from_ref(delegate).expose_provenance()).collect();
        list.extend((0..=count).map(|index| managed(index).address()));
        // SAFETY: the frame has a variable of each parameter's type, and one for the result.
        unsafe { thread.invoke(self.invoke, &list) }?;
        for (index, parameter) in plan.parameters.iter().enumerate() {
            parameter.reply(thread, managed(index), native(index))?;
        }
        plan.result.to_native(thread, managed(count), native(count))
    }
}
