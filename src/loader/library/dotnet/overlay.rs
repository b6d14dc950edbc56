//! The methods of the core that get another body: those whose CIL is only a placeholder for .NET's own compiler,
//! and those that read structures of its runtime which this one does not have.

use super::{namespace_of, numerics};
use crate::loader::description::Replacement;
use crate::loader::library::assembler::Assembler;
use crate::loader::{Body, Known, Member, MethodDef, Primitive, Result, Storage, Type, TypeKind, known};
use crate::metadata::cil::OpCode::{self, *};

pub fn replacement(method: &MethodDef) -> Option<Replacement> {
    let class = method.owner;
    if !class.assembly.is_core {
        return beyond_core(method);
    }
    Some(match (class.name, method.name) {
        ("Unsafe", name) if class.namespace == "System.Runtime.CompilerServices" && is_placeholder(name) => {
            Replacement::Cil(unsafe_operation)
        }
        ("Double" | "Single", "ConvertToIntegerNative") => Replacement::Cil(convert_to_integer),
        ("Double" | "Single", "MultiplyAddEstimate") => {
            Replacement::Cil(|method, body| write(method, body, &[Ldarg0, Ldarg1, Mul, Ldarg2, Add]))
        }
        ("Math" | "MathF", "ReciprocalEstimate" | "ReciprocalSqrtEstimate") => Replacement::Cil(reciprocal),
        // The answer "not known" sends every cast to the runtime, which has a cache of its own.
        ("CastCache", "TryGet") => Replacement::Cil(|method, body| write(method, body, &[LdcI42])),
        // Compiled code polls by itself.
        ("Thread", "FastPollGC") => Replacement::Cil(|method, body| write(method, body, &[])),
        // Only the helpers of .NET's compiler call it.
        ("StaticsHelpers", "VolatileReadAsByref") => Replacement::Cil(unsupported),
        ("RuntimeHelpers", "EnumEquals") => {
            Replacement::Cil(|method, body| write(method, body, &[Ldarg0, Ldarg1, Ceq]))
        }

        ("Interlocked", "Exchange" | "CompareExchange") if is_narrow(method) => Replacement::Rust,
        // It would load .NET's native host.
        ("HostPolicy", "corehost_resolve_component_dependencies") => Replacement::Rust,
        ("Environment", "GetCommandLineArgsNative") => Replacement::Rust,
        // The host is asked too. Only an exception that this takes leaves the pool's count of its threads right.
        ("ExceptionHandling", "IsHandledByGlobalHandler") => Replacement::Rust,
        // A handle is a number here, and not the address of its target's cell.
        ("GCHandle", "CheckUninitialized" | "InternalGet") | ("DependentHandle", "InternalGetTarget") => {
            Replacement::Rust
        }
        // A call that is stopped must give up its locks, and only monitors can be listed.
        ("Lock", "TryEnter_Inlined" | "Exit" | "get_IsHeldByCurrentThread") => Replacement::Rust,
        // .NET's collector frees this handle by itself.
        ("WeakReference`1", "Finalize") => Replacement::Rust,

        _ if numerics::covers(method) => Replacement::Formula(numerics::write),
        (_, name) if name != "get_IsSupported" && is_platform_class(method) => Replacement::Cil(unsupported),
        _ => return None,
    })
}

fn beyond_core(method: &MethodDef) -> Option<Replacement> {
    match (method.owner.name, method.name) {
        // These use `TypeBuilder`. The runtime loads an image instead.
        ("DelegateHelpers", "MakeNewCustomDelegate")
        | ("CodeGenerator", "CreateAssemblyBuilder")
        | ("TempAssembly", "GetTypeFromAssembly") => Some(Replacement::Rust),
        // The writer of that image loses a byte after a short branch that ends one of its buffers.
        ("CodeGenerator", "Br_S") => Some(Replacement::Cil(long_branch)),
        _ => None,
    }
}

fn long_branch(method: &MethodDef, body: &mut Body) -> Result<()> {
    let mut cil = Assembler::default();
    cil.ops(&[Ldarg0, Ldarg1]).member(Call, Member::Method(method.owner.as_type()?.method("Br", 1)?));
    *body = cil.finish(method);
    Ok(())
}

/// Each method of these calls itself, in place of one instruction of the processor.
fn is_platform_class(method: &MethodDef) -> bool {
    let class = method.owner;
    (class.namespace.is_empty() || class.namespace.ends_with("X86"))
        && namespace_of(class) == "System.Runtime.Intrinsics.X86"
}

