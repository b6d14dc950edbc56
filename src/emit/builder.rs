//! The public face of a body that is being built. Each instruction is one call into the runtime.

use std::fmt;
use std::sync::Arc;

use super::code::{Code, Constant, Id, Operator};
use super::{replace, require};
use crate::api::link::{Call, Link, Step};
use crate::api::{Error, Method, Result, Type};
use crate::loader;
use crate::metadata::cil::OpCode;
use crate::vm::Machine;

/// Builds the body of a declared method, for all its instantiations.
///
/// It knows the type of each value on the stack, and an instruction that does not suit them fails with
/// [`Error::Invalid`]. After a failure, every instruction fails with that same error. Nothing takes effect
/// before [`finish`](Builder::finish).
///
/// A value is taken where its own type is wanted, and a reference also where a type that it has is. Anything
/// else needs [`convert`](Builder::convert). Operands are pushed in the order in which they are listed here.
///
/// The finished code is type-safe. It may call any method that the host can, and so also one that
/// [is not](crate#what-is-safe).
pub struct Builder {
    code: Code,
    method: Link<loader::Method>,
    instructions: usize,
    failure: Option<Error>,
    /// Keeps the memory that `code` refers to, and so is dropped after it.
    _machine: Arc<Machine>,
}

/// A place in the code that branches go to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Label(Handle);

/// A local variable, which can be used until its scope ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Local(Handle);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Handle {
    builder: Id,
    index: usize,
}

impl Handle {
    fn index_in(self, code: &Code) -> Step<usize> {
        require!(self.builder == code.id, "the label or local belongs to another builder");
        Ok(self.index)
    }
}

