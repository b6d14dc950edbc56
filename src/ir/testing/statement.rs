//! Random functions and their statements. No statement assigns a loop's counter, so every loop ends.

use super::expression::{RECORD, TYPES};
use super::input::{ARRAYS, DATA, LINK, OBJECTS, STATICS};
use super::{Input, Random, Source, Variable};
use crate::abi::Trap;
use crate::ir::{
    Address, Alias, BinaryOp, BlockId, Cond, Conversion, Function, HandlerKind, Mem, Op, Terminator, Ty,
};

/// What a generated function may contain.
#[derive(Clone, Copy, Debug)]
pub struct Features {
    /// How many statements it has at the top level.
    pub statements: usize,
    /// Landings and filters. A trap at site `n` goes to handler `n - 1`; a filter's landing is the next
    /// handler.
    pub handlers: bool,
    /// Allocation, lookups, class initialisation, type tests and dispatch, as the evaluator models them.
    pub runtime: bool,
}

pub(super) type Generator = Source<Scope>;

/// What a statement may use.
pub(super) struct Scope {
    pub random: Random,
    /// What settles the favourite choices, and how many choices in eight are among them.
    pub taste: u64,
    pub narrowness: usize,
    pub features: Features,
    /// Whether structs may be accessed as unions, by index, or as volatile.
    pub unruly: bool,
    pub memory: Variable,
    pub numbers: Vec<Variable>,
    pub structs: [Address; 3],
    pub objects: [Variable; 2],
    pub arrays: [Variable; 2],
    pub int_pointer: Variable,
    pub record_pointer: Variable,
    pub counters: Vec<Variable>,
    /// Where a `break` or a `continue` may go.
    exits: Vec<BlockId>,
}

/// A random function of [`Input`], which returns an `I64` and an `I32`.
pub fn generate(seed: u64, features: Features) -> Function {
    let mut generator = start(Random(seed), features);
    for _ in 0..features.statements {
        if features.handlers && generator.below(3) == 0 {
            generator.attempt(|g| g.statement(3), |_| {});
        } else {
            generator.statement(3);
        }
    }
    let mut sum = generator.leaf(Ty::I64);
    for variable in generator.state.numbers.clone() {
        let value = generator.get(variable);
        let bits = generator.bits(value);
        let (wide, scaled) = (generator.resize(bits, Ty::I64, true), generator.by(BinaryOp::Mul, sum, 31));
        sum = generator.binary(BinaryOp::Add, scaled, wide);
    }
    let mut last = generator.expression(Ty::I32, 2);
    for _ in 0..generator.below(4) {
        let (mem, address, alias) = generator.place(Ty::I32);
        let part = generator.load(mem, address, alias);
        last = generator.binary(BinaryOp::Add, last, part);
    }
    let mut marks = Random(!seed);
    let mut function = generator.finish(&[sum, last]);
    // A wrong hint must only cost time.
    for block in function.blocks.iter_mut().skip(1) {
        block.unlikely = marks.below(8) == 0;
    }
    function
}

fn start(mut random: Random, features: Features) -> Generator {
    let mut source = Source::new(&[&[Ty::WORD], &Input::TYPES[..]].concat());
    let mut numbers: Vec<_> =
        (1..=Input::TYPES.len()).map(|index| source.keep(source.param(index))).collect();
    numbers.push(source.variable(random.pick(&[Mem::I8, Mem::U8, Mem::I16, Mem::U16])));
    let memory = source.param(0);
    let mut pointer = |offset: i32| {
        let (variable, value) = (source.variable(Mem::Ref), source.by(BinaryOp::Add, memory, offset.into()));
        source.set(variable, value);
        variable
    };
    let scope = Scope {
        taste: random.next(),
        narrowness: random.pick(&[0, 6, 7, 8]),
        unruly: random.below(3) == 0,
        memory: pointer(0),
        objects: OBJECTS.map(&mut pointer),
        arrays: ARRAYS.map(&mut pointer),
        int_pointer: pointer(DATA),
        record_pointer: pointer(STATICS),
        structs: [(); 3].map(|()| source.local(RECORD)),
        counters: Vec::new(),
        exits: Vec::new(),
        random,
        features,
        numbers,
    };
    source.with_state(scope)
}

impl Generator {
    /// Shows the innermost counter's relation to a constant, or a static field on both sides of a
    /// constructor.
    fn probe(&mut self) {
        let variable = self.number_variable(Ty::I32);
        if let (Some(counter), 0) = (self.state.counters.last().copied(), self.below(2)) {
            let (cond, bound) = (self.pick(&[Cond::Lt, Cond::Ge, Cond::LtU]), self.pick(&[0, 1, 3]));
            let (counter, bound) = (self.get(counter), self.i32(bound));
            let relation = self.compare(cond, counter, bound);
            return self.increase(variable, relation);
        }
        let field = Address::at(self.get(self.state.memory), STATICS);
        let before = self.load(Mem::I32, field, Alias::Static);
        match self.below(3) {
            0 if self.state.features.runtime => self.initialize_class(),
            1 if self.state.features.runtime => _ = self.runtime_query(),
            _ => {
                let changed = self.by(BinaryOp::Add, before, 1);
                self.store(Mem::I32, field, changed, Alias::Static);
            }
        }
        let after = self.load(Mem::I32, field, Alias::Static);
        let both = self.binary(BinaryOp::Xor, before, after);
        self.increase(variable, both);
    }

