//! Replaceable methods, under each sharing policy and mode of specialisation.

use std::sync::atomic::AtomicI32;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Barrier};
use std::thread;

use rgctx::emit::Operator::{Add, Divide, Less};
use rgctx::emit::{ClassSpec, MethodSpec};
use rgctx::{Error, Function, Method, Object, Policy, Result, Specialization, Stress, Type};

use super::rig::{Rig, build, builtin, in_every_mode, thrown};

/// Enough calls for a method to be optimised, and then specialised.
const HOT: i32 = 6000;

/// ``Source`1``, whose replaceable methods each return a number.
struct Source {
    class: Type,
    methods: Vec<Method>,
}

impl Source {
    fn declare(rig: &Rig) -> Result<Self> {
        let specs = [
            MethodSpec::new_static("Static"),
            MethodSpec::new_static("Generic").type_parameter("U"),
            MethodSpec::new_instance("Instance"),
            MethodSpec::new_virtual("Sides"),
            MethodSpec::new_virtual("GenericVirtual").type_parameter("U"),
        ];
        let class = ClassSpec::new("Source`1").type_parameter("T").implements(&rig.ty("IShape"));
        let class =
            specs.into_iter().fold(class, |class, spec| class.method(spec.returns(&rig.int).replaceable()));
        let class = rig.class(class.method(MethodSpec::new_constructor()), "Source`1")?;
        build(&class.method(".ctor")?, |code| code.ret())?;
        let source = Self { methods: Self::methods_of(&class, None)?, class };
        source.set_version(0)?;
        Ok(source)
    }

    fn methods_of(class: &Type, argument: Option<&Type>) -> Result<Vec<Method>> {
        let find = |name: &str| match argument.filter(|_| name.starts_with("Generic")) {
            Some(argument) => class.method(name)?.instantiate(&[argument]),
            None => class.method(name),
        };
        ["Static", "Generic", "Instance", "Sides", "GenericVirtual"].into_iter().map(find).collect()
    }

    /// Makes every method return `version`. One in three is a closure.
    fn set_version(&self, version: i32) -> Result<()> {
        self.methods.iter().try_for_each(|method| match (version % 3, method.is_static()?) {
            (2, true) => method.replace(move || version),
            (2, false) => method.replace(move |_: Object| version),
            _ => build(method, |code| {
                // With a lookup, the body has something to gain from being specialised.
                let own = code.type_parameter("T")?;
                code.constant(0)?.new_array(&own)?.array_length()?.constant(version)?.apply(Add)?.ret()
            })
            .map(drop),
        })
    }

    /// Every way to call the methods of one instantiation, with the object to pass.
    fn callers(&self, rig: &Rig, argument: &Type) -> Result<Vec<Caller>> {
        let class = self.class.instantiate(&[argument])?;
        let (object, mut callers) = (class.new_object(())?, Vec::new());
        for method in
            Self::methods_of(&class, Some(argument))?.into_iter().chain([rig.ty("IShape").method("Sides")?])
        {
            let target = (!method.is_static()?).then_some(&object);
            let ty = method.delegate_type()?;
            let delegate = method.to_delegate(&ty, target)?;
            callers.push(Caller::new(rig, &method, &object)?);
            callers.push(Caller::new(rig, &ty.method("Invoke")?, &delegate)?);
        }
        Ok(callers)
    }
}

/// A loop that calls a method some number of times, and returns the last result.
struct Caller {
    name: String,
    function: Function<(Object, i32), i32>,
    receiver: Object,
}

impl Caller {
    fn new(rig: &Rig, method: &Method, receiver: &Object) -> Result<Self> {
        let caller = rig.define(&[&receiver.get_type()?, &rig.int], &rig.int, |code| {
            let (turn, last, again) =
                (code.new_local(&rig.int)?, code.new_local(&rig.int)?, code.new_label());
            code.place(again)?;
            if !method.is_static()? {
                code.load_argument(0)?;
            }
            code.call(method)?.store_local(last)?;
            code.load_local(turn)?.constant(1)?.apply(Add)?.store_local(turn)?;
            code.load_local(turn)?.load_argument(1)?.apply(Less)?.branch_if(again)?.load_local(last)?.ret()
        })?;
        Ok(Self { name: method.to_string(), function: caller.typed()?, receiver: receiver.clone() })
    }

