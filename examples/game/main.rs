//! A game without a window, whose behaviour is in C#: `cargo run --example game`. It needs Mono's class library.
//!
//! The engine finds the components in scripts.cs by their attribute, and lends them its entities at each frame. One of
//! them throws and one never ends, and the game goes on without those until the scripts are reloaded. That happens
//! when they are rebuilt, and once in any case, with a build that mends the first.

#![forbid(unsafe_code)]

use std::sync::Arc;
use std::sync::atomic::AtomicI32;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use rgctx::{Assembly, Blittable, Config, Error, Object, Result, Runtime, Scheduler};

const SCRIPTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/game/scripts.dll");
const MENDED: &[u8] = include_bytes!("mended/scripts.dll");
const MENDING_FRAME: i32 = 150;
const ENTITIES: usize = 10_000;
const FRAMES: i32 = 300;
const FRAME_TIME: Duration = Duration::from_micros(16_667);
/// How long one call of a script may take. Its first also compiles it.
const PATIENCE: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, Blittable)]
#[repr(C)]
struct Vector2 {
    x: f32,
    y: f32,
}

#[derive(Clone, Copy, Blittable)]
#[repr(C)]
struct Entity {
    position: Vector2,
    velocity: Vector2,
}

struct Sound {
    name: String,
}

struct Component {
    name: String,
    script: Object,
    is_running: bool,
}

/// Gives the scripts' internal calls their bodies.
fn bind_engine(scripts: &Assembly, scheduler: &Scheduler, frame: &Arc<AtomicI32>) -> Result<()> {
    let (engine, sound) = (scripts.find_type("Engine")?, scripts.find_type("Sound")?);
    let (scheduler, now, logged) = (scheduler.clone(), frame.clone(), frame.clone());
    engine.method("NextFrame")?.bind(move || scheduler.next_pump())?;
    engine.method("get_Frame")?.bind(move || now.load(Relaxed))?;
    engine
        .method("Log")?
        .bind(move |message: String| println!("frame {}: {message}", logged.load(Relaxed)))?;
    sound.method("Load")?.bind(|name: String| Arc::new(Sound { name }))?;
    sound.method("Play")?.bind(|this: Arc<Sound>| println!("the {} rings", this.name))
}

/// An object of each class that is marked `[Component]`, in the order that the marks ask for.
fn find_components(scripts: &Assembly) -> Result<Vec<Component>> {
    let mark = scripts.find_type("ComponentAttribute")?;
    let (order, mut found) = (mark.property("Order")?, Vec::new());
    for class in scripts.types()? {
        if let Some(attribute) = class.attribute(&mark)? {
            let component =
                Component { name: class.name()?, script: class.new_object(())?, is_running: true };
            found.push((order.get::<i32>(&attribute.instantiate()?)?, component));
        }
    }
    found.sort_by_key(|&(order, _)| order);
    Ok(found.into_iter().map(|(_, component)| component).collect())
}

fn new_entity(index: usize) -> Entity {
    let (column, row) = ((index % 100) as f32, (index / 100) as f32);
    Entity { position: Vector2 { x: column, y: 1.0 + row / 4.0 }, velocity: Vector2 { x: 1.0, y: 0.0 } }
}

/// Whether a script may go on after this outcome.
fn survives(name: &str, frame: i32, outcome: Result<()>) -> bool {
    match &outcome {
        Ok(()) => {}
        Err(Error::Exception(exception)) => {
            println!("frame {frame}: {name} threw {}", exception.type_name());
            println!("{}", exception.stack_trace().lines().last().unwrap_or_default());
        }
        Err(error) => println!("frame {frame}: {name} was stopped: {error}"),
    }
    outcome.is_ok()
}

fn main() -> Result<()> {
    let config = Config::new().reloading(true).on_thread_exception(|exception| eprintln!("{exception}"));
    let runtime = Runtime::new(config)?;
    let (scripts, scheduler, clock) = (runtime.load(SCRIPTS)?, runtime.scheduler()?, Arc::default());
    bind_engine(&scripts, &scheduler, &clock)?;
    let script = scripts.find_type("Script")?;
    let start = script.function::<(Object,), ()>("Start")?;
    let update = script.function::<(Object, &mut [Entity], f32), ()>("Update")?;

    let mut entities: Vec<_> = (0..ENTITIES).map(new_entity).collect();
    let mut components = find_components(&scripts)?;
    println!("components: {}", components.iter().map(|it| &*it.name).collect::<Vec<_>>().join(", "));
    for it in &mut components {
        it.is_running = survives(&it.name, 0, runtime.with_timeout(PATIENCE, || start.call((&it.script,))));
    }

    let (mut times, mut idle_collections) = (Vec::new(), 0);
    for frame in 1..=FRAMES {
        let mending = (frame == MENDING_FRAME).then(|| scripts.reload_bytes(MENDED, None));
        for outcome in runtime.reload_changed_files().into_iter().chain(mending) {
            match outcome {
                Ok(reloaded) => {
                    println!("frame {frame}: {reloaded}");
                    components.iter_mut().for_each(|it| it.is_running = true);
                }
                Err(error) => println!("frame {frame}: {error}"),
            }
        }
        let began = Instant::now();
        clock.store(frame, Relaxed);
        for error in scheduler.pump_with_timeout(PATIENCE) {
            survives("an async method", frame, Err(error));
        }
        for it in components.iter_mut().filter(|it| it.is_running) {
            let step = || update.call((&it.script, &mut entities[..], FRAME_TIME.as_secs_f32()));
            it.is_running = survives(&it.name, frame, runtime.with_timeout(PATIENCE, step));
        }
        times.push(began.elapsed());
        // A game with a window would wait for the display after this.
        let before = runtime.statistics().collections;
        runtime.collect_for(FRAME_TIME.saturating_sub(began.elapsed()))?;
        idle_collections += runtime.statistics().collections - before;
    }

    let bounces = scripts.find_type("Motion")?.field("Bounces")?;
    for motion in components.iter().filter(|it| it.name == "Motion") {
        println!(
            "{ENTITIES} entities bounced {} times in {FRAMES} frames",
            bounces.get::<i32>(&motion.script)?
        );
    }
    times.sort();
    let [median, slow, slowest] = [50, 99, 100].map(|percent| times[(times.len() - 1) * percent / 100]);
    println!("frame times: median {median:.2?}, 99th percentile {slow:.2?}, slowest {slowest:.2?}");
    println!("{idle_collections} of {} collections were in idle time", runtime.statistics().collections);
    Ok(())
}