    fn initialize_class(&mut self) {
        let class = 1 + self.below(7);
        let class = self.word(class);
        self.effect(Op::InitClass(class));
    }

    fn statements(&mut self, depth: usize) {
        for _ in 0..=self.below(3) {
            self.statement(depth);
        }
    }

    fn statement(&mut self, depth: usize) {
        let handlers = self.state.features.handlers;
        let Some(depth) = depth.checked_sub(1) else { return self.simple_statement() };
        match self.below(24) {
            0..=2 => {
                let test = self.test(1);
                self.choose(test, |g| g.statements(depth), |g| g.maybe_statement(depth));
            }
            3 | 4 => self.inlined_predicate(depth),
            5..=8 => self.counted_loop(depth),
            9 | 16 => self.tangled_loop(depth),
            10 => self.switch(depth),
            11 | 12 if !self.state.exits.is_empty() => self.early_exit(),
            13 if handlers => self.attempt(|g| g.statements(depth), |g| g.maybe_statement(depth)),
            14 if handlers => self.filtered(depth),
            15 if handlers => self.finally(depth),
            _ => self.simple_statement(),
        }
    }

    fn maybe_statement(&mut self, depth: usize) {
        if self.below(2) == 0 {
            self.statement(depth);
        }
    }

    fn simple_statement(&mut self) {
        let ty = self.pick(&TYPES);
        match self.below(26) {
            0..=4 => {
                let (value, (mem, address, alias)) = (self.expression(ty, 2), self.place(ty));
                let value = self.without_nan(value);
                self.store(mem, address, value, alias);
            }
            5 | 6 => {
                let value = self.expression(ty, 2);
                let bits = self.bits(value);
                self.observe(bits);
            }
            7 | 8 => self.move_record(),
            9..=11 => self.assign_pointer(),
            12 => {
                let address = self.place(Ty::F32).1;
                let pointer = self.address_of(address);
                self.touch(pointer);
            }
            13 if self.state.features.runtime => self.initialize_class(),
            15..=18 => self.probe(),
            14 if self.below(3) == 0 => {
                let (cond, left, right) = self.test(1);
                self.check(cond, left, right, Trap::InvalidCast);
            }
            _ => {
                let (variable, value) = (self.number_variable(ty), self.expression(ty, 3));
                self.set(variable, value);
            }
        }
    }

    fn move_record(&mut self) {
        let parts = [(0, RECORD), (0, RECORD), (0, 8), (8, 8), (4, 4), (2, 7), (3, 13)];
        let (offset, size) = self.pick(&parts[..if self.state.unruly { parts.len() } else { 5 }]);
        let [to, from] = [(); 2].map(|()| self.record().0.plus(offset));
        let op = if self.below(4) == 0 { Op::Zero { to, size } } else { Op::Copy { to, from, size } };
        self.effect(op);
    }

    fn assign_pointer(&mut self) {
        let (variable, value) = match self.below(10) {
            0 => (self.pick(&{ self.state.arrays }), self.array()),
            1 => {
                let address = self.some_element();
                (self.state.int_pointer, self.address_of(address))
            }
            2 => {
                let address = self.state.numbers[0].address;
                (self.state.int_pointer, self.address_of(address))
            }
            3 | 4 => {
                let address = self.record().0;
                (self.pick(&[self.state.record_pointer, self.state.int_pointer]), self.address_of(address))
            }
            5 => {
                let (object, target) = (self.one_of(self.state.objects), self.object());
                let link = self.field(object, LINK);
                return self.store(Mem::Ref, link, target, Alias::Field);
            }
            _ => (self.pick(&{ self.state.objects }), self.object()),
        };
        self.set(variable, value);
    }

    /// A branch on a variable that the arms of another have just set.
    fn inlined_predicate(&mut self, depth: usize) {
        let (result, test, known) = (self.variable(Mem::I32), self.test(1), self.below(2) as i64);
        let second = |g: &mut Self| {
            let (cond, left, right) = g.test(0);
            let value = if g.below(2) == 0 { g.compare(cond, left, right) } else { g.leaf(Ty::I32) };
            g.set(result, value);
        };
        self.choose(test, |g| g.set_to(result, known), second);
        self.maybe_statement(0);
        let mut answer = self.get(result);
        if self.below(3) == 0 {
            answer = self.convert(Conversion::Narrow(Mem::U8), answer, Ty::I32);
        }
        let test = (self.pick(&[Cond::Eq, Cond::Ne, Cond::Gt]), answer, self.i32(0));
        self.choose(test, |g| g.statement(depth), |g| g.maybe_statement(depth));
    }