    fn call(&self, times: i32) -> Result<i32> {
        self.function.call((&self.receiver, times))
    }
}

#[test]
fn every_caller_of_every_instantiation_gets_the_new_body_at_its_next_call() {
    in_every_mode(|rig, policy, mode| {
        let source = Source::declare(rig)?;
        let mut callers = Vec::new();
        for argument in [&rig.string, &rig.object, &rig.int, &rig.type_of::<u32>()?] {
            callers.extend(source.callers(rig, argument)?);
        }
        for version in 0..4 {
            source.set_version(version)?;
            for caller in &callers {
                assert_eq!(caller.call(1)?, version, "{}", caller.name);
                assert_eq!(caller.call(if version < 2 { HOT } else { 2 })?, version, "{}", caller.name);
            }
        }
        let statistics = rig.statistics();
        assert_eq!(statistics.methods_recompiled > 0, mode != Specialization::Always);
        assert_eq!(
            statistics.methods_specialized > 0,
            mode != Specialization::Never && policy != Policy::Off
        );
        Ok(())
    });
}

#[test]
fn a_hot_loop_sees_a_replacement_in_the_same_turn() {
    const TURNS: i32 = 100_000;
    in_every_mode(|rig, _, mode| {
        let source = Arc::new(Source::declare(rig)?);
        let shape = source.class.instantiate(&[&rig.string])?.new_object(())?;
        let sides = rig.ty("IShape").method("Sides")?;
        let first = sides.to_delegate(&sides.delegate_type()?, Some(&shape))?;
        // The first call is continued in optimised code. The others start in it, and guess the receiver.
        for version in 1..4 {
            let source = source.clone();
            let change = rig.ty("System.Action").new_delegate(move || source.set_version(version))?;
            assert_eq!(rig.ty("Peer").call::<_, i32>("Watch", (&first, &shape, &change, TURNS))?, TURNS);
        }
        assert_eq!(rig.statistics().loops_continued > 0, mode != Specialization::Always);
        Ok(())
    });
}

#[test]
fn other_threads_never_run_a_body_that_was_replaced_before_their_call() {
    const LAST: i32 = 12;
    in_every_mode(|rig, _, _| {
        let source = Source::declare(rig)?;
        let (published, seen) = (AtomicI32::new(0), [const { AtomicI32::new(-1) }; 3]);
        let watch = |argument, seen: &AtomicI32| {
            let callers = source.callers(rig, argument)?;
            while seen.load(SeqCst) < LAST {
                let oldest = published.load(SeqCst);
                for caller in &callers {
                    let version = caller.call(20)?;
                    assert!((oldest..=published.load(SeqCst) + 1).contains(&version), "{}", caller.name);
                }
                seen.store(oldest, SeqCst);
            }
            Ok::<_, Error>(())
        };
        thread::scope(|scope| {
            let arguments = [&rig.string, &rig.object, &rig.int].into_iter().zip(&seen);
            let threads: Vec<_> =
                arguments.map(|(argument, seen)| scope.spawn(|| watch(argument, seen))).collect();
            for version in 1..=LAST {
                let is_behind = |(seen, thread): (&AtomicI32, &thread::ScopedJoinHandle<'_, _>)| {
                    seen.load(SeqCst) < version - 1 && !thread.is_finished()
                };
                while seen.iter().zip(&threads).any(is_behind) {
                    thread::yield_now();
                }
                let result = source.set_version(version);
                published.store(if result.is_ok() { version } else { LAST }, SeqCst);
                result?;
            }
            threads.into_iter().try_for_each(|thread| thread.join().unwrap())
        })
    });
}

