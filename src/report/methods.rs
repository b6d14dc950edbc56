//! One generic method in a report: the importer's answers for two sample instantiations.
//!
//! The samples only choose the shape. Shared code never sees them, so the answers hold for all that share it.

use serde::Serialize;

use super::names::{self, Names};
use super::needs::{self, Lack};
use super::{Reason, ReasonKind};
use crate::jit::Inspection;
use crate::loader::{GenericParam, LoadErrorKind, Method, MethodDef, Primitive, Result, Type, Types};
use crate::metadata::flags::{ImplFlags, ParamFlags};
use crate::sharing::{ContextSource, Heat, Owner, Policy, SlotKey};
use crate::vm::Thread;

/// A generic method, or a method of a generic class.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct GenericMethod {
    /// Such as `System.Collections.Generic.List<T>.Add(T)`.
    pub name: String,
    /// The full name of its class.
    pub class: String,
    /// The size of its CIL.
    pub cil_bytes: usize,
    /// Whether there are instantiations that run one body. A method that [fails](Self::fails) has none.
    pub shared: bool,
    /// Which instantiations those are.
    pub shared_between: Vec<Kinship>,
    /// Why it is not shared.
    pub reason: Option<Reason>,
    /// Under [`Policy::Layout`], why it is not shared between value types, if it can have them.
    pub value_type_reason: Option<Reason>,
    /// Where the shared code finds its context.
    pub context: Option<Context>,
    /// What the shared code looks up, after inlining and optimisation.
    pub slots: Vec<Slot>,
}

/// What type arguments may differ in, and still share code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Kinship {
    /// They are different reference types.
    References,
    /// They must be structs, and differ in the reference types inside.
    ReferencesInStructs,
    /// They are different value types of one layout. This is judged for the layout of `int`.
    ValueTypes,
}

/// Where shared code finds its generic context.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Context {
    /// In the vtable of `this`.
    This,
    /// In a hidden argument, which is the context of the class.
    HiddenClass,
    /// In a hidden argument, which is the generic method's own context.
    HiddenMethod,
}

/// Something that shared code looks up in its context.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Slot {
    /// What is wanted.
    pub kind: SlotKind,
    /// The type or member that it is wanted of.
    pub subject: String,
}

/// The kinds of [`Slot`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum SlotKind {
    /// A type's vtable, to allocate or to cast.
    Vtable,
    /// A `RuntimeTypeHandle`.
    TypeHandle,
    /// A `System.Type`.
    TypeObject,
    /// The static fields of a class.
    Statics,
    /// The thread-static fields of a class.
    ThreadStatics,
    /// A method's entry, to call it with its own context.
    Entry,
    /// A pointer to a method.
    FunctionPointer,
    /// The entry that a constrained call runs.
    ConstrainedEntry,
    /// A `RuntimeFieldHandle`.
    FieldHandle,
    /// The size of a type, and whether it is a value type and has references.
    Layout,
    /// Where an instance field is.
    Offset,
}

impl Context {
    pub(super) fn of(shape: Method) -> Option<Self> {
        shape.has_holes().then(|| match (ContextSource::of(shape), Owner::of(shape)) {
            (ContextSource::This, _) => Context::This,
            (ContextSource::Hidden, Owner::Class(_)) => Context::HiddenClass,
            (ContextSource::Hidden, Owner::Method(_)) => Context::HiddenMethod,
        })
    }
}

/// Such as `hidden (class)`.
impl std::fmt::Display for Context {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(match self {
            Context::This => "this",
            Context::HiddenClass => "hidden (class)",
            Context::HiddenMethod => "hidden (method)",
        })
    }
}

