//! Random methods, and what their statements can see.
//!
//! Every method has the same named variables beside its numbers: `t`, `u` and `shapes` of its shape, which may be
//! a type parameter; `a`, `b` and `records` of a struct; `numbers`, `node`, `boxed`, and the longs `own` and
//! `ref alias`. A method calls only earlier ones, within a budget of statements executed.

use std::cell::Cell;

use super::dice::Dice;
use super::expression::LENGTH;
use super::types::{LONG, Number, Place, Struct};

const CONSTRAINT: &str = "where T : IShape, new()";

/// What a method is there to test.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    /// Is called thousands of times, and throws nothing.
    Hot,
    /// Is called a few times, and may throw.
    Wild,
    /// Has a long loop, and is replaced there unless it throws early or also loops in a handler.
    Looping,
    /// Is always replaced in its loop: it has no handler, and throws nothing.
    Steady,
}

/// The counter of a loop, which lies in `0..limit`.
#[derive(Clone)]
pub struct Counter {
    pub name: String,
    pub limit: usize,
}

/// What the code at one point of a method can see and may do.
#[derive(Clone)]
pub struct Scope<'a> {
    pub dice: &'a Dice,
    pub callees: &'a [Callee],
    pub variables: Vec<Place>,
    pub counters: Vec<Counter>,
    pub shape: String,
    pub record: &'a Struct,
    /// The element type of `numbers`.
    pub element: Number,
    pub result: Number,
    pub jumps: &'static [&'static str],
    pub may_return: bool,
    pub may_throw: bool,
    pub is_hot: bool,
    /// How often the code may run in one call.
    pub repeats: usize,
    pub spent: &'a Cell<usize>,
    pub budget: usize,
}

impl Scope<'_> {
    pub fn can_afford(&self, cost: usize) -> bool {
        self.spent.get() + cost * self.repeats <= self.budget
    }

    pub fn spend(&self, cost: usize) {
        self.spent.set(self.spent.get() + cost * self.repeats);
    }

    pub fn any_shape(&self) -> String {
        let wrapped = format!("Wrap<{}>", self.shape);
        self.dice.pick(&[&*self.shape, &self.shape, &self.record.name, "Node", "Leaf", &wrapped]).into()
    }

    fn body(&self, role: Role) -> String {
        let statements = |count, depth| (0..count).map(|_| self.statement(depth) + "\n").collect::<String>();
        match role {
            Role::Hot => statements(1 + self.dice.below(4), self.dice.below(3)),
            Role::Wild => statements(2, 3) + &self.protect(1, |inner| inner.block(2)) + &statements(2, 2),
            Role::Looping => {
                let calm = Scope { may_throw: false, may_return: false, ..self.clone() };
                format!("{}\n{}\n{}", calm.block(1), self.long_loop(), calm.block(1))
            }
            Role::Steady => self.repeat(100_000, |inner| inner.block(0)),
        }
    }

    /// Declares those of the named variables that `body` uses, so that a short method can be inlined.
    fn locals(&self, body: &str) -> (String, String) {
        let Self { shape, element, record: Struct { name: record, .. }, .. } = self;
        let length = format!("[{LENGTH}]");
        let locals = [
            ("b", format!("{record} b = a;"), "b.Hash()".into()),
            ("u", format!("{shape} u = t;"), "u.Hash()".into()),
            ("node", "var node = new Node();".into(), "node.Hash()".into()),
            ("boxed", "object boxed = t;".into(), "((IShape)boxed).Hash()".into()),
            ("numbers", format!("var numbers = new {element}{length};"), element.hash("numbers[1]")),
            ("records", format!("var records = new {record}{length};"), "records[2].Hash()".into()),
            (
                "shapes",
                format!("var shapes = new {shape}{length}; shapes[0] = t;"),
                "shapes[0].Hash()".into(),
            ),
        ];
        let used = locals.into_iter().filter(|(name, ..)| mentions(body, name));
        used.map(|(_, declaration, hash)| (declaration + "\n", format!(" + {hash}"))).unzip()
    }
}

fn mentions(text: &str, name: &str) -> bool {
    text.split(|c: char| !c.is_alphanumeric()).any(|word| word == name)
}

/// A finished method, alone in its class.
pub struct Callee {
    pub source: String,
    /// What names the method in a call, with `$` for the shape.
    target: String,
    /// The type of `t`, unless the method is generic in it.
    pub fixed_shape: Option<String>,
    pub record: Struct,
    pub parameters: Vec<Number>,
    pub result: Number,
    pub may_throw: bool,
    /// Roughly the most statements that a call executes.
    pub cost: usize,
}