#[test]
fn a_call_in_progress_finishes_in_the_old_body() -> Result<()> {
    let rig = Rig::new();
    let method = rig.declare_method(MethodSpec::new_static("Slow").returns(&rig.int).replaceable())?;
    let (function, barrier) = (method.typed::<(), i32>()?, Arc::new(Barrier::new(2)));
    assert_eq!(thrown(function.call(())), "System.MissingMethodException");
    let inside = barrier.clone();
    method.replace(move || [inside.wait(), inside.wait()].len() as i32)?;
    thread::scope(|scope| {
        let old = scope.spawn(|| function.call(()));
        barrier.wait();
        let new = method.replace(|| 3).and_then(|()| function.call(()));
        barrier.wait();
        assert_eq!((old.join().unwrap()?, new?), (2, 3));
        assert_eq!(Arc::strong_count(&barrier), 1, "the old closure is dropped");
        Ok(())
    })
}

#[test]
fn each_instantiation_passes_its_own_values_to_the_new_body() {
    in_every_mode(|rig, _, _| {
        let spec = MethodSpec::new_static("Pick").type_parameter("T").parameter("a", "T").parameter("b", "T");
        let pick = rig.declare_method(spec.returns("T").replaceable())?;
        type Large = (i64, String, f64, i32, i64);
        let large = |n: i32| (n.into(), n.to_string(), n.into(), n, n.into());
        let long = rig.type_of::<i64>()?;
        let fields =
            ["a", "b", "c", "d", "e"].into_iter().zip([&long, &rig.string, &rig.double, &rig.int, &long]);
        let tuple = fields.fold(ClassSpec::new_struct("Large"), |spec, (name, ty)| spec.field(name, ty));
        let tuple = rig.class(tuple, "Large")?;
        let strings = pick.instantiate(&[&rig.string])?.typed::<(String, String), String>()?;
        let doubles = pick.instantiate(&[&rig.double])?.typed::<(f64, f64), f64>()?;
        let tuples = pick.instantiate(&[&tuple])?.typed::<(Large, Large), Large>()?;
        let check = |n: i32| {
            assert_eq!(strings.call(("0", "1"))?, n.to_string());
            assert_eq!(doubles.call((0.0, 1.0))?, f64::from(n));
            assert_eq!(tuples.call((large(0), large(1)))?, large(n));
            Ok(())
        };
        build(&pick, |code| code.load_argument(0)?.ret())?;
        check(0)?;
        pick.replace(|_: Object, b: Object| b)?;
        check(1)?;
        pick.replace(|a: Object, _: Object| a.call::<_, Object>("GetType", ()))?;
        assert_eq!(thrown(strings.call(("0", "1"))), "System.InvalidOperationException");
        assert_eq!(thrown(doubles.call((0.0, 1.0))), "System.InvalidOperationException");
        build(&pick, |code| code.load_argument(0)?.ret())?;
        check(0)
    });
}

#[test]
fn a_method_of_a_struct_is_replaced_for_values_and_for_boxes() {
    in_every_mode(|rig, _, _| {
        let sides = MethodSpec::new_virtual("Sides").returns(&rig.int).replaceable();
        let spec = ClassSpec::new_struct("Polygon").implements(&rig.ty("IShape")).field("count", &rig.int);
        let polygon = rig.class(spec.method(sides), "Polygon")?;
        let (sides, boxed) = (polygon.method("Sides")?, polygon.new_object(())?);
        boxed.set("count", 5)?;
        let direct = rig.define(&[&rig.object], &rig.int, |code| {
            code.load_argument(0)?.convert(&polygon)?.call(&sides)?.ret()
        })?;
        let callers = [direct.typed::<(Object,), i32>()?, rig.ty("Peer").function("SidesOf")?];
        let results = || callers.iter().map(|caller| caller.call((&boxed,))).collect::<Result<Vec<_>>>();
        build(&sides, |code| code.load_argument(0)?.load_field(&polygon, "count")?.ret())?;
        assert_eq!(results()?, [5, 5]);
        sides.replace(|(count,): (i32,)| count + 1)?;
        assert_eq!(results()?, [6, 6]);
        Ok(())
    });
}

#[test]
fn a_constructor_can_be_replaced() -> Result<()> {
    let rig = Rig::new();
    let spec =
        ClassSpec::new("Tag").field("text", &rig.string).method(MethodSpec::new_constructor().replaceable());
    let tag = rig.class(spec, "Tag")?;
    let constructor = tag.method(".ctor")?;
    let make =
        rig.define(&[], &rig.string, |code| code.new_object(&constructor)?.load_field(&tag, "text")?.ret())?;
    let make = make.typed::<(), String>()?;
    build(&constructor, |code| code.load_argument(0)?.constant("old")?.store_field(&tag, "text")?.ret())?;
    assert_eq!(make.call(())?, "old");
    constructor.replace(|this: Object| this.set("text", "new"))?;
    assert_eq!(make.call(())?, "new");
    Ok(())
}

