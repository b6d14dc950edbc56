//! Calling a method with its arguments as objects. The library has converted each to its parameter's type.

use smallvec::{SmallVec, smallvec};

use super::access::{bits, load, suits, unsuited, variable, widened};
use super::error::{Result, raise};
use crate::abi::Cell;
use crate::loader::{Method, Storage, Type, TypeKind};
use crate::vm::glue::IntoCell;
use crate::vm::{Array, ByRef, Fault, Object, Thread, Variable, constructions};

/// The arguments of a call, in the form that a library has them.
pub trait Arguments<'t>: Copy {
    /// Calls exactly `method` with them.
    fn pass(
        self,
        thread: &'t Thread,
        method: Method,
        this: Option<ByRef<'t, ()>>,
    ) -> Result<Option<Object<'t>>>;
    /// One that is an `int`.
    fn integer(self, thread: &Thread, index: usize) -> Result<i32>;
}

impl<'t> Arguments<'t> for Option<Array<'t>> {
    fn pass(
        self,
        thread: &'t Thread,
        method: Method,
        this: Option<ByRef<'t, ()>>,
    ) -> Result<Option<Object<'t>>> {
        call(thread, method, this, self)
    }

    fn integer(self, thread: &Thread, index: usize) -> Result<i32> {
        let value = self.and_then(|args| args.element::<Option<Object>>(index)?.get());
        Ok(value.map_or(Ok(0), |value| bits(thread, value))? as i32)
    }
}

/// Does what invoking a method means, once [`check`] has let it: a virtual call, a construction, or a class's
/// initialisation.
pub fn dispatch<'t>(
    thread: &'t Thread,
    method: Method,
    target: Option<Object<'t>>,
    args: impl Arguments<'t>,
) -> Result<Option<Object<'t>>> {
    match (method.def.name, target) {
        (".cctor", _) => Ok(thread.vm.initializers.run(thread, method.owner).map(|_| None)?),
        (".ctor", None) => construct(thread, method, args),
        (_, Some(target)) if !method.def.is_static() => {
            let ty = if method.owner.nullable_value().is_some() { method.owner } else { target.ty() };
            let exact = if method.def.is_virtual() { thread.resolve_virtual(ty, method)? } else { method };
            args.pass(thread, exact, Some(this_pointer(thread, exact, target)?))
        }
        _ => args.pass(thread, method, None),
    }
}

/// Fails with what reflection throws if it refuses this call.
pub fn check(method: Method, target: Option<Object>, args: Option<Array>) -> Result<()> {
    let (signature, owner) = (method.signature()?, method.owner);
    let mut is_stack_only = false;
    for &ty in signature.params.iter().chain([&signature.ret]).chain(signature.has_this.then_some(&owner)) {
        is_stack_only |= referent(ty).is_by_ref_like()?;
    }
    let fits = |target: Object| target.is_instance_of(owner).unwrap_or(false);
    let (fault, message) = if !method.is_closed() {
        (Fault::InvalidOperation, "Late bound operations cannot be performed on open types or methods.")
    } else if is_stack_only {
        (Fault::NotSupported, "Cannot invoke method with stack pointers via reflection")
    } else if args.map_or(0, Array::len) != signature.params.len() {
        (Fault::TargetParameterCount, "Number of parameters specified does not match the expected number.")
    } else if signature.has_this && !target.map_or(method.def.name == ".ctor", fits) {
        (Fault::Target, "Object does not match target type.")
    } else if signature.has_this && target.is_none() && owner.is_abstract() {
        (Fault::Target, "Cannot invoke constructor of an abstract class.")
    } else {
        for (value, &ty) in args.into_iter().flat_map(Array::iter::<Option<Object>>).zip(&signature.params) {
            if let Some(value) = value
                && !suits(value, referent(ty))?
            {
                return Err(unsuited(value, ty));
            }
        }
        return Ok(());
    };
    Err(raise(fault, message))
}

fn this_pointer<'t>(thread: &'t Thread, method: Method, target: Object<'t>) -> Result<ByRef<'t, ()>> {
    Ok(match method.owner {
        owner if owner.is_reference() => target.start(),
        owner if owner.nullable_value().is_some() => variable(thread, owner, Some(target))?.1.place(),
        _ => target.value(),
    })
}

