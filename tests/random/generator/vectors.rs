//! Writes a random program of `Vector128<T>` and of operations on bits, for .NET's library.
//!
//! A method has more vectors than there are registers, and keeps them across branches, loops, calls and handlers. The
//! bits of a NaN are not specified, so an operation that would show them gets its operand through `Known`.

use super::dice::Dice;

const METHODS: usize = 12;
const VARIABLES: usize = 20;
const STATEMENTS: usize = 14;

#[derive(Clone, Copy, PartialEq)]
struct Element {
    name: &'static str,
    size: usize,
}

const fn element(name: &'static str, size: usize) -> Element {
    Element { name, size }
}

const BYTE: Element = element("byte", 1);
const ELEMENTS: [Element; 10] = [
    BYTE,
    element("sbyte", 1),
    element("short", 2),
    element("ushort", 2),
    element("int", 4),
    element("uint", 4),
    element("long", 8),
    element("ulong", 8),
    element("float", 4),
    element("double", 8),
];

impl Element {
    fn is_float(self) -> bool {
        matches!(self.name, "float" | "double")
    }

    fn count(self) -> usize {
        16 / self.size
    }
}

// [`Writer::fill`] says what each `$` stands for.
const OF_ALL: &[&str] = &[
    "($v + $v)",
    "($v - $v)",
    "($v * $v)",
    "($v * $s)",
    "(-$v)",
    "($k & $k)",
    "($k | $k)",
    "($k ^ $k)",
    "(~$k)",
    "($k << $n)",
    "($k >> $n)",
    "($k >>> $n)",
    "V.AndNot($k, $k)",
    "V.ConditionalSelect($k, $k, $k)",
    "V.Min($k, $k)",
    "V.Max($k, $k)",
    "V.Abs($v)",
    "V.$c($v, $v)",
    "V.Create($s)",
    "V.CreateScalar($s)",
    "V.Create($v.GetUpper(), $v.GetLower())",
    "$v.WithElement($i, $s)",
    "V.LoadUnsafe(ref Memory[$n & 31]).As<byte, $t>()",
    "Pass($v)",
    "($b ? $v : $v)",
    "$a",
    "$a",
];
const OF_INTEGERS: &[&str] = &["V.AddSaturate($v, $v)", "V.SubtractSaturate($v, $v)", "V.Shuffle($v, $l)"];
const OF_FLOATS: &[&str] =
    &["($v / $v)", "V.Sqrt($v)", "V.Floor($v)", "V.Ceiling($v)", "V.Round($v)", "V.Truncate($v)"];

/// The type of the result, that of the operands, and the operation.
const CONVERSIONS: &[(&str, &str, &str)] = &[
    ("byte", "byte", "V.Shuffle($v, $v >>> 3)"),
    ("byte", "ushort", "V.Narrow($v, $v)"),
    ("sbyte", "short", "V.Narrow($v, $v)"),
    ("short", "int", "V.Narrow($v, $v)"),
    ("uint", "ulong", "V.Narrow($v, $v)"),
    ("short", "sbyte", "V.WidenLower($v)"),
    ("ushort", "byte", "V.WidenUpper($v)"),
    ("int", "short", "V.WidenUpper($v)"),
    ("uint", "ushort", "V.WidenLower($v)"),
    ("long", "int", "V.WidenLower($v)"),
    ("ulong", "uint", "V.WidenUpper($v)"),
    ("int", "float", "V.ConvertToInt32($v)"),
    ("float", "int", "V.ConvertToSingle($v)"),
    ("float", "float", "$v.AsVector3().AsVector128()"),
    ("double", "float", "V.WidenUpper($v)"),
];

const SCALARS: &[&str] = &["$v.ToScalar()", "$v.GetElement($i)", "V.Sum($v)", "unchecked(($t)($n & 127))"];
const CONDITIONS: &[&str] = &["($v == $v)", "($v != $v)", "V.$cAll($v, $v)", "V.$cAny($v, $v)", "($n < $n)"];
const COMPARISONS: &[&str] = &["Equals", "LessThan", "LessThanOrEqual", "GreaterThan", "GreaterThanOrEqual"];
const NUMBERS: &[&str] = &[
    "(int)$k.ExtractMostSignificantBits()",
    "$k.AsInt32().GetElement(3)",
    "int.PopCount($n)",
    "int.LeadingZeroCount($n)",
    "BitOperations.TrailingZeroCount($k.AsUInt64().ToScalar())",
    "BitOperations.Log2((uint)$n)",
    "BinaryPrimitives.ReverseEndianness($n)",
    "(int)Math.BigMul((ulong)(long)$n, $k.AsUInt64().ToScalar(), out _)",
    "Math.Max($n, $n)",
    "($b ? $n : $n)",
];
const STEPS: &[&str] = &[
    "$x = $v;",
    "$x = $v;",
    "$x += $v;",
    "n = n * 31 + $n;",
    "if ($b) $x = $v; else $x = $v;",
    "for (int turn = 0; turn < (n & 3); turn++) { $x = $v; $x -= $v; }",
    "$k.AsByte().StoreUnsafe(ref Memory[$n & 31]);",
    "try { $x = $v; Fail(n); $x = $v; } catch (ArithmeticException) { $x += $v; }",
];