#[test]
fn replacement_holds_under_stress_and_while_instantiations_are_recorded() -> Result<()> {
    let stressed = [Stress::OneSlotTables, Stress::FewRegisters, Stress::CollectAlways, Stress::NoOptimize];
    for config in
        stressed.map(|mode| builtin().stress(mode)).into_iter().chain([builtin().record_instantiations(true)])
    {
        let rig = Rig::with(config);
        let source = Source::declare(&rig)?;
        let callers = source.callers(&rig, &rig.string)?;
        for version in 1..4 {
            source.set_version(version)?;
            callers.iter().try_for_each(|caller| caller.call(2).map(|result| assert_eq!(result, version)))?;
        }
    }
    Ok(())
}

#[test]
fn replaced_bodies_are_freed() {
    in_every_mode(|rig, _, _| {
        let source = Source::declare(rig)?;
        let class = source.class.instantiate(&[&rig.string])?;
        let (methods, object) = (Source::methods_of(&class, Some(&rig.object))?, class.new_object(())?);
        let mut sizes = Vec::new();
        for version in 0..240 {
            source.set_version(version)?;
            for method in &methods {
                let this = (!method.is_static()?).then_some(Some(&object));
                assert_eq!(method.invoke(this.as_slice())?.unwrap().to::<i32>()?, version);
            }
            if version % 60 == 0 {
                rig.collect()?;
                let statistics = rig.statistics();
                sizes.push((statistics.methods_compiled, statistics.instantiations));
            }
        }
        // A stale word on the stack may keep a body or two.
        assert!(sizes[3].0 <= sizes[1].0 + 5 && sizes[3].1 <= sizes[1].1 + 10, "{sizes:?}");
        Ok(())
    });
}

#[test]
fn replaced_bodies_are_freed_though_nothing_else_calls_for_a_collection() -> Result<()> {
    let rig = Rig::new();
    let class = ClassSpec::new("Often").method(MethodSpec::new_static("Get").returns(&rig.int).replaceable());
    let method = rig.class(class, "Often")?.method("Get")?;
    let get = method.typed::<(), i32>()?;
    for version in 0..3000 {
        build(&method, |code| code.constant(version)?.ret())?;
        assert_eq!(get.call(())?, version);
    }
    assert!(rig.statistics().methods_compiled < 1100, "{:?}", rig.statistics());
    Ok(())
}

#[test]
fn a_replaced_body_stays_while_it_runs_and_while_a_trace_names_it() -> Result<()> {
    let rig = Arc::new(Rig::new());
    let class = ClassSpec::new("Own")
        .method(MethodSpec::new_static("Run").parameter("divisor", &rig.int).returns(&rig.int).replaceable())
        .method(MethodSpec::new_static("Meanwhile").replaceable());
    let class = rig.class(class, "Own")?;
    let (run, meanwhile) = (class.method("Run")?, class.method("Meanwhile")?);
    let (weak, replaced) = (Arc::downgrade(&rig), run.clone());
    let churn = move || {
        for version in 0..20 {
            build(&replaced, |code| code.constant(version)?.ret())?;
            replaced.typed::<(i32,), i32>()?.call((0,))?;
            weak.upgrade().unwrap().collect()?;
        }
        Ok(())
    };
    meanwhile.replace(churn.clone())?;
    let divide =
        || build(&run, |code| code.call(&meanwhile)?.constant(84)?.load_argument(0)?.apply(Divide)?.ret());
    divide()?;
    assert_eq!(run.typed::<(i32,), i32>()?.call((2,))?, 42);

    divide()?;
    let Err(Error::Exception(exception)) = run.typed::<(i32,), i32>()?.call((0,)) else {
        panic!("no exception")
    };
    churn()?;
    assert!(exception.object().unwrap().call::<_, String>("get_StackTrace", ())?.contains("Own.Run"));
    Ok(())
}
