//! The program's values as the debugger holds them, their members, and the calling of their methods.
//!
//! Like an object, a value stays in locals, where the collector sees it.

use super::protocol::{Answer, Problem};
use crate::icalls::reflection::constants::Constant;
use crate::loader::{Field, Method, Primitive, StaticPlace, Storage, Type, TypeKind};
use crate::metadata::flags::FieldFlags;
use crate::report::names::Names;
use crate::vm::{self, ByRef, Object, Thread, Variable, debugging, report};

/// The most arguments that a method is called with.
pub const MAX_ARGUMENTS: usize = 8;

/// A managed pointer below this stands for none, as in an empty span.
const LOWEST_ADDRESS: usize = 4096;

#[derive(Clone, Copy)]
pub enum Value<'t> {
    /// With the type of its variable, if it has one.
    Null(Option<Type>),
    /// It is no box.
    Object(Object<'t>),
    /// A value of a value type, in a box or not.
    Bare(Variable<'t>),
}

#[derive(Clone, Copy)]
pub enum Number {
    /// Also a `bool`, a `char` or an enum.
    Integer(i128, Primitive),
    Real(f64, Primitive),
}

pub fn name_of(ty: Type) -> String {
    Names::default().ty(ty)
}

/// What a failed call says to the user.
pub fn attempt<T>(thread: &Thread, result: vm::Result<T>) -> Answer<T> {
    result.map_err(|thrown| match thrown.exception(thread) {
        Some(exception) if !thread.is_halted() => {
            let report = report::describe(thread, exception);
            Problem(format!("{}: {}", report.class, report.message))
        }
        _ => "The evaluation was stopped, because it took too long or the program has ended.".into(),
    })
}

impl Number {
    pub fn integer(self) -> Option<i128> {
        if let Number::Integer(integer, _) = self { Some(integer) } else { None }
    }

    pub fn primitive(self) -> Primitive {
        let (Number::Integer(_, primitive) | Number::Real(_, primitive)) = self;
        primitive
    }

    /// The number that a variable of this type has with these bits.
    pub fn from_bits(bits: u64, primitive: Primitive) -> Self {
        use Primitive::*;
        let spare = u64::BITS - 8 * primitive.size();
        match primitive {
            R4 => Number::Real(f32::from_bits(bits as u32).into(), R4),
            R8 => Number::Real(f64::from_bits(bits), R8),
            I1 | I2 | I4 | I8 | I => {
                Number::Integer(((bits << spare).cast_signed() >> spare).into(), primitive)
            }
            _ => Number::Integer((bits << spare >> spare).into(), primitive),
        }
    }

    /// The bits that a conversion to `target` gives.
    pub fn bits_as(self, target: Primitive) -> u64 {
        match (self, target) {
            (Number::Integer(integer, _), Primitive::R4) => (integer as f32).to_bits().into(),
            (Number::Integer(integer, _), Primitive::R8) => (integer as f64).to_bits(),
            (Number::Integer(integer, _), _) => integer as u64,
            (Number::Real(real, _), Primitive::R4) => (real as f32).to_bits().into(),
            (Number::Real(real, _), Primitive::R8) => real.to_bits(),
            (Number::Real(real, _), _) => real as i128 as u64,
        }
    }
}

impl<'t> Value<'t> {
    /// What a variable holds or, if it is a managed pointer, points to.
    pub fn of(variable: Variable<'t>) -> Self {
        match variable.ty().kind {
            TypeKind::ByRef(target) => {
                // SAFETY: the variable is a managed pointer, which keeps such a target alive.
                unsafe {
                    match ByRef::<usize>::new(variable.address()).get() {
                        ..LOWEST_ADDRESS => Value::Null(Some(target)),
                        address => Self::of(Variable::at(target, address)),
                    }
                }
            }
            _ if variable.ty().is_reference() => {
                // SAFETY: a variable of a reference type holds an object or null.
                let object = unsafe { ByRef::<Option<Object>>::new(variable.address()) }.get();
                object.map_or(Value::Null(Some(variable.ty())), Self::from)
            }
            _ => Value::Bare(variable),
        }
    }

    /// A new value of a primitive type or an enum.
    pub fn new_number(thread: &'t Thread, ty: Type, number: Number) -> Answer<Self> {
        let value = Self::from(attempt(thread, thread.new_object(ty))?);
        if let (Value::Bare(variable), Storage::Primitive(target)) = (value, ty.storage) {
            variable.set_bits(number.bits_as(target));
        }
        Ok(value)
    }

    pub fn from_number(thread: &'t Thread, number: Number) -> Answer<Self> {
        Self::new_number(thread, thread.vm.loader.basics().primitive(number.primitive()), number)
    }

    pub fn new_string(thread: &'t Thread, text: &str) -> Answer<Self> {
        Ok(Value::Object(*attempt(thread, thread.new_string(text))?))
    }

    pub fn ty(self) -> Option<Type> {
        match self {
            Value::Null(ty) => ty,
            Value::Object(object) => Some(object.ty()),
            Value::Bare(variable) => Some(variable.ty()),
        }
    }

    pub fn type_name(self) -> String {
        self.ty().map_or("null".into(), name_of)
    }

    pub fn object(self) -> Option<Object<'t>> {
        if let Value::Object(object) = self { Some(object) } else { None }
    }

    pub fn number(self) -> Option<Number> {
        let Value::Bare(variable) = self else { return None };
        let Storage::Primitive(primitive) = variable.ty().storage else { return None };
        Some(Number::from_bits(variable.bits()?, primitive))
    }

    /// Itself or, if it is a `Nullable<T>`, the `T` or null.
    pub fn unwrapped(self, thread: &'t Thread) -> Answer<Self> {
        match self {
            Value::Bare(variable) if variable.ty().nullable_value().is_some() => {
                Ok(attempt(thread, variable.boxed(thread))?.map_or(Value::Null(self.ty()), Self::from))
            }
            _ => Ok(self),
        }
    }

    /// The object, or a box with a copy. A value that can only be on the stack has none.
    pub fn boxed(self, thread: &'t Thread) -> Answer<Option<Object<'t>>> {
        match self {
            Value::Bare(variable) if variable.ty().def().is_some() && !variable.ty().is_by_ref_like()? => {
                attempt(thread, variable.boxed(thread))
            }
            _ => Ok(self.object()),
        }
    }

    /// Its instance fields, those of its own class first.
    pub fn fields(self) -> Vec<Field> {
        let ty = if let Value::Null(_) = self { None } else { self.ty() };
        ty.into_iter().flat_map(fields_of).filter(|field| !field.def.is_static()).collect()
    }

    pub fn field(self, field: Field) -> Answer<Self> {
        let variable = match self {
            Value::Null(_) => return Err("The value is null.".into()),
            Value::Object(object) => object.variable(field)?,
            Value::Bare(variable) => variable.field(field)?,
        };
        variable
            .map(Self::of)
            .ok_or_else(|| Problem(format!("'{}' has no field '{field}'.", self.type_name())))
    }

    /// The instance field that has this very name.
    pub fn field_named(self, name: &str) -> Option<Self> {
        self.field(self.fields().into_iter().find(|field| field.def.name == name)?).ok()
    }

    /// A static field or a constant. Only the class library's static constructors are run for it.
    pub fn of_static(thread: &'t Thread, field: Field) -> Answer<Self> {
        let (assembly, ty) = (field.def.owner.assembly, field.ty()?);
        if field.def.flags.contains(FieldFlags::LITERAL) {
            let read = Constant::of(assembly, field.def.token)
                .and_then(|constant| constant.map_or(Ok(None), |constant| constant.boxed(thread, Some(ty))));
            let object = attempt(thread, read.map_err(|error| error.into_thrown(thread)))?;
            return Ok(object.map_or(Value::Null(Some(ty)), Self::from));
        } else if let StaticPlace::PerThread(_) = field.static_place()? {
            return Err("The debugger cannot read a thread's own static fields.".into());
        } else if assembly.is_library {
            attempt(thread, thread.vm.initializers.run(thread, field.owner))?;
        }
        attempt(thread, debugging::static_field(thread, field)).map(Self::of)
    }

    /// A field or a property, by its name in the source. `None` if the value has no such member.
    pub fn member(self, thread: &'t Thread, name: &str) -> Answer<Option<Self>> {
        match self.ty() {
            Some(ty) if !matches!(self, Value::Null(_)) => member_of(thread, ty, Some(self), name),
            _ => Err(Problem(format!("'{name}' cannot be read from null."))),
        }
    }

    /// Calls the method of this name that takes these arguments. `None` if there is none.
    pub fn call(self, thread: &'t Thread, name: &str, args: &[Self]) -> Answer<Option<Self>> {
        let Some(ty) = self.ty() else { return Ok(None) };
        call_of(thread, ty, Some(self), name, args)
    }

    /// Whether it can be passed for a parameter of this type.
    fn suits(self, param: Type) -> bool {
        use Primitive::*;
        match (self.number(), param.storage) {
            _ if matches!(self, Value::Null(_)) => param.is_reference(),
            _ if self.ty() == Some(param) => true,
            (Some(Number::Integer(integer, I4 | I8)), Storage::Primitive(target)) => {
                let converted = Number::from_bits(integer as u64, target).integer();
                param.def().is_some()
                    && !param.is_enum()
                    && !matches!(target, Bool | Char)
                    && converted.is_none_or(|it| it == integer)
            }
            (Some(Number::Real(_, R4)), Storage::Primitive(R8)) => true,
            _ => param.is_reference() && self.ty().is_some_and(|ty| ty.is_subtype_of(param).unwrap_or(false)),
        }
    }
}

impl<'t> From<Object<'t>> for Value<'t> {
    fn from(object: Object<'t>) -> Self {
        object.unboxed().map_or(Value::Object(object), Value::Bare)
    }
}

