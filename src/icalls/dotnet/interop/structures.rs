//! Converting structs for `Marshal`. The library copies a blittable one itself, and for any other calls a method
//! that the runtime makes up.

use hashbrown::HashMap;
use parking_lot::Mutex;

use crate::abi::WORD;
use crate::icalls::common::interop::convert::converter::Converter;
use crate::icalls::common::interop::crossing::Crossing;
use crate::icalls::common::interop::marshal::structure_of;
use crate::icalls::common::pointer::Pointer;
use crate::icalls::dotnet::arguments::{Bool, TypeHandle};
use crate::jit::Native;
use crate::loader::{
    self, Convention, Known, LoadError, Method, MethodDef, Primitive, Signature, Type, known,
};
use crate::vm::glue::helper;
use crate::vm::{ByRef, Fault, MethodEntry, Result, Thread};

/// The name of those methods, which are members of `Marshal`.
const NAME: &str = "<ConvertStructure>";

#[derive(Default)]
struct Converters {
    methods: HashMap<Type, Method>,
    types: HashMap<Method, Type>,
}

/// The signature is `void (ref byte fields, byte* native, int operation, ref object cleanup)`.
fn new_method(ty: Type) -> loader::Result<Method> {
    let (class, basics) = (known::Marshal.resolve(ty.loader)?, ty.loader.basics());
    let [byte, word, number] = [Primitive::U1, Primitive::I, Primitive::I4].map(|it| basics.primitive(it));
    let params = [byte.by_ref()?, word, number, basics.object.by_ref()?].into_iter().collect();
    let signature = Signature { convention: Convention::Managed, has_this: false, ret: basics.void, params };
    let owner = class.def().ok_or_else(|| LoadError::type_load(format!("Could not load type '{class}'.")))?;
    MethodDef::synthesize_native(owner, NAME, signature).on(class)
}

/// Gives a pointer to the method, or zero and the number of bytes to copy.
pub fn find_converter(
    thread: &Thread,
    TypeHandle(ty): TypeHandle,
    function: ByRef<usize>,
    size: ByRef<usize>,
) -> Result<Bool> {
    let structure = structure_of(thread, ty)?;
    size.set(thread, structure.c_type().size());
    function.set(thread, 0);
    if structure.is_blittable() {
        return Ok(Bool(true));
    }
    let converters = thread.vm.state::<Mutex<Converters>>();
    let known = converters.lock().methods.get(&ty).copied();
    let method = match known {
        Some(method) => method,
        None => {
            let new = thread.load(new_method(ty))?;
            let mut converters = converters.lock();
            converters.types.insert(new, ty);
            *converters.methods.entry(ty).or_insert(new)
        }
    };
    function.set(thread, thread.load(thread.vm.entries.function_pointer(thread, MethodEntry::of(method)))?);
    Ok(Bool(true))
}

/// What implements a method, if it is one of these.
pub fn implementation(method: Method) -> Option<Native> {
    let is_one = method.def.name == NAME && method.def.owner.assembly.is_library;
    is_one.then(|| Native::Listed(helper!(convert), method.address()))
}

/// `list` has the address of each argument.
fn convert(thread: &Thread, method: Method, list: Pointer) -> Result<()> {
    const TO_NATIVE: i32 = 0;
    const TO_MANAGED: i32 = 1;
    let null = || thread.fault(Fault::NullReference);
    let argument = |index: usize| list.plus(index * WORD).target().ok_or_else(null);
    let ty = thread.vm.state::<Mutex<Converters>>().lock().types.get(&method).copied();
    let structure = structure_of(thread, ty.ok_or_else(null)?)?;
    let (fields, native) = (argument(0)?.target(), argument(1)?.target().ok_or_else(null)?);
    Crossing::run(thread, |cx| match argument(2)?.get() {
        TO_NATIVE => structure.to_native(cx, fields.ok_or_else(null)?, native),
        TO_MANAGED => structure.to_managed(cx, native, fields.ok_or_else(null)?),
        _ => {
            structure.release(native);
            Ok(())
        }
    })
}
