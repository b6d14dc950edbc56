//! The sharing question: is what the code needs to know about a type or a member a constant, or a lookup?
//!
//! It is asked here and nowhere else, so shared and unshared code differ only in the answers. Code that has to know
//! more about a type than its shape does has no answer. The importer then gives up on the shape, and says why.

use std::cell::Cell;

use crate::abi::vtable;
use crate::ir::{
    Address, BlockId, Callee, KeptContext, Lookup, LookupForm, LookupKey, Op, Purity, Site, SymbolKind, Ty,
    Value,
};
use crate::jit::Compiler;
use crate::jit::emitter::Emitter;
use crate::jit::import::errors::invalid;
use crate::jit::import::state::cursor::Cursor;
use crate::jit::import::state::item::{Deferred, Item};
use crate::jit::import::state::kept::Kept;
use crate::jit::import::state::root::Root;
use crate::jit::import::state::stack::Stack;
use crate::loader::queries::has_static_constructor;
use crate::loader::{Method, Result, Type};
use crate::sharing::{ContextSource, Heat, Need, Owner, Refusal, SlotKey};

/// What the function asks of its generic context.
pub struct Sharing<'a> {
    /// The exact method or the shape that is being compiled.
    root: Method,
    heat: Heat,
    has_handlers: bool,
    /// The generic context, once something has asked for it.
    context: Option<Kept>,
    /// What a continuation needs to find that context.
    context_arguments: Option<[Kept; 2]>,
    keys: Vec<SlotKey>,
    /// For each key, its latest lookup and the block of that. Quick code has no pass that would merge them.
    looked_up: Vec<(Value, BlockId)>,
    depends_on_shape: bool,
    /// Why the shape cannot be compiled, once that is known.
    refusal: &'a Cell<Option<Refusal>>,
}

impl<'a> Sharing<'a> {
    /// Starts on an empty function. Its entry block stays open, since the context is fetched there if it is needed.
    pub fn new(ir: &mut Emitter<'_>, root: &Root, heat: Heat, refusal: &'a Cell<Option<Refusal>>) -> Self {
        ir.function.kept_context = root.method.has_holes().then(|| match ContextSource::of(root.method) {
            ContextSource::This => KeptContext::FirstParam,
            ContextSource::Hidden => KeptContext::Hidden,
        });
        ir.leave_entry_open();
        Self {
            root: root.method,
            heat,
            has_handlers: root.has_handlers(),
            context: None,
            context_arguments: None,
            keys: Vec::new(),
            looked_up: Vec::new(),
            depends_on_shape: false,
            refusal,
        }
    }

    /// The word that `key` stands for in the instantiation that is running.
    pub fn handle(&mut self, ir: &mut Emitter<'_>, key: SlotKey) -> Result<Value> {
        if !key.has_holes() {
            let constant = ir.host.constant(key)?;
            return Ok(match symbol_kind(key) {
                Some(kind) => ir.address(kind, constant),
                None => ir.word(constant),
            });
        }
        let purity = self.purity(key)?;
        let index = self.keys.iter().position(|&known| known == key).unwrap_or(self.keys.len());
        if let Some(&(value, block)) = self.looked_up.get(index)
            && ir.has_been_through(block)
            && (block == ir.block || !self.has_handlers)
        {
            return Ok(value);
        }
        let context = self.context(ir)?;
        let lookup =
            Lookup { context, key: LookupKey::new(index), purity, slot: 0, form: LookupForm::Checked };
        let made = (ir.value(Op::Lookup(lookup), Ty::WORD), ir.block);
        if let Some(latest) = self.looked_up.get_mut(index) {
            *latest = made;
        } else {
            self.keys.push(key);
            self.looked_up.push(made);
        }
        Ok(made.0)
    }

    /// The types that make up the running instantiation are loaded, if their layouts chose its shape. Any other may
    /// prove too large, or break a constraint, once its holes are filled.
    fn purity(&self, key: SlotKey) -> Result<Purity> {
        let root = self.root;
        let is_loaded = |ty: Type| (ty == root.owner || ty.kind.parts().is_empty()) && !ty.lacks_layout();
        let cannot_fail = match key {
            SlotKey::StaticBase(ty) | SlotKey::ThreadStatics(ty) if has_static_constructor(ty)? => {
                return Ok(Purity::Impure);
            }
            SlotKey::Constrained(..) => return Ok(Purity::Impure),
            SlotKey::VTable(ty)
            | SlotKey::TypeHandle(ty)
            | SlotKey::Reflection(ty)
            | SlotKey::StaticBase(ty)
            | SlotKey::ThreadStatics(ty) => is_loaded(ty),
            SlotKey::Entry(method) => method == root || method.owner == root.owner && method.args.is_empty(),
            _ => false,
        };
        Ok(if cannot_fail { Purity::Pure } else { Purity::Fallible })
    }

    /// The entry through which to call `method`.
    pub fn callee(&mut self, ir: &mut Emitter<'_>, compiler: &Compiler, method: Method) -> Result<Callee> {
        // Code that finds its context in `this` needs none from its caller.
        if method.has_holes()
            && ContextSource::of(method) == ContextSource::This
            && !method.def.awaits_body()
            && !method.def.is_editable()
            && method.def.body()?.is_some()
            && let Some(shape) = compiler.contexts.common_entry(method)?
        {
            self.depends_on_shape = true;
            return Ok(Callee::Entry(ir.address(SymbolKind::Entry, shape.address())));
        }
        self.handle(ir, SlotKey::Entry(method)).map(Callee::Entry)
    }

    /// Notes a virtual call on a `ty`, which might be direct if `ty` were no hole.
    pub fn note_virtual_call_on(&mut self, ty: Type) {
        self.depends_on_shape |= ty.def().is_none() && ty.has_holes();
    }