/// The fields of a class and its ancestors.
pub fn fields_of(ty: Type) -> Vec<Field> {
    ty.lineage().into_iter().flatten().flat_map(|owner| owner.own_fields().into_iter().flatten()).collect()
}

/// What the source calls a field: that of a property or of a primary constructor has the name in angle brackets.
/// `None` if only the compiler knows of it.
pub fn source_name(field: Field) -> Option<&'static str> {
    match field.def.name.strip_prefix('<').and_then(|rest| rest.rsplit_once('>')) {
        Some((name, kind)) if kind == "P" || kind.ends_with("Field") => Some(name),
        Some(_) => None,
        None => Some(field.def.name),
    }
}

/// A member of `this`, or else a static one of `ty`.
pub fn member_of<'t>(
    thread: &'t Thread,
    ty: Type,
    this: Option<Value<'t>>,
    name: &str,
) -> Answer<Option<Value<'t>>> {
    let getter = find_method(ty, &format!("get_{name}"), &[])?;
    // A property is more than its field if it is overridden, or has accessors of its own.
    let is_meant =
        |field: &Field| field.def.name == name || getter.is_none() && source_name(*field) == Some(name);
    match (fields_of(ty).into_iter().find(is_meant), getter, this) {
        (Some(field), ..) if field.def.is_static() => Value::of_static(thread, field).map(Some),
        (Some(field), _, Some(this)) => this.field(field).map(Some),
        (None, Some(getter), _) if getter.def.is_static() || this.is_some() => {
            call(thread, getter, this, &[]).map(Some)
        }
        _ => Ok(None),
    }
}

