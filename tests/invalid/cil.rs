//! Invalid CIL throws `InvalidProgramException` when its method is called.

use rgctx::Runtime;

use super::{assert_outcomes, builtin};
use crate::support::scratch::Scratch;

const TYPES: &str = "
    .class Cat {
        .field public string Name
        .method public specialname instance void .ctor() { ret }
        .method public virtual instance void Purr() { ret }
        .method public static void Take(class Cat) { ret }
        .method public static void Swap(string&) { ret }
        .method public static !!T As<T>(object) { ldarg.0 ret }
    }
    .class Box`1<T> { .method public specialname instance void .ctor() { ret } }
    .class sealed Point extends [mscorlib]System.ValueType { .field public int64 X .field public int64 Y }
    .class sealed Label extends [mscorlib]System.ValueType { .field public int64 X .field public string Y }";

fn assert_invalid(cases: &[(&str, &str)]) {
    let cases: Vec<_> = cases.iter().map(|&(code, cause)| (code, "InvalidProgram", cause)).collect();
    assert_outcomes(TYPES, &cases);
}

#[test]
fn control_stays_in_the_method_and_the_stack_in_balance() {
    assert_invalid(&[
        ("ldc.i4.0 add pop ret", "IL_0001: add: the stack is empty"),
        ("ldc.i4.0 ret", "left on the stack"),
        ("nop", "past the end"),
        ("L: ldc.i4.0 br L", "different depths"),
        (".locals (bool) ldloc.0 brfalse L ldc.i4.0 L: ret", "different depths"),
        (".emitbyte 0x2b .emitbyte 0x40 ret", "no instruction starts"),
        (".emitbyte 0x2b .emitbyte 0x01 ldc.i4 7 ret", "no instruction starts"),
        (".emitbyte 0x2b .emitbyte 0x80 ret", "Invalid IL"),
        (".emitbyte 0xa6 ret", "Invalid IL"),
        ("ret .emitbyte 0x20", "Invalid IL"),
        ("ldloc.3 pop ret", "no local 3"),
        ("ldarg.0 pop ret", "no argument 0"),
        ("ldc.i4.0 ldc.i4.8 localloc pop pop ret", "more than the size"),
        ("ldnull tail. call void Cat::Take(class Cat) nop ret", "no ret follows"),
    ]);
}

#[test]
fn a_token_names_what_its_instruction_needs() {
    let code = |opcode: u8, token: u32| {
        let bytes = [opcode].into_iter().chain(token.to_le_bytes());
        bytes.map(|byte| format!(".emitbyte {byte} ")).collect::<String>() + "pop ret"
    };
    let (call, ldstr, newobj, ldsfld) = (0x28, 0x72, 0x73, 0x7e);
    assert_invalid(&[
        (&code(call, 0x0600_4000), "does not name"),
        (&code(call, 0x0200_0002), "names no method"),
        (&code(newobj, 0x7700_0001), "does not name"),
        (&code(ldsfld, 0x0600_0001), "does not name a field"),
        (&code(ldstr, 0x7000_4000), "does not name a string"),
        ("ldc.i4.1 newarr Box`1 pop ret", "no type arguments"),
        ("ldsfld string Cat::Name pop ret", "not static"),
    ]);
}

#[test]
fn regions_are_entered_and_left_in_order() {
    assert_invalid(&[
        (".try { ret } finally { endfinally }", "inside a protected region"),
        (".try { br L } finally { endfinally } L: ret", "crosses the edge"),
        ("br L .try { nop L: leave E } finally { endfinally } E: ret", "crosses the edge"),
        (".try { leave E } finally { leave E } E: ret", "crosses the edge"),
        ("ldc.i4.0 .try { leave E } finally { endfinally } E: ret", "not empty"),
        ("A: nop B: leave E C: endfinally E: ret .try A to C finally handler B to E", "badly nested"),
        ("endfinally", "outside any handler"),
        ("rethrow", "outside any catch"),
        ("ldc.i4.0 endfilter", "outside any filter"),
    ]);
}

#[test]
fn values_are_used_as_what_they_are() {
    assert_invalid(&[
        ("ldc.i4.1 call void Cat::Take(class Cat) ret", "an int32 where an object"),
        ("ldc.i4.1 ldc.r8 1.0 add pop ret", "cannot be combined"),
        ("ldc.i4.1 ldind.i4 pop ret", "an int32 where a pointer"),
        ("jmp void Cat::Take(class Cat)", "another signature"),
    ]);
}

