//! Modules, and what their tokens mean. An assembly has one module, and the two have one handle.

use super::assemblies;
use super::members::{Module, TOKEN, field_object};
use super::objects::{Info, Reflect};
use crate::icalls::binding::{Class, bindings};
use crate::icalls::common::records::{Handle, handle_of};
use crate::icalls::common::reflection::error::Result;
use crate::icalls::common::reflection::types::globals;
use crate::icalls::common::reflection::{modules, types};
use crate::loader::{Assembly, Member, Scope, Type, Types};
use crate::metadata::{TableId, Token};
use crate::vm::{Array, ByRef, Object, Str, Thread};

pub const BINDINGS: &[Class] = bindings! {
    "System.Reflection.RuntimeModule" {
        "get_MetadataToken(Module)" => |_: &Thread| TOKEN.0,
        "GetGlobalType(nint)" => |_: &Thread, Handle(assembly): This| globals(assembly).map(Info),
        "GetGuidInternal(nint, uint8[])" => guid,
        "GetMDStreamVersion(nint)" => |_: &Thread, Handle(assembly): This| modules::stream_version(assembly),
        "GetPEKind(nint, PortableExecutableKinds&, ImageFileMachine&)" => kind,
        "InternalGetTypes(nint)" =>
            |thread: &'t Thread, Handle(assembly): This| assemblies::types(thread, assembly, false),
        "ResolveFieldToken(nint, int32, nint[], nint[], ResolveTokenError&)" => resolve_field,
        "ResolveMemberToken(nint, int32, nint[], nint[], ResolveTokenError&)" => resolve_member,
        "ResolveMethodToken(nint, int32, nint[], nint[], ResolveTokenError&)" => resolve_method,
        "ResolveSignature(nint, int32, ResolveTokenError&)" => resolve_signature,
        "ResolveStringToken(nint, int32, ResolveTokenError&)" => resolve_string,
        "ResolveTypeToken(nint, int32, nint[], nint[], ResolveTokenError&)" => resolve_type,
    }
    "System.RuntimeTypeHandle" {
        "GetModule(RuntimeType)" => |_: &Thread, Info(ty): Info<Type>| Info(Module(types::assembly(ty))),
    }
};

/// The values of a `ResolveTokenError`.
const OUT_OF_RANGE: u32 = 0;
const BAD_TABLE: u32 = 1;

type This = Handle<Assembly>;

fn guid(_: &Thread, Handle(assembly): This, out: Array) -> Result<()> {
    let guid = assembly.image.module_id()?;
    out.with_bytes(|bytes| {
        let length = bytes.len().min(guid.len());
        bytes[..length].copy_from_slice(&guid[..length]);
    });
    Ok(())
}

fn kind(thread: &Thread, Handle(assembly): This, kinds: ByRef<u32>, machine: ByRef<u32>) -> Result<()> {
    const IL_ONLY_AND_REQUIRED_32_BIT: u32 = 0x3;
    const PE32_PLUS: u32 = 0x4;
    let platform = assembly.image.platform()?;
    let width = if platform.is_pe32_plus { PE32_PLUS } else { 0 };
    kinds.set(thread, platform.flags & IL_ONLY_AND_REQUIRED_32_BIT | width);
    machine.set(thread, platform.machine.into());
    Ok(())
}

/// Whether the token's row exists. `error` is left saying why a failure from here on is one.
fn exists(thread: &Thread, assembly: &Assembly, token: Token, error: ByRef<u32>) -> bool {
    let is_missing =
        token.table().is_some_and(|table| !(1..=assembly.image.row_count(table)).contains(&token.rid()));
    error.set(thread, if is_missing { OUT_OF_RANGE } else { BAD_TABLE });
    !is_missing
}

/// What a token means where its generic parameters stand for these types.
fn resolve(
    thread: &Thread,
    Handle(assembly): This,
    token: u32,
    args: [Option<Array>; 2],
    error: ByRef<u32>,
) -> Result<Option<Member>> {
    use TableId::{Field, MemberRef, MethodDef, MethodSpec, TypeDef, TypeRef, TypeSpec};
    let token = Token(token);
    let is_member = matches!(
        token.table(),
        Some(TypeDef | TypeRef | TypeSpec | MethodDef | Field | MemberRef | MethodSpec)
    );
    if !exists(thread, assembly, token, error) || !is_member {
        return Ok(None);
    }
    let [class, method]: [Types; 2] =
        args.map(|array| array.into_iter().flat_map(Array::iter::<Option<Type>>).flatten().collect());
    modules::resolve(thread, assembly, token, [&class, &method])
}

/// Defines a binding that resolves a token, and makes its result from the member, if there is one.
macro_rules! resolvers {
    ($($name:ident -> $result:ty = |$thread:ident, $member:ident| $body:expr;)*) => {$(
        #[allow(clippy::needless_lifetimes, reason = "a result may name it")]
        fn $name<'t>(
            $thread: &'t Thread,
            this: This,
            token: u32,
            class: Option<Array>,
            method: Option<Array>,
            error: ByRef<u32>,
        ) -> Result<$result> {
            let $member = resolve($thread, this, token, [class, method], error)?;
            Ok($body)
        }
    )*};
}

resolvers! {
    resolve_type -> usize = |thread, member| if let Some(Member::Type(ty)) = member { ty.address() } else { 0 };
    resolve_method -> usize =
        |thread, member| if let Some(Member::Method(method)) = member { method.address() } else { 0 };
    resolve_field -> usize = |thread, member| match member {
        Some(Member::Field(field)) => handle_of(thread.vm.field_handle(field)),
        _ => 0,
    };
    resolve_member -> Option<Object<'t>> = |thread, member| match member {
        Some(Member::Type(ty)) => ty.reflect(thread)?,
        Some(Member::Method(method)) => method.reflect(thread)?,
        Some(Member::Field(field)) => Some(field_object(thread, field, field.owner)?),
        _ => None,
    };
}

fn resolve_string<'t>(
    thread: &'t Thread,
    Handle(assembly): This,
    token: u32,
    error: ByRef<'t, u32>,
) -> Result<Option<Str<'t>>> {
    let is_string = Token(token).is_string();
    error.set(thread, if is_string { OUT_OF_RANGE } else { BAD_TABLE });
    let chars = assembly.string(Token(token)).ok().filter(|_| is_string);
    Ok(chars.map(|chars| thread.new_string_utf16(&chars)).transpose()?)
}

fn resolve_signature(
    thread: &Thread,
    Handle(assembly): This,
    token: u32,
    error: ByRef<u32>,
) -> Result<Info<Option<&'static [u8]>>> {
    use TableId::{Field, MemberRef, MethodDef, StandAloneSig, TypeSpec};
    let token = Token(token);
    Ok(Info(match token.table().filter(|_| exists(thread, assembly, token, error)) {
        Some(StandAloneSig | TypeSpec | MethodDef | MemberRef | Field) => {
            Some(assembly.image.signature(token)?)
        }
        _ => None,
    }))
}