const PRELUDE: &str = "
using System.Buffers.Binary;
using System.Numerics;
using System.Runtime.CompilerServices;
using System.Runtime.Intrinsics;
using V = System.Runtime.Intrinsics.Vector128;
static class Program {
static readonly byte[] Memory = new byte[48];
static Vector128<T> Known<T>(Vector128<T> v) => V.ConditionalSelect(V.Equals(v, v), v, Vector128<T>.One);
[MethodImpl(MethodImplOptions.NoInlining)] static Vector128<T> Pass<T>(Vector128<T> v) => v;
[MethodImpl(MethodImplOptions.NoInlining)] static void Fail(int n) { if ((n & 63) == 5) throw new ArithmeticException(); }
[MethodImpl(MethodImplOptions.NoInlining)] static int Same(int n) => n;
static long Hash(long hash, Vector128<byte> v) => (hash * 31 + v.AsInt64()[0]) * 31 + v.AsInt64()[1] + (hash >>> 29);
static void Run(Func<byte[], int, long> method) {
    var (random, bytes, sum) = (new Random(1), new byte[64], 0L);
    for (int round = 0; round < 300; round++) {
        random.NextBytes(bytes);
        for (int i = 0; i < bytes.Length; i++) if (round % 3 == 0) bytes[i] &= 0xc1;
        sum = sum * 31 + method(bytes, random.Next());
    }
    Console.WriteLine(sum);
}
";

pub fn program(seed: u64) -> String {
    let dice = &Dice::new(seed);
    let methods: String = (0..METHODS).map(|index| method(dice, index)).collect();
    let main: String = (0..METHODS).map(|index| format!("Run(M{index}); ")).collect();
    format!("{PRELUDE}{methods}static void Main() {{ {main}}}\n}}\n")
}

fn method(dice: &Dice, index: usize) -> String {
    let variables: Vec<_> =
        ELEMENTS.into_iter().chain(std::iter::repeat_with(|| dice.pick(&ELEMENTS))).take(VARIABLES).collect();
    let writer = Writer { dice, variables: &variables };
    let mut text = format!("static long M{index}(byte[] bytes, int n) {{\n");
    for (number, element) in variables.iter().enumerate() {
        text += &format!("var v{number} = V.Create(bytes, {}).As<byte, {}>();\n", 2 * number, element.name);
    }
    for _ in 0..STATEMENTS {
        text += &(writer.fill(dice.pick(STEPS), dice.pick(&variables), 3) + "\n");
    }
    text += "long hash = n;\n";
    for (number, &element) in variables.iter().enumerate() {
        text += &format!("hash = Hash(hash, {}.AsByte());\n", known(element, format!("v{number}")));
    }
    text + "return hash;\n}\n"
}

fn known(element: Element, vector: String) -> String {
    if element.is_float() { format!("Known({vector})") } else { vector }
}

struct Writer<'a> {
    dice: &'a Dice,
    variables: &'a [Element],
}

impl Writer<'_> {
    /// Replaces each `$` and its letter, with expressions of at most `depth` operations.
    fn fill(&self, template: &str, element: Element, depth: usize) -> String {
        let (dice, mut parts) = (self.dice, template.split('$'));
        let mut text = parts.next().unwrap_or_default().to_owned();
        let deeper = |choices, element| self.fill(dice.pick(choices), element, depth.saturating_sub(1));
        for part in parts {
            let (letter, rest) = part.split_at(1);
            text += &match letter {
                "t" => element.name.to_owned(),
                "x" => self.variable(element),
                "v" => self.vector(element, depth),
                "k" => known(element, self.vector(element, depth)),
                "l" => self.constant(element, || dice.below(element.count() + 2) as u64),
                "a" => self.converted(element, depth),
                "c" => dice.pick(COMPARISONS).to_owned(),
                "i" => dice.below(element.count()).to_string(),
                "s" if depth == 0 => format!("({}){}", element.name, dice.below(100)),
                "s" => deeper(SCALARS, element),
                "b" if depth == 0 => format!("((n & {}) == 0)", 1 << dice.below(8)),
                "b" => deeper(CONDITIONS, dice.pick(&ELEMENTS)),
                "n" if depth == 0 || dice.one_in(2) => {
                    dice.pick(&["n", "(n >> 7)", "Same(n)", "1", "7", "33"]).to_owned()
                }
                "n" => deeper(NUMBERS, dice.pick(&ELEMENTS)),
                _ => panic!("${letter} stands for nothing"),
            };
            text += rest;
        }
        text
    }

    fn vector(&self, element: Element, depth: usize) -> String {
        let dice = self.dice;
        if dice.one_in(12) {
            let any = dice.bits();
            return self.constant(element, || dice.pick(&[0, 1, 100, u64::MAX, any]));
        }
        if depth == 0 || dice.one_in(5) {
            return self.variable(element);
        }
        let particular = if element.is_float() { OF_FLOATS } else { OF_INTEGERS };
        self.fill(dice.pick(if dice.one_in(5) { particular } else { OF_ALL }), element, depth - 1)
    }

    /// A vector that is made from those of another type.
    fn converted(&self, element: Element, depth: usize) -> String {
        let ways: Vec<_> = CONVERSIONS.iter().filter(|(result, ..)| *result == element.name).collect();
        if self.dice.one_in(2) {
            let from = self.dice.pick(&ELEMENTS);
            return self.fill(&format!("$k.As<$t, {}>()", element.name), from, depth);
        }
        let &(_, from, template) = self.dice.pick(&ways);
        self.fill(template, ELEMENTS.into_iter().find(|it| it.name == from).unwrap_or(BYTE), depth)
    }

    fn variable(&self, element: Element) -> String {
        let numbers: Vec<_> = (0..VARIABLES).filter(|&number| self.variables[number] == element).collect();
        format!("v{}", self.dice.pick(&numbers))
    }

    fn constant(&self, element: Element, lane: impl Fn() -> u64) -> String {
        let lane = |_| format!("unchecked(({})({}L))", element.name, lane() as i64);
        format!("V.Create({})", (0..element.count()).map(lane).collect::<Vec<_>>().join(", "))
    }
}