    fn counted_loop(&mut self, depth: usize) {
        let (array, bound) = (self.pick(&{ self.state.arrays }), self.below(5) as i32);
        let length = move |g: &mut Self| {
            let array = g.get(array);
            g.length(array)
        };
        let body = |g: &mut Self, counter| {
            let next = g.new_block();
            g.state.counters.push(counter);
            g.state.exits.push(next);
            g.arm(g.block, next, |g| g.statements(depth));
            g.state.exits.pop();
            g.state.counters.pop();
        };
        let (first, step) = (self.pick(&[0, 0, 0, 1, -1]), self.pick(&[1, 1, 1, 2, 3]));
        match self.below(6) {
            0..=2 => {
                let shape = (self.i32(first), self.pick(&[Cond::Lt, Cond::Lt, Cond::LtU, Cond::Le]), step);
                let skew = if shape.1 == Cond::LtU { 0 } else { self.pick(&[0, 0, 0, -1, 1]) };
                let limit = |g: &mut Self| {
                    let length = length(g);
                    g.by(BinaryOp::Add, length, skew)
                };
                self.count(shape, limit, body);
            }
            3 => {
                let (length, skew) = (length(self), self.pick(&[-1, -1, -1, -2, 0]));
                let shape = (self.by(BinaryOp::Add, length, skew), self.pick(&[Cond::Ge, Cond::Gt]), -step);
                self.count(shape, |g| g.i32(first), body);
            }
            4 => {
                // This counter wraps round.
                let start = self.pick(&[i32::MAX - 2, -2, 0]);
                let shape = (self.i32(start), Cond::Ne, step);
                self.count(shape, |g| g.i32(start.wrapping_add(bound * step)), body);
            }
            _ => {
                let shape = (self.i32(first), Cond::Lt, step);
                self.count(shape, |g| g.i32(bound), body);
            }
        }
    }

    /// A loop that tests at the bottom, and may have a second way in.
    fn tangled_loop(&mut self, depth: usize) {
        let [top, middle, exit] = [(); 3].map(|()| self.new_block());
        let (counter, (cond, left, right)) = (self.variable(Mem::I32), self.test(0));
        let start = self.pick(&[0, 0, 5]);
        self.set_to(counter, start);
        let other = self.pick(&[top, middle]);
        self.branch(cond, left, right, top, other);
        self.state.counters.push(counter);
        self.state.exits.push(exit);
        self.arm(top, middle, |g| g.statement(depth));
        self.statement(depth);
        self.state.exits.pop();
        self.state.counters.pop();
        let (one, limit) = (self.i32(1), self.i32(3));
        self.increase(counter, one);
        let trips = self.get(counter);
        self.effect(Op::Poll);
        self.branch(Cond::Lt, trips, limit, top, exit);
        self.block = exit;
    }

    fn early_exit(&mut self) {
        let (exit, rest) = (self.pick(&self.state.exits.clone()), self.new_block());
        let (cond, left, right) = self.test(1);
        self.branch(cond, left, right, exit, rest);
        self.block = rest;
    }

    /// The first case falls into the second.
    fn switch(&mut self, depth: usize) {
        let blocks @ [first, second, third, join] = [(); 4].map(|()| self.new_block());
        let (index, default) = (self.expression(Ty::I32, 1), self.pick(&blocks));
        let targets = (0..self.below(7)).map(|_| self.pick(&blocks)).collect();
        self.terminate(Terminator::Switch { index, targets, default });
        for (block, next) in [(first, second), (second, join), (third, join)] {
            self.arm(block, next, |g| g.maybe_statement(depth));
        }
    }

    /// The filter assigns a variable. It cannot trap, and seldom declines.
    fn filtered(&mut self, depth: usize) {
        let (filter, site) = self.handler(HandlerKind::Filter);
        let (landing, join) = (self.handler(HandlerKind::Landing).0, self.new_block());
        self.protected(site, |g| g.statements(depth));
        self.jump(join);
        self.block = filter;
        let (variable, amount) = (self.number_variable(Ty::I32), self.leaf(Ty::I32));
        self.increase(variable, amount);
        let (value, refused) = (self.get(variable), self.i32(3));
        let verdict = self.compare(Cond::Ne, value, refused);
        self.terminate(Terminator::EndFilter(verdict));
        self.arm(landing, join, |g| g.maybe_statement(depth));
    }

    /// One body serves both the normal and the exceptional way out, and then switches on which it was.
    fn finally(&mut self, depth: usize) {
        let continuation = self.variable(Mem::I32);
        let body = |g: &mut Self| {
            g.statements(depth);
            g.set_to(continuation, 0);
        };
        self.attempt(body, |g| g.set_to(continuation, 1));
        self.statement(depth);
        let (index, rest, failed) = (self.get(continuation), self.new_block(), self.new_cold_block());
        self.terminate(Terminator::Switch { index, targets: [rest].into(), default: failed });
        self.arm(failed, rest, Self::simple_statement);
    }
}
