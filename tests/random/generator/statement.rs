//! Random statements. Every loop has a counter that nothing else assigns, so every program ends.

use super::expression::LENGTH;
use super::method::{Counter, Scope};
use super::types::{INT, LONG, Number, Place};

/// A loop that is longer than this throws at one iteration at most, since a throw is slow.
const SHORT: usize = 12;

impl Scope<'_> {
    pub fn block(&self, depth: usize) -> String {
        let statements: String = (0..=self.dice.below(3)).map(|_| self.statement(depth) + "\n").collect();
        format!("{{\n{statements}}}")
    }

    pub fn statement(&self, depth: usize) -> String {
        self.spend(1);
        let Some(depth) = depth.checked_sub(1) else { return self.simple() };
        match self.dice.below(12) {
            0 => format!("if {} {}", self.condition(2), self.block(depth)),
            1 => format!("if {} {} else {}", self.condition(1), self.block(depth), self.block(depth)),
            2 | 3 if self.can_afford(SHORT * 4) => {
                let limit = self.dice.pick(&[1, 3, LENGTH, LENGTH, SHORT]);
                self.repeat(limit, |inner| inner.block(depth))
            }
            4 => self.switch(depth),
            5 | 6 => self.protect(depth, |inner| inner.block(depth)),
            7 => self.jump(),
            _ => self.simple(),
        }
    }

    /// 100,000 iterations or more, in one loop or in a nest, with or without handlers around and between them.
    pub fn long_loop(&self) -> String {
        let nests: [&[usize]; 5] = [&[100_000], &[150_000], &[2, 100_000], &[400, 300], &[30_000, 2, 2]];
        self.nest(self.dice.pick(&nests))
    }

    fn nest(&self, limits: &[usize]) -> String {
        let Some((&limit, limits)) = limits.split_first() else { return self.block(1) };
        let body = |inner: &Scope<'_>| {
            let mut body = format!("{}\n{}\n", inner.simple(), inner.nest(limits));
            if self.may_throw && limit > SHORT && self.dice.one_in(2) {
                let counter = &inner.counters[self.counters.len()].name;
                body += &format!("if ({counter} == {}) throw new Fault<{}>();\n", limit * 3 / 4, self.shape);
            }
            body
        };
        if self.dice.one_in(2) {
            self.protect(1, |inner| inner.repeat(limit, body))
        } else {
            self.repeat(limit, body)
        }
    }

    fn simple(&self) -> String {
        let (index, shape) = (self.index(), self.any_shape());
        match self.dice.below(24) {
            0 => self
                .dice
                .pick(&["a = b;", "b = a;", "t = u;", "u = t;", "node = boxed as Node ?? node;"])
                .into(),
            1 => format!(
                "Log.Swap({});",
                self.dice.pick(&["ref a, ref b", "ref t, ref u", "ref own, ref alias"])
            ),
            2 => self.dice.pick(&[format!("records[{index}] = a;"), format!("b = records[{index}];")]),
            3 => format!("{}.Stir({});", self.dice.pick(&["t", "u", "a", "node"]), self.operand(INT, 1)),
            4 => format!("boxed = {};", self.dice.pick(&["t", "u", "a", "node", "new Leaf()"])),
            5 => format!("if (boxed is {0}) u = ({0})boxed;", self.shape),
            6 => format!("b = default({});", self.record.name),
            7 => format!("shapes[{index}] = t; u = shapes[0];"),
            8 if self.may_throw => format!("if {} throw new Fault<{shape}>();", self.condition(1)),
            9 | 10 => {
                format!("own = own * 31 + {};", self.call(LONG, 2).unwrap_or_else(|| self.operand(LONG, 2)))
            }
            11..=13 => self.observe(),
            14..=16 => {
                let Place { path, ty } = self.place();
                format!("{path} {}= {};", self.dice.pick(&["+", "-", "*"]), self.operand(ty, 2))
            }
            _ => {
                let Place { path, ty } = self.place();
                format!("{path} = {};", self.operand(ty, 3))
            }
        }
    }

    fn observe(&self) -> String {
        let ty = Number::any(self.dice);
        format!("Log.Add({});", ty.hash(&self.expression(ty, 2)))
    }

    pub fn repeat(&self, limit: usize, body: impl FnOnce(&Scope<'_>) -> String) -> String {
        let i = format!("i{}", self.counters.len());
        let mut inner = self.clone();
        inner.counters.push(Counter { name: i.clone(), limit });
        inner.repeats *= limit;
        inner.may_throw &= limit <= SHORT;
        // A `break` would mostly cut a long loop short.
        inner.jumps = if limit <= SHORT { &["break;", "continue;"] } else { &["continue;"] };
        inner.may_return &= limit <= SHORT;
        let body = body(&inner);
        let bound = if limit == LENGTH { "numbers.Length".into() } else { limit.to_string() };
        match self.dice.below(5) {
            0 => format!("for (int {i} = {bound} - 1; {i} >= 0; {i}--) {{ {body} }}"),
            1 => format!("{{ int {i} = 0; do {{ {body} }} while (++{i} < {bound}); }}"),
            _ => format!("for (int {i} = 0; {i} < {bound}; {i}++) {{ {body} }}"),
        }
    }

    fn switch(&self, depth: usize) -> String {
        let case = |label: usize| {
            let end = if label < 3 && self.dice.one_in(4) { "goto case 3" } else { "break" };
            format!("case {label}: {} {end};\n", self.statement(depth))
        };
        let cases: String = (0..4).map(case).collect();
        format!("switch ({} % 6) {{\n{cases}default: {} break;\n}}", self.expression(INT, 1), self.simple())
    }

    fn jump(&self) -> String {
        if self.may_return && self.dice.one_in(4) {
            format!("if {} return {};", self.condition(1), self.expression(self.result, 1))
        } else if self.jumps.is_empty() {
            self.observe()
        } else {
            format!("if {} {}", self.condition(1), self.dice.pick(self.jumps))
        }
    }

    /// A `try` around `body`. It catches everything if `body` may throw where the scope may not.
    pub fn protect(&self, depth: usize, body: impl FnOnce(&Scope<'_>) -> String) -> String {
        let catches_all = self.dice.below(4) > 0;
        let may_throw = self.may_throw || catches_all && self.repeats <= SHORT && !self.is_hot;
        let mut text = format!("try {{ {} }}\n", body(&Scope { may_throw, ..self.clone() }));
        let depth = depth.min(1);
        if self.dice.one_in(3) {
            text += &format!("catch (Fault<{}>) {}\n", self.any_shape(), self.block(depth));
        }
        let e = format!("e{}", self.dice.bits() as u32);
        if self.dice.one_in(3) {
            let condition = Scope { may_throw: false, callees: &[], ..self.clone() }.condition(1);
            let filter = format!("Log.Filter(own++ + Log.Kind({e}), {condition})");
            text += &format!("catch (Exception {e}) when ({filter}) {}\n", self.block(depth));
        }
        if catches_all {
            text +=
                &format!("catch (Exception {e}) {{ Log.Add(Log.Kind({e})); {} }}\n", self.statement(depth));
        }
        if !catches_all || self.dice.one_in(3) {
            text +=
                &format!("finally {}", Scope { jumps: &[], may_return: false, ..self.clone() }.block(depth));
        }
        text
    }
}