pub fn construct<'t>(
    thread: &'t Thread,
    constructor: Method,
    args: impl Arguments<'t>,
) -> Result<Option<Object<'t>>> {
    let owner = constructor.owner;
    if owner == owner.loader.basics().string {
        return args.pass(thread, constructor.string_factory()?, None);
    } else if owner.array_element().is_some() {
        let sizes = (0..constructor.signature()?.params.len()).map(|index| args.integer(thread, index));
        return Ok(Some(*thread.construct_array(owner, &sizes.collect::<Result<Vec<_>>>()?)?));
    } else if owner.is_value_type() {
        let (_, value) = variable(thread, owner, None)?;
        args.pass(thread, constructor, Some(value.place()))?;
        return load(thread, value);
    }
    let object = thread.new_object(owner)?;
    if let Err(error) = args.pass(thread, constructor, Some(object.start())) {
        let thrown = error.into_thrown(thread);
        constructions::abandon(thread, object, thrown);
        return Err(thrown.into());
    }
    Ok(Some(object))
}

/// Calls exactly `method`. What it leaves in a parameter that is passed by reference goes back into `args`.
fn call<'t>(
    thread: &'t Thread,
    method: Method,
    this: Option<ByRef<'t, ()>>,
    args: Option<Array<'t>>,
) -> Result<Option<Object<'t>>> {
    let signature = method.signature()?;
    let argument = |index| args.and_then(|args| args.element::<Option<Object>>(index));
    // A cell for `this` and each argument.
    let mut cells: SmallVec<[Cell; 8]> = smallvec![this.cell(); signature.params.len() + 1];
    let (mut list, pins) = (SmallVec::<[usize; 8]>::new(), thread.mutator.pins());
    list.extend(this.map(|_| cells.as_mut_ptr().expose_provenance()));
    let needs_variable = |ty: &Type| matches!(ty.storage, Storage::ByRef | Storage::Struct);
    let variables = signature.params.iter().any(needs_variable);
    let variables =
        variables.then(|| thread.new_vector(method.owner.loader.basics().object, cells.len())).transpose()?;
    let kept = |index| variables.and_then(|variables| variables.element::<Option<Array>>(index));

    for ((index, &ty), cell) in signature.params.iter().enumerate().zip(&mut cells[1..]) {
        let value = argument(index).and_then(ByRef::get);
        *cell = match (ty.storage, kept(index)) {
            (Storage::ByRef | Storage::Struct, Some(kept)) => {
                let (array, place) = variable(thread, referent(ty), value)?;
                kept.set(thread, Some(array));
                place.cell()
            }
            (Storage::Primitive(_), _) => match value {
                Some(value) => widened(value, ty).map_or_else(|| bits(thread, value), Ok)?,
                None => 0,
            },
            _ => match value {
                Some(value) if !suits(value, ty)? => return Err(unsuited(value, ty)),
                _ => value.cell(),
            },
        };
        pins.add(*cell as usize);
        list.push(if ty.storage == Storage::Struct {
            *cell as usize
        } else {
            std::ptr::from_mut(cell).expose_provenance()
        });
    }
    // SAFETY: there is a variable of the right type for each argument, and its object is pinned.
    let result = unsafe { finish_call(thread, method, &mut list) }?;
    std::hint::black_box(this);

    for (index, _) in signature.params.iter().enumerate().filter(|(_, ty)| ty.storage == Storage::ByRef) {
        if let Some((place, argument)) =
            kept(index).and_then(|kept| kept.get()?.variable(0)).zip(argument(index))
        {
            argument.set(thread, load(thread, place)?);
        }
    }
    Ok(result)
}

fn referent(ty: Type) -> Type {
    if let TypeKind::ByRef(target) = ty.kind { target } else { ty }
}

/// Calls `method` with the arguments whose addresses are in `list`, and gives its result as an object.
///
/// # Safety
/// As for [`Thread::invoke`], but the list lacks the result.
pub unsafe fn finish_call<'t>(
    thread: &'t Thread,
    method: Method,
    list: &mut SmallVec<[usize; 8]>,
) -> Result<Option<Object<'t>>> {
    let (ty, mut cell): (_, Cell) = (method.signature()?.ret, 0);
    let result = match ty.storage {
        Storage::Struct => variable(thread, ty, None)?.1,
        // SAFETY: any other result fits a cell.
        _ => unsafe { Variable::at(ty, (&raw mut cell).expose_provenance()) },
    };
    let pins = thread.mutator.pins();
    list.push(pins.add(result.address()));
    // SAFETY: the caller's promise.
    unsafe { thread.invoke(method, list) }?;
    match ty.kind {
        _ if ty.storage == Storage::Void => Ok(None),
        TypeKind::ByRef(_) if cell as usize == 0 => Err(thread.fault(Fault::NullReference).into()),
        // SAFETY: the method returned a pointer to such a variable.
        TypeKind::ByRef(target) => load(thread, unsafe { Variable::at(target, cell as usize) }),
        _ => load(thread, result),
    }
}
