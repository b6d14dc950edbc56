//! Writes a random C# program for a seed.
//!
//! The program ends, and ECMA-335 specifies all that it prints: a line for each step of `Main`, with a hash of
//! what the step computed, stored and threw.

mod dice;
mod expression;
mod method;
mod statement;
pub mod tables;
mod types;
pub mod vectors;

use dice::Dice;
use method::{Callee, Role};
use types::{INT, Struct};

const STRUCTS: usize = 4;

/// How many methods have each role, and how often one is called for each instantiation.
const METHODS: [(Role, usize, usize); 4] =
    [(Role::Hot, 6, 15_000), (Role::Wild, 5, 4), (Role::Looping, 3, 1), (Role::Steady, 1, 1)];

pub fn program(seed: u64) -> String {
    let dice = Dice::new(seed);
    let mut structs = Vec::new();
    for _ in 0..STRUCTS {
        structs.push(Struct::new(&dice, &structs));
    }
    let (mut methods, mut exercises) = (Vec::new(), Vec::new());
    for (role, count, calls) in METHODS {
        for _ in 0..count {
            let method = Callee::new(&dice, role, &structs, &methods);
            let others = ["Node", "Wrap<Leaf>", &dice.pick(&structs).name].map(String::from);
            let generic = || vec!["Leaf".into(), dice.pick(&others)];
            for shape in method.fixed_shape.clone().map_or_else(generic, |shape| vec![shape]) {
                exercises.push(exercise(
                    &dice,
                    &format!("{} {shape}", methods.len()),
                    &method,
                    &shape,
                    calls,
                ));
            }
            methods.push(method);
        }
    }
    let structs: String = structs.iter().map(Struct::declaration).collect();
    let methods: String = methods.into_iter().map(|method| method.source).collect();
    let prelude = include_str!("prelude.cs");
    // Each is a method of its own, whose loop is too short to go on in optimised code.
    let step =
        |(index, body)| (format!("static void Step{index}() {{\n{body}}}\n"), format!("Step{index}(); "));
    let (steps, main): (String, String) = exercises.into_iter().enumerate().map(step).unzip();
    format!(
        "{prelude}{structs}{methods}class Program {{\nstatic long kept = 1;\n{steps}static void Main() {{ {main}}}\n}}\n"
    )
}

/// Statements that call `method` with changing arguments, and print the outcome.
fn exercise(dice: &Dice, label: &str, method: &Callee, shape: &str, calls: usize) -> String {
    let number = |&ty| INT.convert(&format!("(i - 1) * {}", INT.literal(dice)), ty);
    let numbers = method.parameters.iter().map(number).collect();
    let [value, record] = [shape, &method.record.name].map(|ty| format!("Log.Make<{ty}>(i)"));
    let hash = method.result.hash(&method.call(shape, &value, &record, "kept", numbers));
    format!(
        "for (int i = 0; i < {calls}; i++)\n\
         try {{ Log.Add({hash}); }} catch (Exception e) {{ Log.Add(Log.Kind(e)); }}\n\
         Console.WriteLine(\"{label} \" + (Log.Sum + kept).ToString());\n"
    )
}