impl Callee {
    pub fn new(dice: &Dice, role: Role, structs: &[Struct], callees: &[Self]) -> Self {
        let (record, result) = (dice.pick(structs), Number::any(dice));
        let fixed_shape = dice.one_in(3).then(|| dice.pick(&["Node", &record.name]).to_owned());
        let parameters: Vec<_> = (0..dice.pick(&[1, 2, 3, 9])).map(|_| Number::any(dice)).collect();
        let places = |prefix: &str, types: &[Number]| -> Vec<_> {
            types.iter().enumerate().map(|(i, &ty)| Place { path: format!("{prefix}{i}"), ty }).collect()
        };
        let locals: Vec<_> = (0..dice.pick(&[1, 3, 5, 12])).map(|_| Number::any(dice)).collect();
        let (arguments, locals) = (places("p", &parameters), places("v", &locals));
        let longs = ["own", "alias"].map(|name| Place { path: name.into(), ty: LONG });
        let spent = Cell::new(8);
        let scope = Scope {
            dice,
            callees,
            variables: [&arguments[..], &locals, &longs, &record.places("a"), &record.places("b")].concat(),
            counters: Vec::new(),
            shape: fixed_shape.clone().unwrap_or_else(|| "T".into()),
            record: &record,
            element: Number::any(dice),
            result,
            jumps: &[],
            may_return: true,
            may_throw: matches!(role, Role::Wild | Role::Looping),
            is_hot: role == Role::Hot,
            repeats: 1,
            spent: &spent,
            budget: match role {
                Role::Hot => 100,
                Role::Wild => 1_000,
                Role::Looping | Role::Steady => 4_000_000,
            },
        };

        let body = scope.body(role);
        let (mut declarations, mut hash) = scope.locals(&body);
        for Place { path, ty } in locals.iter().filter(|local| mentions(&body, &local.path)) {
            declarations += &format!("{ty} {path} = {};\n", ty.literal(dice));
        }
        for Place { path, ty } in arguments.iter().chain(&locals).filter(|it| mentions(&body, &it.path)) {
            hash += &format!(" + {}", ty.hash(path));
        }
        let value = LONG.convert(&format!("own + a.Hash() + t.Hash(){hash}"), result);
        let body = format!("{{\nlong own = alias;\n{declarations}{body}\nreturn {value};\n}}");
        let numbers: String = arguments.iter().map(|Place { path, ty }| format!(", {ty} {path}")).collect();
        let signature = format!("({} t, {} a, ref long alias{numbers})", scope.shape, record.name);
        let name = format!("{role:?}{}", callees.len());
        let (source, target) = declare(dice, &name, fixed_shape.is_none(), result, &signature, &body);
        let (may_throw, cost) = (scope.may_throw, spent.get());
        Self { source, target, fixed_shape, record, parameters, result, may_throw, cost }
    }

    pub fn call(&self, shape: &str, value: &str, record: &str, alias: &str, numbers: Vec<String>) -> String {
        format!("{}({value}, {record}, ref {alias}, {})", self.target.replace('$', shape), numbers.join(", "))
    }
}

/// Puts a method in a class, in one of the ways that it can get its generic context. Returns that and its target.
fn declare(
    dice: &Dice,
    name: &str,
    is_generic: bool,
    result: Number,
    signature: &str,
    body: &str,
) -> (String, String) {
    let (kind, modifier) =
        dice.pick(&[("class", "static"), ("class", "static"), ("class", "virtual"), ("struct", "")]);
    let (on_class, on_method) = if dice.one_in(2) { (is_generic, false) } else { (false, is_generic) };
    let generic = |is_on| if is_on { ("<T>", CONSTRAINT, "<$>") } else { ("", "", "") };
    let (class_parameter, class_constraint, class_argument) = generic(on_class);
    let (parameter, constraint, argument) = generic(on_method);
    let inline = if dice.one_in(3) { "[System.Runtime.CompilerServices.MethodImpl(256)]" } else { "" };
    let source = format!(
        "{kind} {name}{class_parameter} {class_constraint} {{\n\
         {inline} public {modifier} {result} Run{parameter}{signature} {constraint} {body}\n}}\n"
    );
    let owner = format!("{name}{class_argument}");
    let owner = if modifier == "static" { owner } else { format!("new {owner}()") };
    (source, format!("{owner}.Run{argument}"))
}
