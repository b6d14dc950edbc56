//! Disassembly snapshots of the trampolines and of typical code. `INSTA_UPDATE=always` rewrites them.

use crate::abi::{Cell, Helpers, Outcome, ThreadState, object, vtable};
use crate::arch::tests::operations::lookup;
use crate::arch::{Options, Trampolines, compile, disassemble};
use crate::ir::testing::Source;
use crate::ir::{
    Address, Alias, BinaryOp, Callee, Cond, Failure, KeptContext, Level, LookupForm, Mem, Op, Ty, Value,
    optimize,
};

const ORIGIN: usize = 0x7000_0000;

unsafe extern "C" fn helper(_: *const ThreadState, _: *mut Cell) -> Outcome {
    Outcome::Return
}

/// Trampolines that believe they are at [`ORIGIN`], and their code.
fn trampolines() -> (Trampolines, Vec<u8>) {
    let helpers = Helpers {
        prepare: helper,
        fill_slot: helper,
        init_class: helper,
        resolve_dispatch: helper,
        is_subtype: helper,
        allocate: helper,
        poll: helper,
        trap: helper,
        fail_cast: helper,
        return_from_c: helper,
    };
    let mut pieces = Vec::new();
    let install = |code: &[u8]| {
        pieces.push(code.to_vec());
        Ok(ORIGIN + 0x10000 * (pieces.len() - 1))
    };
    (Trampolines::new(&helpers, install).unwrap(), pieces.swap_remove(0))
}

/// Lists code up to the `int3` that comes before a function's literals.
fn listing(code: &[u8]) -> String {
    let instructions = disassemble(code).take_while(|(_, text)| text != "int3");
    instructions.map(|(offset, text)| format!("{offset:4x}  {text}\n")).collect()
}

fn check(name: &str, text: String) {
    let mut settings = insta::Settings::new();
    settings.set_snapshot_path(if usize::BITS == 64 { "../amd64/snapshots" } else { "../i686/snapshots" });
    settings.set_prepend_module_to_snapshot(false);
    settings.set_omit_expression(true);
    settings.bind(|| insta::assert_snapshot!(name, text));
}

fn check_function(name: &str, params: &[Ty], body: impl FnOnce(&mut Source) -> Value) {
    let mut source = Source::new(params);
    let result = body(&mut source);
    let mut function = source.finish(&[result]);
    optimize(&mut function, Level::Full);
    check(name, listing(&compile(function, &trampolines().0, Options::default()).unwrap().code));
}

/// A slot of the context that the hidden argument gives.
fn slot(s: &mut Source, slot: u32) -> Value {
    s.function.kept_context = Some(KeptContext::Hidden);
    let context = s.hidden();
    lookup(s, context, slot, LookupForm::Checked)
}

#[test]
fn the_trampolines_are_as_listed() {
    let text = listing(&trampolines().1);
    let helper = text.lines().find_map(|line| line.split_once("ax, 0x")).unwrap().1;
    check("trampolines", text.replace(&format!("0x{helper}"), "helper"));
}

#[test]
fn a_shared_new_array_is_as_listed() {
    check_function("shared_new_array", &[], |s| {
        let (vtable, length) = (slot(s, 2), s.i32(3));
        s.value(
            Op::NewArray { vtable, length, base_size: object::ELEMENTS, element_size: Mem::Ref.size() },
            Ty::WORD,
        )
    });
}

#[test]
fn a_shared_cast_is_as_listed() {
    check_function("shared_cast", &[Ty::WORD], |s| {
        let (object, target) = (s.param(0), slot(s, 2));
        let vtable = s.load(Mem::WORD, Address::at(object, object::VTABLE), Alias::Immutable);
        let offset = s.load(Mem::U16, Address::at(target, vtable::CAST_OFFSET), Alias::Immutable);
        let offset = s.resize(offset, Ty::WORD, false);
        let (holds, no) = (s.value(Op::IsSubtype { vtable, target, offset }, Ty::I32), s.i32(0));
        s.check(Cond::Eq, holds, no, Failure::Cast { class: vtable, target });
        object
    });
}

#[test]
fn a_shared_static_field_is_as_listed() {
    check_function("shared_static_field", &[], |s| {
        let base = slot(s, 2);
        s.load(Mem::I32, Address::at(base, 8), Alias::Static)
    });
}

#[test]
fn an_interface_call_is_as_listed() {
    check_function("interface_call", &[Ty::WORD], |s| {
        let (object, selector) = (s.param(0), s.word(0x1230));
        let header = s.field(object, object::VTABLE);
        let vtable = s.load(Mem::WORD, header, Alias::Immutable);
        let entry = s.value(Op::Dispatch { vtable, selector }, Ty::WORD);
        s.call(Callee::Entry(entry), &[object], &[Ty::I32])[0]
    });
}

#[test]
fn a_loop_over_an_array_is_as_listed() {
    check_function("array_loop", &[Ty::WORD], |s| {
        let (array, sum, first) = (s.param(0), s.variable(Mem::I64), s.i32(0));
        let body = |s: &mut Source, counter| {
            let index = s.get(counter);
            let element = s.element(array, index);
            let element = s.load(Mem::I32, element, Alias::Element);
            let scaled = s.by(BinaryOp::Mul, element, 7);
            let wide = s.resize(scaled, Ty::I64, true);
            s.increase(sum, wide);
        };
        s.count((first, Cond::Lt, 1), |s| s.length(array), body);
        s.get(sum)
    });
}