/// Calls the method of `this`, or else the static one of `ty`, that takes these arguments. `None` if there is none.
pub fn call_of<'t>(
    thread: &'t Thread,
    ty: Type,
    this: Option<Value<'t>>,
    name: &str,
    args: &[Value<'t>],
) -> Answer<Option<Value<'t>>> {
    let method = find_method(ty, name, args)?.filter(|method| method.def.is_static() || this.is_some());
    method.map(|method| call(thread, method, this, args)).transpose()
}

/// The method that suits best. One that implements an interface's explicitly comes last.
fn find_method(ty: Type, name: &str, args: &[Value]) -> Answer<Option<Method>> {
    let mut candidates = Vec::new();
    for owner in ty.lineage()? {
        for def in owner.def().map(|def| def.all_methods()).transpose()?.unwrap_or_default() {
            let is_named = def.name == name || def.is_virtual() && def.name.rsplit('.').next() == Some(name);
            if !is_named || def.arity > 0 || def.is_static() && def.is_abstract() {
                continue;
            }
            let method = def.instantiate(owner, &[])?;
            let params = &method.signature()?.params;
            let pairs = || args.iter().zip(params);
            if params.len() == args.len() && pairs().all(|(arg, &it)| arg.suits(it)) {
                // Each conversion counts, and one that makes a box or may lose digits counts more.
                let cost = |(arg, &param): (&Value, &Type)| match param.storage {
                    _ if arg.ty() == Some(param) => 0,
                    Storage::Primitive(Primitive::I8 | Primitive::R8) => 1,
                    _ if param == param.loader.basics().object => 3,
                    _ => 2,
                };
                candidates.push((def.name != name, pairs().map(cost).sum::<u32>(), method));
            }
        }
    }
    Ok(candidates.into_iter().min_by_key(|&(is_explicit, cost, _)| (is_explicit, cost)).map(|(.., it)| it))
}

