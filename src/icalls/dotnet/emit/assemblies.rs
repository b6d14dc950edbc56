//! `AssemblyBuilder`. Its assembly stays empty, and serves as the home of dynamic methods.

use crate::icalls::binding::{Class, bindings};
use crate::icalls::common::pointer::Pointer;
use crate::icalls::common::reflection::error::{Result, raise};
use crate::icalls::dotnet::arguments::OnStack;
use crate::icalls::dotnet::loading::contexts::context_in;
use crate::icalls::dotnet::loading::names::Request;
use crate::icalls::dotnet::reflection::objects::assembly_object;
use crate::metadata::writer::ImageWriter;
use crate::metadata::{AssemblyName, Bytes, TableId};
use crate::vm::{Fault, Thread};

pub const BINDINGS: &[Class] = bindings! {
    "QCall" {
        "AppDomain_CreateDynamicAssembly" => create,
    }
};

fn create<'t>(
    thread: &'t Thread,
    context: OnStack<'t>,
    name: Pointer,
    hash_algorithm: u32,
    _access: u32,
    result: OnStack<'t>,
) -> Result<()> {
    let request = Request::from_parts(name);
    if request.identity().name.is_empty() {
        return Err(raise(Fault::Argument, "AssemblyName.Name cannot be null or an empty string."));
    }
    let context = context.get().map(context_in).transpose()?.flatten();
    let image = empty_image(request.identity(), hash_algorithm).finish();
    let assembly = thread.vm.loader.load_dynamic(context, Bytes::Owned(image.into()))?;
    result.set(thread, assembly_object(thread, assembly)?);
    Ok(())
}

pub fn empty_image(identity: AssemblyName<'_>, hash_algorithm: u32) -> ImageWriter {
    let mut image = ImageWriter::new();
    let [module, globals, name, culture] =
        ["RefEmit_InMemoryManifestModule", "<Module>", identity.name, identity.culture]
            .map(|text| image.string(text));
    let ([major, minor, build, revision], key) = (identity.version.map(u32::from), image.blob(identity.key));
    image.row(TableId::Module, &[0, module, 1, 0, 0]);
    image.row(
        TableId::Assembly,
        &[hash_algorithm, major, minor, build, revision, identity.flags, key, name, culture],
    );
    image.row(TableId::TypeDef, &[0, globals, 0, 0, 1, 1]);
    image
}
