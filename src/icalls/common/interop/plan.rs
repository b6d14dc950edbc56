//! A whole call, from managed code to C or from C to a delegate.

use once_cell::sync::OnceCell;
use smallvec::SmallVec;

use super::convert::choice::converter;
use super::convert::converter::{Converter, Position};
use super::convert::verbatim::verbatim;
use super::crossing::Crossing;
use super::directive::{Directive, Options};
use super::escape::Escape;
use super::parameter::choice::parameter;
use super::parameter::protocol::{Argument, Parameter, Value};
use super::refusal::{Planned, unsupported};
use crate::abi::WORD;
use crate::arch::{CSignature, CType, CValues};
use crate::icalls::common::pointer::Pointer;
use crate::jit;
use crate::loader::{Convention, Method, Signature, Storage, Type, known};
use crate::vm::{Object, Result, Thread, Thrown, Vm, holding_nothing, last_error};

/// The bytes that a callback has on the stack for its managed arguments and result.
const CALLBACK_FRAME: usize = 1024;

/// How the arguments and the result of one signature cross.
pub struct Plan {
    pub c_signature: CSignature,
    parameters: Vec<Box<dyn Parameter>>,
    result: Box<dyn Converter>,
    /// That of C's form of the result; zero for `void`.
    result_size: usize,
    pub options: Options,
    /// Whether nothing needs converting.
    is_blittable: bool,
    /// Whether compiled code can make the call [by itself](crate::jit::Native::C).
    is_direct: bool,
    /// The address of the signature's call stub.
    stub: OnceCell<usize>,
}

impl Plan {
    /// The plan of a delegate's `Invoke`, or of a static method that C calls.
    pub fn of_invoke(method: Method) -> Planned<Self> {
        if matches!(method.signature()?.convention, Convention::VarArg { .. }) {
            return unsupported(method, "only a platform invoke can have __arglist");
        }
        Self::of_call(method, &[], Options::of_delegate(method.def.owner)?)
    }

    /// The plan of a platform invoke, to which these further arguments are passed as `__arglist`.
    pub fn of_call(method: Method, further: &[Type], options: Options) -> Planned<Self> {
        let mut signature = method.signature()?.clone();
        let mut directives = Directive::of_method(method.def, options.encoding)?;
        signature.params.extend(further.iter().copied());
        directives.resize(signature.params.len() + 1, Directive::plain(options.encoding));
        Self::new(&signature, &directives, options)
    }

    /// The plan of a `calli`, which has no directives.
    pub fn of_signature(signature: &Signature, options: Options) -> Planned<Self> {
        Self::new(signature, &vec![Directive::default(); signature.params.len() + 1], options)
    }

    fn new(signature: &Signature, directives: &[Directive], options: Options) -> Planned<Self> {
        if let Some(vector) = signature.params.iter().chain([&signature.ret]).find(|ty| ty.is_simd()) {
            return unsupported(vector, "a vector crosses only through a pointer");
        }
        let (result, mut parameters) = (signature.ret, Vec::<Box<dyn Parameter>>::new());
        let result = if !options.is_verbatim {
            for (&ty, &directive) in signature.params.iter().zip(&directives[1..]) {
                parameters.push(parameter(ty, directive, &signature.params)?);
            }
            converter(result, directives[0], Position::Argument)?
        } else if options.sets_last_error || options.returns_status {
            return unsupported(signature, "SetLastError and PreserveSig = false need run-time marshalling");
        } else {
            for &ty in &signature.params {
                parameters.push(Box::new(Value(verbatim(ty)?)));
            }
            verbatim(result)?
        };
        let mut c_types: Vec<_> = parameters.iter().map(|parameter| parameter.c_type()).collect();
        let (mut c_result, result_size) = (result.c_type(), result.c_type().size());
        if options.returns_status {
            if result_size != 0 {
                c_types.push(CType::POINTER);
            }
            c_result = CType::Signed(size_of::<i32>());
        }
        let Some(c_signature) = CSignature::new(&c_types, c_result) else {
            return unsupported(signature, "its arguments are too large");
        };
        let is_blittable = parameters.iter().all(|parameter| parameter.is_blittable())
            && result.is_blittable()
            && !options.returns_status
            && c_signature.is_small();
        let is_direct = parameters.iter().all(|parameter| parameter.is_direct())
            && result.is_blittable()
            && !options.returns_status
            && !options.sets_last_error
            && jit::can_call_c(signature);
        Ok(Self {
            is_direct,
            c_signature,
            parameters,
            result,
            result_size,
            options,
            is_blittable,
            stub: OnceCell::new(),
        })
    }

    pub fn is_direct(&self, vm: &Vm) -> bool {
        self.is_direct && vm.heap.takes_plain_transitions()
    }

    /// Where C's form of an argument is among `values`. The result comes after the last.
    fn native(&self, values: Pointer, index: usize) -> Pointer {
        values.plus(self.c_signature.offset(index))
    }

    /// Each parameter, with where its argument is.
    fn arguments(
        &self,
        values: Pointer,
        managed: impl Fn(usize) -> Pointer,
    ) -> impl Iterator<Item = (&dyn Parameter, Argument)> {
        self.parameters.iter().enumerate().map(move |(index, parameter)| {
            let counter = parameter.counter().map(&managed);
            (&**parameter, Argument { managed: managed(index), native: self.native(values, index), counter })
        })
    }

