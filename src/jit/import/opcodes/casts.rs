//! `isinst` and `castclass`. A test has three answers at compile time: yes, no, and ask at run time.

use crate::abi::vtable;
use crate::ir::{Address, Alias, BinaryOp, Cond, Failure, Mem, Op, Ty, Value};
use crate::jit::emitter::Emitter;
use crate::jit::import::importer::Importer;
use crate::jit::import::state::item::{Deferred, Item, KnownClass};
use crate::loader::queries::{display_offset, has_no_subtypes, may_be_equal};
use crate::loader::{Result, Type, TypeKind};

/// How to tell whether a vtable is of a subtype of the one in `target`.
#[derive(Clone, Copy)]
enum Test {
    Equal {
        target: Value,
    },
    Display {
        target: Value,
        offset: i32,
    },
    General {
        target: Value,
    },
    /// The same, for hot code, in which the usual answers have branches of their own.
    Spread {
        target: Value,
    },
}

impl Test {
    fn target(self) -> Value {
        let (Self::Equal { target }
        | Self::Display { target, .. }
        | Self::General { target }
        | Self::Spread { target }) = self;
        target
    }
}

impl Emitter<'_> {
    /// The general subtype test, as an `I32`.
    pub fn is_subtype(&mut self, vtable: Value, target: Value) -> Value {
        let offset = self.cast_offset(target);
        self.value(Op::IsSubtype { vtable, target, offset }, Ty::I32)
    }

    fn cast_offset(&mut self, target: Value) -> Value {
        let offset = self.load(Mem::U16, Address::at(target, vtable::CAST_OFFSET), Alias::Immutable);
        self.resize(offset, Ty::WORD, false)
    }

    /// The word that [tells](vtable) whether `vtable` is of a subtype. An old one does no harm.
    fn cast_word(&mut self, vtable: Value, target: Value) -> Value {
        let index = Some((self.cast_offset(target), 1));
        self.load(Mem::WORD, Address { index, ..Address::at(vtable, 0) }, Alias::Immutable)
    }

    /// Runs what `then` emits if `vtable` passes the test.
    fn when_passes(&mut self, test: Test, vtable: Value, then: impl FnOnce(&mut Self)) {
        let Test::Spread { target } = test else {
            let (cond, left, right) = self.fails(test, vtable);
            return self.when(cond.negated(false), left, right, then);
        };
        let [yes, other, cached, join] = [(); 4].map(|()| self.new_block());
        let (word, unknown) = (self.cast_word(vtable, target), self.new_cold_block());
        self.branch(Cond::Eq, word, target, yes, other);
        self.block = other;
        let (offset, cache) = (self.cast_offset(target), self.word(vtable::CAST_CACHE as usize));
        self.branch(Cond::LtU, offset, cache, join, cached);
        self.block = cached;
        let one = self.word(1);
        let no = self.binary(BinaryOp::Add, target, one);
        self.branch(Cond::Eq, word, no, join, unknown);
        self.block = unknown;
        let (cond, left, right) = self.fails(test, vtable);
        self.branch(cond, left, right, join, yes);
        self.block = yes;
        then(self);
        self.jump(join);
        self.block = join;
    }

    /// Throws unless `class` passes the test. The message names `named`.
    fn require(&mut self, test: Test, class: Value, named: Value) {
        let check = |ir: &mut Self| {
            let (cond, left, right) = ir.fails(test, class);
            ir.check(cond, left, right, Failure::Cast { class, target: named });
        };
        if let Test::Spread { target } = test {
            let word = self.cast_word(class, target);
            self.rarely_when(Cond::Ne, word, target, check);
        } else {
            check(self);
        }
    }

    /// A comparison that holds if `vtable` fails the test.
    fn fails(&mut self, test: Test, vtable: Value) -> (Cond, Value, Value) {
        match test {
            Test::Equal { target } => (Cond::Ne, vtable, target),
            Test::Display { target, offset } => (Cond::Ne, self.fixed_word(vtable, offset), target),
            Test::General { target } | Test::Spread { target } => {
                (Cond::Eq, self.is_subtype(vtable, target), self.i32(0))
            }
        }
    }
}