fn is_narrow(method: &MethodDef) -> bool {
    let result = method.signature().map(|signature| signature.ret.storage);
    matches!(result, Ok(Storage::Primitive(Primitive::U1 | Primitive::U2)))
}

fn is_placeholder(name: &str) -> bool {
    matches!(
        name,
        "Add"
            | "AddByteOffset"
            | "AreSame"
            | "As"
            | "AsPointer"
            | "AsRef"
            | "ByteOffset"
            | "Copy"
            | "CopyBlock"
            | "CopyBlockUnaligned"
            | "InitBlock"
            | "InitBlockUnaligned"
            | "IsAddressGreaterThan"
            | "IsAddressLessThan"
            | "ReadUnaligned"
            | "SkipInit"
            | "Subtract"
            | "SubtractByteOffset"
            | "Unbox"
            | "WriteUnaligned"
    )
}

/// Writes these instructions. The operand of any that needs one is the method's first type argument.
fn write(method: &MethodDef, body: &mut Body, opcodes: &[OpCode]) -> Result<()> {
    let mut cil = Assembler::default();
    for &opcode in opcodes {
        match opcode {
            Unaligned => cil.with(Unaligned, &[1]),
            _ if opcode.has_operand() => cil.member(opcode, Member::Type(type_argument(method)?)),
            _ => cil.ops(&[opcode]),
        };
    }
    *body = cil.finish(method);
    Ok(())
}

fn type_argument(method: &MethodDef) -> Result<Type> {
    method.owner.loader().intern(TypeKind::MethodVar(0))
}

fn unsafe_operation(method: &MethodDef, body: &mut Body) -> Result<()> {
    let opcodes: &[OpCode] = match method.name {
        "As" | "AsRef" => &[Ldarg0],
        "AsPointer" => &[Ldarg0, ConvU],
        "Add" => &[Ldarg0, Ldarg1, Sizeof, ConvI, Mul, Add],
        "Subtract" => &[Ldarg0, Ldarg1, Sizeof, ConvI, Mul, Sub],
        "AddByteOffset" => &[Ldarg0, Ldarg1, Add],
        "SubtractByteOffset" => &[Ldarg0, Ldarg1, Sub],
        "ByteOffset" => &[Ldarg1, Ldarg0, Sub],
        "AreSame" => &[Ldarg0, Ldarg1, Ceq],
        "IsAddressGreaterThan" => &[Ldarg0, Ldarg1, CgtUn],
        "IsAddressLessThan" => &[Ldarg0, Ldarg1, CltUn],
        "Copy" => &[Ldarg0, Ldarg1, Ldobj, Stobj],
        "CopyBlock" | "CopyBlockUnaligned" => &[Ldarg0, Ldarg1, Ldarg2, Cpblk],
        "InitBlock" | "InitBlockUnaligned" => &[Ldarg0, Ldarg1, Ldarg2, Initblk],
        "ReadUnaligned" => &[Ldarg0, Unaligned, Ldobj],
        "WriteUnaligned" => &[Ldarg0, Ldarg1, Unaligned, Stobj],
        "Unbox" => &[Ldarg0, Unbox],
        _ => &[],
    };
    write(method, body, opcodes)
}

/// Any result will do for a value that is out of range, so this saturates as `ConvertToInteger` does.
fn convert_to_integer(method: &MethodDef, body: &mut Body) -> Result<()> {
    let class = method.owner.as_type()?;
    let saturating =
        class.method("ConvertToInteger", 1)?.def.instantiate(class, &[type_argument(method)?])?;
    let mut cil = Assembler::default();
    cil.ops(&[Ldarg0]).member(Call, Member::Method(saturating));
    *body = cil.finish(method);
    Ok(())
}

fn reciprocal(method: &MethodDef, body: &mut Body) -> Result<()> {
    let mut cil = Assembler::default();
    cil.ops(&[LdcI41, if method.owner.name == "Math" { ConvR8 } else { ConvR4 }, Ldarg0]);
    if method.name == "ReciprocalSqrtEstimate" {
        cil.member(Call, Member::Method(method.owner.as_type()?.method("Sqrt", 1)?));
    }
    cil.ops(&[Div]);
    *body = cil.finish(method);
    Ok(())
}

fn unsupported(method: &MethodDef, body: &mut Body) -> Result<()> {
    let constructor = known::PlatformNotSupportedException.resolve(method.owner.loader())?.constructor(&[])?;
    let mut cil = Assembler::default();
    cil.member(Newobj, Member::Method(constructor)).ops(&[Throw]);
    *body = cil.finish(method);
    Ok(())
}