#[test]
fn an_instruction_that_would_misuse_memory_throws_if_it_is_reached() {
    let cases = [
        (".locals (valuetype Point, valuetype Label)", "ldloc.0 stloc.1", "a Point where a Label"),
        (".locals (int32)", "ldloca 0 ldfld int64 Point::Y pop", "a System.Int32& where a Point"),
        (".locals (int32)", "ldloca 0 initobj Point", "where a Point&"),
        (".locals (int64)", "ldloca 0 ldind.ref pop", "a pointer to references"),
        (".locals (string)", "ldloca 0 ldc.i4.1 stind.i", "a pointer to System.IntPtr"),
        (".locals (class Cat)", "ldloca 0 ldstr \"a\" stind.ref", "a System.String where a Cat"),
        (".locals (int64)", "ldloca 0 call void Cat::Swap(string&)", "where a System.String&"),
        (".locals (class Cat)", "ldloca 0 call void Cat::Swap(string&)", "where a System.String&"),
        ("", "ldc.i4.1 newarr int8 ldlen ldind.i4 pop", "a length"),
        (".locals (object)", "ldc.i4.1 newarr int8 ldlen stloc.0", "a length"),
        (
            "",
            "ldnull ldftn void Cat::Take(class Cat)
             newobj instance void class [mscorlib]System.Action`1<int32>::.ctor(object, native int) pop",
            "a method for a System.Action",
        ),
    ];
    for (branch, exception) in [("brfalse", "InvalidProgram"), ("brtrue", "")] {
        let code = cases
            .map(|(locals, code, cause)| (format!("{locals} ldstr \"a\" {branch} L {code} L: ret"), cause));
        assert_outcomes(TYPES, &code.each_ref().map(|(code, cause)| (code.as_str(), exception, *cause)));
    }
}

#[test]
fn an_object_of_an_unrelated_class_is_cast_where_it_is_used() {
    let cases = [
        "ldstr \"a\" call void Cat::Take(class Cat) ret",
        "ldstr \"a\" ldfld string Cat::Name pop ret",
        "ldstr \"a\" callvirt instance void Cat::Purr() ret",
        ".locals (class Cat) ldloc.0 dup brtrue L pop ldstr \"a\" L: stloc.0 ldloc.0 ldfld string Cat::Name pop ret",
        ".locals (class Cat) ldstr \"a\" stloc.0 ldloca 0 pop ret",
        "ldc.i4.1 newarr int64 ldc.i4.0 ldelem.ref pop ret",
        "ldc.i4.1 newarr int8 ldc.i4.0 ldc.i8 1 stelem.i8 ret",
        "ldc.i4.1 ldc.i4.1 newobj instance void int8[0...]::.ctor(int32, int32) ldc.i4.0 ldelem.i1 pop ret",
        "newobj instance void Cat::.ctor() ldlen pop ret",
        "newobj instance void Cat::.ctor() ldc.i4.0 call instance char string::get_Chars(int32) pop ret",
        "ldstr \"a\" ldftn instance void Cat::Purr()
         newobj instance void [mscorlib]System.Action::.ctor(object, native int) pop ret",
    ];
    assert_outcomes(TYPES, &cases.map(|code| (code, "InvalidCast", "")));
}

#[test]
fn an_object_that_is_indexed_is_tested_when_it_runs() {
    let cases = [
        ("string", "ldelem.ref", ""),
        ("char", "ldelem.u2", ""),
        ("bool", "ldelem.i1", ""),
        ("valuetype Point", "ldelem valuetype Point", ""),
        ("uint8", "ldelem.ref", "InvalidCast"),
        ("uint8", "ldelem.i8", "InvalidCast"),
        ("string", "ldelem.i", "InvalidCast"),
        ("native int", "ldelem.ref", "InvalidCast"),
        ("int32", "ldelema valuetype Point", "InvalidCast"),
    ];
    let code = cases.map(|(element, access, exception)| {
        let array = format!("ldc.i4.1 newarr {element}");
        (format!(".locals (object) {array} stloc.0 ldloc.0 ldc.i4.0 {access} pop ret"), exception)
    });
    assert_outcomes(TYPES, &code.each_ref().map(|(code, exception)| (code.as_str(), *exception, "")));
}

#[test]
fn a_downcast_without_castclass_is_tested_when_it_runs() {
    let (cat, text) = ("newobj instance void Cat::.ctor()", "ldstr \"a\"");
    for (object, exception) in [(cat, ""), (text, "InvalidCast")] {
        let uses = [
            "call void Cat::Take(class Cat)",
            "ldfld string Cat::Name pop",
            "callvirt instance void Cat::Purr()",
            "stloc.1 ldloc.1 ldfld string Cat::Name pop",
            "call !!0 Cat::As<class Cat>(object) pop",
        ];
        let code =
            uses.map(|used| format!(".locals (object, class Cat) {object} stloc.0 ldloc.0 {used} ret"));
        assert_outcomes(TYPES, &code.each_ref().map(|code| (code.as_str(), exception, "")));
    }
}

#[test]
fn the_host_can_list_invalid_methods_without_running_any() -> rgctx::Result<()> {
    let (scratch, runtime) = (Scratch::new(), Runtime::new(builtin())?);
    let source = ".class C { .method static void Good() { ret } .method static void Bad<T>() { pop ret } }";
    let errors = runtime.load(scratch.cil_library("code.dll", source))?.check_code()?;
    assert!(
        matches!(&errors[..], [error] if error.to_string().starts_with("Invalid IL in C.Bad")),
        "{errors:?}"
    );
    Ok(())
}
