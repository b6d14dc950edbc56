//! Random expressions. Each has exactly the type that was asked for, and is no constant to the C# compiler.

use super::method::{Callee, Scope};
use super::types::{DOUBLE, INT, LONG, Number, Place};

/// The length of every array in a generated method.
pub const LENGTH: usize = 8;

impl Scope<'_> {
    pub fn expression(&self, ty: Number, depth: usize) -> String {
        let Some(depth) = depth.checked_sub(1) else { return self.read(ty) };
        match self.dice.below(14) {
            0..=4 => self.arithmetic(ty, depth),
            5 if !ty.is_real() => self.division(ty, depth),
            6 if !ty.is_real() => {
                let (value, count) = (self.expression(ty, depth), self.operand(INT, depth));
                format!("({ty})({value} {} {count})", self.dice.pick(&["<<", ">>"]))
            }
            7 => {
                let from = Number::any(self.dice);
                from.convert(&self.expression(from, depth), ty)
            }
            8 => {
                let condition = self.condition(depth);
                format!("({condition} ? {} : {})", self.expression(ty, depth), self.operand(ty, depth))
            }
            9 => self.call(ty, depth).unwrap_or_else(|| self.read(ty)),
            10 => LONG.convert(&self.shape_query(), ty),
            11 if self.may_throw && self.dice.one_in(3) && !ty.is_real() => self.checked(ty, depth),
            12 => format!("({ty})({}{})", if ty.is_real() { "-" } else { "~" }, self.expression(ty, depth)),
            _ => self.read(ty),
        }
    }

    /// An expression or a literal.
    pub fn operand(&self, ty: Number, depth: usize) -> String {
        if self.dice.one_in(3) { ty.literal(self.dice) } else { self.expression(ty, depth) }
    }

    pub fn condition(&self, depth: usize) -> String {
        let ty = Number::any(self.dice);
        match self.dice.below(10) {
            0 | 1 if depth > 0 => {
                let operator = self.dice.pick(&["&&", "||", "^", "&"]);
                format!("({} {operator} !{})", self.condition(depth - 1), self.condition(depth - 1))
            }
            2 => format!("(typeof({}) == typeof({}))", self.shape, self.any_shape()),
            3 => format!("(boxed is {})", self.any_shape()),
            4 | 5 => format!("(({} & {}) == 0)", self.expression(INT, depth), 1 << self.dice.below(4)),
            _ => {
                let operator = self.dice.pick(&["<", "<=", ">", ">=", "==", "!="]);
                format!("({} {operator} {})", self.expression(ty, depth), self.operand(ty, depth))
            }
        }
    }

    /// Somewhere to read or write a number.
    pub fn place(&self) -> Place {
        let (path, ty) = match self.dice.below(16) {
            0 | 1 => (format!("numbers[{}]", self.index()), self.element),
            2 => return self.dice.pick(&self.record.places(&format!("records[{}]", self.index()))),
            3 => self.dice.pick(&[("node.Count".into(), INT), ("node.Weight".into(), DOUBLE)]),
            4 => (format!("Tally<{}>.Count", self.any_shape()), INT),
            5 => (format!("Tally<{}>.Total", self.shape), LONG),
            6 if self.may_throw && self.dice.one_in(4) => ("(boxed as Node).Count".into(), INT),
            _ => return self.dice.pick(&self.variables),
        };
        Place { path, ty }
    }

    pub fn index(&self) -> String {
        let counter =
            (!self.counters.is_empty() && !self.dice.one_in(3)).then(|| self.dice.pick(&self.counters));
        let variable = self.dice.pick(&self.variables);
        match counter {
            Some(counter) if counter.limit <= LENGTH => {
                let offset = if self.may_throw { self.dice.pick(&["", "", "", " + 1", " - 1"]) } else { "" };
                format!("{}{offset}", counter.name)
            }
            Some(counter) => format!("{} % {LENGTH}", counter.name),
            None if self.may_throw && self.dice.one_in(8) => {
                format!("{} % {}", variable.ty.convert(&variable.path, INT), LENGTH + 1)
            }
            None if self.dice.one_in(2) => self.dice.below(LENGTH).to_string(),
            None => format!("{} & {}", variable.ty.convert(&variable.path, INT), LENGTH - 1),
        }
    }

    fn read(&self, ty: Number) -> String {
        if !self.counters.is_empty() && self.dice.one_in(4) {
            return INT.convert(&self.dice.pick(&self.counters).name, ty);
        }
        let place = self.place();
        place.ty.convert(&place.path, ty)
    }

    fn arithmetic(&self, ty: Number, depth: usize) -> String {
        let operators: &[_] =
            if ty.is_real() { &["+", "-", "*", "/"] } else { &["+", "-", "*", "&", "|", "^"] };
        let operator = self.dice.pick(operators);
        format!("({ty})({} {operator} {})", self.expression(ty, depth), self.operand(ty, depth))
    }

    /// Never by -1: runtimes differ on the least integer's remainder.
    fn division(&self, ty: Number, depth: usize) -> String {
        let divisor = match self.dice.below(6) {
            0 if self.may_throw => format!("({ty})({} << 1)", self.expression(ty, depth)),
            0..=2 => format!("({ty})({} & 126 | 1)", self.expression(ty, depth)),
            _ => format!("({ty}){}", self.dice.pick(&[1, 2, 3, 4, 7, 10, 16, 100, 127])),
        };
        format!("({ty})({} {} {divisor})", self.expression(ty, depth), self.dice.pick(&["/", "%"]))
    }

    fn checked(&self, ty: Number, depth: usize) -> String {
        let from = Some(Number::any(self.dice)).filter(|from| !from.is_real()).unwrap_or(ty);
        let (left, right) = (self.expression(from, depth), self.operand(from, depth));
        let operator = self.dice.pick(&["+", "-", "*", "&"]);
        format!("checked(({ty})(unchecked({left}) {operator} unchecked({right})))")
    }

    /// A `long` that comes from a constrained, an interface or a virtual call.
    fn shape_query(&self) -> String {
        match self.dice.below(7) {
            0 => "((IShape)boxed).Hash()".into(),
            1 => "node.Hash()".into(),
            2 => format!("(({})(object)t).Hash()", self.shape),
            3 if self.may_throw => format!("(({})boxed).Hash()", self.any_shape()),
            _ => format!("{}.Hash()", self.dice.pick(&["t", "u", "a", "b"])),
        }
    }

    /// A call of an earlier method, if the budget allows one.
    pub fn call(&self, ty: Number, depth: usize) -> Option<String> {
        let fits = |callee: &&Callee| (self.may_throw || !callee.may_throw) && self.can_afford(callee.cost);
        let callees: Vec<_> = self.callees.iter().filter(fits).collect();
        let callee = (!callees.is_empty()).then(|| self.dice.pick(&callees))?;
        self.spend(callee.cost);
        let (shape, value) = match &callee.fixed_shape {
            Some(shape) => (shape.clone(), format!("Log.Make<{shape}>(3)")),
            None => self.dice.pick(&[
                (self.shape.clone(), "t".into()),
                (self.record.name.clone(), "a".into()),
                ("Node".into(), "node".into()),
                (format!("Wrap<{}>", self.shape), format!("default(Wrap<{}>)", self.shape)),
            ]),
        };
        let record = match &callee.record.name {
            name if *name == self.record.name => "b".into(),
            name => format!("Log.Make<{name}>({})", self.operand(INT, 0)),
        };
        let numbers = callee.parameters.iter().map(|&ty| self.operand(ty, depth.min(1))).collect();
        let alias = self.dice.pick(&["own", "alias", "Tally<Node>.Total"]);
        Some(callee.result.convert(&callee.call(&shape, &value, &record, alias, numbers), ty))
    }
}