/// Calls a method that has a result, virtually, with arguments that suit it. `this` is an instance of its class.
pub fn call<'t>(
    thread: &'t Thread,
    mut method: Method,
    this: Option<Value<'t>>,
    args: &[Value<'t>],
) -> Answer<Value<'t>> {
    // Each reference is in a word here, and each address in `list` keeps the box that it points into.
    let (mut words, mut list, mut count) = ([0usize; MAX_ARGUMENTS + 2], [0usize; MAX_ARGUMENTS + 2], 0);
    let words = words.as_mut_ptr();
    let word_with = |index: usize, word: usize| {
        // SAFETY: there is a word for `this`, each argument and the result.
        unsafe { words.add(index).write(word) };
        words.wrapping_add(index).expose_provenance()
    };
    let as_object = |value: Value<'t>| match (value, value.boxed(thread)?) {
        (Value::Bare(_), None) => Err(Problem(format!("A '{}' cannot be boxed.", value.type_name()))),
        (_, object) => Ok(object.map_or(0, Object::address)),
    };
    if !method.def.is_static() {
        let this = this.filter(|this| !matches!(this, Value::Null(_))).ok_or("The value is null.")?;
        method = this.ty().map_or(Ok(method), |ty| ty.require_virtual(method))?;
        let address = match this {
            Value::Bare(variable) if method.owner == variable.ty() => variable.address(),
            _ => as_object(this)?,
        };
        (list[0], count) = (word_with(0, address), 1);
    }
    let signature = method.signature()?;
    let ret = signature.ret;
    let is_word = ret.is_reference() || ret.storage == Storage::ByRef;
    if args.len() > MAX_ARGUMENTS
        || ret.storage == Storage::Void
        || !is_word && (ret.def().is_none() || ret.is_by_ref_like()?)
    {
        return Err(Problem(format!("The debugger cannot take the result of '{}'.", method.def.name)));
    }
    for (&arg, &param) in args.iter().zip(&signature.params) {
        let converted = match arg.number() {
            Some(number) if !param.is_reference() => Value::new_number(thread, param, number)?,
            _ => arg,
        };
        list[count] = match converted {
            Value::Bare(variable) if !param.is_reference() => variable.address(),
            _ => word_with(count, as_object(arg)?),
        };
        count += 1;
    }
    list[count] = if is_word {
        word_with(count, 0)
    } else {
        attempt(thread, thread.new_object(ret))?.value().address()
    };
    attempt(thread, thread.check_entry())?;
    // SAFETY: each address is that of a variable of the right type, on this stack or in a box.
    unsafe {
        attempt(thread, thread.invoke(method, &list[..=count]))?;
        Ok(Value::of(Variable::at(ret, list[count])))
    }
}
