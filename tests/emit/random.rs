//! Whatever the builder accepts, the compiler accepts too.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
use rgctx::emit::{Builder, Label, Local, MethodSpec, Operator};
use rgctx::{Error, Method, Policy, Result, Stress, Type};

use super::rig::{Rig, builtin};

/// An instruction, and a number that chooses its operand.
type Choice = (usize, usize);

const CASES: u32 = 2000;
const LABELS: usize = 4;

struct Body<'a> {
    code: Builder,
    types: Vec<Type>,
    methods: &'a [Method],
    labels: [Label; LABELS],
    locals: Vec<Local>,
}

fn pick<T>(list: &[T], number: usize) -> &T {
    &list[number % list.len()]
}

type Instruction = for<'a> fn(&'a mut Body<'_>, usize) -> Result<&'a mut Builder>;

const THROW: usize = 0;
const PLACE: usize = 1;
const FINALLY: usize = 2;
const END_TRY: usize = 3;

const INSTRUCTIONS: &[Instruction] = &[
    |it, _| it.code.null()?.throw(),
    |it, n| it.code.place(*pick(&it.labels, n)),
    |it, _| it.code.begin_finally(),
    |it, _| it.code.end_try(),
    |it, _| it.code.begin_try(),
    |it, n| it.code.begin_catch(pick(&it.types, n)),
    |it, _| it.code.rethrow(),
    |it, n| it.code.branch(*pick(&it.labels, n)),
    |it, n| it.code.branch_if(*pick(&it.labels, n)),
    |it, n| it.code.load_argument(0)?.branch_unless(*pick(&it.labels, n)),
    |it, _| it.code.ret(),
    |it, _| it.code.null(),
    |it, _| it.code.constant(1),
    |it, _| it.code.pop(),
    |it, _| it.code.pop(),
    |it, _| it.code.pop(),
    |it, _| it.code.duplicate(),
    |it, n| it.code.default_value(pick(&it.types, n)),
    |it, n| it.code.convert(pick(&it.types, n)),
    |it, n| it.code.is_instance(pick(&it.types, n)),
    |it, n| it.code.apply(*pick(&[Operator::Add, Operator::Not, Operator::Equal, Operator::Less], n)),
    |it, n| it.code.load_argument(n % 3),
    |it, n| it.code.store_argument(n % 3),
    |it, n| it.code.argument_address(n % 3),
    |it, _| it.code.load_indirect(),
    |it, _| it.code.store_indirect(),
    |it, _| it.code.begin_scope(),
    |it, _| it.code.end_scope(),
    |it, _| it.code.store_new_local().map(|local| it.locals.push(local)).map(|()| &mut it.code),
    |it, n| it.code.load_local(*pick(&it.locals, n)),
    |it, n| it.code.store_local(*pick(&it.locals, n)),
    |it, n| it.code.local_address(*pick(&it.locals, n)),
    |it, n| it.code.new_array(pick(&it.types, n)),
    |it, _| it.code.constant(0)?.load_element(),
    |it, _| it.code.load_field(&it.types[0], "Count"),
    |it, n| it.code.call(pick(it.methods, n)),
    |it, n| it.code.call(pick(it.methods, n)),
    |it, n| it.code.call_base(pick(it.methods, n)),
    |it, n| it.code.tail_call(pick(it.methods, n)),
];

/// A body that returns at once if its first argument is false, and otherwise goes on with `choices`.
fn replay<'a>(
    method: &Method,
    types: &[Type],
    methods: &'a [Method],
    choices: &[Choice],
) -> Result<Body<'a>> {
    let mut code = Builder::new(method)?;
    let (rest, labels) = (code.new_label(), [(); LABELS].map(|()| code.new_label()));
    code.load_argument(0)?.branch_if(rest)?.null()?.ret()?.place(rest)?;
    let types = types.iter().cloned().chain([code.type_parameter("T")?]).collect::<Vec<_>>();
    let locals = vec![code.new_local(&types[0])?];
    let mut body = Body { code, types, methods, labels, locals };
    choices.iter().try_for_each(|&(which, number)| INSTRUCTIONS[which](&mut body, number).map(drop))?;
    Ok(body)
}

/// Builds a body from the choices that the builder accepts, and says whether it could be finished.
fn compile(rig: &Rig, choices: Vec<Choice>) -> Result<bool> {
    let (counter, shape) = (rig.ty("Counter"), rig.ty("IShape"));
    let methods = [
        counter.method("Add")?,
        shape.method("Sides")?,
        rig.object.method("ToString")?,
        rig.object.method("GetType")?,
        rig.object.overload("Equals", &[&rig.object])?,
        rig.string.overload("Concat", &[&rig.string, &rig.string])?,
    ];
    let others =
        ["System.Exception", "System.Byte", "System.Single", "System.Int64"].map(|name| rig.ty(name));
    let types = [&counter, &shape, &rig.int, &rig.string, &rig.object].into_iter().cloned().chain(others);
    let types: Vec<_> = types.chain([rig.type_of::<Option<i32>>()?]).collect();
    let spec = MethodSpec::new_static("Random").type_parameter("T").returns(&rig.object);
    let method =
        rig.declare_method(spec.parameter("a", &rig.bool).parameter("b", &counter).parameter("c", "T"))?;

    let places = (0..LABELS).flat_map(|label| [(PLACE, label), (THROW, 0)]);
    let ending = [(THROW, 0), (FINALLY, 0), (END_TRY, 0), (THROW, 0)].into_iter().chain(places);
    let (mut accepted, mut body) = (Vec::new(), replay(&method, &types, &methods, &[])?);
    for (which, number) in choices.into_iter().chain(ending.cycle().take(4 * (4 + 2 * LABELS))) {
        match INSTRUCTIONS[which](&mut body, number).map(drop) {
            Ok(()) => accepted.push((which, number)),
            Err(Error::Invalid(_)) => body = replay(&method, &types, &methods, &accepted)?,
            Err(other) => return Err(other),
        }
    }
    if body.code.finish().is_err() {
        return Ok(false);
    }
    let (skip, value) = (rig.to_object(false)?, counter.new_object(())?);
    for argument in [&rig.object, &counter] {
        let result = method.instantiate(&[argument])?.invoke(&[Some(&skip), Some(&value), Some(&value)]);
        assert!(matches!(result, Ok(None)), "{result:?} for {argument} from {accepted:?}");
    }
    Ok(true)
}

#[test]
fn a_body_that_can_be_finished_compiles() {
    let rigs = [builtin(), builtin().sharing(Policy::Layout).stress(Stress::OptimizeAtOnce)].map(Rig::with);
    let finished = std::cell::Cell::new(0);
    let config = Config { cases: CASES, failure_persistence: None, ..Config::default() };
    let mut runner = TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    let choices = prop::collection::vec((0..INSTRUCTIONS.len(), 0..1000usize), 0..120);
    let result = runner.run(&(0..rigs.len(), choices), |(rig, choices)| {
        finished.set(finished.get() + u32::from(compile(&rigs[rig], choices).unwrap()));
        Ok(())
    });
    result.unwrap();
    assert!(finished.get() > CASES / 2, "only {finished:?} bodies were finished");
}