/// Whether an object of this class is a `target`, if that is the same in every instantiation.
fn decide(class: KnownClass, target: Type) -> Result<Option<bool>> {
    let known = class.ty().unwrap_or(target.loader.basics().object);
    if class == KnownClass::Null || known.is_subtype_of(target)? {
        return Ok(Some(true));
    }
    let is_settled = match target.kind {
        _ if !known.has_holes() && !target.has_holes() => true,
        TypeKind::Class(..) => target.is_value_type() && !may_be_equal(known, target),
        _ => false,
    };
    Ok((matches!(class, KnownClass::Exactly(_)) && is_settled).then_some(false))
}

impl Importer<'_> {
    fn test_for(&mut self, ty: Type) -> Result<Test> {
        let target = self.vtable(ty)?;
        Ok(match display_offset(ty)? {
            _ if has_no_subtypes(ty) => Test::Equal { target },
            Some(offset) => Test::Display { target, offset },
            None if self.compiler.options.is_tiered && self.inliner.is_thorough() => Test::Spread { target },
            None => Test::General { target },
        })
    }

    /// The answer for the item on top of the stack, if it is known. A deferred box stays deferred.
    fn decide_top(&mut self, target: Type) -> Result<Option<bool>> {
        // A cast to a nullable type is one to its value.
        self.sharing.require_layout(&self.cursor, target)?;
        let item = match self.stack.pop()? {
            boxed @ Item::Deferred(Deferred::Box(..)) => boxed,
            other => self.materialize(other)?,
        };
        let class = match item {
            Item::Deferred(Deferred::Box(ty, _)) => KnownClass::Exactly(ty),
            Item::Ref(_, class) => class,
            other => return Err(other.mismatch("an object")),
        };
        self.push(item)?;
        let answer = decide(class, target)?;
        if answer.is_none() {
            self.sharing.require_exact_box(&self.cursor, &self.stack, target)?;
        }
        Ok(answer)
    }

    pub fn is_instance(&mut self, ty: Type) -> Result<()> {
        let ty = ty.nullable_value().unwrap_or(ty);
        let answer = self.decide_top(ty)?;
        let null = self.ir.word(0);
        match answer {
            Some(true) => return Ok(()),
            Some(false) => {
                return self.stack.pop().and_then(|_| self.push(Item::Ref(null, KnownClass::Null)));
            }
            None => {}
        }
        let ((object, class), test) = (self.pop_ref()?, self.test_for(ty)?);
        let result = self.ir.variable(null);
        self.ir.when_not_null(object, |ir| {
            let class = ir.vtable_of(object);
            ir.when_passes(test, class, |ir| ir.assign(result, object));
        });
        let result = self.ir.read(Mem::WORD, result);
        self.push(Item::Ref(result, class.and_declared(ty)))
    }

    /// In a guarded method, casts an object that is about to be used as a `ty`. Interface calls test for themselves.
    pub fn guard(&mut self, object: Value, class: KnownClass, ty: Type) -> Result<()> {
        if self.cursor.is_guarded() && !ty.is_interface() {
            self.push(Item::Ref(object, class))?;
            self.cast(ty)?;
            self.stack.pop()?;
        }
        Ok(())
    }

    pub fn cast(&mut self, named: Type) -> Result<()> {
        let ty = named.nullable_value().unwrap_or(named);
        if self.decide_top(ty)? == Some(true) {
            return Ok(());
        }
        let ((object, class), test) = (self.pop_ref()?, self.test_for(ty)?);
        // The name in a message is not worth a lookup.
        let target = if named == ty || named.has_holes() { test.target() } else { self.vtable(named)? };
        self.ir.when_not_null(object, |ir| {
            let class = ir.vtable_of(object);
            ir.require(test, class, target);
        });
        self.push(Item::Ref(object, class.and_declared(ty)))
    }
}
