//! The host's own code that the runtime calls, other than closures: conversions, writers and `on_end`.

use std::io::{self, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::channel;
use std::thread;

use rgctx::{Error, Result, Runtime, Struct};

use super::guest::{self, assert_fails, builtin, thrown, with_type};

/// A `Point` whose conversion first runs a closure.
struct Busy(Box<dyn Fn() + Send>);

impl Struct for Busy {
    type Fields = (i32, i32);

    fn from_fields(_: Self::Fields) -> Self {
        panic!("no way back")
    }

    fn to_fields(&self) -> Self::Fields {
        self.0();
        (3, 4)
    }
}

#[derive(Debug)]
struct Tree(i32, Vec<Tree>);

impl Tree {
    fn copy(&self) -> Tree {
        Tree(self.0, self.1.iter().map(Tree::copy).collect())
    }
}

impl Struct for Tree {
    type Fields = (i32, Vec<Tree>);

    fn from_fields((value, children): Self::Fields) -> Self {
        Tree(value, children)
    }

    fn to_fields(&self) -> Self::Fields {
        (self.0, self.copy().1)
    }
}

#[test]
fn a_conversion_may_wait_for_a_collection() -> Result<()> {
    let (runtime, echo) = with_type("Echo");
    let collect = move || thread::scope(|scope| scope.spawn(|| runtime.collect()).join()).unwrap().unwrap();
    assert_eq!(echo.call::<(Busy,), i32>("Sum", (Busy(Box::new(collect)),))?, 7);
    Ok(())
}

#[test]
fn a_panic_in_a_conversion_reaches_the_host_and_spares_the_runtime() -> Result<()> {
    let (runtime, echo) = with_type("Echo");
    let point = runtime.find_type("Point")?.new_object((1, 2))?;
    let panic = catch_unwind(AssertUnwindSafe(|| point.to::<Busy>())).err().unwrap();
    assert_eq!(panic.downcast_ref(), Some(&"no way back"));
    assert_eq!(echo.call::<_, i32>("Add", (1, 2))?, 3);
    Ok(())
}

#[test]
fn a_struct_may_contain_itself_through_an_array() -> Result<()> {
    let (_runtime, echo) = with_type("Echo");
    let tree = Tree(1, vec![Tree(2, vec![Tree(3, vec![])]), Tree(4, vec![])]);
    assert_eq!(echo.call::<(Tree,), i32>("Total", (tree,))?, 10);
    assert_eq!(thrown(echo.call::<_, Tree>("Knot", ())).type_name(), "System.StackOverflowException");
    Ok(())
}

#[test]
fn a_panic_in_a_writer_spares_the_runtime() -> Result<()> {
    struct Broken;
    impl Write for Broken {
        fn write(&mut self, _: &[u8]) -> io::Result<usize> {
            panic!("no paper")
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }
    let runtime = guest::start(guest::mono().stdout(Broken));
    let echo = runtime.find_type("Echo")?;
    assert_eq!(thrown(echo.call::<_, ()>("Print", ("text",))).type_name(), "System.IO.IOException");
    assert_eq!(echo.call::<_, i32>("Add", (1, 2))?, 3);
    Ok(())
}

#[test]
fn the_host_is_told_when_managed_code_ends_the_runtime() -> Result<()> {
    let (sender, ends) = channel();
    let config = || {
        let sender = sender.clone();
        builtin().on_end(move |error| sender.send(error).unwrap())
    };
    let runtime = guest::start(config());
    assert_fails!(runtime.find_type("Misdeeds")?.call::<_, ()>("ExitOnThread", ()), Error::Exited(42));
    assert!(matches!(ends.recv(), Ok(Error::Exited(42))));
    drop((Runtime::new(config())?, sender));
    assert!(ends.recv().is_err(), "a drop is no such end");
    Ok(())
}
