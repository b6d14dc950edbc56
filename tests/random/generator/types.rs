//! The types of a generated program: numbers, and structs with random fields.

use std::fmt;

use super::dice::Dice;

/// A numeric type, by its C# keyword.
#[derive(Clone, Copy, PartialEq)]
pub struct Number(&'static str);

pub const INT: Number = Number("int");
pub const LONG: Number = Number("long");
pub const DOUBLE: Number = Number("double");
const FLOAT: Number = Number("float");

impl Number {
    pub fn any(dice: &Dice) -> Self {
        let others = ["sbyte", "byte", "short", "ushort", "uint", "ulong", "float", "double"];
        if dice.one_in(2) { dice.pick(&[INT, INT, LONG]) } else { Self(dice.pick(&others)) }
    }

    pub fn is_real(self) -> bool {
        self == FLOAT || self == DOUBLE
    }

    /// Mostly small, or next to a power of two. Never zero, which the C# compiler folds and refuses to divide by.
    pub fn literal(self, dice: &Dice) -> String {
        if self.is_real() {
            return format!(
                "({self})({})",
                dice.pick(&["0.5", "-1.0", "2.0", "0.1", "3.0", "1e10", "-7.25"])
            );
        }
        let value = match dice.below(6) {
            0 => dice.bits() as i64,
            1 => (1i64 << dice.below(64)).wrapping_sub(dice.below(2) as i64),
            2 => dice.pick(&[i32::MIN.into(), i32::MAX.into(), i64::MAX, -2, -128, 255]),
            _ => dice.below(16) as i64 - 3,
        };
        let bits = match self.0 {
            "sbyte" | "byte" => 8,
            "short" | "ushort" => 16,
            "int" | "uint" => 32,
            _ => 64,
        };
        format!("unchecked(({self})({}L))", if value << (64 - bits) == 0 { 1 } else { value })
    }

    /// A `long` that depends on all of `value`.
    pub fn hash(self, value: &str) -> String {
        if self.is_real() { format!("Log.Bits({value})") } else { format!("(long){value}") }
    }

    /// Converts `value` of this type, in a way whose result ECMA-335 specifies.
    pub fn convert(self, value: &str, to: Self) -> String {
        match (self.is_real(), to.is_real()) {
            (true, false) => format!("({to})Log.Whole({value})"),
            (false, true) if self.0 == "ulong" => format!("({to})(long)({value})"),
            _ => format!("({to})({value})"),
        }
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0)
    }
}

/// Something that holds a number and can be assigned.
#[derive(Clone)]
pub struct Place {
    pub path: String,
    pub ty: Number,
}

/// A struct that implements `IShape`.
#[derive(Clone)]
pub struct Struct {
    pub name: String,
    fields: String,
    numbers: Vec<Place>,
}

impl Struct {
    /// A struct that may contain `earlier` ones.
    pub fn new(dice: &Dice, earlier: &[Self]) -> Self {
        let (mut fields, mut numbers) = (String::new(), Vec::new());
        for index in 0..=dice.below(4) {
            if !earlier.is_empty() && dice.one_in(5) {
                let inner = dice.pick(earlier);
                fields += &format!("public {} f{index}; ", inner.name);
                numbers.extend(inner.places(&format!("f{index}")));
            } else {
                let ty = Number::any(dice);
                fields += &format!("public {ty} f{index}; ");
                numbers.push(Place { path: format!("f{index}"), ty });
            }
        }
        if dice.one_in(3) {
            fields += "public object link; ";
        }
        Self { name: format!("S{}", earlier.len()), fields, numbers }
    }

    /// A struct with the same fields, whose methods give other results.
    pub fn twin(&self) -> Self {
        Self { name: format!("Twin{}", self.name), ..self.clone() }
    }

    /// The numbers in a `variable` of this type.
    pub fn places(&self, variable: &str) -> Vec<Place> {
        self.numbers
            .iter()
            .map(|field| Place { path: format!("{variable}.{}", field.path), ..*field })
            .collect()
    }

    pub fn declaration(&self) -> String {
        let Self { name, fields, numbers } = self;
        let hash = numbers
            .iter()
            .fold(format!("{}L", name.len()), |sum, n| format!("({sum} * 31 + {})", n.ty.hash(&n.path)));
        let stir: Vec<_> = numbers.iter().map(|Place { path, ty }| format!("{path} += ({ty})x++;")).collect();
        format!(
            "struct {name} : IShape {{\n{fields}\npublic long Hash() {{ return {hash}; }}\n\
             public void Stir(int x) {{ {} }}\n}}\n",
            stir.join(" ")
        )
    }
}
