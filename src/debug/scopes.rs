//! The names that a frame has: its variables as the source declares them, its class, and its generic context.
//!
//! A compiler moves a variable into a field when a lambda captures it, or when it outlives an `await` or a `yield`.
//! Those fields are known by the form of their names, and stand here for the variables.

use super::machines::is_move_next;
use super::presentation::Visitor;
use super::protocol::Answer;
use super::values::{Number, Value, attempt, name_of};
use crate::icalls::reflection::constants;
use crate::loader::{Field, Method, Primitive, Type, TypeDef, TypeKind};
use crate::metadata::pdb::tuple_names;
use crate::report::Slot;
use crate::report::names::{self, Names};
use crate::sharing::{self, Owner};
use crate::vm::Thread;
use crate::vm::debugging::SourceFrame;

/// How many closures deep a variable may be.
const MAX_DEPTH: usize = 32;

/// A variable of the source: an argument or a local of the frame, and the fields that lead on from there.
#[derive(Clone)]
pub struct Named {
    pub name: String,
    /// Those of the elements of each tuple in its type.
    pub tuple_names: Vec<String>,
    index: usize,
    path: Vec<Field>,
}

/// A frame that lasts for as long as this does.
#[derive(Clone, Copy)]
pub struct Scope<'t> {
    thread: &'t Thread,
    frame: SourceFrame,
}

/// Whether the compiler has made this class to hold lambdas, captured variables or a state machine.
fn is_generated(class: &TypeDef) -> bool {
    class.name.starts_with("<>c") || class.name.starts_with('<') && class.name.contains(">d")
}

fn holds_variables(ty: Type) -> bool {
    let ty = if let TypeKind::ByRef(target) = ty.kind { target } else { ty };
    ty.def().is_some_and(is_generated)
}

/// The class whose source has the code of `class`.
fn declaring_class(class: Type) -> Type {
    let outer = class.def().and_then(|def| def.nesting().find(|def| !is_generated(def)));
    let find = || {
        let outer = outer?.as_type().ok()?.def()?;
        outer.instantiate(class.args().get(..outer.arity)?).ok()
    };
    find().unwrap_or(class)
}

/// A method as a stack shows it. The code of an iterator or an async method has that method's name.
pub fn title(method: Method) -> String {
    let (def, names) = (method.def, Names::default());
    let made_for = if is_move_next(def) { def.owner.name } else { def.name };
    let Some((origin, kind)) = made_for.strip_prefix('<').and_then(|rest| rest.rsplit_once('>')) else {
        return names.method(method);
    };
    let class = names.owner(Owner::Class(declaring_class(method.owner)));
    // The state machine of a lambda or a local function has that one's name in its own.
    let (origin, kind) = match origin.strip_prefix('<').and_then(|rest| rest.rsplit_once('>')) {
        Some(inner) if kind.starts_with('d') => inner,
        _ => (origin, kind),
    };
    let origin = origin.trim_matches(['<', '>', '$']);
    match kind.strip_prefix("g__").and_then(|rest| rest.split('|').next()) {
        Some(function) => format!("{class}.{origin}.{function}()"),
        None if kind.starts_with("b__") => format!("{class}.{origin}.lambda()"),
        None => format!("{class}.{origin}()"),
    }
}

impl<'t> Scope<'t> {
    /// # Safety
    /// The frame has not ended, and does not for `'t`.
    pub unsafe fn new(thread: &'t Thread, frame: SourceFrame) -> Self {
        Self { thread, frame }
    }

    pub fn class(self) -> Type {
        declaring_class(self.frame.method.owner)
    }

