//! Writes a random program whose generic code is shared as only cold code is.
//!
//! `Table<K, V>` has numbers among its keys and values, and methods that touch only the numbers. So they take offsets
//! and strides from the context. `Caller<T>` calls the methods of structs that come in twins of one layout. Some
//! instantiations get hot, and some stay in a loop, while the others go on in the cold code.

use super::dice::Dice;
use super::types::{INT, Number, Place, Struct};

const METHODS: usize = 8;
const TABLES: usize = 10;
/// How often a step calls its method, and the argument. A method with a loop turns that often.
const LOADS: [(usize, usize); 5] = [(2, 3), (3, 17), (70, 2), (9_000, 1), (1, 25_000)];

const HELPERS: &str = "
enum Small : byte { One = 1, Two }
static class Any {
    public static long Hash(object value) {
        if (value is IShape) return ((IShape)value).Hash();
        long hash = 1;
        foreach (char c in value == null ? \"null\" : value.ToString()) hash = hash * 31 + c;
        return hash;
    }
}
";

/// Type arguments other than the structs, each with a value.
const PLAIN: [(&str, &str); 8] = [
    ("byte", "(byte)200"),
    ("int", "-5"),
    ("uint", "6u"),
    ("long", "1L << 50"),
    ("int?", "(int?)8"),
    ("Small", "Small.Two"),
    ("string", "\"text\""),
    ("Leaf", "Log.Make<Leaf>(3)"),
];

pub fn program(seed: u64) -> String {
    let (dice, mut structs) = (&Dice::new(seed), Vec::new());
    for _ in 0..3 {
        structs.push(Struct::new(dice, &structs));
    }
    structs.extend(structs.iter().map(Struct::twin).collect::<Vec<_>>());
    let mut arguments = PLAIN.map(|(ty, value)| (ty.to_owned(), value.to_owned())).to_vec();
    arguments.extend(structs.iter().map(|it| (it.name.clone(), format!("Log.Make<{}>(7)", it.name))));

    let mut steps = Vec::new();
    for _ in 0..TABLES {
        let ((key_type, key), (value_type, value)) = (dice.pick(&arguments), dice.pick(&arguments));
        steps.push(step(dice, &format!("new Table<{key_type}, {value_type}>().Put({key}, {value})")));
    }
    for name in structs.iter().map(|it| &*it.name).chain(["Leaf", "Wrap<Leaf>"]) {
        steps.push(step(dice, &format!("new Caller<{name}>()")));
    }
    let main: String = (0..steps.len()).map(|index| format!("Step{index}(); ")).collect();
    let declare = |(index, body)| format!("static void Step{index}() {{\n{body}}}\n");
    let steps: String = steps.into_iter().enumerate().map(declare).collect();
    let (prelude, structs): (_, String) =
        (include_str!("prelude.cs"), structs.iter().map(Struct::declaration).collect());
    let (table, caller) = (table(dice), caller(dice));
    format!(
        "{prelude}{HELPERS}{structs}{table}{caller}class Program {{\n{steps}static void Main() {{ {main}}}\n}}\n"
    )
}

/// Statements that call each method of an object, and print the outcome and all that the object then holds.
fn step(dice: &Dice, object: &str) -> String {
    let call = |index| {
        let (calls, argument) = dice.pick(if dice.one_in(6) { &LOADS } else { &LOADS[..3] });
        format!("for (int i = 0; i < {calls}; i++) Log.Add(it.M{index}({argument} + (i & 3)));\n")
    };
    let calls: String = (0..METHODS).map(call).collect();
    format!("var it = {object};\n{calls}GC.Collect();\nConsole.WriteLine(Log.Sum + \" \" + it.Hash());\n")
}

/// Declares `others` and a few numbers in a random order. Returns that, and the numbers.
fn fields(dice: &Dice, prefix: &str, others: &[&str]) -> (String, Vec<Place>) {
    let number = |index| Place { path: format!("{prefix}{index}"), ty: Number::any(dice) };
    let numbers: Vec<_> = (0..1 + dice.below(3)).map(number).collect();
    let mut all: Vec<_> = numbers.iter().map(|Place { path, ty }| format!("{ty} {path}")).collect();
    for other in others {
        all.insert(dice.below(all.len() + 1), (*other).into());
    }
    (all.iter().map(|field| format!("public {field}; ")).collect(), numbers)
}

/// The methods `M0`, `M1` and so on, whose statements add to `sum` and may use the argument `n`.
fn methods(dice: &Dice, statement: impl Fn() -> String) -> String {
    let method = |index| {
        let mut body: String = (0..1 + dice.below(4)).map(|_| statement() + "\n").collect();
        if dice.one_in(3) {
            body = format!("for (int turns = n; n > 0; n--) {{\n{body}sum += turns; }}\n");
        }
        if index > 0 && dice.one_in(2) {
            let callee = dice.below(index);
            let call = dice.pick(&["$(n & 3)", "new Func<int, long>($)(n & 3)"]);
            body += &format!("sum += {};\n", call.replace('$', &format!("M{callee}")));
        }
        format!("public long M{index}(int n) {{\nlong sum = n;\n{body}return sum;\n}}\n")
    };
    (0..METHODS).map(method).collect()
}

fn table(dice: &Dice) -> String {
    let (of_entry, in_entry) = fields(dice, "e", &["K key", "V value", "Node link"]);
    let (of_base, in_base) = fields(dice, "b", &["K first", "Entry<V, K> inline"]);
    let (of_table, own) =
        fields(dice, "t", &["V last", "Node link", "Entry<K, V>[] entries = new Entry<K, V>[4]"]);
    let within = |holder: &str| -> Vec<_> {
        in_entry.iter().map(|field| Place { path: format!("{holder}.{}", field.path), ..*field }).collect()
    };
    let direct = [in_base, own, within("inline")].concat();
    let (any, all) = (within("entries[n & 3]"), within("entries[i]"));
    let statement = || {
        let Place { path, ty } = dice.pick(if dice.one_in(2) { &direct } else { &any });
        let link = dice.pick(&["link", "inline.link", "entries[n & 3].link"]);
        let (a, b) = (dice.pick(&["K", "V", "Entry<K, V>"]), dice.pick(&["K", "V", "int", "Entry<V, K>"]));
        match dice.below(12) {
            0..=2 => format!("{path} += {};", INT.convert(&format!("n * {}", INT.literal(dice)), ty)),
            3 | 4 => format!("sum = sum * 31 + {};", ty.hash(&path)),
            5 => format!("if (n < 5) {link} = new Node {{ Count = n }};"),
            6 => format!("if ({link} != null) sum += {link}.Count;"),
            7 => {
                "if (n == 3) { var more = new Entry<K, V>[5]; Array.Copy(entries, more, 4); entries = more; }"
                    .into()
            }
            8 => format!(
                "if (n < 5) {{ object made = new {a}[n]; sum += made is {b}[] ? ((Array)made).Length : 9; }}"
            ),
            9 => format!("sum += typeof({a}) == typeof({b}) ? 2 : typeof({a}).IsValueType ? 3 : 5;"),
            10 => format!("sum += ++Tally<{a}>.Count;"),
            _ => "if (n == 2) { var other = new Table<V, K>(); other.b0++; sum += other.Hash(); }".into(),
        }
    };
    let hash = |places: &[Place]| -> String {
        places.iter().map(|Place { path, ty }| format!("hash = hash * 31 + {};\n", ty.hash(path))).collect()
    };
    let (methods, of_direct, of_each) = (methods(dice, statement), hash(&direct), hash(&all));
    format!(
        "struct Entry<K, V> {{ {of_entry}}}\nclass Base<K, V> {{ {of_base}}}\n\
         class Table<K, V> : Base<K, V> {{\n{of_table}\n{methods}\
         public Table<K, V> Put(K key, V value) {{\n\
         first = inline.value = key; last = inline.key = value;\n\
         for (int i = 0; i < 4; i++) {{ entries[i].key = key; entries[i].value = value; }}\nreturn this;\n}}\n\
         public long Hash() {{\n\
         long hash = Any.Hash(first) + Any.Hash(last) + Any.Hash(inline.key) + Any.Hash(inline.value) + Any.Hash(link);\n\
         {of_direct}for (int i = 0; i < 4; i++) {{\n\
         hash += Any.Hash(entries[i].key) + Any.Hash(entries[i].value) + Any.Hash(entries[i].link);\n{of_each}}}\n\
         return hash;\n}}\n}}\n"
    )
}

fn caller(dice: &Dice) -> String {
    let statement = || {
        let place = dice.pick(&["item", "items[n & 1]", "kept"]);
        match dice.below(8) {
            0..=2 => format!("{place}.Stir(n);"),
            3 | 4 => format!("sum = sum * 31 + {place}.Hash();"),
            5 => format!("{{ T copy = {place}; copy.Stir(n); sum += copy.Hash(); item = copy; }}"),
            6 => {
                format!("if (n < 3) sum += Any.Hash({place}.ToString()) + Any.Hash({place}.GetType().Name);")
            }
            _ => format!("if (n < 3) sum += {place}.Equals(item) ? 2 : 1;"),
        }
    };
    format!(
        "class Caller<T> where T : IShape, new() {{\n\
         static T kept = Log.Make<T>(1);\nT item = Log.Make<T>(2);\nT[] items = {{ Log.Make<T>(3), Log.Make<T>(4) }};\n\
         {}public long Hash() {{ return kept.Hash() + item.Hash() * 3 + items[0].Hash() * 5 + items[1].Hash(); }}\n}}\n",
        methods(dice, statement)
    )
}