impl Slot {
    pub(crate) fn new(key: SlotKey, names: &Names) -> Self {
        let (kind, subject) = match key {
            SlotKey::VTable(ty) => (SlotKind::Vtable, names.ty(ty)),
            SlotKey::TypeHandle(ty) => (SlotKind::TypeHandle, names.ty(ty)),
            SlotKey::Reflection(ty) => (SlotKind::TypeObject, names.ty(ty)),
            SlotKey::StaticBase(ty) => (SlotKind::Statics, names.ty(ty)),
            SlotKey::ThreadStatics(ty) => (SlotKind::ThreadStatics, names.ty(ty)),
            SlotKey::Entry(method) => (SlotKind::Entry, names.short_method(method)),
            SlotKey::FunctionPointer(method) => (SlotKind::FunctionPointer, names.short_method(method)),
            SlotKey::Constrained(ty, method) => {
                (SlotKind::ConstrainedEntry, format!("{} on {}", names.short_method(method), names.ty(ty)))
            }
            SlotKey::FieldHandle(field) | SlotKey::FieldData(field) => {
                (SlotKind::FieldHandle, names.field(field))
            }
            SlotKey::Layout(ty) => (SlotKind::Layout, names.ty(ty)),
            SlotKey::Offset(field) => (SlotKind::Offset, names.field(field)),
        };
        Self { kind, subject }
    }
}

/// Such as `vtable of T[]`.
impl std::fmt::Display for Slot {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let kind = match self.kind {
            SlotKind::Vtable => "vtable",
            SlotKind::TypeHandle | SlotKind::FieldHandle => "handle",
            SlotKind::TypeObject => "System.Type",
            SlotKind::Statics => "statics",
            SlotKind::ThreadStatics => "thread statics",
            SlotKind::Entry | SlotKind::ConstrainedEntry => "entry",
            SlotKind::FunctionPointer => "address",
            SlotKind::Layout => "layout",
            SlotKind::Offset => "offset",
        };
        write!(f, "{kind} of {}", self.subject)
    }
}

/// Whether the method is generic and has code of its own. The compiler expands the methods of delegates.
pub(super) fn is_reported(def: &MethodDef) -> bool {
    def.arity + def.owner.arity > 0 && !def.is_abstract() && !def.impl_flags.contains(ImplFlags::RUNTIME)
}

/// The parameters of the class, then those of the method.
pub(super) fn parameters(
    def: &'static MethodDef,
) -> Result<impl Iterator<Item = &'static GenericParam> + Clone> {
    Ok(def.owner.params()?.iter().chain(def.params()?))
}

pub(super) fn instantiate(def: &'static MethodDef, args: &[Type]) -> Result<Method> {
    let (of_class, own) = args.split_at(def.owner.arity.min(args.len()));
    def.instantiate(def.owner.instantiate(of_class)?, own)
}

/// A reference or, where that is not allowed, a struct that holds references.
pub(super) fn reference_sample(param: &GenericParam) -> Result<Type> {
    let loader = param.class.loader();
    let object = loader.basics().object;
    if !param.flags.contains(ParamFlags::VALUE_TYPE) {
        return Ok(object);
    }
    loader.core().require_type("System.Collections.Generic", "KeyValuePair`2")?.instantiate(&[object, object])
}

/// An `int` or, where only a reference is allowed, an `object`.
fn value_sample(param: &GenericParam) -> Result<Type> {
    let basics = param.class.loader().basics();
    let is_class = |bound: &Type| {
        bound.def().is_some()
            && !bound.is_interface()
            && *bound != basics.value_type
            && !bound.is("System", "Enum")
    };
    let is_reference =
        param.flags.contains(ParamFlags::REFERENCE_TYPE) || param.constraints()?.iter().any(is_class);
    Ok(if is_reference { basics.object } else { basics.primitive(Primitive::I4) })
}

fn sample(def: &'static MethodDef, choose: fn(&GenericParam) -> Result<Type>) -> Result<Method> {
    instantiate(def, &parameters(def)?.map(choose).collect::<Result<Types>>()?)
}

/// The method with type arguments that let it be shared.
pub fn sample_instantiation(def: &'static MethodDef) -> Result<Method> {
    sample(def, reference_sample)
}