    pub fn value(self, named: &Named) -> Answer<Value<'t>> {
        // SAFETY: the promise to `new`.
        let variable = unsafe { self.frame.variable(self.thread, named.index) };
        let start = Value::of(variable.ok_or("The variable is never used, and has no value.")?);
        named.path.iter().try_fold(start, |value, &field| value.field(field))
    }

    /// `this`, the arguments, and the locals that are in scope.
    pub fn variables(self) -> Vec<Named> {
        let (method, mut found) = (self.frame.method, Vec::new());
        let (Some(symbols), Ok(signature)) = (method.def.symbols(), method.signature()) else { return found };
        let mut add = |name: &str, tuple_names: &[String], index, ty: Option<Type>| {
            let named = Named { name: name.into(), tuple_names: tuple_names.into(), index, path: Vec::new() };
            if ty.is_some_and(holds_variables) {
                self.add_captured(&named, &mut found);
            } else if !name.is_empty() && !name.starts_with("CS$") && !name.starts_with('<') {
                add_or_hide(named, &mut found);
            }
        };
        if signature.has_this {
            add("this", &[], 0, Some(method.owner));
        }
        for (position, &ty) in (1..).zip(&signature.params) {
            let parameter = symbols.parameters.iter().find(|it| it.position == position);
            let (name, tuple_names) = parameter.map_or(("", &[][..]), |it| (&it.name, &it.tuple_names));
            add(name, tuple_names, usize::from(position) - 1 + usize::from(signature.has_this), Some(ty));
        }
        let (first, body) = (self.frame.first_local().unwrap_or(0), method.def.body().ok().flatten());
        for local in symbols.locals.iter().filter(|local| local.scope.contains(&self.frame.offset)) {
            let ty = body.and_then(|body| body.locals.get(usize::from(local.index))).map(|local| local.ty);
            add(&local.name, &local.tuple_names, first + usize::from(local.index), ty);
        }
        found.sort_by_key(|named| named.name != "this");
        found
    }

    /// Visits the constants that are in scope and are strings or numbers.
    pub fn visit_constants(self, visit: Visitor<'_, 't>) {
        const STRING: u8 = 0x0e;
        const NULL: u8 = 0xff;
        let (symbols, thread) = (self.frame.method.def.symbols(), self.thread);
        let constants = symbols.iter().flat_map(|symbols| &symbols.constants);
        for constant in constants.filter(|constant| constant.scope.contains(&self.frame.offset)) {
            let value = match *constant.signature {
                [STRING, NULL] => Ok(Value::Null(Some(thread.vm.loader.basics().string))),
                [STRING, ref bytes @ ..] => {
                    let chars = bytes.as_chunks().0.iter().map(|&pair| u16::from_le_bytes(pair));
                    attempt(thread, thread.new_string_utf16(&Vec::from_iter(chars)))
                        .map(|it| Value::Object(*it))
                }
                // The type of an enum comes after its value.
                [code, ref bytes @ ..]
                    if let Some(primitive) = Primitive::from_element_type(code)
                        && let Some(bits) = constants::bits(primitive, bytes)
                        && bytes.len() == primitive.size() as usize =>
                {
                    Value::from_number(thread, Number::from_bits(bits, primitive))
                }
                _ => continue,
            };
            visit(constant.name.clone(), value);
        }
    }

    /// Adds the variables in a closure or a state machine. Each is newer than the argument that it was copied from.
    fn add_captured(self, holder: &Named, found: &mut Vec<Named>) {
        let Ok(value) = self.value(holder) else { return };
        let mut closures = Vec::new();
        for field in value.fields() {
            let Some(name) = self.variable_in(field) else { continue };
            let path = [&holder.path[..], &[field]].concat();
            let tuple_names = tuple_names(&field.def.owner.assembly.image, field.def.token);
            let named = Named { name: name.into(), tuple_names, index: holder.index, path };
            if field.ty().is_ok_and(holds_variables) {
                closures.push(named);
            } else if let Some(known) = found.iter_mut().find(|known| known.name == name) {
                *known = named;
            } else if !name.is_empty() {
                found.push(named);
            }
        }
        for closure in closures.iter().filter(|closure| closure.path.len() < MAX_DEPTH) {
            self.add_captured(closure, found);
        }
    }

    /// The name of the variable that a field stands for, if that is in scope. It is empty for a closure.
    fn variable_in(self, field: Field) -> Option<&'static str> {
        let Some((name, kind)) = field.def.name.strip_prefix('<').and_then(|rest| rest.rsplit_once('>'))
        else {
            return Some(if field.def.name.starts_with("CS$") { "" } else { field.def.name });
        };
        let (kind, number) = kind.split_once("__")?;
        if (kind, number) == ("4", "this") {
            return Some("this");
        }
        let scopes = &self.frame.method.def.symbols()?.hoisted_scopes;
        let scope = scopes.get(number.parse::<usize>().ok()?.checked_sub(1)?)?;
        (matches!(kind, "5" | "8") && scope.contains(&self.frame.offset)).then_some(name)
    }

    pub fn is_generic(self) -> bool {
        Owner::of(self.frame.method).args().next().is_some()
    }

    /// Each type parameter and its argument, the body that runs, and each slot of the context with what it holds.
    pub fn generic_context(self) -> Answer<Vec<(String, String)>> {
        let SourceFrame { method, shape, owner, .. } = self.frame;
        let params = method.def.owner.params()?.iter().chain(method.def.params()?);
        let mut rows: Vec<_> = params
            .zip(Owner::of(method).args())
            .map(|(it, arg)| (it.name.to_owned(), name_of(arg)))
            .collect();
        let sharing = if owner.is_some() { "shared" } else { "not shared" };
        rows.push(("code".into(), format!("{} ({sharing})", Names::default().method(shape))));
        let contexts = self.thread.vm.contexts;
        let Some(context) = owner.map(|owner| contexts.context(owner)).transpose()?.flatten() else {
            return Ok(rows);
        };
        let open = names::open(method.def).map_or(Owner::of(shape), Owner::of);
        for (key, number) in contexts.layout(Owner::of(shape))?.keys(open).into_iter().zip(0..) {
            let (slot, names) = (sharing::Slot(number), Names::default());
            let exact = Slot::new(context.key(slot)?, &names).subject;
            let held = context.peek(slot).map_or("not looked up yet".into(), |word| format!("{word:#x}"));
            rows.push((format!("[{number}] {}", Slot::new(key, &names)), format!("{exact} ({held})")));
        }
        Ok(rows)
    }
}

fn add_or_hide(named: Named, found: &mut Vec<Named>) {
    match found.iter_mut().find(|known| known.name == named.name) {
        // A lambda's own variable hides one of its closure.
        Some(known) => *known = named,
        None => found.push(named),
    }
}
