//! Values of the host's that managed objects own, weak handles, and generic internal calls.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::thread;

use rgctx::{Error, Object, Result};

use super::engine::{self, everywhere, vec3};
use super::guest::{self, assert_fails, thrown};

struct Texture {
    width: i32,
    releases: Arc<AtomicUsize>,
}

impl Drop for Texture {
    fn drop(&mut self) {
        self.releases.fetch_add(1, SeqCst);
    }
}

#[test]
fn a_value_is_released_after_its_object_or_with_the_runtime() -> Result<()> {
    everywhere(|runtime, assembly| {
        let (class, releases) = (assembly.find_type("Texture")?, Arc::new(AtomicUsize::new(0)));
        let counter = releases.clone();
        class
            .method("Load")?
            .bind(move |width: i32| Arc::new(Texture { width, releases: counter.clone() }))?;
        class.method("get_Width")?.bind(|this: Arc<Texture>| this.width)?;
        class.call::<_, ()>("LoadAndForget", (100,))?;
        assert_eq!(class.call::<_, i32>("Collect", ())?, 100);
        // The thread that made them may not have ended, and may hold one more.
        assert!((98..=99).contains(&releases.load(SeqCst)), "{releases:?}");
        drop(runtime);
        assert_eq!(releases.load(SeqCst), 100);
        Ok(())
    })
}

#[test]
fn a_destructor_that_panics_spares_the_other_values() -> Result<()> {
    struct Faulty(Arc<AtomicUsize>);
    impl Drop for Faulty {
        fn drop(&mut self) {
            self.0.fetch_add(1, SeqCst);
            panic!("in a destructor");
        }
    }
    let (runtime, assembly) = engine::start(guest::builtin())?;
    let (class, drops) = (assembly.find_type("Texture")?, Arc::new(AtomicUsize::new(0)));
    let objects = [class.new_object(())?, class.new_object(())?, class.new_object(())?];
    for object in &objects {
        object.set_data(Arc::new(Faulty(drops.clone())))?;
    }
    let (natives, [bound, binding]) =
        (assembly.find_type("Natives")?, [(); 2].map(|()| Faulty(drops.clone())));
    natives.method("Ask")?.bind(move |question: i32| question + size_of_val(&bound) as i32)?;
    natives.method("NameOf")?.bind_each(move |_| Err(Error::Host(size_of_val(&binding).to_string())))?;
    drop(runtime);
    assert_eq!(drops.load(SeqCst), 5);
    Ok(())
}

#[test]
fn an_object_whose_value_is_gone_gives_a_clear_error() -> Result<()> {
    let (_runtime, assembly) = engine::start(guest::builtin())?;
    let (class, releases) = (assembly.find_type("Texture")?, Arc::new(AtomicUsize::new(0)));
    class.method("get_Width")?.bind(|this: Arc<Texture>| this.width)?;
    let (object, width) = (class.new_object(())?, class.property("Width")?);
    for value in [3, 4] {
        object.set_data(Arc::new(Texture { width: value, releases: releases.clone() }))?;
        assert_eq!((width.get::<i32>(&object)?, object.data::<Texture>()?.width), (value, value));
    }
    assert_eq!(releases.load(SeqCst), 1);
    assert_fails!(object.data::<String>(), Error::Mismatch(_));
    assert!(object.take_data::<String>()?.is_none());
    assert!(object.take_data::<Texture>()?.is_some());
    assert_eq!(releases.load(SeqCst), 2);
    assert_eq!(
        thrown(width.get::<i32>(&object)).message(),
        "The 'Texture' owns no Texture, or owns it no longer."
    );
    Ok(())
}

#[test]
fn a_weak_handle_follows_its_object_and_does_not_keep_it() -> Result<()> {
    let (runtime, assembly) = engine::start(guest::builtin())?;
    let class = assembly.find_type("Texture")?;
    let make = || -> Result<_> {
        let (kept, lost) = (class.new_object(())?, class.new_object(())?);
        class.set("Kept", &kept)?;
        Ok([kept.downgrade()?, lost.downgrade()?])
    };
    // On a thread whose stack is gone by the time of the collection.
    let [kept, lost] = thread::scope(|scope| scope.spawn(make).join().unwrap())?;
    runtime.collect()?;
    assert_eq!((kept.upgrade()?, lost.upgrade()?), (Some(class.get("Kept")?), None));
    drop(runtime);
    assert_fails!(kept.upgrade(), Error::Dropped);
    Ok(())
}

#[test]
fn a_generic_internal_call_is_bound_for_one_type_or_for_all() -> Result<()> {
    everywhere(|runtime, assembly| {
        let natives = assembly.find_type("Natives")?;
        let (default, uses) = (natives.method("Default")?, natives.function::<(), String>("UseDefaults")?);
        assert_eq!(thrown(uses.call(())).type_name(), "System.MissingMethodException");
        default.instantiate(&[&runtime.type_of::<i32>()?])?.bind(|| 1)?;
        default.instantiate(&[&assembly.find_type("Vec3")?])?.bind(|| vec3(0.0, 0.0, 2.0))?;
        assembly
            .find_type("Box`1")?
            .instantiate(&[&runtime.type_of::<i64>()?])?
            .method("Make")?
            .bind(|| 4i64)?;
        assert_fails!(default.bind(|| 3), Error::Mismatch(_));
        for text in ["three", "again"] {
            let object: Object = runtime.to_object(text)?;
            default.bind(move || object.clone())?;
            assert_eq!(uses.call(())?, format!("1 2 {text} 4"));
        }

        let asked = Arc::new(AtomicUsize::new(0));
        let counter = asked.clone();
        natives.method("NameOf")?.bind_each(move |instance| {
            counter.fetch_add(1, SeqCst);
            let name = instance.type_arguments()?[0].name()?;
            instance.bind(move || name.clone())
        })?;
        assert_eq!(
            (&*natives.call::<_, String>("UseNames", ())?, asked.load(SeqCst)),
            ("Int32 Vec3 Int32", 2)
        );
        assert_fails!(natives.method("Ask")?.bind_each(|_| Ok(())), Error::Mismatch(_));
        Ok(())
    })
}

#[test]
fn a_closure_that_is_replaced_lives_until_its_calls_have_ended() -> Result<()> {
    let (_runtime, assembly) = engine::start(guest::builtin())?;
    let (ask, token) = (assembly.find_type("Natives")?.method("Ask")?, Arc::new(()));
    let (own, held) = (ask.clone(), token.clone());
    ask.bind(move |_: i32| own.bind(|_: i32| 0).map(|()| Arc::strong_count(&held) as i32))?;
    let call = ask.typed::<(i32,), i32>()?;
    assert_eq!((call.call((0,))?, call.call((0,))?), (2, 0));
    assert_eq!(Arc::strong_count(&token), 1);

    let held = token.clone();
    ask.bind(move |_: i32| Arc::strong_count(&held) as i32)?;
    ask.bind(|_: i32| 0)?;
    assert_eq!(Arc::strong_count(&token), 1);
    Ok(())
}