/// Fails if the method's CIL is invalid. The sample may break its constraints, so no other error counts.
pub(super) fn check_cil(thread: &Thread, def: &'static MethodDef) -> Result<()> {
    let compile = || {
        let compiler = &thread.vm.compiler;
        match def.body()? {
            Some(_) => compiler.try_generating(compiler.inspect(thread, sample_instantiation(def)?)?),
            None => Ok(()),
        }
    };
    match compile() {
        Err(error) if matches!(error.kind(), LoadErrorKind::InvalidProgram | LoadErrorKind::BadImage) => {
            Err(error)
        }
        _ => Ok(()),
    }
}

pub(super) fn describe(thread: &Thread, def: &'static MethodDef) -> GenericMethod {
    let class = def.owner.as_type().map(|class| Names::default().owner(Owner::Class(class)));
    let mut method = GenericMethod {
        name: names::definition(def),
        class: class.unwrap_or_else(|_| names::type_path(def.owner)),
        cil_bytes: def.body().ok().flatten().map_or(0, |body| body.code.len()),
        shared: false,
        shared_between: Vec::new(),
        reason: None,
        value_type_reason: None,
        context: None,
        slots: Vec::new(),
    };
    let outcome = method.try_references(thread, def);
    if method.shared && thread.vm.contexts.policy == Policy::Layout {
        let outcome = method.try_values(thread, def);
        method.value_type_reason = outcome.unwrap_or_else(|error| Some(Reason::from_error(&error)));
    }
    method.reason = outcome.unwrap_or_else(|error| Some(Reason::from_error(&error)));
    method
}

impl GenericMethod {
    /// Whether it is invalid, or needs something that cannot be loaded. Its [`reason`](Self::reason) says what.
    pub fn fails(&self) -> bool {
        self.reason.as_ref().is_some_and(|reason| reason.kind == ReasonKind::Error)
    }

    /// Records what is shared between references, or returns why nothing is.
    fn try_references(&mut self, thread: &Thread, def: &'static MethodDef) -> Result<Option<Reason>> {
        def.owner.as_type()?.validate()?;
        if let Some(Lack { offset, error }) = needs::lacks(def, |_| Ok(())).first() {
            return Ok(Some(Reason::from_error(error).at(def, *offset)));
        }
        let (sample, contexts, compiler) =
            (sample_instantiation(def)?, thread.vm.contexts, &thread.vm.compiler);
        if def.body()?.is_none() || contexts.plan(sample, Heat::Hot)?.code == Some(sample) {
            check_cil(thread, def)?;
            return Ok(Some(Reason::by_default(contexts.policy, def)));
        }
        let inspection = compiler.inspect(thread, sample)?;
        if let Some((offset, error)) = inspection.failure {
            return Ok(Some(Reason::from_error(error).at(def, Some(offset))));
        }
        let (context, slots) = (Context::of(inspection.shape), slots(&inspection));
        compiler.try_generating(inspection)?;
        let is_direct = Owner::of(sample).args().any(Type::is_reference);
        self.shared_between.push(if is_direct { Kinship::References } else { Kinship::ReferencesInStructs });
        (self.shared, self.context, self.slots) = (true, context, slots);
        Ok(None)
    }

    /// Records that value types share too, or returns why some do not.
    fn try_values(&mut self, thread: &Thread, def: &'static MethodDef) -> Result<Option<Reason>> {
        let sample = sample(def, value_sample)?;
        if Owner::of(sample).args().all(Type::is_reference) {
            return Ok(None);
        }
        let plan = thread.vm.compiler.settle(thread, sample)?;
        if plan.code.is_some_and(|shape| Owner::of(shape).first_value_hole().is_some()) {
            self.shared_between.push(Kinship::ValueTypes);
        }
        Ok(plan.refusals.first().map(|&refusal| Reason::from_refusal(def, refusal)))
    }
}

fn slots(inspection: &Inspection) -> Vec<Slot> {
    let (names, mut keys) = (Names::for_shape(inspection.shape), Vec::new());
    for (_, key, _) in inspection.lookups() {
        if !keys.contains(&key) {
            keys.push(key);
        }
    }
    keys.into_iter().map(|key| Slot::new(key, &names)).collect()
}
