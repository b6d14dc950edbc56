//! What the runtime does not have: the calls that answer "off", and those that are refused by name.

use std::sync::atomic::Ordering::Relaxed;

use super::arguments::Bool;
use crate::icalls::binding::{Class, bindings, import_of};
use crate::loader::Method;
use crate::vm::Thread;

pub const BINDINGS: &[Class] = bindings! {
    "System.Runtime.JitInfo" {
        "GetCompilationTimeInTicks(bool)" => |thread: &Thread| thread.vm.bodies.jit_nanoseconds.load(Relaxed) / 100,
        "GetCompiledMethodCount(bool)" => |thread: &Thread| thread.vm.bodies.all().len() as u64,
        "GetCompiledILBytes(bool)" => compiled_cil,
    }
    "QCall" {
        "AssemblyNative_IsApplyUpdateSupported" => |_: &Thread| Bool(false),
        // An `EventSource` gets a provider that nothing enables, so only the program's own listeners hear it.
        "EventPipeInternal_CreateProvider" => |_: &Thread| 1usize,
        "EventPipeInternal_DefineEvent" => |_: &Thread| 0usize,
        "EventPipeInternal_DeleteProvider" => |_: &Thread| (),
        "EventPipeInternal_EventActivityIdControl" => |_: &Thread| 1i32,
        "EventPipeInternal_GetProvider" => |_: &Thread| 0usize,
        "EventPipeInternal_WriteEventData" => |_: &Thread| (),
        "EventSource_GetClrConfig" => |_: &Thread| 0usize,
        "IsEventSourceLoggingEnabled" => |_: &Thread| Bool(false),
    }
};

fn compiled_cil(thread: &Thread) -> u64 {
    let _units = thread.vm.units.hold();
    let bodies = thread.vm.bodies.all().into_iter().filter_map(|code| code.method?.def.body().ok()?);
    bodies.map(|body| body.code.len() as u64).sum()
}

/// Each feature, and the calls that are for it, or the classes whose unbound calls are.
const FEATURES: &[(&str, &[&str])] = &[
    ("COM", &["ComWrappers", "TrackerObjectManager"]),
    ("type maps for interop", &["TypeMapLazyDictionary", "VersionResilientHashCode"]),
    (
        "TypeBuilder, or other types that are made at run time",
        &["RuntimeModuleBuilder", "RuntimeTypeBuilder"],
    ),
    (
        "the helpers of .NET's marshalling stubs, which Marshal also needs to read or write an array as an object",
        &["MngdFixedArrayMarshaler", "MngdNativeArrayMarshaler", "StubHelpers"],
    ),
    ("collectible assemblies", &["LoaderAllocatorScout"]),
    (
        "frozen segments of the heap",
        &["GCInterface_RegisterFrozenSegment", "GCInterface_UnregisterFrozenSegment"],
    ),
    (
        "tracing by the runtime",
        &[
            "EventPipeInternal",
            "GCInterface_GetGenerationBudget",
            "GetExceptionCount",
            "NativeRuntimeEventSource",
            "StackFrame_GetMethodDescFromNativeIP",
            "XplatEventLogger",
        ],
    ),
    ("hot reload through MetadataUpdater", &["MetadataUpdater", "RuntimeFieldHandle_GetEnCFieldAddr"]),
    ("aborting a thread", &["ControlledExecution"]),
    (
        "the calls that only .NET's own compiler, binder, finaliser and unwinder make",
        &[
            "Array_CreateInstanceMDArray",
            "AssemblyName_InitializeAssemblySpec",
            "Delegate_AdjustTarget",
            "Delegate_Construct",
            "Delegate_InitializeVirtualCallStub",
            "GCInterface_GetNextFinalizableObject",
            "GenericsHelpers",
            "GetTailCallArgBuffer",
            "GetTailCallInfo",
            "InitHelpers",
            "InternalCalls",
            "StaticsHelpers",
            "String_StrCns",
            "TailCallHelp_AllocTailCallArgBufferInternal",
            "ThrowHelpers",
            "VirtualDispatchHelpers",
            "WriteBarrier",
        ],
    ),
];

/// The feature that an internal call without a binding is for.
pub fn feature_of(method: Method) -> Option<&'static str> {
    let (library, function) = import_of(method).unwrap_or(("QCall", method.def.name));
    let class = method.def.owner.nesting().last()?.name;
    let feature = FEATURES.iter().find(|(_, names)| names.contains(&class) || names.contains(&function));
    feature.filter(|_| library == "QCall").map(|&(feature, _)| feature)
}