    /// The generic context of the instantiation that is running.
    fn context(&mut self, ir: &mut Emitter<'_>) -> Result<Value> {
        if let Some(kept) = self.context {
            return Ok(kept.fetch(ir));
        }
        let (method, resume) = (self.root, (ir.block, ir.site));
        let depth = method.owner.ancestors()?.len() as u32;
        (ir.block, ir.site) = (BlockId::ENTRY, Site::PROLOGUE);
        let context = match ContextSource::of(method) {
            ContextSource::Hidden => ir.hidden(),
            ContextSource::This => {
                let this = ir.param(0);
                ir.check_not_null_on_entry(this);
                let vtable = ir.vtable_of(this);
                ir.address_of(Address::at(vtable, vtable::context_offset(depth)))
            }
        };
        let kept = Kept::new(ir, context, self.has_handlers);
        self.context = Some(kept);
        (ir.block, ir.site) = resume;
        Ok(kept.fetch(ir))
    }

    /// Keeps what a continuation needs to find the context.
    pub fn keep_context_arguments(&mut self, ir: &mut Emitter<'_>) {
        let nothing = ir.word(0);
        let words = match ir.function.kept_context {
            Some(KeptContext::Hidden) => [ir.hidden(), nothing],
            Some(KeptContext::FirstParam) => [nothing, ir.param(0)],
            None => [nothing; 2],
        };
        self.context_arguments = Some(words.map(|word| Kept::InFrame(ir.variable(word))));
    }

    /// The hidden argument and `this`, each as it came if the context is in it, and else zero.
    pub fn context_arguments(&self, ir: &mut Emitter<'_>) -> [Value; 2] {
        let nothing = Kept::Value(ir.word(0));
        self.context_arguments.unwrap_or([nothing; 2]).map(|kept| kept.fetch(ir))
    }

    pub fn is_hot(&self) -> bool {
        self.heat == Heat::Hot
    }

    /// For code that will not be replaced when it becomes hot.
    pub fn make_hot(&mut self, cursor: &Cursor) -> Result<()> {
        self.heat = Heat::Hot;
        self.require_layouts(cursor)
    }

    /// Refuses the shape if it has a hole for any type.
    pub fn require_layouts(&self, cursor: &Cursor) -> Result<()> {
        self.require_layout_of_hole(cursor, Owner::of(self.root).first_any_hole())
    }

    /// Refuses the shape if `ty` is a hole for any type.
    pub fn require_layout(&self, cursor: &Cursor, ty: Type) -> Result<()> {
        self.require_layout_of_hole(cursor, ty.as_any_hole())
    }

    pub fn require_layout_of_hole(&self, cursor: &Cursor, hole: Option<u32>) -> Result<()> {
        self.refuse(cursor, hole, Need::Layout)
    }

    /// Refuses the shape if `ty` is a hole for a value type.
    pub fn require_exact(&self, cursor: &Cursor, ty: Type, need: Need) -> Result<()> {
        self.refuse(cursor, ty.first_value_hole().filter(|_| ty.is_value_hole()), need)
    }

    /// The same for a call of a method of `ty`, but cold code takes that from its context.
    pub fn require_exact_callee(&self, cursor: &Cursor, ty: Type) -> Result<()> {
        if self.is_hot() { self.require_exact(cursor, ty, Need::Call) } else { Ok(()) }
    }

    /// Refuses the shape if the top of the stack is a box that exact code would cast without making it.
    pub fn require_exact_box(&self, cursor: &Cursor, stack: &Stack, target: Type) -> Result<()> {
        let Some(&Item::Deferred(Deferred::Box(boxed, _))) = stack.top() else { return Ok(()) };
        self.require_exact(cursor, boxed, Need::Cast)?;
        self.require_exact(cursor, target, Need::Cast)
    }

    /// Refuses the shape if it has any hole that a value type may fill.
    pub fn require_exact_values(&self, cursor: &Cursor, need: Need) -> Result<()> {
        self.refuse(cursor, Owner::of(self.root).vaguest_hole(), need)
    }

    /// The error only ends the import. It is the refusal that is passed on.
    fn refuse(&self, cursor: &Cursor, hole: Option<u32>, need: Need) -> Result<()> {
        let Some(hole) = hole else { return Ok(()) };
        let refusal = self.refusal.get().unwrap_or(Refusal {
            hole,
            need,
            within: cursor.method.def,
            offset: Some(cursor.offset()),
        });
        self.refusal.set(Some(refusal));
        Err(invalid("the code depends on a type argument"))
    }

    /// Whether a call would go elsewhere, or be direct, if the holes were filled.
    pub fn depends_on_shape(&self) -> bool {
        self.depends_on_shape
    }

    /// What each [`LookupKey`] asks for.
    pub fn into_keys(self) -> Vec<SlotKey> {
        self.keys
    }
}

/// What the value of a key is the address of. `None` for a number.
fn symbol_kind(key: SlotKey) -> Option<SymbolKind> {
    Some(match key {
        SlotKey::VTable(_) => SymbolKind::VTable,
        SlotKey::TypeHandle(_) => SymbolKind::Type,
        SlotKey::Reflection(_) => SymbolKind::Object,
        SlotKey::StaticBase(_) | SlotKey::FieldData(_) => SymbolKind::Statics,
        SlotKey::Entry(_) | SlotKey::Constrained(..) => SymbolKind::Entry,
        SlotKey::FunctionPointer(_) => SymbolKind::Code,
        SlotKey::FieldHandle(_) => SymbolKind::Field,
        SlotKey::ThreadStatics(_) | SlotKey::Layout(_) | SlotKey::Offset(_) => return None,
    })
}