/// Defines methods that each emit one instruction, which must be reachable.
macro_rules! instructions {
    ($(
        $(#[$doc:meta])*
        fn $name:ident($($parameter:ident: $ty:ty),*) => |$code:ident $(, $call:ident)?| $body:expr;
    )*) => {$(
        $(#[$doc])*
        pub fn $name(&mut self, $($parameter: $ty),*) -> Result<&mut Self> {
            self.step(stringify!($name), |$code, _call| {
                $(let $call = _call;)?
                require_reachable($code)?;
                $body
            })?;
            Ok(self)
        }
    )*};
}

fn require_reachable(code: &Code) -> Step<()> {
    require!(code.is_reachable, "no path reaches it");
    Ok(())
}

impl Builder {
    /// Starts a body for a method that awaits one, or that is replaceable.
    pub fn new(method: &Method) -> Result<Self> {
        method.0.enter(|call, own| {
            replace::check_takes_body(call, own.def)?;
            Ok(Self {
                code: Code::new(own.def, Id::new(call))?,
                method: method.0.clone(),
                instructions: 0,
                failure: None,
                _machine: call.machine.upgrade().ok_or(Error::Dropped)?,
            })
        })
    }

    /// Makes this the method's body. A replaceable method runs it from its next call on, on every thread.
    pub fn finish(mut self) -> Result<()> {
        let (out, locals) = self.step("finish", |code, _| code.finish())?;
        self.method.enter(|call, method| replace::install(call, method.def, out, locals))
    }

    /// A generic parameter of the method, or else of its class. The class itself, with its parameters as
    /// arguments, is what [`Assembly::find_type`](crate::Assembly::find_type) gives.
    pub fn type_parameter(&self, name: &str) -> Result<Type> {
        self.method.enter(|call, _| Ok(Type(call.link(self.code.definition.type_parameter(name)?))))
    }

    /// The types on the stack, topmost last. Null counts as `System.Object`.
    pub fn stack(&self) -> Result<Vec<Type>> {
        self.method.enter(|call, _| Ok(self.code.stack_types().map(|ty| Type(call.link(ty))).collect()))
    }

    /// Whether an instruction may come next. After a return, a throw or a branch, none may until a label is placed.
    pub fn is_reachable(&self) -> bool {
        self.code.is_reachable
    }

    /// How many locals the body needs so far, temporaries included.
    pub fn local_count(&self) -> usize {
        self.code.bag.types().len()
    }

    /// Does one step of the work, and says where it was if it fails.
    fn step<R>(&mut self, name: &str, work: impl FnOnce(&mut Code, Call<'_>) -> Step<R>) -> Result<R> {
        if let Some(error) = &self.failure {
            return Err(error.clone());
        }
        self.instructions += 1;
        let result = self.method.enter(|call, _| work(&mut self.code, call)).map_err(|error| match error {
            Error::Invalid(why) | Error::NotFound(why) | Error::Load(why) => {
                let (def, why) = (self.code.definition.method.def, why.trim_end_matches('.'));
                Error::Invalid(format!("In '{def}', instruction {} ({name}): {why}.", self.instructions))
            }
            other => other,
        });
        result.inspect_err(|error| self.failure = Some(error.clone()))
    }

    /// A step that may come where no path reaches.
    fn mark(&mut self, name: &str, work: impl FnOnce(&mut Code, Call<'_>) -> Step<()>) -> Result<&mut Self> {
        self.step(name, work)?;
        Ok(self)
    }
}

/// Values.
impl Builder {
    instructions! {
        /// Pushes a `bool`, a number or a string.
        fn constant(value: impl Into<Constant>) => |code| code.constant(value.into());
        /// Pushes a null, which any class can hold.
        fn null() => |code| code.null();
        /// Pushes the value of a type that is all zero.
        fn default_value(ty: &Type) => |code, call| code.default_value(call.follow(&ty.0)?);
        /// Pushes the `System.Type` of a type.
        fn type_object(ty: &Type) => |code, call| code.type_object(call.follow(&ty.0)?);
        /// Pushes the top value again.
        fn duplicate() => |code| code.duplicate();
        /// Drops the top value.
        fn pop() => |code| code.discard();
        /// Replaces the operator's operands with its result.
        fn apply(operator: Operator) => |code| code.apply(operator);
        /// Converts the top value: a number to another, without an overflow check; a value to `object` or to an
        /// interface that it implements, by boxing; either of those back, by unboxing; or a reference, by a cast.
        fn convert(to: &Type) => |code, call| code.convert(call.follow(&to.0)?);
        /// Replaces a reference with whether its object is of this type.
        fn is_instance(ty: &Type) => |code, call| code.is_instance(call.follow(&ty.0)?);
    }
}

/// Arguments and locals.
impl Builder {
    /// Opens a scope for locals.
    pub fn begin_scope(&mut self) -> Result<&mut Self> {
        self.mark("begin_scope", |code, _| {
            code.bag.begin_scope();
            Ok(())
        })
    }

    /// Closes the innermost scope. Later locals and temporaries of the same types take the places of its own.
    pub fn end_scope(&mut self) -> Result<&mut Self> {
        self.mark("end_scope", |code, _| code.bag.end_scope())
    }

    /// A new local in the innermost scope, which is set to zero here.
    pub fn new_local(&mut self, ty: &Type) -> Result<Local> {
        self.step("new_local", |code, call| {
            require_reachable(code)?;
            code.declare_local(call.follow(&ty.0)?).map(|index| Local(Handle { builder: code.id, index }))
        })
    }

    /// Pops a value into a new local of its type, in the innermost scope.
    pub fn store_new_local(&mut self) -> Result<Local> {
        self.step("store_new_local", |code, _| {
            require_reachable(code)?;
            code.bind_local().map(|index| Local(Handle { builder: code.id, index }))
        })
    }

    instructions! {
        /// Pushes a local's value.
        fn load_local(local: Local) => |code| code.access_local(OpCode::Ldloc, local.0.index_in(code)?);
        /// Pops a value into a local.
        fn store_local(local: Local) => |code| code.access_local(OpCode::Stloc, local.0.index_in(code)?);
        /// Pushes a local's address.
        fn local_address(local: Local) => |code| code.access_local(OpCode::Ldloca, local.0.index_in(code)?);
        /// Pushes an argument. In an instance method, argument 0 is `this`; a struct's is an address.
        fn load_argument(index: usize) => |code| code.access_argument(OpCode::Ldarg, index);
        /// Pops a value into an argument.
        fn store_argument(index: usize) => |code| code.access_argument(OpCode::Starg, index);
        /// Pushes an argument's address.
        fn argument_address(index: usize) => |code| code.access_argument(OpCode::Ldarga, index);
        /// Replaces an address with the value there.
        fn load_indirect() => |code| code.access_indirect(OpCode::Ldobj);
        /// Pops an address and a value, and stores the value there.
        fn store_indirect() => |code| code.access_indirect(OpCode::Stobj);
    }
}

/// Fields and arrays.
impl Builder {
    instructions! {
        /// Pushes a field's value. Unless it is static, this pops its holder: an object, a struct or a struct's
        /// address.
        fn load_field(owner: &Type, name: &str)
            => |code, call| code.access_field(OpCode::Ldfld, call.follow(&owner.0)?, name);
        /// Pops the holder, unless the field is static, and a value to store. A struct is given by its address.
        fn store_field(owner: &Type, name: &str)
            => |code, call| code.access_field(OpCode::Stfld, call.follow(&owner.0)?, name);
        /// Pops the holder, unless the field is static, and pushes the field's address.
        fn field_address(owner: &Type, name: &str)
            => |code, call| code.access_field(OpCode::Ldflda, call.follow(&owner.0)?, name);
        /// Replaces an `i32` with a new array of that length.
        fn new_array(element: &Type) => |code, call| code.new_array(call.follow(&element.0)?);
        /// Replaces an array with its length, an `i32`.
        fn array_length() => |code| code.array_length();
        /// Replaces an array and an `i32` with that element.
        fn load_element() => |code| code.access_element(OpCode::Ldelem);
        /// Pops an array, an `i32` and a value, and stores the value.
        fn store_element() => |code| code.access_element(OpCode::Stelem);
        /// Replaces an array and an `i32` with that element's address.
        fn element_address() => |code| code.access_element(OpCode::Ldelema);
    }
}

/// Calls.
impl Builder {
    instructions! {
        /// Replaces the receiver, if there is one, and the arguments with the method's result. A virtual method
        /// is called virtually. A receiver that is a value is not boxed: the method gets the address of a copy.
        fn call(method: &Method) => |code, call| code.call(call.follow(&method.0)?, true);
        /// As [`call`](Builder::call), but runs this very method even if the receiver overrides it.
        fn call_base(method: &Method) => |code, call| code.call(call.follow(&method.0)?, false);
        /// Calls a method in place of this one, and returns its result. It takes no address and no receiver
        /// that is a value, since either could point into the frame that is given up.
        fn tail_call(method: &Method) => |code, call| code.tail_call(call.follow(&method.0)?);
        /// Replaces a constructor's arguments with the object or the struct that it makes.
        fn new_object(constructor: &Method) => |code, call| code.new_object(call.follow(&constructor.0)?);
        /// Pushes a delegate of type `ty` that calls the method. For an instance method, this pops the target.
        fn new_delegate(ty: &Type, method: &Method)
            => |code, call| code.new_delegate(call.follow(&ty.0)?, call.follow(&method.0)?);
    }
}

/// Control flow.
impl Builder {
    /// A label that is still to be placed.
    pub fn new_label(&mut self) -> Label {
        let index = self.code.new_label();
        Label(Handle { builder: self.code.id, index })
    }

    /// Puts a label here, and joins the paths that have reached it so far.
    ///
    /// Where their stacks differ in a type, it becomes `object`, and only the paths that bring a value box it.
    /// A null takes the class that the others bring. Later branches must bring the joined types.
    pub fn place(&mut self, label: Label) -> Result<&mut Self> {
        self.mark("place", |code, _| code.place(label.0.index_in(code)?))
    }

    /// Goes to a label, out of any exception blocks that it is not in. Where no path reaches, this does nothing.
    pub fn branch(&mut self, label: Label) -> Result<&mut Self> {
        self.mark("branch", |code, _| code.branch(label.0.index_in(code)?))
    }

    instructions! {
        /// Pops a `bool` or a reference, and goes to the label if it is true or not null.
        fn branch_if(label: Label) => |code| code.branch_if(true, label.0.index_in(code)?);
        /// Pops a `bool` or a reference, and goes to the label if it is false or null.
        fn branch_unless(label: Label) => |code| code.branch_if(false, label.0.index_in(code)?);
        /// Returns, with the top value if the method has a result. It may stand in a `try` or a `catch`.
        fn ret() => |code| code.ret();
        /// Pops an exception, and throws it.
        fn throw() => |code| code.throw();
        /// Throws the exception that is being caught again.
        fn rethrow() => |code| code.rethrow();
        /// Opens an exception block. The stack must be empty here, and at the end of each part of the block.
        fn begin_try() => |code| code.begin_try();
    }

    /// Starts a handler for exceptions of a class, with the exception on the stack.
    pub fn begin_catch(&mut self, class: &Type) -> Result<&mut Self> {
        self.mark("begin_catch", |code, call| code.begin_catch(call.follow(&class.0)?))
    }

    /// Starts the last handler, which runs however the block's other parts are left.
    pub fn begin_finally(&mut self) -> Result<&mut Self> {
        self.mark("begin_finally", |code, _| code.begin_finally())
    }

    /// Closes the innermost exception block. Each part that reaches its end goes on from here.
    pub fn end_try(&mut self) -> Result<&mut Self> {
        self.mark("end_try", |code, _| code.end_try())
    }
}

impl fmt::Debug for Builder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Builder").field("method", &self.code.definition.method).finish_non_exhaustive()
    }
}