    /// Calls a C function of this signature. `managed` says where each argument is, and then the result.
    #[inline]
    pub fn call(&self, thread: &Thread, function: Pointer, managed: impl Fn(usize) -> Pointer) -> Result<()> {
        if !self.is_blittable {
            return self.convert_and_call(thread, function, managed);
        }
        // SAFETY: the program vouches for the type of the function, and each value is as C has it.
        let call = |stub| unsafe {
            self.c_signature.call_in_place(stub, function.address(), |index| managed(index).address())
        };
        // SAFETY: no value is an object, and the managed caller holds whatever a pointer or a `ref` points to.
        let errno = unsafe { holding_nothing(thread, || self.enter(thread, call)) }?;
        if self.options.sets_last_error {
            last_error::set(errno);
        }
        Ok(())
    }

    #[inline(never)]
    fn convert_and_call(
        &self,
        thread: &Thread,
        function: Pointer,
        managed: impl Fn(usize) -> Pointer,
    ) -> Result<()> {
        let (mut values, mut errno) = (self.c_signature.new_values(), None);
        let outcome = Crossing::run(thread, |cx| {
            let mut prepared = 0;
            let mut call = || {
                for (parameter, argument) in self.arguments(start_of(&mut values), &managed) {
                    prepared += 1;
                    parameter.prepare(cx, argument)?;
                }
                self.produce_result(cx, function, &mut values, &managed, &mut errno)?;
                let mut arguments = self.arguments(start_of(&mut values), &managed);
                arguments.try_for_each(|(parameter, argument)| parameter.copy_back(cx, argument))
            };
            let mut outcome = call();
            for (parameter, argument) in self.arguments(start_of(&mut values), &managed).take(prepared) {
                outcome = outcome.and(parameter.release(cx, argument));
            }
            outcome
        });
        // Only now, since the managed code that ran after the call may have made calls of its own.
        if let Some(errno) = errno
            && self.options.sets_last_error
        {
            last_error::set(errno);
        }
        outcome
    }

    /// Calls the function with arguments that are ready, and converts its result.
    fn produce_result(
        &self,
        cx: &Crossing<'_>,
        function: Pointer,
        values: &mut CValues,
        managed: impl Fn(usize) -> Pointer,
        errno: &mut Option<i32>,
    ) -> Result<()> {
        let (count, has_result) = (self.parameters.len(), self.result_size != 0);
        let (mut result, mut stored) = (self.native(start_of(values), count), Vec::new());
        if self.options.returns_status && has_result {
            stored.resize(self.result_size.div_ceil(WORD), 0);
            // SAFETY: it has room for C's form of the result.
            let last_argument = std::mem::replace(&mut result, unsafe { Pointer::to_words(&mut stored) });
            last_argument.set(cx, result.address());
        }
        self.result.expect(cx, result)?;
        // SAFETY: the program vouches for the type of the function.
        *errno =
            Some(self.enter(cx, |stub| unsafe { self.c_signature.call(stub, function.address(), values) })?);
        if self.options.returns_status {
            check_status(cx, self.native(start_of(values), count + usize::from(has_result)).get())?;
        }
        if !has_result {
            return Ok(());
        }
        let converted = self.result.to_managed(cx, result, managed(count));
        self.result.release(result);
        converted
    }

    /// The call itself, which gets the stub. As a rule the collector may run meanwhile. Returns `errno`.
    #[inline]
    fn enter(&self, thread: &Thread, call: impl FnOnce(usize)) -> Result<i32> {
        let stub = match self.stub.get() {
            Some(&stub) => stub,
            None => *thread.load(
                self.stub.get_or_try_init(|| thread.vm.compiler.install(&self.c_signature.call_stub())),
            )?,
        };
        if self.options.sets_last_error {
            last_error::set_system(0);
        }
        let call = || last_error::shared_with(|| call(stub));
        if self.options.is_brief {
            call();
            return Ok(last_error::system());
        }
        Escape::catch(thread, || thread.mutator.blocking(call))?;
        let errno = last_error::system();
        // To come back from C is to wait for any collection, so only a halt is left to look for.
        if thread.is_halted() {
            thread.safepoint()?;
        }
        Ok(errno)
    }
}

/// The start of the values of a plan's signature, from which [`Plan::native`] finds each.
fn start_of(values: &mut CValues) -> Pointer {
    // SAFETY: the signature was made of the converters' types, and each converter keeps to its own value.
    unsafe { Pointer::to_words(values) }
}

/// Throws the exception for an `HRESULT` that reports a failure.
fn check_status(thread: &Thread, status: i32) -> Result<()> {
    /// Tells the library not to ask COM for details.
    const NO_ERROR_INFO: isize = -1;
    if status >= 0 {
        return Ok(());
    }
    let exception_for = thread.known(known::Marshal::GetExceptionForHR)?;
    Err(Thrown::of(thread.call(exception_for, &[&status, &NO_ERROR_INFO])?))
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
        let plan = Plan::of_invoke(invoke)?;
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
        // SAFETY: the plan has checked that its variables fit the frame.
        let (frame, values) = (unsafe { Pointer::to_words(&mut frame) }, start_of(values));
        let managed = |index: usize| frame.plus(self.offsets[index]);
        Crossing::run(thread, |cx| {
            // An array waits for the argument that counts it.
            for is_counted in [false, true] {
                for (parameter, argument) in plan.arguments(values, managed) {
                    if argument.counter.is_some() == is_counted {
                        parameter.receive(cx, argument)?;
                    }
                }
            }
            let mut list: SmallVec<[usize; 16]> =
                delegate.iter().map(|delegate| std::ptr::from_ref(delegate).expose_provenance()).collect();
            list.extend((0..=count).map(|index| managed(index).address()));
            // SAFETY: the frame has a variable of each parameter's type, and one for the result.
            unsafe { thread.invoke(self.invoke, &list) }?;
            plan.result.to_native(cx, managed(count), plan.native(values, count))?;
            for (parameter, argument) in plan.arguments(values, managed) {
                parameter.reply(cx, argument)?;
            }
            plan.result.dismiss(cx, managed(count))
        })
    }
}
