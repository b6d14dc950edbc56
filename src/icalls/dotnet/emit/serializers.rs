//! The code that an `XmlSerializer` generates. It goes into a `PersistedAssemblyBuilder`, whose image is then loaded.

use hashbrown::HashMap;
use parking_lot::Mutex;

use crate::icalls::common::reflection::error::Result;
use crate::icalls::dotnet::loading::contexts::{Context, context_in};
use crate::icalls::dotnet::reflection::objects::{assembly_object, assembly_of};
use crate::loader::{Assembly, LoadError, MethodDef, dotnet};
use crate::metadata::Bytes;
use crate::vm::{Array, Fault, Object, Str, Thread};

#[derive(Clone, Copy)]
enum Stage {
    /// It is for this context, which has the types that are serialised.
    Building(Context),
    Loaded(&'static Assembly),
}

/// By the address of each builder, which is fixed. A new builder takes the place of a dead one.
#[derive(Default)]
struct Stages(Mutex<HashMap<usize, Stage>>);

pub fn new_builder<'t>(thread: &'t Thread, name: Str<'t>) -> Result<Object<'t>> {
    const LIBRARY: &str = "System.Reflection.Emit";
    let loader = thread.vm.loader;
    let library = loader.find_assembly(LIBRARY)?.ok_or_else(|| LoadError::no_such_assembly(LIBRARY))?;
    let class = library.require_type(LIBRARY, "PersistedAssemblyBuilder")?.as_type()?;
    let name = thread.construct(thread.known(dotnet::AssemblyName::new)?, &[&name])?;
    let core = assembly_object(thread, loader.core())?;
    let builder = thread.construct(class.method(".ctor", 3)?, &[&name, &core, &None::<Object>])?;
    let current = thread.known(dotnet::AssemblyLoadContext::get_CurrentContextualReflectionContext)?;
    let context = thread.call::<Option<Object>>(current, &[])?.map(context_in).transpose()?.flatten();
    thread.vm.heap.fix(builder.0);
    thread.vm.state::<Stages>().0.lock().insert(builder.address(), Stage::Building(context));
    Ok(builder)
}

/// A generated class, from a builder or from an assembly that was generated in advance.
pub fn generated_class<'t>(thread: &'t Thread, home: Object<'t>, name: Str<'t>) -> Result<Object<'t>> {
    let assembly = if dotnet::RuntimeAssembly.is(home.ty()) {
        assembly_of(home)?
    } else {
        // Threads share a builder, and it can be saved only once.
        thread.vm.monitors.enter(thread, home)?;
        let loaded = load(thread, home);
        thread.vm.monitors.exit(thread, home)?;
        loaded?
    };
    let class = assembly.require_type("Microsoft.Xml.Serialization.GeneratedAssembly", &name.to_string())?;
    Ok(thread.type_object(class.as_type()?)?)
}

fn load(thread: &Thread, builder: Object) -> Result<&'static Assembly> {
    let stages = &thread.vm.state::<Stages>().0;
    let stage = stages.lock().get(&builder.address()).copied();
    let context = match stage.ok_or_else(|| thread.fault(Fault::InvalidOperation))? {
        Stage::Building(context) => context,
        Stage::Loaded(assembly) => return Ok(assembly),
    };
    let takes_stream = |def: &'static MethodDef| {
        def.signature().is_ok_and(|it| it.params.iter().all(|&ty| dotnet::Stream.is(ty)))
    };
    let save = builder.ty().find_method("Save", takes_stream)?;
    let stream = thread.construct(thread.known(dotnet::MemoryStream::new)?, &[])?;
    thread.call_on::<()>(save.ok_or_else(|| thread.fault(Fault::MissingMethod))?, builder, &[&stream])?;
    let image: Array = thread.call_on(thread.known(dotnet::MemoryStream::ToArray)?, stream, &[])?;
    let image = image.with_bytes(|bytes| bytes.to_vec()).unwrap_or_default();
    let assembly = thread.vm.loader.load_dynamic(context, Bytes::Owned(image.into()))?;
    stages.lock().insert(builder.address(), Stage::Loaded(assembly));
    Ok(assembly)
}
